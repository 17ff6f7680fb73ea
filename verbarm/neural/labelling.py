"""Labelling by winner-take-all (Bailey 1997, §5.4.4), wired for either of the learner's methods."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from verbarm.neural.circuit import Array
from verbarm.neural.competition import SILENT, rates_of, winners
from verbarm.neural.place_code import PlaceCode
from verbarm.neural.triangles import SlotUnits, links
from verbarm_lexicon import Parameters
from verbarm_lexicon.features import Examples
from verbarm_lexicon.labelling import INCOMPLETE_SHARE, NEW_WORD
from verbarm_lexicon.slots import TINY
from verbarm_lexicon.words import EMPTY, Fillers


def _said(slots: Sequence[SlotUnits], words: Sequence[Array]) -> list[Fillers]:
    """For each trial, the active word unit of each slot."""
    by_slot = [
        [slot.words[column.nonzero()[0][0]] if column.any() else EMPTY for column in active.T]
        for slot, active in zip(slots, words, strict=True)
    ]
    return list(zip(*by_slot, strict=True))


class SummingLabeller:
    """The default method. Word units sum their senses, and a unit for each label heard binds its words."""

    def __init__(
        self,
        code: PlaceCode,
        slots: Sequence[SlotUnits],
        labels: Mapping[Fillers, int],
        heard: Examples,
        anchor: str | None,
    ) -> None:
        self._code, self._slots = code, slots
        self._to_labels = [
            links([slot.words.index(label[i]) for label in labels], len(slot.words))
            for i, slot in enumerate(slots)
        ]
        once = sum(count == 1 for count in labels.values())
        self._new_label_bias = math.log((1 + once) / (1 + sum(labels.values())))
        self._whole_threshold = np.quantile(
            code.features.set_count(heard.rows), INCOMPLETE_SHARE, weights=heard.counts, method="inverted_cdf"
        )
        # The unit for "no word fits" is a sense without examples. An anchor never met excites it at once.
        self._no_word_bias = math.log(NEW_WORD / heard.counts.sum())
        self._to_no_word = -np.log(np.bincount(code.owner))[code.owner]
        for number in code.features.continuous:
            z = code.tuning[code.pools[number.name], code.features.columns[number.name]][:, 1]
            self._to_no_word[code.pools[number.name]] = -np.log(np.pi * number.scale * (1 + z * z))
        if anchor in [feature.name for feature in code.features.discrete]:
            unheard = heard.rows[:, code.features.columns[str(anchor)]].sum(axis=0) == 0
            self._to_no_word[code.pools[str(anchor)]] -= SILENT * unheard

    def label(self, values: Array, *, forced: bool) -> list[Fillers]:
        """Each trial's words. If no word fits, the verb is empty."""
        features = self._code.feature_units(values)
        whole = (features.sum(axis=0) >= self._whole_threshold).astype(np.float64)
        words = [
            np.log(slot.to_word @ rates_of(slot.potentials(values, features, whole)) + TINY)
            for slot in self._slots
        ]
        # Each slot's own winner feeds a unit for "a new label", which competes with the labels heard.
        free = [winners(each) for each in words]
        new = self._new_label_bias + sum(
            (won * each).sum(axis=0) for won, each in zip(free, words, strict=True)
        )
        heard = sum(to_labels @ each for to_labels, each in zip(self._to_labels, words, strict=True))
        label = winners(np.vstack([new, heard]))
        said = [
            label[0] * won + to_labels.T @ label[1:]
            for won, to_labels in zip(free, self._to_labels, strict=True)
        ]
        if not forced:
            no_word = self._no_word_bias + self._to_no_word @ values
            rates = rates_of(np.vstack([no_word, self._slots[0].potentials(values, features)]))
            said[0] = said[0] * (rates[0] <= 0.5)
        return _said(self._slots, said)


class ExplainingLabeller:
    """The thesis's method (§7.2.1). All senses compete, with a unit whose potential is MinLabel.

    The winner turns on its word, shuts its slot and inhibits the values that it explains. The rest then
    compete again, until the MinLabel unit wins.
    """

    def __init__(self, code: PlaceCode, slots: Sequence[SlotUnits], parameters: Parameters) -> None:
        self._code, self._slots = code, slots
        self._floor = math.log(parameters.min_label) if parameters.min_label else SILENT / 2
        self._edges = np.cumsum([1, *(len(slot.senses) for slot in slots)])[:-1]
        least = math.log(parameters.min_explain) if parameters.min_explain else SILENT
        everything = np.ones((len(code.pools), 1))
        self._explains = [
            csr_array(1.0 * (slot.plain.down(np.eye(len(slot.senses)), everything) > least)) for slot in slots
        ]

    def label(self, values: Array, *, forced: bool) -> list[Fillers]:
        """Each trial's words. If no word fits, the verb is empty."""
        trials, given = values.shape[1], values
        features = self._code.feature_units(values)
        said = [np.zeros((len(slot.words), trials)) for slot in self._slots]
        for _ in self._slots:
            potentials = [
                slot.potentials(values, features) + SILENT * words.sum(axis=0)
                for slot, words in zip(self._slots, said, strict=True)
            ]
            _, *won = np.split(winners(np.vstack([np.full(trials, self._floor), *potentials])), self._edges)
            for slot, words, explains, primaries in zip(self._slots, said, self._explains, won, strict=True):
                words += slot.to_word @ primaries
                values = np.maximum(values - explains @ primaries, 0)
        if forced:
            verbs = self._slots[0]
            said[0] += (1 - said[0].sum(axis=0)) * (
                verbs.to_word @ winners(verbs.potentials(given, features))
            )
        return _said(self._slots, said)
