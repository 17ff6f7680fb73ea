"""Commands that make the arm obey."""

import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import verbarm
from verbarm.cli.common import AnyLanguage, Jobs, Json, Language, LexiconFile, Seed, fstruct_text, report

REPORTED = ("succeeded", "failure", "target", "goal", "features", "measurements", "label", "informant_label")


def do(
    commands: Annotated[
        list[str], Argument(metavar="COMMAND...", help='Each a verb and perhaps a direction: "shove left".')
    ],
    obj: Annotated[str | None, Option("--object", help="A kind, a file, or a name in the scene.")] = None,
    scene: Annotated[str | None, Option(help='"blocks", or a scene file.')] = None,
    on: Annotated[
        str | None, Option(help="The scene's object on or in which the last command puts it.")
    ] = None,
    language: AnyLanguage = None,
    lexicon: LexiconFile = None,
    seed: Seed = 0,
    noise: Annotated[float | None, Option(help="The error of perception, in metres.")] = None,
    video: Annotated[Path | None, Option(help="Film it to this .mp4 or .gif file.")] = None,
    show_force: Annotated[bool, Option("--show-force", help="Draw the contact force in the movie.")] = False,
    show_net: Annotated[
        bool, Option("--show-net", help="Draw the net and its tokens beside the movie.")
    ] = False,
    json: Json = False,
) -> None:
    """Obey commands, one after another in one world. The exit status is 1 if an action fails."""
    agent = verbarm.Agent(language, lexicon=lexicon)
    commands = _separate(agent, commands)
    with agent.open(scene, seed=seed, noise=noise) as world:
        for number, command in enumerate(commands, start=1):
            episode = world.do(
                command, obj if number == 1 else None, on=on if number == len(commands) else None
            )
            if not episode.succeeded:
                break
    if video:
        world.save_movie(video, show_force=show_force, show_net=show_net)
    results = [{name: getattr(each, name) for name in REPORTED} for each in world.episodes]
    text = "\n\n".join(map(_account, commands, world.episodes)) + (f"\n{'movie':10} {video}" if video else "")
    report(json, results[-1] | {"episodes": results, "video": video}, text)
    raise Exit(0 if results[-1]["succeeded"] else 1)


def _separate(agent: "verbarm.Agent", arguments: list[str]) -> list[str]:
    """The commands, each checked before anything moves. `do shove left` without quotes is one."""
    with suppress(verbarm.InputError):
        agent.understanding.parse(" ".join(arguments))
        return [" ".join(arguments)]
    for command in arguments:
        agent.understanding.parse(command)
    return arguments


def _account(command: str, episode: "verbarm.Episode") -> str:
    lines = {
        "command": command,
        "object": f"{episode.target}, {episode.measurements['mass']:.2f} kg",
        "goal": fstruct_text(episode.goal),
        "result": f"failed: {episode.failure}"
        if episode.failure
        else f"done in {episode.recording.time[-1]:.1f} s",
        "features": fstruct_text(episode.features),
        "label": episode.label,
        "informant": episode.informant_label and f"{episode.informant_label} (model-labelled)",
    }
    return "\n".join(f"{name:10} {value}" for name, value in lines.items() if value)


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
