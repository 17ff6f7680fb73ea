"""TOUCH: making contact, slowly or ballistically."""

from dataclasses import replace

import numpy as np

from verbarm.linking.features import ACCEL, DIRECTIONS, DUR, FORCE, STRIKE, FStruct
from verbarm.linking.manner import arm_mass, force_for, motion_for, within
from verbarm.linking.measuring import Phases, hand_motion
from verbarm.schemas.carrying import cannot_carry
from verbarm.schemas.schema import Parameters, Schema, pick, sometimes
from verbarm_sim.appearance import is_small
from verbarm_sim.hulls import sides
from verbarm_sim.objects import SceneObject
from verbarm_sim.postures import GRIPS
from verbarm_sim.reaching import FOLLOW_THROUGH
from verbarm_sim.recording import GRAVITY, Recording
from verbarm_sim.rotations import X, Y, Z, plain
from verbarm_sim.scene import Solid
from verbarm_xschemas import library

APPROACHES = {"low": (0.03, 0.045), "med": (0.05, 0.08), "high": (0.11, 0.16)}  # m, by accel.
SWING = 0.12  # The share of its length by which a sideways strike bows outward.
STROKE = 0.4  # The share of an object's shortest side that a feeling hand crosses.
STROKING_FORCE = 2.0  # N. With more, friction tips a small thing over.
STAYING_PUT = 2.0  # How much more friction a staged object has than the force that leans on it.

SLOW = {
    ("index", "cube"): 3,
    ("index", "box"): 2,
    ("index", "ball"): 0.5,
    ("palm", "box"): 5,
    ("palm", "cube"): 1,
}
STRIKES = {  # posture, dir, accel
    ("palm", "down", "high"): 3,
    ("palm", "away", "high"): 1.5,
    ("palm", "left", "high"): 2.5,
    ("palm", "right", "high"): 1.5,
    ("index", "away", "high"): 2,
    ("index", "away", "med"): 1.2,
    ("index", "left", "high"): 0.6,
    ("index", "down", "med"): 4,
}


def _ballistic(goal: FStruct) -> bool:
    return goal.get("accel") in ("med", "high")


def _stroking(goal: FStruct) -> bool:
    open_handed = not _ballistic(goal) and goal.get("posture") not in GRIPS
    return open_handed and goal.get("dur") == "long" and goal.get("force", "low") == "low"


def _strike_accels(goal: FStruct, force: str) -> tuple[float, float]:
    """A strike's only load is the arm, so its force is a second bound on its acceleration."""
    (least, most), (weakest, strongest) = ACCEL.band(goal["accel"]), STRIKE.band(force)
    return max(least, weakest / arm_mass(goal)), min(most, strongest / arm_mass(goal))


def parameters(goal: FStruct, solid: Solid, rng: np.random.Generator) -> Parameters:
    """Acceleration chooses the route. A light touch that lasts long strokes the surface."""
    heading = DIRECTIONS[goal.get("dir", "down")]
    accel = goal["accel"] if _ballistic(goal) else "low"
    aim = None
    if _ballistic(goal) and "force" in goal:
        least, most = _strike_accels(goal, goal["force"])
        aim = float(np.sqrt(least * most)) if least < most else None
    approach = motion_for({"accel": accel}, rng, APPROACHES[accel], accel=aim)
    stroking = _stroking(goal)
    stroke = (X if heading[1] else Y) * STROKE * sides(solid)[0] * stroking
    return {
        "ballistic": _ballistic(goal),
        "stroking": stroking,
        "heading": plain(heading),
        "standoff": approach.distance / (1 + FOLLOW_THROUGH * _ballistic(goal)),
        "approach time": approach.duration,
        "via": plain((X + Z) * abs(heading[1]) * SWING * approach.distance / 2),
        "travel": plain(stroke),
        "offset": plain(-stroke / 2),
        "force": STROKING_FORCE if stroking else force_for(goal, rng),
        "duration": DUR.aim(goal.get("dur", "med"), within(rng)),
    }


def shortfall(goal: FStruct, recording: Recording) -> str | None:
    """The hand must have touched the object."""
    return None if len(recording.touches) else "missed"


def objection(goal: FStruct, solid: Solid) -> str | None:
    """The table is in the way of a touch from below."""
    if goal.get("posture") in GRIPS:
        return "a grip cannot strike" if _ballistic(goal) else cannot_carry(goal, replace(solid, fixed=False))
    return "nothing can be touched from below the table" if goal.get("dir") == "up" else None


def arrange(goal: FStruct, wanted: SceneObject, solid: Solid, rng: np.random.Generator) -> SceneObject:
    """What is leant on from the side is heavy enough to stay put."""
    if wanted.mass is not None or _ballistic(goal) or goal.get("dir", "down") == "down" or is_small(solid):
        return wanted
    needed = STAYING_PUT * FORCE.aim(goal.get("force", "low")) / (max(solid.friction, 0.1) * GRAVITY)
    return replace(wanted, mass=max(solid.mass, needed))


def sample(rng: np.random.Generator) -> tuple[FStruct, SceneObject]:
    """Slow touches and strikes, about equally."""
    if sometimes(rng, 0.55):
        posture, direction, accel = pick(rng, STRIKES)
        goal = {"schema": "touch", "posture": posture, "dir": direction, "accel": accel}
        widths = {level: np.diff(np.log(_strike_accels(goal, level))).item() for level in STRIKE.levels}
        goal["force"] = pick(rng, {level: width for level, width in widths.items() if width > 0.35})
        again = sometimes(rng, 0.6 if (posture, direction) == ("index", "down") else 0.12)
        cubes = 2 * (posture == "index" or direction in ("down", "left"))
        rods = 1.5 * (accel == "high" and direction != "down" and not again)  # The blow knocks them over.
        kind = pick(rng, {"box": 3, "cube": cubes, "rod": rods})
        return goal | {
            "dur": "short",
            "aspect": "iterated" if again else "once",
            "contact": "false",
        }, SceneObject(kind)
    if sometimes(
        rng, 0.1
    ):  # Closing the hand on it and no more. The arm is still, so only time can be asked.
        posture, kind = pick(rng, {("grasp", "cube"): 1, ("pinch", "bead"): 1, ("wrap", "rod"): 1})
        return {
            "schema": "touch",
            "posture": posture,
            "dur": "med",
            "aspect": "once",
            "contact": "false",
        }, SceneObject(kind)
    posture, kind = pick(rng, SLOW)
    force, dur = pick(
        rng,
        {
            ("low", "short"): 2,
            ("low", "med"): 2,
            ("low", "long"): 3.5 * (kind != "ball"),
            ("med", "med"): 0.7,
            ("med", "long"): 0.8,
            ("high", "med"): 0.5,
            ("high", "long"): 0.7,
        },
    )
    goal = {"schema": "touch", "posture": posture, "force": force, "dur": dur, "aspect": "once"}
    if dur == "long" and sometimes(rng, 0.15):
        return goal | {"accel": "zero", "contact": "true"}, SceneObject(kind)
    sideways = float(kind == "box" and force != "high")
    ways = {"down": 4, "away": sideways, "left": sideways, "right": sideways / 2}
    return goal | {"accel": "low", "dir": pick(rng, ways), "contact": "false"}, SceneObject(kind)


PHASES = Phases(
    effort=("dwell", "stroke", "strike"),
    motion=("approach", "strike"),
    direction=hand_motion,
    elbow=True,
    along_motion=("strike",),
    strikes=("strike",),
)
TOUCH = Schema(library.touch(), PHASES, parameters, shortfall, sample, objection, arrange, weight=3.2)
