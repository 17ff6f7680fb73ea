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
    cross,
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
from verbarm_sim.render.trees import LEAF, NO_TREES, Trees
from verbarm_sim.rotations import Array, Vector

PACKET = 256  # Rays. A packet and its shading fit in the processor's nearest cache.
DEEPEST = 32  # Levels of a mesh's tree.
RAYS = np.dtype(
    [
        ("origin", "f4", (3, PACKET)),
        ("direction", "f4", (3, PACKET)),
        ("distance", "f4", PACKET),  # To the nearest hit so far, in lengths of `direction`; or FAR.
        ("part", "i4", PACKET),  # The part hit there, or NO_PART.
        ("triangle", "i4", PACKET),  # If that part is a mesh: the triangle, and how far along its two edges.
        ("shares", "f4", (2, PACKET)),
        ("leaving", "i4", PACKET),  # The part on whose surface the ray starts, or NO_PART.
        ("box_distance", "f4", PACKET),  # Room for the work on one mesh.
        ("waiting", "u4", DEEPEST),
        ("waiting_distance", "f4", DEEPEST),
        (SOURCE_STAMP, "i8", 8),
    ]
)
FAR = f32(1e4)
NO_PART = -1
_TINY = f32(1e-12)  # Keeps rays that run exactly along an axis from dividing by zero.
_SEAM = f32(1e-3)  # Triangles overlap by this share, so that rounding lets no ray between two of them.
# m. A mesh is shaded as if smooth, so the facets near where a ray leaves it must not cast their shadows.
_OWN_FACETS = f32(0.004)


@inlined
def _inverse(direction: Vector) -> Vector:
    x, y, z = direction
    return f32(1) / (x + _TINY), f32(1) / (y + _TINY), f32(1) / (z + _TINY)


@inlined
def _hit_box(origin: Vector, direction: Vector, half: Vector) -> float:
    """The distance at which a ray enters a box, or FAR. Like those below, it works in the part's frame."""
    x, y, z = _inverse(direction)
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


@inlined
def _hit_node(origin: Vector, inverse: Vector, node: Record) -> float:
    """Like `_hit_box`, given the inverse of the direction. It is zero from inside, and FAR from beyond."""
    x, y, z = minus(vector(node.middle), origin)
    middle = x * inverse[0], y * inverse[1], z * inverse[2]
    reach = node.half[0] * abs(inverse[0]), node.half[1] * abs(inverse[1]), node.half[2] * abs(inverse[2])
    enters: float = max(middle[0] - reach[0], middle[1] - reach[1], middle[2] - reach[2], f32(0))
    return enters if enters <= min(middle[0] + reach[0], middle[1] + reach[1], middle[2] + reach[2]) else FAR


@inlined
def _hit_triangle(origin: Vector, direction: Vector, triangle: Record) -> Vector:
    """The distance, or FAR, and the shares of the two edges (Möller and Trumbore). Either side can be hit."""
    first, second, offset = (
        vector(triangle.first),
        vector(triangle.second),
        minus(origin, vector(triangle.corner)),
    )
    across, beside = cross(direction, second), cross(offset, first)
    scale = f32(1) / (dot(first, across) + f32(1e-30))
    u, v = dot(offset, across) * scale, dot(direction, beside) * scale
    inside = (u >= -_SEAM) & (v >= -_SEAM) & (u + v <= f32(1) + _SEAM)
    return dot(second, beside) * scale if inside else FAR, u, v


@inlined
def _descend(
    rays: Record, ray: int, origin: Vector, direction: Vector, part: Record, least: float, trees: Trees
) -> bool:
    """Take one ray, in a mesh's frame, through its tree: nearer children first. Tell if it stopped."""
    root, first_triangle, leaves = np.uint64(part.tree[0]), np.uint64(part.tree[1]), np.uint64(part.tree[2])
    inverse = _inverse(direction)
    one = np.uint64(1)  # Unsigned, so that no index is checked for counting from the end.
    nearest, node, waiting = rays.distance[ray], one, np.uint64(0)
    while True:
        if node < leaves:
            left = node + node
            to_left = _hit_node(origin, inverse, trees.nodes[root + left])
            to_right = _hit_node(origin, inverse, trees.nodes[root + left + one])
            node = left + np.uint64(to_right < to_left)
            rays.waiting[waiting], rays.waiting_distance[waiting] = node ^ one, max(to_left, to_right)
            waiting += np.uint64(max(to_left, to_right) < nearest)
            if min(to_left, to_right) < nearest:
                continue
        else:
            for place in range(LEAF):
                number = first_triangle + (node - leaves) * np.uint64(LEAF) + np.uint64(place)
                distance, u, v = _hit_triangle(origin, direction, trees.triangles[number])
                if (distance > least) & (distance < nearest):
                    nearest, rays.triangle[ray], rays.shares[0, ray], rays.shares[1, ray] = (
                        distance,
                        number,
                        u,
                        v,
                    )
        while waiting and rays.waiting_distance[waiting - one] >= nearest:
            waiting -= one
        if not waiting:
            break
        waiting -= one
        node = np.uint64(rays.waiting[waiting])
    stopped: bool = nearest < rays.distance[ray]
    rays.distance[ray] = nearest
    return stopped


@compiled
def _intersect_mesh(rays: Record, count: int, part: Record, number: int, trees: Trees) -> bool:
    """All the rays are tried at once against the mesh's box. Those that meet it go on one at a time."""
    centre, to_local, box = vector(part.centre), rows(part.to_local), trees.nodes[part.tree[0] + 1]
    for ray in range(count):
        origin, direction = _local_ray(rays, ray, centre, to_local)
        rays.box_distance[ray] = _hit_node(origin, _inverse(direction), box)
    any_stopped = False
    for ray in range(count):
        if rays.box_distance[ray] < rays.distance[ray]:
            origin, direction = _local_ray(rays, ray, centre, to_local)
            least = _OWN_FACETS if rays.leaving[ray] == number else f32(0)
            if _descend(rays, ray, origin, direction, part, least, trees):
                rays.part[ray], any_stopped = number, True
    return any_stopped


@compiled
def intersect(rays: Record, count: int, part: Record, number: int, trees: Trees) -> bool:
    """Stop the first `count` rays at a part, where it is their nearest hit so far. Tell if any stopped.

    Parts must come in the order of their numbers.
    """
    if part.kind == MESH:
        return _intersect_mesh(rays, count, part, number, trees)
    centre, to_local, half = vector(part.centre), rows(part.to_local), vector(part.half)
    any_stopped = False
    if part.kind == BOX:  # A loop for each kind: in a shared loop, every ray would pay for all three.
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
def _intersect_all(rays: Record, count: int, parts: Parts, trees: Trees) -> None:
    for number in range(len(parts)):
        intersect(rays, count, parts[number], number, trees)


def first_hits(parts: Parts, origins: Array, directions: Array, trees: Trees = NO_TREES) -> NDArray[np.int32]:
    """The part that each ray meets first, or NO_PART. Origins and directions (..., 3) broadcast."""
    origins, directions = np.broadcast_arrays(origins, directions)
    shape, origins, directions = origins.shape[:-1], origins.reshape(-1, 3), directions.reshape(-1, 3)
    hits = np.empty(len(origins), np.int32)
    rays = np.zeros(1, RAYS)[0]
    for start in range(0, len(hits), PACKET):
        packet, count = slice(start, start + PACKET), min(PACKET, len(hits) - start)
        rays["origin"][:, :count], rays["direction"][:, :count] = origins[packet].T, directions[packet].T
        rays["distance"], rays["part"], rays["leaving"] = FAR, NO_PART, NO_PART
        _intersect_all(rays, count, parts, trees)
        hits[packet] = rays["part"][:count]
    return hits.reshape(shape)
