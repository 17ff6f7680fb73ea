"""Bodies as the spatial model sees them: convex silhouettes, from one side in 2D and from three in 3D.

Axes here are the seated arm's: to its right, up, and away from it.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from verbarm_lexicon.spatial import Movie
from verbarm_lexicon.spatial.outlines import key_frames
from verbarm_sim.recording import Recording
from verbarm_sim.rotations import Array, matrix, plain
from verbarm_sim.scene import Solid
from verbarm_sim.shapes import Shape

FROM_WORLD = np.array([[0, -1, 0], [0, 0, 1], [1, 0, 0]])
VIEWS = {2: [[0, 1]], 3: [[0, 1], [2, 1], [0, 2]]}  # The axes seen from the seat, the side and above.
CORNERS = 16  # Of a silhouette. A circle's is then within 2% of its radius.
_ANGLES = 2 * np.pi * np.arange(CORNERS) / CORNERS + 1e-3  # Off the axes, where two corners would tie.
RING = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], -1)
_SPHERE = np.vstack(
    [np.c_[RING * np.cos(rise), np.full(CORNERS, np.sin(rise))] for rise in np.arange(-4, 5) * np.pi / 8]
)
_CUBE = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)


def silhouettes(points: Array) -> Array:
    """The outlines (views, CORNERS, 2) round a body's points (points, 2 or 3)."""
    flat = points[:, VIEWS[points.shape[1]]].swapaxes(0, 1)
    return np.take_along_axis(flat, (flat @ RING.T).argmax(1)[..., None], 1)


def points_of(solid: Solid) -> Array:
    """Points (N, 3) that span a solid where it stands, with its moving part."""
    points = [_points(shape) for shape in solid.shapes]
    if slider := solid.slider:
        shift = np.multiply(slider.axis, slider.start)
        points += [_points(shape) + shift for shape in slider.shapes + slider.handle]
    return np.asarray((np.vstack(points) @ matrix(solid.orientation).T + solid.position) @ FROM_WORLD.T)


def movie_of(frames: Sequence[tuple[Solid, Solid]]) -> Movie:
    """The movie of a trajector and a landmark that stand like this in turn."""
    trajector, landmark = (
        [silhouettes(points_of(each)) for each in role] for role in zip(*frames, strict=True)
    )
    return Movie(trajector, landmark)


def frames_of(recording: Recording, trajector: int, landmark: int) -> list[tuple[Solid, Solid]]:
    """Two of a recording's solids at the ticks worth looking at. The table is number -1."""
    places = np.pad(recording.object_poses[..., :3], ((0, 0), (0, 1), (0, 0)))
    slid = np.pad(recording.object_joints, ((0, 0), (0, 1)))[:, [trajector, landmark]]
    width = np.ptp(points_of(recording.scene.solids[trajector]), axis=0).max()
    ticks = key_frames(np.hstack([places[:, trajector] - places[:, landmark], slid]), width)
    return [(solid_at(recording, trajector, tick), solid_at(recording, landmark, tick)) for tick in ticks]


def solid_at(recording: Recording, number: int, tick: int) -> Solid:
    """One of a recording's solids as it stood at a tick."""
    solid = recording.scene.solids[number]
    if number == -1:
        return solid
    pose = recording.object_poses[tick, number]
    slider = solid.slider and replace(solid.slider, start=float(recording.object_joints[tick, number]))
    return replace(solid, position=plain(pose[:3]), orientation=plain(pose[3:]), slider=slider)


@lru_cache(maxsize=256)
def _points(shape: Shape) -> Array:
    half = np.array(shape.size) / 2
    if shape.mesh:
        local = shape.mesh.vertices
    elif shape.kind == "box":
        local = _CUBE * half
    elif shape.kind == "cylinder":
        local = np.vstack([np.c_[RING, np.full(CORNERS, end)] for end in (-1, 1)]) * half
    else:  # A sphere is a capsule with no straight part.
        local = _SPHERE * half[0] + np.sign(_SPHERE) * [0, 0, half[2] - half[0]]
    return np.asarray(local @ matrix(shape.orientation).T + shape.position)
