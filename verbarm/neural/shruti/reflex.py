"""One episode of reflexive reasoning (§2.3): pose a query, and step the network until it is steady.

Two mechanisms that the paper takes from earlier work are simulated by what they do, not cell by cell: the
switch that routes an instance to a free bank of its relation, and the choice of an unoccupied phase.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from verbarm.neural.shruti.circuits import Circuits, Cluster, Mediator
from verbarm.neural.shruti.knowledge import Every, Fact, Literal, Rule, Some, Term
from verbarm.neural.shruti.network import VETO, Activity, Kind

MOST_CYCLES = 2000  # Enough for a derivation about 400 rules deep.


@dataclass
class Reading:
    """What one of the query's collectors shows. Levels run from 0 to 1."""

    level: float = 0.0
    ceiling: float = 0.0  # The most that it could have shown, had no limit been met.
    limit: str | None = None
    cycles: int = 0  # Until it first fired.
    premises: list[Literal] = field(default_factory=list)  # The instances that hold it up, the query first.
    because: list[Fact | Rule] = field(default_factory=list)
    undecided: Some | None = None  # The first variable among the premises,
    candidates: list[str] = field(default_factory=list)  # and the entities that were affirmed in its phase.


class Reflex:
    """The network's response to one query.

    `choices` puts entities in the place of existential variables, and the collectors of `doubted` instances
    are inhibited.
    """

    def __init__(
        self,
        circuits: Circuits,
        activity: Activity,
        query: Literal,
        choices: Mapping[Some, str],
        doubted: Collection[Literal] = (),
        guessing: bool = False,
    ) -> None:
        self.circuits, self._activity, self._choices, self._doubted = circuits, activity, choices, doubted
        self.fillers: list[Term] = []  # Of each phase.
        self.instances: dict[Cluster, Literal] = {}  # What each bank in use holds.
        self.enabled: dict[int, list[tuple[Cluster, bool]]] = {}  # The antecedents of each active mediator.
        self._banks: dict[str, dict[tuple[int, ...], Cluster]] = {}
        self._blocked: list[tuple[int, int]] = []  # Collectors of mediators, and how many inputs they lack.
        self._limit: str | None = None
        activity.reset()
        if guessing:
            activity.drive(circuits.guessing)
        self.readings = self._respond(query)

    def _respond(self, query: Literal) -> dict[bool, Reading]:
        activity, self.history = self._activity, self._activity.history[:]
        spikes = self._phases_for(list(query.terms))
        if spikes is None:
            return {sign: Reading(ceiling=1.0, limit=self._limit) for sign in (True, False)}
        cluster = self._bank(query.relation, tuple(spikes))
        assert cluster
        activity.drive(cluster.enabler, level=1.0)
        for place, each in enumerate(spikes):
            activity.drive(cluster.role(place), each)
        self._settle()
        self.history = activity.history[:]
        if not activity.settled:
            limit = f"the network was still changing at the limit of {MOST_CYCLES:,} cycles"
            return {sign: Reading(ceiling=1.0, limit=limit) for sign in (True, False)}
        readings = {sign: self._read(cluster, sign) for sign in (True, False)}
        if self._blocked:  # Grant whatever could not be asked, to see whether it could have mattered.
            for collector, lacking in self._blocked:
                activity.drive(collector, drive=lacking)
            self._settle()
            for sign, reading in readings.items():
                reading.ceiling = float(activity.levels[cluster.collector(sign)]) if activity.settled else 1.0
                reading.limit = self._limit
        return readings

    def _settle(self) -> None:
        activity, circuits = self._activity, self.circuits
        waiting: list[tuple[int, Mediator]] = []
        for _ in range(MOST_CYCLES):
            activity.step()
            ready, waiting = waiting, []
            for node in activity.risen[circuits.network.kinds[activity.risen] == Kind.TAU_OR].tolist():
                if mediator := circuits.mediators.get(circuits.in_first_bank(node)):
                    self.enabled[node] = []
                    if all(activity.spikes[node + 2 : node + 2 + len(mediator.terms)].tolist()):
                        ready.append((node, mediator))
                    elif self._recruit(node, mediator):
                        waiting.append((node, mediator))
            for node, mediator in ready:
                self._switch(node, mediator)
            if activity.settled:
                return

    def _phases_for(self, terms: list[Term]) -> list[int] | None:
        """The phase of each filler, as a spike. New ones start to fire in free phases, if enough are."""
        activity, circuits = self._activity, self.circuits
        terms = [self._choices.get(term, term) if isinstance(term, Some) else term for term in terms]
        new = [term for term in dict.fromkeys(terms) if term not in self.fillers]
        if len(self.fillers) + len(new) > (phases := activity.whole.bit_length()):
            self._limit = self._limit or f"more entities are needed at once than the limit of {phases} phases"
            return None
        for term in new:
            spike = 1 << len(self.fillers)
            self.fillers.append(term)
            if isinstance(term, Some):
                activity.drive(circuits.types[term.type].some_sought, spike)
                activity.drive(circuits.undecided, spike)
            elif isinstance(term, Every):
                activity.drive(circuits.types[term.type].all_sought, spike)
            else:
                activity.drive(circuits.entities[term].sought, spike)
        return [1 << self.fillers.index(term) for term in terms]

    def _recruit(self, node: int, mediator: Mediator) -> bool:
        """Give a phase to each role of a mediator that the consequent leaves silent (§2.2.5)."""
        activity, first = self._activity, self.circuits.in_first_bank(node)
        consequent = Cluster(self.circuits.relations[mediator.consequent.relation].enabler + node - first)
        asker = (first, self.instances[consequent].terms)
        silent = {
            role: term if isinstance(term, str) else Some(term.name, term.type, asker)
            for role, term in enumerate(mediator.terms, node + 2)
            if not activity.spikes[role]
        }
        spikes = self._phases_for(list(silent.values()))
        if spikes is None:
            self._block(node, *mediator.rule.antecedents)
            return False
        for role, each in zip(silent, spikes, strict=True):
            activity.drive(role, each)
        return True

    def _switch(self, node: int, mediator: Mediator) -> None:
        """Close the links between a mediator and a bank of each antecedent."""
        activity = self._activity
        for antecedent in mediator.rule.antecedents:
            roles = [node + 2 + mediator.terms.index(term) for term in antecedent.terms]
            cluster = self._bank(antecedent.relation, tuple(activity.spikes[roles].tolist()))
            if cluster is None:
                self._block(node, antecedent)
                continue
            self.enabled[node].append((cluster, antecedent.positive))
            activity.connect(node, cluster.enabler, 1.0)
            activity.connect(cluster.collector(antecedent.positive), node + 1, 1.0)
            for place, role in enumerate(roles):
                activity.connect(role, cluster.role(place))

    def _bank(self, relation: str, spikes: tuple[int, ...]) -> Cluster | None:
        """The bank whose roles already fire in these phases, or else a free one."""
        circuits, banks = self.circuits, self._banks.setdefault(relation, {})
        if spikes not in banks:
            if len(banks) == circuits.banks:
                reason = f'"{relation}" is needed more often at once than the limit of {len(banks)} instances'
                self._limit = self._limit or reason
                return None
            banks[spikes] = cluster = Cluster(
                circuits.relations[relation].enabler + len(banks) * circuits.stride
            )
            terms = tuple(self.fillers[each.bit_length() - 1] for each in spikes)
            self.instances[cluster] = Literal(relation, terms)
            for sign in (True, False) if self._doubted else ():
                if Literal(relation, terms, sign) in self._doubted:
                    self._activity.drive(cluster.collector(sign), drive=VETO)
        return banks[spikes]

    def _block(self, node: int, *antecedents: Literal) -> None:
        if all((each.relation, each.positive) in self.circuits.concluded for each in antecedents):
            self._blocked.append((node + 1, len(antecedents)))

    def _read(self, cluster: Cluster, sign: bool) -> Reading:
        """Follow the reverberating loop back from a collector."""
        activity, circuits, collector = self._activity, self.circuits, cluster.collector(sign)
        reading = Reading(float(activity.levels[collector]))
        if not reading.level:
            return reading
        reading.cycles = next(n for n, frame in enumerate(self.history, 1) if collector in frame.nodes)
        loop = [(cluster, sign)]
        for bank, positive in loop:
            reading.premises.append(self.instances[bank]._replace(positive=positive))
            cause = activity.cause(bank.collector(positive))
            if fact := circuits.facts.get(circuits.in_first_bank(cause)):
                reading.because.append(fact)
            else:
                reading.because.append(circuits.mediators[circuits.in_first_bank(cause - 1)].rule)
                loop += [each for each in dict.fromkeys(self.enabled[cause - 1]) if each not in loop]
        terms = (term for premise in reading.premises for term in premise.terms)
        if undecided := next((term for term in terms if isinstance(term, Some)), None):
            reading.undecided, reading.candidates = undecided, self._affirmed(undecided)
        return reading

    def _affirmed(self, variable: Some) -> list[str]:
        """The entities whose ? and + nodes both fire in a variable's phase, the strongest first."""
        nodes, spikes, levels = self.history[-1]
        spike, names = 1 << self.fillers.index(variable), self.circuits.affirming
        both = np.flatnonzero(spikes & self._activity.spikes[nodes - 1] & spike)
        return [
            names[node]
            for node in nodes[both[(-levels[both]).argsort(kind="stable")]].tolist()
            if node in names
        ]
