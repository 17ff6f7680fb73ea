"""The command-blind baseline: for each kind of object, the one goal that scores best."""

import json
from collections import defaultdict
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from statistics import fmean
from typing import Any

import gymnasium

from verbarm.agent import Agent
from verbarm.cluster import DECISIVE
from verbarm.envs.curriculum import Curriculum, Task
from verbarm.envs.policies import Pursuer
from verbarm.envs.suites import Suite
from verbarm.linking.features import FStruct
from verbarm.parallel import mapped
from verbarm.performing import Performer
from verbarm.sets.fingerprints import digest
from verbarm.sets.sampling import generator_for
from verbarm.storage import atomically
from verbarm_sim.caching import cache_folder

SEARCH_SEED = 0x5EA2C4  # Its tasks are of the suite's sort, but are not the ones that are scored.
SURVEYED = 600  # Tasks that show how often each command comes with each kind of object.
SCENES = 3  # In which each goal is tried.

Kind = tuple[str, int]
Goals = dict[Kind, FStruct]
Attempt = tuple[FStruct, list[Task], list[str]]  # A goal, where it is tried, and the commands to meet.


def _kind(task: Task) -> Kind:
    """A box on a stand is a kind of its own."""
    return task.scene.objects[0].kind, len(task.scene.objects)


def search(suite: Suite, agent: Agent, jobs: int | None = None, *, progress: bool = False) -> Goals:
    """Try each goal that any command gives, and keep the one that most commands would accept."""
    tasks: dict[Kind, list[Task]] = defaultdict(list)
    for number in range(SURVEYED):
        task = suite.episode(SEARCH_SEED, number)[1]
        tasks[_kind(task)].append(task)
    commands = sorted({task.command for group in tasks.values() for task in group})
    candidates = []
    for kind, group in tasks.items():
        goals = [agent.understanding.goal_for(command, group[0].scene.objects[0]) for command in commands]
        candidates += [(kind, dict(goal)) for goal in dict.fromkeys(tuple(goal.items()) for goal in goals)]
    attempts = [
        (goal, tasks[kind][:SCENES], [task.command for task in tasks[kind]]) for kind, goal in candidates
    ]
    scores = _scores(suite.curriculum, attempts, jobs, progress)
    return dict(
        candidate for _, candidate in sorted(zip(scores, candidates, strict=True), key=lambda pair: pair[0])
    )


def _scores(curriculum: Curriculum, attempts: list[Attempt], jobs: int | None, progress: bool) -> list[float]:
    """They are kept in the user's cache, under a digest of all that they depend on."""
    key = digest((attempts, curriculum.informant.vocabulary, [version(package) for package in DECISIVE]))
    path = cache_folder() / "blind" / f"{key}.json"
    with suppress(OSError, ValueError):
        return list(json.loads(path.read_bytes()))
    scores = list(mapped(partial(_score, curriculum), attempts, jobs, "Searching" if progress else None))
    with suppress(OSError):  # A cache that cannot be written only costs time.
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomically(path) as file:
            file.write(json.dumps(scores).encode())
    return scores


def _score(curriculum: Curriculum, attempt: Attempt) -> float:
    (goal, tasks, commands), shares = attempt, []
    for task in tasks:
        with Performer(task.scene, generator_for(SEARCH_SEED)) as performer:
            accepted = curriculum.informant.judge(performer.perform(goal).recording).accepted
        shares.append(fmean(command in accepted for command in commands))
    return fmean(shares)


class Blind(Pursuer):
    """Plays the goal that `search` found for the object, whatever it is told."""

    def __init__(self, env: gymnasium.Env[Any, Any], goals: Goals) -> None:
        super().__init__(env)
        self._goals = goals

    def goal_for(self, task: Task) -> FStruct:
        """The best goal for this kind, or a touch if the search never met it."""
        return self._goals.get(_kind(task), {"schema": "touch"})
