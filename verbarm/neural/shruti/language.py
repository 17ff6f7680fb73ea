"""The syntax of knowledge bases and queries, after §2.2 and §2.3."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from verbarm.neural.shruti.knowledge import (
    CERTAIN,
    IS_A,
    THING,
    Every,
    Fact,
    Knowledge,
    Literal,
    Rule,
    Some,
    Term,
    not_among,
    spelt,
)
from verbarm.neural.shruti.scanning import Scanner

MOST_PARTS = 30  # Arguments of a relation, and literals on a side of a rule.
_AND, _NOT = ("&", ",", "^", "∧", "and"), ("~", "!", "-", "−", "¬", "not")
_LIKE_A_VARIABLE = re.compile(r"[u-z]\d*", re.IGNORECASE)

_WEIGHT = re.compile(r"0|[1-9][0-9]{0,3}")  # No leading zero, so that [1,000] is not taken for two weights.


class _Name(NamedTuple):
    """An argument or a variable as it is written: `x` or `x:Type`."""

    name: str
    type: str | None
    at: int


class _Atom(NamedTuple):
    relation: str
    arguments: list[_Name]
    positive: bool
    at: int


class _Statement(NamedTuple):
    quantifier: type[Every] | type[Some] | None
    variables: list[_Name]
    antecedents: list[_Atom]
    consequents: list[_Atom]
    weights: list[int]


def parse(text: str, source: str, known: Knowledge | None = None) -> Knowledge:
    """The knowledge in a text, added to a copy of what is already `known`."""
    reader = _Reader(Scanner(text, source), known.copy() if known else Knowledge())
    statements = []
    while reader.scanner.token:
        statements.append(reader.statement())
    reader.learn(statements)
    return reader.knowledge


def parse_query(text: str, knowledge: Knowledge) -> Literal:
    """A query, whose relation and types the knowledge base must have."""
    return _Reader(Scanner(text, "The query"), knowledge).query()


class _Reader:
    def __init__(self, scanner: Scanner, knowledge: Knowledge) -> None:
        self.scanner, self.knowledge = scanner, knowledge

    def statement(self) -> _Statement:
        scanner = self.scanner
        quantifier, variables = self._quantified()
        antecedents, consequents = [], self._conjunction()
        if scanner.take("=>", "⇒"):
            antecedents, consequents = consequents, self._conjunction()
        weights, at = [], scanner.at
        if scanner.take("["):
            weights = scanner.listed(self._weight)
            scanner.expect("]")
        if len(weights) > 1 + bool(antecedents):
            raise scanner.error("A fact has one weight, and a rule has two.", at)
        scanner.expect(";")
        return _Statement(quantifier, variables, antecedents, consequents, weights or [CERTAIN])

    def _quantified(self) -> tuple[type[Every] | type[Some] | None, list[_Name]]:
        scanner = self.scanner
        quantifier = Every if scanner.take("forall", "∀") else Some if scanner.take("exists", "∃") else None
        if not quantifier:
            return None, []
        bracketed = scanner.take("(")
        variables = scanner.listed(self._name)
        if bracketed:
            scanner.expect(")")
        if scanner.token.lower() in ("forall", "exists", "∀", "∃"):
            raise scanner.error("Only one quantifier is allowed. It may list several variables.")
        return quantifier, variables

    def _name(self) -> _Name:
        scanner, at = self.scanner, self.scanner.at
        return _Name(scanner.name("a name"), scanner.name("a type") if scanner.take(":") else None, at)

    def _atom(self) -> _Atom:
        scanner = self.scanner
        positive, at = not scanner.take(*_NOT), scanner.at
        relation = scanner.name("a relation").casefold()
        scanner.expect("(")
        arguments = scanner.listed(self._name, ")")
        scanner.expect(")")
        if len(arguments) > MOST_PARTS:
            raise scanner.error(f"A relation has at most {MOST_PARTS} arguments.", at)
        return _Atom(relation, arguments, positive, at)

    def _conjunction(self) -> list[_Atom]:
        atoms = [self._atom()]
        while self.scanner.take(*_AND):
            atoms.append(self._atom())
            if len(atoms) > MOST_PARTS:
                raise self.scanner.error(f"At most {MOST_PARTS} relations can be joined.", atoms[-1].at)
        return atoms

    def _weight(self) -> int:
        token = self.scanner.token
        if not (_WEIGHT.fullmatch(token) and int(token) <= CERTAIN):
            raise self.scanner.expected(f"a weight, which is a whole number from 0 to {CERTAIN}")
        return int(self.scanner.next())

    def learn(self, statements: list[_Statement]) -> None:
        """Types come first, since only the whole text tells a type's name from an entity's."""
        knowledge, rest, pairs = self.knowledge, [], list[tuple[str, str]]()
        for each in statements:
            atoms = [atom for atom in each.antecedents + each.consequents if atom.relation == IS_A]
            if not atoms:
                rest.append(each)
            elif (
                each.antecedents or each.quantifier or each.consequents != atoms or each.weights != [CERTAIN]
            ):
                message = (
                    "is-a stands alone and is certain. In a rule, give the variable a type, as in x:Human."
                )
                raise self.scanner.error(message, atoms[0].at)
            pairs += map(self._pair, atoms)
        pairs = [(member, THING if kind.casefold() == THING.casefold() else kind) for member, kind in pairs]
        knowledge.types.update(dict.fromkeys(kind for _, kind in pairs))
        for each in rest:
            typed = each.variables + [name for atom in each.consequents for name in atom.arguments]
            for kind in (name.type for name in typed if name.type):
                knowledge.types[self._types.setdefault(kind.casefold(), kind)] = None
        if clash := next((name for name in knowledge.types if name in knowledge.entities), None):
            raise self.scanner.error(f'"{clash}" is already an entity, so it cannot be a type.', 0)
        for member, kind in pairs:
            knowledge.classify(member, kind)
        for each in rest:
            if not each.antecedents:
                self._learn_facts(each)
        for each in rest:
            if each.antecedents:
                self._learn_rule(each)
        self._refuse_twins(statements)

    def _refuse_twins(self, statements: list[_Statement]) -> None:
        """Names that differ in letter case alone were meant to be one, unless as in is-a(book, Book)."""
        knowledge, spellings = self.knowledge, dict[str, str]()
        members = set(knowledge.is_a)
        for name in (*knowledge.types, *knowledge.entities):
            first = spellings.setdefault(name.casefold(), name)
            if first != name and not (name in knowledge.entities and (name, first) in members):
                atoms = (atom for each in statements for atom in each.antecedents + each.consequents)
                written = (each for atom in atoms for each in atom.arguments)
                uses = {each.name: each.at for each in reversed(list(written)) if each.name in (first, name)}
                message = (
                    f'"{name}" and "{first}" differ only in letter case. Spell them alike, or rename one.'
                )
                raise self.scanner.error(message, max(uses.values(), default=0))

    def _pair(self, atom: _Atom) -> tuple[str, str]:
        if len(atom.arguments) != 2:
            raise self.scanner.error(f'"is-a" takes 2 arguments, not {len(atom.arguments)}.', atom.at)
        if not atom.positive or any(each.type for each in atom.arguments):
            raise self.scanner.error("is-a takes two plain names, and cannot be negated.", atom.at)
        return atom.arguments[0].name, atom.arguments[1].name

    def _learn_facts(self, statement: _Statement) -> None:
        knowledge, strength = self.knowledge, statement.weights[0]
        declared: dict[str, Term] = dict(self._declared(statement.variables, Every))
        if statement.quantifier is Some:  # "A book" is an entity with no name of its own.
            for name, variable in self._declared(statement.variables, Some).items():
                declared[name] = unnamed = f"a {variable.type} ({len(knowledge.entities) + 1})"
                knowledge.classify(unnamed, variable.type)
        for atom in statement.consequents:
            literal = self._literal(atom, declared, Every)
            variables = [term for term in literal.terms if isinstance(term, Every)]
            taxon = any(each.name not in declared for each in variables)
            knowledge.add(
                Rule((), (literal,), CERTAIN, strength, taxon) if variables else Fact(literal, strength)
            )

    def _learn_rule(self, statement: _Statement) -> None:
        atoms = statement.antecedents + statement.consequents
        if statement.quantifier is Some:
            raise self.scanner.error(
                "A rule's variables are declared with forall.", statement.variables[0].at
            )
        declared = self._declared(statement.variables, Every)
        for name in (name for atom in atoms for name in atom.arguments):
            stray = _LIKE_A_VARIABLE.fullmatch(name.name) and name.name not in self.knowledge.entities
            if name.type or (name.name not in declared and (stray or self._type_named(name.name))):
                message = f'Declare "{name.name}" before the rule, as in forall(x:Human, y).'
                raise self.scanner.error(message, name.at)
        literals = tuple(self._literal(atom, declared, Every) for atom in atoms)
        count, weights = len(statement.antecedents), statement.weights
        self.knowledge.add(Rule(literals[:count], literals[count:], weights[0], weights[-1]))

    def _declared(self, names: list[_Name], kind: type[Every] | type[Some]) -> dict[str, Every | Some]:
        declared: dict[str, Every | Some] = {}
        for each in names:
            if each.name in declared:
                raise self.scanner.error(f'"{each.name}" is declared twice.', each.at)
            declared[each.name] = kind(each.name, self._type(each.type or THING, each.at))
        return declared

    @cached_property
    def _types(self) -> dict[str, str]:
        """The types, by their names in lower case."""
        return {name.casefold(): name for name in self.knowledge.types}

    def _type(self, name: str, at: int) -> str:
        if not (found := name if name in self.knowledge.types else self._types.get(name.casefold())):
            raise self.scanner.error(not_among("type", name, self.knowledge.types), at)
        return found

    def _type_named(self, name: str) -> str | None:
        """The type that `Book` or `a-Book` means as an argument."""
        types = self.knowledge.types
        if name.startswith(("a-", "an-")) and name not in self.knowledge.entities:
            return self._types.get(name.partition("-")[2].casefold())
        return name if name in types else None

    def _literal(self, atom: _Atom, declared: Mapping[str, Term], kind: type[Every] | type[Some]) -> Literal:
        count = len(atom.arguments)
        if (arity := self.knowledge.arities.setdefault(atom.relation, count)) != count:
            message = f'"{atom.relation}" takes {arity} argument{"s" * (arity != 1)}, not {count}.'
            raise self.scanner.error(message, atom.at)
        terms: list[Term] = []
        scope = dict(declared)
        for place, each in enumerate(atom.arguments, 1):
            if each.type:
                variable = kind(each.name, self._type(each.type, each.at))
                if scope.setdefault(each.name, variable) != variable:
                    raise self.scanner.error(f'"{each.name}" is declared twice.', each.at)
            if each.name in scope:
                terms.append(scope[each.name])
            elif named := self._type_named(each.name):
                repeated = any(str(term) == each.name for term in terms)
                terms.append(kind(f"{each.name} {place}" if repeated else each.name, named))
            else:
                terms.append(each.name)
        return Literal(atom.relation, tuple(terms), atom.positive)

    def query(self) -> Literal:
        scanner, knowledge = self.scanner, self.knowledge
        quantifier, variables = self._quantified()
        atom = self._atom()
        scanner.take("?", ";", ".")
        if scanner.token:
            raise scanner.expected("the end of the query, which asks about one relation")
        if atom.relation == IS_A:
            member, kind = self._pair(atom)
            if quantifier:
                raise scanner.error("is-a is asked without a quantifier.", atom.at)
            member = member if member in knowledge.types else spelt(member, knowledge.entities)
            return Literal(IS_A, (member, self._type(kind, atom.arguments[1].at)))
        if atom.relation not in knowledge.arities:
            empty = "" if knowledge.arities else " The knowledge base has no rules or facts."
            raise scanner.error(not_among("relation", atom.relation, knowledge.arities) + empty, atom.at)
        literal = self._literal(atom, self._declared(variables, quantifier or Some), quantifier or Some)
        terms = (spelt(term, knowledge.entities) if isinstance(term, str) else term for term in literal.terms)
        return literal._replace(terms=tuple(terms))
