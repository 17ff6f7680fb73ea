"""Packets of rays, and where they meet parts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.render.compiled import (
    SOURCE_STAMP,
    Matrix,
    Record,
    along,
    clamp,
    compiled,
    dot,
    entry_point,
    f32,
    get,
    inlined,
    minus,
    rows,
    transformed,
    vector,
)
from verbarm_sim.render.parts import BOX, CYLINDER, MESH, Parts
from verbarm_sim.rotations import Array, Vector

PACKET = 256  # Rays. A packet and its shading fit in the processor's nearest cache.
RAYS = np.dtype(
    [
        ("origin", "f4", (3, PACKET)),
        ("direction", "f4", (3, PACKET)),
        ("distance", "f4", PACKET),  # To the nearest hit so far, in lengths of `direction`; or FAR.
        ("part", "i4", PACKET),  # The part hit there, or NO_PART.
        (SOURCE_STAMP, "i8", 8),
    ]
)
FAR = f32(1e4)
NO_PART = -1
_TINY = f32(1e-12)  # Keeps rays that run exactly along an axis from dividing by zero.


@inlined
def _hit_box(origin: Vector, direction: Vector, half: Vector) -> float:
    """The distance at which a ray enters a box, or FAR. Like those below, it works in the part's frame."""
    x, y, z = (
        f32(1) / (direction[0] + _TINY),
        f32(1) / (direction[1] + _TINY),
        f32(1) / (direction[2] + _TINY),
    )
    middle = -origin[0] * x, -origin[1] * y, -origin[2] * z
    reach = half[0] * abs(x), half[1] * abs(y), half[2] * abs(z)
    enters = max(middle[0] - reach[0], middle[1] - reach[1], middle[2] - reach[2])
    leaves = min(middle[0] + reach[0], middle[1] + reach[1], middle[2] + reach[2])
    return enters if enters <= leaves else FAR


@inlined
def _entering_root(a: float, b: float, c: float) -> float:
    """Where a t² + 2 b t + c falls through zero, or FAR."""
    discriminant = b * b - a * c
    root: float = (-b - np.sqrt(abs(discriminant))) / (a + _TINY)
    return root if discriminant > f32(0) else FAR


@inlined
def _hit_sphere(origin: Vector, direction: Vector, height: float, radius: float) -> float:
    offset = origin[0], origin[1], origin[2] - height
    return _entering_root(
        dot(direction, direction), dot(offset, direction), dot(offset, offset) - radius * radius
    )


@inlined
def _hit_side(
    origin: Vector, direction: Vector, radius: float, slope: float, low: float, high: float
) -> float:
    """The cone whose radius at height z is radius − slope × z, between two heights."""
    (x, y, z), (u, v, w) = origin, direction
    here, narrowing = radius - slope * z, slope * w
    distance = _entering_root(
        u * u + v * v - narrowing * narrowing, x * u + y * v + narrowing * here, x * x + y * y - here * here
    )
    height = z + distance * w
    return distance if (height >= low) & (height <= high) else FAR


@inlined
def _hit_cylinder(origin: Vector, direction: Vector, half: Vector) -> float:
    to_cap = (-np.copysign(half[2], direction[2]) - origin[2]) / (direction[2] + _TINY)
    x, y, _ = along(origin, direction, to_cap)
    to_side = _hit_side(origin, direction, half[0], f32(0), -half[2], half[2])
    return to_cap if x * x + y * y <= half[0] * half[0] else to_side


class Profile(NamedTuple):
    """A capsule: the heights and radii of the spheres at its ends, and how far its side leans in."""

    bottom: float
    top: float
    bottom_radius: float
    top_radius: float
    sine: float
    secant: float


@inlined
def capsule_profile(part: Record) -> Profile:
    bottom, top = part.half[0] - part.half[2], part.half[2] - part.top_radius
    sine = (part.half[0] - part.top_radius) / max(top - bottom, f32(1e-6))
    return Profile(bottom, top, part.half[0], part.top_radius, sine, f32(1) / np.sqrt(f32(1) - sine * sine))


@inlined
def _hit_capsule(origin: Vector, direction: Vector, profile: Profile) -> float:
    bottom, top, bottom_radius, top_radius, sine, secant = profile
    low, high = bottom + bottom_radius * sine, top + top_radius * sine
    return min(
        _hit_side(origin, direction, (bottom_radius + bottom * sine) * secant, sine * secant, low, high),
        _hit_sphere(origin, direction, bottom, bottom_radius),
        _hit_sphere(origin, direction, top, top_radius),
    )


@inlined
def outward(kind: int, half: Vector, profile: Profile, point: Vector) -> Vector:
    """A normal, of any length, at a point on a part's surface. Both are in the part's frame."""
    x, y, z = point
    zero = f32(0)
    off_axis = np.sqrt(x * x + y * y)
    past_x, past_y, past_z = abs(x) - half[0], abs(y) - half[1], abs(z) - half[2]
    if kind == BOX:
        if past_z >= max(past_x, past_y):
            return zero, zero, z
        return (x, zero, zero) if past_x > past_y else (zero, y, zero)
    if kind == CYLINDER:
        return (zero, zero, z) if past_z > off_axis - half[0] else (x, y, zero)
    return x, y, z - clamp(z - off_axis * profile.sine * profile.secant, profile.bottom, profile.top)


@inlined
def _local_ray(rays: Record, ray: int, centre: Vector, to_local: Matrix) -> tuple[Vector, Vector]:
    origin, direction = minus(get(rays.origin, ray), centre), get(rays.direction, ray)
    return transformed(to_local, origin), transformed(to_local, direction)


@inlined
def _stop_if_nearer(rays: Record, ray: int, distance: float, number: int) -> bool:
    before = abs(rays.distance[ray])  # Without `abs`, the compiler makes the next write conditional.
    stopped: bool = (distance > f32(0)) & (distance < before)
    rays.distance[ray] = distance if stopped else before
    rays.part[ray] = max(rays.part[ray], np.int32(number) if stopped else np.int32(NO_PART))
    return stopped


@compiled
def intersect(rays: Record, count: int, part: Record, number: int) -> bool:
    """Stop the first `count` rays at a part, where it is their nearest hit so far. Tell if any stopped.

    Parts must come in the order of their numbers. A mesh counts as its box here; `rasters` has its true form.
    """
    centre, to_local, half = vector(part.centre), rows(part.to_local), vector(part.half)
    any_stopped = False
    # A loop for each kind: in a shared loop, every ray would pay for all three.
    if part.kind in (BOX, MESH):
        for ray in range(count):
            origin, direction = _local_ray(rays, ray, centre, to_local)
            any_stopped |= _stop_if_nearer(rays, ray, _hit_box(origin, direction, half), number)
    elif part.kind == CYLINDER:
        for ray in range(count):
            origin, direction = _local_ray(rays, ray, centre, to_local)
            any_stopped |= _stop_if_nearer(rays, ray, _hit_cylinder(origin, direction, half), number)
    else:
        profile = capsule_profile(part)
        for ray in range(count):
            origin, direction = _local_ray(rays, ray, centre, to_local)
            any_stopped |= _stop_if_nearer(rays, ray, _hit_capsule(origin, direction, profile), number)
    return any_stopped


@entry_point
def _intersect_all(rays: Record, count: int, parts: Parts) -> None:
    for number in range(len(parts)):
        intersect(rays, count, parts[number], number)


def first_hits(parts: Parts, origins: Array, directions: Array) -> NDArray[np.int32]:
    """The part that each ray meets first, or NO_PART. Origins and directions (..., 3) broadcast."""
    origins, directions = np.broadcast_arrays(origins, directions)
    shape, origins, directions = origins.shape[:-1], origins.reshape(-1, 3), directions.reshape(-1, 3)
    hits = np.empty(len(origins), np.int32)
    rays = np.zeros(1, RAYS)[0]
    for start in range(0, len(hits), PACKET):
        packet, count = slice(start, start + PACKET), min(PACKET, len(hits) - start)
        rays["origin"][:, :count], rays["direction"][:, :count] = origins[packet].T, directions[packet].T
        rays["distance"], rays["part"] = FAR, NO_PART
        _intersect_all(rays, count, parts)
        hits[packet] = rays["part"][:count]
    return hits.reshape(shape)
