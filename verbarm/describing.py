"""Checking what a user says about an object."""

import math
import os
from dataclasses import replace
from pathlib import Path

from verbarm.errors import InputError, choose
from verbarm_sim.objects import COLOURS, FILE_TYPES, LIMITS, SceneObject, kinds

__all__ = ["LIMITS", "described", "names_a_file"]

UP_AXES = ("x", "y", "z", "-x", "-y", "-z")


def described(obj: str | Path | SceneObject) -> SceneObject:
    """The object in its standard spelling. Bad names, numbers and files raise InputError."""
    wanted = obj if isinstance(obj, SceneObject) else SceneObject(obj)
    for name, (least, most) in LIMITS.items():
        value = getattr(wanted, name)
        if value is not None and not least <= value <= most:
            raise InputError(
                f"An object's {name} must be from {least:g} to {most:g} (SI units), not {value}."
            )
    place = (0.0, 0.0) if wanted.position is None else wanted.position
    if len(place) != 2 or not all(map(math.isfinite, (*place, wanted.yaw or 0.0))):
        raise InputError(
            f"An object's position must be two finite numbers and its yaw one, not {place} and {wanted.yaw}."
        )
    colour = wanted.colour and choose("colour", wanted.colour, COLOURS)
    up = wanted.up and choose("axis", wanted.up, UP_AXES)
    kind = _file(wanted.kind) if names_a_file(wanted.kind) else choose("object", wanted.kind, kinds())
    _check_options(wanted, str(kind))
    wanted = replace(wanted, kind=kind, colour=colour, up=up)
    if isinstance(kind, Path):
        from verbarm_sim.importing import load

        try:
            load(kind, size=wanted.size, up=up)  # Remembered, so that `make` does not read it again.
        except ValueError as error:
            raise InputError(str(error)) from error
    return wanted


def names_a_file(kind: str | Path) -> bool:
    """Whether an object's `kind` is a path, and not a name such as "cube"."""
    return bool(Path(kind).suffix) or len(Path(kind).parts) > 1


def _file(kind: str | Path) -> Path:
    path = Path(os.path.expanduser(kind))  # noqa: PTH111 (pathlib raises for an unknown user)
    if path.suffix.lower() not in FILE_TYPES:
        raise InputError(f"Cannot read the object {path}: its name must end in {', '.join(FILE_TYPES)}.")
    return path.absolute()


def _check_options(wanted: SceneObject, kind: str) -> None:
    table = kinds().get(kind, {})
    name = Path(kind).name
    if wanted.up and table:
        raise InputError(f"Only an object from a file has an `up` axis, and this is a {name}.")
    if wanted.opened and "handle" not in table.get("slider", {}):
        raise InputError(f"Only a drawer can be `opened`, and this is a {name}.")
    if wanted.lamp and "lamp" not in table:
        raise InputError(f"Only a button can have a `lamp`, and this is a {name}.")
    if "slider" in table and (wanted.lying or wanted.on_stand):
        raise InputError(f"A {name} is fixed to the table, so it cannot be `lying` or `on_stand`.")
