"""Drawing the picture a tile at a time. No tile reads another, so any may be redrawn alone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.render.compiled import (
    Record,
    dot,
    entry_point,
    f32,
    inlined,
    normalised,
    put,
    rows,
    spliced,
    transformed,
    unsigned,
    whole,
)
from verbarm_sim.render.coverage import Grid
from verbarm_sim.render.lists import List, Lists, append, list_marked, top_of
from verbarm_sim.render.materials import PLAIN
from verbarm_sim.render.parts import MESH, Parts
from verbarm_sim.render.pixels import (
    SAMPLES,
    STRIDE,
    TILE,
    aim_at_edges,
    average_corners,
    blend_edges,
    store_pixels,
)
from verbarm_sim.render.rasters import Rasters, add_mesh_surface, meet_mesh, shade_by_mesh
from verbarm_sim.render.rays import FAR, NO_PART, PACKET, RAYS, cast_shadow, intersect, whole_vectors
from verbarm_sim.render.shading import SURFACES, TO_SUN, add_surface, clear_surfaces, light, paint_pattern
from verbarm_sim.render.shadows import (
    HEIGHT_STEP,
    SUN_CELLS,
    choose_shading,
    face_the_sun,
    find_footprint,
    in_stale_cell,
)

Image = NDArray[np.uint8]  # (height, width, 3)

FARTHEST = 3.0  # m. The depth of whatever is further, or of nothing.
WORKSPACE = np.dtype(
    [
        ("column", "f4", PACKET),  # Where each ray crosses the picture.
        ("row", "f4", PACKET),
        ("rays", RAYS),
        ("sample", "i8", PACKET),  # For a ray that stopped at a mesh, what it found in the raster.
        ("sun_cell", "u4", PACKET),
        ("surfaces", SURFACES),
        ("pixels", "f4", (3, PACKET)),  # Each pixel of the tile, at the index of its top left corner.
        ("bytes", "u1", 3 * PACKET),  # The same, as an image holds them.
        ("contrast", "f4", PACKET),
        ("edges", "u4", PACKET),  # The pixels that need more rays.
        ("listed", "u1", SUN_CELLS**2 + 8),  # The sun cells that are in the footprint being found.
        ("lens", "f4", (3, 4)),  # As `Lens.rays`.
    ]
)


class Layers(NamedTuple):
    """What is drawn. A layer that is not wanted has no rows; the last two are wanted together."""

    pixels: NDArray[np.uint8]  # To `draw_tiles`, each row is flat.
    depth: NDArray[np.float32]  # (height, width, 1), at the centre of each pixel.
    segmentation: NDArray[np.uint8]  # (height, width, 1), likewise.


@inlined
def _spread(work: Record, left: float, top: float) -> None:
    """Put a packet's rays a pixel apart, from a point in the picture."""
    for ray in range(PACKET):
        work.column[ray], work.row[ray] = (
            f32(left) + f32(np.int32(ray % STRIDE)),
            f32(top) + f32(np.int32(ray // STRIDE)),
        )


@inlined
def _aim(work: Record, count: int) -> None:
    rays, to_direction = work.rays, rows(work.lens)
    for axis in range(3):
        rays.origin[axis] = work.lens[axis, 3]
    for ray in range(whole_vectors(count)):
        direction = transformed(to_direction, (work.column[ray], work.row[ray], f32(1)))
        put(rays.direction, ray, normalised(direction))
        rays.distance[ray], rays.part[ray] = FAR, NO_PART


@inlined
def _lowest(rays: Record, count: int) -> float:
    """A height that no ray goes below before it stops."""
    steps = np.int32(0)
    for ray in range(whole_vectors(count)):
        drop = -rays.direction[2, ray] * rays.distance[ray]
        steps = max(steps, np.int32(drop * f32(1 / HEIGHT_STEP)))
    lowest: float = rays.origin[2] - (steps + 1) * HEIGHT_STEP
    return lowest


@spliced
def _trace(work: Record, count: int, parts: Parts, rasters: Rasters, wanted: List, seen: List) -> None:
    """Cast rays through the workspace's columns and rows, at some parts, and list those that were hit."""
    _aim(work, count)
    lowest, seen[0] = -float(FAR), 0
    for place in range(wanted[0]):
        number = whole(wanted[place + 1])
        part = parts[number]
        if top_of(part) > lowest and (
            meet_mesh(work, count, number, rasters)
            if part.kind == MESH
            else intersect(work.rays, count, part, number)
        ):
            append(seen, number, True)
            if place + 1 < wanted[0]:
                lowest = _lowest(work.rays, count)


@spliced
def _find_surfaces(work: Record, count: int, parts: Parts, rasters: Rasters, seen: List) -> float:
    """Find the surfaces where the rays have stopped, and tell the height of the lowest."""
    clear_surfaces(work.rays, count, work.surfaces)
    for place in range(seen[0]):
        number = whole(seen[place + 1])
        part = parts[number]
        if part.kind == MESH:
            add_mesh_surface(work, count, part, number, rasters)
        else:
            add_surface(work.rays, count, part, number, work.surfaces)
        if part.pattern != PLAIN:
            paint_pattern(work.rays, count, part, number, work.surfaces)
    return face_the_sun(work, count)


@spliced
def _shade(work: Record, count: int, parts: Parts, rasters: Rasters, wanted: List, shading: List) -> None:
    """Light the surfaces, under the shadows of some parts, and list those that cast any."""
    candidates, shading[0] = wanted[0], 0
    for place in range(candidates):
        number = whole(wanted[place + 1])
        part = parts[number]
        shades = (
            shade_by_mesh(work, count, number, rasters)
            if part.kind == MESH
            else cast_shadow(work.surfaces, count, part, TO_SUN)
        )
        append(shading, number, shades)
    light(work.rays, count, work.surfaces)


@inlined
def _store_geometry(work: Record, left: int, top: int, parts: Parts, layers: Layers) -> None:
    rays, to_direction = work.rays, rows(work.lens)
    for ray in range(PACKET):
        per_metre = transformed(to_direction, (work.column[ray], work.row[ray], f32(1)))
        rays.distance[ray] = min(rays.distance[ray] / np.sqrt(dot(per_metre, per_metre)), f32(FARTHEST))
    for row in range(TILE):
        for column in range(TILE):
            ray, y, x = row * STRIDE + column, unsigned(top + row), unsigned(left + column)
            layers.depth[y, x, 0] = rays.distance[ray]
            layers.segmentation[y, x, 0] = (
                0 if rays.part[ray] == NO_PART else parts[unsigned(rays.part[ray])].owner
            )


@spliced
def _draw_tile(
    work: Record,
    left: int,
    top: int,
    parts: Parts,
    rasters: Rasters,
    by_sun: Grid,
    footprint: Record,
    lists: Lists,
) -> None:
    """Leave a tile's colours in the workspace's pixels, given the parts that may show in it as `spare`.

    The first packet goes through the corners. Later ones go through the pixels on edges, and are cast at
    only those parts that the first found.
    """
    _spread(work, float(left), float(top))
    count = whole(PACKET)
    first = last = edges = whole(0)
    while True:
        corners = last == 0
        seen = lists.seen if corners else lists.spare
        _trace(work, count, parts, rasters, lists.spare if corners else lists.seen, seen)
        lowest = _find_surfaces(work, count, parts, rasters, seen)
        if corners:
            find_footprint(work, footprint)
            choose_shading(parts, by_sun, footprint, lowest, lists)
        _shade(work, count, parts, rasters, lists.shading, lists.shading if corners else lists.spare)
        if corners:
            edges = average_corners(work)
        else:
            blend_edges(work, first, last)
        if last == edges:
            break
        first, last = last, min(last + PACKET // len(SAMPLES), edges)
        count = (last - first) * len(SAMPLES)
        aim_at_edges(work, left, top, first, last)


@entry_point
def draw_tiles(
    layers: Layers,
    work: Record,
    parts: Parts,
    rasters: Rasters,
    by_camera: Grid,
    by_sun: Grid,
    footprints: NDArray[np.void],
    lists: Lists,
) -> None:
    """Redraw the tiles that are stale, or that show anything in a stale sun cell. Layers hold whole tiles."""
    for tile_row in range(footprints.shape[0]):
        for tile_column in range(footprints.shape[1]):
            footprint, stale = footprints[tile_row, tile_column], by_camera.stale[tile_row, tile_column]
            if not (stale or in_stale_cell(footprint, by_sun)):
                continue
            left, top = tile_column * TILE, tile_row * TILE
            list_marked(by_camera.covered[tile_row, tile_column], lists.spare)
            if stale and len(layers.depth):
                _spread(work, left + 0.5, top + 0.5)
                _trace(work, whole(PACKET), parts, rasters, lists.spare, lists.seen)
                _store_geometry(work, left, top, parts, layers)
            if len(layers.pixels):
                _draw_tile(work, left, top, parts, rasters, by_sun, footprint, lists)
                store_pixels(work, left, top, layers.pixels)
