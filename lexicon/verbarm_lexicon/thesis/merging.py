"""Learning by model merging: §6.2.2 to §6.2.6, for one slot (§7.2.2)."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import LexiconError, quote, unknown
from ..features import COUNT, Array, Features
from ..history import Fit, History, Merge
from ..parameters import Parameters
from ..senses import Multinomial, Sense
from ..slots import Slot
from ..words import EMPTY

ANCHOR_VIRTUALS, OTHER_VIRTUALS = 0.05, 1.0  # The virt table of Figure 6.3.
MIN_VIRTUALS = 1e-12  # Stands in for none, so that logarithms stay finite.
MAX_SENSES = 2000  # Of one word at one time. The queue holds every pair, and merging is cubic (§6.2.5).
TIE_DECIMALS = 9  # Sums of chi-squares this close are tied, and the oldest pair of senses goes first.


@dataclass(frozen=True)
class CountedSense:
    """A sense during training: the sum of its examples' rows, and the virt table that it was made with."""

    word: str
    number: int
    row: Array
    virt: Array
    features: Features

    @cached_property
    def probabilities(self) -> Array:
        """Each value's observed and virtual samples, over those of its feature."""
        owner, counts = self.features.owner, self.row[self.features.value_columns]
        totals = counts @ self.features.membership + self.virt * np.bincount(owner)
        probabilities: Array = (counts + self.virt[owner]) / totals[owner]
        return probabilities

    @cached_property
    def sense(self) -> Sense:
        """The same, in the representation that both methods share."""
        distributions, p = {}, np.concatenate([[1], self.probabilities])
        for feature in self.features.discrete:
            columns = self.features.columns[feature.name]
            distributions[feature.name] = Multinomial(
                dict(zip(feature.values, map(round, self.row[columns].tolist()), strict=True)),
                dict(zip(feature.values, p[columns].tolist(), strict=True)),
            )
        return Sense(self.word, f"{self.word}{self.number}", round(self.row[COUNT]), distributions)


def similarity_exponents(sense: Array, others: Array) -> Array:
    """Σ_f ChiSquare_f (Equation 6.7, on probabilities) with each other sense: minus the log similarity."""
    exponents: Array = ((others - sense) ** 2 / (others + sense)).sum(axis=-1)
    return exponents


def log_prior(senses: int, weight: float) -> float:
    """Equation 6.6, normalised: (1 − e^−w) · e^(−w(n − 1)) for a word with n senses."""
    return (math.log(-math.expm1(-weight)) if weight else -math.inf) - (senses > 1 and weight * (senses - 1))


class Word:
    """One word's senses and examples, and the log of its merges."""

    def __init__(self, word: str, features: Features, parameters: Parameters) -> None:
        self.word, self._features, self._parameters = word, features, parameters
        self.senses: dict[int, CountedSense] = {}
        self.waiting = 0  # Examples since the last merging.
        self._examples: Counter[bytes] = Counter()
        self._numbered = 0
        self._leaves: list[CountedSense] = []
        self._merges: list[tuple[CountedSense, CountedSense, CountedSense, float, Fit, Fit, bool]] = []

    def create_new_sense(self, row: Array, virt: Array) -> None:
        """CREATE_NEW_SENSE: one example, blurred by the virtual samples."""
        if len(self.senses) >= MAX_SENSES:
            raise LexiconError(
                f"The thesis's merging cannot compare more than {MAX_SENSES} senses of {quote(self.word)}."
                " Set BatchSize to 10, as §8.3 does, or use the default method."
            )
        self._leaves.append(self._add(row, virt))
        self._examples[row.tobytes()] += 1
        self.waiting += 1

    def merge_loop(self, virt: Array) -> None:
        """The loop of INCORPORATE_EXAMPLE: merge the most similar pair until the posterior falls."""
        self.waiting = 0
        self._rows = np.array([np.frombuffer(row) for row in self._examples])[:, self._features.value_columns]
        self._repeats = np.array(list(self._examples.values()))
        self._joints: dict[int, Array] = {}
        self._queue: list[tuple[float, int, int]] = []
        numbers = list(self.senses)
        for i, number in enumerate(numbers):
            self._enqueue(number, numbers[:i])

        before = self.compute_model_posterior()
        while candidate := self.find_best_candidate_merge():
            first, second, similarity = candidate
            merged = self.perform_merge(first, second, virt)
            after = self.compute_model_posterior()
            # One sense fewer multiplies the prior by e^ModelPriorWeight, even where that is 1 or infinite.
            kept = after.log_likelihood + self._parameters.model_prior_weight >= before.log_likelihood
            self._merges.append((first, second, merged, similarity, before, after, kept))
            if not kept:
                del self.senses[merged.number]
                self.senses |= {first.number: first, second.number: second}
                break
            self._enqueue(merged.number, list(self.senses)[:-1])
            before = after
        del self._queue, self._joints, self._rows

    def find_best_candidate_merge(self) -> tuple[CountedSense, CountedSense, float] | None:
        """FIND_BEST_CANDIDATE_MERGE: the most similar pair, if its similarity exceeds MinMerge."""
        while self._queue and len(self.senses) > 1:
            exponent, first, second = heapq.heappop(self._queue)
            if first in self.senses and second in self.senses:
                if (similarity := math.exp(-exponent)) > self._parameters.min_merge:
                    return self.senses[first], self.senses[second], similarity
                break
        return None

    def perform_merge(self, first: CountedSense, second: CountedSense, virt: Array) -> CountedSense:
        """PERFORM_MERGE: sum the observed counts, but not the virtual ones."""
        del self.senses[first.number], self.senses[second.number]
        return self._add(first.row + second.row, virt)

    def compute_model_posterior(self) -> Fit:
        """COMPUTE_MODEL_POSTERIOR. Each example is credited to its best sense (Equations 6.3 and 6.4)."""
        for number in self.senses.keys() - self._joints.keys():
            sense = self.senses[number]
            frequency = sense.row[COUNT] / self._repeats.sum()
            self._joints[number] = math.log(frequency) + self._rows @ np.log(sense.probabilities)
        best = np.max([self._joints[number] for number in self.senses], axis=0)
        return Fit(
            log_prior(len(self.senses), self._parameters.model_prior_weight), float(self._repeats @ best)
        )

    @property
    def history(self) -> History:
        merges = [
            Merge((a.sense, b.sense), child.sense, similarity, before, after, kept)
            for a, b, child, similarity, before, after, kept in self._merges
        ]
        return History(self.word, [leaf.sense for leaf in self._leaves], merges, "similarity")

    def _add(self, row: Array, virt: Array) -> CountedSense:
        self._numbered += 1
        self.senses[self._numbered] = CountedSense(self.word, self._numbered, row, virt, self._features)
        return self.senses[self._numbered]

    def _enqueue(self, number: int, others: Sequence[int]) -> None:
        if others:
            rivals = np.array([self.senses[other].probabilities for other in others])
            exponents = similarity_exponents(self.senses[number].probabilities, rivals).round(TIE_DECIMALS)
            for exponent, other in zip(exponents.tolist(), others, strict=True):
                heapq.heappush(self._queue, (exponent, other, number))


class SlotModel:
    """The words of one slot, with the slot's own virt table (§7.2.2)."""

    def __init__(self, features: Features, parameters: Parameters, anchor: str | None) -> None:
        for feature in features.continuous:
            raise LexiconError(
                f"The thesis's method has only discrete features (§5.6), and {quote(feature.name)} is a"
                " number. Give it levels, leave it out, or use the default method."
            )
        for name in parameters.virt.keys() - features.by_name.keys():
            raise unknown("feature", name, features.by_name, " in virt")
        self._features, self._parameters = features, parameters
        typical = {name: ANCHOR_VIRTUALS if name == anchor else OTHER_VIRTUALS for name in features.by_name}
        table: Mapping[str, float] = typical | dict(parameters.virt)
        self.virt = np.maximum([table[feature.name] for feature in features.discrete], MIN_VIRTUALS)
        self.words: dict[str, Word] = {}

    def train(self, rows: Array, fillers: Sequence[str], lessons: Iterable[Sequence[int]]) -> "SlotModel":
        """Incorporate each lesson TrainingPasses times, and then merge whatever is still waiting."""
        for lesson in lessons:
            for i in list(lesson) * self._parameters.training_passes:
                if fillers[i] != EMPTY:
                    self.incorporate_example(rows[i], fillers[i])
            if waiting := [word for word in self.words.values() if word.waiting]:
                for word in waiting:
                    word.merge_loop(self.virt)
                self.adapt_virtuals()
        return self

    def incorporate_example(self, row: Array, filler: str) -> None:
        """INCORPORATE_EXAMPLE: add a sense, and merge once BatchSize examples of the word have come."""
        if filler not in self.words:
            self.words[filler] = Word(filler, self._features, self._parameters)
        word = self.words[filler]
        word.create_new_sense(row, self.virt)
        if word.waiting >= self._parameters.batch_size:
            word.merge_loop(self.virt)
            self.adapt_virtuals()

    def adapt_virtuals(self) -> None:
        """ADAPT_VIRTUALS: move the table toward the senses' effective virtual samples (Equation 6.8)."""
        if not self._parameters.adapt_virtuals:
            return
        senses = [sense for word in self.words.values() for sense in word.senses.values()]
        counts = np.array([sense.row[COUNT] for sense in senses])
        sizes = np.bincount(self._features.owner)
        modes = np.maximum.reduceat([sense.probabilities for sense in senses], sizes.cumsum() - sizes, axis=1)
        excess = sizes * modes - 1
        effective = np.divide(1 - modes, excess, out=np.full_like(modes, np.inf), where=excess > 0)
        inertia = self._parameters.virtual_inertia
        wsum = counts @ np.minimum(effective, self._parameters.max_virtual) + inertia * self.virt
        self.virt = np.maximum(wsum / (counts.sum() + inertia), MIN_VIRTUALS)

    def slot(self, name: str) -> Slot:
        senses = [each.sense for word in self.words.values() for each in word.senses.values()]
        return Slot(
            name, self._features, senses, dict(zip(self._features.by_name, self.virt.tolist(), strict=True))
        )
