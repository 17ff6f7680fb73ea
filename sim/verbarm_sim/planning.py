"""Choosing where the hand goes on an object: the most comfortable pose that touches nothing else."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from verbarm_sim import hand
from verbarm_sim.hulls import Surroundings
from verbarm_sim.kinematics import SHOULDER, discomfort, solve_many
from verbarm_sim.postures import POSTURES, Intent, Opposition, Options, along_surface
from verbarm_sim.rotations import Array, Z, about, length, turn, unit
from verbarm_xschemas import SynergyFailure

WORKSPACE = np.array([[0.38, -0.36], [0.68, 0.14]])  # The near right and far left corners, in metres.
SHORTENINGS = (1.0, 0.7, 0.45)  # Shares of a motion to settle for, where the whole of it is out of reach.
LEAST_TURN = 0.55  # The share of a turn that is never given up.
SWIVELS = np.array([-0.2, 0.0, 0.2, 0.45, 0.7, 0.95, 1.2, 1.5])
STANDING = 0.01  # m. What is seen this near the table is taken to stand on it.
SWING_STRAIN = 0.5
_NO_SWING = np.where(np.eye(len(SWIVELS)), 0.0, np.inf)
CLEARANCE = 0.003  # m between the hand and anything that it should not touch.
EASY_GAP, CROWDING_STRAIN = 0.014, 8.0  # m that the forearm likes to keep, and the cost of keeping none.
GRAZE = 0.0025  # m that the hand may overlap the target on paper, where it is meant to touch.
FOREARM_SHARES = np.array([0.0, 0.3, 0.55, 0.75, 0.89])  # From the elbow to the wrist.
FOREARM_RADII = np.array([0.042, 0.03, 0.028, 0.028, 0.028])
TRUNK_RADIUS = 0.15  # m from the spine that the elbow must keep.
PIVOT_LIFT = np.array([0.0, 0.0, 0.02])  # How far a turned object may be raised to make room.


@dataclass(frozen=True)
class Placement:
    """The chosen pose of the hand on the object. `postures.Options` explains the fields."""

    fingers: hand.Fingers
    rotation: Array
    wrist: Array
    swivel: float
    last_swivel: float  # Once the motion is over.
    retreat: Array
    entry: Array
    press: Array
    turn: Array
    opposition: Opposition | None
    share: float = 1.0  # Of the intended travel and standoff, for which there is room.


def place(posture: str, surroundings: Surroundings, intent: Intent) -> Placement:
    """The best way to put the hand on the target, from which most of the intended motion can be made."""
    gap = surroundings.target.centre[2] - surroundings.target.extent(-Z)
    if abs(gap) < STANDING:
        surroundings = replace(surroundings, target=surroundings.target.moved_by(-gap * Z))

    def shortened(share: float) -> Placement:
        shorter = replace(
            intent,
            travel=share * intent.travel,
            turn=(LEAST_TURN + (1 - LEAST_TURN) * share) * intent.turn,
            offset=share * intent.offset,
            standoff=share * intent.standoff,
        )
        return replace(_place(posture, surroundings, shorter), share=share)

    for share in SHORTENINGS[:-1]:
        with suppress(SynergyFailure):
            return shortened(share)
    return shortened(SHORTENINGS[-1])


def _place(posture: str, surroundings: Surroundings, intent: Intent) -> Placement:
    families = list(POSTURES[posture](surroundings.target, intent))
    family = np.repeat(np.arange(len(families)), [len(options.costs) for options in families])

    def gathered(field: str) -> Array:
        return np.concatenate([_column(options, field) for options in families])

    rotations, wrists, retreats, turns = map(gathered, ("rotations", "wrists", "retreats", "turns"))
    near = np.flatnonzero((unit(wrists - SHOULDER) * rotations[..., 0]).sum(-1) > -0.45)
    pivots, centre = about(unit(turns[near]), length(turns[near])), surroundings.target.centre
    swung = centre + turn(pivots, wrists[near] - centre) + PIVOT_LIFT * turns[near, :2].any(-1, keepdims=True)
    travels = along_surface(intent.travel, gathered("presses")[near]) if intent.rubbing else intent.travel
    # Each option passes through three poses: where the reach ends, on the object, and after the motion.
    wrists3 = np.stack([wrists[near] + retreats[near], wrists[near], swung + travels], 1)
    rotations3 = np.stack([rotations[near], rotations[near], pivots @ rotations[near]], 1)

    beads = np.array([hand.beads_in_hand(options.fingers) for options in families])[family[near]]
    centres = wrists3[:, :, None] + beads[:, None] @ rotations3.swapaxes(-1, -2)
    free = hand_is_clear(surroundings, centres, intent.rubbing)
    if not free.any():
        raise SynergyFailure("no room for the hand")

    rows = near[free]
    costs = arm_costs(surroundings, wrists3[free], rotations3[free], intent.rubbing)
    # A pivot may swing the elbow as it goes. Any other motion keeps the swivel that it starts with.
    swinging = np.square(SWIVELS[:, None] - SWIVELS) * SWING_STRAIN if turns.any() else _NO_SWING
    totals = (costs[..., 1] + costs[..., 0] / 4)[..., None] + costs[:, None, :, 2] + swinging
    totals = totals / 2 + gathered("costs")[rows, None, None]
    if np.isinf(totals.min()):
        raise SynergyFailure("out of reach")
    option, first, last = np.unravel_index(totals.argmin(), totals.shape)
    row = rows[option]
    options = families[family[row]]
    return Placement(
        options.fingers,
        rotations[row],
        wrists[row],
        float(SWIVELS[first]),
        float(SWIVELS[last]),
        retreats[row],
        gathered("entries")[row],
        gathered("presses")[row],
        turns[row],
        options.opposition,
    )


def arm_costs(surroundings: Surroundings, wrists: Array, rotations: Array, rubbing: bool) -> Array:
    """The discomfort (N, swivels, 3 poses) of hand poses (N, 3 poses); infinite where the arm would hit."""
    angles, elbows, stretches = solve_many(wrists[:, None], rotations[:, None], SWIVELS[:, None])
    costs = discomfort(angles, stretches, SWIVELS[:, None])
    costs[length(elbows[..., :2]) < TRUNK_RADIUS] = np.inf
    costs[np.isinf(costs[..., :2]).any(-1), :2] = np.inf
    for poses, target in ((slice(0, 2), CLEARANCE), (slice(2, 3), 0.0 if rubbing else None)):
        option, swivel, pose = np.nonzero(np.isfinite(costs[..., poses]))
        pose += poses.start
        elbow = elbows[option, swivel, pose, None]
        forearms = elbow + FOREARM_SHARES[:, None] * (wrists[option, pose, None] - elbow)
        gaps = surroundings.room(forearms, FOREARM_RADII, target=target)
        crowding = CROWDING_STRAIN * np.maximum(0, 1 - gaps / EASY_GAP)
        costs[option, swivel, pose] += np.where(gaps < CLEARANCE, np.inf, crowding)
    return costs


def _column(options: Options, field: str) -> Array:
    values: Array | None = getattr(options, field)
    return np.zeros_like(options.wrists) if values is None else values


def hand_is_clear(surroundings: Surroundings, centres: Array, rubbing: bool) -> NDArray[np.bool_]:
    """Which options (N, 3 poses, B, 3) touch nothing. Unless rubbed, the target has gone by the last."""
    radii = hand.BEAD_RADII[hand.OF_HAND]
    free = (centres[..., 2] - radii).min((-1, -2)) > CLEARANCE
    rest = centres[free]
    before = surroundings.room(rest[:, : 2 + rubbing], radii, target=CLEARANCE + GRAZE).min(-1)
    free[free] = np.minimum(before, surroundings.room(rest[:, 2], radii, target=None)) > CLEARANCE
    return np.asarray(free)
