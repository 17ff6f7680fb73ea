"""From rays to anti-aliased pixels.

A tile casts one ray through each corner of each pixel. Where a pixel's corners agree it is their mean,
and where they do not it casts four more.
"""

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.render.compiled import Record, f32, get, inlined, unsigned, whole

TILE = 15  # Pixels a side, so that their corners fill a packet.
STRIDE = TILE + 1
EDGE_CONTRAST = 14.0  # Of 255. Corners that differ by less show no steps without more rays.
SAMPLES = ((0.375, 0.125), (0.875, 0.375), (0.625, 0.875), (0.125, 0.625))  # A rotated grid within a pixel.


@inlined
def _blend_corners(work: Record, channel: int, pixel: int) -> float:
    seen = work.surfaces.colour
    a, b = seen[channel, pixel], seen[channel, pixel + 1]
    c, d = seen[channel, pixel + STRIDE], seen[channel, pixel + STRIDE + 1]
    work.pixels[channel, pixel] = (a + b + c + d) * f32(0.25)
    contrast: float = max(max(a, b), max(c, d)) - min(min(a, b), min(c, d))
    return contrast


@inlined
def average_corners(work: Record) -> int:
    """Set each pixel to the mean of its corners. List the pixels on edges, and tell how many there are."""
    any_edges = False
    for pixel in range(TILE * STRIDE):  # The last of each row is spare.
        contrast = max(
            max(_blend_corners(work, 0, pixel), _blend_corners(work, 1, pixel)),
            _blend_corners(work, 2, pixel),
        )
        contrast = contrast if pixel % STRIDE < TILE else f32(0)
        work.contrast[pixel] = contrast
        any_edges |= contrast > f32(EDGE_CONTRAST)
    edges = unsigned(0)
    for pixel in range(TILE * STRIDE * any_edges):
        work.edges[edges] = pixel
        edges = unsigned(edges + (work.contrast[pixel] > f32(EDGE_CONTRAST)))
    return whole(edges)


@inlined
def aim_at_edges(work: Record, left: int, top: int, first: int, last: int) -> None:
    """Put the rays through some of the listed pixels."""
    for edge in range(unsigned(last - first)):
        pixel = work.edges[unsigned(first + edge)]
        for sample in range(len(SAMPLES)):
            ray = unsigned(edge * len(SAMPLES) + sample)
            work.column[ray] = f32(left + pixel % STRIDE) + f32(SAMPLES[sample][0])
            work.row[ray] = f32(top + pixel // STRIDE) + f32(SAMPLES[sample][1])


@inlined
def blend_edges(work: Record, first: int, last: int) -> None:
    """Blend what those rays saw into their pixels."""
    for edge in range(unsigned(last - first)):
        pixel = work.edges[unsigned(first + edge)]
        for channel in range(3):
            total = work.pixels[channel, pixel]
            for sample in range(len(SAMPLES)):
                total += work.surfaces.colour[channel, unsigned(edge * len(SAMPLES) + sample)]
            work.pixels[channel, pixel] = total * f32(1 / (len(SAMPLES) + 1))


@inlined
def store_pixels(work: Record, left: int, top: int, image: NDArray[np.uint8]) -> None:
    """Copy the pixels into an image whose rows are flat."""
    for pixel in range(TILE * STRIDE):
        red, green, blue = get(work.pixels, pixel)
        work.bytes[3 * pixel] = np.int32(red + f32(0.5))
        work.bytes[3 * pixel + 1] = np.int32(green + f32(0.5))
        work.bytes[3 * pixel + 2] = np.int32(blue + f32(0.5))
    for row in range(TILE):
        line = image[unsigned(top + row), 3 * left : 3 * (left + TILE)]
        for byte in range(len(line)):
            line[byte] = work.bytes[3 * STRIDE * row + byte]
