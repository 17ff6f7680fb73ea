"""Wrist-and-posture control of `verbarm/Control-v0`."""

from typing import Any

import gymnasium
import numpy as np

from verbarm.envs.control import check_action
from verbarm_sim import gestures
from verbarm_sim.rotations import Array


class WristControl(gymnasium.ActionWrapper[Any, Array, Array], gymnasium.utils.RecordConstructorArgs):
    """An action is a pose of the wrist, a posture, and whether the policy is done. All zeros is rest."""

    def __init__(self, env: gymnasium.Env[Any, Array]) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        gymnasium.ActionWrapper.__init__(self, env)
        self.action_space = gymnasium.spaces.Box(-1, 1, (len(gestures.NAMES) + 1,), np.float32)

    def action(self, action: Array) -> Array:
        """The motor command, by inverse kinematics."""
        numbers = check_action(action, self.action_space)
        return np.append(gestures.command_for(numbers[:-1]), numbers[-1])
