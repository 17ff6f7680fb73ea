"""A schema is one bundle: its net, its phases, its effect, and how to pose problems for it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from verbarm.linking.features import FStruct
from verbarm.linking.measuring import Phases
from verbarm_sim.objects import SceneObject
from verbarm_sim.recording import Recording
from verbarm_sim.scene import Scene, Solid
from verbarm_xschemas import Net
from verbarm_xschemas.net import Value

Parameters = dict[str, Value]
T = TypeVar("T")


@dataclass(frozen=True)
class Schema:
    """Everything that verbarm knows about one kind of action."""

    net: Net
    phases: Phases
    # Goal to parameters (§4.2.2). Repetition and the choice of posture are linked for every schema alike.
    parameters: Callable[[FStruct, Solid, np.random.Generator], Parameters]
    # Why the recording does not show what the schema is for, or None if it does.
    shortfall: Callable[[FStruct, Recording], str | None]
    # A goal and an object for it, for the generator.
    sample: Callable[[np.random.Generator], tuple[FStruct, SceneObject]]
    # Why the goal cannot apply to the object at all, or None.
    objection: Callable[[FStruct, Solid], str | None] = lambda goal, solid: None
    # The object with the details filled in that this goal needs, such as a stand.
    arrange: Callable[[FStruct, SceneObject, Solid, np.random.Generator], SceneObject] = (
        lambda goal, wanted, solid, rng: wanted
    )
    # The scene with any other objects that the goal needs.
    furnish: Callable[[FStruct, Scene, np.random.Generator], Scene] = lambda goal, scene, rng: scene
    # With `contact=true`, the episode starts when one of these is about to fire. By default, the effort.
    starts: tuple[str, ...] = ()
    # Whether the goal is a sensible way to treat the object. Obeying prefers goals that are.
    suits: Callable[[FStruct, Solid], bool] = lambda goal, solid: True
    # The share of generated scenarios, relative to other schemas.
    weight: float = 1.0

    @property
    def name(self) -> str:
        """Its value of the feature `schema`."""
        return self.net.name


def pick(rng: np.random.Generator, weights: Mapping[T, float]) -> T:
    """One key, with a probability in proportion to its weight."""
    totals = np.cumsum(list(weights.values()))
    return list(weights)[int(np.searchsorted(totals, rng.uniform(0, totals[-1]), side="right"))]


def sometimes(rng: np.random.Generator, chance: float) -> bool:
    """True with this probability."""
    return bool(rng.random() < chance)
