"""A pinhole camera."""

import math
from dataclasses import dataclass

import numpy as np

from verbarm_sim.rotations import Array, Vector, X, Z, length, plain, unit

Size = tuple[int, int]  # Width and height in pixels.
DEFAULT_SIZE: Size = (640, 480)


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
