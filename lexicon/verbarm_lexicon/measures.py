"""Choosing the measured quantities that are worth having as Gaussian features (§5.6).

A quantity beside its own levels mostly repeats them, and multiplies senses. It helps where the border
between two words falls inside a level, and cross-validation tells which is the case.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from .corpus import Corpus

FOLDS = 3
MAX_EXAMPLES = 3000  # Enough to show a gain of one point. More are sampled, which bounds the time taken.
MIN_EXAMPLES = 30  # Fewer cannot show a gain.
MIN_SCORE = 2.0  # Standard deviations, in McNemar's test, by which a quantity must remove errors.

Judge = Callable[[Corpus, Corpus, Sequence[str]], NDArray[np.bool_]]


def helpful(corpus: Corpus, quantities: Sequence[str], judge: Judge) -> list[str]:
    """Add the quantity that helps most, for as long as one clearly does.

    `judge(train, test, used)` learns with those quantities, and says which test examples it gets right.
    """
    order = np.random.default_rng(0).permutation(np.concatenate(corpus.lessons))[:MAX_EXAMPLES]
    candidates = [name for name in quantities if name in corpus.columns]
    if len(order) < MIN_EXAMPLES or not candidates:
        return []
    fold = np.arange(len(order)) % FOLDS
    splits = [(corpus.subset(order[fold != k]), corpus.subset(order[fold == k])) for k in range(FOLDS)]

    def right(used: Sequence[str]) -> NDArray[np.bool_]:
        return np.concatenate([judge(train, test, used) for train, test in splits])

    used: list[str] = []
    before = right(used)
    while trials := {name: right([*used, name]) for name in candidates if name not in used}:
        best = max(trials, key=lambda name: trials[name].sum())
        if trials[best].sum() - before.sum() <= MIN_SCORE * math.sqrt((trials[best] != before).sum()):
            break
        used, before = [*used, best], trials[best]
    return used
