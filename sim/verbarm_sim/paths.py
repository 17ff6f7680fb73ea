"""Paths of the hand through space and time: minimum-jerk profiles, Fitts' law, and reaches that go round."""

import math
from dataclasses import dataclass

import numpy as np

from verbarm_sim import hand
from verbarm_sim.hulls import Surroundings
from verbarm_sim.kinematics import LOWER, PALM, UPPER, WRIST, solve_many
from verbarm_sim.planning import CLEARANCE, GRAZE, Placement
from verbarm_sim.recording import TICK
from verbarm_sim.rotations import Array, Z, length
from verbarm_sim.skeleton import human

FITTS_DELAY = 0.18  # s
FITTS_RATE = 0.12  # s per bit
FITTS_WIDTH = 0.03  # m: how exactly a reach must land.
TURN_LENGTH = 0.06  # m of travel that take as long as a radian at the wrist.
ORIENTED_BY = 0.8  # The share of a reach's length by which the hand has turned to its final attitude.
SHAPED_BY = 0.7  # The share of a reach's time by which the hand is shaped: when people's grip is widest.
SAFE_GAP = 0.012  # m by which a reach likes to miss things.

# Reaches are cubic Bézier curves. Each row: how far the curve sets off upward, how far back along the
# entry it aims from, and how far above that. The most direct come first.
DETOURS = np.array(
    [
        (rise, run, loft)
        for loft in (0.0, 0.1, 0.22)
        for rise in (0.02, 0.12, 0.25)
        for run in (0.06, 0.14, 0.26)
    ]
)
DETOURS = DETOURS[np.argsort(DETOURS @ (1.0, 0.8, 1.0), kind="stable")]
_PROBES = np.array([0.1, 0.2, 0.3, 0.4, 0.5, 0.58, 0.66, 0.73, 0.8, 0.86, 0.91, 0.95])
_FINE = np.linspace(0, 1, 33)


def minimum_jerk(share: Array) -> Array:
    """The share of a movement done, at each share of its time."""
    share = np.clip(share, 0, 1)
    return share**3 * (10 - 15 * share + 6 * share**2)


def progress(duration: float) -> Array:
    """The share of a minimum-jerk movement done at the end of each of its ticks."""
    ticks = max(1, round(duration / TICK))
    return minimum_jerk(np.arange(1, ticks + 1) / ticks)


def fitts_time(distance: float, width: float = FITTS_WIDTH) -> float:
    """How long a person takes to move `distance` and land within `width`."""
    return FITTS_DELAY + FITTS_RATE * math.log2(1 + 2 * distance / width)


def curve(controls: Array, shares: Array) -> Array:
    """Points (..., N, 3) at these shares of the length of Bézier curves with control points (..., K, 3)."""
    degree = controls.shape[-2] - 1
    orders = np.arange(degree + 1)
    choices = [math.comb(degree, order) for order in orders]

    def at(parameters: Array) -> Array:
        return (
            choices * parameters[..., None] ** orders * (1 - parameters[..., None]) ** orders[::-1]
        ) @ controls

    lengths = np.cumsum(length(np.diff(at(_FINE), axis=-2, prepend=controls[..., :1, :])), -1)
    found = [np.interp(shares * each[-1], each, _FINE) for each in lengths.reshape(-1, len(_FINE))]
    return at(np.reshape(found, (*controls.shape[:-2], len(shares))))


@dataclass(frozen=True)
class Pose:
    """Where the hand is, and with what swivel of the elbow and angles of all the joints."""

    wrist: Array
    swivel: float
    angles: Array


def reach(
    start: Pose,
    placement: Placement,
    surroundings: Surroundings,
    width: float = FITTS_WIDTH,
    haste: float = 1.0,
) -> tuple[Array, Array, Array]:
    """Wrists (T, 3), rotations (T, 3, 3) and swivels (T) of one smooth reach that avoids what it can."""
    end = placement.wrist + placement.retreat
    scale = min(1.0, float(length(end - start.wrist)) / 0.15)
    rise, run, loft = DETOURS.T[..., None] * scale
    corners = np.broadcast_arrays(
        start.wrist, start.wrist + rise * Z, end - run * placement.entry + loft * Z, end
    )
    controls = np.stack(corners, 1)

    def room(which: slice) -> Array:
        positions, rotations = _frames(start, placement, curve(controls[which], _PROBES), _PROBES)
        gaps = surroundings.room(hand.beads(positions, rotations), hand.BEAD_RADII, target=GRAZE)
        wanted = CLEARANCE + (SAFE_GAP - CLEARANCE) * np.minimum(1, 4 * np.minimum(_PROBES, 0.95 - _PROBES))
        return np.asarray(np.minimum(gaps - wanted, 0).sum(-1))

    shortfalls = np.empty(0)
    for which in (slice(0, 2), slice(2, 9), slice(9, None)):
        shortfalls = np.append(shortfalls, room(which))
        if shortfalls.max() == 0:
            break
    chosen = controls[shortfalls.argmax()]

    final = solve_many(end, placement.rotation, placement.swivel)[0]
    distance = length(np.diff(curve(chosen, _FINE), axis=0)).sum()
    shares = progress(
        fitts_time(distance + TURN_LENGTH * length(final[WRIST] - start.angles[WRIST]), width) / haste
    )
    wrists = curve(chosen, shares)
    swivels = start.swivel + shares * (placement.swivel - start.swivel)
    return wrists, _frames(start, placement, wrists, shares)[1][:, PALM], swivels


def _frames(start: Pose, placement: Placement, wrists: Array, shares: Array) -> tuple[Array, Array]:
    """The links' frames along a reach. The wrist turns joint by joint, so it never passes a limit."""
    swivels = start.swivel + shares * (placement.swivel - start.swivel)
    arm = solve_many(wrists, placement.rotation, swivels)[0]
    fingers = np.broadcast_to(placement.fingers, (*arm.shape[:-1], len(placement.fingers)))
    angles = np.clip(np.concatenate([arm, fingers], -1), LOWER, UPPER)
    turned = np.sin(np.minimum(1, shares / ORIENTED_BY) * np.pi / 2)[:, None]
    free = slice(WRIST.start, None)
    angles[..., free] = start.angles[free] + turned * (angles[..., free] - start.angles[free])
    return human().frames(angles)
