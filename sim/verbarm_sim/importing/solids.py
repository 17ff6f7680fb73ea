"""From geometry to a `Solid`: about its centre of mass, at rest when its z is up, and of a likely weight."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from trimesh import Trimesh

from verbarm_sim.importing.convex import MOST_PIECES, decomposed, hull_of
from verbarm_sim.importing.resting import centroid, envelope, points_of, settled, squared
from verbarm_sim.importing.surfaces import look_of
from verbarm_sim.rotations import Array, Vector, X, Y, Z, about, matrix
from verbarm_sim.scene import Solid
from verbarm_sim.shapes import GREY, MOST_PRIMITIVES, Shape, placed, volume_of

DENSITY = 600.0  # kg/m³: wood, or hollow plastic.
USUAL_MASS = (0.005, 1.5)  # kg: the range of the built-in kinds. Large things are mostly hollow.
FRICTION = 0.75  # The middle of a cube's range.
DEEP_INSIDE = 0.3  # Of the centroid's depth. A stated centre of mass nearer the surface is a placeholder.
FLAT_BASE = np.cos(np.radians(3))  # An object that settles by less than this angle was modelled standing.
ON_THE_FLOOR = 0.01  # Of its size. An object whose underside is this near zero was modelled standing.
UPRIGHT = {  # The rotation that takes each axis to z.
    "x": about(Y, -np.pi / 2),
    "y": about(X, np.pi / 2),
    "z": np.eye(3),
    "-x": about(Y, np.pi / 2),
    "-y": about(X, -np.pi / 2),
    "-z": about(X, np.pi),
}


@dataclass(frozen=True)
class Model:
    """What a file says, in its own frame. Among `shapes`, those of the kind "mesh" need not be convex."""

    shapes: tuple[Shape, ...]
    looks: tuple[Shape, ...] = ()
    mass: float | None = None
    centre: Array | None = None  # Of mass.
    friction: float | None = None


def solid_from(geometry: Trimesh | Sequence[Trimesh | ArrayLike], name: str = "shape") -> Solid:
    """An object, not yet placed, from a mesh of any form or from convex pieces, in metres with z up.

    A mesh is decomposed, and drawn as it is. Each piece is the hull of a mesh or of points (N, 3).
    `objects.weighing` gives the result another mass, and `objects.standing` puts it on the table.
    """
    if isinstance(geometry, Trimesh):
        look = look_of(geometry)
        return assembled(Model((look,), (look,)), name)
    clouds = [np.asarray(each.vertices if isinstance(each, Trimesh) else each, float) for each in geometry]
    size = float(np.ptp(np.vstack(clouds), axis=0).max())
    return assembled(Model(tuple(hull_of(cloud, size) for cloud in clouds)), name)


def assembled(model: Model, name: str, up: str | None = "z") -> Solid:
    """The model in its resting pose nearest to having `up` up. None is y or z, whichever it stands on."""
    shapes = _convex(model.shapes)
    centre = _centre(shapes, model.centre)
    centred = [placed(shape, -centre, np.eye(3)) for shape in shapes]
    rotation = squared(centred, settled(centred, UPRIGHT[up or _likely_up(centred, centre)]))
    return Solid(
        name,
        name,
        tuple(_baked(placed(shape, np.zeros(3), rotation)) for shape in centred),
        model.mass or float(np.clip(DENSITY * sum(map(volume_of, shapes)), *USUAL_MASS)),
        FRICTION if model.friction is None else model.friction,
        (0.0, 0.0, 0.0),
        looks=tuple(placed(shape, -rotation @ centre, rotation) for shape in model.looks),
    )


def painted(solid: Solid, colour: Vector, *, only_bare: bool = False) -> Solid:
    """The object in one colour: all over, or only where it has none of its own."""

    def paint(shape: Shape) -> Shape:
        has_colours = shape.mesh and shape.mesh.colours is not None
        if only_bare and (has_colours or shape.colour != GREY):
            return shape
        mesh = replace(shape.mesh, colours=None) if shape.mesh and has_colours else shape.mesh
        return replace(shape, colour=colour, mesh=mesh)

    return replace(solid, shapes=tuple(map(paint, solid.shapes)), looks=tuple(map(paint, solid.looks)))


def _convex(shapes: Sequence[Shape]) -> list[Shape]:
    """A few primitives stay exact. More, or any beside a mesh, become hulls, as Bullet needs."""
    pieces: list[Shape] = []
    as_hulls = len(shapes) > MOST_PRIMITIVES or any(shape.mesh for shape in shapes)
    for shape in shapes:
        if shape.mesh and shape.kind == "mesh":
            hulls = decomposed(Trimesh(shape.mesh.vertices, shape.mesh.faces, process=False))
            pieces += [placed(hull, np.array(shape.position), matrix(shape.orientation)) for hull in hulls]
        else:
            pieces.append(
                hull_of(points_of(shape), max(shape.size)) if as_hulls and not shape.mesh else shape
            )
        if len(pieces) > MOST_PIECES:
            raise ValueError(f"it collides as more than the limit of {MOST_PIECES} convex pieces")
    return pieces


def _baked(shape: Shape) -> Shape:
    """A hull with its turn worked into its vertices, so that its `size` lies along the object's axes."""
    return Shape.of_mesh("hull", replace(shape.mesh, vertices=points_of(shape))) if shape.mesh else shape


def _centre(shapes: Sequence[Shape], stated: Array | None) -> Array:
    even = centroid(shapes)
    if stated is None:
        return even
    planes = envelope(shapes).equations
    stated_depth, even_depth = (-(planes[:, :3] @ point + planes[:, 3]).max() for point in (stated, even))
    return stated if stated_depth > DEEP_INSIDE * even_depth else even


def _likely_up(centred: Sequence[Shape], centre: Array) -> str:
    """OBJ files are as often y-up as z-up. It is y only if the object more plainly stands on that axis."""
    points = envelope(centred).points + centre

    def standing(name: str, axis: Array) -> tuple[bool, bool]:
        on_the_floor = abs((points @ axis).min()) < ON_THE_FLOOR * np.ptp(points, axis=0).max()
        return bool(on_the_floor), bool(settled(centred, UPRIGHT[name])[2] @ axis > FLAT_BASE)

    return "y" if standing("y", Y) > standing("z", Z) else "z"
