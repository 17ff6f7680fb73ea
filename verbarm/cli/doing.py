"""`verbarm do`: commands from its arguments, or from a prompt."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import verbarm
from verbarm.cli.common import AnyLanguage, Json, LexiconFile, SchemaFiles, Seed, report
from verbarm.display import fstruct_text
from verbarm.errors import InputError, choose

REPORTED = (
    *("succeeded", "failure", "target", "goal", "features", "measurements"),
    *("label", "informant_label", "passed_over"),
)
HELP = """Give one command a line, such as:
  pick up the red block
  put it on the blue block
  to open, grab then pull
  pull --object drawer
A bare verb acts on the object last used. `words` and `objects` list them. `quit` or Ctrl-D ends."""


def do(
    commands: Annotated[
        list[str] | None,
        Argument(
            metavar="[COMMAND]...", help='Each a verb or a sentence: "shove left", "lift the red block".'
        ),
    ] = None,
    obj: Annotated[str | None, Option("--object", help="A kind, a file, or a name in the scene.")] = None,
    scene: Annotated[str | None, Option(help='"blocks", or a scene file.')] = None,
    on: Annotated[
        str | None, Option(help="The scene's object on or in which the last command puts it.")
    ] = None,
    language: AnyLanguage = None,
    lexicon: LexiconFile = None,
    schemas: SchemaFiles = None,
    definitions: Annotated[
        Path | None, Option(help="A file of verbs learned by instruction. New ones are saved to it.")
    ] = None,
    describe: Annotated[bool, Option("--describe", help="Say in a sentence what happened.")] = False,
    seed: Seed = 0,
    noise: Annotated[float | None, Option(help="The error of perception, in metres.")] = None,
    video: Annotated[Path | None, Option(help="Film it to this .mp4 or .gif file.")] = None,
    show_force: Annotated[bool, Option("--show-force", help="Draw the contact force in the movie.")] = False,
    show_net: Annotated[
        bool, Option("--show-net", help="Draw the net and its tokens beside the movie.")
    ] = False,
    engine: Annotated[str, Option(help='"petri", or "neural" to run nets and words as units.')] = "petri",
    silence: Annotated[
        list[str] | None, Option(help="A step or unit of the neural engine to silence. May be repeated.")
    ] = None,
    gui: Annotated[bool, Option("--gui", help="Watch it live in PyBullet's window.")] = False,
    json: Json = False,
) -> None:
    """Obey commands, one after another in one world. With none, prompt for them.

    The exit status is 1 if an action fails.
    """
    if video and video.suffix.lower() not in (".mp4", ".gif"):
        raise InputError(f'Cannot write a movie to "{video}": its name must end in .mp4 or .gif.')
    if on and not commands:
        raise InputError('At the prompt, --on goes with its command: "put down --on blue block".')
    if definitions and not definitions.parent.is_dir():
        raise InputError(
            f"Cannot keep definitions in {definitions}: there is no folder {definitions.parent}."
        )
    saved = definitions if definitions and definitions.exists() else None
    agent = verbarm.Agent(
        language,
        lexicon=lexicon,
        schemas=schemas or (),
        definitions=saved,
        engine=engine,
        silenced=silence or (),
    )
    results: list[dict[str, Any]] = []
    errors: list[str] = []
    learned: list[str] = []
    with agent.open(scene, seed=seed, noise=noise, gui=gui) as world:
        commands = _separate(agent, world, commands) if commands else []
        obeyed = _obey(world, commands, obj, on, errors) if commands else _converse(agent, world, obj, errors)
        for command, episodes in obeyed:
            if not episodes:
                learned.append(command)
                if definitions:
                    world.definitions.save(definitions)
                if not json:
                    print("\n" * bool(results) + f"{'learned':10} {command}", flush=True)
            for episode in episodes:
                said = {"description": episode.describe()} if describe else {}
                if not json:
                    print("\n" * bool(results or learned) + _account(command, episode, said), flush=True)
                results.append(
                    {"command": command} | {name: getattr(episode, name) for name in REPORTED} | said
                )
    video = world.save_movie(video, show_force=show_force, show_net=show_net) if video and results else None
    last = results[-1] if results else dict.fromkeys(REPORTED)
    if json or video:
        whole = {"episodes": results, "learned": learned, "errors": errors, "video": video}
        report(json, last | whole, f"{'movie':10} {video}")
    if commands or not sys.stdin.isatty():  # Someone at the prompt has already seen what went wrong.
        raise Exit(2 if errors else 0 if all(each["succeeded"] for each in results) else 1)


def _separate(agent: "verbarm.Agent", world: "verbarm.Session", arguments: list[str]) -> list[str]:
    """The commands, each checked before anything moves. `do shove left` or `do lift the box` is one."""
    together = " ".join(arguments)
    with suppress(InputError):
        agent.understanding.parse(together)
        return [together]
    try:
        world.check(arguments)
    except InputError:
        if len(arguments) == 1 or len(together.split()) > len(arguments):
            raise
        world.check([together])
        return [together]
    return arguments


def _obey(
    world: "verbarm.Session", commands: list[str], obj: str | None, on: str | None, errors: list[str]
) -> Iterator[tuple[str, list["verbarm.Episode"]]]:
    """Each command and its episodes, up to the first that fails or that finds no object to fit."""
    world.destination(on)  # A wrong name is refused before anything moves.
    for number, command in enumerate(commands, start=1):
        try:
            episodes = world.obey(
                command,
                None if world.episodes else obj,
                on=on if number == len(commands) else None,
                then=commands[number:],
            )
        except InputError as error:
            if not world.episodes:
                raise
            print(error, file=sys.stderr)  # What has been done by now is still reported.
            errors.append(str(error))
            return
        yield command, episodes
        if not all(episode.succeeded for episode in episodes):
            return


def _converse(
    agent: "verbarm.Agent", world: "verbarm.Session", obj: str | None, errors: list[str]
) -> Iterator[tuple[str, list["verbarm.Episode"]]]:
    """Each command on standard input and its episodes. Bad ones are reported and added to `errors`."""
    for line in _lines():
        answers = {
            "help": HELP,
            "words": "\n".join(", ".join(slot) for slot in agent.lexicon.words),
            "objects": ", ".join(world.objects) or "None yet. The first command's --object sets the table.",
        }
        if line.casefold() in answers:
            print(answers[line.casefold()], file=sys.stderr)
            continue
        try:
            command, names = _read(line)
            target = names.get("--object", None if world.episodes else obj)
            episodes = world.obey(command, target, on=names.get("--on"))
        except (ValueError, OSError) as error:
            print(error, file=sys.stderr)
            errors.append(str(error))
        except KeyboardInterrupt:  # The world is left in mid-action, so only what came before is kept.
            return
        else:
            yield command, episodes


def _lines() -> Iterator[str]:
    """The lines of standard input up to `quit`, without blank ones and comments."""
    prompt = "verbarm> " if sys.stdin.isatty() else ""
    if prompt:
        print(HELP, file=sys.stderr)
    editable = sys.stdin.isatty() and sys.stdout.isatty()
    if editable:
        with suppress(ImportError):
            import_module("readline")  # Gives `input` a history.
    while True:
        try:
            print("" if editable else prompt, end="", file=sys.stderr, flush=True)
            line = input(prompt if editable else "").strip()
        except (EOFError, KeyboardInterrupt):
            print(end="\n" if prompt else "", file=sys.stderr)
            return
        if line.casefold() in ("quit", "exit"):
            return
        if line and not line.startswith("#"):
            yield line


def _read(line: str) -> tuple[str, dict[str, str]]:
    """A line's command, and the name that follows each option. Quotes are allowed and never needed."""
    command, *rest = (part.strip().strip("\"'") for part in re.split(r"(?<!\S)(--\w+)=?", line))
    names = {
        choose("option", option, ("--object", "--on")): name
        for option, name in zip(rest[::2], rest[1::2], strict=True)
    }
    for option, name in names.items():
        if not name:
            raise InputError(f"{option} needs the name of an object. `objects` lists them.")
    return command, names


def _account(command: str, episode: "verbarm.Episode", said: dict[str, str]) -> str:
    lines = {
        "command": command,
        "ignored": ", ".join(episode.passed_over),
        "object": f"{episode.target}, {episode.measurements['mass']:.2f} kg",
        "goal": fstruct_text(episode.goal),
        "result": f"failed: {episode.failure}"
        if episode.failure
        else f"done in {episode.recording.time[-1]:.1f} s"
        if episode.trace
        else "already so: nothing was moved",
        "features": fstruct_text(episode.features),
        "label": episode.label,
        "informant": episode.informant_label and f"{episode.informant_label} (model-labelled)",
        "said": said.get("description"),
    }
    return "\n".join(f"{name:10} {value}" for name, value in lines.items() if value)
