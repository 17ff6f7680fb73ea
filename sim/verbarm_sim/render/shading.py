"""The colour of what a packet of rays has hit: surfaces, then light."""

import numpy as np

from verbarm_sim.render import materials
from verbarm_sim.render.compiled import (
    Record,
    along,
    compiled,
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
)
from verbarm_sim.render.parts import BOX
from verbarm_sim.render.rays import NO_PART, PACKET, capsule_profile, outward
from verbarm_sim.rotations import Vector, unit

SURFACES = np.dtype(
    [
        ("normal", "f4", (3, PACKET)),
        ("colour", "f4", (3, PACKET)),  # The surface's own in linear light; after `light`, 0 to 255 as seen.
        ("gloss", "f4", PACKET),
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
BACKDROP = constant(np.square((0.8, 0.83, 0.87)))
HAZE_START, HAZE_END = 1.8, 5.0  # m from the person. The floor fades into the backdrop, leaving no horizon.
_ZERO = constant((0, 0, 0))


@inlined
def _reflected(direction: Vector, normal: Vector) -> Vector:
    return along(direction, normal, f32(-2) * dot(direction, normal))


@inlined
def hit_point(rays: Record, ray: int) -> Vector:
    """Where a ray has stopped, in the world."""
    return along(get(rays.origin, ray), get(rays.direction, ray), rays.distance[ray])


@compiled
def clear_surfaces(surfaces: Record, count: int) -> None:
    for ray in range(count):
        put(surfaces.normal, ray, _ZERO)
        put(surfaces.colour, ray, _ZERO)
        surfaces.gloss[ray] = 0


@compiled
def add_surface(rays: Record, count: int, part: Record, number: int, surfaces: Record) -> None:
    """Fill in cleared `surfaces` for the rays that stopped at one part."""
    kind, centre, to_local, half = part.kind, vector(part.centre), rows(part.to_local), vector(part.half)
    profile, colour, gloss = capsule_profile(part), vector(part.colour), part.gloss
    for ray in range(count):
        x, y, z = outward(kind, half, profile, transformed(to_local, minus(hit_point(rays, ray), centre)))
        normal = normalised(along(along(scaled(to_local[0], x), to_local[1], y), to_local[2], z))
        here = f32(rays.part[ray] == np.int32(number))
        put(surfaces.normal, ray, along(get(surfaces.normal, ray), normal, here))
        put(surfaces.colour, ray, along(get(surfaces.colour, ray), colour, here))
        surfaces.gloss[ray] += gloss * here


@compiled
def paint_pattern(rays: Record, count: int, part: Record, number: int, surfaces: Record) -> None:
    """Replace one part's plain colour in `surfaces` with its material's pattern."""
    colour, centre, to_local = vector(part.colour), vector(part.centre), rows(part.to_local)
    for ray in range(count):
        if rays.part[ray] == number:
            point = transformed(to_local, minus(hit_point(rays, ray), centre))
            if part.pattern == materials.PORES:
                painted = materials.foam(colour, point)
            elif part.pattern == materials.GRAIN:
                painted = materials.wood(colour, point)
            else:
                reflected = _reflected(get(rays.direction, ray), get(surfaces.normal, ray))
                painted = materials.metal(colour, point, vector(part.half), part.kind == BOX, reflected)
            put(surfaces.colour, ray, painted)


@inlined
def _displayed(linear: float) -> float:
    shown: float = f32(255) * np.sqrt(min(abs(linear), f32(1)))
    return shown


@compiled
def light(rays: Record, count: int, sun_rays: Record, surfaces: Record) -> None:
    """Turn the surfaces' colours into what the camera sees. A sun ray that hit a part means shadow."""
    for ray in range(count):
        direction, normal = get(rays.direction, ray), get(surfaces.normal, ray)
        sunny = f32(sun_rays.part[ray] == NO_PART)
        brightness = AMBIENT + SKYLIGHT * normal[2] - FILL * dot(normal, direction)
        brightness += SUNLIGHT * sunny * max(dot(normal, TO_SUN), f32(0))
        highlight = (
            max(dot(_reflected(direction, normal), TO_SUN), f32(0)) ** HIGHLIGHT_SHARPNESS
            * sunny
            * surfaces.gloss[ray]
        )
        lit = along(scaled(get(surfaces.colour, ray), brightness), materials.WHITE, highlight)
        hit = hit_point(rays, ray)
        red, green, blue = mix(lit, BACKDROP, ramp(np.sqrt(dot(hit, hit)), HAZE_START, HAZE_END))
        put(surfaces.colour, ray, (_displayed(red), _displayed(green), _displayed(blue)))
