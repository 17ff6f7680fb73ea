"""Which parts may shade a tile, and which tiles a moved shadow may have changed."""

import numpy as np

from verbarm_sim.render.compiled import (
    Record,
    along,
    clamp,
    constant,
    dot,
    f32,
    get,
    inlined,
    normalised,
    put,
    unsigned,
)
from verbarm_sim.render.coverage import Grid
from verbarm_sim.render.lists import Lists, append, top_of
from verbarm_sim.render.parts import MESH, Parts
from verbarm_sim.render.rays import FAR, NO_PART, PACKET, whole_vectors
from verbarm_sim.render.shading import TO_SUN
from verbarm_sim.rotations import X, unit

# m. Heights are compared as whole numbers: the least of many floats is found one at a time.
HEIGHT_STEP = 1e-4
SHADOW_BIAS = f32(2e-4)  # m. Sun rays start this far off the surface, or rounding lets it shade itself.

# The sun looks at the scene through a grid, which tells each sun ray what might be in its way.
SUN_CELLS = 128  # A side.
SUN_CELL = 0.017  # m. The grid spans the table and the person; what lies beyond it casts no shadow.
_ACROSS = unit(np.cross(TO_SUN, X))
_SUN_AXES = np.array([_ACROSS, np.cross(TO_SUN, _ACROSS), np.zeros(3)]) / SUN_CELL
_MIDDLE = (0.55, -0.05, 0.0)
TO_SUN_GRID = np.column_stack([_SUN_AXES, (SUN_CELLS / 2, SUN_CELLS / 2, 1) - _SUN_AXES @ _MIDDLE])
_SUN_COLUMN, _SUN_ROW, _, _SUN_ORIGIN = map(constant, (*_SUN_AXES, TO_SUN_GRID[:, 3]))

# The sun cells that hold what a tile shows: a shadow that changes elsewhere cannot change the tile.
FOOTPRINT = np.dtype([("count", "u2"), ("cells", "u2", PACKET + 1)])
_NO_CELL = SUN_CELLS**2  # Of a ray that has hit nothing.


@inlined
def _sun_index(coordinate: float) -> int:
    return int(np.int32(clamp(coordinate, f32(0), f32(SUN_CELLS - 1))))


@inlined
def face_the_sun(work: Record, count: int) -> float:
    """Finish the normals, lift the points off their surfaces, and find their sun cells. Tell the lowest."""
    surfaces, steps = work.surfaces, np.int32(2**30)
    for ray in range(whole_vectors(count)):
        normal, hit = normalised(get(surfaces.normal, ray)), work.rays.part[ray] != NO_PART
        point = along(get(surfaces.point, ray), normal, SHADOW_BIAS)
        put(surfaces.normal, ray, normal)
        put(surfaces.point, ray, point)
        column, row = dot(_SUN_COLUMN, point) + _SUN_ORIGIN[0], dot(_SUN_ROW, point) + _SUN_ORIGIN[1]
        work.sun_cell[ray] = _sun_index(row) * SUN_CELLS + _sun_index(column) if hit else _NO_CELL
        steps = min(steps, np.int32(np.floor((point[2] if hit else FAR) * f32(1 / HEIGHT_STEP))))
    return float(steps * HEIGHT_STEP)


@inlined
def find_footprint(work: Record, footprint: Record) -> None:
    """List the sun cells of a whole packet's hits."""
    count, work.listed[_NO_CELL] = unsigned(0), True
    for ray in range(PACKET):
        cell = work.sun_cell[ray]
        if not work.listed[cell]:
            work.listed[cell], footprint.cells[count] = True, cell
            count = unsigned(count + 1)
    for known in range(count):
        work.listed[footprint.cells[known]] = False
    footprint.count = count


@inlined
def choose_shading(parts: Parts, by_sun: Grid, footprint: Record, lowest: float, lists: Lists) -> None:
    """List the parts that lie over a footprint. A convex one seen alone cannot shade the tile."""
    marks, seen, shading = lists.marks, lists.seen, lists.shading
    for number in range(len(marks)):
        marks[number] = False
    for known in range(footprint.count):
        cell = footprint.cells[known]
        in_cell = by_sun.covered[unsigned(cell // SUN_CELLS), unsigned(cell % SUN_CELLS)]
        for number in range(len(marks)):
            marks[number] |= in_cell[number]
    if seen[0] == 1 and parts[seen[1]].kind != MESH:
        marks[seen[1]] = False
    shading[0] = 0
    for number in range(len(marks)):
        if marks[number]:
            append(shading, number, top_of(parts[number]) > lowest)


@inlined
def in_stale_cell(footprint: Record, by_sun: Grid) -> bool:
    """Whether a shadow may have changed over a footprint."""
    for known in range(footprint.count):
        cell = footprint.cells[known]
        if by_sun.stale[unsigned(cell // SUN_CELLS), unsigned(cell % SUN_CELLS)]:
            return True
    return False
