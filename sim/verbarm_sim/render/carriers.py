"""Carriers: the tree of moving frames that parts are fixed to."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.render.compiled import (
    Record,
    along,
    entry_point,
    inlined,
    rows,
    transformed,
    vector,
)
from verbarm_sim.render.parts import Parts
from verbarm_sim.rotations import IDENTITY, Array, Quaternion, Vector

# Poses are rounded, so that a trunk or an object that only trembles in the solver is not redrawn.
# A step moves a surface by a quarter of a pixel or less in the usual shot.
ANGLE_STEP = 4e-4  # rad
POSE_STEP = 1e-4  # m, or units of a quaternion

HINGED, FREE, SLIDING, FIXED = range(4)
WORLD = -1
CARRIER = np.dtype(
    [
        ("joint", "i8"),
        ("number", "i8"),  # Of its joint angle or its object, in a state.
        ("parent", "i8"),
        ("origin", "f8", 3),  # In its parent's frame.
        ("axis", "f8", 3),
        ("orientation", "f8", 4),  # Of one that is fixed.
    ]
)


class Carrier(NamedTuple):
    """One row of CARRIER."""

    joint: int
    number: int = 0
    parent: int = WORLD
    origin: Vector = (0.0, 0.0, 0.0)
    axis: Vector = (0.0, 0.0, 0.0)
    orientation: Quaternion = IDENTITY


@inlined
def _rounded(value: float, step: float) -> float:
    return float(np.rint(value / step) * step)


@inlined
def _in_parent(carrier: Record, angles: Array, poses: Array, travels: Array) -> tuple[Vector, Quaternion]:
    """A carrier's position and orientation in its parent's frame."""
    origin, axis, number = vector(carrier.origin), vector(carrier.axis), carrier.number
    if carrier.joint == HINGED:
        half = _rounded(angles[number], ANGLE_STEP) / 2
        sine = math.sin(half)
        return origin, (axis[0] * sine, axis[1] * sine, axis[2] * sine, math.cos(half))
    if carrier.joint == FREE:
        pose = poses[number]
        for each in range(7):
            pose[each] = _rounded(pose[each], POSE_STEP)
        return vector(pose), (pose[3], pose[4], pose[5], pose[6])
    if carrier.joint == SLIDING:
        origin = along(origin, axis, _rounded(travels[number], POSE_STEP))
    return origin, (
        carrier.orientation[0],
        carrier.orientation[1],
        carrier.orientation[2],
        carrier.orientation[3],
    )


@entry_point
def place_parts(
    carriers: NDArray[np.void],
    local: Parts,
    angles: Array,
    poses: Array,
    travels: Array,
    frames: Array,
    parts: Parts,
) -> None:
    """Fill in the carriers' zeroed `frames`, and the `parts` in the world. `poses` is rounded in place.

    `Skeleton.frames` is made for many poses at once. For one, it takes half as long as a small picture.
    """
    for number in range(len(carriers)):
        position, (x, y, z, w) = _in_parent(carriers[number], angles, poses, travels)
        two = 2 / max(x * x + y * y + z * z + w * w, 1e-12)
        columns = (
            (1 - two * (y * y + z * z), two * (x * y + z * w), two * (x * z - y * w)),
            (two * (x * y - z * w), 1 - two * (x * x + z * z), two * (y * z + x * w)),
            (two * (x * z + y * w), two * (y * z - x * w), 1 - two * (x * x + y * y)),
            position,
        )
        frame, parent = frames[number], carriers[number].parent
        for column in range(4):
            value = columns[column]
            if parent != WORLD:
                value = _carried(frames[parent], value, 1.0 if column == 3 else 0.0)
            frame[0, column], frame[1, column], frame[2, column] = value
        frame[3, 3] = 1
    for number in range(len(parts)):
        parts[number] = local[number]
        placed, frame = parts[number], frames[local[number].carrier]
        _carry(frame, placed.centre, 1.0)
        for axis in range(3):
            _carry(frame, placed.to_local[axis], 0.0)
        for corner in range(8):
            _carry(frame, placed.corners[corner], 1.0)


@inlined
def _carried(frame: Array, value: Vector, shift: float) -> Vector:
    """A point, if `shift` is 1, or a direction, if it is 0, as seen from outside its frame."""
    return along(transformed(rows(frame), value), (frame[0, 3], frame[1, 3], frame[2, 3]), shift)


@inlined
def _carry(frame: Array, values: Array, shift: float) -> None:
    values[0], values[1], values[2] = _carried(
        frame, (np.float64(values[0]), np.float64(values[1]), np.float64(values[2])), shift
    )
