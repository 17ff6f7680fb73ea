"""Setting the table: an object, with whatever was left open chosen to suit the goal."""

import math
from dataclasses import replace

import numpy as np

from verbarm.errors import InputError
from verbarm_sim.appearance import is_drawer
from verbarm_sim.hulls import Hull
from verbarm_sim.kinematics import SHOULDER
from verbarm_sim.objects import (
    STAND_HEIGHT,
    SceneObject,
    make,
    overlap,
    stand_turn,
    stand_under,
    standing,
    weighing,
)
from verbarm_sim.planning import WORKSPACE
from verbarm_sim.rotations import Array, Z, plain
from verbarm_sim.scene import Scene, Solid

CLUTTER = ("cube", "rod", "ball", "bead")
CLUTTER_ROOM = 0.06  # m between clutter and any other object, or the way that the target will go.
MOST_DRAWS = 200
BEYOND = 0.15  # m outside the workspace at which a thing may stand, when there is no room inside.
STAND_NEAREST = 0.48  # m. Any closer, and the hand cannot get in front of the gap.
STAND_SKEW = 0.2  # rad by which a stand's gap may face away from the shoulder.


def stage(solid: Solid, wanted: SceneObject, rng: np.random.Generator, travel: Array | None = None) -> Scene:
    """A scene with the object placed as wanted, or else anywhere in the workspace at any yaw.

    It starts where it will still be in the workspace after `travel`.
    """
    shift = np.zeros(2) if travel is None else travel[:2]
    least, most = WORKSPACE[0] - np.minimum(shift, 0), WORKSPACE[1] - np.maximum(shift, 0)
    if wanted.on_stand:
        least[0] = STAND_NEAREST
    x, y = wanted.position or rng.uniform(least, most).tolist()
    facing = math.atan2(y - SHOULDER[1], x - SHOULDER[0])
    yaw = (
        facing + rng.uniform(-STAND_SKEW, STAND_SKEW)
        if wanted.on_stand or is_drawer(solid)
        else rng.uniform(-math.pi, math.pi)
    )
    if wanted.on_stand:
        yaw += stand_turn(solid, lying=bool(wanted.lying))
    if solid.slider and wanted.opened is not None:
        solid = replace(solid, slider=replace(solid.slider, start=wanted.opened * solid.slider.travel))
    placed = standing(
        weighing(solid, wanted.mass or solid.mass),
        x,
        y,
        yaw if wanted.yaw is None else wanted.yaw,
        lying=bool(wanted.lying),
        height=STAND_HEIGHT * bool(wanted.on_stand),
    )
    return Scene((placed, stand_under(placed)) if wanted.on_stand else (placed,))


def with_another(scene: Scene, solid: Solid, rng: np.random.Generator, travel: Array | None = None) -> Scene:
    """The scene with `solid` somewhere in the workspace that is clear of the rest and of the target's way."""
    target, shift = scene.objects[0], np.zeros(3) if travel is None else travel
    taken = [
        *scene.objects,
        *(replace(target, position=plain(target.position + share * shift)) for share in (0.5, 1)),
    ]
    solid = _named_apart(solid, scene)
    for beyond in np.repeat([0.0, BEYOND], MOST_DRAWS):
        x, y = rng.uniform(WORKSPACE[0] - (0, beyond), WORKSPACE[1] + beyond).tolist()
        placed = standing(
            solid, x, y, rng.uniform(-0.2, 0.2) if is_drawer(solid) else rng.uniform(-math.pi, math.pi)
        )
        if not any(overlap(placed, other, room=CLUTTER_ROOM) for other in taken):
            return replace(scene, objects=(*scene.objects, placed))
    raise InputError(f"There is no room on the table for object number {len(scene.objects) + 1}.")


def with_one_on_top(scene: Scene, solid: Solid, rng: np.random.Generator) -> Scene:
    """The scene with `solid` standing on its last object."""
    base = scene.objects[-1]
    top = base.position[2] + float(Hull.of(base).extent(Z))
    placed = standing(
        _named_apart(solid, scene), *base.position[:2], rng.uniform(-math.pi, math.pi), height=top
    )
    return replace(scene, objects=(*scene.objects, placed))


def cluttered(scene: Scene, count: int, rng: np.random.Generator, travel: Array | None = None) -> Scene:
    """The scene with `count` small things strewn about."""
    for _ in range(count):
        scene = with_another(scene, make(SceneObject(str(rng.choice(CLUTTER))), rng), rng, travel)
    return scene


def _named_apart(solid: Solid, scene: Scene) -> Solid:
    clash = solid.name in (other.name for other in scene.objects)
    return replace(solid, name=f"{solid.name} {len(scene.objects) + 1}") if clash else solid
