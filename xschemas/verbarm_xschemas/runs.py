"""What every way of running a net shares: the limits of a run, its calls and its trace."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal, Self

from verbarm_xschemas.body import Activity, Body, SynergyFailure
from verbarm_xschemas.net import Call, Condition, Net, Parameter, Request, Transition, Value

# True until the net has gone round it as often as the parameter "repeats" says.
REPEAT = Condition("repeat", setting=True)

TIME_LIMIT = 60.0  # s for a whole run.
PATIENCE = 2.0  # s that a net may wait for a percept with nothing running.
FIRINGS_PER_TICK = 1000  # More than this is a loop that takes no time.
DEEPEST_CALL = 16

# For a call's schema, goal and roles: the net to run and its parameters, with the roles bound meanwhile.
Subschemas = Callable[
    [str, Mapping[str, Value], Mapping[str, str]], AbstractContextManager[tuple[Net, Mapping[str, Value]]]
]
Outcome = Literal["done", "aborted", "failed"]


@dataclass
class Firing:
    """One firing of a transition. Times are seconds since the run began.

    A firing inside a subschema is named by the calls that led to it: "get/reach".
    """

    transition: str
    synergy: str | None
    start: float
    end: float
    outcome: Outcome = "done"


class Engine(ABC):
    """One run of a net. Call `advance` once a tick until `finished`; every run finishes.

    A run with `stop_before` ends, without failing, when one of those transitions is about to fire.
    """

    def __init__(
        self,
        net: Net,
        body: Body,
        parameters: Mapping[str, Value],
        stop_before: Collection[str],
        subschemas: Subschemas | None,
    ) -> None:
        self.net = net
        self.trace: list[Firing] = []
        self.finished = self.stopped = False
        self.failure: str | None = None
        self._body, self._parameters = body, parameters
        self._stop_before, self._subschemas = stop_before, subschemas
        self._path: tuple[str, ...] = ()  # The calls that this run is inside.
        self._time = 0.0

    @abstractmethod
    def advance(self, time: float) -> None:
        """Fire all that can fire at `time`, and give each running synergy one tick."""

    @abstractmethod
    def _inner(self, net: Net, parameters: Mapping[str, Value]) -> Self:
        """A run of a net that is called now."""

    @abstractmethod
    def _finish(self, failure: str | None) -> None:
        """End the run, and abort whatever is running."""

    def _begin(self, transition: str) -> Firing | None:
        """Enter a firing in the trace; or end the run, if it is to stop before this one."""
        name = "/".join((*self._path, transition))
        if name in self._stop_before:
            self.stopped = True
            self._finish(None)
            return None
        self.trace.append(Firing(name, None, self._time, self._time))
        return self.trace[-1]

    def _activity(self, transition: Transition) -> Activity:
        """Start what a durative transition does."""
        does = transition.does
        if isinstance(does, Request):
            return self._body.start(does.synergy, self._bound(does.arguments))
        assert does is not None
        return self._call(transition.name, does)

    def _bound(self, arguments: Mapping[str, Value | Parameter]) -> dict[str, Value]:
        """A request's or call's arguments, with the run's value for each parameter among them."""
        for argument in arguments.values():
            if isinstance(argument, Parameter) and argument.name not in self._parameters:
                raise ValueError(f'The net {self.net.name} needs the parameter "{argument.name}".')
        return {
            name: self._parameters[argument.name] if isinstance(argument, Parameter) else argument
            for name, argument in arguments.items()
        }

    def _call(self, name: str, call: Call) -> Activity:
        if self._subschemas is None:
            raise ValueError(f'The net {self.net.name} calls "{call.schema}", but was given no subschemas.')
        if len(self._path) == DEEPEST_CALL:
            raise SynergyFailure("schemas nested too deeply")
        with self._subschemas(call.schema, self._bound(call.goal), call.roles) as called:
            inner = self._inner(*called)
            inner.trace, inner._path, inner._time = self.trace, (*self._path, name), self._time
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
