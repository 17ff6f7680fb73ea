"""How materials look. Foam, wood and metal must read at a glance as light, middling and heavy.

Patterns are solid textures in the part's own frame, so they show it rolling or turning over.
"""

from typing import NamedTuple

import numpy as np

from verbarm_sim.render.compiled import along, clamp, constant, dot, f32, inlined, mix, ramp, scaled, unsigned
from verbarm_sim.rotations import Array, Vector

PLAIN, PORES, GRAIN, STEEL = range(4)


class Material(NamedTuple):
    gloss: float  # The brightness of the sun's highlight, where 1 is white.
    pattern: int = PLAIN


MATERIALS = {
    "plastic": Material(gloss=0.12),
    "skin": Material(gloss=0.04),
    "cloth": Material(gloss=0.0),
    "foam": Material(gloss=0.0, pattern=PORES),
    "wood": Material(gloss=0.05, pattern=GRAIN),
    "metal": Material(gloss=0.9, pattern=STEEL),
}

# Colours are in linear light. The shares of white, wood and shade are as large as leaves a colour's
# name readable.
WHITE = constant((1.0, 1.0, 1.0))
FOAM_PALENESS = 0.16
PORE_SPACING = 0.0045  # m. Any finer, and the video encoder smears the pores away.
TIMBER = constant((0.55, 0.36, 0.15))
TIMBER_SHARE = 0.12
LATE_WOOD = constant((0.42, 0.33, 0.24))  # The share of each channel that a dark ring reflects.
RING_SPACING = 0.009  # m
BARE_STEEL = constant((0.42, 0.44, 0.48))
METAL_DARKNESS = 0.45
TRIM_SHARE = 0.16  # Of a metal part's half width, is bare steel.
LAMP_GLOW = 4.0  # Times its own colour: enough to saturate even where only ambient light falls.
DARK_GLASS, DARK_TINT = 0.06, 0.06  # An unlit lamp's grey, and the share of its colour that is left.

_STRIDES = (0x8DA6B343, 0xD8163841, 0xCB1AB31F)  # Large odd numbers that scatter the lattice's planes.
_SCRAMBLE = 0x2C1B3C6D


def lamp_colours(colours: Array, *, lit: bool) -> Array:
    """A lamp's colours (N, 3) when it is on, which are brighter than white, or when it is off."""
    return colours * LAMP_GLOW if lit else DARK_GLASS + DARK_TINT * colours


@inlined
def _cell(coordinate: float, stride: int) -> tuple[int, int, float]:
    """Keys for the lattice planes on either side of a coordinate, and the eased share of the second."""
    below = np.floor(clamp(coordinate, f32(-1e6), f32(1e6)))
    share, key = clamp(coordinate - below, f32(0), f32(1)), unsigned(np.int32(below) * stride)
    return key, unsigned(key + stride), share * share * (f32(3) - f32(2) * share)


@inlined
def _random(key: int) -> float:
    """From 0 to 1. Looking it up in a table could be done for only one ray at a time."""
    return f32(np.int32(unsigned(unsigned(key ^ (key >> 15)) * _SCRAMBLE) >> 8)) * f32(2**-24)


@inlined
def _across_plane(x: int, ys: tuple[int, int, float], zs: tuple[int, int, float]) -> float:
    (y0, y1, y), (z0, z1, z) = ys, zs
    a, b = _random(unsigned(x + y0 + z0)), _random(unsigned(x + y0 + z1))
    c, d = _random(unsigned(x + y1 + z0)), _random(unsigned(x + y1 + z1))
    near, far = a + (b - a) * z, c + (d - c) * z
    return near + (far - near) * y


@inlined
def _noise(point: Vector) -> float:
    """Smooth noise from 0 to 1, with features one unit across."""
    (x0, x1, x), ys, zs = (
        _cell(point[0], _STRIDES[0]),
        _cell(point[1], _STRIDES[1]),
        _cell(point[2], _STRIDES[2]),
    )
    near = _across_plane(x0, ys, zs)
    return near + (_across_plane(x1, ys, zs) - near) * x


@inlined
def _skewed(point: Vector) -> Vector:
    """The point in a turned frame, so that the lattice lines up with no face of a box."""
    x, y, z = point
    return scaled((x + x + y + y - z, y + y + z + z - x, z + z + x + x - y), f32(1 / 3))


@inlined
def foam(colour: Vector, point: Vector) -> Vector:
    """A pale sponge, pitted with darker pores."""
    pore = ramp(_noise(scaled(_skewed(point), f32(1 / PORE_SPACING))), 0.62, 0.8)
    return mix(mix(colour, WHITE, f32(FOAM_PALENESS)), scaled(colour, f32(0.6)), pore)


@inlined
def wood(colour: Vector, point: Vector) -> Vector:
    """Stained timber: wavering growth rings round a pith that runs beside the part, nearly along its z."""
    x, y, z = point
    waver = _noise((x * f32(45), y * f32(45), z * f32(14)))
    radius = np.sqrt((x + f32(0.12) * z - f32(0.021)) ** 2 + (y + f32(0.08) * z - f32(0.013)) ** 2)
    rings = radius * f32(1 / RING_SPACING) + f32(1.5) * waver
    season = rings - np.floor(rings)
    late_wood = ramp(season, 0.35, 0.85) - ramp(season, 0.85, 1.0)
    stain, ring = mix(colour, TIMBER, f32(TIMBER_SHARE)), mix(WHITE, LATE_WOOD, late_wood)
    return stain[0] * ring[0], stain[1] * ring[1], stain[2] * ring[2]


@inlined
def metal(colour: Vector, point: Vector, half: Vector, is_box: bool, reflected: Vector) -> Vector:
    """Dark enamel with streaks of reflected light, and bare steel along a box's edges or round a girth."""
    x, y, z = abs(point[0]), abs(point[1]), abs(point[2])
    width = f32(TRIM_SHARE) * min(half[0], half[1], half[2])
    if is_box:
        x, y, z = half[0] - x, half[1] - y, half[2] - z
        to_trim = max(min(x, y), min(max(x, y), z))  # The nearest face is the one that the point is on.
    else:
        to_trim = min(x, z) + width * f32(0.3)
    paint = BARE_STEEL if to_trim < width else scaled(colour, f32(METAL_DARKNESS))
    slant = dot(point, (f32(1), f32(0.8), f32(1.2))) / (half[0] + half[1] + half[2])
    phase = f32(1.4) * slant + f32(1.5) * _noise(scaled(reflected, f32(0.7)))
    sheen = ramp(abs(phase - np.floor(phase) - f32(0.5)), 0.12, 0.5)  # Bands, so no face is bright all over.
    return along(scaled(paint, f32(0.5)), mix(paint, WHITE, f32(0.14)), f32(2) * sheen * sheen)
