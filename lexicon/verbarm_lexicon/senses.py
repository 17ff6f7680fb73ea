"""A word sense: how often it was heard, and one distribution per feature (Bailey 1997, §5.2)."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .features import Continuous

MIN_SET_FEATURE = 1.5  # The thesis's MinSetFeature: the peakedness that puts a feature in a prototype.
MIN_SET_SHARE = 0.5  # A sense leaves a feature unset if fewer of its examples than this set it.
MIN_TYPICAL = 0.1  # Of the commonest value's count. Rarer values mostly come from wrong labels.


@dataclass(frozen=True)
class Multinomial:
    """A discrete feature in a sense: each value's observed count and smoothed probability."""

    counts: Mapping[str, int]
    probabilities: Mapping[str, float]

    def __post_init__(self) -> None:
        p = self.probabilities.values()
        if min(self.counts.values()) < 0 or min(p) <= 0 or max(p) > 1 or math.isnan(sum(p)):
            raise ValueError("counts must not be negative, and probabilities must lie in (0, 1]")

    @property
    def count(self) -> int:
        """How many of the sense's examples set the feature."""
        return sum(self.counts.values())

    @property
    def mode(self) -> str:
        return max(self.probabilities, key=self.probabilities.__getitem__)

    @property
    def peakedness(self) -> float:
        """P(mode) / P(runner-up), Equation 5.10."""
        first, *others = sorted(self.probabilities.values(), reverse=True)
        return first / others[0] if others else math.inf

    @property
    def typical(self) -> list[str]:
        """The values that the sense's examples commonly have."""
        least = MIN_TYPICAL * max(self.counts.values())
        return [value for value, count in self.counts.items() if count >= least]

    def __str__(self) -> str:
        return f"{self.mode} {self.probabilities[self.mode]:.0%}"


@dataclass(frozen=True)
class Gaussian:
    """A continuous feature in a sense, in the feature's own units. `count` examples set it."""

    feature: Continuous
    count: int
    mean: float
    deviation: float

    def __post_init__(self) -> None:
        spread = 0 < self.deviation < math.inf and self.feature.scale > 0
        if not (self.count >= 0 and math.isfinite(self.mean) and spread):
            raise ValueError("counts must not be negative, means must be finite, and deviations positive")

    @property
    def mode(self) -> str:
        """The mean, as text like every other value of a goal."""
        return f"{self.mean:.10g}"

    @property
    def peakedness(self) -> float:
        """How many times narrower the sense is than the whole training set."""
        return self.feature.scale / self.deviation

    @property
    def typical(self) -> list[str]:
        return [self.mode]

    def __str__(self) -> str:
        return f"{self.mean:.4g}±{self.deviation:.2g}"


@dataclass(frozen=True)
class Contrast:
    """What tells a sense from its rivals (§6.5): its log odds are `bias` plus the weights that apply.

    A discrete feature has a weight per value. A number has those of 1, z and z², z being standardised.
    """

    bias: float
    weights: Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Sense:
    """One sense of a word, made from `count` examples. Its `name` is the word and a number."""

    word: str
    name: str
    count: int
    distributions: Mapping[str, Multinomial | Gaussian]
    contrast: Contrast | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not (isinstance(self.word, str) and self.count >= 1):
            raise ValueError("a sense needs a word and at least one example")

    def sets(self, feature: str) -> bool:
        """Whether the sense's examples mostly give `feature` a value."""
        return self.distributions[feature].count >= MIN_SET_SHARE * self.count

    @property
    def prototype(self) -> dict[str, str]:
        """The mode of each peaked feature."""
        return {
            name: distribution.mode
            for name, distribution in self.distributions.items()
            if self.sets(name) and distribution.peakedness >= MIN_SET_FEATURE
        }
