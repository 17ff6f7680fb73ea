"""What a modifier adds to the verbs that it is heard with: dir=left for "left" (§7.2.1)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .features import Examples, Features

MIN_POWER = 0.6  # The share of the cases otherwise lacking a value that have it when the modifier is said.
MIN_GAP = 0.15  # P(value | modifier) − P(value | no modifier). Less is no reason to say the word.
MIN_SURPRISE = 4.0  # Nats by which the value must be too common with the modifier to be chance.
MIN_IDIOM = 3  # Examples of a verb with a modifier that can show it to mean something else there.


class Coding(NamedTuple):
    """A motor value that a modifier codes for, and by how much it raises that value's probability."""

    feature: str
    value: str
    gap: float


def codings(
    heard: Examples, verbs: Sequence[str], said: NDArray[np.bool_], features: Features, anchor: str | None
) -> list[Coding]:
    """The values that the examples where a modifier was `said` have, and others lack, clearest first.

    The others are the examples of the same verbs, so that what a verb explains is not credited to the
    modifier (§7.2.2). For a verb that always has the modifier, they are those of all verbs.
    """
    if said.all():
        return []
    values = heard.rows[:, features.value_columns]
    verb = np.unique(verbs, return_inverse=True)[1]
    saying, omitting = heard.counts * said, heard.counts * ~said
    # Each verb's other examples are weighted to its share of the modifier's, with one drawn from all verbs.
    share = np.bincount(verb, saying) / (np.bincount(verb, omitting) + 1)
    matched = omitting * (share[verb] + share.sum() / omitting.sum())
    counts = saying @ values
    totals = (counts @ features.membership)[features.owner]
    with_word = counts / np.maximum(totals, saying.sum() / 2)
    without = features.normalise(matched @ values + saying.sum() / omitting.sum() / 4)
    gaps = with_word - without
    surprise = counts * np.log(np.maximum(with_word, without) / without)
    strong = (gaps >= np.maximum(MIN_GAP, MIN_POWER * (1 - without))) & (surprise >= MIN_SURPRISE)
    settings = [(feature.name, value) for feature in features.discrete for value in feature.values]
    found = [Coding(*settings[i], float(gaps[i])) for i in np.flatnonzero(strong)]
    motor = [each for each in found if each.feature in features.motor and each.feature != anchor]
    return sorted(motor, key=lambda each: -each.gap)


def borne_out(found: Sequence[Coding], together: Examples, features: Features) -> list[Coding]:
    """The codings that the examples of one verb `together` with the modifier do not contradict."""
    if (total := together.counts.sum()) < MIN_IDIOM:
        return list(found)
    having = together.counts @ together.rows
    return [
        each
        for each in found
        if having @ features.encode([{each.feature: each.value}])[0] - total > total / 2
    ]
