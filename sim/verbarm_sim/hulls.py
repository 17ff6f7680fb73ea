"""Objects as the planner sees them: each convex piece is the space behind a set of planes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from verbarm_sim.rotations import Array, Z, length, matrix, plain
from verbarm_sim.scene import TABLE, Solid
from verbarm_sim.shapes import Shape


def _ring(count: int, elevation: float = 0.0) -> Array:
    angles = np.arange(count) * 2 * np.pi / count
    level = np.cos(elevation)
    return np.stack([level * np.cos(angles), level * np.sin(angles), np.full(count, np.sin(elevation))], -1)


_ROUND = np.vstack([Z, -Z, _ring(16), *(_ring(10, angle) for angle in (-1.05, -0.5, 0.5, 1.05))])
TABLE_EDGE = TABLE.position[0] - TABLE.shapes[0].size[0] / 2
FAR = 0.045  # m outside its bounding sphere, from where a hull counts as that sphere.
_NORMALS = {
    "box": np.vstack([np.eye(3), -np.eye(3)]),
    "cylinder": np.vstack([Z, -Z, _ring(16)]),
    "sphere": _ROUND,
    "capsule": _ROUND,
}


def support(shape: Shape, directions: Array) -> Array:
    """How far the shape extends from its own centre along unit directions (..., 3) in its own frame."""
    if shape.mesh:
        return np.asarray((directions @ shape.mesh.vertices.T).max(-1))
    half = np.array(shape.size) / 2
    if shape.kind == "box":
        return np.asarray(np.abs(directions) @ half)
    ends: Array = np.abs(directions[..., 2])
    if shape.kind == "cylinder":
        return np.asarray(length(directions[..., :2]) * half[0] + ends * half[2])
    return np.asarray(half[0] + ends * (half[2] - half[0]))


def extent(shapes: Iterable[Shape], directions: Array) -> Array:
    """How far the shapes extend from their common origin along unit directions (..., 3)."""
    reaches = [
        directions @ shape.position + support(shape, directions @ matrix(shape.orientation))
        for shape in shapes
    ]
    farthest: Array = np.max(reaches, 0)
    return farthest


def sides(solid: Solid) -> Array:
    """The object's extents along its own axes, shortest first."""
    return np.sort(extent(solid.shapes, np.eye(3)) + extent(solid.shapes, -np.eye(3)))


@dataclass(frozen=True)
class Hull:
    """A solid at some pose. A point p is inside a piece when `normals @ p <= offsets`."""

    centre: Array
    radius: float
    pieces: tuple[tuple[Array, Array], ...]
    rotation: Array
    shapes: tuple[Shape, ...]

    @classmethod
    def of(cls, solid: Solid) -> "Hull":
        """The hull of a whole solid where it stands."""
        moving = _slid(solid.slider.shapes + solid.slider.handle, solid) if solid.slider else ()
        return cls.around(solid.shapes + moving, np.array(solid.position), matrix(solid.orientation))

    @classmethod
    def around(cls, shapes: tuple[Shape, ...], position: Array, rotation: Array) -> "Hull":
        """The hull of shapes whose frame has this pose."""
        pieces = []
        for shape in shapes:
            local = np.vstack([shape.mesh.normals, _NORMALS["box"]]) if shape.mesh else _NORMALS[shape.kind]
            normals = local @ (rotation @ matrix(shape.orientation)).T
            pieces.append((normals, support(shape, local) + normals @ (position + rotation @ shape.position)))
        radius = max(float(length(shape.position) + length(shape.size) / 2) for shape in shapes)
        return cls(position, radius, tuple(pieces), rotation, shapes)

    def moved_by(self, shift: Array) -> "Hull":
        """The same hull elsewhere."""
        pieces = tuple((normals, offsets + normals @ shift) for normals, offsets in self.pieces)
        return replace(self, centre=self.centre + shift, pieces=pieces)

    def extent(self, directions: Array) -> Array:
        """How far it extends from its centre along unit directions (..., 3) in the world."""
        return extent(self.shapes, directions @ self.rotation)

    def distance(self, points: Array) -> Array:
        """Signed distance of points (..., 3) from the surface. Far off or beside an edge it is too small."""
        flat = points.reshape(-1, 3)
        offsets = flat - self.centre
        gaps: Array = np.sqrt(np.einsum("ij,ij->i", offsets, offsets)) - self.radius
        near = gaps < FAR
        close = flat[near].T
        gaps[near] = np.min(
            [(normals @ close - planes[:, None]).max(0) for normals, planes in self.pieces], 0
        )
        return gaps.reshape(points.shape[:-1])

    def entry(self, through: Array, directions: Array) -> tuple[Array, Array]:
        """Where lines through these points (..., 3), run along `directions`, first meet the surface.

        Returns the points met and the outward normals there. A line that misses gives NaN.
        """
        through, directions = np.broadcast_arrays(through, directions)
        first = np.full(through.shape[:-1], np.inf)
        facing = np.full(through.shape, np.nan)
        for normals, offsets in self.pieces:
            closing = directions @ normals.T
            crossings = (offsets - through @ normals.T) / np.where(np.abs(closing) < 1e-9, 1e-9, closing)
            entering = np.where(closing <= -1e-9, crossings, -np.inf)
            enters, leaves = entering.max(-1), np.where(closing > -1e-9, crossings, np.inf).min(-1)
            sooner = (enters <= leaves) & (enters < first)
            first = np.where(sooner, enters, first)
            facing = np.where(sooner[..., None], normals[entering.argmax(-1)], facing)
        return through + np.where(np.isinf(first), np.nan, first)[..., None] * directions, facing

    def side_normals(self) -> Array:
        """The distinct directions (N, 3) in which its more or less upright faces look, made level."""
        normals = np.vstack([normals for normals, _ in self.pieces])
        upright = normals[np.abs(normals[:, 2]) < 0.45]
        angles = np.atan2(upright[:, 1], upright[:, 0])
        _, distinct = np.unique(np.round(angles / 0.3), return_index=True)
        return np.stack([np.cos(angles), np.sin(angles), 0 * angles], -1)[distinct]


def _slid(shapes: tuple[Shape, ...], solid: Solid) -> tuple[Shape, ...]:
    assert solid.slider
    shift = np.multiply(solid.slider.axis, solid.slider.start)
    return tuple(replace(shape, position=plain(shape.position + shift)) for shape in shapes)


@dataclass(frozen=True)
class Surroundings:
    """The target and whatever else the arm could hit. The table is all below z = 0 and past its edge."""

    target: Hull
    others: Sequence[Hull]

    @classmethod
    def of(cls, solids: Sequence[Solid], target: int, errors: Array) -> "Surroundings":
        """The solids, each seen off by its error. Of a drawer only the handle is the target."""
        hulls = [Hull.of(solid).moved_by(error) for solid, error in zip(solids, errors, strict=True)]
        whole, solid = hulls.pop(target), solids[target]
        if not (solid.slider and solid.slider.handle):
            return cls(whole, hulls)
        centre = whole.centre + solid.slider.start * whole.rotation @ solid.slider.axis
        rest = Hull.around(whole.shapes[: -len(solid.slider.handle)], whole.centre, whole.rotation)
        return cls(Hull.around(solid.slider.handle, centre, whole.rotation), [*hulls, rest])

    def room(self, centres: Array, radii: Array, *, target: float | None) -> Array:
        """The least gap (...) that spheres (..., B, 3) leave, counting `target` extra for the target."""
        gaps = np.maximum(centres[..., 2], TABLE_EDGE - centres[..., 0])
        hulls = [(hull, 0.0) for hull in self.others] + ([] if target is None else [(self.target, target)])
        for hull, allowance in hulls:
            gaps = np.minimum(gaps, hull.distance(centres) + allowance)
        least: Array = (gaps - radii).min(-1)
        return least
