"""ROTATE: turning an object over in the fingers, or rolling it under the palm."""

import math
from dataclasses import replace

import numpy as np

from verbarm.linking.features import DIRECTIONS, FStruct, truth
from verbarm.linking.manner import force_for, motion_for
from verbarm.linking.measuring import Phases, Span, axis_of, top_motion, turning
from verbarm.schemas.carrying import cannot_carry, suits, weight_drag, weighted, with_force
from verbarm.schemas.schema import Parameters, Schema, pick, sometimes
from verbarm_sim.appearance import is_elongated, is_tiny
from verbarm_sim.objects import SceneObject, is_round
from verbarm_sim.recording import GRAVITY, Recording
from verbarm_sim.rotations import Z, length, plain
from verbarm_sim.scene import Solid
from verbarm_xschemas import library

QUARTER_TURN = math.pi / 2
TIPPING = 1.35  # rad of pivot. A cube that is let go so near its next face settles on it.
SPIN = 1.3  # rad about the vertical: what wrist and elbow allow between them.
WRIST_ARC = 0.105  # m that the wrist travels as it pivots about a gripped object.
ROLLS = (0.08, 0.11)  # m that the hand travels; the object goes half as far.
LEAST_TURN = 0.8  # rad that count as having turned.
SQUARENESS = 0.45  # rad from the axis of the turn within which a staged object's faces lie.

HOLDS = {
    ("grasp", "cube"): 4,
    ("grasp", "ball"): 0.7,
    ("pinch", "bead"): 1.5,
    ("wrap", "rod"): 1.5,
    ("palm", "ball"): 3,
    ("palm", "rod"): 2,
}
MANNERS = {("low", "long"): 3, ("med", "med"): 3}


def _heading(goal: FStruct) -> str:
    return goal.get("dir", "right")


def _vertical(goal: FStruct) -> bool:
    return goal.get("axis") == "vertical"


def _axis(recording: Recording, spans: list[Span]) -> tuple[FStruct, dict[str, float]]:
    turn = sum((turning(recording, span) for span in spans), 0 * Z)
    return {"axis": axis_of(turn)}, {"turn": float(length(turn))}


def parameters(goal: FStruct, solid: Solid, rng: np.random.Generator) -> Parameters:
    """The axis is vertical if that is asked; else level, and square to the way that the top should go."""
    heading = DIRECTIONS[_heading(goal)]
    rolling = goal.get("posture") == "palm"
    motion = motion_for(
        goal, rng, ROLLS if rolling else (WRIST_ARC, WRIST_ARC), mass=solid.mass, drag=GRAVITY
    )
    travel = heading * motion.distance * rolling
    return {
        "turn": plain(Z * heading[1] * SPIN if _vertical(goal) else np.cross(Z, heading) * TIPPING),
        "tipping": not _vertical(goal),
        "travel": plain(travel),
        "offset": plain(
            -travel / 4
        ),  # The contact crosses the palm by half the travel: start short of centre.
        "force": force_for(goal, rng),
        "duration": motion.duration,
        "accel": motion.accel,
    }


def shortfall(goal: FStruct, recording: Recording) -> str | None:
    """The object must have turned the way that was asked, and still be on or over the table."""
    if recording.object_position[-1, 2] < 0:
        return "object fell off the table"
    turned = top_motion(recording, slice(None)) @ DIRECTIONS[_heading(goal)]
    return None if turned > LEAST_TURN else "object did not turn"


def objection(goal: FStruct, solid: Solid) -> str | None:
    """Only what is round rolls, and the top of an object cannot turn up or down."""
    if _heading(goal) in ("up", "down"):
        return f"the top of an object cannot turn {goal['dir']}"
    if _vertical(goal) and (_heading(goal) not in ("left", "right") or goal.get("posture") == "palm"):
        return "a turn about the vertical goes left or right, in a grip"
    if goal.get("posture") == "palm" and not solid.fixed and (not is_round(solid) or is_tiny(solid)):
        return f"the {solid.kind} does not roll"
    return cannot_carry(goal if "posture" in goal else goal | {"posture": "pinch"}, solid)


def arrange(goal: FStruct, wanted: SceneObject, solid: Solid, rng: np.random.Generator) -> SceneObject:
    """A rod to be rolled lies across the way that it will go; anything else stands roughly square."""
    rolling = goal.get("posture") == "palm"
    if wanted.lying is None:
        wanted = replace(wanted, lying=rolling and is_elongated(solid))
    if wanted.yaw is None and not _vertical(goal):
        across = QUARTER_TURN * (_heading(goal) in ("away", "toward"))
        wanted = replace(wanted, yaw=across + rng.uniform(-SQUARENESS, SQUARENESS) / (3 if rolling else 1))
    return wanted if rolling else weighted(goal, wanted, solid, GRAVITY, rng)


def sample(rng: np.random.Generator) -> tuple[FStruct, SceneObject]:
    """A turn to the left, to the right or away, or a roll in any direction."""
    posture, kind = pick(rng, HOLDS)
    accel, dur = pick(rng, MANNERS)
    rolling = posture == "palm"
    ways = {"left": 1, "right": 1, "away": 1 if rolling else 0.5, "toward": 1 * rolling}
    goal = {"schema": "rotate", "posture": posture, "dir": pick(rng, ways), "accel": accel, "dur": dur}
    goal["aspect"] = "iterated" if posture in ("grasp", "palm") and sometimes(rng, 0.15) else "once"
    spun = not rolling and goal["dir"] != "away" and sometimes(rng, 0.35)
    goal["axis"] = "vertical" if spun else "horizontal"
    goal["contact"] = truth(sometimes(rng, 0.12))
    if posture == "wrap":  # The wrist then lies near the axis, and hardly moves however fast the turn.
        del goal["accel"]
    if rolling:
        return goal | {"force": pick(rng, {"low": 2, "med": 1})}, SceneObject(kind)
    return with_force(goal, kind, weight_drag, rng)


PHASES = Phases(effort=("pivot", "roll"), motion=("pivot", "roll"), direction=top_motion, more=_axis)
ROTATE = Schema(
    library.rotate(),
    PHASES,
    parameters,
    shortfall,
    sample,
    objection,
    arrange,
    starts=("unseat", "roll"),
    suits=suits,
    weight=1.3,
)
