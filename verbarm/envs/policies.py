"""The policies that come with the environments. Each acts through the public action space alone."""

from typing import Any, Protocol

import gymnasium
import numpy as np

from verbarm.agent import Agent
from verbarm.controlling import Controller
from verbarm.envs.control import ControlEnv
from verbarm.envs.curriculum import Task
from verbarm.envs.obey import encode_goal
from verbarm.envs.verb_env import VerbEnv
from verbarm.linking.features import FStruct
from verbarm.schemas import SCHEMAS, Schemas, link, objection, schema_of
from verbarm_sim import gestures
from verbarm_sim.percepts import Senses
from verbarm_sim.recording import TICK
from verbarm_sim.rotations import Array

SHAPING_TIME = 0.35  # s over which a posture is formed, under wrist control.


class Policy(Protocol):
    """What `evaluate` runs."""

    def reset(self) -> None:
        """Called after each of the environment's resets."""

    def act(self, observation: Any) -> Any:
        """The action to take."""


class Nothing:
    """The action of all zeros: no goal, or an arm at rest until time runs out."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        self._action = np.zeros(env.action_space.shape or (), env.action_space.dtype)

    def reset(self) -> None:
        """It keeps nothing between episodes."""

    def act(self, observation: Any) -> Any:
        """Zeros."""
        return self._action


class Pursuer:
    """Pursues a goal with the x-schemas. It sees the objects' shapes, which an observation does not tell."""

    def __init__(self, env: gymnasium.Env[Any, Any], schemas: Schemas = SCHEMAS) -> None:
        assert isinstance(env.unwrapped, VerbEnv)
        self._env, self._schemas = env.unwrapped, schemas
        self._by_wrist = env.action_space != self._env.action_space

    def goal_for(self, task: Task) -> FStruct:
        """What to do."""
        raise NotImplementedError

    def reset(self) -> None:
        """Choose the goal, and link it."""
        task = self._env.task
        self._goal, self._shaped = self.goal_for(task), 0.0
        if isinstance(self._env, ControlEnv):
            rng = np.random.default_rng(self._env.episode_seed + 1)
            self._controller = Controller(Senses(task.scene, self._env.state, rng), self._schemas, rng)
            schema, solid = schema_of(self._goal, self._schemas), task.scene.objects[0]
            self._policy = None
            if not objection(schema, self._goal, solid):
                self._policy = self._controller.policy(schema.net, link(schema, self._goal, solid, rng))

    def act(self, observation: Any) -> Any:
        """The goal; or the motor command that its net has reached by the end of this step."""
        if not isinstance(self._env, ControlEnv):
            return encode_goal(self._goal)
        ticks, policy = self._env.ticks_per_step, self._policy
        done = policy is None or policy.act(self._env.state) is None
        for _ in range(ticks - 1):
            if policy and not policy.execution.finished:
                policy.act(self._env.state)
        return np.append(self._setting(ticks), np.float32(done))

    def _setting(self, ticks: int) -> Array:
        motor, posture = self._controller.body.motor, self._controller.senses.posture
        if not self._by_wrist:
            return motor.command()
        self._shaped = min(1.0, self._shaped + ticks * TICK / SHAPING_TIME)
        return gestures.gesture_of(motor, posture, self._shaped)


class Expert(Pursuer):
    """The x-schema agent. Its lexicon turns the command into the goal."""

    def __init__(self, env: gymnasium.Env[Any, Any], agent: Agent | None = None) -> None:
        assert isinstance(env.unwrapped, VerbEnv)
        self._agent = agent or Agent(env.unwrapped.curriculum.language)
        super().__init__(env, self._agent.conditions.schemas)

    def goal_for(self, task: Task) -> FStruct:
        """The goal with which the lexicon obeys."""
        return self._agent.understanding.goal_for(task.command, task.scene.objects[0])
