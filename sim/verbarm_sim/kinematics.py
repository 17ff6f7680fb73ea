"""Closed-form inverse kinematics of the trunk and arm, and how comfortable its solutions are.

The shoulder and wrist are ball joints and the elbow a hinge, so a hand pose leaves one freedom: the
swivel of the elbow about the line from shoulder to wrist (0 hangs it down, positive lifts it outward).
The trunk leans only as the wrist gets far away.
"""

import math
from types import ModuleType
from typing import Any

import numpy as np

from verbarm_sim.rotations import Array
from verbarm_sim.skeleton import human

ARM = slice(0, 8)  # The trunk's and arm's joints.
WRIST = slice(5, 8)
FINGERS = slice(8, None)
LOWER, UPPER = human().column("limits").T
STRENGTH = human().column("torque")
PALM = human().index["palm"]

_WAIST, _SHOULDER, _ELBOW, _WRIST = (
    human().links[human().index[name]].origin for name in ("trunk", "shoulder_pitch", "elbow", "wrist")
)
UPPER_ARM, FOREARM = _ELBOW[0], _WRIST[0]
SHOULDER = np.add(_WAIST, _SHOULDER)
_UPRIGHT_X, _UPRIGHT_Y, _UPRIGHT_Z = SHOULDER.tolist()

LONGEST_REACH = 0.56  # m from shoulder to wrist. Any straighter, and the elbow flings what the hand holds.
LEAN_ONSET = 0.43  # m from shoulder to wrist at which a person starts to lean.
LEAN_RATE = 1.55  # rad per metre beyond that, which leaves the elbow two fifths of the work.
LEAN_EASING = 0.04  # m over which the lean sets in.
MOST_LEAN = 0.68

# For each of the arm's joints, the most relaxed angle and the cost of a radian from it, squared.
RELAXED = np.array([0.0, 1.0, 0.0, 0.0, -1.4, 0.9, -0.15, -0.1])
STRAIN = np.array([0.0, 0.0, 0.0, 0.0, 0.0, 0.2, 1.0, 2.5])
RELAXED_SWIVEL, SWIVEL_STRAIN = 0.4, 0.9
LIMIT_MARGIN = 0.02  # rad kept from a joint's limits.


def solve(
    wrist: Any, rotation: Any, swivel: Any, maths: ModuleType = math
) -> tuple[list[Any], list[Any], Any]:
    """The eight joint angles, the elbow's position and the arm's stretch, for a pose of the hand.

    `wrist[i]`, `rotation[i][j]` and `swivel` are floats, or with `maths=numpy` arrays that broadcast.
    Joint limits are not applied. A wrist out of reach gives the arm that points at it.
    """
    sqrt, sin, cos, atan2 = maths.sqrt, maths.sin, maths.cos, maths.atan2
    x, y, z = wrist[0] - _UPRIGHT_X, wrist[1] - _UPRIGHT_Y, wrist[2] - _UPRIGHT_Z
    beyond = sqrt(x * x + y * y + z * z) - LEAN_ONSET
    lean = _least(LEAN_RATE * (beyond + sqrt(beyond * beyond + LEAN_EASING**2)) / 2, MOST_LEAN)
    shoulder_x = _WAIST[0] + cos(lean) * _SHOULDER[0] + sin(lean) * _SHOULDER[2]
    shoulder_z = _WAIST[2] - sin(lean) * _SHOULDER[0] + cos(lean) * _SHOULDER[2]

    x, z = wrist[0] - shoulder_x, wrist[2] - shoulder_z
    stretch = sqrt(x * x + y * y + z * z)
    x, y, z = x / stretch, y / stretch, z / stretch
    span = -_least(-_least(stretch, UPPER_ARM + FOREARM - 0.002), -0.1)
    level = sqrt(x * x + y * y) + 1e-9
    down, out = cos(swivel) / level, sin(swivel) / level
    bulge = (down * z * x + out * y, down * z * y - out * x, -down * level * level)  # Towards the elbow.

    cosine = (UPPER_ARM**2 + span * span - FOREARM**2) / (2 * UPPER_ARM * span)
    sine = sqrt(1 - cosine * cosine)
    flexion = maths.acos((span * span - UPPER_ARM**2 - FOREARM**2) / (2 * UPPER_ARM * FOREARM))
    upper_x = (cosine * x + sine * bulge[0], cosine * y + sine * bulge[1], cosine * z + sine * bulge[2])
    upper_z = (sine * x - cosine * bulge[0], sine * y - cosine * bulge[1], sine * z - cosine * bulge[2])
    hinge = (
        upper_z[1] * upper_x[2] - upper_z[2] * upper_x[1],
        upper_z[2] * upper_x[0] - upper_z[0] * upper_x[2],
        upper_z[0] * upper_x[1] - upper_z[1] * upper_x[0],
    )
    cosine, sine = cos(flexion), sin(flexion)
    fore_x = [cosine * ahead + sine * above for ahead, above in zip(upper_x, upper_z, strict=True)]
    fore_z = [cosine * above - sine * ahead for ahead, above in zip(upper_x, upper_z, strict=True)]
    fingers, thumb, back = zip(*rotation, strict=True)  # The hand's axes.
    angles = [
        lean,
        atan2(-upper_x[2], upper_x[0]) - lean,
        maths.asin(upper_x[1] * _ALMOST_ONE),
        atan2(-upper_z[1], hinge[1]),
        -flexion,
        math.pi / 2 + atan2(-_dot(fore_z, back), -_dot(hinge, back)),
        maths.asin(_dot(fore_x, back) * _ALMOST_ONE),
        atan2(-_dot(fore_x, thumb), _dot(fore_x, fingers)),
    ]
    shoulder = (shoulder_x, _UPRIGHT_Y, shoulder_z)
    return angles, [shoulder[i] + UPPER_ARM * upper_x[i] for i in range(3)], stretch


_ALMOST_ONE = 1 - 1e-7  # Keeps rounding from carrying a sine past one.


def _dot(first: Any, second: Any) -> Any:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


def _least(first: Any, second: float) -> Any:
    return (first + second - abs(first - second)) / 2


def solve_many(wrists: Array, rotations: Array, swivels: Array | float) -> tuple[Array, Array, Array]:
    """`solve` for wrists (..., 3) and rotations (..., 3, 3): angles (..., 8), elbows (..., 3), stretches."""
    angles, elbow, stretch = solve(
        np.moveaxis(wrists, -1, 0), np.moveaxis(rotations, (-2, -1), (0, 1)), swivels, np
    )
    return np.stack(np.broadcast_arrays(*angles), -1), np.stack(elbow, -1), stretch


def discomfort(angles: Array, stretch: Array, swivels: Array) -> Array:
    """How awkward each solution is; infinite where the arm cannot take it."""
    strain = np.square(angles - RELAXED) @ STRAIN + SWIVEL_STRAIN * np.square(swivels - RELAXED_SWIVEL)
    possible = (angles > LOWER[ARM] + LIMIT_MARGIN) & (angles < UPPER[ARM] - LIMIT_MARGIN)
    return np.where(possible.all(-1) & (stretch < LONGEST_REACH), strain, np.inf)
