"""Asking a knowledge base questions."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from verbarm.errors import InputError
from verbarm.neural.shruti.attention import Attention
from verbarm.neural.shruti.circuits import Circuits
from verbarm.neural.shruti.knowledge import CERTAIN, IS_A, Knowledge, Literal, Some, not_among, spelt
from verbarm.neural.shruti.language import parse, parse_query
from verbarm.neural.shruti.network import MOST_PHASES, Activity
from verbarm.neural.shruti.reflex import Reading, Reflex
from verbarm.neural.shruti.scanning import read

PHASES = 7  # Entities that can be told apart at once.
INSTANCES = 3  # Banks of each relation.
MOST_INSTANCES = 30  # Each is a copy of the network.
LIKELY = 0.5  # A guess from taxon facts must be stronger than this to be an answer.
PRIMING = 0.5  # The share of the way to certainty by which priming raises a fact's weight.


@dataclass(frozen=True)
class Answer:
    """The response to a query."""

    answer: str  # yes, no or unknown
    strength: float = 0.0  # From 0 to 1000.
    bindings: dict[str, str] = field(default_factory=dict)  # The entity found for each variable.
    reason: str | None = None  # Why it is unknown, only a guess, or perhaps too weak.
    because: list[str] = field(default_factory=list)  # The rules and facts that support it.
    phases: list[str] = field(default_factory=list)  # What fired in each phase when the query was posed.
    cycles: int = 0  # From posing the query until the collector fired.
    reflexes: int = 0  # How often the network was run.
    reflex: Reflex | None = field(default=None, repr=False, compare=False)  # The first run.

    def table(self) -> dict[str, Any]:
        """The answer as JSON can hold it."""
        return {each.name: getattr(self, each.name) for each in fields(self) if each.repr}

    def __str__(self) -> str:
        bindings = "".join(f", {name} = {entity}" for name, entity in self.bindings.items())
        strength = f" (strength {self.strength:g}{bindings})" if self.strength else ""
        reason = f": {self.reason}" if self.reason else ""
        return "\n  ".join([f"{self.answer}{strength}{reason}", *self.because])

    def plot(self, path: str | PathLike[str]) -> Path:
        """Draw the network's activity, as in the paper's Figure 3, to a PNG, SVG or PDF file."""
        from verbarm.neural.shruti.plotting import plot

        if not self.reflex or not self.reflex.history:
            raise InputError(
                f"There is no activity to plot, since no relation was enabled. The answer is {self}"
            )
        return plot(self.reflex, self.answer, path)


class Reasoner:
    """A knowledge base as a network. It answers one query at a time.

    >>> Reasoner("forall(x) man(x) => mortal(x); man(Socrates);").ask("mortal(Socrates)").answer
    'yes'
    """

    def __init__(
        self, knowledge: str | Knowledge = "", *, phases: int = PHASES, instances: int = INSTANCES
    ) -> None:
        for what, count, most in (("phases", phases, MOST_PHASES), ("instances", instances, MOST_INSTANCES)):
            if not 1 <= count <= most:
                raise InputError(f"The number of {what} is from 1 to {most}, not {count}.")
        self.knowledge = parse(knowledge, "The knowledge") if isinstance(knowledge, str) else knowledge
        self._phases, self._instances = phases, instances

    @classmethod
    def load(cls, path: str | PathLike[str], *, phases: int = PHASES, instances: int = INSTANCES) -> Self:
        """The reasoner for a file."""
        reasoner = cls(phases=phases, instances=instances)
        reasoner.knowledge = parse(read(path), str(path))
        return reasoner

    @cached_property
    def circuits(self) -> Circuits:
        """The network, which is wired when it is first needed."""
        return Circuits(self.knowledge, self._instances)

    @cached_property
    def _activity(self) -> Activity:
        return Activity(self.circuits.network, self._phases)

    def tell(self, statements: str) -> None:
        """Add rules or facts. The whole network is wired again for the next query."""
        self.knowledge = parse(statements, "The knowledge", self.knowledge)
        for name in ("circuits", "_activity"):
            vars(self).pop(name, None)

    def ask(self, query: str | Literal, *, prime: Collection[str] = ()) -> Answer:
        """Answer a query. The facts about the entities in `prime` count for more while it lasts."""
        entities = self.knowledge.entities
        literal = parse_query(query, self.knowledge) if isinstance(query, str) else query
        primed = [spelt(name, entities) for name in ([prime] if isinstance(prime, str) else prime)]
        for name in primed:
            if name not in entities:
                raise InputError(not_among("entity to prime", name, entities))
        for term in literal.terms:
            if isinstance(term, str) and term not in entities and term not in self.knowledge.types:
                return Answer("unknown", reason=not_among("entity", term, entities))
        if literal.relation == IS_A:
            return self._classify(*map(str, literal.terms))
        attention = Attention(self.circuits, self._activity, primed)
        with self._priming(primed):
            answer = _decide(attention, literal, guessing=False)
            if not answer and self._has_taxa:
                answer = _decide(attention, literal, guessing=True)
        fillers = attention.first.fillers if attention.first else []
        return replace(
            answer or Answer("unknown", reason="nothing supports it or its denial"),
            phases=[each if isinstance(each, str) else f"{each}:{each.type}" for each in fillers],
            reflexes=attention.reflexes,
            reflex=attention.first,
        )

    @property
    def _has_taxa(self) -> bool:
        starts, node = self.circuits.network.starts, self.circuits.guessing
        return bool(starts[node + 1] > starts[node])

    def _classify(self, member: str, kind: str) -> Answer:
        circuits, activity = self.circuits, self._activity
        activity.reset()
        entity = circuits.entities.get(member)
        activity.drive(entity.sought if entity else circuits.types[member].all_sought, 1)
        while not activity.settled:
            activity.step()
            if activity.spikes[circuits.types[kind].all_sought]:
                return Answer("yes", CERTAIN, phases=[member], cycles=len(activity.history), reflexes=1)
        return Answer("unknown", reason="the type hierarchy does not say so", phases=[member], reflexes=1)

    @contextmanager
    def _priming(self, entities: Collection[str]) -> Iterator[None]:
        """Short-term potentiation of the links that leave the facts about these entities."""
        circuits, net = self.circuits, self.circuits.network
        links: list[int] = []
        for name in entities:
            for node in net.targets[net.gates == circuits.entities[name].sought].tolist():
                if circuits.in_first_bank(node) in circuits.facts:
                    links += range(net.starts[node], net.starts[node + 1])
        primed = np.array(links, np.int64)
        weights = net.weights[primed]
        net.weights[primed] = weights + PRIMING * (1 - weights)
        try:
            yield
        finally:
            net.weights[primed] = weights


def _decide(attention: Attention, query: Literal, *, guessing: bool) -> Answer | None:
    """The answer, or None if there is neither evidence nor an obstacle."""
    obstacles = []
    for word, literal in (("yes", query), ("no", query.denial())):
        belief = attention.belief(literal, guessing)
        if belief.reading.level:
            answer = _affirmed(word, literal, belief.reading)
            if not guessing:
                return answer
            if belief.reading.level > LIKELY:
                return replace(answer, reason="a guess from taxon facts")
            return replace(answer, answer="unknown", reason=f"taxon facts lean to {word}, but only weakly")
        obstacles += [belief.obstacle] if belief.obstacle else []
    return Answer("unknown", reason=". Also, ".join(dict.fromkeys(obstacles))) if obstacles else None


def _affirmed(word: str, literal: Literal, reading: Reading) -> Answer:
    pairs = zip(literal.terms, reading.premises[0].terms, strict=True)
    return Answer(
        word,
        float(f"{CERTAIN * reading.level:.6g}"),
        {term.name: str(filler) for term, filler in pairs if isinstance(term, Some)},
        reason=reading.limit and f"it may be stronger, but {reading.limit}",
        because=list(dict.fromkeys(map(str, reading.because))),
        cycles=reading.cycles,
    )


def reason(
    file: str | PathLike[str],
    query: str,
    *,
    plot: str | PathLike[str] | None = None,
    prime: Collection[str] = (),
    phases: int = PHASES,
    instances: int = INSTANCES,
) -> Answer:
    """Answer a query about the knowledge base in a file. For many queries, keep a `Reasoner`."""
    answer = Reasoner.load(file, phases=phases, instances=instances).ask(query, prime=prime)
    if plot:
        answer.plot(plot)
    return answer
