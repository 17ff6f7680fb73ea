"""The x-schemas at the bottom: each has a head focal cluster, and beyond it the body or the reasoner.

A primitive is a generator that does a tick at a time. It returns its outputs to fire its + node, and raises
SynergyFailure to fire its − node. A parameter that nothing has set takes its default.
"""

import math
import operator
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from typing import Any

from verbarm.neural.schemas.mind import Mind
from verbarm.neural.shruti.knowledge import Literal, Some
from verbarm_xschemas import body as synergies
from verbarm_xschemas.body import PRESHAPES, Activity, Body, SynergyFailure
from verbarm_xschemas.library import AGAINST_TWISTING, PAUSE, SETTING_DOWN, UP
from verbarm_xschemas.net import Condition, Request
from verbarm_xschemas.parts import GRIPS, SETTLING

Steps = Generator[None, None, tuple[str | float, ...] | None]

STROKE = 0.1  # m that a push goes.
GENTLEST, HARDEST = 0.6, 6.0  # m/s² at which an empty hand pushes with a force of 0, and of 1.
TIRING_MASS = 2.5  # kg that halve that.
PEAK_ACCEL = 5.77  # Of a minimum-jerk movement of unit length and duration.
USUAL_FORCE, USUAL_MASS = 0.4, 0.2
RISE = (0.0, 0.0, 0.06)  # m. Enough to clear what a block stood on.
RISING_TIME, RISING_ACCEL, LOWERING_TIME = 0.6, 1.0, 0.7  # s, m/s², s. An easy pace.

PERCEPTS = [each.name.replace(" ", "-") for each in vars(synergies).values() if isinstance(each, Condition)]
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS |= {"=": operator.eq, "!=": operator.ne}


class Denial(SynergyFailure):
    """A test came out negative, which need not be a mishap."""


@dataclass(frozen=True)
class Means:
    """What primitives act through."""

    body: Body
    mind: Mind

    def feels(self, percept: Condition) -> bool:
        """Whether a percept is known to hold."""
        return self.body.perceive(percept.name) == percept.side

    def do(self, request: Request, *until: Condition) -> Activity:
        """Run a synergy to its end, or until a percept holds."""
        arguments: Any = request.arguments
        activity = self.body.start(request.synergy, arguments)
        try:
            for _ in activity:
                yield
                if any(map(self.feels, until)):
                    return
        finally:
            activity.close()

    def bear(self, request: Request, *until: Condition) -> Activity:
        """Run a synergy that moves the object, and tighten the grip whenever it slips."""
        reflex = None
        for _ in self.do(request, synergies.RESISTANCE, *until):
            if reflex is None and self.feels(synergies.SLIPPING):
                reflex = self.do(synergies.TightenGrip())
            if reflex and next(reflex, "done"):
                reflex = None
            yield
        if self.feels(synergies.RESISTANCE):
            raise SynergyFailure("too heavy")


@dataclass(frozen=True)
class Primitive:
    """`run` takes the means and then the inputs by name. A `motor` one attends to its role `y` throughout."""

    run: Callable[..., Steps]
    roles: tuple[str, ...] = ("y",)
    parameters: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    motor: bool = True


def _along(degrees: float, length: float = 1.0) -> tuple[float, float, float]:
    """A level vector, turned anticlockwise from straight ahead."""
    angle = math.radians(degrees)
    return round(length * math.cos(angle), 9), round(length * math.sin(angle), 9), 0.0


def _accel(force: float, mass: float) -> float:
    share = min(max(force, 0.0), 1.0)
    return float(GENTLEST * (HARDEST / GENTLEST) ** share * TIRING_MASS / (TIRING_MASS + max(mass, 0.0)))


def _estimate_mass(means: Means, y: str) -> Steps:
    means.mind.eyes.attend(y)
    yield
    return (means.mind.eyes.mass(),)


def _preshape_hand(means: Means) -> Activity:
    posture = next((name for name, percepts in GRIPS.items() if all(map(means.feels, percepts))), "palm")
    return means.do(PRESHAPES[posture])


def _reach(means: Means, **plan: tuple[float, float, float]) -> Activity:
    yield from means.do(synergies.MoveArmTo(dest="object", **plan), synergies.MOVED)
    if means.feels(synergies.MOVED):
        yield from means.do(synergies.MoveArmTo(dest="rest"))
        raise SynergyFailure("object moved")


def _reach_obj(means: Means, dir: float = 0.0) -> Activity:
    return _reach(means, heading=_along(dir), travel=_along(dir, STROKE))


def _apply_hand(means: Means, force: float = USUAL_FORCE, m: float = USUAL_MASS) -> Activity:
    return means.do(synergies.ApplyHand(accel=_accel(force, m), security=AGAINST_TWISTING, dragging=True))


def _move_arm(means: Means, force: float = USUAL_FORCE, m: float = USUAL_MASS, dir: float = 0.0) -> Activity:
    duration = math.sqrt(PEAK_ACCEL * STROKE / _accel(force, m))
    stroke = synergies.MoveArm(travel=_along(dir, STROKE), duration=duration, carrying=True)
    return means.bear(stroke, synergies.AT_GOAL)


def _set_down(means: Means) -> Activity:
    if not means.feels(synergies.LANDED):
        yield from means.do(SETTING_DOWN, synergies.LANDED)


def _raise(means: Means) -> Activity:
    yield from means.bear(synergies.MoveArm(travel=RISE, duration=RISING_TIME))
    yield from means.bear(PAUSE)
    if not means.feels(synergies.ALOFT):
        raise SynergyFailure("object slipped")


def _synergy(request: Request, *until: Condition) -> Primitive:
    return Primitive(lambda means: means.do(request, *until))


# Those that start in the same cycle do so in this order: the reach plans for the posture that was chosen.
PRIMITIVES = {
    "estimateMass": Primitive(_estimate_mass, parameters=("m",), outputs=("m",), motor=False),
    "preshapeHand": Primitive(_preshape_hand),
    "reachObj": Primitive(_reach_obj, parameters=("dir",)),
    "reachToLift": Primitive(partial(_reach, heading=UP, travel=RISE)),
    "applyHand": Primitive(_apply_hand, parameters=("force", "m")),
    "grip": _synergy(synergies.ApplyHand(accel=RISING_ACCEL, security=0.0)),
    "moveArm": Primitive(_move_arm, parameters=("force", "m", "dir")),
    "raise": Primitive(_raise),
    "carry": Primitive(lambda means: means.bear(synergies.MoveArmTo(dest="above destination"))),
    "lower": _synergy(synergies.MoveArmTo(dest="destination", duration=LOWERING_TIME), synergies.LANDED),
    "setDown": Primitive(_set_down),
    "settle": _synergy(SETTLING, synergies.STABLE),
    "release": _synergy(synergies.Release()),
    "withdraw": _synergy(synergies.MoveArmTo(dest="clear")),
}


def sensing(percept: str) -> Primitive:
    """Tests one of the body's percepts."""

    def run(means: Means, y: str) -> Steps:
        yield
        means.mind.eyes.attend(y)
        if not means.feels(Condition(percept.replace("-", " "))):
            raise Denial(f"{percept}({y}) does not hold")
        return ()

    return Primitive(run, motor=False)


def comparing(sign: str, *, of_roles: bool) -> Primitive:
    """Compares two parameters, or two roles' fillers."""

    def run(means: Means, a: Any = 0.0, b: Any = 0.0) -> Steps:
        yield
        if not COMPARISONS[sign](a, b):
            raise Denial(f"{a} {sign} {b} does not hold")
        return ()

    return Primitive(run, ("a", "b") if of_roles else (), () if of_roles else ("a", "b"), motor=False)


def asking(relation: str, sought: list[bool]) -> Primitive:
    """Poses a query, and binds the roles that are sought. It takes as many cycles as the reasoner does."""
    roles = tuple(f"r{n}" for n in range(len(sought)))
    outputs = tuple(role for role, wanted in zip(roles, sought, strict=True) if wanted)

    def run(means: Means, **given: str) -> Steps:
        query = Literal(relation, tuple(given.get(role) or Some(role) for role in roles))
        answer = means.mind.reasoner.ask(query)
        yield from [None] * (answer.cycles or len(answer.reflex.history if answer.reflex else ()))
        if answer.answer != "yes":
            shown = query._replace(terms=tuple(given.get(role, "?") for role in roles))
            raise Denial(f"the answer to {shown} is {answer.answer}")
        return tuple(answer.bindings[role] for role in outputs)

    return Primitive(run, roles, outputs=outputs, motor=False)


def telling(relation: str, arity: int) -> Primitive:
    """Asserts an episodic fact."""

    def run(means: Means, **given: str) -> Steps:
        yield
        means.mind.memory.append(Literal(relation, tuple(given.values())))
        return ()

    return Primitive(run, tuple(f"r{n}" for n in range(arity)), motor=False)
