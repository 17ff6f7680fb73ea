"""The fixed, lower part of Regier's network: orientation cells and centre-surround feature maps.

Nothing here knows a term or a language. Lengths are in radii of the smaller object, so size and place do
not matter.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from .outlines import Floats, Movie, Points

BOUNDARY_POINTS = 16  # Evenly spread along an outline. Its corners are looked at too.
REFERENCES = np.exp(2j * np.pi * np.arange(8) / 8)  # The orientations that cells prefer; one is upright.
TUNING = 2.0  # Of an orientation cell, which falls to half about 50° from its reference.
CENTRE = 0.15  # radii: the blur of a receptive field's centre.
SURROUNDS = np.array([0.06, 0.3, 1.2, 5.0], np.float32)  # radii: from a touch to the far field.
ATTENTION = 0.3  # radii. Points this much farther than the nearest count 1/e in the proximal orientation.
PAIRS_AT_ONCE = 100_000  # Of a point and an edge. More would not stay in the processor's cache.
TINY = 1e-6
PER_VIEW = 2 * len(REFERENCES) + 2 * (3 + 2 * len(SURROUNDS)) + 5


def perceive(movies: Sequence[Movie]) -> list[Floats]:
    """Each movie's cell activities (frames, views × PER_VIEW)."""
    alike = defaultdict(list)
    for number, movie in enumerate(movies):
        alike[movie.trajector.shape, movie.landmark.shape].append(number)
    seen: dict[int, Floats] = {}
    for ((frames, views, ours), (*_, theirs)), numbers in alike.items():
        step = 1 + PAIRS_AT_ONCE // (frames * views * (ours + BOUNDARY_POINTS) * theirs)
        for start in range(0, len(numbers), step):
            batch = numbers[start : start + step]
            cells = _cells(
                np.stack([movies[i].trajector for i in batch]), np.stack([movies[i].landmark for i in batch])
            )
            seen.update(zip(batch, cells.reshape(len(batch), frames, -1), strict=True))
    return [seen[number] for number in range(len(movies))]


def boundary(corners: Points, count: int = BOUNDARY_POINTS) -> Points:
    """Points (..., count) at even steps round polygons (..., corners)."""
    edges = np.roll(corners, -1, -1) - corners
    lengths = np.abs(edges)
    ends = lengths.cumsum(-1)
    along = ends[..., -1:] * (np.arange(count) + 0.5) / count
    edge = (along[..., None] > ends[..., None, :]).sum(-1)
    start, way, end, length = (np.take_along_axis(each, edge, -1) for each in (corners, edges, ends, lengths))
    return np.asarray(start + way * (1 - (end - along) / length))


def _cells(trajector: Points, landmark: Points) -> Floats:
    """Activities (..., views, PER_VIEW) for outlines (..., views, corners)."""
    rims = [boundary(trajector), boundary(landmark)]
    centres = [rim.mean(-1, keepdims=True) for rim in rims]
    spokes = [rim - centre for rim, centre in zip(rims, centres, strict=True)]
    radii = [np.abs(each).mean(-1, keepdims=True) for each in spokes]
    unit = np.minimum(*(radius.max(-2, keepdims=True) for radius in radii))
    figure, ground, figure_rim, ground_rim = (
        ((each - centres[1]) / unit).astype(np.complex64) for each in (trajector, landmark, *rims)
    )
    out, outward = _from_outline(np.concatenate([figure_rim, figure], -1), ground)
    back, backward = _from_outline(np.concatenate([ground_rim, ground], -1), figure)
    gaps = np.abs(np.concatenate([out, back], -1))
    attention = np.exp((gaps.min(-1, keepdims=True) - gaps) / ATTENTION)
    proximal = (attention * np.concatenate([outward, -backward], -1)).sum(-1, keepdims=True)
    between = (centres[0] - centres[1]) / unit
    # Doubling the angles makes an axis of a direction. The length tells how elongated the object is.
    axes = [(each**2).sum(-1, keepdims=True) / (np.abs(each) ** 2).sum(-1, keepdims=True) for each in spokes]
    return np.concatenate(
        [
            _oriented(proximal / (np.abs(proximal) + TINY)),
            _oriented(between / np.hypot(np.abs(between), CENTRE)),
            *_feature_map(out),
            *_feature_map(back),
            *(part for axis in axes for part in (axis.real, axis.imag)),
            np.tanh(np.log(radii[0] / radii[1]) / 2),
        ],
        -1,
        dtype=np.float32,
    )


def _oriented(direction: Points) -> Floats:
    return np.asarray(np.exp(TUNING * ((direction * REFERENCES.conj()).real - 1)))


def _feature_map(distances: Floats) -> list[Floats]:
    """Head nodes over cells that sit on one object's boundary and look at the other's interior.

    A circular field's response to an edge depends only on how far off the edge is, so no pixels are needed.
    """
    centre = (1 - np.tanh(distances / CENTRE))[..., None] / 2
    surround = np.exp(-np.abs(distances)[..., None] / SURROUNDS)
    cells = np.concatenate([centre, surround], -1)
    return [cells.max(-2), cells[..., :BOUNDARY_POINTS, :].mean(-2), centre.min(-2)]


def _from_outline(points: Points, corners: Points) -> tuple[Floats, Points]:
    """How far outside a polygon each point is, negative inside, and which way is outward there."""
    edges = (np.roll(corners, -1, -1) - corners)[..., None, :]
    offsets = points[..., None] - corners[..., None, :]
    products = offsets * edges.conj()
    normals = offsets - edges * np.clip(products.real / (np.abs(edges) ** 2 + TINY**2), 0, 1)
    nearest = np.take_along_axis(normals, np.abs(normals).argmin(-1)[..., None], -1)[..., 0]
    over = offsets.imag >= 0
    crossings = (over != np.roll(over, -1, -1)) & ((products.imag > 0) == over)
    sign = np.where(crossings.sum(-1) % 2, np.float32(-1), np.float32(1))
    return sign * np.abs(nearest), sign * nearest / (np.abs(nearest) + SURROUNDS[0])
