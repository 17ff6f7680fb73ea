"""Checking what a user says about an object."""

import math
import os
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from verbarm.errors import InputError, choose
from verbarm_sim.objects import COLOURS, FILE_TYPES, LIMITS, SceneObject, kinds
from verbarm_sim.scene import TABLE

Thing = str | os.PathLike[str] | SceneObject  # A kind, a file, or either with its details.
UP_AXES = ("x", "y", "z", "-x", "-y", "-z")
MOST_YAW = 6.3  # rad: a whole turn, rounded up. More is surely degrees.


def described(obj: Thing) -> SceneObject:
    """The object in its standard spelling. Bad names, numbers and files raise InputError."""
    given = obj.kind if isinstance(obj, SceneObject) else obj
    if not isinstance(given, str | os.PathLike):
        raise InputError(f'An object is a kind such as "cube", a file or a SceneObject, not {given!r:.60}.')
    wanted = obj if isinstance(obj, SceneObject) else SceneObject(os.fspath(given))
    _check_numbers(wanted)
    position = None if wanted.position is None else _position(wanted.position)
    colour = wanted.colour and choose("colour", wanted.colour, COLOURS)
    up = wanted.up and choose("axis", wanted.up, UP_AXES)
    kind = _file(wanted.kind) if names_a_file(wanted.kind) else choose("object", wanted.kind, kinds())
    _check_options(wanted, str(kind))
    wanted = replace(wanted, kind=kind, colour=colour, position=position, up=up)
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


def _check_numbers(wanted: SceneObject) -> None:
    for name, (least, most) in LIMITS.items():
        value = getattr(wanted, name)
        if value is not None and not (_is_number(value) and least <= value <= most):
            raise InputError(
                f"An object's {name} must be from {least:g} to {most:g} (SI units), not {value!r:.60}."
            )
    if not _is_number(yaw := wanted.yaw or 0.0):
        raise InputError(f"An object's yaw must be a finite number, not {yaw!r:.60}.")
    if abs(yaw) > MOST_YAW:
        raise InputError(f"An object's yaw is in radians, so {yaw:g} degrees is {math.radians(yaw):.4g}.")
    for name in ("lying", "on_stand", "lamp"):
        if (value := getattr(wanted, name)) not in (None, True, False):
            raise InputError(f"An object's `{name}` is true or false, not {value!r:.60}.")


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _position(place: Any) -> tuple[float, float]:
    if not (isinstance(place, tuple | list | np.ndarray) and len(place) == 2 and all(map(_is_number, place))):
        raise InputError(f"An object's position must be two finite numbers, not {place!r:.60}.")
    (x, y), half = map(float, place), np.array(TABLE.shapes[0].size) / 2
    low, high = TABLE.position - half, TABLE.position + half
    if not (low[0] <= x <= high[0] and low[1] <= y <= high[1]):
        raise InputError(
            f"The position ({x:g}, {y:g}) is off the table, which spans x from {low[0]:.3g} to {high[0]:.3g} "
            f"and y from {low[1]:.3g} to {high[1]:.3g} metres."
        )
    return x, y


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
