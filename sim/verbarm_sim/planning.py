"""Choosing where the hand goes on an object: the most comfortable pose that touches nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from verbarm_sim import hand
from verbarm_sim.hulls import Hull
from verbarm_sim.kinematics import SHOULDER, discomfort, solve_many
from verbarm_sim.postures import POSTURES, Intent, Opposition, Options
from verbarm_sim.rotations import Array, about, length, turn, unit
from verbarm_xschemas import SynergyFailure

SWIVELS = np.array([-0.25, 0.0, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5])
CLEARANCE = 0.003  # m between the hand and anything that it should not touch.
GRAZE = 0.0025  # m that the hand may overlap the target on paper, where it is meant to touch.
FOREARM_SHARES = np.array([0.0, 0.3, 0.55, 0.75, 0.89])  # From the elbow to the wrist.
FOREARM_RADII = np.array([0.042, 0.03, 0.028, 0.028, 0.028])
TRUNK_RADIUS = 0.165  # m from the spine that the elbow must keep.
PIVOT_LIFT = np.array([0.0, 0.0, 0.02])  # How far a turned object may be raised to make room.


@dataclass(frozen=True)
class Surroundings:
    """The target and whatever else the arm could hit. The table is the plane z = 0."""

    target: Hull
    others: Sequence[Hull]

    def room(self, centres: Array, radii: Array, *, target: float | None) -> Array:
        """The least gap (...) that spheres (..., B, 3) leave, counting `target` extra for the target."""
        gaps = centres[..., 2]
        hulls = [(hull, 0.0) for hull in self.others] + ([] if target is None else [(self.target, target)])
        for hull, allowance in hulls:
            gaps = np.minimum(gaps, hull.distance(centres) + allowance)
        least: Array = (gaps - radii).min(-1)
        return least


@dataclass(frozen=True)
class Placement:
    """The chosen pose of the hand on the object. `postures.Options` explains the fields."""

    fingers: hand.Fingers
    rotation: Array
    wrist: Array
    swivel: float
    retreat: Array
    entry: Array
    press: Array
    turn: Array
    opposition: Opposition | None


def place(posture: str, surroundings: Surroundings, intent: Intent) -> Placement:
    """The best way to put the hand on the target, from which the intended motion can be completed."""
    families = list(POSTURES[posture](surroundings.target, intent))
    family = np.repeat(np.arange(len(families)), [len(options.costs) for options in families])

    def gathered(field: str) -> Array:
        return np.concatenate([_column(options, field) for options in families])

    rotations, wrists, retreats, turns = map(gathered, ("rotations", "wrists", "retreats", "turns"))
    near = np.flatnonzero((unit(wrists - SHOULDER) * rotations[..., 0]).sum(-1) > -0.45)
    pivots, centre = about(unit(turns[near]), length(turns[near])), surroundings.target.centre
    swung = centre + turn(pivots, wrists[near] - centre) + PIVOT_LIFT * turns[near].any(-1, keepdims=True)
    # Each option passes through three poses: where the reach ends, on the object, and after the motion.
    wrists3 = np.stack([wrists[near] + retreats[near], wrists[near], swung + intent.travel], 1)
    rotations3 = np.stack([rotations[near], rotations[near], pivots @ rotations[near]], 1)

    beads = np.array([hand.beads_in_hand(options.fingers) for options in families])[family[near]]
    centres = wrists3[:, :, None] + beads[:, None] @ rotations3.swapaxes(-1, -2)
    free = _clear(surroundings, centres, hand.BEAD_RADII[hand.OF_HAND])
    if not free.any():
        raise SynergyFailure("no room for the hand")

    wrists3, rotations3, rows = wrists3[free, None], rotations3[free, None], near[free]
    angles, elbows, stretches = solve_many(wrists3, rotations3, SWIVELS[:, None])
    costs = discomfort(angles, stretches, SWIVELS[:, None])[..., 1:].mean(-1) + gathered("costs")[rows, None]
    costs[np.isinf(discomfort(angles[..., 0, :], stretches[..., 0], SWIVELS))] = np.inf
    costs[(length(elbows[..., :2]) < TRUNK_RADIUS).any(-1)] = np.inf

    option, swivel = np.nonzero(np.isfinite(costs))
    elbows = elbows[option, swivel][:, :, None]
    forearms = elbows + FOREARM_SHARES[:, None] * (wrists3[option, 0][:, :, None] - elbows)
    free = _clear(surroundings, forearms, FOREARM_RADII)
    if not free.any():
        raise SynergyFailure("out of reach")
    best = np.flatnonzero(free)[costs[option, swivel][free].argmin()]
    row = rows[option[best]]
    options = families[family[row]]
    return Placement(
        options.fingers,
        rotations[row],
        wrists[row],
        float(SWIVELS[swivel[best]]),
        retreats[row],
        gathered("entries")[row],
        gathered("presses")[row],
        turns[row],
        options.opposition,
    )


def _column(options: Options, field: str) -> Array:
    values: Array | None = getattr(options, field)
    return np.zeros_like(options.wrists) if values is None else values


def _clear(surroundings: Surroundings, centres: Array, radii: Array) -> Array:
    """Which options (N, 3 poses, B, 3) touch nothing. By the last pose the target has moved with the hand."""
    free = (centres[..., 2] - radii).min((-1, -2)) > CLEARANCE
    rest = centres[free]
    before = surroundings.room(rest[:, :2], radii, target=CLEARANCE + GRAZE).min(-1)
    free[free] = np.minimum(before, surroundings.room(rest[:, 2], radii, target=None)) > CLEARANCE
    return free
