"""Commands that make, film and describe scenario sets."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import verbarm
from verbarm.cli.common import AnyLanguage, Jobs, Json, LexiconFile, SchemaFiles, Seed, SetFolder, report
from verbarm.errors import InputError

INTERRUPTED = 130
CameraChoice = Annotated[
    str | None,
    Option(
        help='One camera for all: corner, front, side, above, or "X,Y,Z,X,Y,Z[,FOV]" for its eye and aim.'
    ),
]


def demo(
    out: Annotated[Path, Option(help="The folder to write.")] = Path("verbarm-demo"),
    scenarios: Annotated[int, Option(help="How many executions to learn from.")] = 800,
    json: Json = False,
) -> None:
    """Generate, label, learn and obey, and write a page of movies and learned senses."""
    page = verbarm.demo(out, scenarios=scenarios, progress=True)
    report(json, {"page": page}, f"Open {page.resolve()} in a browser.")


def generate(
    out: Annotated[Path, Option(help="The folder of the set.")],
    count: Annotated[
        int | None, Argument(metavar="N", help="How many scenarios. A design needs none.")
    ] = None,
    seed: Seed = 0,
    where: Annotated[str | None, Option(help='Constraints, as in "schema=slide force=high".')] = None,
    objects: Annotated[
        list[str] | None,
        Option("--object", help="A kind, a URDF, OBJ or STL file, or a folder. May be repeated."),
    ] = None,
    commands: Annotated[
        list[str] | None, Option("--command", help="A verb or a whole command to obey. May be repeated.")
    ] = None,
    language: AnyLanguage = None,
    lexicon: LexiconFile = None,
    split: Annotated[str | None, Option(help='"train" leaves out what the suites hold out.')] = None,
    design: Annotated[Path | None, Option(help="A table with a row for each clip to make.")] = None,
    video: Annotated[bool, Option(help="Film each scenario.")] = True,
    camera: CameraChoice = None,
    noise: Annotated[float, Option(help="The error of perception, in metres.")] = 0.0,
    clutter: Annotated[int, Option(help="How many other objects stand about.")] = 0,
    schemas: SchemaFiles = None,
    jobs: Jobs = None,
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to run on.")] = None,
    json: Json = False,
) -> None:
    """Perform sampled goals, commands or a design, and store them as a scenario set.

    The same command continues a set that was cut off, and a larger N extends it.
    """
    shared: dict[str, Any] = {"seed": seed, "language": language, "lexicon": lexicon, "noise": noise}
    shared |= {"video": video, "camera": camera, "schemas": schemas or ()}
    shared |= {"jobs": jobs, "cluster": cluster, "progress": True}
    objects, commands = objects or [], commands or []
    with _resumable(out):
        if design:
            given: dict[str, object] = {"N": count is not None, "--where": where, "--command": commands}
            given |= {"--split": split, "--clutter": clutter, "a second --object": objects[1:]}
            if extra := [name for name, value in given.items() if value]:
                raise InputError(
                    f"A design's rows say what to make, so --design does not go with {extra[0]}."
                )
            scenarios = verbarm.generate_design(design, out, obj=next(iter(objects), None), **shared)
        elif count is None:
            raise InputError("Give the number of scenarios, as in `verbarm generate 100`, or --design FILE.")
        else:
            scenarios = verbarm.generate(
                count,
                out,
                where=where,
                objects=objects,
                commands=commands,
                split=split,
                clutter=clutter,
                **shared,
            )
    found = verbarm.info(scenarios, check=False)
    keys = ("set", "scenarios", "succeeded", "failures", "commands", "flagged")
    report(json, {key: getattr(found, key) for key in keys}, "\n".join(found.outcome()))


def render(
    folder: SetFolder,
    out: Annotated[Path | None, Option(help="The folder to write. [default: one in the set]")] = None,
    camera: CameraChoice = None,
    size: Annotated[str, Option(help="Width and height in pixels.")] = "640x480",
    fps: Annotated[float, Option(help="Frames a second.")] = 25,
    speed: Annotated[float, Option(help="0.25 is slow motion.")] = 1,
    show_force: Annotated[bool, Option("--show-force", help="Draw the contact force.")] = False,
    format: Annotated[str, Option(help="mp4 or gif.")] = "mp4",
    only: Annotated[list[str] | None, Option(metavar="ID", help="One scenario. May be repeated.")] = None,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Film a set's scenarios again, with another camera, size or speed."""
    with _resumable(out or folder):
        done = verbarm.render(
            folder,
            out,
            camera=camera,
            size=size_of(size),
            fps=fps,
            speed=speed,
            show_force=show_force,
            format=format,
            only=only or (),
            jobs=jobs,
            progress=True,
        )
    text = f"Filmed {done.filmed} scenarios into {done.folder}."
    text += f" {done.kept} were there already." * bool(done.kept)
    text += f" {len(done.damaged)} could not be read." * bool(done.damaged)
    report(json, vars(done), text)


def info(
    folder: SetFolder,
    check: Annotated[bool, Option(help="Read every recording, to find damaged ones.")] = True,
    json: Json = False,
) -> None:
    """Show a set's counts, balance, failures and labels."""
    found = verbarm.info(folder, check=check)
    report(json, vars(found), str(found))


def size_of(text: str) -> tuple[int, int]:
    """A width and a height, such as "640x480". One number is a square's side."""
    if not (match := re.fullmatch(r"\s*(\d{1,9})(?:\s*[x×, ]\s*(\d{1,9}))?\s*", text.casefold())):
        raise InputError(f'A size looks like "640x480", not "{text}".')
    return int(match[1]), int(match[2] or match[1])


@contextmanager
def _resumable(folder: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print(f"Stopped. What {folder} holds is whole. The same command continues it.", file=sys.stderr)
        raise Exit(INTERRUPTED) from None
