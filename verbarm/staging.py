"""Setting the table: an object, with whatever was left open chosen to suit the goal."""

import math

import numpy as np

from verbarm_sim.kinematics import SHOULDER
from verbarm_sim.objects import STAND_HEIGHT, SceneObject, stand_under, standing, weighing
from verbarm_sim.rotations import Array
from verbarm_sim.scene import Scene, Solid

WORKSPACE = np.array([[0.38, -0.36], [0.68, 0.14]])  # The near right and far left corners, in metres.
STAND_NEAREST = 0.48  # m. Any closer, and the hand cannot get in front of the gap.
STAND_SKEW = 0.2  # rad by which a stand's gap may face away from the shoulder.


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
