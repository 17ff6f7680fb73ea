"""MOVE_ARM and PIVOT_WRIST (§3.2.1): the synergies that do the work, once the hand is on the object."""

from dataclasses import dataclass

import numpy as np

from verbarm_sim import paths
from verbarm_sim.motor import Motor
from verbarm_sim.percepts import NEAR_ENOUGH, STRONGEST_PUSH, Aim, Senses
from verbarm_sim.postures import along_surface
from verbarm_sim.reaching import SEEKING_SPEED, ZERO, Triple, placement_of
from verbarm_sim.recording import GRAVITY, TICK
from verbarm_sim.rotations import Array, Z, about, length, unit
from verbarm_xschemas.body import Activity

ADMITTANCE = 1.2e-5  # m per newton of error, each tick. More, and the force rings against stiff contact.
SOFTEST_ADMITTANCE = 2e-4
DRAGGING_ADMITTANCE = 4e-5  # Softer, and an object that has left the table is slammed back onto it.
DRAGGING_LOAD = 0.3  # The share of a gripped object's weight that is left on the table.
MOST_YIELD = 0.015  # m that a pressing hand follows an object that gives way.


def move_arm(
    motor: Motor,
    senses: Senses,
    *,
    duration: float,
    travel: Triple = ZERO,
    force: float | None = None,
    carrying: bool = False,
    and_back: bool = False,
) -> Activity:
    """MOVE_ARM: move by `travel` in `duration`; with `force`, press on the surface that hard meanwhile.

    `carrying` makes the motion the object's goal. If the last such motion fell short, this one finishes it.
    `and_back` strokes the surface: along it, and back again.
    """
    shift = np.array(travel)
    if shift[:2].any():  # The reach found room for this much of it. Less time keeps the acceleration.
        shift, duration = shift * placement_of(motor).share, duration * placement_of(motor).share ** 0.5
    if carrying:
        aim = senses.aim
        if aim and unit(aim.travel) @ unit(shift) > 0.99 and senses.headway(aim) <= NEAR_ENOUGH:
            left = min(float(length(shift)), float(length(aim.travel)) * (1 - senses.headway(aim)))
            shift = left * unit(shift)
        else:
            senses.aim = Aim(senses.location, senses.rotation, shift, np.zeros(3))
    if and_back:
        shift = along_surface(shift, placement_of(motor).press)
    shares = paths.progress(duration / 2 if and_back else duration)
    path = motor.wrist + np.outer(np.append(shares, 1 - shares) if and_back else shares, shift)
    senses.allowed_force = STRONGEST_PUSH if force is None else force
    if force is not None and not motor.grip_force:
        yield from press(motor, senses, path, force)
        return
    if not (motor.grip_force and shift.any() and not shift[2]) or senses.aloft() or senses.solid.fixed:
        for motor.wrist in path:
            yield
        return
    yield from drag(motor, senses, path)


def drag(motor: Motor, senses: Senses, path: Array) -> Activity:
    """Follow a path while bearing most of a gripped object, which the table's friction would else tip."""
    lift = Admittance(softest=DRAGGING_ADMITTANCE)
    for point in path:
        motor.wrist = point + lift.step(senses.support - DRAGGING_LOAD * senses.weight * GRAVITY) * Z
        yield


@dataclass
class Admittance:
    """Turns errors of force into a displacement, tick by tick. Torque limits alone do not control force."""

    softest: float = SOFTEST_ADMITTANCE
    displacement: float = 0.0
    gain: float = ADMITTANCE
    error: float = 0.0

    def step(self, error: float) -> float:
        """The displacement in metres, after one more tick with this error in newtons."""
        soft = error * self.error > 0.8 * self.error**2 > 0  # The last step did little.
        ringing = error * self.error < 0
        firm = max(min(self.gain, ADMITTANCE) / (1 + ringing), ADMITTANCE / 4)
        self.gain, self.error = min(1.5 * self.gain, self.softest) if soft else firm, error
        self.displacement = min(self.displacement + min(self.gain * error, SEEKING_SPEED * TICK), MOST_YIELD)
        return self.displacement


def press(motor: Motor, senses: Senses, path: Array, force: float) -> Activity:
    """Follow a path while giving or advancing across it, so as to press on the surface with `force`."""
    inward, depth = placement_of(motor).press, Admittance()
    for point in path:
        motor.wrist = point + depth.step(force - float(inward @ senses.push)) * inward
        yield


def pivot_wrist(motor: Motor, senses: Senses, *, turn: Triple, duration: float) -> Activity:
    """PIVOT_WRIST: turn the hand about the object, by the grip's nearest match to the rotation vector."""
    planned = placement_of(motor).turn
    rotation = planned if planned @ turn > 0 else np.array(turn)
    centre, lever, start = senses.location, motor.wrist - senses.location, motor.rotation
    senses.aim = Aim(centre, senses.rotation, np.zeros(3), rotation)
    shares = paths.progress(duration)
    swivels = motor.swivel + shares * (placement_of(motor).last_swivel - motor.swivel)
    for pivot, motor.swivel in zip(
        about(unit(rotation), length(rotation) * shares), swivels.tolist(), strict=True
    ):
        motor.wrist, motor.rotation = centre + pivot @ lever, pivot @ start
        yield
    yield from wait(motor, senses, duration=2 * TICK)


def wait(motor: Motor, senses: Senses, *, duration: float) -> Activity:
    """Keep the set points as they are."""
    for _ in range(round(duration / TICK)):
        yield
