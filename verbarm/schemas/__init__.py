"""The schemas that verbarm ships, and what linking does alike for all of them."""

from collections.abc import Mapping

import numpy as np

from verbarm.errors import InputError
from verbarm.linking.features import MOTOR, VALUES, FStruct
from verbarm.schemas.depress import DEPRESS
from verbarm.schemas.get import GET
from verbarm.schemas.lift import LIFT
from verbarm.schemas.move import MOVE
from verbarm.schemas.place import CLEAR, DROP, PLACE
from verbarm.schemas.rotate import ROTATE
from verbarm.schemas.schema import Parameters, Schema
from verbarm.schemas.slide import SLIDE
from verbarm.schemas.touch import TOUCH
from verbarm_sim.scene import Solid
from verbarm_xschemas.parts import POSTURE_ASKED, asked

Schemas = Mapping[str, Schema]
SCHEMAS: Schemas = {
    schema.name: schema for schema in (SLIDE, LIFT, ROTATE, DEPRESS, TOUCH, GET, PLACE, DROP, MOVE, CLEAR)
}


def values_with(schemas: Schemas) -> Mapping[str, list[str]]:
    """The features' values, where these are the schemas."""
    own = {feature.name: list(feature.levels) for schema in schemas.values() for feature in schema.features}
    return {**VALUES, "schema": list(schemas), **own}


def schema_of(goal: FStruct, schemas: Schemas) -> Schema:
    """The schema that a goal names."""
    if "schema" not in goal:
        raise InputError(f"The goal names no schema. The choices are: {', '.join(schemas)}.")
    return schemas[goal["schema"]]


def objection(schema: Schema, goal: FStruct, solid: Solid) -> str | None:
    """Why the goal cannot apply to the object, judged without trying it, or None."""
    if reason := schema.objection(goal, solid):
        return reason
    offered = {condition for each in schema.net.transitions for condition in each.when}
    if "posture" in goal and ~POSTURE_ASKED in offered and asked(goal["posture"]) not in offered:
        return f"{schema.name} has no {goal['posture']} posture"
    return None


def link(schema: Schema, goal: FStruct, solid: Solid, rng: np.random.Generator) -> Parameters:
    """The parameters with which the schema's net pursues the goal."""
    shared: Parameters = {"repeats": int(goal.get("aspect") == "iterated")}
    shared |= {f"goal {feature}": goal.get(feature) for feature in MOTOR}
    shared |= {f"goal {feature.name}": goal.get(feature.name) for feature in schema.features}
    if "posture" in goal:
        shared |= {POSTURE_ASKED.name: True, asked(goal["posture"]).name: True}
    return shared | schema.parameters(goal, solid, rng)
