"""Making objects: a user's partial description, the table of kinds, and chance for the rest."""

import math
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import verbarm_assets
from verbarm_sim.hulls import extent
from verbarm_sim.rotations import Array, X, Y, Z, about, length, matrix, plain, quaternion, unit
from verbarm_sim.scene import Slider, Solid
from verbarm_sim.shapes import Shape, placed, volume_of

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
STAND_SPAN = 0.165  # m over both posts. Less leaves no room for a hand between them.
LIMITS = {"mass": (0.001, 1000.0), "friction": (0.0, 5.0), "size": (0.01, 0.5), "opened": (0.0, 1.0)}
FILE_TYPES = (".urdf", ".obj", ".stl")
# Hulls are round if they are as even as this about some axis, and fill this much of the cylinder round them.
MOST_OVAL = 1.12  # Widest radius over narrowest. An octagon rolls and a hexagon does not.
MOST_LOPSIDED = 1.25  # Farther end over nearer end. A dome is past it.
LEAST_FILL = 0.55  # A faceted ball is above it, and a cone below.
GRAZE = 0.0005  # m by which objects may pass into each other and only be touching.
_ALL_ROUND = np.indices((9, 9, 5)).reshape(3, -1).T - (4, 4, 0)  # Directions over half a sphere.


def kinds() -> Mapping[str, Any]:
    """The kinds of object, by name."""
    return verbarm_assets.table("objects")


@dataclass(frozen=True)
class SceneObject:
    """An object to put on the table. What is left as None is chosen to suit the action.

    `kind` is a name such as "cube", or the path of a URDF, OBJ or STL file. `mass` is in kilograms;
    `friction` acts against both hand and table; `size` is the longest side in metres; `position` is (x, y) on
    the table; `yaw` is in radians, anticlockwise from above. `lying` lays a rod on its side, and `on_stand`
    raises the object so that a hand fits under it. `opened` is the share of its travel by which a drawer
    starts open, and `lamp` gives a button a light to switch. `up` is the axis that points up in a file, such
    as "y".
    """

    kind: str | Path
    mass: float | None = None
    friction: float | None = None
    size: float | None = None
    colour: str | None = None
    position: tuple[float, float] | None = None
    yaw: float | None = None
    lying: bool | None = None
    on_stand: bool | None = None
    opened: float | None = None
    lamp: bool | None = None
    up: str | None = None


def standard_name(name: str) -> str:
    """An object's name as it is typed: in lower case, singly spaced, and with its accents composed."""
    return unicodedata.normalize("NFC", " ".join(name.casefold().split()))


def draw(value: Any, rng: np.random.Generator) -> float:
    """A number, or one drawn from a range [least, most]."""
    return float(rng.uniform(*value) if isinstance(value, list | tuple) else value)


def make(wanted: SceneObject, rng: np.random.Generator) -> Solid:
    """The object's shape, mass, friction and colour, not yet placed."""
    solid = (_of_kind if wanted.kind in kinds() else _of_file)(wanted, rng)
    if wanted.friction is not None:
        solid = replace(solid, friction=wanted.friction)
    if wanted.lying:
        solid = replace(solid, orientation=plain(quaternion(_laid_down(solid))))
    return weighing(solid, wanted.mass or solid.mass)


def _of_file(wanted: SceneObject, rng: np.random.Generator) -> Solid:
    from verbarm_sim.importing import load, painted

    solid = load(Path(wanted.kind), size=wanted.size, up=wanted.up)
    if wanted.colour:
        return replace(painted(solid, COLOURS[wanted.colour]), name=f"{wanted.colour} {solid.name}")
    return painted(solid, COLOURS[str(rng.choice(list(COLOURS)))], only_bare=True)


def _of_kind(wanted: SceneObject, rng: np.random.Generator) -> Solid:
    kind = kinds()[str(wanted.kind)]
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
            shapes(part["shapes"]),
            plain(part["axis"]),
            size * part["travel"],
            draw(part["spring"], rng),
            handle=shapes(part.get("handle", [])),
            start=size * part["travel"] * (wanted.opened or 0.0),
        )
    return Solid(
        f"{colour} {wanted.kind}",
        str(wanted.kind),
        shapes(kind["shapes"]),
        mass,
        friction,
        (0, 0, 0),
        fixed=bool(slider),
        slider=slider,
        lamp=shapes(kind["lamp"]) if wanted.lamp else (),
    )


def volume(solid: Solid) -> float:
    """In cubic metres."""
    return sum(map(volume_of, solid.shapes))


def weighing(solid: Solid, mass: float) -> Solid:
    """The object with this mass, made of a material that looks as dense as it is.

    A drawer's mass is its moving part's. Other fixed objects keep the mass that they have.
    """
    if solid.fixed:
        return replace(solid, mass=mass) if solid.slider and solid.slider.handle else solid
    material = next(name for name, densest in MATERIALS.items() if mass / volume(solid) <= densest)
    return replace(
        solid, mass=mass, shapes=tuple(replace(shape, material=material) for shape in solid.shapes)
    )


def standing(
    solid: Solid, x: float, y: float, yaw: float, *, lying: bool = False, height: float = 0.0
) -> Solid:
    """The object at rest over (x, y), on a surface at `height`. A lying object's length runs along `yaw`."""
    rotation = about(Z, yaw) @ (_laid_down(solid) if lying else np.eye(3))
    z = height + float(extent(solid.shapes, -rotation[2]))
    return replace(solid, position=(x, y, z), orientation=plain(quaternion(rotation)))


def _laid_down(solid: Solid) -> Array:
    """The rotation that rests an object on its side, with its length along x."""
    if _is_built_in(solid):
        return about(Y, math.pi / 2)
    from verbarm_sim.importing.resting import settled

    longest = (extent(solid.shapes, np.eye(3)) + extent(solid.shapes, -np.eye(3))).argmax()
    return settled(solid.shapes, (np.eye(3), about(Z, -math.pi / 2), about(Y, math.pi / 2))[longest])


def stand_turn(solid: Solid, *, lying: bool = False) -> float:
    """The yaw at which an object's stand has its gap along x: a quarter turn, if a hand needs the room."""
    depth, width = np.ptp(_base(solid, _laid_down(solid) if lying else np.eye(3)), axis=0)
    return math.pi / 2 if width < min(depth, STAND_SPAN) else 0.0


def stand_under(solid: Solid) -> Solid:
    """Two fixed posts under the ends of the base of an object that stands at STAND_HEIGHT."""
    rotation = matrix(solid.orientation)
    lying = not math.isclose(rotation[2, 2], 1)
    on_posts = about(Z, stand_turn(solid, lying=lying)) @ (_laid_down(solid) if lying else np.eye(3))
    (near, right), (far, left) = _base(solid, on_posts).tolist()
    size = (far - near, STAND_POST, STAND_HEIGHT)
    posts = tuple(
        Shape("box", size, ((near + far) / 2, y, 0.0), colour=(0.3, 0.31, 0.33))
        for y in (right + STAND_POST / 2, left - STAND_POST / 2)
    )
    position, orientation = (*solid.position[:2], STAND_HEIGHT / 2), plain(quaternion(rotation @ on_posts.T))
    return Solid("stand", "stand", posts, 0.0, 1.0, position, orientation, fixed=True)


def _base(solid: Solid, rotation: Array) -> Array:
    """The least and greatest (x, y) of an object's base, when it rests in this rotation."""
    if _is_built_in(solid):
        return np.outer((-1, 1), extent(solid.shapes, rotation)[:2])
    from verbarm_sim.importing.resting import base_of

    return base_of(solid.shapes, rotation)


def _is_built_in(solid: Solid) -> bool:
    return solid.kind in kinds() and not solid.looks  # A file may be called cube.obj.


def is_round(solid: Solid) -> bool:
    """Whether it has a surface to roll on."""
    if any(shape.mesh for shape in solid.shapes):
        return any(_is_round_about(solid, *axes) for axes in ((X, Y), (Y, Z), (Z, X)))
    return all(shape.kind != "box" for shape in solid.shapes)


def _is_round_about(solid: Solid, axis: Array, across: Array) -> bool:
    radii = extent(solid.shapes, about(axis, np.radians(np.arange(0, 360, 5))) @ across)
    ends = extent(solid.shapes, np.array([axis, -axis]))
    return bool(
        radii.max() < MOST_OVAL * radii.min()
        and ends.max() < MOST_LOPSIDED * ends.min()
        and volume(solid) > LEAST_FILL * math.pi * radii.mean() ** 2 * ends.sum()
    )


def overlap(first: Solid, second: Solid, *, room: float = 0.0) -> bool:
    """Whether two placed objects pass into each other, or come nearer than `room` metres.

    Touching is not overlapping. It is exact for boxes, and may count other shapes that all but touch.
    """
    ours, theirs = _pieces(first), _pieces(second)
    if _gap(ours, theirs, np.eye(3)) > room - GRAZE:
        return False
    return any(
        _gap([one], [other], np.eye(3)) <= room - GRAZE
        and _gap([one], [other], _partings(one, other)) <= room - GRAZE
        for one in ours
        for other in theirs
    )


def _pieces(solid: Solid) -> list[Shape]:
    """All that collides, in the world's frame, as the scene begins."""
    position, rotation = np.array(solid.position), matrix(solid.orientation)
    pieces = [placed(shape, position, rotation) for shape in solid.shapes]
    if slider := solid.slider:
        slid = position + rotation @ slider.axis * slider.start
        pieces += [placed(shape, slid, rotation) for shape in slider.shapes + slider.handle]
    return pieces


def _gap(ours: list[Shape], theirs: list[Shape], axes: Array) -> float:
    """The widest gap between two sets of shapes along any of these unit axes."""
    directions = np.vstack([axes, -axes])
    return float(-(extent(ours, directions) + extent(theirs, -directions)).min())


def _partings(one: Shape, other: Shape) -> Array:
    """The axes along which two convex shapes may be apart."""
    ours, theirs = matrix(one.orientation).T, matrix(other.orientation).T
    faces = [shape.mesh.normals @ matrix(shape.orientation).T for shape in (one, other) if shape.mesh]
    between = np.subtract(other.position, one.position)
    sideways = np.cross(np.cross([*ours, *theirs], between), [*ours, *theirs])
    crossed = np.cross(ours[:, None], theirs).reshape(-1, 3)
    axes = np.vstack([ours, theirs, crossed, between, sideways, _ALL_ROUND, *faces])
    return unit(axes[length(axes) > 1e-9])
