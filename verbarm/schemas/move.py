"""MOVE (§3.5): an umbrella that hands its goal to SLIDE, LIFT, ROTATE or PLACE."""

from dataclasses import replace

import numpy as np

from verbarm.linking.features import FStruct
from verbarm.linking.measuring import Phases, Span, object_motion, top_motion, turning
from verbarm.schemas import slide
from verbarm.schemas.lift import LIFT
from verbarm.schemas.place import PLACE
from verbarm.schemas.rotate import LEAST_TURN, ROTATE
from verbarm.schemas.schema import Parameters, Schema, pick
from verbarm_sim.objects import SceneObject
from verbarm_sim.recording import Recording
from verbarm_sim.rotations import Array, length
from verbarm_sim.scene import Solid
from verbarm_xschemas import composites


def _delegate(goal: FStruct) -> tuple[Schema, FStruct]:
    """The schema that the net will call for this goal, and the goal as that schema gets it."""
    schema = ROTATE if "axis" in goal else {"up": LIFT, "down": PLACE}.get(goal.get("dir", ""), slide.SLIDE)
    return schema, goal | {"schema": schema.name}


def parameters(goal: FStruct, solid: Solid, rng: np.random.Generator) -> Parameters:
    """Which way to branch; and, for a slide, how far to carry the object if it will not slide."""
    schema, inner = _delegate(goal)
    branch: Parameters = {"raising": schema is LIFT, "turning": schema is ROTATE, "placing": schema is PLACE}
    return branch | (slide.parameters(inner, solid, rng) if schema is slide.SLIDE else {})


def shortfall(goal: FStruct, recording: Recording) -> str | None:
    """The effect is the called schema's."""
    schema, inner = _delegate(goal)
    return schema.shortfall(inner, recording)


def objection(goal: FStruct, solid: Solid) -> str | None:
    """So are the objections."""
    schema, inner = _delegate(goal)
    return schema.objection(inner, solid)


def arrange(goal: FStruct, wanted: SceneObject, solid: Solid, rng: np.random.Generator) -> SceneObject:
    """And the staging."""
    schema, inner = _delegate(goal)
    return schema.arrange(inner, wanted, solid, rng)


def suits(goal: FStruct, solid: Solid) -> bool:
    """And the postures that make sense."""
    schema, inner = _delegate(goal)
    return schema.suits(inner, solid)


def sample(rng: np.random.Generator) -> tuple[FStruct, SceneObject]:
    """A goal of one of the three schemas in the thesis's Figure 3.11."""
    goal, wanted = pick(rng, {slide.sample: 2, LIFT.sample: 1, ROTATE.sample: 1})(rng)
    return goal | {"schema": "move"}, wanted


def _way(recording: Recording, span: Span) -> Array:
    turned = length(turning(recording, span)) > LEAST_TURN
    return (top_motion if turned else object_motion)(recording, span)


def _axis(recording: Recording, spans: list[Span]) -> tuple[FStruct, dict[str, float]]:
    assert ROTATE.phases.more
    features, quantities = ROTATE.phases.more(recording, spans)
    return (features, quantities) if quantities["turn"] > LEAST_TURN else ({}, {})


_EFFORTS = ("move", "hold", "pivot", "roll", "lower")
_INNER = Phases(_EFFORTS, _EFFORTS, _way, elbow=True, along_motion=("move",), more=_axis)
_CALLED = _INNER.inside("push", "slide", "lift", "rotate", "place")
PHASES = replace(_CALLED, effort=(*_CALLED.effort, "carry"), motion=(*_CALLED.motion, "carry"))
MOVE = Schema(
    composites.move(), PHASES, parameters, shortfall, sample, objection, arrange, suits=suits, weight=0.15
)
