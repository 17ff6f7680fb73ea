"""What every way of running a net shares: the limits of a run, its calls and its trace."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal

from verbarm_xschemas.net import Condition, Net, Parameter, Value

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


def bound(
    net: Net, arguments: Mapping[str, Value | Parameter], parameters: Mapping[str, Value]
) -> dict[str, Value]:
    """A request's or call's arguments, with the run's value for each parameter among them."""
    for argument in arguments.values():
        if isinstance(argument, Parameter) and argument.name not in parameters:
            raise ValueError(f'The net {net.name} needs the parameter "{argument.name}".')
    return {
        name: parameters[argument.name] if isinstance(argument, Parameter) else argument
        for name, argument in arguments.items()
    }


@dataclass
class Firing:
    """One firing of a transition. Times are seconds since the run began.

    A firing inside a subschema is named by the calls that led to it: "get/reach".
    """

    transition: str
    synergy: str | None
    start: float
    end: float
    outcome: Literal["done", "aborted", "failed"] = "done"
