"""`verbarm do`: obeying commands, and giving an account of each."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import verbarm
from verbarm.cli.common import AnyLanguage, Json, LexiconFile, SchemaFiles, Seed, check_folder, report
from verbarm.cli.prompt import converse
from verbarm.display import fstruct_text
from verbarm.errors import InputError

if TYPE_CHECKING:
    from verbarm.describing import Thing

REPORTED = (
    *("succeeded", "failure", "target", "goal", "features", "measurements"),
    *("label", "informant_label", "passed_over"),
)


def do(
    commands: Annotated[
        list[str] | None,
        Argument(metavar="COMMAND", help='Each a verb or a sentence: "shove left", "lift the red block".'),
    ] = None,
    obj: Annotated[str | None, Option("--object", help="A kind, a file, or a name in the scene.")] = None,
    size: Annotated[float | None, Option(help="The object's longest side, in metres.")] = None,
    mass: Annotated[float | None, Option(help="The object's mass, in kilograms.")] = None,
    up: Annotated[str | None, Option(help='The axis of its file that points up, such as "y".')] = None,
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
    if (show_force or show_net) and not video:
        raise InputError("--show-force and --show-net draw in a movie. Add --video FILE.")
    if on and not commands:
        raise InputError('At the prompt, --on goes with its command: "put down --on blue block".')
    for path in filter(None, (video, definitions)):  # Not to be found out after a long sitting.
        check_folder(path)
    thing: Thing | None = obj
    if (size, mass, up) != (None, None, None):
        if obj is None or scene:
            raise InputError("--size, --mass and --up describe an --object that has no --scene.")
        thing = verbarm.SceneObject(obj, size=size, mass=mass, up=up)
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
        obeyed = (
            _obey(world, commands, thing, on, errors) if commands else converse(agent, world, thing, errors)
        )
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
    world: "verbarm.Session", commands: list[str], obj: "Thing | None", on: str | None, errors: list[str]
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
