"""The specification language of §3.5."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from verbarm.errors import InputError, unknown
from verbarm.neural.schemas import primitives
from verbarm.neural.schemas.primitives import COMPARISONS, PERCEPTS, PRIMITIVES, Primitive
from verbarm.neural.shruti.knowledge import not_among
from verbarm.neural.shruti.scanning import Scanner

MOST_CLUSTERS = 1000  # A switch's links grow with the square of the clusters that share it.


class Cluster(NamedTuple):
    """A focal cluster. With no x-schema of its own it only coordinates, and its ? node fires its + node."""

    schema: str | None
    roles: list[str]
    parameters: list[str | float]
    at: int


class Link(NamedTuple):
    """Each end is a sign (?, + or -) and a cluster's label."""

    source: tuple[str, str]
    target: tuple[str, str]
    conjunctive: bool
    at: int


@dataclass
class Specification:
    """An x-schema as it is written. Its `outputs` are the roles and parameters that its clusters bind."""

    name: str
    roles: tuple[str, ...]
    parameters: tuple[str, ...]
    local_roles: tuple[str, ...]
    local_parameters: tuple[str, ...]
    scanner: Scanner = field(repr=False)
    clusters: dict[str, Cluster] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    outputs: tuple[str, ...] = ()


Schemas = dict[str, Primitive | Specification]


def bindings(cluster: Cluster, callee: Primitive | Specification) -> list[tuple[str, str | float]]:
    """The callee's roles and parameters, each with what the cluster gives for it."""
    pairs = zip((*callee.roles, *callee.parameters), (*cluster.roles, *cluster.parameters), strict=False)
    return list(pairs)


def parse(texts: Iterable[tuple[str, str]], relations: Mapping[str, int]) -> tuple[Schemas, dict[str, int]]:
    """The x-schemas in (text, source) pairs, and the arities of the relations that they assert.

    A later text may redefine what an earlier one has. `relations` are those that the reasoner knows.
    """
    reader = _Reader(relations)
    for text, source in texts:
        reader.read(Scanner(text, source))
    reader.check()
    return reader.schemas, reader.deeds


class _Reader:
    def __init__(self, relations: Mapping[str, int]) -> None:
        self.schemas: Schemas = dict(PRIMITIVES)
        self.deeds: dict[str, int] = {}
        self._relations, self._count = dict(relations), 0
        self._queries: list[tuple[Scanner, str, int, int]] = []

    def read(self, scanner: Scanner) -> None:
        self.scanner, names = scanner, set[str]()
        while scanner.token or not names:
            at, schema = scanner.at, self._schema()
            if schema.name in names:
                raise scanner.error(f'"{schema.name}" is defined twice.', at)
            names.add(schema.name)
            self.schemas[schema.name] = schema

    def _schema(self) -> Specification:
        scanner = self.scanner
        if not (scanner.take("*") and scanner.take("s") and scanner.take(":")):
            raise scanner.expected("*S:, which begins an x-schema")
        at, name = scanner.at, scanner.name("the x-schema's name")
        own, local = self._variables(), self._variables() if scanner.token == "(" else ((), ())
        names = [each for group in (*own, *local) for each in group]
        if len(set(names)) < len(names):
            raise scanner.error(f'"{max(names, key=names.count)}" is declared twice.', at)
        if scanner.take("<"):
            scanner.expect("1")
            scanner.expect(">")
        self.schema = schema = Specification(name, *own, *local, scanner)
        scanner.expect("{")
        while not scanner.take("}"):
            if scanner.take("("):
                self._cluster()
            else:
                self._link()
            if scanner.token != "}":
                scanner.expect(",")
        for link in schema.links:
            for _, label in (link.source, link.target):
                if label != name and label not in schema.clusters:
                    raise scanner.error(str(unknown("cluster", label, [name, *schema.clusters])), link.at)
            if link.source in (("+", name), ("-", name)):
                raise scanner.error(f"Nothing can follow {':'.join(link.source)}, which ends it.", link.at)
        return schema

    def _variables(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        scanner = self.scanner
        scanner.expect("(")
        roles = scanner.listed(lambda: scanner.name("a role"), ";", ")")
        parameters = scanner.listed(lambda: scanner.name("a parameter"), ")") if scanner.take(";") else []
        scanner.expect(")")
        return tuple(roles), tuple(parameters)

    def _role(self) -> str:
        roles = self.schema.roles + self.schema.local_roles
        if self.scanner.token not in roles:
            raise self.scanner.expected(f"one of the roles ({', '.join(roles)})")
        return self.scanner.next()

    def _parameter(self) -> str | float:
        scanner, names = self.scanner, self.schema.parameters + self.schema.local_parameters
        if scanner.token in names:
            return scanner.next()
        sign = -1 if scanner.take("-") else 1
        if not scanner.token.replace(".", "", 1).isdecimal() or math.isinf(float(scanner.token)):
            raise scanner.expected(f"a number or one of the parameters ({', '.join(names)})")
        return sign * float(scanner.next())

    def _arguments(self) -> tuple[list[str], list[str | float]]:
        scanner = self.scanner
        scanner.expect("(")
        roles = scanner.listed(self._role, ";", ")")
        parameters = scanner.listed(self._parameter, ")") if scanner.take(";") else []
        scanner.expect(")")
        return roles, parameters

    def _cluster(self) -> None:
        scanner, schema, at = self.scanner, self.schema, self.scanner.at
        label, self._count = scanner.name("a cluster's label"), self._count + 1
        if label == schema.name or label in schema.clusters:
            raise scanner.error(f'The label "{label}" is already in use.', at)
        if self._count > MOST_CLUSTERS:
            raise scanner.error(f"This is past the limit of {MOST_CLUSTERS} focal clusters.", at)
        scanner.expect(":")
        at, roles = scanner.at, schema.roles + schema.local_roles
        if scanner.token == "(":
            cluster = Cluster(None, *self._arguments(), at)
        elif scanner.token in ("ask", "tell", "sense"):
            cluster = self._relation(scanner.next())
        elif scanner.token in (*roles, *schema.parameters, *schema.local_parameters):
            cluster = self._comparison(of_roles=scanner.token in roles)
        else:
            cluster = Cluster(scanner.name("an x-schema"), *self._arguments(), at)
        scanner.expect(")")
        schema.clusters[label] = cluster

    def _relation(self, word: str) -> Cluster:
        scanner, at = self.scanner, self.scanner.at
        relation = scanner.name("a relation").casefold()
        scanner.expect("(")
        marked = scanner.listed(lambda: (word == "ask" and scanner.take("?"), self._role()), ")")
        scanner.expect(")")
        sought = [wanted for wanted, _ in marked]
        if word == "sense":
            if relation not in PERCEPTS:
                raise scanner.error(str(unknown("percept", relation, PERCEPTS)), at)
            primitive = primitives.sensing(relation)
        elif word == "ask":
            primitive = primitives.asking(relation, sought)
        else:
            primitive = primitives.telling(relation, len(marked))
            if relation not in self._relations:
                self.deeds[relation] = self._relations[relation] = len(marked)
        if word != "sense":
            self._queries.append((scanner, relation, len(marked), at))
        name = f"{word} {relation}({','.join('?' if wanted else '_' for wanted in sought)})"
        self.schemas[name] = primitive
        return Cluster(name, [role for _, role in marked], [], at)

    def _comparison(self, *, of_roles: bool) -> Cluster:
        scanner, at = self.scanner, self.scanner.at
        first, signs = scanner.next(), ("=", "!=") if of_roles else tuple(COMPARISONS)
        if scanner.token not in signs:
            raise scanner.expected(f"one of {' '.join(signs)}")
        sign = scanner.next()
        name = f"{'roles' if of_roles else 'parameters'} {sign}"
        self.schemas[name] = primitives.comparing(sign, of_roles=of_roles)
        if of_roles:
            return Cluster(name, [first, self._role()], [], at)
        return Cluster(name, [], [first, self._parameter()], at)

    def _end(self) -> tuple[str, str]:
        scanner = self.scanner
        if scanner.token not in ("?", "+", "-", "−"):
            raise scanner.expected("a focal cluster in brackets, or a node such as ?:lo, +:lo or -:lo")
        sign = scanner.next().replace("−", "-")
        scanner.expect(":")
        return sign, scanner.name("a cluster's label")

    def _link(self) -> None:
        at, source = self.scanner.at, self._end()
        conjunctive = self.scanner.take("->&")
        if not conjunctive and not self.scanner.take("->|"):
            raise self.scanner.expected("->| or ->&")
        self.schema.links.append(Link(source, self._end(), conjunctive, at))

    def check(self) -> None:
        """Check every call, and work out each x-schema's outputs from the bottom up."""
        for scanner, relation, count, at in self._queries:
            if relation not in self._relations:
                raise scanner.error(not_among("relation", relation, self._relations), at)
            if (arity := self._relations[relation]) != count:
                raise scanner.error(
                    f'"{relation}" takes {arity} argument{"s" * (arity != 1)}, not {count}.', at
                )
        written = {name: each for name, each in self.schemas.items() if isinstance(each, Specification)}
        calls = {
            name: [c.schema for c in each.clusters.values() if c.schema] for name, each in written.items()
        }
        try:
            order = list(TopologicalSorter(calls).static_order())
        except CycleError as error:
            circle = " calls ".join(reversed(error.args[1]))
            raise InputError(
                f"An x-schema cannot call itself: {circle}. Loop with a link instead."
            ) from error
        for schema in (written[name] for name in order if name in written):
            bound = [name for cluster in schema.clusters.values() for name in self._bound(schema, cluster)]
            schema.outputs = tuple(name for name in schema.roles + schema.parameters if name in bound)

    def _bound(self, schema: Specification, cluster: Cluster) -> list[str | float]:
        if cluster.schema is None:
            return []
        error, name = schema.scanner.error, cluster.schema
        if name not in self.schemas:
            raise error(str(unknown("x-schema", name, (n for n in self.schemas if " " not in n))), cluster.at)
        callee = self.schemas[name]
        if len(cluster.roles) != len(callee.roles) or len(cluster.parameters) > len(callee.parameters):
            wanted = f"({','.join(callee.roles)};{','.join(callee.parameters)})"
            given = f"{len(cluster.roles)} roles and {len(cluster.parameters)} parameters"
            raise error(f'"{name}" takes {wanted}, not {given}.', cluster.at)
        bound = [given for own, given in bindings(cluster, callee) if own in callee.outputs]
        for each in bound:
            if isinstance(each, float) or [*cluster.roles, *cluster.parameters].count(each) > 1:
                raise error(
                    f'"{name}" binds {each}, which must be a variable that it is given once.', cluster.at
                )
        return bound
