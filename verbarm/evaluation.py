"""Running a policy through a suite's episodes."""

import re
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import gymnasium

from verbarm.agent import Agent
from verbarm.describing import Thing
from verbarm.envs.blind import Blind, search
from verbarm.envs.curriculum import Curriculum
from verbarm.envs.policies import Expert, Nothing, Policy
from verbarm.envs.rollout import roll_out
from verbarm.envs.setup import CONTROL, Setup
from verbarm.envs.suites import Suite
from verbarm.errors import InputError, unknown
from verbarm.own_objects import stored
from verbarm.parallel import mapped
from verbarm.scoring import Evaluation, Trial
from verbarm.storage import new_folder
from verbarm_sim.recording import Recording

OBEY = "verbarm/Obey-v0"
MOST_EPISODES = 1_000_000

Maker = Callable[[gymnasium.Env[Any, Any]], Policy]


def evaluate(
    policy: Policy | Agent | str = "expert",
    *,
    env: str | None = None,
    setup: Setup | str | PathLike[str] | None = None,
    suite: str = "all",
    episodes: int = 200,
    seed: int = 0,
    language: str | None = None,
    verbs: Sequence[str] = (),
    objects: Sequence[Thing] = (),
    noise: float = 0.0,
    out: str | PathLike[str] | None = None,
    movies: int = 20,
    jobs: int | None = None,
    progress: bool = False,
) -> Evaluation:
    """Score an object with `reset` and `act`, an Agent, "expert", "nothing", "blind" or "MODULE:NAME".

    The environment is `Obey-v0`, or `Control-v0` if there is a `setup`. The language is the agent's, or else
    the setup's. The new folder `out` gets the figures, a row for each episode, and `movies` of failures.
    """
    env, setup = _environment(env, setup), Setup.of(setup)
    if not 1 <= episodes <= MOST_EPISODES:
        raise InputError(f"The number of episodes is from 1 to {MOST_EPISODES:,}, not {episodes}.")
    language = language or (policy.language if isinstance(policy, Agent) else setup.language or "english")
    curriculum = Curriculum(language, verbs, objects, noise)
    tasks = Suite.named(suite, curriculum)
    numbers = range(episodes + episodes % 2 * tasks.paired)
    settings = {
        "policy": policy if isinstance(policy, str) else type(policy).__name__,
        "language": curriculum.informant.language,
        "seed": seed,
        "verbs": curriculum.commands,
        "objects": [stored(each) for each in curriculum.own],
        "noise": noise,
        "setup": None if env == OBEY else {k: v for k, v in vars(setup).items() if k != "language"},
    }
    trials: list[Trial] = []
    with nullcontext() if out is None else new_folder(Path(out)) as folder:
        maker = _maker(policy, tasks, jobs, progress)
        runner = _Runner(env, setup, tasks, seed, maker, filming=bool(folder and movies))
        results = mapped(runner.trial, numbers, jobs, "Evaluating" if progress else None)
        with closing(runner), closing(results):
            for trial, recording in results:
                if folder and recording and movies > 0:
                    trial, movies = replace(trial, movie=_film(recording, folder, trial.episode)), movies - 1
                trials.append(trial)
        evaluation = Evaluation(tasks.title, env, settings, trials, tasks.paired)
        if folder:
            evaluation.save(folder)
    return evaluation


def _environment(env: str | None, setup: object) -> str:
    if env is None:
        return OBEY if setup is None else CONTROL
    name = "verbarm/" + env.rpartition("/")[2]
    if name not in (OBEY, CONTROL):
        raise unknown("environment", env, (OBEY, CONTROL))
    if name == OBEY and setup is not None:
        raise InputError(f"A setup is for {CONTROL}, not {OBEY}.")
    return name


def _maker(policy: Policy | Agent | str, suite: Suite, jobs: int | None, progress: bool) -> Maker:
    if isinstance(policy, Agent):
        return partial(Expert, agent=policy)
    if not isinstance(policy, str):
        checked = _checked(policy, type(policy).__name__)
        return lambda env: checked
    if policy == "blind":
        return partial(Blind, goals=search(suite, Agent(suite.curriculum.language), jobs, progress=progress))
    if policy in ("expert", "nothing"):
        return Expert if policy == "expert" else Nothing
    found = _imported(policy)
    return lambda env: _checked(found() if isinstance(found, type) else found, policy)


def _imported(policy: str) -> Any:
    if not re.fullmatch(r"[\w.]+:[\w.]+", policy):
        raise unknown("policy", policy, ["expert", "nothing", "blind", "MODULE:NAME"])
    try:
        return resolve_name(policy)
    except (ImportError, AttributeError) as error:
        raise InputError(f'Cannot load the policy "{policy}": {error}.') from error


def _checked(policy: Policy, name: str) -> Policy:
    if not (hasattr(policy, "reset") and hasattr(policy, "act")):
        raise InputError(f'The policy "{name}" needs the methods reset() and act(observation).')
    return policy


@dataclass
class _Runner:
    """Each process that gets one makes the environment and the policy once."""

    env_id: str
    setup: Setup
    suite: Suite
    seed: int
    maker: Maker
    filming: bool

    @cached_property
    def env(self) -> gymnasium.Env[Any, Any]:
        make = partial(gymnasium.make, OBEY) if self.env_id == OBEY else self.setup.make
        return make(language=self.suite.curriculum.language, disable_env_checker=True)

    @cached_property
    def policy(self) -> Policy:
        return self.maker(self.env)

    def close(self) -> None:
        if "env" in vars(self):
            self.env.close()

    def trial(self, number: int) -> tuple[Trial, Recording | None]:
        """The trial, and its recording if it is a failure to be filmed."""
        seed, task = self.suite.episode(self.seed, number)
        try:
            rollout = roll_out(self.env, self.policy, seed, task, keep=False)
        except InputError:
            raise
        except Exception as error:  # A fault in the policy's own code, which needs its traceback.
            raise RuntimeError(
                f'The policy raised an error in episode {number}, "{task.command}".'
            ) from error
        heard, success = rollout.info["informant_verb"], rollout.info["is_success"]
        trial = Trial(
            number,
            seed,
            task.verb,
            task.command,
            task.scene.objects[0].kind,
            success,
            first_choice=success and heard == task.verb,
            informant_label=rollout.info["informant_label"],
            heard=heard,
            steps=len(rollout.actions),
            truncated=rollout.truncated,
            failure=rollout.info.get("failure", ""),
        )
        counts = trial.first_choice if self.suite.paired else success
        return trial, rollout.recording if self.filming and not counts else None


def _film(recording: Recording, folder: Path, number: int) -> str:
    from verbarm_sim.render import save_movie

    name = f"failures/episode{number:06}.mp4"
    save_movie(recording, folder / name)
    return name
