"""Drawing the picture a tile at a time, with shadows and anti-aliasing.

A tile casts one ray through each corner of each pixel. Where a pixel's corners agree it is their mean,
and where they do not it casts four more. No tile reads another, so any may be redrawn alone.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.render.compiled import (
    Record,
    along,
    clamp,
    compiled,
    entry_point,
    f32,
    get,
    inlined,
    normalised,
    put,
    rows,
    transformed,
    vector,
)
from verbarm_sim.render.coverage import Mask
from verbarm_sim.render.materials import PLAIN
from verbarm_sim.render.parts import Parts
from verbarm_sim.render.rays import FAR, NO_PART, PACKET, RAYS, intersect
from verbarm_sim.render.shading import SURFACES, TO_SUN, find_surface, light, paint_pattern
from verbarm_sim.rotations import X, unit

Image = NDArray[np.uint8]  # (height, width, 3)

TILE = 15  # Pixels a side, so that their corners fill a packet.
EDGE_CONTRAST = 14.0  # Of 255. Corners that differ by less show no steps without more rays.
SAMPLES = ((0.375, 0.125), (0.875, 0.375), (0.625, 0.875), (0.125, 0.625))  # A rotated grid within a pixel.
SHADOW_BIAS = f32(2e-4)  # m. Sun rays start this far off the surface, or rounding lets it shade itself.

# The sun looks at the scene through a grid, which tells each sun ray what might be in its way.
SUN_CELLS = 96  # A side.
SUN_CELL = 0.028  # m. The grid spans the table, the person and their shadows; beyond it all is lit.
_ACROSS = unit(np.cross(TO_SUN, X))
TO_SUN_GRID = np.array([_ACROSS, np.cross(TO_SUN, _ACROSS), np.zeros(3)], np.float32) / np.float32(SUN_CELL)
SUN_GRID_ORIGIN = np.array([SUN_CELLS / 2, SUN_CELLS / 2, 1], np.float32)

WORKSPACE = np.dtype(
    [
        ("eye", "f4", 3),
        ("to_direction", "f4", (3, 3)),  # From (column, row, 1).
        ("column", "f4", PACKET),  # Where each ray crosses the picture.
        ("row", "f4", PACKET),
        ("rays", RAYS),
        ("sun_rays", RAYS),
        ("sun_cell", "i4", PACKET),
        ("surfaces", SURFACES),
        ("pixels", "f4", (3, PACKET)),  # Each pixel of the tile, at the index of its top left corner.
        ("contrast", "f4", PACKET),
        ("edges", "i4", PACKET),  # The pixels that need more rays.
    ]
)
# The sun cells that hold what a tile shows: a shadow that changes elsewhere cannot change the tile.
FOOTPRINT = np.dtype([("count", "i4"), ("cells", "i2", PACKET * (1 + len(SAMPLES)))])


class Candidates(NamedTuple):
    """Which parts are worth testing."""

    by_tile: Mask  # (tile rows, tile columns, parts)
    by_sun_cell: Mask  # (sun cells, parts)
    casters: Mask  # (parts): room to gather those that may shade one packet.


@compiled
def _aim(work: Record, count: int) -> None:
    rays, eye, to_direction = work.rays, vector(work.eye), rows(work.to_direction)
    for ray in range(count):
        put(rays.origin, ray, eye)
        put(
            rays.direction,
            ray,
            normalised(transformed(to_direction, (work.column[ray], work.row[ray], f32(1)))),
        )
        rays.distance[ray], rays.part[ray] = FAR, NO_PART


@inlined
def _sun_index(coordinate: float) -> int:
    return int(np.int32(clamp(coordinate + f32(SUN_CELLS / 2), f32(0), f32(SUN_CELLS - 1))))


@compiled
def _aim_at_sun(work: Record, count: int) -> None:
    rays, sun_rays, to_grid = work.rays, work.sun_rays, rows(TO_SUN_GRID)
    for ray in range(count):
        hit = along(get(rays.origin, ray), get(rays.direction, ray), rays.distance[ray])
        put(sun_rays.origin, ray, along(hit, get(work.surfaces.normal, ray), SHADOW_BIAS))
        put(sun_rays.direction, ray, TO_SUN)
        sun_rays.distance[ray], sun_rays.part[ray] = FAR, NO_PART
        column, row, _ = transformed(to_grid, hit)
        work.sun_cell[ray] = _sun_index(row) * SUN_CELLS + _sun_index(column)


@compiled
def _gather_casters(work: Record, count: int, candidates: Candidates, footprint: Record) -> None:
    """Find the parts that may shade a packet, and add its sun cells to the tile's footprint."""
    casters, first = candidates.casters, footprint.count
    for number in range(len(casters)):
        casters[number] = False
    for ray in range(count):
        cell = work.sun_cell[ray]
        if ray > 0 and cell == work.sun_cell[ray - 1]:
            continue
        for known in range(first, footprint.count):
            if footprint.cells[known] == cell:
                break
        else:
            footprint.cells[footprint.count] = cell
            footprint.count += 1
            for number in range(len(casters)):
                casters[number] |= candidates.by_sun_cell[cell, number]


@compiled
def _trace(
    work: Record, count: int, parts: Parts, in_tile: Mask, candidates: Candidates, footprint: Record
) -> None:
    """Find the colours at the first `count` of the workspace's columns and rows."""
    _aim(work, count)
    for number in range(len(parts)):
        if in_tile[number] and intersect(work.rays, count, parts[number], number):
            find_surface(work.rays, count, parts[number], number, work.surfaces)
    for number in range(len(parts)):
        if in_tile[number] and parts[number].pattern != PLAIN:
            paint_pattern(work.rays, count, parts[number], number, work.surfaces)
    _aim_at_sun(work, count)
    _gather_casters(work, count, candidates, footprint)
    for number in range(len(parts)):
        if candidates.casters[number]:
            intersect(work.sun_rays, count, parts[number], number)
    light(work.rays, count, work.sun_rays, work.surfaces)


@compiled
def _average_corners(work: Record) -> int:
    """Set each pixel to the mean of its corners. List the pixels on edges, and tell how many there are."""
    seen, stride = work.surfaces.colour, TILE + 1
    for pixel in range(TILE * stride - 1):
        contrast = f32(0)
        for channel in range(3):
            a, b = seen[channel, pixel], seen[channel, pixel + 1]
            c, d = seen[channel, pixel + stride], seen[channel, pixel + stride + 1]
            work.pixels[channel, pixel] = (a + b + c + d) * f32(0.25)
            contrast = max(contrast, max(a, b, c, d) - min(a, b, c, d))
        work.contrast[pixel] = contrast
    edges = 0
    for row in range(TILE):
        for pixel in range(row * stride, row * stride + TILE):
            work.edges[edges] = pixel
            edges += work.contrast[pixel] > f32(EDGE_CONTRAST)
    return edges


@compiled
def _draw_tile(
    work: Record, left: int, top: int, parts: Parts, in_tile: Mask, candidates: Candidates, footprint: Record
) -> None:
    """Leave a tile's colours in the workspace's pixels."""
    stride, samples = TILE + 1, len(SAMPLES)
    footprint.count = 0
    for corner in range(PACKET):
        work.column[corner], work.row[corner] = left + corner % stride, top + corner // stride
    _trace(work, np.int64(PACKET), parts, in_tile, candidates, footprint)
    edges = _average_corners(work)
    for first in range(0, edges, PACKET // samples):
        batch = min(edges - first, PACKET // samples)
        for edge in range(batch):
            pixel = work.edges[first + edge]
            for sample in range(samples):
                work.column[edge * samples + sample] = left + pixel % stride + SAMPLES[sample][0]
                work.row[edge * samples + sample] = top + pixel // stride + SAMPLES[sample][1]
        _trace(work, batch * samples, parts, in_tile, candidates, footprint)
        for edge in range(batch):
            pixel = work.edges[first + edge]
            for channel in range(3):
                total = work.pixels[channel, pixel]
                for sample in range(samples):
                    total += work.surfaces.colour[channel, edge * samples + sample]
                work.pixels[channel, pixel] = total / f32(samples + 1)


@entry_point
def draw_tiles(
    image: Image,
    work: Record,
    parts: Parts,
    candidates: Candidates,
    footprints: NDArray[np.void],
    stale_tiles: Mask,
    stale_sun_cells: Mask,
) -> None:
    """Redraw the tiles that are stale, or that show anything in a stale sun cell."""
    height, width, _ = image.shape
    for tile_row in range(footprints.shape[0]):
        for tile_column in range(footprints.shape[1]):
            footprint, stale = footprints[tile_row, tile_column], stale_tiles[tile_row, tile_column]
            for known in range(footprint.count):
                stale |= stale_sun_cells[footprint.cells[known]]
            if not stale:
                continue
            left, top = tile_column * TILE, tile_row * TILE
            _draw_tile(
                work, left, top, parts, candidates.by_tile[tile_row, tile_column], candidates, footprint
            )
            for row in range(min(TILE, height - top)):
                pixels = image[top + row, left:]
                for column in range(min(TILE, width - left)):
                    for channel in range(3):
                        pixels[column, channel] = work.pixels[channel, row * (TILE + 1) + column] + f32(0.5)
