"""What the model is shown: the outlines of a trajector and a landmark, frame by frame."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]
Points = NDArray[np.complexfloating]  # x + iy, with x to the right and y up.

FRAMES = 12  # Looked at in a movie. Enough to see each side of a landmark that is circled.
STILL = 0.05  # Of the trajector's width. A movie with less motion than this is one picture.
MAX_FRAMES, MAX_VIEWS, MAX_CORNERS = 100_000, 6, 256


class SpatialError(ValueError):
    """An outline, term, sentence or file that cannot be used. The message is one line."""


@dataclass(frozen=True, init=False, eq=False)
class Movie:
    """A trajector and a landmark, as closed polygons in any unit of length.

    Each is an array (corners, 2) if it stays still, (frames, corners, 2) if it moves, or
    (frames, views, corners, 2) if it is seen from several sides.
    """

    trajector: Points  # (1 or FRAMES, views, corners)
    landmark: Points

    def __init__(self, trajector: ArrayLike, landmark: ArrayLike) -> None:
        figure, ground = outline(trajector, "trajector"), outline(landmark, "landmark")
        if figure.shape[1] != ground.shape[1] or len({len(figure), len(ground)} - {1}) > 1:
            raise SpatialError(
                f"The trajector has (frames, views) {figure.shape[:2]}, but the landmark {ground.shape[:2]}."
            )
        shown = np.zeros(1, int)
        if len(figure) > 1 or len(ground) > 1:
            apart = figure.mean(-1) - ground.mean(-1)
            track = np.hstack([apart.real, apart.imag])
            shown = key_frames(track, 2 * np.abs(figure[0] - figure[0].mean(-1, keepdims=True)).max())
        for name, points in (("trajector", figure), ("landmark", ground)):
            object.__setattr__(self, name, points[np.minimum(shown, len(points) - 1)])

    @property
    def views(self) -> int:
        """From how many sides it is seen."""
        return int(self.trajector.shape[1])


def key_frames(track: Floats, width: float) -> NDArray[np.intp]:
    """The frames to look at, evenly spread along a track (frames, axes), so that pauses do not count."""
    if np.abs(track - track[-1]).max() < STILL * width:
        return np.array([len(track) - 1])
    if len(track) <= FRAMES:
        return np.linspace(0, len(track) - 1, FRAMES).round().astype(np.intp)
    travelled = np.append(0, np.linalg.norm(np.diff(track, axis=0), axis=1).cumsum())
    return np.append(
        np.searchsorted(travelled, np.arange(FRAMES - 1) * travelled[-1] / (FRAMES - 1)), len(track) - 1
    )


def outline(given: ArrayLike, role: str) -> Points:
    """Checked corners, as complex numbers (frames, views, corners)."""
    try:
        corners = np.asarray(given, float)
    except (TypeError, ValueError, OverflowError):
        raise SpatialError(f"The {role} must be numbers, with as many corners in every frame.") from None
    if not (2 <= corners.ndim <= 4 and corners.shape[-1] == 2 and corners.shape[-2] >= 3 and corners.size):
        raise SpatialError(f"The {role} needs three or more (x, y) corners, not the shape {corners.shape}.")
    corners = corners.reshape(len(corners) if corners.ndim > 2 else 1, -1, *corners.shape[-2:])
    if len(corners) > MAX_FRAMES or corners.shape[1] > MAX_VIEWS or corners.shape[2] > MAX_CORNERS:
        raise SpatialError(
            f"The {role} may have at most {MAX_FRAMES:,} frames, {MAX_VIEWS} views and {MAX_CORNERS} corners."
        )
    if not np.isfinite(corners).all():
        raise SpatialError(f"The {role} has a corner that is not a finite number.")
    points: Points = corners[..., 0] + 1j * corners[..., 1]
    if (points == points[..., :1]).all(-1).any():
        raise SpatialError(f"The {role} has no size: all its corners are at one point.")
    return points
