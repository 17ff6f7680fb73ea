"""Obeying by winner-take-all (Bailey 1997, §5.4.4): a verb's senses compete, and then the motor values."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from verbarm.neural.circuit import Array
from verbarm.neural.competition import SILENT, rates_of, winners
from verbarm.neural.place_code import PlaceCode
from verbarm.neural.triangles import SlotUnits, links
from verbarm_lexicon import Multinomial, Sense
from verbarm_lexicon.modifiers import Coding
from verbarm_lexicon.obeying import CLARITY, MAX_SENSES, WORLD_WEIGHT, Goal
from verbarm_lexicon.words import Fillers

SETTLING_STEPS = 8
LEAK = 0.3  # The share of a value unit's potential that each step replaces. Much more, and rivals oscillate.
TYPICAL = 2.0  # Deviations from a sense's mean within which it can choose a number.


class Obeyer:
    """The links that run from words toward values.

    `bindings` gives the value that a verb imposes together with a slot's word. Each is a simple triangle
    unit (Figure 5.5), which fires when both its words are heard.
    """

    def __init__(
        self,
        code: PlaceCode,
        slots: Sequence[SlotUnits],
        labels: Mapping[Fillers, int],
        bindings: Mapping[tuple[str, int, str], Coding],
    ) -> None:
        self._code, self._slots = code, slots
        verbs, motor = slots[0], code.features.motor
        words = {pair: n for n, pair in enumerate((i, w) for i, slot in enumerate(slots) for w in slot.words)}
        self._to_bindings = links([words[0, verb] for verb, _, _ in bindings], len(words)) + links(
            [words[slot, word] for _, slot, word in bindings], len(words)
        )
        imposed = [code.units.index((each.feature, each.value)) for each in bindings.values()]
        self._from_bindings = links(imposed, len(code.units)).T * np.array([c.gap for c in bindings.values()])

        def from_senses(column: Sequence[Sequence[bool]]) -> csr_array:
            return csr_array(np.array(column, dtype=np.float64).T)

        self._sets = from_senses([[f in motor and s.sets(f) for f in code.pools] for s in verbs.senses])
        self._has = from_senses([[s.distributions[f].count > 0 for f in code.pools] for s in verbs.senses])
        self._typical = from_senses([[_typical(s, *unit) for unit in code.units] for s in verbs.senses])
        self._heard = from_senses([[_heard(s, *unit) for unit in code.units] for s in verbs.senses])
        self._together = {(label[0], i, word) for label in labels for i, word in enumerate(label)}

    def goals(self, command: Fillers, world: Array) -> Iterator[Goal]:
        """The winning goal. Each further one is what wins once an earlier winner is fatigued."""
        code, verbs = self._code, self._slots[0]
        words = [slot.hear(word) for slot, word in zip(self._slots, command, strict=True)]
        imposed = self._from_bindings @ (self._to_bindings @ np.vstack(words) >= 2)
        imposed = code.settle(imposed) * (imposed > 0)
        candidates = verbs.from_word @ words[0]
        # A value that the verb never had would only favour its vaguest sense.
        world = world * (self._heard @ candidates > 0)
        sides = WORLD_WEIGHT * world + imposed
        potentials = verbs.potentials(sides, code.feature_units(world + imposed))
        for _ in range(min(int(candidates.sum()), MAX_SENSES)):
            sense = winners(potentials + SILENT * (1 - candidates))
            candidates = candidates - sense
            fixed = code.feature_units(imposed) * (self._has @ sense)
            free = (self._sets @ sense) * (1 - fixed)
            clamped = world + imposed * fixed[code.owner]
            drive = verbs.plain.down(sense, free) + SILENT * (1 - self._typical @ sense)
            best = self._settle(command, words, drive, free, clamped)
            yield code.read(best[:, 0] + (imposed * fixed[code.owner])[:, 0])

            # One trial for each feature that has another value to offer, with its winner fatigued.
            choices = (code.membership @ (self._typical @ sense) > 1) * free
            fatigued = best * code.membership.toarray()[choices.nonzero()[0]].T
            for values in self._settle(command, words, drive + SILENT * fatigued, free, clamped).T:
                yield code.read(values + (imposed * fixed[code.owner])[:, 0])

    def _settle(
        self, command: Fillers, words: Sequence[Array], drive: Array, free: Array, clamped: Array
    ) -> Array:
        """Let activity circle between the `free` features' values and all the senses, and take the winners.

        Senses of the words that were heard excite their values. Rivals that wake up inhibit theirs, which
        moves the goal away from what another word would describe.
        """
        code, potentials = self._code, drive
        features = np.minimum(free + code.feature_units(clamped), 1)
        listening = [
            (slot, SILENT * (1 - slot.from_word @ heard))
            for i, (slot, heard) in enumerate(zip(self._slots, words, strict=True))
            if heard.any() and (command[0], i, command[i]) in self._together
        ]
        for _ in range(SETTLING_STEPS):
            rates = np.vstack([rates_of(potentials[pool]) for pool in code.pools.values()])
            values, feedback = clamped + rates * free[code.owner], np.zeros_like(drive)
            for slot, unheard in listening:
                senses = slot.potentials(values, features)
                feedback += slot.plain.down(rates_of(senses + unheard) - rates_of(senses), free)
            potentials = potentials + LEAK * (drive + CLARITY * feedback - potentials)
        settled: Array = code.settle(potentials) * free[code.owner]
        return settled


def _typical(sense: Sense, feature: str, value: str) -> bool:
    distribution = sense.distributions[feature]
    if isinstance(distribution, Multinomial):
        return value in distribution.typical
    return abs(float(value) - distribution.mean) <= TYPICAL * distribution.deviation


def _heard(sense: Sense, feature: str, value: str) -> bool:
    distribution = sense.distributions[feature]
    return not isinstance(distribution, Multinomial) or distribution.counts[value] > 0
