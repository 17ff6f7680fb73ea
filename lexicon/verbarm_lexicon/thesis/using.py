"""Labelling and obeying: §5.3, and with several slots §7.2.1."""

import math
from collections.abc import Sequence

import numpy as np

from ..errors import LexiconError, quote
from ..features import COUNT, Array, Features
from ..parameters import Parameters
from ..senses import Sense
from ..slots import Slot
from ..words import Fillers


def label(row: Array, slot: Slot, parameters: Parameters) -> tuple[float, int] | None:
    """LABEL: the highest log of prior × likelihood, and its sense's index, if it exceeds MinLabel."""
    posteriors = slot.weights @ row
    if len(posteriors) and posteriors.max() > _log(parameters.min_label):
        return float(posteriors.max()), int(posteriors.argmax())
    return None


def label_multislot(
    row: Array, slots: Sequence[Slot], features: Features, parameters: Parameters
) -> dict[int, Array]:
    """LABEL_MULTISLOT: the slots that get filled, each with the f-struct that was left for LABEL to see."""
    filled: dict[int, Array] = {}
    while True:
        offers = {i: label(row, slot, parameters) for i, slot in enumerate(slots) if i not in filled}
        best_labels = {i: offer for i, offer in offers.items() if offer}
        if not best_labels:
            return filled
        i = max(best_labels, key=lambda i: best_labels[i][0])
        filled[i], row = row, row.copy()
        explained = slots[i].weights[best_labels[i][1], features.value_columns] > _log(parameters.min_explain)
        row[features.value_columns][explained] = 0


def choose_sense(word: str, world: Array, slot: Slot, parameters: Parameters) -> Sense | None:
    """The first half of OBEY: the word's sense that best fits the world state, if it reaches MinObey."""
    weights = slot.weights_of(word)
    posteriors = weights @ world - np.logaddexp.reduce(weights[:, COUNT])
    if posteriors.max() >= _log(parameters.min_obey):
        return slot.senses_of(word)[int(posteriors.argmax())]
    return None


def obey_multislot(
    fillers: Fillers, world: Array, slots: Sequence[Slot], features: Features, parameters: Parameters
) -> dict[str, str]:
    """OBEY_MULTISLOT, and with one word OBEY: the most peaked sense sets a feature, if peaked enough."""
    senses = []
    for word, slot in zip(fillers, slots, strict=True):
        if word and (sense := choose_sense(word, world, slot, parameters)):
            senses.append(sense)
        elif word:
            raise LexiconError(
                f"No sense of {quote(word)} fits this world state as well as MinObey requires."
            )
    goal = {}
    for name in features.motor:
        distribution = max((sense.distributions[name] for sense in senses), key=lambda each: each.peakedness)
        if distribution.peakedness >= parameters.min_set_feature:
            goal[name] = distribution.mode
    return goal


def _log(probability: float) -> float:
    return math.log(probability) if probability else -math.inf
