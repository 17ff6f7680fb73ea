"""How a set of convex shapes balances: its centre of mass, and the poses in which it rests."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linprog
from scipy.spatial import ConvexHull, QhullError
from scipy.spatial.transform import Rotation
from trimesh import Trimesh, creation

from verbarm_sim.hulls import Hull
from verbarm_sim.rotations import Array, Z, about, matrix, plain
from verbarm_sim.scene import Solid
from verbarm_sim.shapes import Shape, volume_of

STEADY = math.radians(5)  # The tilt that a pose must survive, where any pose does.
LEVEL = 0.002  # Of the object's size. Points this near the table bear on it.
ASLANT = 0.85  # An object is turned if that shrinks the rectangle round it to this share.
SIDES = 32  # Of a round primitive, where it must be a polyhedron.


def points_of(shape: Shape) -> Array:
    """Points (N, 3), in the object's frame, whose hull is the shape or nearly so."""
    half = np.array(shape.size) / 2
    if shape.mesh:
        local = shape.mesh.vertices
    elif shape.kind == "box":
        local = (2 * np.indices((2, 2, 2)).reshape(3, -1).T - 1) * half
    elif shape.kind == "cylinder":
        local = creation.cylinder(1, 2, SIDES).vertices * half
    else:
        ball = creation.icosphere(2).vertices * half[0]
        local = np.vstack([ball + side * (half[2] - half[0]) * Z for side in (-1, 1)])
    return np.asarray(local @ matrix(shape.orientation).T + shape.position)


def centroid(shapes: Sequence[Shape]) -> Array:
    """The centre of mass of shapes of one density."""
    centres = [
        matrix(shape.orientation) @ Trimesh(shape.mesh.vertices, shape.mesh.faces).center_mass
        + shape.position
        if shape.mesh
        else np.array(shape.position)
        for shape in shapes
    ]
    return np.asarray(np.average(centres, 0, list(map(volume_of, shapes))))


def envelope(shapes: Sequence[Shape]) -> ConvexHull:
    """The hull round all the shapes."""
    return ConvexHull(np.vstack(list(map(points_of, shapes))))


def settled(shapes: Sequence[Shape], rotation: Array) -> Array:
    """The rotation nearest to this one in which shapes, about their centre of mass, rest on a table."""
    hull = envelope(shapes)
    corners, down = hull.points[hull.vertices], -rotation[2]
    downs = np.unique(hull.equations[:, :3].round(9), axis=0)
    margins = np.array([_tipping_angle(corners, each) for each in downs])
    steady = downs[margins >= min(STEADY, margins.max() / 2)]
    nearest = steady[(steady @ down).argmax()]
    return np.asarray(Rotation.align_vectors([-Z], [rotation @ nearest])[0].as_matrix() @ rotation)


def squared(shapes: Sequence[Shape], rotation: Array) -> Array:
    """The rotation, turned about z if the shapes would otherwise lie well aslant of x and y."""
    turns = about(Z, np.radians(np.arange(-45, 46))) @ rotation
    hull = envelope(shapes)
    areas = np.ptp(turns[:, :2] @ hull.points[hull.vertices].T, axis=-1).prod(-1)
    return np.asarray(turns[areas.argmin()] if areas.min() < ASLANT * areas[len(areas) // 2] else rotation)


def base_of(shapes: Sequence[Shape], rotation: Array) -> Array:
    """The least and greatest (x, y) of what bears on the table, when the shapes rest in this rotation."""
    feet = _feet(np.vstack(list(map(points_of, shapes))) @ rotation.T, -Z)[:, :2]
    return np.array([feet.min(0), feet.max(0)])


def lowered_onto(solid: Solid, support: Solid) -> Solid:
    """A solid that is over another, moved straight down until they touch or it meets the table."""
    above, below = Hull.of(solid), Hull.of(support)
    drop = solid.position[2] - float(above.extent(-Z))
    for (ours, our_offsets), (theirs, their_offsets) in itertools.product(above.pieces, below.pieces):
        # The least drop that leaves some point inside both pieces.
        planes = np.block([[ours, ours[:, 2:]], [theirs, np.zeros((len(theirs), 1))]])
        meeting = linprog([0, 0, 0, 1], planes, np.hstack([our_offsets, their_offsets]), bounds=(None, None))
        if meeting.x is not None:  # Or else one passes beside the other.
            drop = min(drop, meeting.x[3])
    return replace(solid, position=plain(solid.position - drop * Z))


def _feet(corners: Array, down: Array) -> Array:
    depths = corners @ down
    return np.asarray(corners[depths > depths.max() - LEVEL * np.ptp(corners, axis=0).max()])


def _tipping_angle(corners: Array, down: Array) -> float:
    """How far a body about the origin can tilt before it falls off this side. Negative if it falls anyway."""
    feet, level = _feet(corners, down), np.linalg.svd(down[None])[2][1:]
    try:
        return math.atan2(-ConvexHull(feet @ level.T).equations[:, 2].max(), (feet @ down).max())
    except QhullError:  # It stands on an edge.
        return -math.pi / 2
