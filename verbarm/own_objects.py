"""The objects that a user gives in place of the shipped ones."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from verbarm.describing import Thing, described
from verbarm.errors import InputError
from verbarm_sim.objects import FILE_TYPES, SceneObject, kinds

MOST_OBJECTS = 1000


def described_all(objects: Thing | Iterable[Thing]) -> list[SceneObject]:
    """One object or several, each checked. A folder stands for the files that are directly in it."""
    given = [objects] if isinstance(objects, str | PathLike | SceneObject) else objects
    things = [thing for each in given for thing in _within(each)]
    if len(things) > MOST_OBJECTS:
        raise InputError(f"The limit is {MOST_OBJECTS:,} objects, and there are {len(things):,}.")
    return list(map(described, things))


def stored(wanted: SceneObject) -> str | dict[str, Any]:
    """An object as JSON. A file goes by its name, so that a set can be continued wherever the file is."""
    details = {name: value for name, value in vars(wanted).items() if value is not None}
    kind = Path(wanted.kind).name
    return details | {"kind": kind} if len(details) > 1 else kind


def _within(thing: Thing) -> list[Thing]:
    named = isinstance(thing, str | PathLike) and str(thing).strip().casefold() not in ("", *kinds())
    if not (named and Path(str(thing)).is_dir()):
        return [thing]
    files = (path for path in Path(str(thing)).iterdir() if not path.name.startswith("."))
    if not (names := sorted(str(path) for path in files if path.suffix.lower() in FILE_TYPES)):
        raise InputError(f"The folder {thing} has no file whose name ends in {', '.join(FILE_TYPES)}.")
    return list(names)
