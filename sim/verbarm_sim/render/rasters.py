"""Meshes, drawn from rasters.

Rays cannot go through a tree of triangles a vector at a time, and singly they cost several frames' worth.
So a mesh that has moved is rasterised, as the camera and as the sun see it, and rays look their hits up.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.render.compiled import (
    SOURCE_STAMP,
    Record,
    along,
    dot,
    entry_point,
    f32,
    get,
    inlined,
    put,
    rows,
    scaled,
    transformed,
    unsigned,
    vector,
    whole,
)
from verbarm_sim.rotations import Array, Vector

FINENESS = 2  # Samples along a pixel, in the camera's raster. Every corner of a pixel is one of them.
EMPTY = f32(-1e4)
NEAR = 1e-3  # m. A face that comes nearer to the eye's plane is left out.
_NARROW = 4  # Samples. In a face no wider, testing them all is quicker than finding where each row starts.
_SEAM = 1e-4  # Faces overlap by this share, so that rounding lets no sample between two of them.
# m. A mesh is shaded as if smooth, so the facets near a point on it must not cast their shadows there.
_OWN_FACETS = f32(0.004)

SAMPLE = np.dtype(
    [
        ("nearness", "f4"),  # The inverse of depth for the camera, height towards the sun, or EMPTY.
        ("face", "i4"),  # Negative, as ~face, if its back is seen.
        ("second", "f4"),  # The shares of the face's second and third corners.
        ("third", "f4"),
    ]
)
VIEW = np.dtype(
    [
        ("projection", "f8", (4, 4)),  # From the world to (column, row, nearness, 1), times a depth.
        ("left", "i8"),  # The columns and rows that the raster holds.
        ("top", "i8"),
        ("width", "i8"),
        ("height", "i8"),
        ("start", "i8"),  # Its first sample.
        (SOURCE_STAMP, "i8"),
    ]
)
FACING = np.dtype([("normals", "f4", (3, 3)), ("colours", "f4", (3, 3))])  # By corner; in linear light.


class Room(NamedTuple):
    """Where `rasterise` works."""

    points: Array  # (vertices, 4): column, row, nearness and depth.
    faces: NDArray[np.int32]


class Rasters(NamedTuple):
    """Every mesh's two rasters, end to end."""

    samples: NDArray[np.void]
    by_camera: NDArray[np.void]  # A VIEW for each part.
    by_sun: NDArray[np.void]
    facings: NDArray[np.void]  # For each face of each mesh.


@inlined
def _narrowed(left: float, right: float, value: float, run: float) -> tuple[float, float]:
    """Columns cut to where a share is positive, given it at column 0 and the columns in which it gains 1."""
    zero_at = -(value + _SEAM) * run
    return (max(left, zero_at), right) if run > 0 else (left, min(right, zero_at))


@entry_point
def rasterise(
    vertices: Array, faces: NDArray[np.int32], projection: Array, room: Room, view: Record, samples: Record
) -> None:
    """Fill a view's samples with the nearest faces."""
    width, height, points = view.width, view.height, room.points
    for sample in range(unsigned(width * height)):
        samples[sample].nearness = EMPTY
    to_place, to_depth = rows(projection), vector(projection[3])
    shift = projection[0, 3], projection[1, 3], projection[2, 3]
    for vertex in range(len(vertices)):
        point = (
            np.float64(vertices[vertex, 0]),
            np.float64(vertices[vertex, 1]),
            np.float64(vertices[vertex, 2]),
        )
        depth = dot(to_depth, point) + projection[3, 3]
        x, y, nearness = scaled(along(shift, transformed(to_place, point), 1.0), 1 / max(depth, NEAR))
        points[vertex, 0], points[vertex, 1] = x - view.left, y - view.top
        points[vertex, 2], points[vertex, 3] = nearness, depth
    # Many faces of a fine mesh fall between samples. They are sifted out first, which needs no branch.
    kept = unsigned(0)
    for face in range(len(faces)):
        a, b, c = _corners(points, faces[face])
        (first, last), (top, bottom) = _extent(a[0], b[0], c[0], width), _extent(a[1], b[1], c[1], height)
        room.faces[kept] = face
        kept = unsigned(kept + ((top <= bottom) & (first <= last) & (min(a[3], b[3], c[3]) >= NEAR)))
    for place in range(kept):
        face = room.faces[place]
        a, b, c = _corners(points, faces[unsigned(face)])
        (first, last), (top, bottom) = _extent(a[0], b[0], c[0], width), _extent(a[1], b[1], c[1], height)
        area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])
        if abs(area) < 1e-9:
            continue
        # How the shares u and v of the second and third corners grow along a row, and down a column.
        u_across, u_down = (c[1] - a[1]) / area, (a[0] - c[0]) / area
        v_across, v_down = (a[1] - b[1]) / area, (b[0] - a[0]) / area
        side, near, to_second, to_third = face if area < 0 else ~face, a[2], b[2] - a[2], c[2] - a[2]
        for row in range(unsigned(top), unsigned(bottom + 1)):
            u, v = u_down * (row - a[1]) - u_across * a[0], v_down * (row - a[1]) - v_across * a[0]
            left, right = first, last
            if last - first > _NARROW:
                left, right = _narrowed(left, right, u, _run(u_across))
                left, right = _narrowed(left, right, v, _run(v_across))
                left, right = _narrowed(left, right, 1 - u - v, _run(-u_across - v_across))
            column = np.ceil(left)
            while column <= right:
                second, third = u + u_across * column, v + v_across * column
                nearness = near + to_second * second + to_third * third
                here = samples[unsigned(row * width + whole(column))]
                if (nearness > here.nearness) & (min(second, third, 1 - second - third) >= -_SEAM):
                    here.nearness, here.face, here.second, here.third = nearness, side, second, third
                column += 1


@inlined
def _corners(points: Array, face: NDArray[np.int32]) -> tuple[Array, Array, Array]:
    return points[unsigned(face[0])], points[unsigned(face[1])], points[unsigned(face[2])]


@inlined
def _extent(a: float, b: float, c: float, samples: int) -> tuple[float, float]:
    """The first sample that a face reaches along one axis, and how far it goes."""
    return max(np.ceil(min(a, b, c)), 0.0), min(max(a, b, c), samples - 1.0)


@inlined
def _run(slope: float) -> float:
    return 1 / math.copysign(max(abs(slope), 1e-12), slope)


@inlined
def _sample_at(view: Record, column: float, row: float) -> int:
    """The number of the nearest sample, or -1 outside the raster."""
    x, y = int(np.floor(column + 0.5)) - view.left, int(np.floor(row + 0.5)) - view.top
    return view.start + y * view.width + x if (0 <= x < view.width) & (0 <= y < view.height) else -1


@inlined
def meet_mesh(work: Record, count: int, number: int, rasters: Rasters) -> bool:
    """`rays.intersect` for the camera's rays and a mesh."""
    rays, view, any_stopped = work.rays, rasters.by_camera[number], False
    samples, forward = rasters.samples, vector(view.projection[3])
    for ray in range(count):
        place = _sample_at(view, work.column[ray] * FINENESS, work.row[ray] * FINENESS)
        if place >= 0 and samples[place].nearness > 0:
            distance = 1 / (samples[place].nearness * dot(forward, get(rays.direction, ray)))
            if distance < rays.distance[ray]:
                rays.distance[ray], rays.part[ray], work.sample[ray] = distance, number, place
                any_stopped = True
    return any_stopped


@inlined
def shade_by_mesh(work: Record, count: int, number: int, rasters: Rasters) -> bool:
    """`rays.cast_shadow` for a mesh."""
    surfaces, view, any_stopped = work.surfaces, rasters.by_sun[number], False
    across, down, up = rows(view.projection)
    for ray in range(count):
        point = get(surfaces.point, ray)
        place = _sample_at(view, dot(across, point), dot(down, point))
        height = dot(up, point) + _OWN_FACETS * (work.rays.part[ray] == number)
        if place >= 0 and rasters.samples[place].nearness > height:
            surfaces.sunny[ray], any_stopped = 0, True
    return any_stopped


@inlined
def _blended(corners: Array, sample: Record) -> Vector:
    first, second, third = rows(corners)
    rest = scaled(first, f32(1) - sample.second - sample.third)
    return along(along(rest, second, sample.second), third, sample.third)


@inlined
def add_mesh_surface(work: Record, count: int, part: Record, number: int, rasters: Rasters) -> None:
    """`shading.add_surface` for a mesh. A face is lit on whichever side is seen, however it is wound."""
    surfaces, to_local = work.surfaces, rows(part.to_local)
    for ray in range(count):
        if work.rays.part[ray] == number:
            sample = rasters.samples[work.sample[ray]]
            facing = rasters.facings[part.first_face + max(sample.face, ~sample.face)]
            x, y, z = scaled(_blended(facing.normals, sample), f32(-1) if sample.face < 0 else f32(1))
            normal = along(along(scaled(to_local[0], x), to_local[1], y), to_local[2], z)
            put(surfaces.normal, ray, normal)
            put(
                surfaces.colour,
                ray,
                _blended(facing.colours, sample) if part.painted else vector(part.colour),
            )
            surfaces.gloss[ray] = part.gloss
