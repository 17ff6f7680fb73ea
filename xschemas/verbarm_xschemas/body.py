"""What a net asks of a body: synergy requests in (§3.2.1), percepts out (§3.2.4)."""

from collections.abc import Callable, Generator, Mapping
from typing import Protocol

from verbarm_xschemas.net import Condition, Parameter, Request, Value

Activity = Generator[None, None, None]


class SynergyFailure(Exception):
    """A synergy cannot do what it was asked. The message is the reason, such as "out of reach"."""


class Body(Protocol):
    """Anything that a net can drive."""

    def start(self, synergy: str, arguments: Mapping[str, Value]) -> Activity:
        """Begin a synergy. Each `next` does a tick of it or raises SynergyFailure; `close` aborts it."""

    def perceive(self, percept: str) -> bool | None:
        """Whether the percept holds now, or None for "don't know"."""


def _synergy(name: str) -> Callable[..., Request]:
    def request(**arguments: Value | Parameter) -> Request:
        return Request(name, arguments)

    return request


MoveArm = _synergy("move arm")
MoveArmTo = _synergy("move arm to")
PivotWrist = _synergy("pivot wrist")
ApplyHand = _synergy("apply hand")
TightenGrip = _synergy("tighten grip")
Release = _synergy("release")
Wait = _synergy("wait")

# The six synergies that shape the hand, by the posture that each makes.
PRESHAPES = {
    "grasp": Request("grasp"),
    "wrap": Request("wrap"),
    "pinch": Request("pinch"),
    "palm": Request("palm"),
    "platform": Request("platform"),
    "index": Request("point"),
}

SMALL = Condition("small")
LARGE = Condition("large")
RESISTANCE = Condition("resistance")
ELONGATED = Condition("elongated")
SLIPPING = Condition("slipping")
STABLE = Condition("stable")
GRIPPING = Condition("gripping")
AT_GOAL = Condition("at goal")

# Percepts that the thesis leaves out and a physical body needs.
TINY = Condition("tiny")  # Too small for more than a thumb and one finger.
UPRIGHT = Condition("upright")  # Tall and thin enough to wrap.
HEAVY = Condition("heavy")  # More than the present posture can carry.
MOVED = Condition("moved")  # No longer where the hand aimed.
BURDENED = Condition("burdened")  # The hand is holding something up.
ALOFT = Condition("aloft")  # And that is the object.
WRAPPED = Condition("wrapped")  # The fingers are round it, and so would be under it if it were laid down.
LANDED = Condition("landed")  # The object, or the hand round it, has met something.
COVERED = Condition("covered")  # Something is on top of it.
