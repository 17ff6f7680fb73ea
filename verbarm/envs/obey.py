"""`verbarm/Obey-v0`: hear a command, choose a goal, and be judged on what physically happens."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from verbarm.envs.observing import Observation
from verbarm.envs.verb_env import Step, VerbEnv
from verbarm.errors import InputError
from verbarm.linking.features import MOTOR, VALUES, FStruct, checked
from verbarm.performing import Conditions, Performer

Action = NDArray[np.int64]


def encode_goal(goal: Mapping[str, object]) -> Action:
    """A goal as an action: for each motor feature, 0 if it is unset, else its value's place from 1."""
    fstruct = checked(goal)
    return np.array([VALUES[name].index(fstruct[name]) + 1 if name in fstruct else 0 for name in MOTOR])


def decode_goal(action: Action) -> FStruct:
    """The goal that an action stands for."""
    return {name: VALUES[name][place - 1] for name, place in zip(MOTOR, action, strict=True) if place}


class ObeyEnv(VerbEnv):
    """One step an episode. The reward is 1 if the informant finds the command true of the recording."""

    def __init__(self, **options: Any) -> None:
        super().__init__({}, **options)
        self.action_space = spaces.MultiDiscrete([len(VALUES[name]) + 1 for name in MOTOR])
        self._performer: Performer | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Set a new task."""
        self._pose(seed, options)
        self._free()
        conditions = Conditions(watcher=lambda _, state: self._watch(state))
        self._performer = Performer(self.task.scene, self.np_random, conditions)
        self._watch(self._performer.senses.observation)
        return self._observe({}), self._info()

    def step(self, action: Action) -> Step:
        """Perform the goal to its end. One without a schema does nothing."""
        self._require_running()
        assert self._performer
        if not self.action_space.contains(np.asarray(action)):
            raise InputError(f"The action {action} is not in {self.action_space}.")
        goal = decode_goal(action)
        episode = self._performer.perform(goal) if "schema" in goal else None
        info = self._judge(episode.recording if episode else self._performer.rest())
        info["failure"] = (episode.failure or "") if episode else "no schema"
        return self._observe({}), float(info["is_success"]), True, False, info

    def close(self) -> None:
        """Free the world."""
        self._free()
        super().close()

    def _free(self) -> None:
        if self._performer:
            self._performer.close()
