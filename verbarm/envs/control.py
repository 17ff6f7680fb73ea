"""`verbarm/Control-v0`: hear a command, and drive the motors."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

from verbarm.envs import observing
from verbarm.envs.observing import Observation
from verbarm.envs.verb_env import Step, VerbEnv
from verbarm.errors import InputError, choose
from verbarm_sim.commands import JOINTS, RESTING
from verbarm_sim.recording import TICK
from verbarm_sim.rotations import Array
from verbarm_sim.world import World

RATES = (60, 30, 20, 15, 12, 10)  # Hz: whole numbers of ticks.
LONGEST_EPISODE = 600.0  # s
DONE = 0.5  # An action whose last number is above this ends the episode.
KNUCKLES = 0.09  # m from the wrist.


def check_action(action: Any, space: spaces.Space[Any]) -> Array:
    """The action as float32, within its bounds. A wrong shape or NaN raises InputError."""
    numbers = np.asarray(action, np.float32)
    if numbers.shape != space.shape:
        raise InputError(f"An action has the shape {space.shape}, not {numbers.shape}.")
    if not np.isfinite(numbers).all():
        raise InputError("The action holds NaN or infinity.")
    return np.minimum(np.maximum(numbers, -1), 1)


class ControlEnv(VerbEnv):
    """An action is a motor command, and then one number that says whether the policy is done."""

    def __init__(
        self, *, rate: int = 60, seconds: float = 10.0, reward: str = "sparse", **options: Any
    ) -> None:
        super().__init__(observing.body_spaces(), **options)
        if rate not in RATES:
            raise InputError(f"The rate is one of {', '.join(map(str, RATES))} Hz, not {rate}.")
        if not 0 < seconds <= LONGEST_EPISODE:
            raise InputError(f"An episode lasts for up to {LONGEST_EPISODE:g} seconds, not {seconds}.")
        self.action_space = spaces.Box(-1, 1, (2 * JOINTS + 1,), np.float32)
        self.metadata = {**self.metadata, "render_fps": rate}  # type: ignore[misc]
        self.ticks_per_step = round(1 / (rate * TICK))
        self._max_episode_steps = math.ceil(seconds * rate)  # LeRobot reads it by this name.
        self._shaped = choose("reward", reward, ("sparse", "shaped")) == "shaped"
        self._world: World | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Set a new task, with the arm at rest."""
        self._pose(seed, options)
        self._free()
        self._world, self._steps, self._command = World(self.task.scene), 0, RESTING
        self._watch(self._world.observation)
        return self._sense(), self._info()

    def step(self, action: Array) -> Step:
        """Move to the motor command over one step. If the action says done, nothing moves."""
        self._require_running()
        assert self._world
        numbers = check_action(action, self.action_space)
        command, done = numbers[:-1], bool(numbers[-1] > DONE)
        nearness = self._nearness()
        if not done:
            for tick in range(1, self.ticks_per_step):
                share = tick / self.ticks_per_step
                self._watch(self._world.step(self._command + share * (command - self._command)))
            self._watch(self._world.step(command))
            self._command, self._steps = command, self._steps + 1
        late = not done and self._steps == self._max_episode_steps
        info = self._judge(self._world.cut(0)) if done or late else self._info()
        return self._sense(), info.get("is_success", 0) + self._nearness() - nearness, done, late, info

    def close(self) -> None:
        """Free the world."""
        self._free()
        super().close()

    def _free(self) -> None:
        if self._world:
            self._world.close()

    def _sense(self) -> Observation:
        return self._observe(observing.felt(self.state) | {"time": [self._steps / self._max_episode_steps]})

    def _nearness(self) -> float:
        """The potential of the shaped reward: minus the metres that the hand is short of the object."""
        if not self._shaped:
            return 0.0
        return -max(0.0, math.dist(self.state.hand[:3], self.state.objects[0][:3]) - KNUCKLES)
