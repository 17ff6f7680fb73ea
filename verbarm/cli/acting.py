"""Commands that make the arm obey."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import verbarm
from verbarm.cli.common import AnyLanguage, Jobs, Json, Language, LexiconFile, Seed, fstruct_text, report


def do(
    command: Annotated[list[str], Argument(help='A verb and perhaps a direction, as in "shove left".')],
    obj: Annotated[str | None, Option("--object", help="[default: one that suits the verb]")] = None,
    language: AnyLanguage = None,
    lexicon: LexiconFile = None,
    seed: Seed = 0,
    video: Annotated[Path | None, Option(help="Film it to this .mp4 or .gif file.")] = None,
    show_force: Annotated[bool, Option("--show-force", help="Draw the contact force in the movie.")] = False,
    json: Json = False,
) -> None:
    """Obey a command. The exit status is 1 if the action fails."""
    episode = verbarm.Agent(language, lexicon=lexicon).do(" ".join(command), obj, seed=seed)
    if video:
        episode.save_movie(video, show_force=show_force)
    names = ("succeeded", "failure", "target", "goal", "features", "measurements", "label", "informant_label")
    lines = {
        "object": f"{episode.target}, {episode.measurements['mass']:.2f} kg",
        "goal": fstruct_text(episode.goal),
        "result": f"failed: {episode.failure}"
        if episode.failure
        else f"done in {episode.recording.time[-1]:.1f} s",
        "features": fstruct_text(episode.features),
        "label": episode.label,
        "informant": episode.informant_label and f"{episode.informant_label} (model-labelled)",
        "movie": video,
    }
    text = "\n".join(f"{name:10} {value}" for name, value in lines.items() if value)
    report(json, {name: getattr(episode, name) for name in names} | {"video": video}, text)
    raise Exit(0 if episode.succeeded else 1)


def words(language: AnyLanguage = None, lexicon: LexiconFile = None, json: Json = False) -> None:
    """List the words that the arm knows."""
    verbs, *others = verbarm.Agent(language, lexicon=lexicon).lexicon.words
    lines = [f"Verbs: {', '.join(verbs)}", *(f"Then, if you like: {', '.join(slot)}" for slot in others)]
    report(json, {"verbs": verbs, "slots": [verbs, *others]}, "\n".join(lines))


def evaluate(
    policy: Annotated[str, Option(help="expert, nothing, or MODULE:NAME.")] = "expert",
    env: Annotated[str, Option(help="The environment's id.")] = "verbarm/Obey-v0",
    episodes: Annotated[int, Option(help="How many episodes, taking the verbs in turn.")] = 180,
    seed: Seed = 0,
    language: Language = "english",
    lexicon: LexiconFile = None,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Run a policy's episodes and report its success for each verb."""
    if ":" in policy:
        sys.path.insert(
            0, str(Path.cwd())
        )  # As `python -m` would, so that a module beside the user is found.
    chosen = verbarm.Agent(language, lexicon=lexicon) if policy == "expert" else policy
    result = verbarm.evaluate(
        chosen, env=env, episodes=episodes, seed=seed, language=language, jobs=jobs, progress=True
    )
    lines = [f"{verb:10} {rate:6.1%}" for verb, rate in result.per_verb.items()]
    lines += [
        f"{'mean':10} {result.success_rate:6.1%} of {episodes} episodes, as judged by the model informant"
    ]
    rates = {name: getattr(result, name) for name in ("success_rate", "first_choice_rate", "per_verb")}
    report(json, rates | asdict(result), "\n".join(lines))
