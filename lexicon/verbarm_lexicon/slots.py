"""A slot: the words that compete for one position in a label (Bailey 1997, §7.2)."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .features import COUNT, Array, Discrete, Features
from .senses import Gaussian, Multinomial, Sense

TINY = 1e-300  # Keeps the logarithm finite where a word's probability underflows.
NEGLIGIBLE = -30.0  # Nats below the best sense. Raising worse scores to this avoids slow subnormal numbers.
BLOCK = 1024  # Rows scored at a time. This bounds memory, and keeps the scores in the cache.
DIGITS = 5  # Significant digits of a probability. Rounded here, so a saved lexicon equals the learned one.


@dataclass(frozen=True)
class Estimates:
    """The distributions of a slot's senses, one row per sense. Gaussians are in standardised units."""

    counts: Array
    probabilities: Array
    means: Array
    deviations: Array

    def weights(self, features: Features) -> Array:
        """The matrix for which `rows @ weights.T` is log P(f-struct, sense)."""
        weights = np.empty((len(self.counts), features.width))
        weights[:, COUNT] = np.log(self.counts / self.counts.sum())
        weights[:, features.value_columns] = np.log(self.probabilities)
        precisions = self.deviations**-2
        scales = np.array([feature.scale for feature in features.continuous])
        constant, linear, square = features.moments(weights)
        constant[:] = (np.log(precisions / (2 * np.pi * scales**2)) - self.means**2 * precisions) / 2
        linear[:] = self.means * precisions
        square[:] = -precisions / 2
        return weights

    def senses(self, features: Features, rows: Array, names: Sequence[tuple[str, int]]) -> list[Sense]:
        """The senses with these distributions, these sums of examples, and these words and numbers."""
        probabilities = np.zeros_like(rows)
        probabilities[:, features.value_columns] = self.probabilities

        def distribution(i: int, name: str) -> Multinomial | Gaussian:
            feature, columns = features.by_name[name], features.columns[name]
            if isinstance(feature, Discrete):
                rounded = [float(f"{p:.{DIGITS}g}") for p in probabilities[i, columns].tolist()]
                return Multinomial(
                    dict(zip(feature.values, map(round, rows[i, columns].tolist()), strict=True)),
                    dict(zip(feature.values, rounded, strict=True)),
                )
            j = features.continuous.index(feature)
            mean = feature.centre + feature.scale * float(self.means[i, j])
            deviation = feature.scale * float(self.deviations[i, j])
            return Gaussian(feature, round(rows[i, columns.start]), mean, deviation)

        return [
            Sense(
                word,
                f"{word}{number}",
                round(rows[i, COUNT]),
                {f: distribution(i, f) for f in features.by_name},
            )
            for i, (word, number) in enumerate(names)
        ]


def blocks(length: int) -> list[slice]:
    """Slices that cover `length` rows, `BLOCK` at a time."""
    return [slice(start, start + BLOCK) for start in range(0, length, BLOCK)]


def word_posteriors(rows: Array, weights: Array, sense_counts: Sequence[int]) -> Array:
    """P(word | f-struct), summing each word's senses. Word i owns the next `sense_counts[i]` senses."""
    starts = np.cumsum([0, *sense_counts[:-1]])
    joint = np.empty((len(rows), len(sense_counts)))
    for block in blocks(len(rows)):
        scores = rows[block] @ weights.T
        scores -= scores.max(axis=1, keepdims=True)
        joint[block] = np.add.reduceat(np.exp(scores, out=scores), starts, axis=1) + TINY
    joint /= joint.sum(axis=1, keepdims=True)
    return joint


class Slot:
    """The senses of one slot's fillers, compiled for scoring.

    Attributes:
        name: Such as "verb" or "prefix".
        senses: By filler, and commonest first.
        fillers: The words. In the default method the empty filler is one of them.
        virtuals: The thesis method's table of virtual samples, as it stood when training ended.
        weights: The matrix for which `rows @ weights.T` is log P(f-struct, sense).
        contrast: The same for the senses' contrast weights, if they have them.
    """

    def __init__(
        self,
        name: str,
        features: Features,
        senses: Iterable[Sense],
        virtuals: Mapping[str, float] | None = None,
    ) -> None:
        self.name = name
        self.senses = tuple(sorted(senses, key=lambda sense: (sense.word, -sense.count)))
        self.fillers = tuple(dict.fromkeys(sense.word for sense in self.senses))
        self.virtuals = dict(virtuals or {})
        self.sense_counts = list(Counter(sense.word for sense in self.senses).values())
        self.weights = self.contrast = np.empty((0, features.width))
        if self.senses:
            self.weights = self.contrast = _estimates(features, self.senses).weights(features)
        if contrasts := [sense.contrast for sense in self.senses if sense.contrast]:
            rows = [[c.bias, *(w for name in features.columns for w in c.weights[name])] for c in contrasts]
            self.contrast = np.array(rows, dtype=np.float64).reshape(self.weights.shape)

    def senses_of(self, filler: str) -> list[Sense]:
        """The filler's senses, commonest first."""
        return [sense for sense in self.senses if sense.word == filler]

    def weights_of(self, filler: str) -> Array:
        """The rows of `weights` for `senses_of(filler)`."""
        return self.weights[[sense.word == filler for sense in self.senses]]

    def posteriors(self, rows: Array) -> Array:
        """P(filler | f-struct) by Bayes' rule, one column per filler."""
        return word_posteriors(rows, self.weights, self.sense_counts)


def _estimates(features: Features, senses: Sequence[Sense]) -> Estimates:
    probabilities, means, deviations = [], [], []
    for sense in senses:
        ordered = [sense.distributions[name] for name in features.columns]
        multinomials = [d for d in ordered if isinstance(d, Multinomial)]
        gaussians = [d for d in ordered if isinstance(d, Gaussian)]
        probabilities.append([p for d in multinomials for p in d.probabilities.values()])
        means.append([(d.mean - d.feature.centre) / d.feature.scale for d in gaussians])
        deviations.append([d.deviation / d.feature.scale for d in gaussians])
    counts = np.array([sense.count for sense in senses], dtype=np.float64)
    return Estimates(counts, np.array(probabilities), np.array(means), np.array(deviations))
