"""Running a net against a body, one tick at a time."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self, cast

from verbarm_xschemas.body import Activity, Body, SynergyFailure
from verbarm_xschemas.net import DONE, Condition, Net, Request, Transition, Value, failed, failure_in
from verbarm_xschemas.runs import (
    FIRINGS_PER_TICK,
    PATIENCE,
    REPEAT,
    TIME_LIMIT,
    Engine,
    Firing,
    Outcome,
    Subschemas,
)


@dataclass
class _Running:
    transition: Transition
    activity: Activity
    firing: Firing
    stepped: float | None = None


class Execution(Engine):
    """One run of a net, by moving tokens."""

    def __init__(
        self,
        net: Net,
        body: Body,
        parameters: Mapping[str, Value],
        *,
        stop_before: Collection[str] = (),
        subschemas: Subschemas | None = None,
    ) -> None:
        super().__init__(net, body, parameters, stop_before, subschemas)
        self.marking = Counter(net.marking)
        self._running: list[_Running] = []
        self._marked = self._with_tokens()
        self._repeats = 0
        self._last_active = 0.0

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
        if firing := self._begin(transition.name):
            self._repeats += REPEAT in transition.when
            self._take(transition.takes)
            if isinstance(transition.does, Request):
                firing.synergy = transition.does.synergy
            if transition.does is None:
                self._give(transition.gives)
            else:
                self._running.append(_Running(transition, self._activity(transition), firing))
        return True

    def _inner(self, net: Net, parameters: Mapping[str, Value]) -> Self:
        inner = type(self)(
            net, self._body, parameters, stop_before=self._stop_before, subschemas=self._subschemas
        )
        inner._last_active = self._time
        return inner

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

    def _end(self, running: _Running, outcome: Outcome, tokens: Mapping[str, int]) -> None:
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
