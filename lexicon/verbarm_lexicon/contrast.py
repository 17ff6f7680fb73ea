"""The principle of contrast (Bailey 1997, §6.5): weighing what tells each sense from its rivals.

Merging sees one word at a time, and Bayes' rule counts correlated features twice. So each sense's log
probabilities are scaled by a relevance per feature, and then shifted a little, until the training
examples get their own words. The distributions themselves, which obeying uses, are left alone.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize, minimize_scalar

from .features import COUNT, Array, Examples, Features
from .senses import Contrast
from .slots import NEGLIGIBLE, word_posteriors

RELEVANCE = 0.3  # The expected exponent of a feature's probability. Below 1, since features overlap.
RELEVANCE_PRECISION = 30.0  # Of the Gaussian prior on each relevance.
SHIFT_PRECISION = 0.1  # Of the Gaussian prior on each shift, if the senses explain every label...
DISAGREEMENT_PRECISION = 30.0  # ...plus this times the squared error rate: speakers who differ teach less.
# Nats by which an example's own word should win, and iterations of L-BFGS. Asking for the margin at once
# would give up on small senses, as if their examples were slips.
STAGES = ((0.0, 10), (2.0, 30))
SLIPS = 0.05  # The share of labels taken to be random, so that no example can pull without limit.
ROBUSTNESS = 0.3  # The q of the loss (1 − p^q) / q. At 0 it is the log loss, and at 1 the error rate.
CALIBRATION = (0.05, 1.0)  # The factor's range. Training examples give no ground for being surer.
MAX_EXAMPLES = 4000  # Distinct ones. More are sampled, which bounds the time taken.
MIN_PER_WORD = 50  # Distinct examples that a word keeps in the sample, however rare, if there is room.
DECIMALS = 4  # Rounded here, so a saved lexicon equals the learned one.


def contrasts(
    heard: Examples, words: NDArray[np.intp], weights: Array, sense_counts: Sequence[int], features: Features
) -> list[Contrast]:
    """The contrast of each sense. Example i has word `words[i]`; the rest is as for `word_posteriors`."""
    heard, words = _sample(heard, words)
    rows, counts = heard.rows, heard.counts
    errors = counts @ (word_posteriors(rows, weights, sense_counts).argmax(axis=1) != words) / counts.sum()
    shift_scale = (SHIFT_PRECISION + DISAGREEMENT_PRECISION * errors**2) ** -0.5
    relevance_scale = RELEVANCE_PRECISION**-0.5
    own = np.equal.outer(np.repeat(np.arange(len(sense_counts)), sense_counts), words).astype(np.float32)
    single = rows.astype(np.float32)  # Twice as fast, and precise enough for a few dozen steps.
    centred = weights - weights.mean(axis=0)
    block = np.zeros(features.width, dtype=np.intp)  # The feature of each column, with 0 for the count.
    for number, columns in enumerate(features.columns.values(), start=1):
        block[columns] = number

    def tuned(z: Array) -> Array:
        """The weights for `z`, which has a standard normal prior: the shifts, then the relevances."""
        relevance = RELEVANCE + relevance_scale * z[weights.size :]
        result: Array = centred * relevance[block] + shift_scale * z[: weights.size].reshape(weights.shape)
        return result

    def loss(z: Array, margin: float) -> tuple[float, Array]:
        shares = tuned(z).astype(np.float32) @ single.T - margin * own
        shares -= shares.max(axis=0)
        np.exp(shares.clip(min=NEGLIGIBLE, out=shares), out=shares)
        shares /= shares.sum(axis=0)
        right = np.einsum("sn,sn->n", shares, own).astype(np.float64)
        observed = (1 - SLIPS) * right + SLIPS / len(sense_counts)
        shares *= right.astype(np.float32) - own
        shares *= ((1 - SLIPS) * counts * observed ** (ROBUSTNESS - 1)).astype(np.float32)
        slope = (shares @ single).astype(np.float64)
        by_relevance = np.bincount(block, (slope * centred).sum(axis=0))
        gradient = np.concatenate([shift_scale * slope.ravel(), relevance_scale * by_relevance]) + z
        return float(counts @ (1 - observed**ROBUSTNESS) / ROBUSTNESS + z @ z / 2), gradient

    best = np.zeros(weights.size + len(features.columns) + 1)
    for margin, iterations in STAGES:
        best = minimize(loss, best, (margin,), jac=True, method="L-BFGS-B", options={"maxiter": iterations}).x
    sharp = tuned(best)
    return [
        Contrast(row[COUNT], {name: tuple(row[features.columns[name]]) for name in features.by_name})
        for row in (sharp * _calibration(heard, words, sharp, sense_counts)).round(DECIMALS).tolist()
    ]


def _calibration(
    heard: Examples, words: NDArray[np.intp], weights: Array, sense_counts: Sequence[int]
) -> float:
    """The factor on the weights that makes probabilities as unsure as the labels were inconsistent."""

    def log_loss(factor: float) -> float:
        posteriors = word_posteriors(heard.rows, factor * weights, sense_counts)
        return float(-heard.counts @ np.log(posteriors[np.arange(len(words)), words]))

    return float(minimize_scalar(log_loss, bounds=CALIBRATION, method="bounded", options={"xatol": 0.01}).x)


def _sample(heard: Examples, words: NDArray[np.intp]) -> tuple[Examples, NDArray[np.intp]]:
    """About `MAX_EXAMPLES` of the examples, weighted to stand for all of them."""
    if len(words) <= MAX_EXAMPLES:
        return heard, words
    rate = MAX_EXAMPLES / heard.counts.sum()
    distinct = np.bincount(words)
    least = min(MIN_PER_WORD, MAX_EXAMPLES / len(distinct))
    chances = np.maximum(rate * heard.counts, least / distinct[words]).clip(max=1)
    chosen = np.random.default_rng(0).random(len(words)) < chances
    return Examples(heard.rows, rate * heard.counts / chances)[chosen], words[chosen]
