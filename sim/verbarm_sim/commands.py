"""A motor command: each joint's target angle and then each one's torque limit, all from -1 to 1.

A target of 0 is the resting pose, and -1 and 1 are the joint's limits. A torque limit runs from none to the
joint's full strength. So the command of all zeros keeps the arm at rest.
"""

import numpy as np
from numpy.typing import ArrayLike

from verbarm_sim import hand
from verbarm_sim.kinematics import LOWER, STRENGTH, UPPER, solve
from verbarm_sim.rotations import Array, X, Y, Z, about

# The hand waits beside the workspace, above the height of most objects.
REST_WRIST = np.array([0.17, -0.35, 0.18])
REST_ROTATION = about(Z, -0.1) @ about(Y, -0.3) @ about(X, 0.35)
REST_SWIVEL = 0.45
REST = np.array([*solve(REST_WRIST, REST_ROTATION, REST_SWIVEL)[0], *hand.RELAXED])
JOINTS = len(REST)


class Span:
    """Maps quantities between `least` and `most` onto -1 to 1, with `middle` at 0."""

    def __init__(self, least: ArrayLike, middle: ArrayLike, most: ArrayLike) -> None:
        self._middle = np.asarray(middle, float)
        below, above = self._middle - least, most - self._middle
        self._half, self._skew = (above + below) / 2, (above - below) / 2

    def shares(self, quantities: ArrayLike) -> Array:
        """As float32, clipped."""
        offsets = np.array(quantities, float) - self._middle
        shares = offsets / (self._half + np.sign(offsets) * self._skew)
        return np.asarray(np.minimum(np.maximum(shares, -1), 1), np.float32)

    def quantities(self, shares: Array) -> Array:
        """The inverse of `shares`."""
        return np.asarray(self._middle + shares * self._half + np.abs(shares) * self._skew)


COMMAND = Span(*np.hstack([[LOWER, REST, UPPER], np.outer([0, 0.5, 1], STRENGTH)]))
RESTING = COMMAND.shares([*REST, *STRENGTH])
