"""The features, their values, and the scales that turn quantities into levels and levels into quantities."""

from bisect import bisect
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

import verbarm_assets
from verbarm.errors import InputError, choose
from verbarm_sim.appearance import is_button, is_elongated, is_small
from verbarm_sim.rotations import Array
from verbarm_sim.scene import Solid

FStruct = dict[str, str]

_TABLE = verbarm_assets.table("features")
VALUES: Mapping[str, list[str]] = _TABLE["values"]
WORLD: tuple[str, ...] = tuple(_TABLE["world"])
MOTOR = tuple(feature for feature in VALUES if feature not in WORLD)
DIRECTIONS: dict[str, Array] = {
    name: np.array(vector, float) for name, vector in _TABLE["directions"].items()
}


@dataclass(frozen=True)
class Scale:
    """Named levels of one quantity."""

    levels: list[str]
    edges: list[float]
    aim_above: float = 0.0  # Keeps aims out of the far bottom of a very wide level.

    def level(self, quantity: float) -> str:
        """The level that a measurement falls in."""
        return self.levels[bisect(self.edges[1:-1], quantity)]

    def band(self, level: str) -> tuple[float, float]:
        """The least and most to aim at for a level."""
        place = self.levels.index(level)
        return max(self.edges[place], self.aim_above), self.edges[place + 1]

    def aim(self, level: str, share: float = 0.5) -> float:
        """The quantity that lies `share` of the way through a level, on a logarithmic scale."""
        least, most = self.band(level)
        return float(least * (most / least) ** share)


FORCE, STRIKE, ACCEL, DUR, ELBOW, SECURITY, PRECISION = (
    Scale(**_TABLE["scales"][name])
    for name in ("force", "strike", "accel", "dur", "elbow", "security", "precision")
)


def direction_of(vector: Array) -> str:
    """The named direction nearest to a vector."""
    return max(DIRECTIONS, key=lambda name: float(DIRECTIONS[name] @ vector))


def truth(value: bool) -> str:
    """A boolean as a feature value."""
    return "true" if value else "false"


def world_state(solid: Solid, *, contact: bool = False) -> FStruct:
    """The four features that describe the world before an action."""
    return {
        "size": "small" if is_small(solid) else "large",
        "elongated": truth(is_elongated(solid)),
        "depressible": truth(is_button(solid)),
        "contact": truth(contact),
    }


def checked(fstruct: Mapping[str, object], values: Mapping[str, list[str]] = VALUES) -> FStruct:
    """The f-struct in its standard spelling, without unset features. Unknown names raise InputError."""
    if not isinstance(fstruct, Mapping):
        raise InputError(
            f'Expected features and their values, such as {{"schema": "lift"}}, not {fstruct!r}.'
        )
    names = {choose("feature", name, values): value for name, value in fstruct.items() if value is not None}
    return {name: choose(f"value of {name}", value, values[name]) for name, value in names.items()}
