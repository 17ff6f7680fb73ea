"""GET: taking an object, with the speed, force, security and precision of Feldman et al.'s Table 1.

Speed is the feature `accel`. It hurries the reach as well as the fetch.
"""

import numpy as np

from verbarm.linking.features import PRECISION, SECURITY, FStruct
from verbarm.linking.manner import motion_for
from verbarm.linking.measuring import Phases, Span, object_motion
from verbarm.schemas import lift
from verbarm.schemas.carrying import cannot_carry, suits, weight_drag, weighted, with_force
from verbarm.schemas.schema import Parameters, Schema, pick, sometimes
from verbarm_sim.hand_synergies import EASY_GRIP, FINGER_LEVER, least_grip
from verbarm_sim.objects import SceneObject
from verbarm_sim.recording import GRAVITY, TICK, Recording
from verbarm_sim.rotations import length, plain
from verbarm_sim.scene import Solid
from verbarm_sim.skeleton import DIGITS
from verbarm_xschemas import composites

UP_AND_TOWARD = np.array([-0.45, 0.0, 0.893])
DISTANCES = (0.07, 0.16)  # m
HASTE = {"med": 1.15, "high": 1.45}
WIDTHS = {"high": 0.02, "low": 0.14}  # m within which the reach is content to land (Fitts' law).

HOLDS = {("grasp", "cube"): 3, ("grasp", "ball"): 2, ("pinch", "bead"): 2, ("wrap", "rod"): 2}
MANNERS = {("low", "long"): 1, ("med", "med"): 1, ("high", "short"): 1}
FORCIBLE = 0.2  # The share set aside for high force, which only a heavy rod at speed can take.


def parameters(goal: FStruct, solid: Solid, rng: np.random.Generator) -> Parameters:
    """How quickly and exactly to reach, how firmly to grip, and how fast to bring it."""
    motion = motion_for(goal, rng, DISTANCES, mass=solid.mass, drag=GRAVITY)
    return {
        "travel": plain(UP_AND_TOWARD * motion.distance),
        "duration": motion.duration,
        "accel": motion.accel,
        "haste": HASTE.get(goal.get("accel", "low"), 1.0),
        "width": WIDTHS[goal.get("precision", "high")],
        "security": float(goal.get("security") == "high"),
    }


def _grip(recording: Recording, spans: list[Span]) -> tuple[FStruct, dict[str, float]]:
    """Security is the squeeze as the fetch begins; precision is how little too wide the hand had opened."""
    start, solid = spans[-1].start, recording.scene.objects[recording.target]
    accel = length(np.diff(recording.wrist_position[spans[-1]], 2, axis=0)).max(initial=0) / TICK**2
    wrapped = (recording.touches["link"] == recording.skeleton.index["palm"]).any()
    knuckles = [recording.skeleton.index[finger] for finger in DIGITS[1:]]
    squeeze = recording.torques[start, knuckles].clip(0).sum() / FINGER_LEVER
    quantities = {"security": float(squeeze - EASY_GRIP[0] * least_grip(solid, float(accel)))}
    features = {"security": SECURITY.level(quantities["security"])}
    apertures = length(recording.fingertips[: start + 1, 0] - recording.fingertips[: start + 1, 1])
    if start and not wrapped:
        quantities["precision"] = float(apertures.max() - apertures[-1])
        features["precision"] = PRECISION.level(quantities["precision"])
    return features, quantities


def objection(goal: FStruct, solid: Solid) -> str | None:
    """It must fit in the hand."""
    return cannot_carry({"posture": "pinch"} | goal, solid)


def arrange(goal: FStruct, wanted: SceneObject, solid: Solid, rng: np.random.Generator) -> SceneObject:
    """Its weight is what resists."""
    return weighted(goal, wanted, solid, GRAVITY, rng)


def sample(rng: np.random.Generator) -> tuple[FStruct, SceneObject]:
    """Any combination of Table 1's parameters. A wrap always opens fully, so it has no precision."""
    posture, kind = pick(rng, HOLDS)
    accel, dur = pick(rng, MANNERS)
    forcible = sometimes(rng, FORCIBLE)
    if forcible:
        posture, kind, accel, dur = "wrap", "rod", "high", "short"
    goal = {"schema": "get", "posture": posture, "accel": accel, "dur": dur, "contact": "false"}
    goal["security"] = pick(rng, {"low": 1, "high": 1})
    if posture != "wrap":
        goal["precision"] = pick(rng, {"low": 1, "high": 1})
    goal, wanted = with_force(goal, kind, weight_drag, rng)
    return goal | ({"force": "high"} if forcible else {}), wanted


PHASES = Phases(("move",), ("move",), object_motion, elbow=True, along_motion=("move",), more=_grip)
GET = Schema(
    composites.get(), PHASES, parameters, lift.shortfall, sample, objection, arrange, suits=suits, weight=1.3
)
