"""Pieces that several x-schemas share. Each adds transitions between named places of a net being built."""

from collections.abc import Iterable, Mapping

from verbarm_xschemas.body import (
    ALOFT,
    BURDENED,
    GRIPPING,
    HEAVY,
    MOVED,
    PRESHAPES,
    RESISTANCE,
    SLIPPING,
    SMALL,
    STABLE,
    TINY,
    UPRIGHT,
    ApplyHand,
    MoveArmTo,
    Release,
    TightenGrip,
    Wait,
)
from verbarm_xschemas.net import Call, Condition, NetBuilder, Parameter, Request, Value, failed
from verbarm_xschemas.runs import REPEAT

POSTURE_ASKED = Condition("posture asked", setting=True)
GRIPS = {"pinch": [TINY], "wrap": [SMALL, UPRIGHT], "grasp": [SMALL, ~TINY, ~UPRIGHT]}
TRIES = 2  # How often a net starts again after a mishap.
SETTLING = Wait(duration=1.5)


def asked(posture: str) -> Condition:
    """The setting by which a goal chooses a posture."""
    return Condition(f"use {posture}", setting=True)


def persistent(name: str) -> NetBuilder:
    """A net with the tokens that `try_again` spends."""
    return NetBuilder(name, marking={"tries": TRIES})


def free_the_hand(net: NetBuilder, *, keep_object: bool = False) -> None:
    """From `start` to `begun`, first putting down what the hand holds up; perhaps not the object itself."""
    if keep_object:
        net.transition("notice aloft", "start", to="begun", when=ALOFT)
    burden = [BURDENED, ~ALOFT] if keep_object else [BURDENED]
    net.transition(
        "put down",
        "start",
        to="begun",
        when=burden,
        does=Call("place", roles={"object": "held", "destination": "table"}),
    )
    net.transition("empty-handed", "start", to="begun", when=~BURDENED)


def reach_and_preshape(
    net: NetBuilder,
    usual: Mapping[str, Iterable[Condition]],
    others: Iterable[str] = (),
    **plan: Value | Parameter,
) -> None:
    """From `free` to `poised`: shape the hand while the arm travels, and aim again if the object moves.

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
    net.transition("no posture", "unshaped", to=failed("no posture suits the object"))
    reach = MoveArmTo(dest="object", **plan)
    net.transition("reach", "away", to="reached", does=reach, until=MOVED, or_fail="out of reach")
    net.transition("arrive", "reached", to="ready", when=~MOVED)
    net.transition("halt", "reached", to="ready", when=MOVED, does=MoveArmTo(dest="rest"))
    net.transition("join", {"ready": 2}, to="poised", when=~MOVED)
    net.transition("aim again", {"ready": 2}, to="free", when=MOVED, does=SETTLING, until=STABLE)


def try_again(net: NetBuilder, *mishaps: str) -> None:
    """From each place in `mishaps` back to `free`, while tries last. The place's name is then the failure."""
    for mishap in mishaps:
        net.transition(f"overloaded, {mishap}", mishap, to=failed("too heavy"), when=HEAVY)
        net.transition(f"give up, {mishap}", {mishap: 1, "tried": TRIES}, to=failed(mishap), when=~HEAVY)
        net.transition(
            f"retry, {mishap}", [mishap, "tries"], to=["opened", "tried"], when=~HEAVY, does=Release()
        )
    net.transition("back off", "opened", to="backed off", does=MoveArmTo(dest="clear"))
    net.transition("let it settle", "backed off", to="free", does=SETTLING, until=STABLE)


def take_hold(net: NetBuilder, **grip: Value | Parameter) -> None:
    """From `begun` to `free`, and from `poised` to `in hand`. A noticer skips both if it can (§3.2.7)."""
    net.transition("notice grip", "begun", to="in hand", when=GRIPPING)
    net.transition("set out", "begun", to="free", when=~GRIPPING)
    net.transition("apply hand", "poised", to="in hand", does=ApplyHand(**grip), otherwise="missed")


def guarding_grip(
    net: NetBuilder, name: str, effort: Request, *, takes: str, to: str, until: Iterable[Condition] = ()
) -> None:
    """Run `effort` beside the interrupt handler of Figure 3.4, which tightens a grip that slips."""
    ready, guard, over = f"to {name}", f"guarding {name}", f"after {name}"
    net.transition(f"guard {name}", takes, to=[ready, guard])
    net.transition(name, ready, to=over, does=effort, until=[*until, RESISTANCE])
    net.transition(f"resisted {name}", over, to=failed("too heavy"), when=RESISTANCE)
    net.transition(f"unguard {name}", [over, guard], to=to, when=~RESISTANCE)
    net.transition(f"tighten {name}", guard, to=guard, when=SLIPPING, does=TightenGrip())


def let_go(net: NetBuilder, takes: str, *, to: str = "clear") -> None:
    """Release, and withdraw."""
    net.transition("release", takes, to="released", does=Release())
    net.transition("withdraw", "released", to=to, does=MoveArmTo(dest="clear"))


def repeat_or_finish(net: NetBuilder) -> None:
    """From `clear`, go round again or end."""
    net.transition("repeat", "clear", to="free", when=REPEAT, does=SETTLING, until=STABLE)
    net.transition("finish", "clear", to="done", when=~REPEAT)
