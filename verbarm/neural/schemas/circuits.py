"""X-schemas as focal clusters, latches and switches (§3.1, Figure 4).

Control travels as pulses of one cycle. What must last, such as a binding or half of an AND, is held by a node
that excites itself. Each x-schema is wired once, however many call it.
"""

from collections import defaultdict
from typing import NamedTuple

from verbarm.neural.schemas.language import Cluster, Schemas, Specification, bindings
from verbarm.neural.schemas.primitives import Primitive
from verbarm.neural.shruti.network import ALWAYS, VETO, Kind, Wiring


class Control(NamedTuple):
    """The control nodes of a focal cluster."""

    start: int  # ?
    success: int  # +
    failure: int  # −


class Head(NamedTuple):
    """An x-schema's ENABLE cluster."""

    control: Control
    halt: int  # Ends it from outside.
    busy: int  # Fires from its start to its end.
    variables: dict[str, int]

    @property
    def ends(self) -> tuple[int, int, int]:
        """The nodes that end it."""
        return self.control.success, self.control.failure, self.halt


class Port(NamedTuple):
    """One caller's place at a switch."""

    request: int  # Fires while it waits.
    pick: int  # Fires once, as it wins.
    grant: int  # Fires while it is connected.


class Circuits:
    """The network of a library of x-schemas, and where things are in it."""

    def __init__(self, schemas: Schemas) -> None:
        self.schemas, self._wiring = schemas, Wiring()
        self.heads = {name: self._head(schema) for name, schema in schemas.items()}
        self.clusters: dict[str, dict[str, Control]] = {}
        self._ports: dict[str, list[Port]] = defaultdict(list)
        for name, schema in schemas.items():
            if isinstance(schema, Specification):
                head = self.heads[name]
                self.clusters[name] = {name: head.control}
                self.clusters[name] |= {label: self._cluster(head, c) for label, c in schema.clusters.items()}
                self._links(schema)
        for ports in self._ports.values():
            self._switch(ports)
        self.network = self._wiring.build()

    def _inner(self, ends: tuple[int, ...], kind: Kind = Kind.TAU_AND, threshold: int = 1) -> int:
        """A node that is silenced by any of `ends`."""
        node = self._wiring.node(kind, threshold)
        for end in ends:
            self._wiring.inhibit(end, node)
        return node

    def _latch(self, ends: tuple[int, ...], kind: Kind = Kind.TAU_AND) -> int:
        """One that keeps its phase and level until then."""
        node = self._inner(ends, kind)
        self._wiring.link(node, node, 1.0)
        return node

    def _head(self, schema: Primitive | Specification) -> Head:
        wiring = self._wiring
        control, halt = Control(wiring.node(), wiring.node(), wiring.node()), wiring.node()
        ends = (control.success, control.failure, halt)
        for end in ends:
            for node in control:
                wiring.inhibit(end, node)
        roles, parameters = schema.roles, schema.parameters
        if isinstance(schema, Specification):
            roles, parameters = roles + schema.local_roles, parameters + schema.local_parameters
        variables = {name: self._latch(ends, Kind.RHO) for name in roles}
        variables |= {name: self._latch(ends) for name in parameters}
        head = Head(control, halt, self._latch(ends), variables)
        wiring.link(control.start, head.busy)
        return head

    def _cluster(self, caller: Head, cluster: Cluster) -> Control:
        wiring, link = self._wiring, self._wiring.link
        control = Control(*(self._inner(caller.ends) for _ in Control._fields))
        if cluster.schema is None:
            link(control.start, control.success)
            return control
        callee, schema = self.heads[cluster.schema], self.schemas[cluster.schema]
        pick = self._inner(caller.ends)
        port = Port(self._latch((*caller.ends, pick)), pick, self._latch(callee.ends))
        self._ports[cluster.schema].append(port)
        link(control.start, port.request)
        link(port.request, pick)
        link(pick, port.grant)
        link(pick, callee.control.start)
        link(callee.control.success, control.success, gate=port.grant)
        link(callee.control.failure, control.failure, gate=port.grant)
        link(callee.control.failure, control.success, gate=port.grant, drive=VETO)

        orphaned = self._inner((caller.busy, callee.halt))  # The caller has ended, so the callee must.
        link(port.grant, orphaned)
        wiring.inhibit(orphaned, orphaned)
        link(orphaned, callee.halt)

        answered = self._inner(caller.ends, threshold=2)  # Lets outputs in, unless the caller has ended.
        link(caller.busy, answered)
        link(callee.control.success, answered, gate=port.grant)
        for name, given in bindings(cluster, schema):
            node = self._inner(caller.ends, Kind.RHO if name in schema.roles else Kind.TAU_AND)
            if name in schema.outputs:
                variable = caller.variables[str(given)]
                wiring.inhibit(control.start, variable)
                link(callee.variables[name], node, 1.0, gate=port.grant)
                link(node, variable, 1.0, gate=answered)
                continue
            if isinstance(given, str):
                link(caller.variables[given], node, 1.0)
            else:
                link(caller.busy, node, given)
            link(node, callee.variables[name], 1.0, gate=pick)
        return control

    def _switch(self, ports: list[Port]) -> None:
        """Winner takes all: of the callers that wait, the first is connected once no other is."""
        for number, port in enumerate(ports):
            for other in ports:
                self._wiring.inhibit(other.pick, port.pick)
                self._wiring.inhibit(other.grant, port.pick)
            for earlier in ports[:number]:
                self._wiring.inhibit(earlier.request, port.pick)

    def _links(self, schema: Specification) -> None:
        head, controls, link = self.heads[schema.name], self.clusters[schema.name], self._wiring.link
        joins: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for each in schema.links:
            source, target = (
                controls[label]["?+-".index(sign)] for sign, label in (each.source, each.target)
            )
            gate = ALWAYS if source == head.control.start else head.busy
            if each.conjunctive:
                joins[target].append((source, gate))
            else:
                link(source, target, gate=gate)
        for target, sources in joins.items():
            join = self._inner(head.ends, threshold=len(sources))
            self._wiring.inhibit(join, join)
            link(join, target)
            for source, gate in sources:
                arrived = self._latch((*head.ends, join))
                link(source, arrived, gate=gate)
                link(arrived, join)
