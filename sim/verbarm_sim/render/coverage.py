"""Which parts may cover which cells of a grid: the picture's tiles, or the scene as the sun sees it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.render.compiled import clamp, inlined, unsigned
from verbarm_sim.rotations import Array

Mask = NDArray[np.bool_]

_NEAR = 1e-4  # m. What is nearer to the eye's plane than this has no place in the picture.
_SLACK = 0.01  # Cells, for rounding.
_CORNERS, _EDGES = 8, 12


class Grid(NamedTuple):
    """Cells, and the boxes that overlap them."""

    projection: Array  # (3, 4): from the world to (column, row, 1) × depth.
    covered: Mask  # (rows, columns, boxes)
    stale: Mask  # (rows, columns): where a box has come or gone.
    spans: NDArray[np.int32]  # (boxes, rows, 2): a box's first column, and the one after its last.
    points: Array  # Room for a box's projected corners, and for where its edges are cut off.


def empty_grid(rows: int, columns: int, boxes: int) -> Grid:
    """A grid that no box has been placed in, and that is all stale."""
    return Grid(
        np.zeros((3, 4)),
        np.zeros((rows, columns, boxes), bool),
        np.ones((rows, columns), bool),
        np.zeros((boxes, rows, 2), np.int32),
        np.zeros((_CORNERS + _EDGES, 3)),
    )


@inlined
def _fill(grid: Grid, number: int, covered: bool) -> None:
    for row in range(len(grid.stale)):
        for column in range(unsigned(grid.spans[number, row, 0]), unsigned(grid.spans[number, row, 1])):
            grid.covered[row, column, unsigned(number)], grid.stale[row, column] = covered, True


@inlined
def _include_line(spans: NDArray[np.int32], columns: int, start: Array, end: Array) -> None:
    """Widen each row's span to hold a line between two projected points."""
    x, y = start[0] / start[2], start[1] / start[2]
    end_x, end_y = end[0] / end[2], end[1] / end[2]
    top, bottom, slope = min(y, end_y), max(y, end_y), (end_x - x) / (end_y - y) if end_y != y else 0.0
    rows = float(len(spans))
    for row in range(
        unsigned(clamp(top - _SLACK, 0.0, rows)), unsigned(clamp(bottom + _SLACK + 1, 0.0, rows))
    ):
        low, high = max(top, row - _SLACK), min(bottom, row + 1 + _SLACK)
        one = x + slope * (min(max(y, low), high) - y)
        other = end_x + slope * (min(max(end_y, low), high) - end_y)
        spans[row, 0] = min(spans[row, 0], max(min(one, other) - _SLACK, 0.0))
        spans[row, 1] = max(spans[row, 1], min(max(one, other) + _SLACK + 1, columns))


@inlined
def place(grid: Grid, number: int, box: Array) -> None:
    """Move a box to new corners (8, 3), ordered as by `parts.corners`."""
    _fill(grid, number, False)
    spans, points, columns = grid.spans[number], grid.points, grid.stale.shape[1]
    for row in range(len(spans)):
        spans[row, 0], spans[row, 1] = columns, 0
    for corner in range(_CORNERS):
        for axis in range(3):
            way = grid.projection[axis]
            points[corner, axis] = (
                way[0] * box[corner, 0] + way[1] * box[corner, 1] + way[2] * box[corner, 2] + way[3]
            )
    cut = _CORNERS
    for corner in range(_CORNERS):
        for axis in range(3):
            other = corner ^ (1 << axis)
            start, end = points[corner], points[other]
            if start[2] >= _NEAR and end[2] >= _NEAR and corner < other:
                _include_line(spans, columns, start, end)
            elif start[2] >= _NEAR > end[2]:  # It passes beside the eye, and is cut off there.
                share = (start[2] - _NEAR) / (start[2] - end[2])
                for each in range(3):
                    points[cut, each] = start[each] + share * (end[each] - start[each])
                _include_line(spans, columns, start, points[cut])
                for earlier in range(_CORNERS, cut):
                    _include_line(spans, columns, points[earlier], points[cut])
                cut += 1
    _fill(grid, number, True)
