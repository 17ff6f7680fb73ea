"""Making objects: a user's partial description, the table of kinds, and chance for the rest."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import verbarm_assets
from verbarm_sim.hulls import extent
from verbarm_sim.rotations import Y, Z, about, matrix, plain, quaternion
from verbarm_sim.scene import Slider, Solid
from verbarm_sim.shapes import Shape

COLOURS = {
    "red": (0.8, 0.16, 0.14),
    "blue": (0.16, 0.38, 0.85),
    "green": (0.18, 0.6, 0.28),
    "yellow": (0.92, 0.76, 0.16),
    "pink": (0.95, 0.5, 0.68),
    "orange": (0.93, 0.48, 0.12),
    "purple": (0.52, 0.27, 0.7),
}
MATERIALS = {"foam": 350.0, "wood": 1300.0, "metal": math.inf}  # kg/m³ up to which an object looks like each.
STAND_HEIGHT = 0.105  # m. Room for a forearm.
STAND_POST = 0.014  # m thick.
_FILL = {"box": 1.0, "cylinder": math.pi / 4, "capsule": math.pi / 4, "sphere": math.pi / 6}


def kinds() -> Mapping[str, Any]:
    """The kinds of object, by name."""
    return verbarm_assets.table("objects")


@dataclass(frozen=True)
class SceneObject:
    """An object to put on the table. What is left as None is chosen to suit the action.

    `mass` is in kilograms; `friction` acts against both hand and table; `size` is the longest side in
    metres; `position` is (x, y) on the table; `yaw` is in radians, anticlockwise from above. `lying` lays a
    rod on its side, and `on_stand` raises the object so that a hand fits under it.
    """

    kind: str
    mass: float | None = None
    friction: float | None = None
    size: float | None = None
    colour: str | None = None
    position: tuple[float, float] | None = None
    yaw: float | None = None
    lying: bool | None = None
    on_stand: bool | None = None


def draw(value: Any, rng: np.random.Generator) -> float:
    """A number, or one drawn from a range [least, most]."""
    return float(rng.uniform(*value) if isinstance(value, list | tuple) else value)


def make(wanted: SceneObject, rng: np.random.Generator) -> Solid:
    """The object's shape, mass, friction and colour, not yet placed."""
    kind = kinds()[wanted.kind]
    size, mass, friction = (draw(kind[name], rng) for name in ("size", "mass", "friction"))
    colour = str(rng.choice(list(COLOURS)))
    size, colour = wanted.size or size, wanted.colour or colour

    def shapes(tables: list[dict[str, Any]]) -> tuple[Shape, ...]:
        made = []
        for table in tables:
            sides = [size * draw(share, rng) for share in table["size"]]
            sides[1] = sides[1 if table["kind"] == "box" else 0]
            position = np.multiply(size, table.get("position", (0, 0, 0)))
            made.append(
                Shape.from_table({"colour": COLOURS[colour], **table, "size": sides, "position": position})
            )
        return tuple(made)

    slider = None
    if part := kind.get("slider"):
        slider = Slider(
            shapes(part["shapes"]), plain(part["axis"]), size * part["travel"], draw(part["spring"], rng)
        )
    friction = friction if wanted.friction is None else wanted.friction
    name = f"{colour} {wanted.kind}"
    solid = Solid(
        name,
        wanted.kind,
        shapes(kind["shapes"]),
        mass,
        friction,
        (0, 0, 0),
        fixed=bool(slider),
        slider=slider,
    )
    return weighing(solid, wanted.mass or mass)


def volume(solid: Solid) -> float:
    """In cubic metres."""
    return sum(_FILL[shape.kind] * math.prod(shape.size) for shape in solid.shapes)


def weighing(solid: Solid, mass: float) -> Solid:
    """The object with this mass, made of a material that looks as dense as it is."""
    if solid.fixed:
        return solid
    material = next(name for name, densest in MATERIALS.items() if mass / volume(solid) <= densest)
    return replace(
        solid, mass=mass, shapes=tuple(replace(shape, material=material) for shape in solid.shapes)
    )


def standing(
    solid: Solid, x: float, y: float, yaw: float, *, lying: bool = False, height: float = 0.0
) -> Solid:
    """The object at rest over (x, y), on a surface at `height`. A lying object's length runs along `yaw`."""
    rotation = about(Z, yaw) @ about(Y, lying * math.pi / 2)
    z = height + float(extent(solid.shapes, -rotation[2]))
    return replace(solid, position=(x, y, z), orientation=plain(quaternion(rotation)))


def stand_under(solid: Solid) -> Solid:
    """Two fixed posts under the ends of an object that stands at STAND_HEIGHT."""
    depth, width, _ = extent(solid.shapes, np.eye(3))
    size = (2 * float(depth), STAND_POST, STAND_HEIGHT)
    posts = tuple(
        Shape("box", size, (0.0, side * float(width - STAND_POST / 2), 0.0), colour=(0.3, 0.31, 0.33))
        for side in (-1, 1)
    )
    position = (*solid.position[:2], STAND_HEIGHT / 2)
    return Solid(
        "stand", "stand", posts, 0.0, 1.0, position, plain(quaternion(matrix(solid.orientation))), fixed=True
    )


def is_round(solid: Solid) -> bool:
    """Whether it has a surface to roll on."""
    return all(shape.kind != "box" for shape in solid.shapes)
