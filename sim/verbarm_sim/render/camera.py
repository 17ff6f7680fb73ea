"""A pinhole camera."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

import numpy as np

from verbarm_sim.rotations import Array, Vector, X, Z, length, plain, unit

Size = tuple[int, int]  # Width and height in pixels.
DEFAULT_SIZE: Size = (640, 480)
LONGEST_SIDE = 8192  # Pixels.
FARTHEST_EYE = 20.0  # m from the person. More is surely centimetres or millimetres.


def check_size(size: Size) -> None:
    """Refuse what is not a width and a height in pixels."""
    if np.shape(size) != (2,) or not all(isinstance(n, Integral) and 0 < n <= LONGEST_SIDE for n in size):
        raise ValueError(
            f"A size is a positive width and height up to {LONGEST_SIDE}, such as (640, 480), not {size}."
        )


class Lens(NamedTuple):
    """A camera at any angle, for one size of picture."""

    projection: Array  # (3, 4): from a point in the world to (column, row, 1) × depth.
    rays: Array  # (3, 4): from (column, row, 1) to a direction that gains a metre of depth; then the eye.

    def carried(self, frame: Array) -> "Lens":
        """The lens as seen from outside a frame (4, 4) that it is fixed in."""
        rotation, position = frame[:3, :3], frame[:3, 3]
        projection, rays = self.projection.copy(), rotation @ self.rays
        projection[:, :3] = turned = self.projection[:, :3] @ rotation.T
        projection[:, 3] -= turned @ position
        rays[:, 3] += position
        return Lens(projection, rays)


@dataclass(frozen=True)
class Camera:
    """An upright camera at `eye` that looks at `at`, both in metres in the world's frame.

    `fov` is the vertical field of view in degrees. Looking straight down, +x is up in the picture.
    """

    eye: Vector
    at: Vector
    fov: float = 30.0

    def __post_init__(self) -> None:
        for name in ("eye", "at"):
            point = getattr(self, name)
            if np.shape(point) != (3,) or not np.isfinite(point).all():
                raise ValueError(f"A camera's `{name}` must be three finite numbers, not {point}.")
            object.__setattr__(self, name, plain(point))
        if length(self.eye) > FARTHEST_EYE:
            raise ValueError(f"A camera's `eye` is in metres, at most {FARTHEST_EYE:g} away, not {self.eye}.")
        if self.eye == self.at:
            raise ValueError(f"A camera's `eye` and `at` must differ, but both are {self.eye}.")
        if not 0 < self.fov < 180:
            raise ValueError(f"A camera's `fov` must be between 0 and 180 degrees, not {self.fov}.")

    @property
    def axes(self) -> Array:
        """The picture's right, down and forward in the world, as rows."""
        forward = unit(np.subtract(self.at, self.eye))
        right = unit(np.cross(forward, Z if length(forward[:2]) > 1e-6 else X))
        return np.array([right, np.cross(forward, right), forward])

    def projection(self, size: Size) -> Array:
        """The matrix that takes an offset from the eye to (column, row, 1) × depth.

        The picture's top left corner is (0, 0), so the centre of its first pixel is (0.5, 0.5).
        """
        width, height = size
        focal = height / 2 / math.tan(math.radians(self.fov) / 2)
        lens: Array = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
        return lens @ self.axes

    def lens(self, size: Size) -> Lens:
        """The camera, ready to take pictures of one size."""
        projection = self.projection(size)
        return Lens(
            np.column_stack([projection, -projection @ self.eye]),
            np.column_stack([np.linalg.inv(projection), self.eye]),
        )
