"""Which parts may cover which cells of a grid: the picture's tiles, or the scene as the sun sees it."""

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.render.compiled import compiled, entry_point
from verbarm_sim.rotations import Array

Mask = NDArray[np.bool_]

_NEAR = 1e-3  # m. A corner nearer to the eye's plane than this has no useful place in the picture.
_SLACK = 0.01  # Cells, for rounding.
_BEYOND = 1e9


def coverage(boxes: Array, shape: tuple[int, int], wanted: Mask) -> Mask:
    """Whether each wanted box overlaps each cell (rows, columns, boxes).

    Boxes are corners (N, 8, 3) as (column, row, 1) × depth, ordered as by `parts.corners`.
    """
    covered = np.zeros((*shape, len(boxes)), bool)
    _mark(boxes[wanted], np.flatnonzero(wanted), covered)
    return covered


def any_coverage(boxes: Array, shape: tuple[int, int]) -> Mask:
    """Whether any box overlaps each cell (rows, columns)."""
    covered = np.zeros((*shape, 1), bool)
    _mark(boxes, np.zeros(len(boxes), int), covered)
    return covered[..., 0]


@compiled
def _span(box: Array, top: float, bottom: float) -> tuple[float, float]:
    """How far left and right a box's twelve edges reach, between two heights in the grid."""
    left, right = _BEYOND, -_BEYOND
    for start in range(8):
        for axis in (1, 2, 4):
            if start & axis:
                continue
            x0, y0 = box[start, 0] / box[start, 2], box[start, 1] / box[start, 2]
            x1, y1 = box[start + axis, 0] / box[start + axis, 2], box[start + axis, 1] / box[start + axis, 2]
            if max(y0, y1) >= top and min(y0, y1) <= bottom:
                slope = (x1 - x0) / (y1 - y0) if y1 != y0 else 0.0
                x0 += slope * (min(max(y0, top), bottom) - y0)
                x1 += slope * (min(max(y1, top), bottom) - y1)
                left, right = min(left, x0, x1), max(right, x0, x1)
    return left - _SLACK, right + _SLACK


@entry_point
def _mark(boxes: Array, layers: NDArray[np.int_], covered: Mask) -> None:
    rows, columns, _ = covered.shape
    for number in range(len(boxes)):
        box, behind, top, bottom = boxes[number], 0, _BEYOND, -_BEYOND
        for corner in range(8):
            behind += box[corner, 2] < _NEAR
            row = box[corner, 1] / max(box[corner, 2], _NEAR)
            top, bottom = min(top, row - _SLACK), max(bottom, row + _SLACK)
        if behind == 8:
            continue
        if behind:  # It passes beside the eye, so it could be anywhere in the picture.
            top, bottom = 0, rows
        for row in range(int(max(top, 0)), int(min(bottom + 1, rows))):
            left, right = (0.0, _BEYOND) if behind else _span(box, row - _SLACK, row + 1 + _SLACK)
            for column in range(int(max(left, 0)), int(min(right + 1, columns))):
                covered[row, column, layers[number]] = True
