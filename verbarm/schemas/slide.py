"""SLIDE: moving an object across the table."""

from dataclasses import replace

import numpy as np

from verbarm.linking.features import DIRECTIONS, FStruct, direction_of, truth
from verbarm.linking.manner import motion_for
from verbarm.linking.measuring import Phases, object_motion
from verbarm.schemas.carrying import cannot_carry, suits, weighted, with_force
from verbarm.schemas.schema import Parameters, Schema, pick, sometimes
from verbarm_sim.appearance import is_drawer, usual_grip
from verbarm_sim.arm_synergies import DRAGGING_LOAD
from verbarm_sim.objects import SceneObject, is_round
from verbarm_sim.postures import GRIPS
from verbarm_sim.recording import GRAVITY, Recording
from verbarm_sim.rotations import Array, matrix, plain
from verbarm_sim.scene import Solid
from verbarm_xschemas import library

DISTANCES = {"once": (0.055, 0.17), "iterated": (0.05, 0.085)}  # m for each stroke.
SHORT_OF_STOP = 0.003  # m at which a drawer is left.
LEAST_SHIFT = 0.03  # m that count as having slid.
MOST_TILT = 0.5  # rad that count as still standing.

HOLDS = {
    ("palm", "box"): 10,
    ("grasp", "cube"): 4,
    ("grasp", "ball"): 1,
    ("wrap", "rod"): 2.5,
    ("pinch", "bead"): 1.5,
    ("index", "cube"): 1.5,
    ("palm", "cube"): 1,
}
MANNERS = {
    ("low", "med"): 2,
    ("low", "long"): 3,
    ("med", "short"): 1,
    ("med", "med"): 2.5,
    ("high", "short"): 4,
}


def _drag(goal: FStruct, solid: Solid) -> float:
    """Friction resists, in m/s², with as much of the weight as the hand leaves on the table."""
    return (
        solid.friction * GRAVITY * (DRAGGING_LOAD if goal.get("posture", usual_grip(solid)) in GRIPS else 1)
    )


def _along_runners(heading: Array, solid: Solid) -> tuple[Array, float]:
    """The way that a drawer can go that is nearest to `heading`, and how far it can go that way."""
    assert solid.slider
    outward = matrix(solid.orientation) @ solid.slider.axis
    if outward @ heading > 0:
        return outward, solid.slider.travel - solid.slider.start - SHORT_OF_STOP
    return -outward, solid.slider.start - SHORT_OF_STOP


def parameters(goal: FStruct, solid: Solid, rng: np.random.Generator) -> Parameters:
    """The way to go, how far and how fast."""
    distances = DISTANCES[goal.get("aspect", "once")]
    motion = motion_for(goal, rng, distances, mass=solid.mass, drag=_drag(goal, solid))
    heading, distance = DIRECTIONS[goal.get("dir", "away")], motion.distance
    if is_drawer(solid):
        heading, room = _along_runners(heading, solid)
        distance = min(distance, room)
    travel = plain(heading * distance)
    return {
        "heading": plain(heading),
        "travel": travel,
        "duration": motion.duration * (distance / motion.distance) ** 0.5,
        "accel": motion.accel,
    }


def shortfall(goal: FStruct, recording: Recording) -> str | None:
    """The object must end up farther along the goal's direction, still standing on the table."""
    shift = recording.object_position[-1] - recording.object_position[0]
    first, last = matrix(recording.object_orientation[[0, -1]])
    if shift[2] < -LEAST_SHIFT and recording.object_position[-1, 2] < 0:
        return "object fell off the table"
    if (last @ first.T)[2, 2] < np.cos(MOST_TILT) and not is_round(recording.scene.objects[recording.target]):
        return "object toppled"
    direction = goal.get("dir", "away")
    if shift @ DIRECTIONS[direction] < LEAST_SHIFT:
        return "fell short"
    return None if direction_of(shift) == direction else "object veered off"


def objection(goal: FStruct, solid: Solid) -> str | None:
    """A slide is level, and needs something that can move."""
    if goal.get("dir") in ("up", "down"):
        return f"nothing slides {goal['dir']} across a table"
    if not is_drawer(solid):
        return cannot_carry(goal, solid)
    direction = goal.get("dir", "away")
    way, room = _along_runners(DIRECTIONS[direction], solid)
    if direction_of(way) != direction:
        return f"the {solid.kind} does not slide {direction}"
    return None if room > LEAST_SHIFT else f"the {solid.kind} will go no farther {direction}"


def arrange(goal: FStruct, wanted: SceneObject, solid: Solid, rng: np.random.Generator) -> SceneObject:
    """A drawer starts with room to move. Otherwise friction is what resists."""
    if is_drawer(solid) and wanted.opened is None:
        return replace(wanted, opened=float(goal.get("dir", "away") == "away"))
    return weighted(goal, wanted, solid, _drag(goal, solid), rng)


def sample(rng: np.random.Generator) -> tuple[FStruct, SceneObject]:
    """Any way of holding an object, in any direction, in one of the manners that physics allows."""
    posture, kind = pick(rng, HOLDS)
    accel, dur = pick(rng, MANNERS)
    ways = {"away": 3, "toward": 3, "left": 1.5, "right": 1.5}
    goal = {"schema": "slide", "posture": posture, "dir": pick(rng, ways), "accel": accel, "dur": dur}
    goal["aspect"] = "iterated" if dur != "long" and sometimes(rng, 0.15) else "once"
    goal["contact"] = truth(sometimes(rng, 0.15))
    return with_force(goal, kind, _drag, rng)


PHASES = Phases(
    effort=("move",), motion=("move",), direction=object_motion, elbow=True, along_motion=("move",)
)
SLIDE = Schema(
    library.slide(), PHASES, parameters, shortfall, sample, objection, arrange, suits=suits, weight=3.2
)
