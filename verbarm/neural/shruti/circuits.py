"""A knowledge base as focal clusters, mediators and fact nodes (§2.2, Figure 2)."""

from typing import NamedTuple

from verbarm.neural.shruti.knowledge import CERTAIN, THING, Every, Fact, Knowledge, Literal, Rule, Term
from verbarm.neural.shruti.network import Kind, Wiring

RHO, TAU_OR = Kind.RHO, Kind.TAU_OR


class Cluster(NamedTuple):
    """A relation's focal cluster. Its nodes are consecutive: ?, +, − and the roles."""

    enabler: int

    def collector(self, positive: bool) -> int:
        """The + or the − node."""
        return self.enabler + 2 - positive

    def role(self, place: int) -> int:
        """The role of an argument, counted from 0."""
        return self.enabler + 3 + place


class Entity(NamedTuple):
    """An entity's focal cluster."""

    sought: int  # ?:A
    affirmed: int  # +:A


class Type(NamedTuple):
    """A type's focal cluster."""

    some_sought: int  # ?e:T, which spreads down to the members.
    all_sought: int  # ?v:T, which spreads up from them: the filler of this phase is a T.
    some_affirmed: int  # +e:T, which spreads up.
    all_affirmed: int  # +v:T, which spreads down.


class Mediator(NamedTuple):
    """Joins one consequent to a rule's antecedents. Its nodes are ?, + and a role for each of `terms`."""

    rule: Rule
    consequent: Literal
    terms: tuple[Term, ...]


class Circuits:
    """The network of a knowledge base, and where things are in it.

    Relations, mediators and facts are there once for each bank. The tables give their nodes in the first,
    and each bank's lie `stride` after those of the one before.
    """

    def __init__(self, knowledge: Knowledge, banks: int) -> None:
        self.knowledge, self.banks = knowledge, banks
        self._wiring = wiring = Wiring()
        self.undecided = wiring.node(RHO)  # Fires in the phases whose filler is still sought.
        self.guessing = wiring.node()  # Enables the taxon facts.
        self.entities = {name: Entity(wiring.node(RHO), wiring.node(RHO)) for name in knowledge.entities}
        self.types = {name: Type(*(wiring.node(RHO) for _ in Type._fields)) for name in knowledge.types}
        self.affirming = {entity.affirmed: name for name, entity in self.entities.items()}
        for member, kind in knowledge.is_a:
            self._is_a(member, self.types[kind])
        for member in (*knowledge.entities, *knowledge.types):
            self._is_a(member, self.types[THING])
        self.shared = len(wiring)

        self.relations = {name: self._relation(arity) for name, arity in knowledge.arities.items()}
        self.concluded: set[tuple[str, bool]] = set()  # The collectors that anything feeds.
        self.facts = {self._fact(fact): fact for fact in knowledge.facts if fact.strength}
        self.mediators: dict[int, Mediator] = {}
        for rule in knowledge.rules:
            for consequent in rule.consequents if rule.forward else ():
                self._mediator(rule, consequent)
        self.stride = len(wiring) - self.shared
        self.network = wiring.build(self.shared, banks)
        del self._wiring

    def in_first_bank(self, node: int) -> int:
        """The node of which this one is a copy."""
        return node if node < self.shared else self.shared + (node - self.shared) % self.stride

    def _is_a(self, member: str, kind: Type) -> None:
        link = self._wiring.link
        if member in self.entities:
            sought, affirmed = self.entities[member]
            below = Type(sought, sought, affirmed, affirmed)
        else:
            below = self.types[member]
        link(kind.some_sought, below.some_sought)
        link(below.all_sought, kind.all_sought)
        link(below.some_affirmed, kind.some_affirmed, 1.0)
        link(kind.all_affirmed, below.all_affirmed, 1.0)

    def _relation(self, arity: int) -> Cluster:
        nodes = [self._wiring.node(kind) for kind in [Kind.TAU_AND] * 3 + [RHO] * arity]
        return Cluster(nodes[0])

    def _fact(self, fact: Fact) -> int:
        """It fires if its relation is enabled and every role is in phase with the entity that it stores."""
        link, (relation, terms, positive) = self._wiring.link, fact.literal
        cluster, weight = self.relations[relation], fact.strength / CERTAIN
        node = self._wiring.node(TAU_OR, 1 + len(terms))
        link(cluster.enabler, node)
        link(node, cluster.collector(positive), weight)
        for role, term in enumerate(terms, cluster.role(0)):
            entity = self.entities[str(term)]
            link(role, node, gate=entity.sought)
            link(node, entity.affirmed, weight, gate=role)
        self.concluded.add((relation, positive))
        return node

    def _mediator(self, rule: Rule, consequent: Literal) -> None:
        """The links to the antecedents go through their switches, which close them as they are needed."""
        wiring, link, cluster = self._wiring, self._wiring.link, self.relations[consequent.relation]
        terms = tuple(dict.fromkeys(term for each in rule.antecedents for term in each.terms))
        enabler = wiring.node(TAU_OR, 1 + len(consequent.terms) + rule.taxon)
        collector = wiring.node(threshold=1 + len(rule.antecedents))
        roles = {term: wiring.node(RHO) for term in terms}
        link(cluster.enabler, enabler, rule.backward / CERTAIN)
        link(enabler, collector)
        link(collector, cluster.collector(consequent.positive), rule.forward / CERTAIN)
        if rule.taxon:
            link(self.guessing, enabler)
        first: dict[Term, int] = {}
        for role, term in enumerate(consequent.terms, cluster.role(0)):
            if term in first:
                link(self._same(first[term], role), enabler)
                continue
            first[term] = role
            if term in roles:
                link(role, roles[term])
            if isinstance(term, Every):
                link(role, enabler, gate=self.types[term.type].all_sought)
                if term not in roles:
                    link(collector, self.types[term.type].all_affirmed, 1.0, gate=role)
            else:
                link(role, enabler, gate=self.entities[str(term)].sought)
                link(collector, self.entities[str(term)].affirmed, 1.0, gate=role)
        self.concluded.add((consequent.relation, consequent.positive))
        self.mediators[enabler] = Mediator(rule, consequent, terms)

    def _same(self, one: int, other: int) -> int:
        """A node that fires if two roles are in phase, or may be once an undecided filler is found."""
        link = self._wiring.link
        same, perhaps = self._wiring.node(TAU_OR), self._wiring.node(TAU_OR)
        link(one, same, gate=other)
        link(perhaps, same)
        for role in (one, other):
            link(role, perhaps, gate=self.undecided)
            link(perhaps, self.types[THING].all_affirmed, 0.0, gate=role)
        return same
