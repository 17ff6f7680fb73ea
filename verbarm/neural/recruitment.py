"""Learning word senses by recruitment (Bailey 1997, §6.4.2): one example at a time."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from verbarm.errors import InputError
from verbarm.neural.circuit import Array
from verbarm.neural.competition import SILENT, rates_of, step, winners
from verbarm.neural.place_code import PlaceCode
from verbarm.neural.words import TriangleLexicon
from verbarm_lexicon import Contrast, Lexicon, Parameters
from verbarm_lexicon.corpus import Corpus, Example
from verbarm_lexicon.features import COUNT, infer_features
from verbarm_lexicon.layout import lay_out
from verbarm_lexicon.settings import Settings
from verbarm_lexicon.slots import Estimates, Slot
from verbarm_lexicon.storage import Contents

MOST_PASSES = 100
FREE_UNITS = 8  # In a slot's pool. Each that is recruited is replaced.
FREE_NOISE = 0.05  # The spread of a free unit's weights, as a share of their mean.
RESTING = 0.15  # Examples' worth of weight on a link that has never been strengthened.
ANCHOR_RESTING = 0.01  # The same for the anchor's values, so that a sense keeps to one x-schema.
EAGERNESS = 1.0  # Examples' worth of excitability in a free unit.
VIGILANCE = 3.0  # Added to a free unit's potential when a rival word would have won.
CONTRAST_RATE = 0.25  # Nats by which an error moves a weight. More, and one odd example undoes many.
GAIN = 0.3  # On the Hebbian weights in labelling. Features overlap, so at 1 their evidence counts twice.
MARGIN = (
    2.0  # Nats by which a word must win before contrast stops. With none, rare words stay on a knife edge.
)
RELUCTANCE = 5.0  # Taken from it for a new word, whose first sense is too narrow to judge what is novel.
NEW_WORD = 10  # Examples of a word after which half of that is left.
PATIENCE = 1  # Steps after which a competition is a protracted struggle.
PARTLY_ACTIVE = 0.2  # The rate of a unit that is still in the struggle.
CONSOLIDATED = 5  # Examples after which a sense is too strong to be released by a struggle with its like.


class Pool:
    """One slot's triangle units, free and recruited. Each has a row of weights from the value units.

    A weight is its resting strength plus the times that both its ends were active. A subsidiary unit gives
    the logarithm of the active weight's share of its own.
    """

    def __init__(self, code: PlaceCode, anchor: str | None, rng: np.random.Generator) -> None:
        self._code, self._rng = code, rng
        self._resting = np.array([ANCHOR_RESTING if name == anchor else RESTING for name, _ in code.units])
        self._siblings = 1.0 * np.equal.outer(code.owner, code.owner)  # The values of one feature.
        self._words = np.full(FREE_UNITS, -1)  # The word unit that each is bound to, or -1 if it is free.
        self._uses = np.zeros(FREE_UNITS)
        self._weights = np.array([self._free() for _ in range(FREE_UNITS)])
        self._contrast = np.zeros_like(self._weights)  # Added to the Hebbian weights in labelling (§6.5).
        self.cases: Counter[int] = Counter()

    def hear(self, word: int, values: Array) -> None:
        """Adapt to a word unit and value units that are active together."""
        free, own = self._words < 0, self._words == word
        potentials = self._potentials(values)
        mistaken = not (winners(self._contrasting(word, values, potentials)[:, None])[:, 0] @ own)
        reluctance = RELUCTANCE * NEW_WORD / (NEW_WORD + own @ self._uses)
        potentials += (VIGILANCE * mistaken - reluctance) * free + SILENT * ~(free | own)

        rates = rates_of(potentials)
        for _ in range(PATIENCE):
            rates = step(rates)
        struggling = own & (rates >= PARTLY_ACTIVE)
        winner = winners(potentials[:, None])[:, 0] > 0
        if struggling.sum() > 1 and (self._uses[struggling] >= CONSOLIDATED).sum() < 2:
            # Case 3. The rivals' weights reach the recruit through the value units, and they are released.
            echo, uses = struggling @ (self._weights - self._resting), struggling @ self._uses
            self._recruit(
                winners((potentials + SILENT * ~free)[:, None])[:, 0] > 0, word, values + echo, uses + 1
            )
            kept = np.append(~struggling, True)
            self._words, self._uses, self._weights = self._words[kept], self._uses[kept], self._weights[kept]
            self._contrast = self._contrast[kept]
            self.cases[3] += 1
        elif winner @ free:
            self._recruit(winner, word, values, 1)
            self.cases[2] += 1
        else:  # Case 1: Hebb's rule.
            self._weights[winner] += values
            self._uses[winner] += 1
            self.cases[1] += 1

    def hear_again(self, words: NDArray[np.intp], values: Array) -> None:
        """Examples that have been heard before are not counted twice, but still sharpen the contrast."""
        for example in zip(words, values, self._potentials(values), strict=True):
            self._contrasting(*example)

    def slot(self, name: str, words: Sequence[str]) -> Slot:
        """The recruited units, read out as senses."""
        order = [i for i in np.lexsort((-self._uses, self._words)) if self._words[i] >= 0]
        uses, weights, features = self._uses[order], self._weights[order], self._code.features
        numbers = self._words[order].tolist()
        names = [(words[number], i - numbers.index(number) + 1) for i, number in enumerate(numbers)]
        none = np.empty((len(order), 0))
        rows = np.column_stack([uses, weights - self._resting])
        estimates = Estimates(uses, self._shares(weights), none, none)
        tuned = GAIN * estimates.weights(features)
        tuned[:, features.value_columns] += self._contrast[order]
        contrasts = (
            Contrast(row[COUNT], {feature: row[columns] for feature, columns in features.columns.items()})
            for row in tuned.tolist()
        )
        senses = zip(estimates.senses(features, rows, names), contrasts, strict=True)
        return Slot(name, features, (replace(sense, contrast=contrast) for sense, contrast in senses))

    def _potentials(self, values: Array) -> Array:
        bias = np.log(np.where(self._words < 0, EAGERNESS, self._uses))
        potentials: Array = values @ np.log(self._shares(self._weights)).T + bias
        return potentials

    def _contrasting(self, word: int, values: Array, potentials: Array) -> Array:
        """The potentials that would label the example. Contrastive Hebbian learning then corrects them.

        A weight moves by its unit's rate when the word is heard, less its rate when it is not.
        """
        guess: Array = GAIN * potentials + self._contrast @ values + SILENT * (self._words < 0)
        if (own := self._words == word).any():
            error = rates_of(guess + SILENT * ~own) - rates_of(guess - MARGIN * own)
            self._contrast += CONTRAST_RATE * np.outer(error, values)
        return guess

    def _shares(self, weights: Array) -> Array:
        shares: Array = weights / (weights @ self._siblings)
        return shares

    def _free(self) -> Array:
        weights: Array = self._resting * np.exp(self._rng.normal(0, FREE_NOISE, len(self._resting)))
        return weights

    def _recruit(self, unit: NDArray[np.bool_], word: int, values: Array, uses: float) -> None:
        """The unit's weights become a copy of the value units' activity, and a free unit joins the pool."""
        self._words[unit], self._uses[unit], self._weights[unit] = word, uses, self._resting + values
        self._words, self._uses = np.append(self._words, -1), np.append(self._uses, 0)
        self._weights = np.vstack([self._weights, self._free()])
        self._contrast = np.vstack([self._contrast, np.zeros_like(values)])


def recruit(
    examples: Iterable[Example], *, like: Lexicon | None = None, passes: int = 10, seed: int = 0
) -> TriangleLexicon:
    """Learn from (f-struct, label) pairs, heard `passes` times. `seed` draws the free units' weights.

    Of `like`, only the options that `learn` was given are used: the world-state features, slots and spelling.

    >>> recruit([({"dir": "away"}, "push"), ({"dir": "toward"}, "pull")]).label({"dir": "toward"})
    'pull'
    """
    if not 1 <= passes <= MOST_PASSES:
        raise InputError(f"Recruitment makes from 1 to {MOST_PASSES} passes, not {passes}.")
    settings = (
        replace(like.settings, method="default") if like else Settings("default", Parameters(), "schema", " ")
    )
    corpus = Corpus().extended(examples)
    columns = {name: column for name, column in corpus.columns.items() if name not in settings.measured}
    features = infer_features(columns, settings.values, settings.world, settings.measured)
    if features.continuous:
        raise InputError(
            f'Recruitment takes only discrete features, and "{features.continuous[0].name}" is a number.'
        )
    order = [number for lesson in corpus.lessons for number in lesson]
    layout = lay_out(Counter(corpus.labels[number] for number in order), settings, lambda *_: None)
    code, rng, slots = PlaceCode(features), np.random.default_rng(seed), []
    values = code.activate(features.encode_columns(columns, len(corpus.records))).T
    for i, name in enumerate(layout.names):
        words, numbers = np.unique([layout.fillers[label][i] for label in corpus.labels], return_inverse=True)
        pool = Pool(code, settings.anchor, rng)
        for number in order:
            pool.hear(numbers[number], values[number])
        for _ in range(passes - 1):
            pool.hear_again(numbers[order], values[order])
        slots.append(pool.slot(name, words.tolist()))
    return TriangleLexicon(Lexicon(Contents(settings, corpus, features, layout, slots)))
