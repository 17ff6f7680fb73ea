"""From a goal's force, accel and dur to a motion in SI units.

A goal can ask for more than physics allows. Direction is kept, then accel, then dur; force is met by the
choice of object, or yields.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from verbarm.linking.features import ACCEL, DUR, FORCE, FStruct, Scale
from verbarm.linking.measuring import WINDOW
from verbarm_sim.paths import minimum_jerk
from verbarm_sim.recording import TICK
from verbarm_sim.rotations import Array

# kg that the moving arm adds to its load, as felt at the wrist. Along its length the whole arm must move.
ARM_MASS = {"away": 2.6, "toward": 2.6, "left": 1.6, "right": 2.1, "up": 1.3, "down": 1.6}
EASY_ACCEL = 1.2  # m/s² at which an empty hand moves things when nothing is asked.
TIRING_MASS = 2.5  # kg that halve it.
LEVEL_MARGIN = 1.15  # A motion stays this factor inside the level asked for.

_DURATIONS = np.arange(12, 109)[:, None] * TICK


@dataclass(frozen=True)
class Motion:
    """A minimum-jerk movement."""

    distance: float
    duration: float
    accel: float  # As `measuring` would find it.


@cache
def _accel_per_metre() -> Array:
    times = np.arange(round(_DURATIONS.max() / TICK) + 1) * TICK
    speeds = np.diff(minimum_jerk(times / _DURATIONS), prepend=0) / TICK
    gains: Array = (speeds[:, WINDOW:] - speeds[:, :-WINDOW]).max(1, keepdims=True)
    return gains / (WINDOW * TICK)


def arm_mass(goal: FStruct) -> float:
    """The arm's own share of the load, in the goal's direction."""
    return ARM_MASS[goal.get("dir", "away" if goal.get("schema") == "slide" else "up")]


def within(rng: np.random.Generator, lean: float = 0.0) -> float:
    """A share of a level, near its middle, so that no two executions are quite alike."""
    return float(rng.uniform(0.4, 0.6) + lean)


def force_for(goal: FStruct, rng: np.random.Generator) -> float:
    """The force to press with, in newtons. It is low unless the goal says otherwise."""
    return FORCE.aim(goal.get("force", "low"), within(rng))


def motion_for(
    goal: FStruct,
    rng: np.random.Generator,
    distances: tuple[float, float],
    *,
    mass: float = 0.0,
    drag: float = 0.0,
    accel: float | None = None,
) -> Motion:
    """The movement, of a length within `distances`, that comes nearest to the goal's accel and dur.

    It carries `mass` against `drag` (m/s², from friction or gravity); the heavier, the slower. `accel`
    replaces the usual aim within the goal's level.
    """
    ease = TIRING_MASS / (TIRING_MASS + mass)
    level = "low" if goal.get("accel") == "zero" else goal.get("accel")
    if level:
        aim = ACCEL.aim(level, within(rng, 0.35 * (ease - 0.7)))
    elif "force" in goal:
        aim = float(
            np.clip(
                (force_for(goal, rng) - mass * drag) / (arm_mass(goal) + mass),
                ACCEL.aim_above,
                ACCEL.aim("high"),
            )
        )
    else:
        aim = EASY_ACCEL * ease
    lengths = np.linspace(*distances, 15)
    accels = lengths * _accel_per_metre()
    cost = 2 * np.log(accels / (accel or aim)) ** 2 + 0.3 * np.log(lengths / np.mean(distances)) ** 2
    if level:
        cost += 1000 * _outside(ACCEL, level, accels)
    if "dur" in goal:
        cost += np.log(_DURATIONS / DUR.aim(goal["dur"], within(rng))) ** 2 + 30 * _outside(
            DUR, goal["dur"], _DURATIONS
        )
    row, column = np.unravel_index(cost.argmin(), cost.shape)
    return Motion(float(lengths[column]), float(_DURATIONS[row, 0]), float(accels[row, column]))


def _outside(scale: Scale, level: str, quantities: Array) -> Array:
    least, most = scale.band(level)
    return np.abs(np.log(quantities / np.clip(quantities, least * LEVEL_MARGIN, most / LEVEL_MARGIN)))


def mass_for(goal: FStruct, drag: float, masses: tuple[float, float], share: float = 0.5) -> float | None:
    """A mass within `masses` that takes the goal's force to move, or None if there is none."""
    accel = 0.0 if goal.get("accel") == "zero" else ACCEL.aim(goal.get("accel", "low"), 0.45)
    least, most = FORCE.band(goal["force"])

    def mass_at(force: float) -> float:
        return (force - arm_mass(goal) * accel) / (accel + drag)

    lightest, heaviest = max(masses[0], mass_at(least * 1.35)), min(masses[1], mass_at(most / 1.35))
    return lightest + share * (heaviest - lightest) if lightest <= heaviest else None
