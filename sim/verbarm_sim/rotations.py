"""Rotation matrices and quaternions, over any leading axes.

scipy has all of this, but importing it takes longer than the rest of `verbarm do` together.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.floating[Any]]
Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]

X, Y, Z = np.eye(3)
IDENTITY: Quaternion = (0.0, 0.0, 0.0, 1.0)

_CROSS = np.cross(np.eye(3)[:, None], np.eye(3)).transpose(0, 2, 1).reshape(3, 9)


def length(vectors: ArrayLike) -> Array:
    """Euclidean lengths along the last axis."""
    array = np.asarray(vectors)
    lengths: Array = np.sqrt(np.einsum("...i,...i", array, array))
    return lengths


def unit(vectors: ArrayLike) -> Array:
    """The vectors scaled to length one; a zero vector stays zero."""
    return np.asarray(np.asarray(vectors) / np.maximum(length(vectors), 1e-12)[..., None])


def cross_matrix(vectors: ArrayLike) -> Array:
    """The matrices K for which K @ w is vector × w."""
    flat = np.asarray(vectors, float) @ _CROSS
    return np.asarray(flat.reshape(*flat.shape[:-1], 3, 3))


def about(axis: ArrayLike, angle: ArrayLike) -> Array:
    """Right-handed rotations by `angle` about the unit vector `axis` (Rodrigues' formula)."""
    cross, angles = cross_matrix(axis), np.asarray(angle)[..., None, None]
    rotations: Array = np.eye(3) + np.sin(angles) * cross + (1 - np.cos(angles)) * (cross @ cross)
    return rotations


def matrix(quaternion: ArrayLike) -> Array:
    """The rotation matrices of unit quaternions."""
    parts = np.asarray(quaternion, float)
    cross = cross_matrix(parts[..., :3])
    return np.asarray(np.eye(3) + 2 * (parts[..., 3, None, None] * cross + cross @ cross))


def quaternion(rotation: ArrayLike) -> Array:
    """The unit quaternions of rotation matrices, with w ≥ 0."""
    r = np.asarray(rotation, float)
    trace = np.trace(r, axis1=-2, axis2=-1)
    outer = np.empty((*r.shape[:-2], 4, 4))  # Four times q qᵀ: its largest row is the best conditioned.
    outer[..., :3, :3] = r + r.swapaxes(-1, -2) + (1 - trace)[..., None, None] * np.eye(3)
    outer[..., 3, :3] = outer[..., :3, 3] = (r - r.swapaxes(-1, -2))[..., [2, 0, 1], [1, 2, 0]]
    outer[..., 3, 3] = 1 + trace
    largest = np.diagonal(outer, axis1=-2, axis2=-1).argmax(-1)[..., None, None]
    rows = unit(np.take_along_axis(outer, largest, -2)[..., 0, :])
    return np.where(rows[..., 3:] < 0, -rows, rows)


def rotation_vector(rotation: ArrayLike) -> Array:
    """Axis times angle, with the angle between 0 and π."""
    parts = quaternion(rotation)
    return unit(parts[..., :3]) * 2 * np.atan2(length(parts[..., :3]), parts[..., 3])[..., None]


def turn(rotation: Array, vectors: ArrayLike) -> Array:
    """Each vector rotated by its own matrix."""
    return np.asarray((rotation @ np.asarray(vectors)[..., None])[..., 0])


def plain(values: ArrayLike) -> Any:
    """A tuple of Python floats, for frozen data and JSON."""
    return tuple(np.asarray(values, float).tolist())
