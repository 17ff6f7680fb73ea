"""Fitting a goal that a lexicon gives to the object at hand."""

from collections.abc import Collection
from dataclasses import replace

from verbarm.linking.features import ACCEL, FORCE, FStruct
from verbarm.linking.manner import arm_mass
from verbarm.schemas.schema import Schema
from verbarm_sim.appearance import is_drawer
from verbarm_sim.objects import SceneObject
from verbarm_sim.recording import GRAVITY
from verbarm_sim.scene import Solid


def without(goal: FStruct, features: Collection[str]) -> FStruct:
    """The goal with these features unset, and so left to the schema."""
    return {name: value for name, value in goal.items() if name not in features}


def keeping_force(goal: FStruct, schema: Schema, solid: Solid) -> FStruct:
    """The goal, with its speed left to follow from its force if this object cannot be moved with both.

    Otherwise force would yield, and "push hard" would move a light box gently.
    """
    moves_it = schema.phases.along_motion and not schema.phases.strikes
    if not moves_it or "force" not in goal or goal.get("accel", "zero") == "zero":
        return goal
    drag = GRAVITY * (1.0 if goal.get("dir", "up") == "up" else solid.friction)
    force = (arm_mass(goal) + solid.mass) * ACCEL.aim(goal["accel"]) + solid.mass * drag
    return goal if FORCE.level(force) == goal["force"] else without(goal, ("accel", "dur"))


def unstaged(solid: Solid, wanted: SceneObject) -> Solid:
    """The object to choose a goal for. A drawer that staging may open or shut could go either way."""
    if solid.slider and is_drawer(solid) and wanted.opened is None:
        return replace(solid, slider=replace(solid.slider, start=solid.slider.travel / 2))
    return solid
