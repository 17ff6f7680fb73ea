"""What the schemas that move an object share: what a posture can take, and what mass meets a force."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from verbarm.linking.features import FORCE, FStruct
from verbarm.linking.manner import mass_for
from verbarm_sim.appearance import is_small, is_tiny, is_upright, usual_grip
from verbarm_sim.hulls import sides
from verbarm_sim.objects import SceneObject, is_round, kinds, make, volume
from verbarm_sim.percepts import CARRYING, MOST_CARRIED
from verbarm_sim.postures import GRIPS
from verbarm_sim.recording import GRAVITY
from verbarm_sim.scene import Solid

DENSITIES = (40.0, 11300.0)  # kg/m³, from packing foam to lead.
COMFORTABLE = 0.7  # The share of what a posture can carry that staging ever gives it.


def cannot_carry(goal: FStruct, solid: Solid) -> str | None:
    """Why the goal's posture cannot move this object, or None."""
    if solid.fixed:
        return f"the {solid.kind} is fixed to the table"
    posture = goal.get("posture")
    if posture in GRIPS and not is_small(solid):
        return f"the {solid.kind} is too large to {posture}"
    if posture == "platform" and is_small(solid):
        return f"the {solid.kind} is too small to get a hand under"
    if posture == "wrap" and not is_upright(solid):
        return f"the {solid.kind} does not stand tall enough to wrap"
    if posture == "grasp" and is_tiny(solid):
        return f"the {solid.kind} is too small for a whole-hand grasp"
    return None


def suits(goal: FStruct, solid: Solid) -> bool:
    """Whether a person would use this posture: the object's own grip, or a hand that it will not flee."""
    posture = goal.get("posture")
    if posture in GRIPS:
        return posture == usual_grip(solid)
    return posture is None or not is_small(solid) or (goal["schema"] == "rotate") == is_round(solid)


def _masses(goal: FStruct, solid: Solid) -> tuple[float, float]:
    carried = CARRYING.get(goal.get("posture") or usual_grip(solid) or "palm", MOST_CARRIED)
    return DENSITIES[0] * volume(solid), min(DENSITIES[1] * volume(solid), COMFORTABLE * carried)


def weighted(
    goal: FStruct, wanted: SceneObject, solid: Solid, drag: float, rng: np.random.Generator
) -> SceneObject:
    """The object with a mass that meets the goal's force, if it is one of our kinds and its mass is open."""
    if wanted.mass is not None or "force" not in goal or wanted.kind not in kinds() or solid.fixed:
        return wanted
    return replace(wanted, mass=mass_for(goal, drag, _masses(goal, solid), rng.uniform(0.1, 0.6)))


def weight_drag(goal: FStruct, solid: Solid) -> float:
    """What resists when the hand bears the whole object, in m/s²."""
    return GRAVITY


def with_force(
    goal: FStruct, kind: str, resistance: Callable[[FStruct, Solid], float], rng: np.random.Generator
) -> tuple[FStruct, SceneObject]:
    """Draw an object of this kind, and add to the goal one of the forces that some mass of it would take."""
    solid = make(SceneObject(kind), rng)
    drag = resistance(goal, solid)
    levels = [
        level for level in FORCE.levels if mass_for(goal | {"force": level}, drag, _masses(goal, solid))
    ]
    wanted = SceneObject(kind, friction=solid.friction, size=float(sides(solid)[2]))
    return goal | ({"force": str(rng.choice(levels))} if levels else {}), wanted
