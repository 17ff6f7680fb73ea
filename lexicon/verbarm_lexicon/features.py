"""Features, and f-structs as rows of sufficient statistics.

A row is `[1 | one column per discrete value | (1, z, z²) per continuous feature]`, where z is the
standardised number and an unset feature is all zeros. The sum of some examples' rows is all that a
sense knows of them, so merging is addition; and log P(f-struct, sense) is linear in the row, so
labelling is one matrix product.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import LexiconError, quote, unknown

FStruct = Mapping[str, Any]
Array = NDArray[np.float64]

COUNT = 0  # The column of a row that counts examples.


@dataclass(frozen=True)
class Discrete:
    """A feature whose values are text."""

    name: str
    values: tuple[str, ...]

    @property
    def width(self) -> int:
        return len(self.values)

    def encode(self, column: Sequence[Any]) -> Array:
        """One one-hot row per value."""
        positions: dict[Any, int] = {value: i for i, value in enumerate(self.values)}
        positions[None] = -1
        indices = [positions[v] if v in positions else self._position(v) for v in column]
        return np.equal.outer(indices, np.arange(self.width)).astype(np.float64)

    def _position(self, value: object) -> int:
        if _text(value) not in self.values:
            raise unknown("value", value, self.values, f" of {quote(self.name)}")
        return self.values.index(_text(value))


@dataclass(frozen=True)
class Continuous:
    """A feature whose values are numbers, with their mean and deviation over the training set."""

    name: str
    centre: float
    scale: float
    width = 3

    def encode(self, column: Sequence[Any]) -> Array:
        """One row (1, z, z²) per value. A number may be given as text, as goals give it."""
        is_set = np.array([value is not None for value in column], dtype=np.float64)
        numbers = np.array([self.centre if v is None else _number(self.name, v) for v in column])
        z = (numbers - self.centre) / self.scale
        return np.column_stack([is_set, z, z * z])


Feature = Discrete | Continuous


class Features:
    """The features of a lexicon, which of them describe the world state, and their columns in a row."""

    def __init__(self, features: Iterable[Feature], world: Collection[str]) -> None:
        self.by_name = {feature.name: feature for feature in features}
        self.discrete = [f for f in self.by_name.values() if isinstance(f, Discrete)]
        self.continuous = [f for f in self.by_name.values() if isinstance(f, Continuous)]
        self.world = tuple(name for name in self.by_name if name in world)
        self.motor = tuple(name for name in self.by_name if name not in world)

        ordered: list[Feature] = [*self.discrete, *self.continuous]
        edges = list(accumulate((f.width for f in ordered), initial=COUNT + 1))
        self.width = edges[-1]
        self.columns = {f.name: slice(edges[i], edges[i + 1]) for i, f in enumerate(ordered)}
        self.value_columns = slice(edges[0], edges[len(self.discrete)])
        self.moment_columns = slice(edges[len(self.discrete)], self.width)
        # For each value column, its discrete feature. `counts @ membership` totals each feature.
        self.owner = np.repeat(np.arange(len(self.discrete)), [f.width for f in self.discrete])
        self.membership = np.eye(len(self.discrete))[self.owner]

    def encode(self, fstructs: Sequence[FStruct]) -> Array:
        """One row per f-struct. Refuses unknown features and values."""
        rows = np.zeros((len(fstructs), self.width))
        rows[:, COUNT] = 1
        for name in _names(fstructs):
            if name not in self.by_name:
                raise unknown("feature", name, self.by_name)
            rows[:, self.columns[name]] = self.by_name[name].encode(_column(fstructs, name))
        return rows

    def normalise(self, counts: Array) -> Array:
        """Value counts as probabilities that sum to one within each discrete feature."""
        return counts / (counts @ self.membership)[..., self.owner]

    def moments(self, rows: Array) -> tuple[Array, Array, Array]:
        """The count, Σz and Σz² of each continuous feature."""
        block = rows[..., self.moment_columns]
        return block[..., 0::3], block[..., 1::3], block[..., 2::3]


def infer_features(
    fstructs: Sequence[FStruct], declared: Mapping[str, Iterable[str]], world: Collection[str]
) -> Features:
    """Text and booleans are discrete, numbers are continuous. Declared features are discrete."""
    features: list[Feature] = []
    for name in dict.fromkeys([*declared, *_names(fstructs)]):
        column = [value for value in _column(fstructs, name) if value is not None]
        numeric = {kind is not bool and issubclass(kind, Real) for kind in set(map(type, column))}
        if name in declared:
            features.append(Discrete(name, tuple(dict.fromkeys(map(_text, declared[name])))))
        elif numeric == {False}:
            features.append(Discrete(name, tuple(sorted({_text(value) for value in set(column)}))))
        elif numeric == {True}:
            numbers = np.array([_number(name, value) for value in column])
            scale = float(numbers.std()) if np.ptp(numbers) else 1.0
            features.append(Continuous(name, float(numbers.mean()), scale))
        elif numeric:
            raise LexiconError(f"Feature {quote(name)} mixes numbers and text. Use one or the other.")
    return Features(features, world)


def _names(fstructs: Sequence[FStruct]) -> list[str]:
    """The features that any of the f-structs sets, in order of appearance."""
    names = dict.fromkeys(chain.from_iterable(fstructs))
    return [name for name in names if any(fstruct.get(name) is not None for fstruct in fstructs)]


def _column(fstructs: Sequence[FStruct], name: str) -> list[Any]:
    column = [fstruct.get(name) for fstruct in fstructs]
    for kind in set(map(type, column)):
        if not issubclass(kind, str | Real | np.bool_ | None):
            raise LexiconError(f"Feature {quote(name)} must be text or a number, not {kind.__name__}.")
    return column


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool | np.bool_) else str(value)


def _number(name: str, value: Any) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except ValueError:
        pass
    raise LexiconError(f"Feature {quote(name)} must be a finite number or None, not {quote(value)}.")
