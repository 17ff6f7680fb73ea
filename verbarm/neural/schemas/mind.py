"""Where x-schemas meet the reasoner (§3.4): what is seen now, what is known, and what has been done."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from verbarm.neural.shruti.knowledge import CERTAIN, Every, Fact, Knowledge, Literal, Rule
from verbarm.neural.shruti.language import parse
from verbarm.neural.shruti.reasoner import Reasoner

SEEN = {"at": 2, "loose": 1, "bare": 1, "above": 2, "holding": 1}  # The relations of `Eyes.facts`.
COMMON_SENSE = """
forall(x, y) above(y, x) & bare(y) => top(x, y);
forall(x, y, z) above(y, x) & above(z, y) & bare(z) => top(x, z);
"""
NOT_REMEMBERED = 900  # The strength of the taxon fact that what is not remembered was not done.


class Eyes(Protocol):
    """What x-schemas need of a scene, beside a `Body`."""

    def facts(self) -> Sequence[Literal]:
        """What is seen now."""

    def attend(self, filler: str) -> None:
        """Make an object, or the one at a place, the subject of the body's percepts and synergies."""

    def mass(self) -> float:
        """The attended object's, in kilograms."""


def common_sense() -> Knowledge:
    """What is known of any scene."""
    return parse(COMMON_SENSE, "Common sense", Knowledge(arities=dict(SEEN)))


class Mind:
    """Lasts from one x-schema to the next. `deeds` are the relations that x-schemas assert, with arities."""

    def __init__(self, eyes: Eyes, knowledge: Knowledge, deeds: Iterable[tuple[str, int]]) -> None:
        self.eyes, self.memory = eyes, list[Literal]()
        self._knowledge = knowledge.copy()
        for relation, arity in deeds:
            denial = Literal(relation, tuple(Every(f"x{n}") for n in range(arity)), positive=False)
            self._knowledge.add(Rule((), (denial,), CERTAIN, NOT_REMEMBERED, taxon=True))
        self._facts: list[Literal] | None = None

    @property
    def reasoner(self) -> Reasoner:
        """The network for the scene as it is now. It is wired again whenever a fact has changed."""
        facts = [*self.eyes.facts(), *self.memory]
        if facts != self._facts:
            knowledge = self._knowledge.copy()
            for literal in facts:
                knowledge.add(Fact(literal))
            self._facts, self._reasoner = facts, Reasoner(knowledge)
        return self._reasoner
