"""Packets of rays, and where they meet parts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.render.compiled import (
    Record,
    aligned_record,
    along,
    clamp,
    dot,
    entry_point,
    f32,
    get,
    inlined,
    minus,
    put,
    rows,
    transformed,
    vector,
)
from verbarm_sim.render.parts import BOX, CAPSULE, CYLINDER, Parts
from verbarm_sim.rotations import Array, Vector

PACKET = 256  # Rays. A packet and its shading fit in the processor's nearest cache.
VECTOR = 16  # Rays traced at once. Tracing a few spare ones is quicker than finishing one at a time.
RAYS = np.dtype(
    [
        ("direction", "f4", (3, PACKET)),
        ("distance", "f4", PACKET),  # To the nearest hit so far, in lengths of `direction`; or FAR.
        ("part", "i4", PACKET),  # The part hit there, or NO_PART.
        ("origin", "f4", 3),  # Which they share.
        ("padding", "i4", 13),  # To the end of the cache line.
    ]
)
FAR = f32(1e4)
NO_PART = -1
_TINY = f32(1e-12)  # Keeps rays that run exactly along an axis from dividing by zero.


@inlined
def whole_vectors(count: int) -> int:
    """A count of rays, rounded up. A loop to this needs no code for a remainder."""
    return (count + (VECTOR - 1)) & (2 * PACKET - VECTOR)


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
def _hit_cone(origin: Vector, direction: Vector, radius: float, slope: float) -> tuple[float, float]:
    """The distance and height of a hit on the endless cone whose radius at height z is radius − slope × z."""
    (x, y, z), (u, v, w) = origin, direction
    here, narrowing = radius - slope * z, slope * w
    distance = _entering_root(
        u * u + v * v - narrowing * narrowing, x * u + y * v + narrowing * here, x * x + y * y - here * here
    )
    return distance, z + distance * w


@inlined
def _hit_cylinder(origin: Vector, direction: Vector, half: Vector) -> float:
    to_cap = (-np.copysign(half[2], direction[2]) - origin[2]) / (direction[2] + _TINY)
    x, y, _ = along(origin, direction, to_cap)
    to_side, height = _hit_cone(origin, direction, half[0], f32(0))
    to_side = to_side if abs(height) <= half[2] else FAR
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
    radius, slope = (bottom_radius + bottom * sine) * secant, sine * secant
    to_side, height = _hit_cone(origin, direction, radius, slope)
    # Where a ray enters the cone tells which end it can hit. Beyond the apex, it has come from below.
    # One that finds no way in misses, or else runs along the axis into the nearer end.
    at_top = (height > high) & (slope * height < radius) if to_side < FAR else origin[2] > high
    to_end = _hit_sphere(
        origin, direction, top if at_top else bottom, top_radius if at_top else bottom_radius
    )
    return to_side if (height >= low) & (height <= high) & (to_side < FAR) else to_end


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
def _stop_if_nearer(rays: Record, ray: int, distance: float, number: int) -> bool:
    before = abs(rays.distance[ray])  # Without `abs`, the compiler makes the next write conditional.
    stopped: bool = (distance > f32(0)) & (distance < before)
    rays.distance[ray] = distance if stopped else before
    rays.part[ray] = max(rays.part[ray], np.int32(number) if stopped else np.int32(NO_PART))
    return stopped


@inlined
def intersect(rays: Record, count: int, part: Record, number: int) -> bool:
    """Stop the first `count` rays at a part, where it is their nearest hit so far. Tell if any stopped.

    Parts must come in the order of their numbers. A mesh counts as its box here; `rasters` has its true form.
    """
    to_local, half, count = rows(part.to_local), vector(part.half), whole_vectors(count)
    origin = transformed(to_local, minus(vector(rays.origin), vector(part.centre)))
    any_stopped = False
    # A loop for each kind: in a shared loop, every ray would pay for all three.
    if part.kind == CAPSULE:
        profile = capsule_profile(part)
        for ray in range(count):
            direction = transformed(to_local, get(rays.direction, ray))
            any_stopped |= _stop_if_nearer(rays, ray, _hit_capsule(origin, direction, profile), number)
    elif part.kind == CYLINDER:
        for ray in range(count):
            direction = transformed(to_local, get(rays.direction, ray))
            any_stopped |= _stop_if_nearer(rays, ray, _hit_cylinder(origin, direction, half), number)
    else:
        for ray in range(count):
            direction = transformed(to_local, get(rays.direction, ray))
            any_stopped |= _stop_if_nearer(rays, ray, _hit_box(origin, direction, half), number)
    return any_stopped


@inlined
def _darken_if_hit(surfaces: Record, ray: int, distance: float) -> bool:
    hit: bool = (distance > f32(0)) & (distance < FAR)
    surfaces.sunny[ray] = min(surfaces.sunny[ray], f32(0) if hit else f32(1))
    return hit


@inlined
def cast_shadow(surfaces: Record, count: int, part: Record, to_sun: Vector) -> bool:
    """Take the sun from the first `count` surfaces, where a part is in its way. Tell if it is for any."""
    centre, to_local, half, count = (
        vector(part.centre),
        rows(part.to_local),
        vector(part.half),
        whole_vectors(count),
    )
    direction, any_hit = transformed(to_local, to_sun), False
    if part.kind == CAPSULE:
        profile = capsule_profile(part)
        for ray in range(count):
            origin = transformed(to_local, minus(get(surfaces.point, ray), centre))
            any_hit |= _darken_if_hit(surfaces, ray, _hit_capsule(origin, direction, profile))
    elif part.kind == CYLINDER:
        for ray in range(count):
            origin = transformed(to_local, minus(get(surfaces.point, ray), centre))
            any_hit |= _darken_if_hit(surfaces, ray, _hit_cylinder(origin, direction, half))
    else:
        for ray in range(count):
            origin = transformed(to_local, minus(get(surfaces.point, ray), centre))
            any_hit |= _darken_if_hit(surfaces, ray, _hit_box(origin, direction, half))
    return any_hit


@entry_point
def _first_hits(
    rays: Record, parts: Parts, origins: Array, directions: Array, hits: NDArray[np.int32]
) -> None:
    for fan in range(len(origins)):
        rays.origin[0], rays.origin[1], rays.origin[2] = vector(origins[fan])
        for first in range(0, hits.shape[1], PACKET):
            count = min(PACKET, hits.shape[1] - first)
            for ray in range(count):
                put(rays.direction, ray, vector(directions[fan, first + ray]))
                rays.distance[ray], rays.part[ray] = FAR, NO_PART
            for number in range(len(parts)):
                intersect(rays, count, parts[number], number)
            for ray in range(count):
                hits[fan, first + ray] = rays.part[ray]


def first_hits(parts: Parts, origins: Array, directions: Array) -> NDArray[np.int32]:
    """The part that each ray meets first, or NO_PART, for origins (N, 3) with directions (N, M, 3)."""
    hits = np.empty(directions.shape[:2], np.int32)
    origins, directions = (np.array(each, np.float32, order="C") for each in (origins, directions))
    _first_hits(aligned_record(RAYS), parts, origins, directions, hits)
    return hits
