"""What the environments share: posing a task, showing it, and having the informant judge the result."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces

from verbarm.describing import Thing
from verbarm.envs import observing
from verbarm.envs.curriculum import TRAINING_SEEDS, Curriculum, Task
from verbarm.envs.observing import Observation
from verbarm.errors import InputError, choose, unknown
from verbarm_sim import world
from verbarm_sim.recording import Recording

if TYPE_CHECKING:
    from verbarm_sim.render.eyes import Eyes
    from verbarm_sim.window import Window

Step = tuple[Observation, float, bool, bool, dict[str, Any]]
RENDER_SIZE = (640, 480)


class VerbEnv(gymnasium.Env[Observation, Any]):
    """A command and a scene. `docs/gymnasium.md` describes the options."""

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array", "human"], "render_fps": 60}  # type: ignore[misc]
    task: Task
    episode_seed: int  # The one that `reset` was given, or else drew.
    state: world.Observation  # The simulator's own. An expert may read it; a learner should not.

    def __init__(
        self,
        senses: Mapping[str, spaces.Space[Any]],
        *,
        language: str = "english",
        verbs: Sequence[str] = (),
        objects: Sequence[Thing] = (),
        noise: float = 0.0,
        split: str | None = None,
        cameras: Sequence[str] = (),
        size: Sequence[int] = (128, 128),
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = render_mode and choose("render mode", render_mode, self.metadata["render_modes"])
        self.curriculum = Curriculum(language, verbs, objects, noise, split)
        self.task_description = ""
        self.recording: Recording | None = None  # Of the last episode, once it is over.
        images = observing.camera_spaces(cameras, size)
        self._spaces: dict[str, Any] = {**observing.object_spaces(), **senses, **images}
        self.observation_space: spaces.Space[Any] = spaces.Dict(self._spaces)
        self._views, self._size = tuple(images), (size[0], size[1])
        self._eyes: dict[str, Eyes] = {}
        self._window: Window | None = None
        self._running = False

    def _pose(self, seed: int | None, options: Mapping[str, Any] | None) -> None:
        super().reset(seed=seed)
        options = options or {}
        for name in options.keys() - {"verb", "task"}:
            raise unknown("option", name, ("verb", "task"))
        self.episode_seed = int(self.np_random.integers(TRAINING_SEEDS)) if seed is None else seed
        self.task = options.get("task") or self.curriculum.draw(self.episode_seed, options.get("verb"))
        self.task_description = self.task.command
        self._unchanging = observing.unchanging(self.task.command, self.task.scene.objects[0])
        self._eyes, self.recording, self._running = {}, None, True

    def _info(self) -> dict[str, Any]:
        return {"command": self.task.command, "verb": self.task.verb}

    def _require_running(self) -> None:
        if not self._running:
            raise gymnasium.error.ResetNeeded("There is no episode under way. Call reset first.")

    def _judge(self, recording: Recording) -> dict[str, Any]:
        """End the episode."""
        self.recording, self._running = recording, False
        verdict = self.curriculum.informant.judge(recording)
        return self._info() | {
            "is_success": self.task.command in verdict.accepted,
            "informant_label": verdict.label or "",
            "informant_verb": verdict.verb or "",
        }

    def _observe(self, numbers: Mapping[str, Sequence[float]]) -> Observation:
        seen = np.array(self.state.objects[0])
        if self.task.scene.noise:
            seen[:3] += self.np_random.normal(0, self.task.scene.noise, 3)
        observation = {name: values.copy() for name, values in self._unchanging.items()}
        changing: dict[str, Any] = {"environment_state": seen, **numbers}
        for name, values in changing.items():
            space = self._spaces[name]
            observation[name] = np.minimum(np.maximum(values, space.low, dtype=np.float32), space.high)
        return observation | self._see("observed", self._views, self._size) if self._views else observation

    def _see(self, purpose: str, views: Sequence[str], size: tuple[int, int]) -> Observation:
        if purpose not in self._eyes:
            from verbarm_sim.render.eyes import Eyes

            self._eyes[purpose] = Eyes(self.task.scene, views, size)
        objects = np.array(self.state.objects)
        return dict(
            self._eyes[purpose].see(np.array(self.state.joint_angles), objects[:, :7], objects[:, 13])
        )

    def _watch(self, state: world.Observation) -> None:
        """Note the world after a tick."""
        self.state = state
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        """The fixed camera's picture; or, in "human" mode, a live window, which `step` keeps up to date."""
        if not self.task_description:
            raise gymnasium.error.ResetNeeded("Call reset before render.")
        if self.render_mode == "rgb_array":
            return self._see("rendered", ["pixels"], RENDER_SIZE)["pixels"]
        if self.render_mode == "human":
            from verbarm_sim.window import NoWindow, Window

            try:
                self._window = self._window or Window()
            except NoWindow as error:
                raise InputError(f'{error} Use render_mode="rgb_array".') from None
            self._window.watch(self.task.scene, self.state)
        return None

    def close(self) -> None:
        """Close any window."""
        self._running = False
        if self._window:
            self._window.close()
            self._window = None
