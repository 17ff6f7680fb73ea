"""Units, weighted links and thresholds, and the rule that steps them all at once."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array = NDArray[np.float64]


class Unit(NamedTuple):
    """A unit's name: its role, the place or transition that it belongs to, and its numbers among its like."""

    role: str
    of: str = ""
    numbers: tuple[int, ...] = ()

    def __str__(self) -> str:
        return " ".join(filter(None, (self.role, self.of, ".".join(map(str, self.numbers)))))


@dataclass(frozen=True)
class Circuit:
    """A threshold unit gives 1 if its input reaches its threshold. A graded one gives the excess, if any."""

    units: tuple[Unit, ...]
    index: Mapping[Unit, int]
    weights: csr_array  # To each row's unit, from each column's.
    thresholds: Array
    graded: slice  # The graded units come last.

    def step(self, activity: Array) -> Array:
        """Every unit's activity one step later."""
        excess = self.weights @ activity - self.thresholds
        following: Array = (excess >= 0).astype(np.float64)
        np.maximum(excess[self.graded], 0, out=following[self.graded])
        return following


class CircuitBuilder:
    """Collects units and links, in any order.

    >>> builder, (a, b, both) = CircuitBuilder(), map(Unit, ("a", "b", "both"))
    >>> builder.unit(a, 1); builder.unit(b, 1); builder.unit(both, 2, [a, b])
    >>> builder.build().step(np.array([1.0, 1.0, 0.0])).tolist()
    [0.0, 0.0, 1.0]
    """

    def __init__(self) -> None:
        self._thresholds: dict[Unit, float] = {}
        self._graded: dict[Unit, float] = {}
        self._links: Counter[tuple[Unit, Unit]] = Counter()

    def unit(
        self, unit: Unit, threshold: float, plus: Iterable[Unit] = (), minus: Iterable[Unit] = ()
    ) -> None:
        """Add a threshold unit, with links of weight 1 from `plus` and of weight -1 from `minus`."""
        self._thresholds[unit] = threshold
        self.link(plus, unit)
        self.link(minus, unit, -1)

    def graded(self, unit: Unit, threshold: float, plus: Iterable[Unit] = ()) -> None:
        """Add a graded unit. With a link from itself, it integrates."""
        self._graded[unit] = threshold
        self.link(plus, unit)

    def link(self, sources: Iterable[Unit], target: Unit, weight: int = 1) -> None:
        """Add to the weight from each source."""
        for source in sources:
            self._links[target, source] += weight

    def build(self) -> Circuit:
        """The finished circuit."""
        thresholds = self._thresholds | self._graded
        index = {unit: number for number, unit in enumerate(thresholds)}
        targets, sources = np.array([(index[to], index[source]) for to, source in self._links]).T
        strengths = np.array(list(self._links.values()), dtype=np.float64)
        weights = csr_array((strengths, (targets, sources)), shape=(len(index), len(index)))
        levels = np.array(list(thresholds.values()), dtype=np.float64)
        return Circuit(tuple(index), index, weights, levels, slice(len(self._thresholds), None))
