"""Setting the table: an object, with whatever was left open chosen to suit the goal."""

import math
from dataclasses import replace

import numpy as np

from verbarm.errors import InputError, choose
from verbarm_sim.kinematics import SHOULDER
from verbarm_sim.objects import COLOURS, STAND_HEIGHT, SceneObject, kinds, stand_under, standing, weighing
from verbarm_sim.rotations import Array
from verbarm_sim.scene import Scene, Solid

WORKSPACE = np.array([[0.38, -0.36], [0.68, 0.14]])  # The near right and far left corners, in metres.
STAND_NEAREST = 0.48  # m. Any closer, and the hand cannot get in front of the gap.
STAND_SKEW = 0.2  # rad by which a stand's gap may face away from the shoulder.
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


def stage(solid: Solid, wanted: SceneObject, rng: np.random.Generator, travel: Array | None = None) -> Scene:
    """A scene with the object placed as wanted, or else anywhere in the workspace at any yaw.

    It starts where it will still be in the workspace after `travel`.
    """
    shift = np.zeros(2) if travel is None else travel[:2]
    least, most = WORKSPACE[0] - np.minimum(shift, 0), WORKSPACE[1] - np.maximum(shift, 0)
    if wanted.on_stand:
        least[0] = STAND_NEAREST
    x, y = wanted.position or rng.uniform(least, most).tolist()
    facing = math.atan2(y - SHOULDER[1], x - SHOULDER[0])
    yaw = facing + rng.uniform(-STAND_SKEW, STAND_SKEW) if wanted.on_stand else rng.uniform(-math.pi, math.pi)
    placed = standing(
        weighing(solid, wanted.mass or solid.mass),
        x,
        y,
        yaw if wanted.yaw is None else wanted.yaw,
        lying=bool(wanted.lying),
        height=STAND_HEIGHT * bool(wanted.on_stand),
    )
    return Scene((placed, stand_under(placed)) if wanted.on_stand else (placed,))
