"""The five x-schemas of Bailey (1997), §3.2.5-3.2.7."""

from verbarm_xschemas.body import (
    ALOFT,
    AT_GOAL,
    GRIPPING,
    LANDED,
    LARGE,
    RESISTANCE,
    SMALL,
    STABLE,
    WRAPPED,
    ApplyHand,
    MoveArm,
    MoveArmTo,
    PivotWrist,
    Release,
    Wait,
)
from verbarm_xschemas.net import Condition, Net, Parameter
from verbarm_xschemas.parts import (
    GRIPS,
    SETTLING,
    asked,
    free_the_hand,
    guarding_grip,
    let_go,
    persistent,
    reach_and_preshape,
    repeat_or_finish,
    take_hold,
    try_again,
)
from verbarm_xschemas.runs import REPEAT

HEADING, TRAVEL, TURN, VIA = map(Parameter, ("heading", "travel", "turn", "via"))
FORCE, ACCEL, DURATION = map(Parameter, ("force", "accel", "duration"))
STANDOFF, APPROACH_TIME, OFFSET = map(Parameter, ("standoff", "approach time", "offset"))

STILL = Condition("still", setting=True)
BALLISTIC = Condition("ballistic", setting=True)
STROKING = Condition("stroking", setting=True)
TIPPING = Condition("tipping", setting=True)  # The axis of a turn is level.

UP, DOWN = (0.0, 0.0, 1.0), (0.0, 0.0, -1.0)
JUST_CLEAR = 0.025  # m. Enough for a cube's corner to miss the table as it turns.
IN_THE_AIR = (0.0, 0.0, 0.06)  # m. Enough for a watcher to see that the hand bears the object.
SETTING_DOWN = MoveArm(travel=(0.0, 0.0, -JUST_CLEAR), duration=0.4)
PAUSE = Wait(duration=0.25)  # Long enough for a loose object to show that it is loose.
AGAINST_TWISTING = 0.4  # The security of a grip that must keep its object from turning in the fingers.


def slide() -> Net:
    """Move an object across the table, once or repeatedly (Figure 3.4)."""
    net = persistent("slide")
    free_the_hand(net)
    take_hold(net, accel=ACCEL, security=AGAINST_TWISTING, dragging=True)
    reach_and_preshape(net, {**GRIPS, "palm": [LARGE]}, ["index"], heading=HEADING, travel=TRAVEL)
    push = MoveArm(travel=TRAVEL, duration=DURATION, carrying=True)
    guarding_grip(net, "move", push, takes="in hand", to="coasting", until=[AT_GOAL])
    net.transition("notice down", "coasting", to="down", when=LANDED)
    net.transition("set down", "coasting", to="down", when=~LANDED, does=SETTING_DOWN, until=LANDED)
    net.transition("settle", "down", to="settled", does=SETTLING, until=STABLE)
    net.transition("get there", "settled", to="there", when=AT_GOAL)
    net.transition("fall short", "settled", to="fell short", when=~AT_GOAL)
    let_go(net, "there")
    try_again(net, "missed", "fell short")
    repeat_or_finish(net)
    return net.build()


def lift() -> Net:
    """Raise an object, or hold it still against gravity (Figure 3.5)."""
    net = persistent("lift")
    free_the_hand(net, keep_object=True)
    take_hold(net, accel=ACCEL, security=0.0)
    reach_and_preshape(net, {**GRIPS, "platform": [LARGE]}, heading=UP, travel=TRAVEL)
    net.transition("to lift", "in hand", to="lifting", when=~STILL)
    raising = MoveArm(travel=TRAVEL, duration=DURATION, carrying=True)
    guarding_grip(net, "move", raising, takes="lifting", to="risen", until=[AT_GOAL])
    guarding_grip(net, "steady", PAUSE, takes="risen", to="raised")

    net.transition("notice borne", "in hand", to="borne", when=[STILL, ALOFT])
    net.transition("to bear", "in hand", to="unborne", when=[STILL, ~ALOFT])
    guarding_grip(net, "bear", MoveArm(travel=IN_THE_AIR, duration=0.6), takes="unborne", to="borne")
    guarding_grip(net, "hold", MoveArm(duration=DURATION), takes="borne", to="raised")

    net.transition("lose it", "raised", to="object slipped", when=~ALOFT)
    try_again(net, "missed", "object slipped")
    net.transition("repeat", "raised", to="lifting", when=[ALOFT, REPEAT])
    net.transition("finish", "raised", to="done", when=[ALOFT, ~REPEAT])
    return net.build()


def rotate() -> Net:
    """Turn an object in the fingers, or roll a round one under the palm (Figure 3.6)."""
    net = persistent("rotate")
    free_the_hand(net)
    take_hold(net, accel=ACCEL, security=AGAINST_TWISTING)
    reach_and_preshape(net, GRIPS, ["palm"], heading=DOWN, travel=TRAVEL, turn=TURN, offset=OFFSET)
    rolling = MoveArm(travel=TRAVEL, duration=DURATION, force=FORCE)
    net.transition("roll", "in hand", to="placed", when=asked("palm"), does=rolling)

    unseating = MoveArm(travel=(0.0, 0.0, JUST_CLEAR), duration=0.35)
    net.transition("unseat", "in hand", to="unseated", when=~asked("palm"), does=unseating, until=RESISTANCE)
    guarding_grip(net, "pivot", PivotWrist(turn=TURN, duration=DURATION), takes="unseated", to="pivoted")
    net.transition("lose it", "pivoted", to="object slipped", when=~AT_GOAL)
    net.transition("keep hold", "pivoted", to="kept", when=[AT_GOAL, WRAPPED, TIPPING], does=PAUSE)
    net.transition("finish holding", "kept", to="done")
    net.transition("set down", "pivoted", to="placed", when=AT_GOAL, does=SETTING_DOWN, until=LANDED)
    let_go(net, "placed")
    try_again(net, "missed", "object slipped")
    repeat_or_finish(net)
    return net.build()


def depress() -> Net:
    """Press a button with the index finger or the palm, once or repeatedly (Figure 3.7)."""
    net = persistent("depress")
    free_the_hand(net)
    net.transition("notice touch", "begun", to="on button", when=GRIPPING)
    net.transition("set out", "begun", to="free", when=~GRIPPING)
    reach_and_preshape(net, {"index": []}, ["palm"], heading=DOWN, standoff=STANDOFF)
    net.transition(
        "approach", "poised", to="on button", does=ApplyHand(duration=APPROACH_TIME), otherwise="missed"
    )
    pressing = MoveArm(travel=TRAVEL, duration=0.2, force=FORCE)
    net.transition("press", "on button", to="at stop", does=pressing, until=RESISTANCE)
    net.transition("ease", "at stop", to="down", does=MoveArm(duration=0.07, force=FORCE))
    net.transition("hold down", "down", to="held", does=MoveArm(duration=DURATION, force=FORCE))
    net.transition("let up", "held", to="clear", does=MoveArmTo(dest="clear"))
    try_again(net, "missed")
    repeat_or_finish(net)
    return net.build()


def touch() -> Net:
    """Touch, press or feel by the slow route; hit, slap, poke or tap by the ballistic one (Figure 3.8)."""
    net = persistent("touch")
    free_the_hand(net)
    net.transition("notice touch", "begun", to="touching", when=[GRIPPING, ~BALLISTIC])
    net.transition("notice no room", "begun", to="opened", when=[GRIPPING, BALLISTIC], does=Release())
    net.transition("set out", "begun", to="free", when=~GRIPPING)
    plan = {"heading": HEADING, "standoff": STANDOFF, "offset": OFFSET, "travel": TRAVEL}
    reach_and_preshape(net, {"index": [SMALL], "palm": [LARGE]}, GRIPS, **plan)

    approach = ApplyHand(duration=APPROACH_TIME, security=0.0)
    net.transition("approach", "poised", to="touching", when=~BALLISTIC, does=approach, otherwise="missed")
    stroke = MoveArm(travel=TRAVEL, duration=DURATION, force=FORCE, and_back=True)
    net.transition("stroke", "touching", to="touched", when=STROKING, does=stroke)
    dwell = MoveArm(duration=DURATION, force=FORCE)
    net.transition("dwell", "touching", to="touched", when=~STROKING, does=dwell)

    strike = MoveArmTo(dest="behind object", via=VIA, duration=APPROACH_TIME)
    net.transition(
        "strike", "poised", to="touched", when=BALLISTIC, does=strike, until=GRIPPING, otherwise="missed"
    )
    let_go(net, "touched")
    try_again(net, "missed")
    repeat_or_finish(net)
    return net.build()
