"""Features, and f-structs as rows of sufficient statistics.

A row is `[1 | one column per discrete value | (1, z, z²) per continuous feature]`, where z is the
standardised number and an unset feature is all zeros. The sum of some examples' rows is all that a
sense knows of them, so merging is addition; and log P(f-struct, sense) is linear in the row, so
labelling is one matrix product.
"""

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
MAX_VALUES = 1000  # Of one discrete feature. Each is a column of every row.
MAX_NUMBER = 1e100  # Squares of larger numbers overflow.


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
        if (text := spelt(value, self.values)) not in self.values:
            raise unknown("value", value, self.values, f" of {quote(self.name)}")
        return self.values.index(text)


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
        numbers = _numbers(self.name, [self.centre if value is None else value for value in column])
        z = (numbers - self.centre) / self.scale
        return np.column_stack([is_set, z, z * z])


Feature = Discrete | Continuous


@dataclass(frozen=True)
class Examples:
    """Distinct examples as rows, and how often each occurred."""

    rows: Array
    counts: Array

    def __getitem__(self, chosen: NDArray[np.bool_]) -> "Examples":
        return Examples(self.rows[chosen], self.counts[chosen])


class Features:
    """The features of a lexicon, which of them describe the world state, and their columns in a row.

    `measured` quantities are never part of a goal, and those that are not among `features` are ignored.
    """

    def __init__(
        self, features: Iterable[Feature], world: Collection[str], measured: Collection[str] = ()
    ) -> None:
        self.measured = tuple(measured)
        self.by_name = {feature.name: feature for feature in features}
        self.discrete = [f for f in self.by_name.values() if isinstance(f, Discrete)]
        self.continuous = [f for f in self.by_name.values() if isinstance(f, Continuous)]
        self.world = tuple(name for name in self.by_name if name in world)
        self.motor = tuple(name for name in self.by_name if name not in (*world, *measured))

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
        if not all(isinstance(fstruct, dict | Mapping) for fstruct in fstructs):
            raise LexiconError("An f-struct must be a mapping from features to values.")
        return self.encode_columns(
            {name: _column(fstructs, name) for name in _names(fstructs)}, len(fstructs)
        )

    def encode_columns(self, columns: Mapping[str, Sequence[Any]], length: int) -> Array:
        """Like `encode`, from each feature's values."""
        rows = np.zeros((length, self.width))
        rows[:, COUNT] = 1
        for name, column in columns.items():
            if (known := spelt(name, self.by_name)) in self.by_name and (
                known == name or known not in columns
            ):
                rows[:, self.columns[known]] = self.by_name[known].encode(column)
            elif name not in self.measured and any(value is not None for value in column):
                raise unknown("feature", name, self.by_name)
        return rows

    def set_count(self, rows: Array) -> Array:
        """How many features each row sets."""
        count: Array = rows[:, self.value_columns].sum(axis=1) + self.moments(rows)[0].sum(axis=1)
        return count

    def normalise(self, counts: Array) -> Array:
        """Value counts as probabilities that sum to one within each discrete feature."""
        return counts / (counts @ self.membership)[..., self.owner]

    def moments(self, rows: Array) -> tuple[Array, Array, Array]:
        """The count, Σz and Σz² of each continuous feature."""
        block = rows[..., self.moment_columns]
        return block[..., 0::3], block[..., 1::3], block[..., 2::3]


def infer_features(
    columns: Mapping[str, Sequence[Any]],
    declared: Mapping[str, Iterable[str]],
    world: Collection[str],
    measured: Collection[str] = (),
) -> Features:
    """Text is discrete and numbers are continuous. Declared features are discrete."""
    features: list[Feature] = []
    for name in dict.fromkeys([*declared, *columns]):
        column = [value for value in columns.get(name, ()) if value is not None]
        textual = {issubclass(kind, str) for kind in set(map(type, column))}
        if name in declared:
            features.append(Discrete(name, tuple(dict.fromkeys(map(as_text, declared[name])))))
        elif textual == {True}:
            features.append(Discrete(name, tuple(sorted(set(column)))))
        elif textual == {False}:
            numbers = _numbers(name, column)
            scale = float(numbers.std()) if np.ptp(numbers) else 1.0
            features.append(Continuous(name, float(numbers.mean()), scale or 1.0))
        elif textual:
            raise LexiconError(f"Feature {quote(name)} mixes numbers and text. Use one or the other.")
    for feature in features:
        if not 0 < feature.width <= MAX_VALUES:
            raise LexiconError(
                f"Feature {quote(feature.name)} has {feature.width} values, and needs from 1 to {MAX_VALUES}."
                " Leave out a column that only identifies examples."
            )
    if not any(value is not None for column in columns.values() for value in column):
        raise LexiconError("No example sets any feature, so there is nothing to learn from.")
    return Features(features, world, measured)


def as_text(value: object) -> str:
    """A discrete value as it is stored. Booleans are "true" and "false"."""
    return str(value).lower() if isinstance(value, bool | np.bool_) else str(value)


def spelt(given: object, known: Collection[str]) -> str:
    """A name or value as given if it is known so, and otherwise in lower case, as a table's are stored."""
    text = as_text(given)
    return text if text in known else text.casefold()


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


def _numbers(name: str, column: Sequence[Any]) -> Array:
    try:
        if (np.abs(numbers := np.array(column, dtype=np.float64)) <= MAX_NUMBER).all():
            return numbers
    except (ValueError, OverflowError):
        pass
    bad = column[0] if len(column) == 1 else [_numbers(name, [value]) for value in column]
    raise LexiconError(f"Feature {quote(name)} must be a finite number or None, not {quote(bad)}.")
