"""The five x-schemas of Bailey (1997), §3.2.5-3.2.7. `docs/x-schemas.md` lists their parameters."""

from collections.abc import Iterable, Mapping

from verbarm_xschemas.body import (
    ALOFT,
    AT_GOAL,
    ELONGATED,
    GRIPPING,
    HEAVY,
    LARGE,
    PRESHAPES,
    RESISTANCE,
    SLIPPING,
    SMALL,
    STABLE,
    TINY,
    ApplyHand,
    MoveArm,
    MoveArmTo,
    PivotWrist,
    Release,
    TightenGrip,
    Wait,
)
from verbarm_xschemas.execution import REPEAT
from verbarm_xschemas.net import Condition, Net, NetBuilder, Parameter, Request, Value, failed

HEADING, TRAVEL, TURN, VIA = map(Parameter, ("heading", "travel", "turn", "via"))
FORCE, ACCEL, DURATION = map(Parameter, ("force", "accel", "duration"))
STANDOFF, APPROACH_TIME, OFFSET = map(Parameter, ("standoff", "approach time", "offset"))

POSTURE_ASKED = Condition("posture asked", setting=True)
STILL = Condition("still", setting=True)
BALLISTIC = Condition("ballistic", setting=True)
STROKING = Condition("stroking", setting=True)

UP, DOWN = (0.0, 0.0, 1.0), (0.0, 0.0, -1.0)
JUST_CLEAR = (0.0, 0.0, 0.025)  # m. Enough for a cube's corner to miss the table as it turns.
IN_THE_AIR = (0.0, 0.0, 0.06)  # m. Enough for a watcher to see that the hand bears the object.
PAUSE = 0.25  # s. Long enough for a loose object to show that it is loose.
SLIDE_TRIES = 2

GRIPS = {"pinch": [TINY], "wrap": [SMALL, ELONGATED], "grasp": [SMALL, ~TINY, ~ELONGATED]}


def asked(posture: str) -> Condition:
    """The setting by which a goal chooses a posture."""
    return Condition(f"use {posture}", setting=True)


def reach_and_preshape(
    net: NetBuilder,
    usual: Mapping[str, Iterable[Condition]],
    others: Iterable[str] = (),
    **plan: Value | Parameter,
) -> None:
    """From `free` to two tokens in `ready`: shape the hand while the arm travels.

    The posture is the one asked for, or else the one of `usual` whose percepts hold. `plan` tells the reach
    what will follow it.
    """
    net.transition("fork", "free", to=["unshaped", "away"])
    for posture in (*usual, *others):
        net.transition(
            f"{posture} as asked", "unshaped", to="ready", when=asked(posture), does=PRESHAPES[posture]
        )
    for posture, percepts in usual.items():
        net.transition(
            posture, "unshaped", to="ready", when=[~POSTURE_ASKED, *percepts], does=PRESHAPES[posture]
        )
    net.transition("reach", "away", to="ready", does=MoveArmTo(dest="object", **plan), or_fail="out of reach")


def take_hold(net: NetBuilder) -> None:
    """From `start`, round the reach, to `in hand`. A noticer skips it all if the hand is there (§3.2.7)."""
    net.transition("notice grip", "start", to="in hand", when=GRIPPING)
    net.transition("begin", "start", to="free", when=~GRIPPING)
    net.transition("apply hand", {"ready": 2}, to="in hand", does=ApplyHand(accel=ACCEL), or_fail="missed")


def guarding_grip(
    net: NetBuilder, name: str, effort: Request, *, takes: str, to: str, until: list[Condition]
) -> None:
    """Run `effort` beside the interrupt handler of Figure 3.4, which tightens a grip that slips."""
    ready, guard, over = f"to {name}", f"guarding {name}", f"after {name}"
    net.transition(f"guard {name}", takes, to=[ready, guard])
    net.transition(name, ready, to=over, does=effort, until=until)
    net.transition(f"resisted {name}", over, to=failed("too heavy"), when=RESISTANCE)
    net.transition(f"unguard {name}", [over, guard], to=to, when=~RESISTANCE)
    net.transition(f"tighten {name}", guard, to=guard, when=SLIPPING, does=TightenGrip())


def explain_shortfall(net: NetBuilder, takes: str | Mapping[str, int], reason: str) -> None:
    """Fail a run that did not get the object to its goal."""
    net.transition("overloaded", takes, to=failed("too heavy"), when=[~AT_GOAL, HEAVY])
    net.transition("fall short", takes, to=failed(reason), when=[~AT_GOAL, ~HEAVY])


def let_go(net: NetBuilder, takes: str, *, again: str) -> None:
    """Release and withdraw; then finish, or go round once more."""
    net.transition("release", takes, to="released", does=Release())
    net.transition("withdraw", "released", to="clear", does=MoveArmTo(dest="clear"))
    net.transition("repeat", "clear", to=again, when=REPEAT)
    net.transition("finish", "clear", to="done", when=~REPEAT)


def slide() -> Net:
    """Move an object across the table, once or repeatedly (Figure 3.4)."""
    net = NetBuilder("slide", marking={"tries": SLIDE_TRIES})
    take_hold(net)
    reach_and_preshape(net, {**GRIPS, "palm": [LARGE]}, ["index"], heading=HEADING, travel=TRAVEL)
    push = MoveArm(travel=TRAVEL, duration=DURATION, carrying=True)
    guarding_grip(net, "move", push, takes="in hand", to="moved", until=[AT_GOAL, RESISTANCE])
    net.transition("settle", "moved", to="settled", does=Wait(duration=1.0), until=STABLE)
    net.transition("arrive", "settled", to="there", when=AT_GOAL)
    net.transition("try again", ["settled", "tries"], to=["short", "tried"], when=~AT_GOAL, does=Release())
    net.transition("back off", "short", to="free", does=MoveArmTo(dest="clear"))
    explain_shortfall(net, {"settled": 1, "tried": SLIDE_TRIES}, "fell short")
    let_go(net, "there", again="free")
    return net.build()


def lift() -> Net:
    """Raise an object, or hold it still against gravity (Figure 3.5)."""
    net = NetBuilder("lift")
    take_hold(net)
    reach_and_preshape(net, {**GRIPS, "platform": [LARGE]}, heading=UP, travel=TRAVEL)
    net.transition("to lift", "in hand", to="lifting", when=~STILL)
    raising = MoveArm(travel=TRAVEL, duration=DURATION, carrying=True)
    guarding_grip(net, "move", raising, takes="lifting", to="moved", until=[AT_GOAL, RESISTANCE])
    net.transition("steady", "moved", to="raised", does=Wait(duration=PAUSE))

    net.transition("notice borne", "in hand", to="borne", when=[STILL, ALOFT])
    net.transition("to bear", "in hand", to="unborne", when=[STILL, ~ALOFT])
    bearing = MoveArm(travel=IN_THE_AIR, duration=0.6, carrying=True)
    guarding_grip(net, "bear", bearing, takes="unborne", to="borne", until=[RESISTANCE])
    guarding_grip(net, "hold", MoveArm(duration=DURATION), takes="borne", to="raised", until=[RESISTANCE])

    net.transition("repeat", "raised", to="lifting", when=[AT_GOAL, REPEAT])
    net.transition("finish", "raised", to="done", when=[AT_GOAL, ~REPEAT])
    explain_shortfall(net, "raised", "object slipped")
    return net.build()


def rotate() -> Net:
    """Turn an object over in the fingers, or roll a round one under the palm (Figure 3.6)."""
    net = NetBuilder("rotate")
    take_hold(net)
    reach_and_preshape(net, GRIPS, ["palm"], heading=DOWN, travel=TRAVEL, turn=TURN, offset=OFFSET)
    rolling = MoveArm(travel=TRAVEL, duration=DURATION, force=FORCE)
    net.transition("roll", "in hand", to="placed", when=asked("palm"), does=rolling)

    unseating = MoveArm(travel=JUST_CLEAR, duration=0.35)
    net.transition("unseat", "in hand", to="unseated", when=~asked("palm"), does=unseating, until=RESISTANCE)
    pivot = PivotWrist(turn=TURN, duration=DURATION)
    guarding_grip(net, "pivot", pivot, takes="unseated", to="pivoted", until=[RESISTANCE])
    explain_shortfall(net, "pivoted", "object slipped")
    net.transition("keep hold", "pivoted", to="done", when=[AT_GOAL, ELONGATED], does=Wait(duration=PAUSE))
    setting = MoveArm(travel=(0.0, 0.0, -JUST_CLEAR[2]), duration=0.4)
    net.transition("set down", "pivoted", to="placed", when=[AT_GOAL, ~ELONGATED], does=setting, until=STABLE)
    let_go(net, "placed", again="free")
    return net.build()


def depress() -> Net:
    """Press a button with the index finger, once or repeatedly (Figure 3.7)."""
    net = NetBuilder("depress")
    net.transition("notice touch", "start", to="on button", when=GRIPPING)
    net.transition("begin", "start", to="free", when=~GRIPPING)
    reach_and_preshape(net, {"index": []}, heading=DOWN, standoff=STANDOFF)
    net.transition(
        "approach", {"ready": 2}, to="on button", does=ApplyHand(duration=APPROACH_TIME), or_fail="missed"
    )
    pressing = MoveArm(travel=TRAVEL, duration=0.2, force=FORCE)
    net.transition("press", "on button", to="down", does=pressing, until=RESISTANCE)
    net.transition("hold down", "down", to="held", does=MoveArm(duration=DURATION, force=FORCE))
    net.transition("let up", "held", to="up", does=MoveArmTo(dest="clear"))
    net.transition("repeat", "up", to="free", when=REPEAT)
    net.transition("finish", "up", to="done", when=~REPEAT)
    return net.build()


def touch() -> Net:
    """Touch, press or feel by the slow route; hit, slap, poke or tap by the ballistic one (Figure 3.8)."""
    net = NetBuilder("touch")
    net.transition("notice touch", "start", to="touching", when=[GRIPPING, ~BALLISTIC])
    net.transition(
        "notice no room", "start", to="free", when=[GRIPPING, BALLISTIC], does=MoveArmTo(dest="clear")
    )
    net.transition("begin", "start", to="free", when=~GRIPPING)
    reach_and_preshape(
        net,
        {"index": [SMALL], "palm": [LARGE]},
        heading=HEADING,
        standoff=STANDOFF,
        offset=OFFSET,
        travel=TRAVEL,
    )

    approach = ApplyHand(duration=APPROACH_TIME)
    net.transition("approach", {"ready": 2}, to="touching", when=~BALLISTIC, does=approach, or_fail="missed")
    net.transition(
        "dwell", "touching", to="touched", when=~STROKING, does=MoveArm(duration=DURATION, force=FORCE)
    )
    stroke = MoveArm(travel=TRAVEL, duration=DURATION, force=FORCE, and_back=True)
    net.transition("stroke", "touching", to="touched", when=STROKING, does=stroke)

    strike = MoveArmTo(dest="behind object", via=VIA, duration=APPROACH_TIME)
    net.transition("strike", {"ready": 2}, to="touched", when=BALLISTIC, does=strike, until=GRIPPING)

    net.transition("recoil", "touched", to="clear", does=MoveArmTo(dest="clear"))
    net.transition("repeat", "clear", to="free", when=REPEAT)
    net.transition("finish", "clear", to="done", when=~REPEAT)
    return net.build()
