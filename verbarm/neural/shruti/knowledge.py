"""What a knowledge base holds: rules, facts and a type hierarchy (§2.2)."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from verbarm.errors import LONGEST_QUOTE

THING = "Thing"  # The type of every entity.
IS_A = "is-a"
CERTAIN = 1000  # Weights run from 0 to this.
MOST_SUGGESTED = 2000  # Names searched for a near miss.


@dataclass(frozen=True, slots=True)
class Every:
    """A universal variable. In a query it stands for a member of the type of which nothing more is known."""

    name: str
    type: str = THING

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class Some:
    """An existential variable. `asker` is the instance of a rule that seeks its filler, if not the query."""

    name: str
    type: str = THING
    asker: Hashable = None

    def __str__(self) -> str:
        return self.name


Term = str | Every | Some  # A string is an entity.


class Literal(NamedTuple):
    """An instance of a relation, or its negation."""

    relation: str
    terms: tuple[Term, ...]
    positive: bool = True

    def __str__(self) -> str:
        return f"{'' if self.positive else '~'}{self.relation}({', '.join(map(str, self.terms))})"

    def denial(self) -> "Literal":
        """What makes it false: the other sign, and the other quantifier."""
        terms = tuple(
            term
            if isinstance(term, str)
            else (Some if isinstance(term, Every) else Every)(term.name, term.type)
            for term in self.terms
        )
        return Literal(self.relation, terms, not self.positive)


class Fact(NamedTuple):
    """An episodic fact."""

    literal: Literal
    strength: int = CERTAIN

    def __str__(self) -> str:
        return f"{self.literal} [{self.strength}]"


class Rule(NamedTuple):
    """With no antecedents, it is a fact about whole types: a universal one, or a taxon fact."""

    antecedents: tuple[Literal, ...]
    consequents: tuple[Literal, ...]
    backward: int = CERTAIN  # How well the antecedents explain the consequents.
    forward: int = CERTAIN  # How well they predict them.
    taxon: bool = False

    def __str__(self) -> str:
        if self.antecedents:
            sides = (" & ".join(map(str, side)) for side in (self.antecedents, self.consequents))
            return f"{' => '.join(sides)} [{self.backward},{self.forward}]"
        literal = self.consequents[0]
        word = "a" if self.taxon else "every"
        terms = tuple(term if isinstance(term, str) else f"{word}-{term.type}" for term in literal.terms)
        return f"{literal._replace(terms=terms)} [{self.forward}]"


@dataclass
class Knowledge:
    """A knowledge base. `entities` and `types` are sets that keep their order."""

    rules: list[Rule] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    is_a: list[tuple[str, str]] = field(default_factory=list)
    arities: dict[str, int] = field(default_factory=dict)
    entities: dict[str, None] = field(default_factory=dict)
    types: dict[str, None] = field(default_factory=lambda: {THING: None})

    def add(self, statement: Fact | Rule) -> None:
        """Take in a statement, with the names that it uses."""
        if isinstance(statement, Fact):
            self.facts.append(statement)
            literals: tuple[Literal, ...] = (statement.literal,)
        else:
            self.rules.append(statement)
            literals = statement.antecedents + statement.consequents
        for literal in literals:
            self.arities[literal.relation] = len(literal.terms)
            for term in literal.terms:
                if isinstance(term, str):
                    self.entities[term] = None
                else:
                    self.types[term.type] = None

    def classify(self, member: str, kind: str) -> None:
        """Take in is-a(member, kind). The member is an entity unless it is already known as a type."""
        self.is_a.append((member, kind))
        self.types[kind] = None
        if member not in self.types:
            self.entities[member] = None

    def copy(self) -> "Knowledge":
        """One that can be added to without changing this."""
        return Knowledge(**{name: value.copy() for name, value in vars(self).items()})


def spelt(name: str, names: dict[str, None]) -> str:
    """The name as `names` has it, if it is there in another letter case alone."""
    if name in names:
        return name
    return next((each for each in names if each.casefold() == name.casefold()), name)


def not_among(what: str, name: str, names: Iterable[str]) -> str:
    """A message for an unknown name. A knowledge base may have too many to list."""
    nearest = get_close_matches(name[:LONGEST_QUOTE], list(islice(names, MOST_SUGGESTED)), n=1)
    return f'Unknown {what} "{name[:LONGEST_QUOTE]}".' + (f' Did you mean "{nearest[0]}"?' if nearest else "")
