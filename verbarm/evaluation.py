"""Running a policy through an environment's episodes, and scoring it verb by verb."""

from dataclasses import dataclass
from functools import partial, reduce
from importlib import import_module
from statistics import fmean
from typing import Any, Protocol

import gymnasium

from verbarm.agent import Agent
from verbarm.envs.obey import Expert, Nothing
from verbarm.errors import InputError, unknown
from verbarm.informant import Informant
from verbarm.parallel import mapped
from verbarm.sets.sampling import generator_for

OBEY = "verbarm/Obey-v0"


class Policy(Protocol):
    """What `evaluate` runs."""

    def reset(self) -> None:
        """Called before each episode."""

    def act(self, observation: Any) -> Any:
        """The action to take."""


@dataclass(frozen=True)
class Trial:
    """One episode of an evaluation."""

    verb: str
    command: str
    success: bool
    informant_label: str
    failure: str


@dataclass(frozen=True)
class Evaluation:
    """Every trial, and the rates that they add up to."""

    trials: list[Trial]

    @property
    def per_verb(self) -> dict[str, float]:
        """The share of each verb's commands that the informant accepted."""
        verbs = sorted({trial.verb for trial in self.trials})
        return {verb: fmean(trial.success for trial in self.trials if trial.verb == verb) for verb in verbs}

    @property
    def success_rate(self) -> float:
        """The mean over verbs."""
        return fmean(self.per_verb.values())

    @property
    def first_choice_rate(self) -> float:
        """The share of trials in which the informant's own verb was the command's."""
        return fmean(f"{trial.informant_label} ".startswith(f"{trial.verb} ") for trial in self.trials)


def evaluate(
    policy: Policy | Agent | str = "expert",
    *,
    env: str = OBEY,
    episodes: int = 180,
    seed: int = 0,
    language: str = "english",
    jobs: int | None = None,
    progress: bool = False,
) -> Evaluation:
    """Run episodes that take the verbs in turn.

    `policy` is an object with `reset` and `act`, an Agent, "expert", "nothing", or "MODULE:NAME".
    """
    ours = [name for name in gymnasium.registry if name.startswith("verbarm/")]
    if env not in ours:
        raise unknown("environment", env, ours)
    if episodes < 1:
        raise InputError(f"The number of episodes is 1 or more, not {episodes}.")
    verbs = Informant(language).verbs
    tasks = [
        (verbs[number % len(verbs)], int(generator_for(seed, number).integers(2**62)))
        for number in range(episodes)
    ]
    run = partial(_trial, _resolved(policy, language), env, language)
    return Evaluation(list(mapped(run, tasks, jobs, "Evaluating" if progress else None)))


def _resolved(policy: Policy | Agent | str, language: str) -> Policy:
    if policy == "expert" or isinstance(policy, Agent):
        return Expert(policy if isinstance(policy, Agent) else Agent(language))
    if not isinstance(policy, str):
        return policy
    if policy == "nothing":
        return Nothing()
    module, colon, name = policy.partition(":")
    if not (module and colon):
        raise unknown("policy", policy, ["expert", "nothing", "MODULE:NAME"])
    try:
        found: Any = reduce(getattr, name.split("."), import_module(module))
    except (ImportError, AttributeError) as error:
        raise InputError(f'Cannot load the policy "{policy}": {error}.') from error
    made: Policy = found() if isinstance(found, type) else found
    if not (hasattr(made, "reset") and hasattr(made, "act")):
        raise InputError(f'The policy "{policy}" needs the methods reset() and act(observation).')
    return made


def _trial(policy: Policy, env: str, language: str, task: tuple[str, int]) -> Trial:
    verb, seed = task
    with gymnasium.make(env, language=language, disable_env_checker=True) as environment:
        observation, info = environment.reset(seed=seed, options={"verb": verb})
        policy.reset()
        over = False
        while not over:
            observation, _, terminated, truncated, info = environment.step(policy.act(observation))
            over = terminated or truncated
    return Trial(verb, info["command"], info["is_success"], info["informant_label"], info["failure"])
