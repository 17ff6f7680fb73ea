"""Checking what a user says about an object."""

from dataclasses import replace

from verbarm.errors import InputError, choose
from verbarm_sim.objects import COLOURS, SceneObject, kinds

LIMITS = {"mass": (0.001, 1000.0), "friction": (0.0, 5.0), "size": (0.01, 0.5)}


def described(obj: str | SceneObject) -> SceneObject:
    """The object in its standard spelling. Unknown names and impossible numbers raise InputError."""
    wanted = obj if isinstance(obj, SceneObject) else SceneObject(obj)
    for name, (least, most) in LIMITS.items():
        value = getattr(wanted, name)
        if value is not None and not least <= value <= most:
            raise InputError(
                f"An object's {name} must be from {least:g} to {most:g} (SI units), not {value}."
            )
    colour = wanted.colour and choose("colour", wanted.colour, COLOURS)
    return replace(wanted, kind=choose("object", wanted.kind, kinds()), colour=colour)
