"""A slot: the words that compete for one position in a label (Bailey 1997, §7.2)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .features import COUNT, Array, Features
from .senses import Gaussian, Multinomial, Sense

TINY = 1e-300  # Keeps the logarithm finite where a word's probability underflows.


@dataclass(frozen=True)
class Parameters:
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


def word_posteriors(rows: Array, weights: Array, sense_counts: Sequence[int]) -> Array:
    """P(word | f-struct), summing each word's senses. Word i owns the next `sense_counts[i]` senses."""
    scores = rows @ weights.T
    scores -= scores.max(axis=1, keepdims=True)
    ownership = np.repeat(np.eye(len(sense_counts)), sense_counts, axis=0)
    joint: Array = np.exp(scores) @ ownership + TINY
    joint /= joint.sum(axis=1, keepdims=True)
    return joint


class Slot:
    """The senses of one slot's fillers, the empty filler among them, compiled for scoring."""

    def __init__(self, features: Features, senses: Iterable[Sense]) -> None:
        self.senses = tuple(sorted(senses, key=lambda sense: (sense.word, -sense.count)))
        self.fillers = tuple(dict.fromkeys(sense.word for sense in self.senses))
        self._sense_counts = [len(self.senses_of(filler)) for filler in self.fillers]
        self._weights = _parameters(features, self.senses).weights(features)

    def senses_of(self, filler: str) -> list[Sense]:
        """The filler's senses, commonest first."""
        return [sense for sense in self.senses if sense.word == filler]

    def weights_of(self, filler: str) -> Array:
        """The rows of `Parameters.weights` for `senses_of(filler)`."""
        return self._weights[[sense.word == filler for sense in self.senses]]

    def posteriors(self, rows: Array) -> Array:
        """P(filler | f-struct), one column per filler."""
        return word_posteriors(rows, self._weights, self._sense_counts)


def _parameters(features: Features, senses: Sequence[Sense]) -> Parameters:
    probabilities, means, deviations = [], [], []
    for sense in senses:
        ordered = [sense.distributions[name] for name in features.columns]
        multinomials = [d for d in ordered if isinstance(d, Multinomial)]
        gaussians = [d for d in ordered if isinstance(d, Gaussian)]
        probabilities.append([p for d in multinomials for p in d.probabilities.values()])
        means.append([(d.mean - d.feature.centre) / d.feature.scale for d in gaussians])
        deviations.append([d.deviation / d.feature.scale for d in gaussians])
    counts = np.array([sense.count for sense in senses], dtype=np.float64)
    return Parameters(counts, np.array(probabilities), np.array(means), np.array(deviations))
