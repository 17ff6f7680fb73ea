"""The schemas that verbarm ships, and what linking does alike for all of them."""

from collections.abc import Mapping

import numpy as np

from verbarm.errors import InputError
from verbarm.linking.features import FStruct
from verbarm.schemas.depress import DEPRESS
from verbarm.schemas.lift import LIFT
from verbarm.schemas.rotate import ROTATE
from verbarm.schemas.schema import Parameters, Schema
from verbarm.schemas.slide import SLIDE
from verbarm.schemas.touch import TOUCH
from verbarm_sim.scene import Solid
from verbarm_xschemas.library import POSTURE_ASKED, asked

Schemas = Mapping[str, Schema]
SCHEMAS: Schemas = {schema.name: schema for schema in (SLIDE, LIFT, ROTATE, DEPRESS, TOUCH)}


def schema_of(goal: FStruct, schemas: Schemas) -> Schema:
    """The schema that a goal names."""
    if "schema" not in goal:
        raise InputError(f"The goal names no schema. The choices are: {', '.join(schemas)}.")
    return schemas[goal["schema"]]


def objection(schema: Schema, goal: FStruct, solid: Solid) -> str | None:
    """Why the goal cannot apply to the object, judged without trying it, or None."""
    if reason := schema.objection(goal, solid):
        return reason
    if "posture" in goal and not any(asked(goal["posture"]) in each.when for each in schema.net.transitions):
        return f"{schema.name} has no {goal['posture']} posture"
    return None


def link(schema: Schema, goal: FStruct, solid: Solid, rng: np.random.Generator) -> Parameters:
    """The parameters with which the schema's net pursues the goal."""
    shared: Parameters = {"repeats": int(goal.get("aspect") == "iterated")}
    if "posture" in goal:
        shared |= {POSTURE_ASKED.name: True, asked(goal["posture"]).name: True}
    return shared | schema.parameters(goal, solid, rng)
