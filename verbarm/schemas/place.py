"""PLACE, DROP and CLEAR: the schemas that end with an object put somewhere."""

from dataclasses import replace

import numpy as np

from verbarm.linking.features import DUR, FStruct, truth
from verbarm.linking.manner import within
from verbarm.linking.measuring import Phases, object_motion
from verbarm.schemas import lift
from verbarm.schemas.carrying import cannot_carry, suits
from verbarm.schemas.schema import Parameters, Schema, other_way, pick, sometimes
from verbarm.staging import with_one_on_top
from verbarm_sim.appearance import is_small
from verbarm_sim.objects import SceneObject, is_round, make
from verbarm_sim.recording import NOTHING, Recording
from verbarm_sim.scene import Scene, Solid
from verbarm_xschemas import composites

LEAST_FALL = 0.03  # m
GRIPPED = {("grasp", "cube"): 4, ("grasp", "ball"): 1.5, ("pinch", "bead"): 1.5, ("wrap", "rod"): 1.5}


def _left_lying(goal: FStruct, recording: Recording) -> str | None:
    """The object must end out of the hand, resting on something."""
    last = recording.final_contacts()
    if recording.object_position[-1, 2] < 0:
        return "object fell off the table"
    return None if len(last) and (last["link"] == NOTHING).all() else "object did not come to rest"


def _lowering(goal: FStruct, solid: Solid, rng: np.random.Generator) -> Parameters:
    return {"duration": DUR.aim(goal.get("dur", "med"), within(rng, 0.2))}


def _sample_place(rng: np.random.Generator) -> tuple[FStruct, SceneObject]:
    posture, kind = pick(rng, GRIPPED | {("platform", "box"): 1.5})
    goal = {"schema": "place", "posture": posture, "dir": "down", "dur": pick(rng, {"med": 2, "long": 1})}
    return goal | {"contact": truth(sometimes(rng, 0.85))}, SceneObject(kind)


def _dropped(goal: FStruct, recording: Recording) -> str | None:
    heights = recording.object_position[:, 2]
    return _left_lying(goal, recording) or (
        None if heights.max() - heights[-1] > LEAST_FALL else "object did not fall"
    )


def _cannot_place(goal: FStruct, solid: Solid) -> str | None:
    return other_way(goal, "down", "what is placed") or cannot_carry(goal, solid)


def _cannot_drop(goal: FStruct, solid: Solid) -> str | None:
    too_large = None if is_small(solid) else f"the {solid.kind} is too large to drop"
    return other_way(goal, "down", "what is dropped") or cannot_carry(goal, solid) or too_large


def _sample_drop(rng: np.random.Generator) -> tuple[FStruct, SceneObject]:
    posture, kind = pick(rng, GRIPPED)
    return {
        "schema": "drop",
        "posture": posture,
        "dir": "down",
        "contact": truth(sometimes(rng, 0.85)),
    }, SceneObject(kind)


def _cleared(goal: FStruct, recording: Recording) -> str | None:
    """Nothing may rest on the target, and nothing may have left the table."""
    if (recording.object_poses[-1, :, 2] < 0).any():
        return "object fell off the table"
    last, heights = recording.final_contacts(), recording.object_poses[-1, :, 2]
    touched = {*last["object"].tolist(), *last["other"].tolist()} - {recording.target, NOTHING, -1}
    return (
        "still covered"
        if any(heights[number] > heights[recording.target] + LEAST_FALL for number in touched)
        else None
    )


def _furnish_tower(goal: FStruct, scene: Scene, rng: np.random.Generator) -> Scene:
    if not is_round(scene.objects[0]) and not scene.objects[0].fixed:
        for _ in range(2 if goal.get("aspect") == "iterated" else 1):
            scene = with_one_on_top(scene, make(SceneObject("cube"), rng), rng)
    return scene


def _sample_clear(rng: np.random.Generator) -> tuple[FStruct, SceneObject]:
    goal = {"schema": "clear", "aspect": pick(rng, {"once": 1, "iterated": 1}), "contact": "false"}
    return goal, SceneObject(pick(rng, {"cube": 2, "box": 1}))


def _arrange(goal: FStruct, wanted: SceneObject, solid: Solid, rng: np.random.Generator) -> SceneObject:
    return replace(lift.arrange(goal, wanted, solid, rng), mass=wanted.mass)


PLACE = Schema(
    composites.place(),
    Phases(effort=("lower",), motion=("lower",), direction=object_motion, elbow=True),
    _lowering,
    _left_lying,
    _sample_place,
    _cannot_place,
    _arrange,
    starts=("carry",),
    suits=suits,
    weight=0.6,
)
DROP = Schema(
    composites.drop(),
    Phases(effort=("release",), motion=("release", "watch"), direction=object_motion),
    shortfall=_dropped,
    sample=_sample_drop,
    objection=_cannot_drop,
    suits=suits,
    weight=0.4,
)
CLEAR = Schema(
    composites.clear(),
    Phases(effort=(), motion=(), rounds=("remove",)),
    shortfall=_cleared,
    sample=_sample_clear,
    furnish=_furnish_tower,
    weight=0.12,
)
