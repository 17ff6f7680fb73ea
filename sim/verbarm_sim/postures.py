"""For each posture, the ways in which the hand could be put on an object, worked out from its geometry."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product

import numpy as np

from verbarm_sim import hand
from verbarm_sim.appearance import WIDEST_WRAP
from verbarm_sim.hulls import Hull
from verbarm_sim.rotations import Array, X, Y, Z, about, cross_matrix, length, turn, unit
from verbarm_xschemas import SynergyFailure

PRESHAPE_CLEARANCE = 0.016  # m. Less, and the fingertips clip the object on the way in.
WIDEST_GRASP = 0.085  # m


@dataclass(frozen=True)
class Intent:
    """What the hand will do once it is on the object. Vectors are in the world's frame."""

    heading: Array  # The way that an open hand will press.
    travel: Array  # How far the hand will then move.
    turn: Array  # Or the rotation vector through which it will pivot.
    offset: Array  # Where an open hand lands, from the middle of the surface.
    standoff: float  # m from the surface at which an open hand ends its reach.

    @cached_property
    def rubbing(self) -> bool:
        """Whether the hand will travel over the object, and not take it along."""
        return bool(self.offset.any() and not self.turn.any())


@dataclass(frozen=True)
class Opposition:
    """A grip between thumb and fingertips, in the hand's frame."""

    digits: tuple[str, ...]
    centre: Array
    axis: Array  # From the thumb to the fingers.
    width: float


@dataclass(frozen=True)
class Options:
    """Poses of one hand shape on the object. Arrays have a row for each pose."""

    fingers: hand.Fingers
    rotations: Array
    wrists: Array
    costs: Array
    retreats: Array  # From the pose on the object to the pose at which the reach ends.
    entries: Array  # The way that the hand is travelling as the reach ends.
    presses: Array  # Into the surface; zero for a grip.
    opposition: Opposition | None = None
    turns: Array | None = None  # The pivot that comes closest to the intended one with this grip.


def _options(fingers: hand.Fingers, opposition: Opposition | None = None, **arrays: Array) -> Options:
    """Options from arrays whose leading axes broadcast against each other."""
    trailing = {name: {"rotations": 2, "costs": 0}.get(name, 1) for name in arrays}
    grid = np.broadcast_shapes(*(each.shape[: each.ndim - trailing[name]] for name, each in arrays.items()))
    tails = {name: (3,) * count for name, count in trailing.items()}
    rows = {
        name: np.broadcast_to(each, grid + tails[name]).reshape(-1, *tails[name])
        for name, each in arrays.items()
    }
    return Options(fingers, opposition=opposition, **rows)


def _frame(x: Array, z: Array) -> Array:
    """The rotations that have these x and z axes."""
    x, z = np.broadcast_arrays(x, z)
    return np.stack([x, turn(cross_matrix(z), x), z], -1)


def _around(axis: Array, count: int) -> Array:
    """Unit vectors at right angles to `axis`, evenly spaced."""
    first = unit(cross_matrix(axis) @ (Z if abs(axis[2]) < 0.9 else Y))
    return about(axis, np.arange(count) * 2 * np.pi / count) @ first


def along_surface(vector: Array, normals: Array) -> Array:
    """The part of a vector that lies in the surfaces with these normals."""
    return np.asarray(vector - normals * (normals @ vector)[..., None])


def _surface(hull: Hull, intent: Intent, heights: tuple[float, ...]) -> tuple[Array, Array, Array]:
    """Points (N, 3) where a push along the heading meets the object, the way in there, and their costs.

    `heights` are shares of the way from the centre of mass to the top. The lowest is best, since it tips the
    object least. Higher ones leave a big hand room above the table.
    """
    top = hull.extent(Z)
    shares = np.array(heights if abs(intent.heading[2]) < 0.5 else [0.0])
    points, normals = hull.entry(hull.centre + np.outer(shares * top, Z), intent.heading)
    met = ~np.isnan(points[:, 0])
    if not met.any():
        raise SynergyFailure("no surface to touch")
    points, normals, shares = points[met], normals[met], shares[met]
    return points + along_surface(intent.offset, normals[0]), -normals[0], 1.2 * (shares - shares[0]) ** 2


@dataclass(frozen=True)
class Pad:
    """A part of the flat hand to press with."""

    bend: float  # Of the knuckles.
    along: float  # m from the knuckles to the middle of the contact; negative is on the palm.
    cost: float
    back: bool = False  # The backs of the fingers, for the side that a right palm cannot face.


PALM_PADS = (Pad(0.0, -0.03, 0.0), Pad(0.0, 0.02, 0.3), Pad(-0.42, 0.0, 0.3), Pad(-0.42, 0.045, 0.6))
FINGER_PADS = (
    Pad(0.5, 0.06, 0.8),
    Pad(1.0, 0.07, 0.9),
    Pad(0.0, 0.02, 2.5, back=True),
    Pad(0.9, 0.065, 4.5, back=True),
)
PLATFORM_PADS = (Pad(0.0, 0.0, 0.0), Pad(0.0, 0.015, 0.3))
PAD_SHIFTS = np.array([0.0, -0.025, 0.025])  # m across the hand.
PLATFORM_ENTRY = np.array(
    [-0.18, 0.0, 0.025]
)  # From under the object, back out until the fingertips clear it.


def _flat(
    pad: Pad, points: Array, inward: Array, directions: Array, shifts: Array
) -> tuple[Array, Array, Array]:
    """Finger directions (R, 1, 1, 3), rotations and wrists (R, S, N, 3) that lay a pad on each point."""
    tilt = about(Y, pad.bend)
    facing = -1 if pad.back else 1
    contacts = np.array([hand.KNUCKLES["index"][0], 0.0, -0.003]) + tilt @ (pad.along, 0, -0.009 * facing)
    directions = directions[:, None, None]
    rotations = _frame(directions, -inward * facing) @ tilt.T
    return directions, rotations, points - turn(rotations, (contacts + np.outer(shifts, Y))[:, None])


def palm(hull: Hull, intent: Intent) -> Iterator[Options]:
    """The flat hand against the surface that faces the heading."""
    points, inward, costs = _surface(hull, intent, (0.0, 0.4, 0.8))
    rolling = length(intent.turn) > 0  # What rolls would catch in the grooves between the fingers.
    shifts = PAD_SHIFTS[: 1 if abs(inward[2]) > 0.5 else None]
    axle = unit(intent.turn) * (hull.extent(unit(intent.turn)) > WIDEST_WRAP)  # It would catch the wrist.
    for pad in PALM_PADS[:1] if rolling else PALM_PADS + FINGER_PADS:
        directions, rotations, wrists = _flat(pad, points, inward, _around(inward, 18), shifts)
        yield _options(
            hand.flat(pad.bend),
            rotations=rotations,
            wrists=wrists,
            costs=pad.cost + costs + 20 * np.abs(shifts)[:, None] + 12 * (directions @ axle) ** 4,
            retreats=-intent.heading * intent.standoff,
            entries=unit(directions + inward),
            presses=inward,
        )


def platform(hull: Hull, intent: Intent) -> Iterator[Options]:
    """The upturned palm, slid in under the centre of mass."""
    underside = hull.entry(hull.centre[None], Z)[0]
    for pad in PLATFORM_PADS:
        directions, rotations, wrists = _flat(pad, underside, Z, hull.side_normals(), PAD_SHIFTS[:1])
        yield _options(
            hand.flat(0.0),
            rotations=rotations,
            wrists=wrists,
            costs=np.array(pad.cost),
            retreats=rotations @ PLATFORM_ENTRY,
            entries=directions,
            presses=Z,
        )


_POINTING = (
    about(Z, np.linspace(-1.2, 1.8, 11))[:, None, None]
    @ about(Y, np.array([-0.3, 0.0, 0.3, 0.6, 0.9]))[:, None]
    @ about(X, np.array([-0.4, 0.2, 0.8, 1.4]))
).reshape(-1, 1, 3, 3)
HOOKED = (*hand.POINTING[:3], 0.7, 0.6, *hand.POINTING[5:])


def index(hull: Hull, intent: Intent) -> Iterator[Options]:
    """The tip of the index finger on the surface, pointing into it as nearly as is comfortable."""
    points, inward, costs = _surface(hull, intent, (-0.3, 0.0, 0.5) if intent.travel.any() else (0.0, 0.5))
    for fingers, cost in ((hand.POINTING, 0.0), (HOOKED, 1.0)):
        tip, pointing = hand.fingertip(fingers, "index")
        directions = _POINTING @ pointing
        yield _options(
            fingers,
            rotations=_POINTING,
            wrists=points - inward * hand.RADII["index"] - _POINTING @ tip,
            costs=cost + costs + 2.5 * (1 - directions @ intent.heading),
            retreats=-intent.heading * intent.standoff,
            entries=unit(directions + inward),
            presses=inward,
        )


GRIP_ROLLS = np.array([-1.1, -0.8, -0.5, -0.25, 0.0, 0.25, 0.5, 0.8, 1.1])  # About the line of the grip.
GRIP_SKEWS = np.array([0.0, -0.3, 0.3])  # From square to the faces; well within the friction cone.
AWKWARD_SKEWS = np.array([-0.5, 0.5])  # At its edge.
GRIP_PITCHES = (0.1, 0.35, 0.6, 0.85)
GRIP_DEPTH = 0.04  # m below an object's top that the fingertips reach before the palm meets it.
LOWEST_FINGERTIP = 0.015  # m above what the object stands on.
_RAISED_FINGERS = hand.shape((0, 0, 0), (0.0, 0.0), (-0.1, 0.3), (-0.25, 0.25), (-0.35, 0.2))
SPARE_FINGERS = hand.shape((0, 0, 0), (0.0, 0.0), (0.1, 0.45), (0.05, 0.35), (-0.05, 0.25))


def _awkward(turn: Array) -> bool:
    """Whether it tips the object away or toward, for which the hand must point sideways as far as it can."""
    return bool(abs(turn[1]) > abs(turn[0]))


def _grip_lines(hull: Hull, turn: Array) -> Iterator[tuple[Array, Array, Array, float]]:
    """Level lines through the object that fingertips could squeeze along: axes, middles, costs, and a width.

    They pass over its centre of mass if they can, and else through its pieces.
    """
    axes = hull.side_normals()
    skews = GRIP_SKEWS[: 1 if len(axes) > 8 else None]
    if _awkward(turn):
        skews = np.append(skews, AWKWARD_SKEWS if len(axes) <= 8 else GRIP_SKEWS[1:] / 2)
    axes, skews = (about(Z, skews)[:, None] @ axes[..., None]).reshape(-1, 3), np.repeat(skews, len(axes))
    strain = 2 * np.abs(skews)
    if turn[:2].any():  # It will be turned over about the line of the grip.
        aligned = np.abs(axes @ unit(turn))
        axes, strain = axes[aligned > 0.7], (strain + 4 * (1 - aligned))[aligned > 0.7]
    bottom, top = hull.centre[2] - hull.extent(-Z), hull.centre[2] + hull.extent(Z)
    low = max(hull.centre[2] - 0.002, max(bottom, 0) + LOWEST_FINGERTIP)
    points = [(*hull.centre[:2], min(low, top - 0.002))]
    if top - low > GRIP_DEPTH:
        points.append((*hull.centre[:2], top - 0.7 * GRIP_DEPTH))
    if len(hull.shapes) > 1:
        largest = sorted(hull.shapes, key=lambda shape: -math.prod(shape.size))[:3]
        pieces = [hull.centre + hull.rotation @ shape.position for shape in largest]
        points += [(x, y, max(z, max(bottom, 0) + LOWEST_FINGERTIP)) for x, y, z in pieces]
    for point in np.array(points):
        (near, near_face), (far, far_face) = hull.entry(point, axes), hull.entry(point, -axes)
        widths = np.ceil(length(far - near) / 0.004) * 0.004
        squareness = np.minimum(-(near_face * axes).sum(-1), (far_face * axes).sum(-1))
        costs = (
            strain
            + 12 * np.maximum(0, 0.95 - squareness)
            + 10 * widths
            + 60 * length((point - hull.centre)[:2])
        )
        usable = widths <= WIDEST_GRASP
        if usable.any():
            usable &= np.abs(widths - widths[usable][costs[usable].argmin()]) <= 0.012
            yield axes[usable], (near + far)[usable] / 2, costs[usable], float(widths[usable].max())


def grip_line(digits: tuple[str, ...], pitch: float) -> tuple[Array, Array]:
    """In the hand's frame, the middle of a grip between these digits, and the way from thumb to fingers."""
    across = sum(hand.KNUCKLES[digit][1] for digit in digits[1:]) / len(digits[1:])
    return np.array([0.092, across, -0.069]), np.array([math.cos(pitch), 0.0, math.sin(pitch)])


def _fingertip_grip(digits: tuple[str, ...], hull: Hull, intent: Intent) -> Iterator[Options]:
    """The thumb and fingertips on opposite sides."""
    spare, tipping = SPARE_FINGERS, intent.turn[:2].any()
    if tipping:  # The hand will roll onto its edge, where the lower fingers would meet the table.
        digits, spare = digits[:3], _RAISED_FINGERS
    lines = list(_grip_lines(hull, intent.turn))
    if not lines:
        raise SynergyFailure("too large to grip")
    for (axes, middles, costs, width), pitch in product(lines, GRIP_PITCHES):
        tilt = about(Y, pitch)
        grip = Opposition(digits, *grip_line(digits, pitch), width)
        rotations = _frame(axes[:, None], Z) @ about(X, GRIP_ROLLS) @ tilt
        nearest = axes * np.sign(axes @ intent.turn)[:, None] * length(intent.turn)
        yield _options(
            hand.opposition(spare, digits, grip.centre, grip.axis, width / 2 + PRESHAPE_CLEARANCE),
            grip,
            rotations=rotations,
            wrists=middles[:, None] - rotations @ grip.centre,
            costs=costs[:, None] + 0.8 * GRIP_ROLLS**2,
            retreats=np.zeros(3),
            entries=rotations @ -tilt[2],
            presses=np.zeros(3),
            turns=nearest[:, None] if tipping else intent.turn,
        )


WRAP_GAP = 0.011  # m at which the palm stops short, lest it knock over what is seen a little off.
WRAP_ENTRY = unit([0.45, 0.0, -0.9])  # In the hand's frame: between the thumb and the fingers.


def wrap(hull: Hull, intent: Intent) -> Iterator[Options]:
    """The fingers curled round an upright handle."""
    axes = _around(Z, 20)
    radii = length(hull.entry(hull.centre, axes)[0] - hull.centre)
    if not np.nanmin(radii, initial=math.inf) * 2 <= WIDEST_WRAP:
        raise SynergyFailure("too large to grip")
    rotations = _frame(axes, turn(cross_matrix(axes), Z))[:, None]
    rises = np.array([0.0, 0.02])
    skews = np.append(0.0, AWKWARD_SKEWS if _awkward(intent.turn) else [])[:, None, None]
    holds = np.array([0.082, 0.0, -hand.SKIN - WRAP_GAP]) - np.outer(radii, Z)
    yield _options(
        hand.WRAP_OPEN,
        rotations=rotations,
        wrists=hull.centre + np.outer(rises, Z) - turn(rotations, holds[:, None]),
        costs=10 * rises + 2 * np.abs(skews),
        retreats=np.zeros(3),
        entries=rotations @ WRAP_ENTRY,
        presses=np.zeros(3),
        turns=about(Z, skews) @ intent.turn,
    )


OPPOSING = {"grasp": ("thumb", "index", "middle", "ring"), "pinch": ("thumb", "index")}
POSTURES: dict[str, Callable[[Hull, Intent], Iterator[Options]]] = {
    **{posture: partial(_fingertip_grip, digits) for posture, digits in OPPOSING.items()},
    "wrap": wrap,
    "palm": palm,
    "platform": platform,
    "index": index,
}
GRIPS = ("grasp", "pinch", "wrap")
