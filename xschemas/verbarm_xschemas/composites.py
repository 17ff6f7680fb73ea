"""X-schemas beyond the thesis's five, most of them built from others (§3.5)."""

from verbarm_xschemas.body import (
    ALOFT,
    AT_GOAL,
    COVERED,
    LANDED,
    LARGE,
    SMALL,
    STABLE,
    MoveArm,
    MoveArmTo,
    Release,
)
from verbarm_xschemas.library import ACCEL, DURATION, PAUSE, TRAVEL
from verbarm_xschemas.net import Call, Condition, Net, NetBuilder, Parameter
from verbarm_xschemas.parts import (
    GRIPS,
    SETTLING,
    free_the_hand,
    guarding_grip,
    let_go,
    persistent,
    reach_and_preshape,
    take_hold,
    try_again,
)

HASTE, SECURITY, WIDTH = map(Parameter, ("haste", "security", "width"))
# The features of the caller's goal that a subschema is given as they are.
PASSED_ON = {
    name: Parameter(f"goal {name}") for name in ("posture", "force", "accel", "dir", "dur", "aspect", "axis")
}

RAISING, TURNING, PLACING = (Condition(name, setting=True) for name in ("raising", "turning", "placing"))
PICK_UP = Call("lift", {"posture": PASSED_ON["posture"], "accel": "low", "dur": "med"})


def get() -> Net:
    """Take an object up and toward the body, with a speed, force, security and precision.

    After Feldman et al. (1996), §4.1.2 and Table 1.
    """
    net = persistent("get")
    free_the_hand(net, keep_object=True)
    take_hold(net, accel=ACCEL, security=SECURITY)
    reach_and_preshape(net, GRIPS, travel=TRAVEL, haste=HASTE, width=WIDTH)
    fetch = MoveArm(travel=TRAVEL, duration=DURATION, carrying=True)
    guarding_grip(net, "move", fetch, takes="in hand", to="fetched", until=[AT_GOAL])
    guarding_grip(net, "steady", PAUSE, takes="fetched", to="raised")
    net.transition("finish", "raised", to="done", when=ALOFT)
    net.transition("lose it", "raised", to="object slipped", when=~ALOFT)
    try_again(net, "missed", "object slipped")
    return net.build()


def _have_aloft(net: NetBuilder) -> None:
    net.transition("notice aloft", "start", to="held", when=ALOFT)
    net.transition("pick up", "start", to="held", when=~ALOFT, does=PICK_UP)


def place() -> Net:
    """Put an object down on the table, or on or in its destination."""
    net = NetBuilder("place")
    _have_aloft(net)
    guarding_grip(net, "carry", MoveArmTo(dest="above destination"), takes="held", to="over")
    lowering = MoveArmTo(dest="destination", duration=DURATION)
    net.transition("lower", "over", to="down", does=lowering, until=LANDED)
    let_go(net, "down")
    net.transition("finish", "clear", to="done", does=SETTLING, until=STABLE)
    return net.build()


def drop() -> Net:
    """Let an object fall."""
    net = NetBuilder("drop")
    net.transition("notice aloft", "start", to="held", when=ALOFT)
    high = Call("lift", {"posture": PASSED_ON["posture"], "accel": "med", "dur": "med"})
    net.transition("pick up", "start", to="held", when=~ALOFT, does=high)
    net.transition("release", "held", to="falling", does=Release())
    net.transition("watch", "falling", to="fallen", does=PAUSE)
    net.transition("withdraw", "fallen", to="clear", does=MoveArmTo(dest="clear"))
    net.transition("finish", "clear", to="done", does=SETTLING, until=STABLE)
    return net.build()


def move() -> Net:
    """The umbrella of Figure 3.11: whichever schema suits the goal. What will not slide is carried."""
    net = NetBuilder("move")
    net.transition("place", "start", to="done", when=PLACING, does=Call("place", PASSED_ON))
    net.transition("rotate", "start", to="done", when=TURNING, does=Call("rotate", PASSED_ON))
    net.transition("lift", "start", to="done", when=RAISING, does=Call("lift", PASSED_ON))
    level = [~PLACING, ~TURNING, ~RAISING]
    net.transition("push", "start", to="done", when=[*level, LARGE], does=Call("slide", PASSED_ON))
    net.transition(
        "slide", "start", to="done", when=[*level, SMALL], does=Call("slide", PASSED_ON), otherwise="stuck"
    )
    net.transition("pick up", "stuck", to="held", does=Call("lift", {"accel": "med", "dur": "med"}))
    guarding_grip(net, "carry", MoveArm(travel=TRAVEL, duration=DURATION), takes="held", to="over")
    net.transition("put down", "over", to="done", does=Call("place"))
    return net.build()


def clear() -> Net:
    """Take everything off an object, from the top down. After Shastri et al. (1999), §3.3."""
    net = NetBuilder("clear")
    net.transition("finish", "start", to="done", when=~COVERED)
    away = Call("place", roles={"object": "topmost", "destination": "table"})
    net.transition("remove", "start", to="start", when=COVERED, does=away)
    return net.build()
