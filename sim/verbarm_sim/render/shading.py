"""The colour of what a packet of rays has hit: surfaces, then light."""

import numpy as np

from verbarm_sim.render import materials
from verbarm_sim.render.compiled import (
    Record,
    along,
    constant,
    dot,
    f32,
    get,
    inlined,
    minus,
    mix,
    normalised,
    put,
    ramp,
    rows,
    scaled,
    transformed,
    vector,
    whole,
)
from verbarm_sim.render.parts import BOX, CAPSULE, CYLINDER
from verbarm_sim.render.rays import PACKET, capsule_profile, outward, whole_vectors
from verbarm_sim.rotations import Vector, unit

SURFACES = np.dtype(
    [
        ("point", "f4", (3, PACKET)),
        ("normal", "f4", (3, PACKET)),
        ("colour", "f4", (3, PACKET)),  # The surface's own in linear light; after `light`, 0 to 255 as seen.
        ("gloss", "f4", PACKET),
        ("sunny", "f4", PACKET),  # 0 in shadow, or else 1.
    ]
)

# High and in front, so that the hand's shadow shows its height and falls near it.
TO_SUN = constant(unit((0.3, -0.22, 1.0)))
# These sum to about 1 on the table top. The fill comes from the camera, and rounds what the sun misses.
SUNLIGHT = f32(0.5)
AMBIENT = f32(0.25)
SKYLIGHT = f32(0.1)
FILL = f32(0.36)
HIGHLIGHT_SHARPNESS = 64  # A broader highlight bleaches the whole top of a metal box.
_NO_HIGHLIGHT = f32(0.5)  # Powers of less would be subnormal, which some processors are very slow at.
BACKDROP = constant(np.square((0.8, 0.83, 0.87)))
HAZE_START, HAZE_END = 1.8, 5.0  # m from the person. The floor fades into the backdrop, leaving no horizon.
_ZERO = constant((0, 0, 0))


@inlined
def _reflected(direction: Vector, normal: Vector) -> Vector:
    return along(direction, normal, f32(-2) * dot(direction, normal))


@inlined
def clear_surfaces(rays: Record, count: int, surfaces: Record) -> None:
    """Start a blank, sunny surface where each ray has stopped."""
    origin = vector(rays.origin)
    for ray in range(whole_vectors(count)):
        put(surfaces.point, ray, along(origin, get(rays.direction, ray), rays.distance[ray]))
        put(surfaces.normal, ray, _ZERO)
        put(surfaces.colour, ray, _ZERO)
        surfaces.gloss[ray], surfaces.sunny[ray] = 0, 1


@inlined
def _add_surface(kind: int, rays: Record, count: int, part: Record, number: int, surfaces: Record) -> None:
    centre, to_local, half = vector(part.centre), rows(part.to_local), vector(part.half)
    profile, colour, gloss = capsule_profile(part), vector(part.colour), part.gloss
    for ray in range(whole_vectors(count)):
        x, y, z = outward(kind, half, profile, transformed(to_local, minus(get(surfaces.point, ray), centre)))
        normal = along(along(scaled(to_local[0], x), to_local[1], y), to_local[2], z)
        here = f32(rays.part[ray] == np.int32(number))
        put(surfaces.normal, ray, along(get(surfaces.normal, ray), normal, here))
        put(surfaces.colour, ray, along(get(surfaces.colour, ray), colour, here))
        surfaces.gloss[ray] += gloss * here


@inlined
def add_surface(rays: Record, count: int, part: Record, number: int, surfaces: Record) -> None:
    """Fill in cleared `surfaces` for the rays that stopped at one part. Their normals have any length."""
    if part.kind == CAPSULE:  # Each kind gets a loop of its own.
        _add_surface(whole(CAPSULE), rays, count, part, number, surfaces)
    elif part.kind == CYLINDER:
        _add_surface(whole(CYLINDER), rays, count, part, number, surfaces)
    else:
        _add_surface(whole(BOX), rays, count, part, number, surfaces)


@inlined
def _repaint(rays: Record, ray: int, number: int, surfaces: Record, painted: Vector) -> None:
    put(
        surfaces.colour, ray, mix(get(surfaces.colour, ray), painted, f32(rays.part[ray] == np.int32(number)))
    )


@inlined
def paint_pattern(rays: Record, count: int, part: Record, number: int, surfaces: Record) -> None:
    """Replace one part's plain colour in `surfaces` with its material's pattern."""
    colour, centre, to_local = vector(part.colour), vector(part.centre), rows(part.to_local)
    half, is_box, count = vector(part.half), part.kind == BOX, whole_vectors(count)
    if part.pattern == materials.PORES:
        for ray in range(count):
            point = transformed(to_local, minus(get(surfaces.point, ray), centre))
            _repaint(rays, ray, number, surfaces, materials.foam(colour, point))
    elif part.pattern == materials.GRAIN:
        for ray in range(count):
            point = transformed(to_local, minus(get(surfaces.point, ray), centre))
            _repaint(rays, ray, number, surfaces, materials.wood(colour, point))
    else:
        for ray in range(count):
            point = transformed(to_local, minus(get(surfaces.point, ray), centre))
            reflected = _reflected(get(rays.direction, ray), normalised(get(surfaces.normal, ray)))
            _repaint(rays, ray, number, surfaces, materials.metal(colour, point, half, is_box, reflected))


@inlined
def _displayed(linear: float) -> float:
    shown: float = f32(255) * np.sqrt(min(abs(linear), f32(1)))
    return shown


@inlined
def light(rays: Record, count: int, surfaces: Record) -> None:
    """Turn the surfaces' colours into what the camera sees."""
    for ray in range(whole_vectors(count)):
        direction, normal = get(rays.direction, ray), get(surfaces.normal, ray)
        sunny = surfaces.sunny[ray]
        brightness = AMBIENT + SKYLIGHT * normal[2] - FILL * dot(normal, direction)
        brightness += SUNLIGHT * sunny * max(dot(normal, TO_SUN), f32(0))
        glancing = max(dot(_reflected(direction, normal), TO_SUN), _NO_HIGHLIGHT)
        highlight = glancing**HIGHLIGHT_SHARPNESS * sunny * surfaces.gloss[ray]
        lit = along(scaled(get(surfaces.colour, ray), brightness), materials.WHITE, highlight)
        hit = get(surfaces.point, ray)
        red, green, blue = mix(lit, BACKDROP, ramp(np.sqrt(dot(hit, hit)), HAZE_START, HAZE_END))
        put(surfaces.colour, ray, (_displayed(red), _displayed(green), _displayed(blue)))
