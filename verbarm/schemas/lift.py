"""LIFT: raising an object, or holding it still."""

from dataclasses import replace

import numpy as np

from verbarm.linking.features import DUR, FStruct, truth
from verbarm.linking.manner import motion_for, within
from verbarm.linking.measuring import Phases, object_motion
from verbarm.schemas.carrying import cannot_carry, suits, weight_drag, weighted, with_force
from verbarm.schemas.schema import Parameters, Schema, other_way, pick, sometimes
from verbarm_sim.appearance import usual_grip
from verbarm_sim.objects import SceneObject
from verbarm_sim.recording import GRAVITY, NOTHING, Recording
from verbarm_sim.scene import Solid
from verbarm_xschemas import library

HEIGHTS = {"once": (0.055, 0.17), "iterated": (0.05, 0.085)}  # m for each stroke.
LEAST_RISE = 0.03  # m that count as having lifted.

HOLDS = {
    ("platform", "box"): 10,
    ("grasp", "cube"): 3,
    ("grasp", "ball"): 2,
    ("wrap", "rod"): 2.5,
    ("pinch", "bead"): 2,
}
MANNERS = {
    ("zero", "long"): 3.2,
    ("low", "med"): 2,
    ("low", "long"): 3,
    ("med", "short"): 1,
    ("med", "med"): 3,
    ("high", "short"): 1.5,
}


def parameters(goal: FStruct, solid: Solid, rng: np.random.Generator) -> Parameters:
    """How high and how fast; or, with no acceleration, how long to keep still."""
    if goal.get("accel") == "zero":
        duration = DUR.aim(goal.get("dur", "long"), within(rng))
        return {"still": True, "travel": library.IN_THE_AIR, "duration": duration, "accel": 1.0, "repeats": 0}
    motion = motion_for(goal, rng, HEIGHTS[goal.get("aspect", "once")], mass=solid.mass, drag=GRAVITY)
    return {"travel": (0.0, 0.0, motion.distance), "duration": motion.duration, "accel": motion.accel}


def shortfall(goal: FStruct, recording: Recording) -> str | None:
    """The object must end up borne by the hand alone, and higher unless it was only to be held."""
    last = recording.final_contacts()
    if not len(last) or (last["link"] == NOTHING).any():
        return "object slipped"
    rise = recording.object_position[-1, 2] - recording.object_position[0, 2]
    return None if rise > LEAST_RISE or goal.get("accel") == "zero" else "fell short"


def objection(goal: FStruct, solid: Solid) -> str | None:
    """A lift goes up, and needs something that can move."""
    return other_way(goal, "up", "a lift") or cannot_carry(goal, solid)


def arrange(goal: FStruct, wanted: SceneObject, solid: Solid, rng: np.random.Generator) -> SceneObject:
    """What no grip can take goes on a stand, so that the hand fits under it."""
    if wanted.on_stand is None:
        wanted = replace(wanted, on_stand=not usual_grip(solid))
    return weighted(goal, wanted, solid, GRAVITY, rng)


def sample(rng: np.random.Generator) -> tuple[FStruct, SceneObject]:
    """Any way of holding an object, in one of the manners that physics allows."""
    posture, kind = pick(rng, HOLDS)
    accel, dur = pick(rng, MANNERS)
    goal = {"schema": "lift", "posture": posture, "dir": "up", "accel": accel, "dur": dur}
    goal["aspect"] = "iterated" if dur != "long" and sometimes(rng, 0.12) else "once"
    goal["contact"] = truth(sometimes(rng, 0.4 if accel == "zero" else 0.15))
    return with_force(goal, kind, weight_drag, rng)


PHASES = Phases(
    effort=("move", "hold"),
    motion=("move", "hold"),
    direction=object_motion,
    elbow=True,
    along_motion=("move",),
)
LIFT = Schema(
    library.lift(), PHASES, parameters, shortfall, sample, objection, arrange, suits=suits, weight=2.2
)
