"""A schema is one bundle: its net, its phases, its effect, and how to pose problems for it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from verbarm import display
from verbarm.errors import InputError
from verbarm.linking.features import FStruct
from verbarm.linking.measuring import Phases, measure
from verbarm.linking.own_feature import Feature, check_word
from verbarm_sim.objects import SceneObject
from verbarm_sim.recording import Recording
from verbarm_sim.scene import Scene, Solid
from verbarm_xschemas import Firing, Net
from verbarm_xschemas.net import Value

Parameters = dict[str, Value]
T = TypeVar("T")
UNMEASURED = Phases(effort=(), motion=())  # Leaves the world's features, schema, posture and aspect.


def still_on_the_table(goal: FStruct, recording: Recording) -> str | None:
    """The least that any schema must achieve."""
    return "object fell off the table" if recording.object_position[-1, 2] < 0 else None


@dataclass(frozen=True)
class Schema:
    """Everything that verbarm knows about one kind of action. Only the net is required."""

    net: Net
    phases: Phases = UNMEASURED
    # Goal to parameters (§4.2.2). Repetition and the choice of posture are linked for every schema alike.
    parameters: Callable[[FStruct, Solid, np.random.Generator], Parameters] = lambda goal, solid, rng: {}
    # Why the recording does not show what the schema is for, or None if it does.
    shortfall: Callable[[FStruct, Recording], str | None] = still_on_the_table
    # A goal and an object for it, for the generator, which adds the feature `schema`.
    sample: Callable[[np.random.Generator], tuple[FStruct, SceneObject]] = lambda rng: (
        {},
        SceneObject("cube"),
    )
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
    # Further linking features, which its goals may set and its episodes are measured for.
    features: Sequence[Feature] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.net, Net):
            raise InputError(f"A schema needs a Net, as `build()` gives, not a {type(self.net).__name__}.")
        check_word("A schema's name", self.name)
        if not isinstance(self.phases, Phases):
            raise InputError(f"A schema's phases are a Phases, not a {type(self.phases).__name__}.")
        if not 0 < self.weight < math.inf:
            raise InputError(f"A schema's weight is a positive number, not {self.weight}.")
        if not isinstance(self.features, Sequence) or not all(isinstance(f, Feature) for f in self.features):
            raise InputError("A schema's features are a list of verbarm.Feature, as in `features=[HEIGHT]`.")

    def __repr__(self) -> str:
        return f"<Schema {self.name} of {len(self.net.transitions)} transitions>"

    def _repr_html_(self) -> str:
        facts = {
            "schema": self.name,
            "force and dur from": ", ".join(self.phases.effort),
            "accel and dir from": ", ".join(self.phases.motion),
            "own features": ", ".join(feature.name for feature in self.features),
        }
        return display.facts(facts) + display.drawing(self.net)

    @property
    def name(self) -> str:
        """Its value of the feature `schema`."""
        return self.net.name

    def measure(
        self, posture: str | None, trace: Sequence[Firing], recording: Recording
    ) -> tuple[FStruct, dict[str, float]]:
        """An execution's linking features, and the quantities behind them. What never happened is unset."""
        features, quantities = measure(self.name, posture, self.phases, trace, recording)
        for feature in self.features if len(recording) > 1 else ():
            if (quantity := feature.quantity(recording)) is not None:
                features[feature.name], quantities[feature.name] = feature.level(quantity), quantity
        return features, quantities


def other_way(goal: FStruct, way: str, what: str) -> str | None:
    """The objection to a goal that asks for any direction but the one way that `what` can go."""
    return None if goal.get("dir", way) == way else f"{what} goes {way}, not {goal['dir']}"


def pick(rng: np.random.Generator, weights: Mapping[T, float]) -> T:
    """One key, with a probability in proportion to its weight."""
    totals = np.cumsum(list(weights.values()))
    return list(weights)[int(np.searchsorted(totals, rng.uniform(0, totals[-1]), side="right"))]


def sometimes(rng: np.random.Generator, chance: float) -> bool:
    """True with this probability."""
    return bool(rng.random() < chance)
