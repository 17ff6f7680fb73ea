"""The thesis's labelling, in the form that a lexicon asks for."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ..features import Array, Features
from ..labelling import MAX_COMBINED, Basis
from ..parameters import Parameters
from ..slots import Slot
from ..words import EMPTY, Fillers
from .using import label_multislot


class ThesisLabeller:
    """LABEL_MULTISLOT behind the calls of `Labeller`. A word scores as its best sense (Equation 5.2)."""

    def __init__(self, features: Features, slots: Sequence[Slot], parameters: Parameters) -> None:
        self._features, self._slots, self._parameters = features, slots, parameters
        self._fillers = [(*slot.fillers, EMPTY) for slot in slots]

    def bases(self, row: Array) -> list[Basis | None]:
        filled = label_multislot(row, self._slots, self._features, self._parameters)
        filled.setdefault(0, row)  # A forced choice still needs a verb.
        return [Basis(filled[i], slot.weights) if i in filled else None for i, slot in enumerate(self._slots)]

    def fits(self, rows: Array) -> NDArray[np.bool_]:
        return np.array(
            [0 in label_multislot(row, self._slots, self._features, self._parameters) for row in rows]
        )

    def best(self, rows: Array) -> list[Fillers]:
        return [self._words([int(each.argmax()) for each in self._choices(row)]) for row in rows]

    def rank(self, row: Array) -> list[tuple[Fillers, float]]:
        verbs, *others = self._choices(row)
        likeliest = (np.argsort(-slot, kind="stable")[:MAX_COMBINED].tolist() for slot in others)
        ranked = [
            (
                self._words(numbers),
                math.prod(float(p[i]) for p, i in zip([verbs, *others], numbers, strict=True)),
            )
            for numbers in product(range(len(verbs)), *likeliest)
        ]
        return sorted((item for item in ranked if item[1]), key=lambda item: -item[1])

    def posteriors(self, rows: Array) -> list[Array]:
        return [np.array(column) for column in zip(*map(self._choices, rows), strict=True)]

    def _choices(self, row: Array) -> list[Array]:
        """Each slot's probabilities. The last is that of leaving it unfilled, which is 0 or 1."""
        choices = []
        for slot, basis in zip(self._slots, self.bases(row), strict=True):
            shares = np.zeros(len(slot.fillers) + 1)
            if basis is None:
                shares[-1] = 1
            else:
                scores = basis.weights @ basis.row
                starts = np.cumsum([0, *slot.sense_counts[:-1]])
                shares[:-1] = np.maximum.reduceat(np.exp(scores - scores.max()), starts)
            choices.append(shares / shares.sum())
        return choices

    def _words(self, numbers: Sequence[int]) -> Fillers:
        return tuple(fillers[i] for fillers, i in zip(self._fillers, numbers, strict=True))
