"""The default method of learning one slot: merge, split, doubt, smooth and contrast."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .contrast import contrasts
from .features import COUNT, Examples
from .merging import find_senses
from .priors import Prior
from .slots import Slot
from .splitting import drop_slips, split_confused


def learn_slot(name: str, heard: Examples, fillers: Sequence[str], prior: Prior, *, verbs: bool) -> Slot:
    """The senses of a slot's fillers. Example i has `fillers[i]`."""
    features = prior.features
    words, numbers = np.unique(fillers, return_inverse=True)
    examples = {word: heard[numbers == i] for i, word in enumerate(words.tolist())}
    senses = {word: find_senses(own, prior) for word, own in examples.items()}
    senses = split_confused(examples, senses, prior)
    if verbs:  # A modifier may be optional, so its rare senses are no sign of slips.
        senses = drop_slips(examples, senses, prior)

    rows = np.vstack([own[np.argsort(-own[:, COUNT], kind="stable")] for own in senses.values()])
    names = [(word, number + 1) for word, own in senses.items() for number in range(len(own))]
    estimates = prior.smooth(rows)
    tuned = contrasts(heard, numbers, estimates.weights(features), [*map(len, senses.values())], features)
    plain = estimates.senses(features, rows, names)
    return Slot(name, features, (replace(s, contrast=c) for s, c in zip(plain, tuned, strict=True)))
