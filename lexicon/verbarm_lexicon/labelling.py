"""Labelling: from f-structs to the probability of each filler, and of each whole label."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .features import Array, Examples, Features
from .slots import Slot, word_posteriors
from .words import Fillers

NEW_WORD = 1.0  # Examples credited to a word not yet heard, as in merging.
INCOMPLETE_SHARE = 0.02  # An f-struct is partial if it sets fewer features than all examples but this share.
MAX_COMBINED = 4  # Fillers per slot that `rank` combines into labels never heard.


class Basis(NamedTuple):
    """What one slot's choice rests on: `weights @ row` scores its senses."""

    row: Array
    weights: Array


class Labeller:
    """The default method. A word's probability sums its senses, and slots are nearly independent."""

    def __init__(
        self,
        features: Features,
        slots: Sequence[Slot],
        labels: Mapping[Fillers, int],
        heard: Examples,
        anchor: str | None,
    ) -> None:
        self._features, self._slots = features, slots
        self._fillers = [slot.fillers for slot in slots]
        self._heard = np.array([self._numbers(label) for label in labels])
        # Good and Turing's chance that the next label is a new one discounts combinations never heard.
        self._novelty = (1 + sum(count == 1 for count in labels.values())) / (1 + sum(labels.values()))
        set_counts = features.set_count(heard.rows)
        self._complete = np.quantile(
            set_counts, INCOMPLETE_SHARE, weights=heard.counts, method="inverted_cdf"
        )
        self._example_count = heard.counts.sum()
        self._unheard = np.zeros(features.width)
        if anchor in [feature.name for feature in features.discrete]:
            columns = features.columns[str(anchor)]
            self._unheard[columns] = heard.rows[:, columns].sum(axis=0) == 0

    def posteriors(self, rows: Array) -> list[Array]:
        """P(filler | f-struct) for each slot, with a column per filler."""
        whole = self._is_complete(rows)
        result = []
        for slot in self._slots:
            posteriors = np.empty((len(rows), len(slot.fillers)))
            posteriors[whole] = word_posteriors(rows[whole], slot.contrast, slot.sense_counts)
            posteriors[~whole] = slot.posteriors(rows[~whole])
            result.append(posteriors)
        return result

    def bases(self, row: Array) -> list[Basis | None]:
        """For each slot, what its choice rests on, or None if it is left unfilled."""
        whole = self._is_complete(row[None])[0]
        return [Basis(row, slot.contrast if whole else slot.weights) for slot in self._slots]

    def fits(self, rows: Array) -> NDArray[np.bool_]:
        """Whether some verb describes each f-struct better than a verb that has no examples would."""
        features = self._features
        known = np.logaddexp.reduce(rows @ self._slots[0].weights.T, axis=1)
        new = -rows[:, features.value_columns] @ np.log(np.bincount(features.owner))[features.owner]
        is_set, _, squares = features.moments(rows)
        scales = np.array([feature.scale for feature in features.continuous])
        # Cauchy's density, since any number may occur.
        new -= (is_set * np.log(np.pi * scales) + np.log1p(squares)).sum(axis=1)
        fitting: NDArray[np.bool_] = known >= new + math.log(NEW_WORD / self._example_count)
        fitting &= rows @ self._unheard == 0
        return fitting

    def best(self, rows: Array) -> list[Fillers]:
        """The likeliest label of each f-struct: the best one heard, unless a new one is far likelier."""
        logs = [np.log(each) for each in self.posteriors(rows)]
        free = np.column_stack([each.argmax(axis=1) for each in logs])
        heard = np.zeros((len(rows), len(self._heard)))
        for each, column in zip(logs, self._heard.T, strict=True):
            heard += each[:, column]
        novel = heard.max(axis=1) <= sum(each.max(axis=1) for each in logs) + math.log(self._novelty)
        numbers = np.where(novel[:, None], free, self._heard[heard.argmax(axis=1)])
        return [self._words(each) for each in numbers.tolist()]

    def rank(self, row: Array) -> list[tuple[Fillers, float]]:
        """The labels heard and the likeliest new ones, with their probabilities, likeliest first."""
        slots = [each[0] for each in self.posteriors(row[None])]

        def joint(numbers: Sequence[int]) -> float:
            return math.prod(float(slot[i]) for slot, i in zip(slots, numbers, strict=True))

        heard = {tuple(numbers): joint(numbers) for numbers in self._heard.tolist()}
        total = self._novelty + (1 - self._novelty) * sum(heard.values())
        likeliest = product(*(np.argsort(-slot, kind="stable")[:MAX_COMBINED].tolist() for slot in slots))
        weights = {numbers: self._novelty * joint(numbers) for numbers in likeliest} | heard
        ranked = sorted(weights.items(), key=lambda item: -item[1])
        return [(self._words(numbers), weight / total) for numbers, weight in ranked if weight]

    def _is_complete(self, rows: Array) -> NDArray[np.bool_]:
        """Contrast was learned on whole f-structs. Only Bayes' rule can leave a feature out exactly."""
        complete: NDArray[np.bool_] = self._features.set_count(rows) >= self._complete
        return complete

    def _numbers(self, label: Fillers) -> list[int]:
        return [fillers.index(word) for fillers, word in zip(self._fillers, label, strict=True)]

    def _words(self, numbers: Sequence[int]) -> Fillers:
        return tuple(fillers[i] for fillers, i in zip(self._fillers, numbers, strict=True))
