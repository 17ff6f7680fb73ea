"""`verbarm/Obey-v0`: hear a command, choose a goal, and be judged on what physically happens."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from verbarm.agent import Agent
from verbarm.describing import LIMITS
from verbarm.envs.tasks import COMMAND_BYTES, Task, decode_command, draw_task, encode_command
from verbarm.informant import Informant
from verbarm.linking.features import MOTOR, VALUES, WORLD, FStruct, checked, world_state
from verbarm.performing import Performer
from verbarm_sim.hulls import sides
from verbarm_sim.objects import SceneObject, kinds, make
from verbarm_sim.recording import Recording

Observation = dict[str, NDArray[Any]]
Action = NDArray[np.int64]

# Position (3), orientation (4), sides from shortest to longest (3), mass, friction.
_MOST = np.array([2, 2, 2, 1, 1, 1, 1, 1, 1, 1, LIMITS["mass"][1], LIMITS["friction"][1]], np.float32)
_LEAST = np.where(np.arange(len(_MOST)) < 7, -_MOST, 0)
_LONGEST_SIDE, _MASS = 9, 10


def encode_goal(goal: Mapping[str, object]) -> Action:
    """A goal as an action: for each motor feature, 0 if it is unset, else its value's place from 1."""
    fstruct = checked(goal)
    return np.array([VALUES[name].index(fstruct[name]) + 1 if name in fstruct else 0 for name in MOTOR])


def decode_goal(action: Action) -> FStruct:
    """The goal that an action stands for."""
    return {name: VALUES[name][place - 1] for name, place in zip(MOTOR, action, strict=True) if place}


class ObeyEnv(gymnasium.Env[Any, Action]):
    """One step an episode. The reward is 1 if the informant finds the command true of the recording.

    `reset(options={"verb": ...})` chooses the verb. A goal without a schema does nothing.
    """

    def __init__(self, language: str = "english") -> None:
        self.informant = Informant(language)
        self.observation_space = spaces.Dict(
            command=spaces.Box(0, 255, (COMMAND_BYTES,), np.uint8),
            kind=spaces.MultiBinary(len(kinds())),
            world=spaces.MultiBinary(len(WORLD)),
            object=spaces.Box(_LEAST, _MOST),
        )
        self.action_space = spaces.MultiDiscrete([len(VALUES[name]) + 1 for name in MOTOR])
        self.recording: Recording | None = None  # Of the last step.
        self._task: Task | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Set a new task."""
        super().reset(seed=seed)
        self._task = task = draw_task(self.informant, self.np_random, (options or {}).get("verb"))
        solid = task.scene.objects[0]
        return self._observe(task, (*solid.position, *solid.orientation)), {
            "command": task.command,
            "verb": task.verb,
        }

    def step(self, action: Action) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Perform the goal to its end."""
        if self._task is None:
            raise gymnasium.error.ResetNeeded("Call reset before step.")
        if not self.action_space.contains(np.asarray(action)):
            raise ValueError(f"The action {action} is not in {self.action_space}.")
        task, goal = self._task, decode_goal(action)
        with Performer(task.scene, self.np_random) as performer:
            episode = performer.perform(goal) if "schema" in goal else None
            self.recording = recording = episode.recording if episode else performer.rest()
        verdict = self.informant.judge(recording)
        success = task.command in verdict.accepted
        info = {
            "command": task.command,
            "verb": task.verb,
            "is_success": success,
            "informant_label": verdict.label or "",
            "failure": (episode.failure or "") if episode else "no schema",
        }
        return self._observe(task, recording.object_poses[-1, 0]), float(success), True, False, info

    def _observe(self, task: Task, pose: Any) -> Observation:
        solid = task.scene.objects[0]
        state = world_state(solid)
        numbers = np.array([*pose, *sides(solid), solid.mass, solid.friction], np.float32)
        return {
            "command": encode_command(task.command),
            "kind": np.array([kind == solid.kind for kind in kinds()], np.int8),
            "world": np.array([state[name] == VALUES[name][0] for name in WORLD], np.int8),
            "object": np.clip(numbers, _LEAST, _MOST),
        }


class Expert:
    """The agent as a policy for `Obey-v0`. It knows only what the observation tells."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    def reset(self) -> None:
        """It keeps nothing between episodes."""

    def act(self, observation: Observation) -> Action:
        """The goal that its lexicon gives for the command and the object."""
        numbers = observation["object"].tolist()
        seen = SceneObject(
            list(kinds())[observation["kind"].argmax()], mass=numbers[_MASS], size=numbers[_LONGEST_SIDE]
        )
        solid = make(seen, np.random.default_rng(0))
        return encode_goal(self._agent.understanding.goal_for(decode_command(observation["command"]), solid))


class Nothing:
    """The policy that does nothing."""

    def reset(self) -> None:
        """It keeps nothing between episodes."""

    def act(self, observation: Observation) -> Action:
        """The goal with no schema."""
        return encode_goal({})
