"""Word senses as triangle units (Bailey 1997, §5.4.3 and Figure 5.8). Columns are separate trials."""

import numpy as np
from scipy.sparse import csr_array

from verbarm.neural.circuit import Array
from verbarm.neural.place_code import PlaceCode
from verbarm_lexicon.features import COUNT
from verbarm_lexicon.slots import Slot


def links(sources: list[int] | np.ndarray, count: int) -> csr_array:
    """A link of weight 1 to each unit from its one source, of `count` sources."""
    ones = np.ones(len(sources))
    return csr_array(
        (ones, (np.arange(len(sources)), np.array(sources, dtype=int))), shape=(len(ones), count)
    )


class Triangles:
    """A primary unit for each sense, and under it a subsidiary unit for each feature.

    A subsidiary unit's sides are its primary unit, its feature's unit and that feature's value units. Given
    any two, it drives the third. `weights` are log probabilities, so a sum of inputs is their product.
    """

    def __init__(self, code: PlaceCode, weights: Array) -> None:
        senses, features, values = len(weights), len(code.pools), len(code.units)
        sense, value = np.divmod(np.arange(senses * values), values)
        strengths = (weights @ code.tuning.T).ravel()
        self.bias = weights[:, [COUNT]]  # A commoner sense is more easily excited.
        self.from_values = csr_array(
            (strengths, (sense * features + code.owner[value], value)), shape=(senses * features, values)
        )
        self.from_feature = links(np.tile(np.arange(features), senses), features)
        self.from_primary = links(np.repeat(np.arange(senses), features), senses)
        self._to_values, self._to_primary = self.from_values.T, self.from_primary.T

    def up(self, values: Array, features: Array) -> Array:
        """What the primary units receive when value and feature units are active."""
        subsidiary = (self.from_feature @ features) * (self.from_values @ values)
        received: Array = self._to_primary @ subsidiary
        return received

    def down(self, primaries: Array, features: Array) -> Array:
        """What the value units receive when primary and feature units are active."""
        subsidiary = (self.from_feature @ features) * (self.from_primary @ primaries)
        received: Array = self._to_values @ subsidiary
        return received


class SlotUnits:
    """One slot's word units and triangle units.

    The default learner gives a sense a second set of weights, which tell it from its rivals (§6.5).
    """

    def __init__(self, slot: Slot, code: PlaceCode) -> None:
        self.words, self.senses = slot.fillers, slot.senses
        self.from_word = links([slot.fillers.index(sense.word) for sense in slot.senses], len(slot.fillers))
        self.to_word = self.from_word.T
        self.plain = Triangles(code, slot.weights)
        self.contrast = self.plain if slot.contrast is slot.weights else Triangles(code, slot.contrast)

    def hear(self, word: str) -> Array:
        """The word units' activity when this word is heard."""
        return np.array([[float(each == word)] for each in self.words]).reshape(-1, 1)

    def potentials(self, values: Array, features: Array, whole: Array | float = 0.0) -> Array:
        """The primary units' potentials. The unit `whole` switches from the plain weights to the contrast."""
        plain = self.plain.bias + self.plain.up(values, features)
        if not np.any(whole):
            return plain
        return (1 - whole) * plain + whole * (self.contrast.bias + self.contrast.up(values, features))
