"""Where a sentence stops describing one figure and starts on the other."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from ..spatial.outlines import Floats

Words = tuple[str, ...]
Cue = tuple[str, str]  # The words before and after a gap. Either may be "", for any word.

SHRINKAGE = 0.1  # Of the cues' weights.
ITERATIONS = 30


def gap_scores(weights: Mapping[Cue, float], words: Words) -> Floats:
    """The log probability that the divide is at each gap between words."""
    return np.asarray(log_softmax([sum(weights.get(cue, 0.0) for cue in cues) for cues in _cues(words)]))


def fit_divides(sentences: Sequence[Words], beliefs: Sequence[Floats]) -> dict[Cue, float]:
    """Weights of a log-linear choice among gaps, given how likely each gap of each sentence seems."""
    numbers: dict[Cue, int] = {}
    gaps = [[numbers.setdefault(cue, len(numbers)) for cue in cues] for s in sentences for cues in _cues(s)]
    rows = np.repeat(np.arange(len(gaps)), len(gaps[0]))
    design = csr_array((np.ones(len(rows)), (rows, np.ravel(gaps))))
    owner = np.repeat(np.arange(len(sentences)), [len(each) for each in beliefs])
    wanted = np.concatenate(beliefs)

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = design @ weights
        logs = scores - np.log(np.bincount(owner, np.exp(scores)))[owner]
        gradient = design.T @ (np.exp(logs) - wanted) + SHRINKAGE * weights
        return float(SHRINKAGE / 2 * weights @ weights - wanted @ logs), gradient

    best = minimize(
        loss, np.zeros(len(numbers)), jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS}
    )
    return dict(zip(numbers, best.x.tolist(), strict=True))


def _cues(words: Words) -> list[tuple[Cue, Cue, Cue]]:
    return [((before, ""), ("", after), (before, after)) for before, after in pairwise(words)]
