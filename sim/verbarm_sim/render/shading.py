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
        ("point", "f4", (3, PACKET)),  # In the frame of the part that was hit.
        ("normal", "f4", (3, PACKET)),
        ("colour", "f4", (3, PACKET)),  # The surface's own in linear light; after `light`, 0 to 255 as seen.
        ("gloss", "f4", PACKET),
    ]
)

# High and in front, so that the hand's shadow shows its height and the person's own falls behind them.
TO_SUN = constant(unit((0.3, -0.22, 1.0)))
# These sum to about 1 on the table top. The fill comes from the camera, and rounds what the sun misses.
SUNLIGHT = f32(0.5)
AMBIENT = f32(0.25)
SKYLIGHT = f32(0.1)
FILL = f32(0.36)
BACKDROP = constant(np.square((0.8, 0.83, 0.87)))
HAZE_START, HAZE_END = 1.8, 5.0  # m from the person. The floor fades into the backdrop, leaving no horizon.


@inlined
def _reflected(direction: Vector, normal: Vector) -> Vector:
    return along(direction, normal, f32(-2) * dot(direction, normal))


@compiled
def find_surface(rays: Record, count: int, part: Record, number: int, surfaces: Record) -> None:
    """Fill in `surfaces` for the rays that stopped at one part."""
    kind, centre, to_local, half = part.kind, vector(part.centre), rows(part.to_local), vector(part.half)
    profile, colour, gloss = capsule_profile(part), vector(part.colour), part.gloss
    for ray in range(count):
        hit = along(get(rays.origin, ray), get(rays.direction, ray), rays.distance[ray])
        point = transformed(to_local, minus(hit, centre))
        x, y, z = outward(kind, half, profile, point)
        normal = normalised(along(along(scaled(to_local[0], x), to_local[1], y), to_local[2], z))
        if rays.part[ray] == number:
            put(surfaces.point, ray, point)
            put(surfaces.normal, ray, normal)
            put(surfaces.colour, ray, colour)
            surfaces.gloss[ray] = gloss


@compiled
def paint_pattern(rays: Record, count: int, part: Record, number: int, surfaces: Record) -> None:
    """Replace one part's plain colour in `surfaces` with its material's pattern."""
    colour = vector(part.colour)
    for ray in range(count):
        if rays.part[ray] == number:
            point = get(surfaces.point, ray)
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
            max(dot(_reflected(direction, normal), TO_SUN), f32(0)) ** 16 * sunny * surfaces.gloss[ray]
        )
        lit = along(scaled(get(surfaces.colour, ray), brightness), materials.WHITE, highlight)
        hit = along(get(rays.origin, ray), direction, rays.distance[ray])
        red, green, blue = mix(lit, BACKDROP, ramp(np.sqrt(dot(hit, hit)), HAZE_START, HAZE_END))
        put(surfaces.colour, ray, (_displayed(red), _displayed(green), _displayed(blue)))
