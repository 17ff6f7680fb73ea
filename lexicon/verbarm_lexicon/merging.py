"""Bayesian model merging: from one word's examples to its senses (Bailey 1997, §6.2)."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from .features import COUNT, Array, Examples
from .history import Fit, History, Merge
from .priors import Prior
from .senses import Sense
from .slots import NEGLIGIBLE, blocks

MAX_MERGED = 128  # Distinct examples. Merging compares all pairs, so more are clustered first.
CLUSTERS = 96  # Far more than a word has senses, so that a rare sense still gets a cluster.
SOFT_PASSES = 10  # Of expectation-maximisation. More do not change held-out accuracy.
MIN_SOFT_COUNT = 0.01  # Examples. A sense that keeps less has died.

Step = tuple[int, int, float]  # The sense that is kept, the one it absorbs, and the gain in log posterior.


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
    steps = list(merge_steps(senses, prior))
    senses, alive = senses.copy(), np.ones(len(senses), dtype=bool)
    for kept, gone, _ in steps[: best_level(steps)]:
        senses[kept] += senses[gone]
        alive[gone] = False
    return senses[alive]


def best_level(steps: Sequence[Step]) -> int:
    """How many of the merges lead to the highest posterior."""
    return int(np.cumsum([0.0, *(gain for _, _, gain in steps)]).argmax())


def merge_steps(senses: Array, prior: Prior) -> Iterator[Step]:
    """Every merge, best first, down to one sense."""
    merged = prior.with_totals(senses)
    evidence = prior.evidence(merged)
    size = len(senses)
    gains = np.full((size, size), -np.inf)  # In log posterior, for merging each pair.
    for i in range(size - 1):
        later = slice(i + 1, size)
        gains[i, later] = prior.evidence(merged[later] + merged[i]) - evidence[later] - evidence[i]
    gains = np.maximum(gains, gains.T)

    alive = np.ones(size, dtype=bool)
    for _ in range(size - 1):
        kept, gone = divmod(int(gains.argmax()), size)
        yield kept, gone, float(gains[kept, gone])
        evidence[kept] += evidence[gone] + gains[kept, gone]
        merged[kept] += merged[gone]

        gains[gone] = gains[:, gone] = -np.inf
        alive[gone] = alive[kept] = False
        others = alive.nonzero()[0]
        alive[kept] = True
        gain = prior.evidence(merged[others] + merged[kept]) - evidence[others] - evidence[kept]
        gains[kept, others] = gains[others, kept] = gain


def history(word: str, examples: Examples, prior: Prior) -> History:
    """The first merging of `find_senses`, with every sense on the way."""
    rows = initial_senses(examples, prior).copy()
    steps = list(merge_steps(rows, prior))
    level = best_level(steps)

    def sense(row: Array, number: int) -> Sense:
        return prior.estimate(row[None]).senses(prior.features, row[None], [(word, number)])[0]

    def fit(rows: Array) -> Fit:
        seating = np.array([math.lgamma(count) for count in rows[:, COUNT]])
        evidence = prior.evidence(prior.with_totals(rows)) - seating
        constant = prior.features.moments(rows)[0].sum() * math.log(2 * math.pi) / 2
        orders = math.lgamma(rows[:, COUNT].sum() + 1)
        return Fit(float(seating.sum() - orders), float(evidence.sum() - constant))

    live = {i: sense(row, i + 1) for i, row in enumerate(rows)}
    leaves, merges = list(live.values()), []
    for number, (kept, gone, gain) in enumerate(steps):
        before, parents = fit(rows[list(live)]), (live[kept], live.pop(gone))
        rows[kept] += rows[gone]
        live[kept] = sense(rows[kept], len(rows) + number + 1)
        merges.append(Merge(parents, live[kept], gain, before, fit(rows[list(live)]), number < level))
    return History(word, leaves, merges, "gain")


def reassign(examples: Examples, senses: Array, prior: Prior, *, soft_passes: int = 0) -> Array:
    """Give each example to its likeliest sense, after `soft_passes` that share it among the senses."""
    for soft in [True] * soft_passes + [False]:
        if len(senses) == 1:
            return examples.counts[None] @ examples.rows
        weights = prior.estimate(senses).weights(prior.features)
        senses = np.zeros_like(senses)
        for block in blocks(len(examples.rows)):
            rows, counts = examples.rows[block], examples.counts[block]
            scores = weights @ rows.T
            if soft:
                scores -= scores.max(axis=0)
                shares = np.exp(scores.clip(min=NEGLIGIBLE), dtype=np.float32).astype(np.float64)
                shares *= counts / shares.sum(axis=0)
            else:
                shares = np.equal.outer(np.arange(len(senses)), scores.argmax(axis=0)) * counts
            senses += shares @ rows
        senses = senses[senses[:, COUNT] > MIN_SOFT_COUNT]
    return senses
