"""What a sense believes before it has examples, and what it estimates from them."""

import numpy as np
from scipy.special import gammaln, softmax

from .features import COUNT, Array, Features
from .slots import Estimates

# Virtual samples per value, as in the thesis. The anchor has few, so a sense keeps to one x-schema.
VIRTUAL_SAMPLES = 1.0
ANCHOR_VIRTUAL_SAMPLES = 0.05

# The normal-inverse-gamma prior on a standardised number. Weak, and such that a sense without
# examples has the spread of the training set: VARIANCE_RATE / VARIANCE_SHAPE · (1 + 1 / MEAN_SAMPLES) = 1.
MEAN_SAMPLES = 0.25
VARIANCE_SHAPE = 1.0
VARIANCE_RATE = 0.2

# How many examples the background may be worth to a sense: from "this feature defines the sense" to
# "this feature is irrelevant".
STRENGTHS = np.array([0.3, 1, 3, 10, 30, 300])
STRENGTH_PASSES = 10  # Of expectation-maximisation, for how often each strength suits each feature.
STRENGTH_VIRTUAL_SAMPLES = 0.5  # Jeffreys' prior, so that no strength is ruled out.


class Prior:
    """Virtual samples for every feature. `senses` below are sums of rows, as `features` lays them out."""

    def __init__(self, features: Features, anchor: str | None, example_count: int) -> None:
        self.features = features
        self._is_anchor = np.array([f.name == anchor for f in features.discrete], dtype=bool)[features.owner]
        self._virtuals = np.where(self._is_anchor, ANCHOR_VIRTUAL_SAMPLES, VIRTUAL_SAMPLES)

        # Merging evaluates log Γ(virtuals + count) millions of times at whole counts, so it is tabulated.
        virtuals = np.concatenate([self._virtuals, self._virtuals @ features.membership])
        distinct, kinds = np.unique(virtuals, return_inverse=True)
        table = gammaln(distinct[:, None] + np.arange(example_count + 1)) - gammaln(distinct)[:, None]
        self._log_gamma = table.ravel()
        self._offsets = kinds * (example_count + 1)
        self._signs = np.repeat([1.0, -1.0], features.membership.shape)

    def with_totals(self, senses: Array) -> Array:
        """`senses` followed by each discrete feature's total count: the form that `evidence` takes."""
        return np.hstack([senses, senses[:, self.features.value_columns] @ self.features.membership])

    def evidence(self, senses: Array) -> Array:
        """log P(a sense's examples) + log of its Chinese-restaurant prior, up to terms no merge changes.

        The distributions are integrated out exactly, so no model-size penalty needs tuning.
        """
        features = self.features
        counts = senses[:, COUNT + 1 :]
        if features.continuous:
            counts = np.hstack([senses[:, features.value_columns], senses[:, features.width :]])
        evidence: Array = self._log_gamma.take(counts.astype(np.intp) + self._offsets) @ self._signs
        evidence += gammaln(senses[:, COUNT])
        if features.continuous:
            _, samples, shape, rate = self._normal_inverse_gamma(senses)
            gain = gammaln(shape) - shape * np.log(rate) - np.log(samples / MEAN_SAMPLES) / 2
            evidence += (gain - gammaln(VARIANCE_SHAPE) + VARIANCE_SHAPE * np.log(VARIANCE_RATE)).sum(axis=1)
        return evidence

    def estimate(self, senses: Array) -> Estimates:
        """Each sense's distributions, from its own examples and the virtual samples."""
        counts = senses[:, self.features.value_columns]
        return self._estimates(senses, self.features.normalise(counts + self._virtuals))

    def smooth(self, senses: Array) -> Estimates:
        """Each sense's distributions, drawn toward the slot's other senses with the same anchor value.

        A feature that looks like that background then stops influencing the label. How far to draw it
        is averaged over `STRENGTHS` by evidence.
        """
        features = self.features
        counts = senses[:, features.value_columns]
        strengths = STRENGTHS[:, None, None]
        virtuals = strengths * self._background(senses)
        evidence = (gammaln(counts + virtuals) - gammaln(virtuals)) @ features.membership
        evidence += gammaln(strengths) - gammaln(strengths + counts @ features.membership)
        shares = likelihood = softmax(evidence, axis=0)
        for _ in range(STRENGTH_PASSES - 1):
            shares = likelihood * (shares.sum(axis=1, keepdims=True) + STRENGTH_VIRTUAL_SAMPLES)
            shares /= shares.sum(axis=0)
        smoothed = (shares[..., features.owner] * features.normalise(counts + virtuals)).sum(axis=0)
        unsmoothed = features.normalise(counts + self._virtuals)
        return self._estimates(senses, np.where(self._is_anchor, unsmoothed, smoothed))

    def _background(self, senses: Array) -> Array:
        counts = senses[:, self.features.value_columns]
        anchors = counts[:, self._is_anchor] / senses[:, [COUNT]]
        kinship = anchors @ anchors.T if anchors.any() else np.ones((len(senses), len(senses)))
        np.fill_diagonal(kinship, 0)
        return self.features.normalise(kinship @ counts + VIRTUAL_SAMPLES)

    def _estimates(self, senses: Array, probabilities: Array) -> Estimates:
        if not self.features.continuous:
            none = np.empty((len(senses), 0))
            return Estimates(senses[:, COUNT], probabilities, none, none)
        means, samples, shape, rate = self._normal_inverse_gamma(senses)
        return Estimates(senses[:, COUNT], probabilities, means, np.sqrt(rate / shape * (1 + 1 / samples)))

    def _normal_inverse_gamma(self, senses: Array) -> tuple[Array, Array, Array, Array]:
        """The posterior's mean, the samples that the mean is worth, and the variance's shape and rate."""
        count, total, squares = self.features.moments(senses)
        samples = MEAN_SAMPLES + count
        rate = VARIANCE_RATE + (squares - total**2 / samples) / 2
        return total / samples, samples, VARIANCE_SHAPE + count / 2, rate
