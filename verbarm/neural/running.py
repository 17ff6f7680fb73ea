"""Stepping a compiled net against a body.

The circuit decides everything that happens. This file is its nerves: it carries the pulses of output units
to the body, sets input units from the body's replies, and writes the trace.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Self, cast

import numpy as np
from numpy.typing import NDArray

from verbarm.errors import InputError, unknown
from verbarm.neural.circuit import Array, Circuit, Unit
from verbarm.neural.compiling import (
    BEATS,
    CLOCK,
    ELAPSED,
    MOST_ROOM,
    REPEATS_LEFT,
    TICK,
    circuit_of,
    compile_net,
    conditions,
    side,
    token,
    usual_room,
)
from verbarm_xschemas import REPEAT, Body, Condition, Firing, Net, Request, SynergyFailure
from verbarm_xschemas.body import Activity
from verbarm_xschemas.net import Value, failure_in
from verbarm_xschemas.runs import FIRINGS_PER_TICK, Engine, Outcome, Subschemas


def check_silenced(names: Iterable[str], nets: Collection[Net]) -> None:
    """Refuse a name that is neither a synergy's or call's transition nor a unit of one of the nets."""
    steps = {each.name: None for net in nets for each in net.transitions if each.does}
    for name in names:
        if name not in steps and not any(name in map(str, circuit_of(net).units) for net in nets):
            if any(name == each.name for net in nets for each in net.transitions):
                raise InputError(f'"{name}" moves nothing. To keep it from firing, silence "enabled {name}".')
            raise unknown("step or unit", name, steps)


@dataclass
class _Run:
    firing: Firing
    activity: Activity | None = None


class NeuralExecution(Engine):
    """One run of a net as a circuit.

    `silenced` names units that never fire, here or in a schema that is called. A transition's name stands for
    its motor unit. `probe` is given the activity of this net's units after every step.
    """

    def __init__(
        self,
        net: Net,
        body: Body,
        parameters: Mapping[str, Value],
        *,
        stop_before: Collection[str] = (),
        subschemas: Subschemas | None = None,
        silenced: Collection[str] = (),
        probe: Callable[[float, Circuit, Array], None] | None = None,
    ) -> None:
        super().__init__(net, body, parameters, stop_before, subschemas)
        self._silenced, self._probe = silenced, probe
        self._transitions = {transition.name: transition for transition in net.transitions}
        self._runs: dict[tuple[str, int], _Run] = {}
        self._room: dict[Unit, int] = {}
        self._reason, self._quiet = "", False
        self.activity: Array
        self._connect(circuit_of(net))
        self._set(BEATS[5], 1)
        self._set(REPEATS_LEFT, cast("int", parameters.get("repeats") or 0))
        for place, count in net.marking.items():
            for number in range(count):
                self._set(token(place, number + 1), 1)
        for condition in conditions(net):
            if condition.setting and condition != REPEAT:
                self._sense(condition, bool(parameters.get(condition.name)))

    @property
    def marking(self) -> dict[str, int]:
        """The tokens that the places' units now stand for."""
        active = [self.circuit.units[number] for number in self.activity.nonzero()[0]]
        return {unit.of: unit.numbers[0] for unit in active if unit.role == "token"}

    def advance(self, time: float) -> None:
        """Give the circuit a tick, and step it until it is quiet."""
        if self.finished:
            return
        self._set(TICK, 1)
        self._set(ELAPSED, time - self._time)
        self._time, self._quiet = time, False
        for _ in range(FIRINGS_PER_TICK * len(BEATS)):
            self.activity = self.circuit.step(self.activity)
            if self._silenced:
                self.activity[self._silent] = 0
            for unit in [self._outputs[i] for i in self.activity[self._output_numbers].nonzero()[0]]:
                if not self.finished:
                    _NERVES[unit.role](self, unit)
            if self._probe:
                self._probe(time, self.circuit, self.activity)
            if self._quiet or self.finished:
                return
        self._finish("endless loop")

    def _connect(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.activity = np.zeros(len(circuit.units))
        self._outputs: list[Unit] = [unit for unit in circuit.units if unit.role in _NERVES]
        self._output_numbers: NDArray[np.intp] = np.array([circuit.index[unit] for unit in self._outputs])
        self._silent: list[int] = [
            i for i, unit in enumerate(circuit.units) if self._silenced and self._is_silent(unit)
        ]

    def _is_silent(self, unit: Unit) -> bool:
        return str(unit) in self._silenced or (unit.role == "motor" and unit.of in self._silenced)

    def _set(self, unit: Unit, value: float) -> None:
        if not (self._silenced and self._is_silent(unit)):
            self.activity[self.circuit.index[unit]] = value

    def _sense(self, condition: Condition, holds: bool | None) -> None:
        self._set(side(condition), holds is not None and bool(holds))
        self._set(side(~condition), holds is not None and not holds)

    def _attend(self, unit: Unit) -> None:
        self._sense(Condition(unit.of), self._body.perceive(unit.of))

    def _start(self, unit: Unit) -> None:
        self._runs[unit.of, unit.numbers[0]] = _Run(self.trace[-1])
        does = self._transitions[unit.of].does
        if isinstance(does, Request) and not self._is_silent(unit._replace(role="motor")):
            self.trace[-1].synergy = does.synergy

    def _motor(self, unit: Unit) -> None:
        """Each pulse is one tick of the synergy, or of the circuit that is called."""
        run = self._runs[unit.of, unit.numbers[0]]
        run.activity = run.activity or self._activity(self._transitions[unit.of])
        try:
            next(run.activity)
        except StopIteration:
            return
        except SynergyFailure as failure:
            self._reason = str(failure)
            self._set(Unit("broken", unit.of, unit.numbers), 1)
        else:
            self._set(Unit("moving", unit.of, unit.numbers), 1)

    def _inner(self, net: Net, parameters: Mapping[str, Value]) -> Self:
        inner = type(self)(
            net,
            self._body,
            parameters,
            stop_before=self._stop_before,
            subschemas=self._subschemas,
            silenced=self._silenced,
        )
        inner._set(CLOCK, self._time)
        return inner

    def _close(self, run: _Run, outcome: Outcome) -> None:
        if run.activity:
            run.activity.close()
        run.firing.end, run.firing.outcome = self._time, outcome

    def _end_run(self, unit: Unit) -> None:
        if run := self._runs.pop((unit.of, unit.numbers[0]), None):
            self._close(run, _OUTCOMES[unit.role])
        if unit.role == "expire":
            self._reason = ""
        if self.stopped:
            self._finish(None)

    def _give_up(self, unit: Unit) -> None:
        self._finish(self._reason or self._transitions[unit.of].or_fail)

    def _grow(self, unit: Unit) -> None:
        """Recruit more units for a place or transition that is nearly full. The rest stay as they are."""
        self._room = self._room or usual_room(self.net)
        if self._room[unit] == MOST_ROOM:
            self._finish(f"too many tokens in {unit.of}")
            return
        self._room[unit] = min(2 * self._room[unit], MOST_ROOM)
        units, activity = self.circuit.units, self.activity
        self._connect(compile_net(self.net, self._room))
        self.activity[[self.circuit.index[each] for each in units]] = activity

    def _rest(self, _: Unit) -> None:
        self._quiet = True

    def _finish(self, failure: str | None) -> None:
        self.finished, self.failure = True, failure
        for run in self._runs.values():
            self._close(run, "aborted")
        self._runs.clear()


_OUTCOMES: dict[str, Outcome] = {
    "complete": "done",
    "abort": "aborted",
    "fail": "failed",
    "expire": "failed",
}
# What a pulse of each kind of output unit does.
_NERVES: dict[str, Callable[[NeuralExecution, Unit], object]] = {
    "attend": NeuralExecution._attend,
    "fire": lambda run, unit: run._begin(unit.of),
    "start": NeuralExecution._start,
    "motor": NeuralExecution._motor,
    **dict.fromkeys(_OUTCOMES, NeuralExecution._end_run),
    "give up": NeuralExecution._give_up,
    "crowded": NeuralExecution._grow,
    "crowded place": NeuralExecution._grow,
    "quiet": NeuralExecution._rest,
    "end": lambda run, unit: run._finish(failure_in(unit.of)),
    "stalled": lambda run, _: run._finish(f"stalled in {', '.join(run.marking) or 'an empty net'}"),
    "timed out": lambda run, _: run._finish("timed out"),
}
