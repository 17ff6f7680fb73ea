"""The set points that synergies adjust, and the motor command that they add up to."""

from dataclasses import dataclass, field

import numpy as np

from verbarm_sim import hand
from verbarm_sim.commands import COMMAND, REST_ROTATION, REST_SWIVEL, REST_WRIST
from verbarm_sim.kinematics import ARM, FINGERS, STRENGTH, solve
from verbarm_sim.planning import Placement
from verbarm_sim.rotations import Array
from verbarm_sim.setting_down import Delivery


@dataclass
class Motor:
    """Where the hand is told to be, and how hard each joint may try."""

    wrist: Array = field(default_factory=REST_WRIST.copy)
    rotation: Array = field(default_factory=REST_ROTATION.copy)
    swivel: float = REST_SWIVEL
    fingers: Array = field(default_factory=lambda: np.array(hand.RELAXED))
    arm_torques: Array = field(default_factory=STRENGTH[ARM].copy)
    finger_torques: Array = field(default_factory=STRENGTH[FINGERS].copy)

    # The plan that the reach made, which the synergies after it follow.
    placement: Placement | None = None
    reach_time: float = 0.5
    opening: float = 0.0  # m by which the fingers overshoot their aperture on the way.
    delivery: Delivery | None = None
    velocity: Array = field(default_factory=lambda: np.zeros(3))  # m a tick, as the reach last moved.
    grip_force: float = 0.0
    needed_grips: dict[int, float] = field(default_factory=dict)  # N that objects which slipped were given.
    squeezing: tuple[str, ...] = ()

    _solved: tuple[object, list[float]] = field(default_factory=lambda: (None, []))

    def angles(self) -> list[float]:
        """Every joint's target."""
        pose = (self.wrist.tolist(), self.rotation.tolist(), self.swivel)
        if pose != self._solved[0]:
            self._solved = pose, solve(*pose)[0]
        return [*self._solved[1], *self.fingers.tolist()]

    def command(self) -> Array:
        """The motor command for `World.step`."""
        return COMMAND.shares(self.angles() + self.arm_torques.tolist() + self.finger_torques.tolist())
