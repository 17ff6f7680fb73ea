"""One invocation of an x-schema (§3.2): the network is stepped, and primitives start when their ? fires."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from verbarm.neural.schemas.circuits import Circuits
from verbarm.neural.schemas.primitives import Denial, Means, Primitive, Steps
from verbarm.neural.shruti.network import Activity, Kind
from verbarm.neural.shruti.reasoner import PHASES
from verbarm_xschemas.body import SynergyFailure
from verbarm_xschemas.net import DEFAULT_TIMEOUT
from verbarm_xschemas.runs import TIME_LIMIT

CYCLE = 1 / 60  # s. One of the body's ticks, and a period in the gamma band.

Values = Mapping[str, str | float]


@dataclass
class _Running:
    primitive: Primitive
    steps: Steps
    since: int
    subject: str | None  # What the body attends to meanwhile.


class Run:
    """Call `advance` once a tick until `outcome` is "+", "-" or "halted". It starts from a silent network."""

    def __init__(self, circuits: Circuits, means: Means, schema: str, given: Values) -> None:
        self.circuits, self.schema, self._means = circuits, schema, means
        self.activity = Activity(circuits.network, PHASES)
        self.outcome: str | None = None
        self._fillers = [""] * PHASES  # The entity that fires in each phase.
        self._running: dict[str, _Running] = {}
        self._mishap = self._denial = self._halted = ""
        heads = circuits.heads
        self._primitives = {n: each for n, each in circuits.schemas.items() if isinstance(each, Primitive)}
        self._starts = {heads[name].control.start: name for name in self._primitives}
        self._pulsed, self._taken = True, 0
        self._bind(schema, given)
        self.activity.drive(heads[schema].control.start)

    @property
    def failure(self) -> str | None:
        """Why it did not reach its + node."""
        if self.outcome in (None, "+"):
            return None
        return self._halted or self._mishap or self._denial or "failed"

    def halt(self, reason: str = "interrupted") -> None:
        """Fire the head's halting node. The halt spreads down the calls over the next few cycles."""
        if not self._halted:
            self._halted = reason
            self._pulse(self.circuits.heads[self.schema].halt)

    def advance(self) -> None:
        """One cycle of the network, and one tick of every primitive that is running."""
        activity, heads = self.activity, self.circuits.heads
        quiet = activity.settled
        activity.step()
        if self._pulsed:
            activity.release()
            self._pulsed, self._taken = False, 0
        for node in () if quiet else activity.risen.tolist():
            if node in self._starts:
                self._start(self._starts[node])
        for name, running in list(self._running.items()):
            if activity.spikes[heads[name].halt]:
                self._running.pop(name).steps.close()
            else:
                self._step(name, running)

        control = heads[self.schema].control
        if activity.spikes[control.failure] or activity.spikes[control.success]:
            self._finish("-" if activity.spikes[control.failure] else "+")
        elif activity.settled and not self._running:
            if self._halted:
                self._finish("halted")
            else:
                self._mishap = self._mishap or f"stalled: no link leads on to +:{self.schema}"
                self._pulse(control.failure)
        elif len(activity.history) * CYCLE > TIME_LIMIT:
            self._mishap = "timed out"
            self._pulse(control.failure)

    def _finish(self, outcome: str) -> None:
        self.outcome = outcome
        for running in self._running.values():
            running.steps.close()
        self._running.clear()

    def _pulse(self, node: int) -> None:
        self.activity.drive(node)
        self._pulsed = True

    def _start(self, name: str) -> None:
        """Read the primitive's roles by their phases and its parameters by their levels."""
        activity, head, primitive = self.activity, self.circuits.heads[name], self._primitives[name]
        inputs: dict[str, str | float] = {}
        for variable, node in head.variables.items():
            if variable in primitive.outputs:
                continue
            if variable in primitive.parameters:
                inputs |= {variable: float(activity.levels[node])} if activity.spikes[node] else {}
            elif int(activity.spikes[node]).bit_count() == 1:
                inputs[variable] = self._fillers[int(activity.spikes[node]).bit_length() - 1]
            else:
                self._fail(name, SynergyFailure(f"a role of {name} is not bound to one entity"))
                return
        subject = None
        if primitive.motor:
            subject, self._mishap, self._denial = str(inputs.pop("y")), "", ""
        steps = self._steps(primitive, inputs)
        self._running[name] = _Running(primitive, steps, len(activity.history), subject)

    def _steps(self, primitive: Primitive, inputs: Values) -> Steps:
        return (yield from primitive.run(self._means, **inputs))

    def _step(self, name: str, running: _Running) -> None:
        try:
            if (len(self.activity.history) - running.since) * CYCLE > DEFAULT_TIMEOUT:
                raise SynergyFailure(f"{name} timed out")
            if running.subject:
                self._means.mind.eyes.attend(running.subject)
            try:
                next(running.steps)
            except StopIteration as end:
                self._bind(name, dict(zip(running.primitive.outputs, end.value or (), strict=True)))
                self._pulse(self.circuits.heads[name].control.success)
                del self._running[name]
        except SynergyFailure as failure:
            self._running.pop(name).steps.close()
            self._fail(name, failure)

    def _fail(self, name: str, failure: SynergyFailure) -> None:
        """The reason given is the first mishap since the arm last set out, or else the last negative test."""
        if isinstance(failure, Denial):
            self._denial = str(failure)
        else:
            self._mishap = self._mishap or str(failure)
        self._pulse(self.circuits.heads[name].control.failure)

    def _bind(self, schema: str, values: Values) -> None:
        for name, value in values.items():
            node = self.circuits.heads[schema].variables[name]
            if isinstance(value, str):
                self.activity.drive(node, self._phase(value))
            else:
                self.activity.drive(node, level=value)

    def _phase(self, entity: str) -> int:
        """The entity's phase as a spike. A new one takes a phase in which no role fires."""
        if entity not in self._fillers:
            roles = self.activity.spikes[self.circuits.network.kinds == Kind.RHO]
            taken = int(np.bitwise_or.reduce(roles)) | self._taken
            free = next((phase for phase in range(PHASES) if not taken >> phase & 1), None)
            if free is None:
                raise SynergyFailure(f"more entities are bound at once than the limit of {PHASES} phases")
            self._fillers[free] = entity
        spike = 1 << self._fillers.index(entity)
        self._taken |= spike
        return spike

    def pulses(self, node: int) -> list[float]:
        """The times in seconds at which a node fired."""
        return [n * CYCLE for n, frame in enumerate(self.activity.history) if node in frame.nodes]
