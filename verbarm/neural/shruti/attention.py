"""What one reflex cannot settle alone: which entity fills a phase, and whether a premise is contradicted.

Every entity of a type fires in the phase of an existential variable, so two facts can match it with different
entities. Attention therefore poses the query again with one candidate at a time. It draws no inference.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

from verbarm.neural.shruti.circuits import Circuits
from verbarm.neural.shruti.knowledge import CERTAIN, Literal, Some
from verbarm.neural.shruti.network import Activity
from verbarm.neural.shruti.reflex import Reading, Reflex

MOST_REFLEXES = 500  # For one query. The search is exponential at worst.
COMPARABLE = 0.5  # The share of a belief's strength at which its denial contradicts it.


@dataclass(frozen=True)
class Belief:
    """A collector's reading with no variable left in it and no premise in doubt; or why there is none."""

    reading: Reading
    obstacle: str | None = None


class Attention:
    """The reflexes that one query takes."""

    def __init__(self, circuits: Circuits, activity: Activity, primed: Collection[str] = ()) -> None:
        self._circuits, self._activity, self._primed = circuits, activity, primed
        self._readings: dict[object, dict[bool, Reading]] = {}
        self.first: Reflex | None = None

    @property
    def reflexes(self) -> int:
        """How often a query has been posed."""
        return len(self._readings)

    def belief(self, literal: Literal, guessing: bool) -> Belief:
        """The strongest support that rests on nothing contradicted."""
        doubted: dict[Literal, str] = {}
        while True:
            reading = self._support(literal, frozenset(doubted), guessing)
            if not reading.level:
                if doubted and reading.limit:
                    other = f"other support could not be sought, since {reading.limit}"
                    return Belief(reading, f"{next(iter(doubted.values()))}; and {other}")
                return Belief(reading, next(iter(doubted.values()), reading.limit))
            doubts = {each: why for each in reading.premises if (why := self._doubt(each, guessing))}
            if not doubts:
                return Belief(reading)
            doubted |= doubts

    def _doubt(self, premise: Literal, guessing: bool) -> str | None:
        if (premise.relation, not premise.positive) not in self._circuits.concluded:
            return None
        if guessing and self._support(premise, frozenset(), False).level:
            guessing = False  # What is known is not put in doubt by what is usual.
        against = self._support(premise.denial(), frozenset(), guessing)
        if not against.level and not against.limit:
            return None
        level = self._support(premise, frozenset(), guessing).level
        if against.level and against.level >= COMPARABLE * level:
            sides = [(premise, level), (against.premises[0], against.level)]
            sides.sort(key=lambda side: not side[0].positive)
            return "contradiction: " + " against ".join(f"{each} [{CERTAIN * x:.4g}]" for each, x in sides)
        if against.limit and against.ceiling >= COMPARABLE * level:
            return f"a denial of {premise} could not be ruled out, since {against.limit}"
        return None

    def _support(self, literal: Literal, doubted: frozenset[Literal], guessing: bool) -> Reading:
        """Branch and bound: a reading with a variable in it is at least as strong as any choice for it."""
        best, ceiling, limit = Reading(), 0.0, None
        agenda: list[tuple[float, dict[Some, str]]] = [(1.0, {})]
        while agenda:
            bound, choices = agenda.pop()
            if bound <= best.level:
                continue
            reading = self._pose(literal, choices, doubted, guessing)
            if reading is None:
                ceiling = max(ceiling, bound)
                limit = f"the limit of {MOST_REFLEXES} tries at fillers for the variables was reached"
                continue
            if reading.ceiling > ceiling:
                ceiling, limit = reading.ceiling, reading.limit
            if reading.undecided:
                names = sorted(reading.candidates, key=lambda name: name not in self._primed)
                agenda += [(reading.level, choices | {reading.undecided: name}) for name in reversed(names)]
            elif reading.level > best.level:
                best = reading
        return replace(best, ceiling=ceiling, limit=limit if ceiling > best.level else None)

    def _pose(
        self, literal: Literal, choices: dict[Some, str], doubted: frozenset[Literal], guessing: bool
    ) -> Reading | None:
        key = (literal.relation, literal.terms, frozenset(choices.items()), doubted, guessing)
        if key not in self._readings:
            if self.reflexes == MOST_REFLEXES:
                return None
            reflex = Reflex(self._circuits, self._activity, literal, choices, doubted, guessing)
            self._readings[key], self.first = reflex.readings, self.first or reflex
        return self._readings[key][literal.positive]
