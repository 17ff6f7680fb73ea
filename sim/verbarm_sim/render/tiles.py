"""Drawing the picture a tile at a time, with shadows and anti-aliasing.

A tile casts one ray through each corner of each pixel. Where a pixel's corners agree it is their mean,
and where they do not it casts four more. No tile reads another, so any may be redrawn alone.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.render.compiled import (
    Record,
    along,
    clamp,
    compiled,
    constant,
    dot,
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
from verbarm_sim.render.parts import MESH, Parts
from verbarm_sim.render.rasters import Rasters, add_mesh_surface, meet_mesh, shade_by_mesh
from verbarm_sim.render.rays import FAR, NO_PART, PACKET, RAYS, intersect
from verbarm_sim.render.shading import (
    SURFACES,
    TO_SUN,
    add_surface,
    clear_surfaces,
    hit_point,
    light,
    paint_pattern,
)
from verbarm_sim.rotations import Array, X, unit

Image = NDArray[np.uint8]  # (height, width, 3)

TILE = 15  # Pixels a side, so that their corners fill a packet.
STRIDE = TILE + 1
EDGE_CONTRAST = 14.0  # Of 255. Corners that differ by less show no steps without more rays.
SAMPLES = ((0.375, 0.125), (0.875, 0.375), (0.625, 0.875), (0.125, 0.625))  # A rotated grid within a pixel.
VECTOR = 8  # Rays traced at once. Tracing a few spare ones is quicker than finishing one at a time.
FARTHEST = 3.0  # m. The depth of whatever is further, or of nothing.
HEIGHT_STEP = 1e-4  # m
SHADOW_BIAS = f32(2e-4)  # m. Sun rays start this far off the surface, or rounding lets it shade itself.

# The sun looks at the scene through a grid, which tells each sun ray what might be in its way.
SUN_CELLS = 128  # A side.
SUN_CELL = 0.017  # m. The grid spans the table and the person; what lies beyond it casts no shadow.
_ACROSS = unit(np.cross(TO_SUN, X))
TO_SUN_GRID = np.array([_ACROSS, np.cross(TO_SUN, _ACROSS), np.zeros(3)], np.float32) / np.float32(SUN_CELL)
_MIDDLE = (0.55, -0.05, 0.0)
SUN_GRID_ORIGIN = constant(np.array([SUN_CELLS / 2, SUN_CELLS / 2, 1]) - TO_SUN_GRID @ _MIDDLE)

WORKSPACE = np.dtype(
    [
        ("eye", "f4", 3),
        ("forward", "f4", 3),
        ("to_direction", "f4", (3, 3)),  # From (column, row, 1).
        ("column", "f4", PACKET),  # Where each ray crosses the picture.
        ("row", "f4", PACKET),
        ("rays", RAYS),
        ("sun_rays", RAYS),
        ("sample", "i8", PACKET),  # For a ray that stopped at a mesh, what it found in the raster.
        ("sun_cell", "i4", PACKET),
        ("surfaces", SURFACES),
        ("pixels", "f4", (3, PACKET)),  # Each pixel of the tile, at the index of its top left corner.
        ("contrast", "f4", PACKET),
        ("edges", "i4", PACKET),  # The pixels that need more rays.
        ("tiles_drawn", "i8"),
        ("last_tile", "i8", SUN_CELLS**2),  # The latest tile to show anything in each sun cell.
    ]
)
# The sun cells that hold what a tile shows: a shadow that changes elsewhere cannot change the tile.
FOOTPRINT = np.dtype([("count", "i4"), ("cells", "i2", PACKET)])


class Layers(NamedTuple):
    """What is drawn. A layer that is not wanted has no rows; the last two are wanted together."""

    pixels: Image
    depth: NDArray[np.float32]  # (height, width, 1), at the centre of each pixel.
    segmentation: NDArray[np.uint8]  # (height, width, 1), likewise.


class Candidates(NamedTuple):
    """Which parts are worth testing."""

    by_tile: Mask  # (tile rows, tile columns, parts)
    by_sun_cell: Mask  # (sun cells, parts)
    heights: Array  # (parts): a ray that stays above a part's top cannot hit it.
    seen: Mask  # (parts): room for those that show in the tile being drawn.
    shading: Mask  # (parts): and for those that shade it.
    spare: Mask  # (parts)
    concave: Mask  # (parts): those that can shade themselves.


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
    return int(np.int32(clamp(coordinate, f32(0), f32(SUN_CELLS - 1))))


@compiled
def _aim_at_sun(work: Record, count: int) -> None:
    rays, sun_rays, to_grid = work.rays, work.sun_rays, rows(TO_SUN_GRID)
    for ray in range(count):
        origin = along(hit_point(rays, ray), get(work.surfaces.normal, ray), SHADOW_BIAS)
        put(sun_rays.origin, ray, origin)
        put(sun_rays.direction, ray, TO_SUN)
        sun_rays.distance[ray], sun_rays.part[ray] = FAR, NO_PART
        column, row, _ = along(SUN_GRID_ORIGIN, transformed(to_grid, origin), f32(1))
        work.sun_cell[ray] = _sun_index(row) * SUN_CELLS + _sun_index(column)


@compiled
def _find_footprint(work: Record, footprint: Record) -> float:
    """List the sun cells of a whole packet's hits, and tell the height of the lowest hit."""
    work.tiles_drawn += 1
    tile, count, lowest = work.tiles_drawn, 0, FAR
    for ray in range(PACKET):
        cell = np.uint32(work.sun_cell[ray])
        if work.rays.part[ray] != NO_PART:
            lowest = min(lowest, work.sun_rays.origin[2, ray])
            if work.last_tile[cell] != tile:
                work.last_tile[cell], footprint.cells[count] = tile, cell
                count += 1
    footprint.count = count
    return lowest


@compiled
def _choose_shading(candidates: Candidates, footprint: Record, lowest: float) -> None:
    """Note the parts that lie over a footprint. A convex one seen alone cannot shade the tile."""
    shading, seen, parts_seen = candidates.shading, candidates.seen, 0
    for number in range(len(shading)):
        shading[number] = False
        parts_seen += seen[number]
    for cell in footprint.cells[: footprint.count]:
        in_cell = candidates.by_sun_cell[cell]
        for number in range(len(shading)):
            shading[number] |= in_cell[number]
    for number in range(len(shading)):
        shading[number] &= (candidates.heights[number] > lowest) & (
            (parts_seen > seen[number]) | candidates.concave[number]
        )


@compiled
def _lowest(rays: Record, count: int) -> float:
    """A height that no ray goes below before it stops."""
    steps = np.int32(0)  # Whole numbers, because the least of many floats is found only one at a time.
    for ray in range(count):
        drop = -rays.direction[2, ray] * rays.distance[ray]
        steps = max(steps, np.int32(drop * f32(1 / HEIGHT_STEP)))
    lowest: float = rays.origin[2, 0] - (steps + 1) * HEIGHT_STEP
    return lowest


@compiled
def _trace(
    work: Record, count: int, parts: Parts, rasters: Rasters, heights: Array, wanted: Mask, seen: Mask
) -> None:
    """Cast rays through the workspace's columns and rows, at some parts, and note which were hit."""
    _aim(work, count)
    lowest = -float(FAR)
    for number in range(len(parts)):
        within_reach = wanted[number] and heights[number] > lowest
        seen[number] = within_reach and (
            meet_mesh(work, count, number, rasters)
            if parts[number].kind == MESH
            else intersect(work.rays, count, parts[number], number)
        )
        if seen[number]:
            lowest = _lowest(work.rays, count)


@compiled
def _look(
    work: Record, count: int, parts: Parts, rasters: Rasters, heights: Array, wanted: Mask, seen: Mask
) -> None:
    """Trace rays, and find the surfaces where they stop."""
    _trace(work, count, parts, rasters, heights, wanted, seen)
    clear_surfaces(work.surfaces, count)
    for number in range(len(parts)):
        if seen[number]:
            if parts[number].kind == MESH:
                add_mesh_surface(work, count, parts[number], number, rasters)
            else:
                add_surface(work.rays, count, parts[number], number, work.surfaces)
            if parts[number].pattern != PLAIN:
                paint_pattern(work.rays, count, parts[number], number, work.surfaces)
    _aim_at_sun(work, count)


@compiled
def _shade(work: Record, count: int, parts: Parts, rasters: Rasters, wanted: Mask, shading: Mask) -> None:
    """Light the surfaces, under the shadows of some parts, and note which cast any."""
    for number in range(len(parts)):
        shading[number] = wanted[number] and (
            shade_by_mesh(work, count, number, rasters)
            if parts[number].kind == MESH
            else intersect(work.sun_rays, count, parts[number], number)
        )
    light(work.rays, count, work.sun_rays, work.surfaces)


@compiled
def _average_corners(work: Record) -> int:
    """Set each pixel to the mean of its corners. List the pixels on edges, and tell how many there are."""
    seen = work.surfaces.colour
    for pixel in range(TILE * STRIDE - 1):
        contrast = f32(0)
        for channel in range(3):
            a, b = seen[channel, pixel], seen[channel, pixel + 1]
            c, d = seen[channel, pixel + STRIDE], seen[channel, pixel + STRIDE + 1]
            work.pixels[channel, pixel] = (a + b + c + d) * f32(0.25)
            contrast = max(contrast, max(a, b, c, d) - min(a, b, c, d))
        work.contrast[pixel] = contrast
    edges = 0
    for row in range(TILE):
        for pixel in range(row * STRIDE, row * STRIDE + TILE):
            work.edges[edges] = pixel
            edges += work.contrast[pixel] > f32(EDGE_CONTRAST)
    return edges


@compiled
def _smooth_edges(
    work: Record, edges: int, left: int, top: int, parts: Parts, rasters: Rasters, candidates: Candidates
) -> None:
    """Cast more rays through the pixels on edges, at only those parts that the corners' rays found."""
    samples = len(SAMPLES)
    for first in range(0, edges, PACKET // samples):
        batch = work.edges[first : min(edges, first + PACKET // samples)]
        for edge, pixel in enumerate(batch):
            for sample in range(samples):
                work.column[edge * samples + sample] = left + pixel % STRIDE + SAMPLES[sample][0]
                work.row[edge * samples + sample] = top + pixel // STRIDE + SAMPLES[sample][1]
        count = math.ceil(len(batch) * samples / VECTOR) * VECTOR
        _look(work, count, parts, rasters, candidates.heights, candidates.seen, candidates.spare)
        _shade(work, count, parts, rasters, candidates.shading, candidates.spare)
        for edge, pixel in enumerate(batch):
            for channel in range(3):
                total = work.pixels[channel, pixel]
                for sample in range(samples):
                    total += work.surfaces.colour[channel, edge * samples + sample]
                work.pixels[channel, pixel] = total / f32(samples + 1)


@compiled
def _draw_tile(
    work: Record,
    left: int,
    top: int,
    parts: Parts,
    rasters: Rasters,
    in_tile: Mask,
    candidates: Candidates,
    footprint: Record,
) -> None:
    """Leave a tile's colours in the workspace's pixels."""
    for row in range(STRIDE):
        for column in range(STRIDE):
            work.column[row * STRIDE + column], work.row[row * STRIDE + column] = left + column, top + row
    _look(work, len(work.row), parts, rasters, candidates.heights, in_tile, candidates.seen)
    _choose_shading(candidates, footprint, _find_footprint(work, footprint))
    _shade(work, len(work.row), parts, rasters, candidates.shading, candidates.shading)
    _smooth_edges(work, _average_corners(work), left, top, parts, rasters, candidates)


@compiled
def _survey_tile(
    work: Record,
    left: int,
    top: int,
    parts: Parts,
    rasters: Rasters,
    in_tile: Mask,
    candidates: Candidates,
    layers: Layers,
) -> None:
    """Draw a tile's depth and segmentation."""
    for row in range(STRIDE):
        for column in range(STRIDE):
            work.column[row * STRIDE + column], work.row[row * STRIDE + column] = (
                left + column + 0.5,
                top + row + 0.5,
            )
    _trace(work, len(work.row), parts, rasters, candidates.heights, in_tile, candidates.spare)
    height, width, _ = layers.depth.shape
    for row in range(min(TILE, height - top)):
        for column in range(min(TILE, width - left)):
            ray = row * STRIDE + column
            depth = work.rays.distance[ray] * dot(vector(work.forward), get(work.rays.direction, ray))
            number = work.rays.part[ray]
            layers.depth[top + row, left + column, 0] = min(depth, FARTHEST)
            layers.segmentation[top + row, left + column, 0] = 0 if number == NO_PART else parts[number].owner


@entry_point
def draw_tiles(
    layers: Layers,
    work: Record,
    parts: Parts,
    rasters: Rasters,
    candidates: Candidates,
    footprints: NDArray[np.void],
    stale_tiles: Mask,
    stale_sun_cells: Mask,
) -> None:
    """Redraw the tiles that are stale, or that show anything in a stale sun cell."""
    image = layers.pixels
    height, width, _ = image.shape
    for tile_row in range(footprints.shape[0]):
        for tile_column in range(footprints.shape[1]):
            footprint, stale = footprints[tile_row, tile_column], stale_tiles[tile_row, tile_column]
            for known in range(footprint.count):
                stale |= stale_sun_cells[footprint.cells[known]]
            if not stale:
                continue
            left, top = tile_column * TILE, tile_row * TILE
            if len(layers.depth) and stale_tiles[tile_row, tile_column]:
                _survey_tile(
                    work,
                    left,
                    top,
                    parts,
                    rasters,
                    candidates.by_tile[tile_row, tile_column],
                    candidates,
                    layers,
                )
            if not height:
                continue
            _draw_tile(
                work,
                left,
                top,
                parts,
                rasters,
                candidates.by_tile[tile_row, tile_column],
                candidates,
                footprint,
            )
            for row in range(min(TILE, height - top)):
                pixels = image[top + row, left:]
                for column in range(min(TILE, width - left)):
                    for channel in range(3):
                        pixels[column, channel] = work.pixels[channel, row * STRIDE + column] + f32(0.5)
