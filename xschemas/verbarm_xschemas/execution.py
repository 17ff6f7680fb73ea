"""Running a net against a body, one tick at a time."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal, cast

from verbarm_xschemas.body import Activity, Body, SynergyFailure
from verbarm_xschemas.net import (
    DONE,
    Call,
    Condition,
    Net,
    Request,
    Transition,
    Value,
    failed,
    failure_in,
)
from verbarm_xschemas.runs import (
    DEEPEST_CALL,
    FIRINGS_PER_TICK,
    PATIENCE,
    REPEAT,
    TIME_LIMIT,
    Firing,
    Subschemas,
    bound,
)


@dataclass
class _Running:
    transition: Transition
    activity: Activity
    firing: Firing
    stepped: float | None = None


class Execution:
    """One run of a net. Call `advance` once a tick until `finished`; every run finishes.

    A run with `stop_before` ends, without failing, when one of those transitions is about to fire.
    """

    def __init__(
        self,
        net: Net,
        body: Body,
        parameters: Mapping[str, Value],
        *,
        stop_before: Collection[str] = (),
        subschemas: Subschemas | None = None,
    ) -> None:
        self.net = net
        self.marking = Counter(net.marking)
        self.trace: list[Firing] = []
        self.finished = self.stopped = False
        self.failure: str | None = None
        self._body = body
        self._parameters = parameters
        self._stop_before = stop_before
        self._subschemas = subschemas
        self._path: tuple[str, ...] = ()  # The calls that this run is inside.
        self._running: list[_Running] = []
        self._marked = self._with_tokens()
        self._repeats = 0
        self._time = self._last_active = 0.0

    def advance(self, time: float) -> None:
        """Fire all that can fire at `time`, and give each running synergy one tick."""
        self._time = time
        for _ in range(FIRINGS_PER_TICK):
            if self.finished or not (self._fire_one() or self._step_one()):
                break
        else:
            self._give({failed("endless loop"): 1})
        if self._running:
            self._last_active = time
        if not self.finished and time - self._last_active > PATIENCE:
            self._give({failed(f"stalled in {', '.join(+self.marking) or 'an empty net'}"): 1})
        if not self.finished and time > TIME_LIMIT:
            self._give({failed("timed out"): 1})

    def _with_tokens(self) -> list[Transition]:
        marking = +self.marking
        marked = marking.keys()
        return [
            transition
            for transition in self.net.transitions
            if transition.takes.keys() <= marked
            and all(marking[place] >= weight for place, weight in transition.takes.items())
        ]

    def _holds(self, condition: Condition) -> bool:
        if not condition.setting:
            return self._body.perceive(condition.name) == condition.side
        if condition.name == REPEAT.name:
            return (self._repeats < cast("int", self._parameters.get("repeats") or 0)) == condition.side
        return bool(self._parameters.get(condition.name)) == condition.side

    def _fire_one(self) -> bool:
        transition = next((each for each in self._marked if all(map(self._holds, each.when))), None)
        if transition is None:
            return False
        name = "/".join((*self._path, transition.name))
        if name in self._stop_before:
            self.stopped = True
            self._finish(None)
            return True
        self._repeats += REPEAT in transition.when
        self._take(transition.takes)
        request = transition.does
        firing = Firing(
            name, request.synergy if isinstance(request, Request) else None, self._time, self._time
        )
        self.trace.append(firing)
        if request is None:
            self._give(transition.gives)
        elif isinstance(request, Call):
            self._running.append(_Running(transition, self._call(transition.name, request), firing))
        else:
            activity = self._body.start(request.synergy, bound(self.net, request.arguments, self._parameters))
            self._running.append(_Running(transition, activity, firing))
        return True

    def _call(self, name: str, call: Call) -> Activity:
        if self._subschemas is None:
            raise ValueError(f'The net {self.net.name} calls "{call.schema}", but was given no subschemas.')
        if len(self._path) == DEEPEST_CALL:
            raise SynergyFailure("schemas nested too deeply")
        with self._subschemas(call.schema, bound(self.net, call.goal, self._parameters), call.roles) as (
            net,
            parameters,
        ):
            inner = Execution(
                net, self._body, parameters, stop_before=self._stop_before, subschemas=self._subschemas
            )
            inner.trace, inner._path = self.trace, (*self._path, name)
            inner._last_active = self._time
            try:
                inner.advance(self._time)
                while not inner.finished:
                    yield
                    inner.advance(self._time)
            finally:
                inner._time = self._time
                inner._finish(inner.failure)
        self.stopped = inner.stopped
        if inner.failure:
            raise SynergyFailure(inner.failure)

    def _step_one(self) -> bool:
        running = next((each for each in self._running if each.stepped != self._time), None)
        if running is None:
            return False
        initiated = running.stepped is not None  # Only what has begun can be aborted (Figure 3.3).
        running.stepped = running.firing.end = self._time
        transition = running.transition
        if initiated and any(map(self._aborts, transition.until)):
            self._end(running, "aborted", transition.gives)
        elif self._time - running.firing.start > transition.timeout:
            self._end(running, "failed", transition.otherwise or {failed(transition.or_fail): 1})
        else:
            try:
                next(running.activity)
            except StopIteration:
                self._end(running, "done", transition.gives)
            except SynergyFailure as failure:
                self._end(
                    running, "failed", transition.otherwise or {failed(str(failure) or transition.or_fail): 1}
                )
        return True

    def _aborts(self, arc: Condition | str) -> bool:
        """Whether an abort arc has a token. One from an ordinary place takes it (Figure 3.3)."""
        if isinstance(arc, Condition):
            return self._holds(arc)
        if self.marking[arc]:
            self._take({arc: 1})
            return True
        return False

    def _end(
        self, running: _Running, outcome: Literal["done", "aborted", "failed"], tokens: Mapping[str, int]
    ) -> None:
        running.activity.close()
        running.firing.outcome = outcome
        self._running.remove(running)
        self._give(tokens)

    def _take(self, tokens: Mapping[str, int]) -> None:
        self.marking.subtract(tokens)
        self._marked = self._with_tokens()

    def _give(self, tokens: Mapping[str, int]) -> None:
        self.marking.update(tokens)
        self._marked = self._with_tokens()
        self._last_active = self._time
        failure = next(filter(None, map(failure_in, tokens)), None)
        if failure or DONE in tokens or self.stopped:
            self._finish(failure)

    def _finish(self, failure: str | None) -> None:
        self.finished, self.failure = True, failure
        for running in self._running:
            running.activity.close()
            running.firing.end, running.firing.outcome = self._time, "aborted"
        self._running.clear()
