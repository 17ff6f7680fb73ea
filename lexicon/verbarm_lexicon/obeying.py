"""Obeying: from a command and a world state to a goal (Bailey 1997, §5.3.2 and §7.2.1)."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from .errors import unknown
from .features import COUNT, Array, Features, FStruct
from .modifiers import Coding
from .senses import Gaussian, Multinomial, Sense
from .slots import Slot
from .words import EMPTY, Fillers

Goal = dict[str, str]

CLARITY = 5.0  # The weight of log P(word | x): being unmistakable matters more than being typical.
WORLD_WEIGHT = 5.0  # On log P(world | sense). As large as CLARITY, or a clear but unsuitable sense wins.
MAX_SENSES = 5  # Of the verb: those that suit the command and the world state best.
GOALS_PER_SENSE = 256  # The most typical combinations of values are scored, and the rest never built.
BEST_OFFERED = 32  # Of a sense's goals, those offered to `allow` besides the best with each value.
UNHEARD = 0.1  # Examples credited to a sense for a modifier's value that it never had.


class Command:
    """A parsed command with the slots that give it meaning.

    `labels` counts the labels heard, and `codings` has what the modifier in each slot codes for.
    """

    def __init__(
        self,
        fillers: Fillers,
        features: Features,
        slots: Sequence[Slot],
        labels: Mapping[Fillers, int],
        codings: Mapping[int, Sequence[Coding]],
    ) -> None:
        self._fillers, self._features, self._slots, self._labels = fillers, features, slots, labels
        self._senses = slots[0].senses_of(fillers[0])
        self._weights = slots[0].weights_of(fillers[0])
        self._modifiers = [(slot, word) for slot, word in zip(slots, fillers, strict=True) if word][1:]
        self._codings = [coding for own in codings.values() for coding in own]
        self.imposed = {slot: own[0] for slot, own in codings.items() if own}
        clearest = sorted(self.imposed.values(), key=lambda coding: coding.gap)
        self._overrides = {coding.feature: coding.value for coding in clearest}

    def fit(self, world: FStruct) -> float:
        """log P(world state | command)."""
        row = encode_world(world, self._features)
        return float(np.logaddexp.reduce(self._sense_priors() + self._suitability(row)))

    def obey(self, world: FStruct, allow: Callable[[Goal], bool] | None) -> Goal:
        """The best goal that `allow` accepts, or else the best of all."""
        goals = self._ranked_goals(encode_world(world, self._features))
        best = next(goals)
        if allow is None or allow(dict(best)):
            return best
        return next((goal for goal in goals if allow(dict(goal))), best)

    def _suitability(self, world: Array) -> Array:
        """log P(world state | sense), for each sense of the verb."""
        return self._weights @ world - self._weights[:, COUNT]

    def _sense_priors(self) -> Array:
        """log P(sense | command): the share of the verb's examples that the modifiers also describe."""
        counts = np.array([sense.count for sense in self._senses], dtype=np.float64)
        for name, value in self._overrides.items():
            counts *= [(_count(sense, name, value) + UNHEARD) / sense.count for sense in self._senses]
        priors: Array = np.log(counts / counts.sum())
        return priors

    def _ranked_goals(self, world: Array) -> Iterator[Goal]:
        """A modest number of goals, best first. Each is drawn from one sense of the verb."""
        world = self._heard_part(world)
        suitability = WORLD_WEIGHT * self._suitability(world)
        offers: list[tuple[float, dict[str, list[str]], NDArray[np.intp]]] = []
        for i in np.argsort(-(self._sense_priors() + suitability), kind="stable")[:MAX_SENSES]:
            options = self._options(self._senses[i])
            choices, rows = _most_typical(options, self._weights[i], world, self._features)
            scores = rows @ self._weights[i] + suitability[i] + CLARITY * self._clarity(rows)
            order = np.argsort(-scores, kind="stable")
            offers += [(scores[j], options, choices[j]) for j in order[_varied(choices[order])]]
        for _, options, choice in sorted(offers, key=lambda offer: -offer[0]):
            yield {name: values[k] for (name, values), k in zip(options.items(), choice, strict=True)}

    def _heard_part(self, world: Array) -> Array:
        """The world state without values that the verb never had: they would favour its vaguest sense."""
        row = world.copy()
        for feature in self._features.discrete:
            heard = [
                any(_count(sense, feature.name, value) for sense in self._senses) for value in feature.values
            ]
            row[self._features.columns[feature.name]] *= heard
        return row

    def _options(self, sense: Sense) -> dict[str, list[str]]:
        """The values that a goal from this sense may give each motor feature."""
        options = {}
        for name in self._features.motor:
            distribution = sense.distributions[name]
            if name in self._overrides and distribution.count:
                options[name] = [self._overrides[name]]
            elif sense.sets(name):
                coded = [coding.value for coding in self._codings if coding.feature == name]
                options[name] = list(dict.fromkeys(distribution.typical + coded))
                if isinstance(distribution, Gaussian):
                    others = [other for slot, word in self._modifiers for other in slot.senses_of(word)]
                    options[name] += [other.distributions[name].mode for other in others if other.sets(name)]
        return options

    def _clarity(self, rows: Array) -> Array:
        """log P(a speaker would say the command | f-struct)."""
        clarity = np.zeros(len(rows))
        for i, (slot, filler) in enumerate(zip(self._slots, self._fillers, strict=True)):
            credit = np.array([other == filler for other in slot.fillers], dtype=np.float64)
            if filler == EMPTY or i in self.imposed:
                # Such a slot weighs as much as the verb was heard that way. "Push" excludes "push left", but
                # a verb that always had a direction may take any; and "gently", if never heard with "lift",
                # sets the force without making the lift look like the verbs that it was heard with.
                together = (self._fillers[0], filler)
                heard = sum(n for label, n in self._labels.items() if (label[0], label[i]) == together)
                credit = np.maximum(credit, 1 / (1 + heard))
            clarity += np.log(slot.posteriors(rows) @ credit)
        return clarity


def encode_world(world: FStruct, features: Features) -> Array:
    """The row of a world state. Refuses motor features."""
    for name, value in world.items():
        if value is not None and name not in (*features.world, *features.measured):
            raise unknown("world-state feature", name, features.world)
    row: Array = features.encode([world])[0]
    return row


def _most_typical(
    options: Mapping[str, list[str]], weights: Array, world: Array, features: Features
) -> tuple[NDArray[np.intp], Array]:
    """A sense's likeliest goals, as indices into `options` and as rows that include the world state.

    Features are independent within a sense, so pruning after each feature loses none of the likeliest.
    """
    choices, scores = np.zeros((1, 0), dtype=np.intp), np.zeros(1)
    blocks = {name: features.by_name[name].encode(values) for name, values in options.items()}
    for name, block in blocks.items():
        extended = np.add.outer(scores, block @ weights[features.columns[name]]).ravel()
        best = np.argsort(-extended, kind="stable")[:GOALS_PER_SENSE]
        previous, value = np.divmod(best, len(block))
        choices, scores = np.column_stack([choices[previous], value]), extended[best]
    rows = np.tile(world, (len(choices), 1))
    for (name, block), chosen in zip(blocks.items(), choices.T, strict=True):
        rows[:, features.columns[name]] = block[chosen]
    return choices, rows


def _varied(choices: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Which of a sense's ranked goals to offer: the best few, and the best with each value."""
    offered = np.arange(len(choices)) < BEST_OFFERED
    for column in choices.T:
        offered[np.unique(column, return_index=True)[1]] = True
    return offered


def _count(sense: Sense, name: str, value: str) -> int:
    distribution = sense.distributions[name]
    return distribution.counts[value] if isinstance(distribution, Multinomial) else 0
