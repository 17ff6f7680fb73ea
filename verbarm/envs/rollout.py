"""One episode of a policy in an environment."""

from dataclasses import dataclass, field
from typing import Any

import gymnasium

from verbarm.envs.curriculum import Task
from verbarm.envs.observing import Observation
from verbarm.envs.policies import Policy
from verbarm.envs.verb_env import VerbEnv
from verbarm_sim.recording import Recording


@dataclass(frozen=True)
class Rollout:
    """Action t was taken on observation t and earned reward t. There is one observation more than actions."""

    observations: list[Observation] = field(repr=False)
    actions: list[Any] = field(repr=False)
    rewards: list[float] = field(repr=False)
    truncated: bool
    info: dict[str, Any]  # The last step's.
    recording: Recording = field(repr=False)


def roll_out(
    env: gymnasium.Env[Any, Any], policy: Policy, seed: int, task: Task | None = None, *, keep: bool = True
) -> Rollout:
    """Run the episode of a seed, or this task, to its end. Only with `keep` are the observations held."""
    observation, info = env.reset(seed=seed, options={"task": task})
    policy.reset()
    observations, actions, rewards = [observation] * keep, [], []
    terminated = truncated = False
    while not (terminated or truncated):
        actions.append(policy.act(observation))
        observation, reward, terminated, truncated, info = env.step(actions[-1])
        observations += [observation] * keep
        rewards.append(float(reward))
    assert isinstance(env.unwrapped, VerbEnv) and env.unwrapped.recording
    return Rollout(observations, actions, rewards, truncated, info, env.unwrapped.recording)
