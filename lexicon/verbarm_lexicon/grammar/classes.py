"""Merging words into classes by looking ahead: words with the same neighbours will make rules coalesce.

While sentences are long and few, no two rules differ in just one word, so no single merge pays for itself.
"""

from collections.abc import Hashable, Sequence

import numpy as np

REACH = (-2, -1, 1, 2)  # The positions, relative to a word, that count as its context.
CONCENTRATION = 2.0  # Virtual samples of each context's distribution, spread as in the whole corpus.


def word_classes(sentences: Sequence[Sequence[int]], kinds: Sequence[Hashable]) -> list[int]:
    """For each word, the first word of its class. Only words of one kind can share a class.

    Two classes merge if their contexts are likelier to come from one distribution than from two.
    """
    from scipy.special import gammaln

    edge, pad = len(kinds), max(REACH)
    text = np.array([word for each in sentences for word in (*[edge] * pad, *each)] + [edge] * pad)
    places = np.flatnonzero(text != edge)
    classes = np.arange(edge + 1)
    while True:
        names, tags = np.unique(classes[text], return_inverse=True)
        counts = np.zeros((len(names), len(REACH), len(names)))
        for side, offset in enumerate(REACH):
            np.add.at(counts, (tags[places], np.full(len(places), side), tags[places + offset]), 1)
        prior = CONCENTRATION * (counts.sum(axis=0) + 1e-3) / len(places)
        own = gammaln(counts + prior) - gammaln(prior)
        sizes = counts[:, 0].sum(axis=1)
        gains = []
        for first in range(len(names) - 1):
            rest = [at for at in range(first + 1, len(names) - 1) if kinds[names[at]] == kinds[names[first]]]
            seen = counts[first] > 0
            pooled = gammaln(counts[rest][:, seen] + counts[first][seen] + prior[seen]) - gammaln(prior[seen])
            shared = (pooled - own[rest][:, seen] - own[first][seen]).sum(axis=1)
            apart = gammaln(sizes[rest] + CONCENTRATION) + gammaln(sizes[first] + CONCENTRATION)
            together = gammaln(sizes[rest] + sizes[first] + CONCENTRATION) + gammaln(CONCENTRATION)
            gain = shared + len(REACH) * (apart - together)
            gains += [
                (-each, names[first], names[at]) for each, at in zip(gain, rest, strict=True) if each > 0
            ]
        if not gains:
            return [int(each) for each in classes[:-1]]
        met: set[int] = set()
        for _, kept, gone in sorted(gains):  # Only pairs that are each other's best merge in one round.
            if not met & {kept, gone}:
                classes[classes == gone] = kept
            met |= {kept, gone}
