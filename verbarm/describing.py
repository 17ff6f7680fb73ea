"""Checking what a user says about an object."""

import math
from dataclasses import replace
from pathlib import Path

from verbarm.errors import InputError, choose
from verbarm_sim.objects import COLOURS, SceneObject, kinds

LIMITS = {"mass": (0.001, 1000.0), "friction": (0.0, 5.0), "size": (0.01, 0.5), "opened": (0.0, 1.0)}


def described(obj: str | Path | SceneObject) -> SceneObject:
    """The object in its standard spelling. Unknown names and impossible numbers raise InputError."""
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
    kind = choose("object", wanted.kind, kinds())
    _check_options(wanted, kind)
    return replace(wanted, kind=kind, colour=colour)


def _check_options(wanted: SceneObject, kind: str) -> None:
    table = kinds().get(kind, {})
    name = Path(kind).name
    if wanted.opened and "handle" not in table.get("slider", {}):
        raise InputError(f"Only a drawer can be `opened`, and this is a {name}.")
    if wanted.lamp and "lamp" not in table:
        raise InputError(f"Only a button can have a `lamp`, and this is a {name}.")
    if "slider" in table and (wanted.lying or wanted.on_stand):
        raise InputError(f"A {name} is fixed to the table, so it cannot be `lying` or `on_stand`.")
