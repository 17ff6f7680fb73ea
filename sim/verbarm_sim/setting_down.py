"""Choosing where a held object goes, and how the hand holds it there."""

from dataclasses import dataclass

import numpy as np

from verbarm_sim import hand
from verbarm_sim.hulls import Hull, Surroundings
from verbarm_sim.planning import SWIVELS, WORKSPACE, arm_costs, hand_is_clear
from verbarm_sim.rotations import Array, X, Y, Z, about, length
from verbarm_xschemas import SynergyFailure

ELBOW_ROOM = 0.05  # m of bare table round an object that is put down, so that the fingers can open.
HEADROOM = 0.035  # m by which a carried object clears what it passes over.
LEVEL = 0.004  # m of unevenness on which an object still stands.
TURNS = np.array([0.0, -0.3, 0.3, -0.6, 0.6, -0.9, 0.9])  # rad by which the hand may turn as it carries.
DROPS = np.array([0.0, 0.02, 0.04, 0.06, 0.08, 0.1])  # m from which to let go, if the hand does not fit.

_FOOTPRINT = np.array([0 * X, X, -X, Y, -Y])
_SQUARE = np.stack(np.meshgrid(*[np.linspace(-1, 1, 25)] * 2, [0.0]), -1).reshape(-1, 3)
_TABLE_TOP = np.append(WORKSPACE.mean(0), 0) + _SQUARE * np.append(np.ptp(WORKSPACE, axis=0) / 2, 0)


@dataclass(frozen=True)
class Delivery:
    """The hand's pose over the spot, and how far it then comes down."""

    wrist: Array
    rotation: Array
    swivel: float
    descent: float
    reaches_down: bool  # False if the object must be let go above the spot.


def _half_sizes(hull: Hull) -> tuple[float, float]:
    """How far the hull extends sideways, and down, from its centre."""
    return float(hull.extent(_FOOTPRINT[1:]).max()), float(hull.extent(-Z))


def spots_on_table(surroundings: Surroundings) -> Array:
    """Bare places (N, 3) for the target, nearest first."""
    below = surroundings.target.centre * (1, 1, 0)
    spots = np.vstack([below, _TABLE_TOP])
    for hull in surroundings.others:
        spots = spots[hull.distance(spots + 0.01 * Z) > _half_sizes(surroundings.target)[0] + ELBOW_ROOM]
    if not len(spots):
        raise SynergyFailure("no room on the table")
    return np.asarray(
        spots[np.argsort(length(spots - below), kind="stable")[[0, 3, 12, 40][: 1 + len(spots) // 14]]]
    )


def spots_on(destination: Hull, target: Hull) -> Array:
    """Level places (N, 3) on the destination: first in its hollow, if the target fits one, then on top."""
    radius = _half_sizes(target)[0]
    ahead, behind = destination.extent(np.eye(3)), destination.extent(-np.eye(3))
    grid = destination.centre + (ahead - behind) / 2 + _SQUARE * (ahead + behind) / 2

    def heights(share: float) -> Array:
        return destination.entry(grid[:, None] + share * radius * _FOOTPRINT, -Z)[0][..., 2]

    under, around = heights(0.4), heights(1.1)
    level = (np.ptp(under, axis=1) < LEVEL) & ~(around > under[:, :1] + LEVEL).any(1)
    spots = np.column_stack([grid[:, :2], under[:, 0]])[level]
    if not len(spots):
        raise SynergyFailure("nothing level to put it on")
    layers = [spots[spots[:, 2] < spots[:, 2].min() + LEVEL], spots[spots[:, 2] > spots[:, 2].max() - LEVEL]]
    return np.array([layer[length(layer - layer.mean(0)).argmin()] for layer in layers])


def deliver(
    spots: Array, surroundings: Surroundings, wrist: Array, rotation: Array, fingers: hand.Fingers
) -> Delivery:
    """The most comfortable way to bring the target to the first of the spots that allows one."""
    centre, (radius, depth) = surroundings.target.centre, _half_sizes(surroundings.target)
    obstacles = Surroundings(
        surroundings.target.moved_by(-Z), surroundings.others
    )  # It travels with the hand.
    turns = about(Z, TURNS)
    rotations = np.broadcast_to((turns @ rotation)[:, None, None], (len(TURNS), len(DROPS), 3, 3, 3)).reshape(
        -1, 3, 3, 3
    )
    for spot in spots:
        route = centre + np.outer(np.linspace(0, 1, 8), spot - centre)
        probes = (route[:, None] + (radius + ELBOW_ROOM) * _FOOTPRINT, route[:, None])
        tops = [hull.entry(each, -Z)[0][..., 2] for hull in surroundings.others for each in probes]
        hover = max(
            centre[2], max(spot[2], *(np.nanmax(each, initial=0) for each in tops), 0) + depth + HEADROOM
        )
        resting = spot[2] + depth + DROPS
        heights = np.stack(np.broadcast_arrays(hover, resting, resting), -1)[..., None] * Z
        wrists = ((turns @ (wrist - centre))[:, None, None] + spot * (1, 1, 0) + heights).reshape(-1, 3, 3)
        beads = wrists[:, :, None] + hand.beads_in_hand(fingers) @ rotations.swapaxes(-1, -2)
        free = hand_is_clear(obstacles, beads + 0.006 * Z, rubbing=False)
        costs = arm_costs(obstacles, wrists + 0.006 * Z, rotations, rubbing=False).sum(-1)
        costs += (2 * TURNS[:, None] ** 2 + 300 * DROPS).reshape(-1, 1)
        costs[~free] = np.inf
        if np.isfinite(costs.min()):
            option, swivel = np.unravel_index(costs.argmin(), costs.shape)
            descent = float(wrists[option, 0, 2] - wrists[option, 1, 2])
            return Delivery(
                wrists[option, 0],
                rotations[option, 0],
                float(SWIVELS[swivel]),
                descent,
                not option % len(DROPS),
            )
    raise SynergyFailure("no way to put it there")
