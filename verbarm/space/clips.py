"""Random clips of one convex body moving about another: flat ones like Regier's, or solid ones.

A clip is drawn without regard to any term. Axes are right, up and, in 3D, away.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.spatial import ConvexHull

from verbarm.space.viewing import RING, VIEWS, silhouettes
from verbarm_lexicon.spatial import Movie
from verbarm_lexicon.spatial.outlines import FRAMES
from verbarm_sim.rotations import Array

UP = 1
PATHS = {"still": 0.6, "straight": 0.16, "across": 0.06, "carried": 0.08, "arc": 0.1}
PLACES = {"inside": 0.15, "touching": 0.3, "apart": 0.55}
GAPS = (0.15, 14.0)  # Radii of the smaller body, between bodies that are apart.
SLACK = 0.02  # Radii by which bodies that touch may miss or overlap, as they do in the simulator.


@dataclass(frozen=True, eq=False)
class Body:
    """A convex body about its own middle."""

    points: Array
    normals: Array  # Of its faces.

    @cached_property
    def half(self) -> Array:
        """Half its extent along each axis."""
        return np.asarray(np.ptp(self.points, axis=0) / 2)

    def reach(self, directions: Array) -> Array:
        """How far it extends along each direction."""
        return np.asarray((directions @ self.points.T).max(1))


@dataclass(frozen=True, eq=False)
class Pair:
    """A trajector, and a landmark that stands at the origin."""

    trajector: Body
    landmark: Body

    @cached_property
    def radius(self) -> float:
        """Of the smaller body."""
        return float(min(self.trajector.half.max(), self.landmark.half.max()))

    @cached_property
    def planes(self) -> tuple[Array, Array]:
        """Normals and offsets. The bodies overlap when the trajector's middle is behind every plane."""
        axes = np.eye(len(self.landmark.half))
        normals = np.vstack([self.landmark.normals, -self.trajector.normals, axes, -axes])
        return normals, self.landmark.reach(normals) + self.trajector.reach(-normals)

    def movie(self, track: Array) -> Movie:
        """What the model is shown when the trajector's middle follows a track (frames, axes)."""
        shifts = track[:, VIEWS[track.shape[1]]][:, :, None]
        return Movie(silhouettes(self.trajector.points) + shifts, silhouettes(self.landmark.points)[None])


def body_round(points: Array) -> Body:
    """The convex hull of some points, moved to the origin."""
    hull = ConvexHull(points)
    middle = (points.min(0) + points.max(0)) / 2
    return Body(points[hull.vertices] - middle, np.unique(hull.equations[:, :-1].round(6), axis=0))


def random_clip(rng: np.random.Generator, dimensions: int) -> tuple[Pair, Array]:
    """Two bodies, and the track (frames, axes) of the trajector's middle."""
    trajector, landmark = _body(rng, dimensions, 1.0), _body(rng, dimensions, _spread(rng, 0.7, 7))
    chance = rng.random()
    if chance < 0.1:  # Two of a kind.
        landmark = trajector
    elif chance < 0.17:  # A table top or a wall.
        half = np.array([_spread(rng, 6, 45) for _ in range(dimensions)])
        half[UP if rng.random() < 0.7 else 0] = rng.uniform(0.4, 2)
        landmark = Body(_forms(dimensions)[0].points * half, _forms(dimensions)[0].normals)
    pair = Pair(landmark, trajector) if rng.random() < 0.12 else Pair(trajector, landmark)
    return pair, _track(rng, pair)


def _track(rng: np.random.Generator, pair: Pair) -> Array:
    path, end = _pick(rng, PATHS), random_place(rng, pair)
    if path == "still":
        return end[None]
    start, both = random_place(rng, pair), pair.landmark.half + pair.trajector.half
    if path == "arc":
        plane = [0, len(end) - 1 if rng.random() < 0.75 else UP]
        angles = rng.uniform(0, 2 * np.pi) + np.linspace(0, rng.choice([-1, 1]) * rng.uniform(1, 7.5), FRAMES)
        track = np.tile(rng.uniform(-0.6, 0.6, len(end)) * pair.landmark.half, (FRAMES, 1))
        radii = both[plane] * 1.42 + pair.radius * rng.uniform(0, 3, 2)
        track[:, plane] = np.stack([np.cos(angles), np.sin(angles)], -1) * radii
        return track
    stops = [start, end]
    if path == "across":
        stops = [start, rng.uniform(-0.5, 0.5, len(end)) * pair.landmark.half, end]
    elif path == "carried":
        stops = [start, start.copy(), end.copy(), end]
        stops[1][UP] = stops[2][UP] = max(start[UP], end[UP], both[UP]) + pair.radius * rng.uniform(0.5, 4)
    travelled = np.append(0, np.linalg.norm(np.diff(stops, axis=0), axis=1).cumsum())
    evenly = np.linspace(0, travelled[-1], FRAMES)
    return np.stack([np.interp(evenly, travelled, axis) for axis in np.transpose(stops)], -1)


def random_place(rng: np.random.Generator, pair: Pair) -> Array:
    """Somewhere for the trajector's middle: inside the landmark, touching it, or apart."""
    ours, theirs = pair.trajector.half, pair.landmark.half
    place, dimensions = _pick(rng, PLACES), len(ours)
    origin = (
        rng.dirichlet(np.full(len(pair.landmark.points), 1 / len(pair.landmark.points)))
        @ pair.landmark.points
    )
    origin *= 0.85
    if place == "inside" and (ours < theirs).all():
        return np.asarray(origin)
    way, chance = rng.normal(size=dimensions), rng.random()
    if chance < 0.35:  # Straight up or down from some part of the landmark.
        way = np.eye(dimensions)[UP] * (1 if chance < 0.24 else -1)
    elif chance < 0.35 + 0.2 * (dimensions - 1):  # Standing on the same floor.
        origin[UP], way[UP] = ours[UP] - theirs[UP], 0
    gap = pair.radius * (rng.uniform(-SLACK, SLACK) if place == "touching" else _spread(rng, *GAPS))
    normals, offsets = pair.planes
    closing = normals @ way
    ahead = closing > 1e-9
    return np.asarray(origin + way * ((offsets + gap - normals @ origin)[ahead] / closing[ahead]).min())


def _body(rng: np.random.Generator, dimensions: int, size: float) -> Body:
    forms = _forms(dimensions)
    form = forms[0 if rng.random() < 0.4 else rng.integers(len(forms))]
    half = size * (np.ones(dimensions) if rng.random() < 0.35 else np.exp(rng.uniform(-1.2, 0.4, dimensions)))
    turn = np.eye(dimensions)
    if rng.random() < 0.2 * (dimensions - 1):  # A flat body tilts, and a solid one turns on the spot.
        angle = rng.uniform(0, 2 * np.pi)
        turn[np.ix_([0, -1], [0, -1])] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
    points, normals = form.points * half @ turn, form.normals / half @ turn
    return Body(
        points - (points.min(0) + points.max(0)) / 2, normals / np.linalg.norm(normals, axis=1)[:, None]
    )


@cache
def _forms(dimensions: int) -> list[Body]:
    """A square, a circle, a triangle and a trapezium, or prisms of them and a ball. The box is first."""
    square = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])
    flat = [square, RING, np.array([[-1.0, -1], [1, -1], [0, 1]]), np.array([[-0.4, -1], *square[1:]])]
    if dimensions == 2:
        return [body_round(points) for points in flat]
    prisms = [np.vstack([np.c_[points, np.full(len(points), end)] for end in (-1, 1)]) for points in flat]
    ball = np.vstack(
        [np.insert(RING[::2] * np.cos(up), UP, np.sin(up), 1) for up in np.arange(-2, 3) * np.pi / 4]
    )
    return [body_round(points) for points in (*prisms, prisms[1][:, [0, 2, 1]], prisms[3][:, ::-1], ball)]


def _pick(rng: np.random.Generator, shares: dict[str, float]) -> str:
    return list(shares)[np.searchsorted(np.cumsum(list(shares.values()))[:-1], rng.random())]


def _spread(rng: np.random.Generator, least: float, most: float) -> float:
    return float(least * (most / least) ** rng.random())
