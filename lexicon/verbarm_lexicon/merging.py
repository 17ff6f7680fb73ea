"""Bayesian model merging: from one word's examples to its senses (Bailey 1997, §6.2)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .features import COUNT, Array
from .priors import Prior

MAX_MERGED = 128  # Distinct examples. Merging compares all pairs, so more are clustered first.
CLUSTERS = 96  # Far more than a word has senses, so that a rare sense still gets a cluster.
SOFT_PASSES = 10  # Of expectation-maximisation. More do not change held-out accuracy.
MIN_SOFT_COUNT = 0.01  # Examples. A sense that keeps less has died.


@dataclass(frozen=True)
class Examples:
    """Distinct examples as rows, and how often each occurred."""

    rows: Array
    counts: Array

    def __getitem__(self, chosen: NDArray[np.bool_]) -> "Examples":
        return Examples(self.rows[chosen], self.counts[chosen])


def find_senses(examples: Examples, prior: Prior) -> Array:
    """Merge, let examples move to the sense that now suits them, and merge again."""
    senses = merge(initial_senses(examples, prior), prior)
    return merge(reassign(examples, senses, prior, soft_passes=SOFT_PASSES), prior)


def initial_senses(examples: Examples, prior: Prior) -> Array:
    """One sense per distinct example, or per small cluster if there are too many."""
    if len(examples.rows) <= MAX_MERGED:
        return examples.rows * examples.counts[:, None]
    shares = examples.counts / examples.counts.sum()
    seeds = np.random.default_rng(0).choice(len(shares), CLUSTERS, replace=False, p=shares)
    return reassign(examples, examples.rows[seeds], prior, soft_passes=SOFT_PASSES)


def merge(senses: Array, prior: Prior) -> Array:
    """Merge the best pair until one sense is left, and return the most probable level on the way.

    Going past the first dip in the posterior avoids the early stop that §6.2.4 warns of.
    """
    merged = prior.with_totals(senses)
    evidence = prior.evidence(merged)
    size = len(senses)
    gains = np.full((size, size), -np.inf)  # In log posterior, for merging each pair.
    for i in range(size - 1):
        later = slice(i + 1, size)
        gains[i, later] = prior.evidence(merged[later] + merged[i]) - evidence[later] - evidence[i]
    gains = np.maximum(gains, gains.T)

    owner = np.arange(size)  # The sense that each original one is now part of.
    alive = np.ones(size, dtype=bool)
    best_owner, posterior, best_posterior = owner.copy(), 0.0, 0.0
    for _ in range(size - 1):
        kept, gone = divmod(int(gains.argmax()), size)
        posterior += gains[kept, gone]
        evidence[kept] += evidence[gone] + gains[kept, gone]
        merged[kept] += merged[gone]
        owner[owner == gone] = kept
        if posterior > best_posterior:
            best_owner, best_posterior = owner.copy(), posterior

        gains[gone] = gains[:, gone] = -np.inf
        alive[gone] = alive[kept] = False
        others = alive.nonzero()[0]
        alive[kept] = True
        gain = prior.evidence(merged[others] + merged[kept]) - evidence[others] - evidence[kept]
        gains[kept, others] = gains[others, kept] = gain
    return np.equal.outer(np.unique(best_owner), best_owner).astype(np.float64) @ senses


def reassign(examples: Examples, senses: Array, prior: Prior, *, soft_passes: int = 0) -> Array:
    """Give each example to its likeliest sense, after `soft_passes` that share it among the senses."""
    rows, counts = examples.rows, examples.counts
    for soft in [True] * soft_passes + [False]:
        if len(senses) == 1:
            return counts[None] @ rows
        scores = prior.estimate(senses).weights(prior.features) @ rows.T
        if soft:
            scores -= scores.max(axis=0)
            shares = np.exp(scores, out=scores)
            shares *= counts / shares.sum(axis=0)
        else:
            shares = np.equal.outer(np.arange(len(senses)), scores.argmax(axis=0)) * counts
        senses = shares @ rows
        senses = senses[senses[:, COUNT] > MIN_SOFT_COUNT]
    return senses
