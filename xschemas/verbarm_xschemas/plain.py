"""Plain place/transition nets, and the one that an x-schema stands for (Bailey 1997, Figure 3.3)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from verbarm_xschemas.net import Net, Transition, failed


class PlainNet(Net):
    """A net of places, transitions and weighted arcs alone.

    Any enabled transition may fire, whatever its position, and no place ends a run, whatever its name.
    """


@dataclass(frozen=True)
class Step:
    """Something that happens in an instant: `of` starts, or ends in one of its ways."""

    kind: Literal["starts", "ends", "fails"]
    of: Transition
    plain: Transition


def steps(net: Net) -> list[Step]:
    """All that can happen in a net. A durative transition has a place that holds a token while it runs."""
    return [step for transition in net.transitions for step in _steps(transition)]


def unfolded(net: Net) -> PlainNet:
    """The net's steps as a plain net. It has no guards, so it can do all that the x-schema can, and more."""
    transitions = tuple(step.plain for step in steps(net))
    places = Net(net.name, transitions, net.marking).places
    return PlainNet(net.name, transitions, {place: net.marking.get(place, 0) for place in places})


def _steps(transition: Transition) -> Iterator[Step]:
    name, gives = transition.name, transition.gives
    if transition.does is None:
        yield Step("starts", transition, Transition(name, transition.takes, gives))
        return
    running = {f"running: {name}": 1}
    yield Step("starts", transition, Transition(name, transition.takes, running))
    yield Step("ends", transition, Transition(f"{name} (completes)", running, gives))
    if not all(isinstance(arc, str) for arc in transition.until):
        yield Step("ends", transition, Transition(f"{name} (is aborted)", running, gives))
    for place in dict.fromkeys(arc for arc in transition.until if isinstance(arc, str)):
        aborted = Transition(f"{name} (is aborted by {place})", running | {place: 1}, gives)
        yield Step("ends", transition, aborted)
    failure = transition.otherwise or {failed(transition.or_fail): 1}
    yield Step("fails", transition, Transition(f"{name} (fails)", running, failure))
