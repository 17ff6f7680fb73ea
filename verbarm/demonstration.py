"""The whole job in one call: generate, label, learn and obey, and a page that shows the result."""

from html import escape
from os import PathLike
from pathlib import Path
from string import Template

import verbarm_assets
from verbarm.agent import Agent
from verbarm.episode import Episode
from verbarm.informant import Informant
from verbarm.learning import learn_from_set
from verbarm.parallel import mapped
from verbarm.sets.generating import generate
from verbarm.sets.labelling import label
from verbarm.storage import atomically, claim
from verbarm_lexicon import Lexicon, Sense

MARKER = ".verbarm-demo"
SCENARIOS = 800  # Enough for the rarest verb to be heard about a dozen times.
COMMANDS = (
    *("shove left", "push", "pull", "yank", "slide right", "press", "lift", "heave", "pick up"),
    *("hold", "turn left", "roll", "hit", "slap", "poke", "tap", "touch", "feel"),
)


def demo(
    out: str | PathLike[str] = "verbarm-demo", *, scenarios: int = SCENARIOS, progress: bool = False
) -> Path:
    """Learn English from scratch in the folder `out`, film the arm obeying each verb, and return the page."""
    folder = Path(out)
    claim(folder, MARKER, "a verbarm demo")
    (folder / MARKER).touch()
    examples = generate(scenarios, folder / "scenarios", video=False, progress=progress)
    label(examples, progress=progress)
    lexicon, score = learn_from_set(examples, out=folder / "english.json")
    agent, known = Agent(lexicon=lexicon), {word for slot in lexicon.words for word in slot}
    commands = [each for each in COMMANDS if each in known or known.issuperset(each.split())]

    def film(command: str) -> str:
        episode = agent.do(command, seed=COMMANDS.index(command))
        movie = episode.save_movie(folder / "movies" / f"{command.replace(' ', '-')}.mp4")
        return _figure(command, episode, movie.relative_to(folder))

    page = Template((verbarm_assets.FOLDER / "demo.html").read_text(encoding="utf-8")).substitute(
        figures="\n".join(mapped(film, commands, 1, "Obeying" if progress else None)),
        senses=_senses(lexicon),
        scenarios=len(examples),
        succeeded=sum(each.succeeded for each in examples),
        recognition=f"{score.label:.0%} of {score.examples}" if score else "none",
    )
    with atomically(folder / "index.html") as file:
        file.write(page.encode())
    return folder / "index.html"


def _figure(command: str, episode: Episode, movie: Path) -> str:
    accepted = command in Informant().judge(episode.recording).accepted
    verdict = "accepts it" if accepted else f"rejects it ({episode.failure or 'another action'})"
    goal = " ".join(f"{name}={value}" for name, value in episode.goal.items())
    return (
        f'<figure><video src="{escape(movie.as_posix())}" autoplay loop muted playsinline></video>'
        f"<figcaption><b>“{escape(command)}”</b> {escape(episode.target)}, "
        f"{episode.measurements['mass']:.2f} kg<br>"
        f"The informant {escape(verdict)}, and says “{escape(episode.informant_label or '')}”.<br>"
        f"<code>{escape(goal)}</code></figcaption></figure>"
    )


def _senses(lexicon: Lexicon) -> str:
    def row(sense: Sense) -> str:
        peaks = " ".join(
            f"<code>{escape(f'{name}={sense.distributions[name]}')}</code>" for name in sense.prototype
        )
        return f"<tr><th>{escape(sense.word)}</th><td>{sense.count}</td><td>{peaks}</td></tr>"

    return "\n".join(row(sense) for slot in lexicon.words for word in slot for sense in lexicon.senses(word))
