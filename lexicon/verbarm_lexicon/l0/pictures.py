"""The pictures of the L0 task, and what the learner sees in them."""

from collections.abc import Sequence
from itertools import permutations
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..spatial.features import boundary, perceive
from ..spatial.outlines import Floats, Movie, SpatialError, outline

MAX_FIGURES = 12
RIM = 64  # Points round a figure.
HARMONICS = range(2, 7)  # Of its radius: 2 for something long, 3 for three corners, and so on.


class Figure(NamedTuple):
    """One thing in a picture, which is a sequence of them."""

    outline: ArrayLike  # (corners, 2), with y up.
    shade: float = 0.5  # From 0, black, to 1, white.


class Seen(NamedTuple):
    """A picture's cells. Pairs are in the order of `pairs`."""

    looks: Floats  # (figures, 1, features): shade, size and form.
    pairs: list[tuple[int, int]]
    relations: Floats  # (pairs, 1, features): Regier's cells.


def figures_of(picture: Sequence[Figure]) -> list[Figure]:
    """A picture's figures, checked."""
    try:
        figures = [Figure(*figure) for figure in picture]
    except TypeError:
        raise SpatialError("A picture is a list of Figure(outline, shade).") from None
    if not 2 <= len(figures) <= MAX_FIGURES:
        raise SpatialError(f"A picture has 2 to {MAX_FIGURES} figures, not {len(figures)}.")
    for corners, shade in figures:
        if not (isinstance(shade, Real) and 0 <= float(shade) <= 1):
            raise SpatialError(f"A shade is a number from 0 to 1, not {shade!r:.60}.")
        outline(corners, "figure")
        if np.ndim(corners) != 2:
            raise SpatialError("A figure in a picture has one outline (corners, 2), and does not move.")
    return figures


def see(picture: Sequence[Figure]) -> Seen:
    """Look at each figure, and at each against each other."""
    figures = figures_of(picture)
    looks = np.array([[_look(figure)] for figure in figures], np.float32)
    # With as many corners each, all the pairs are perceived at once.
    corners = [np.asarray(figure.outline) for figure in figures]
    most = max(map(len, corners))
    padded = [each[np.minimum(np.arange(most), len(each) - 1)] for each in corners]
    pairs = list(permutations(range(len(figures)), 2))
    return Seen(looks, pairs, np.array(perceive([Movie(padded[a], padded[b]) for a, b in pairs])))


def _look(figure: Figure) -> list[float]:
    rim = boundary(np.asarray(figure.outline, float) @ [1, 1j], RIM)
    spectrum = np.abs(np.fft.rfft(np.abs(rim - rim.mean())))
    return [figure.shade, np.log(spectrum[0] / RIM), *np.sqrt(spectrum[HARMONICS] / spectrum[0])]
