"""The fixed suites. Episode i of a suite depends only on the suite, its version, the language and a seed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import verbarm_assets
from verbarm.envs.curriculum import (
    BENCHMARK,
    TRAINING_SEEDS,
    Curriculum,
    Task,
    held_out_commands,
    held_out_objects,
    training_seed,
)
from verbarm.envs.tasks import MIDDLE
from verbarm.errors import InputError, choose
from verbarm.staging import stage
from verbarm_sim.objects import SceneObject, make

VERSION = BENCHMARK.rpartition("/")[2]
NAMES = ("all", "seen", "unseen-objects", "unseen-pairs", "manner")


@dataclass(frozen=True)
class Suite:
    """A list of tasks without end. In the suite "manner", episodes 2i and 2i + 1 are a minimal pair."""

    name: str
    curriculum: Curriculum

    @classmethod
    def named(cls, name: str, curriculum: Curriculum) -> "Suite":
        """A suite, with or without its version. "all" is whatever the curriculum poses."""
        name = choose("suite", name.strip().casefold().removesuffix(f"-{VERSION}"), NAMES)
        language = curriculum.informant.language
        if name != "all" and curriculum != Curriculum(curriculum.language):
            raise InputError(f'The suite "{name}" is fixed, so it takes no verbs, objects or noise.')
        if not {"unseen-pairs": held_out_commands(language), "manner": _pairs(language)}.get(name, True):
            raise InputError(f'There is no suite "{name}" in {language}.')
        changes = {
            "seen": {"split": "train"},
            "unseen-objects": {"objects": held_out_objects()},
            "unseen-pairs": {"commands": held_out_commands(language)},
        }
        return cls(name, replace(curriculum, **changes.get(name, {})))  # type: ignore[arg-type]

    @property
    def title(self) -> str:
        """Its name and version."""
        return f"{self.name}-{VERSION}"

    @property
    def paired(self) -> bool:
        """Whether it is scored by pairs."""
        return self.name == "manner"

    def episode(self, seed: int, number: int) -> tuple[int, Task]:
        """The seed to reset with, and the task. Verbs and pairs take turns."""
        if not self.paired:
            own, choices = TRAINING_SEEDS + training_seed(seed, number), self.curriculum.choices
            return own, self.curriculum.draw(own, choices[number % len(choices)])
        own, pairs = (
            TRAINING_SEEDS + training_seed(seed, number // 2),
            _pairs(self.curriculum.informant.language),
        )
        rng, pair = np.random.default_rng(own), pairs[number // 2 % len(pairs)]
        wanted = SceneObject(**pair["thing"], position=tuple(rng.uniform(*MIDDLE).tolist()))
        command = pair["commands"][number % 2]
        return own, Task(self.curriculum.verb_of(command), command, stage(make(wanted, rng), wanted, rng))


def _pairs(language: str) -> list[dict[str, Any]]:
    return list(verbarm_assets.table(BENCHMARK)["manner"].get(language, ()))
