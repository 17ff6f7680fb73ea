"""The synergies that move the arm (§3.2.1). Each is a generator that adjusts the set points once a tick."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from verbarm_sim import paths
from verbarm_sim.kinematics import ARM, STRENGTH
from verbarm_sim.motor import Motor
from verbarm_sim.percepts import NEAR_ENOUGH, STRONGEST_PUSH, Aim, Senses
from verbarm_sim.planning import Placement, place
from verbarm_sim.postures import Intent, along_surface
from verbarm_sim.recording import GRAVITY, TICK
from verbarm_sim.rotations import Array, Z, about, length, matrix, unit
from verbarm_xschemas.body import Activity, SynergyFailure

Triple = Sequence[float]
ZERO = (0.0, 0.0, 0.0)

STANDOFF = 0.025  # m from the surface at which an open hand ends its reach, unless told otherwise.
THERE_ALREADY = 0.0005  # m
WITHDRAWAL = 0.06  # m that a hand backs away from what it gripped.
FOLLOW_THROUGH = 0.22  # The share of its run-up by which a strike aims behind the surface.
BALLISTIC_TORQUES = STRENGTH[ARM] * (1, 0.5, 0.5, 0.5, 0.4, 0.25, 0.25, 0.25)  # A thrown arm gives on impact.
ADMITTANCE = 1.2e-5  # m per newton of error, each tick. More, and the force rings against stiff contact.
SOFTEST_ADMITTANCE = 2e-4
DRAGGING_LOAD = 0.3  # The share of a gripped object's weight that is left on the table.
SEEKING_SPEED = 0.02  # m/s at which a hand that has lost the surface looks for it.
MOST_YIELD = 0.015  # m that a pressing hand follows an object that gives way.


def move_arm_to(motor: Motor, senses: Senses, *, dest: str, **details: object) -> Activity:
    """MOVE_ARM_TO: move with a minimum-jerk profile to the `object`, `behind object`, or `clear` of it."""
    if dest not in DESTINATIONS:
        raise ValueError(f'Unknown destination "{dest}". The choices are: {", ".join(DESTINATIONS)}.')
    motor.arm_torques = STRENGTH[ARM]
    senses.allowed_force = STRONGEST_PUSH
    return DESTINATIONS[dest](motor, senses, **details)


def _reach(
    motor: Motor,
    senses: Senses,
    *,
    heading: Triple = (0.0, 0.0, -1.0),
    travel: Triple = ZERO,
    turn: Triple = ZERO,
    offset: Triple = ZERO,
    standoff: float = STANDOFF,
) -> Activity:
    intent = Intent(np.array(heading), np.array(travel), np.array(turn), np.array(offset), standoff)
    surroundings = senses.surroundings()
    motor.placement = placement = place(senses.posture or "palm", surroundings, intent)
    start = paths.Pose(motor.wrist, motor.swivel, np.array(motor.angles()))
    if length(placement.wrist + placement.retreat - motor.wrist) < THERE_ALREADY:
        motor.reach_time = 0.0
        return
    wrists, rotations, swivels = paths.reach(start, placement, surroundings)
    motor.reach_time = len(wrists) * TICK
    for motor.wrist, motor.rotation, motor.swivel in zip(wrists, rotations, swivels.tolist(), strict=True):
        yield


def _strike(motor: Motor, senses: Senses, *, duration: float, via: Triple = ZERO) -> Activity:
    """`via` is a point to pass through, as an offset from the middle of the straight path."""
    start, end = motor.wrist, placement_of(motor).wrist
    end = end + FOLLOW_THROUGH * (end - start)
    motor.arm_torques = BALLISTIC_TORQUES
    yield from follow(motor, [start, (start + end) / 2 + 2 * np.array(via), end], duration)
    yield  # What the last command did is felt a tick later.
    raise SynergyFailure("missed")


def _withdraw(motor: Motor, senses: Senses) -> Activity:
    placement = placement_of(motor)
    pose = senses.observation.hand
    motor.wrist, motor.rotation = np.array(pose[:3]), matrix(pose[3:])  # Stop leaning on anything.
    back = placement.retreat
    if back.any():  # From a button, or a surface that was leant on, this is farther than the way in.
        back = back - placement.press * np.clip(
            (motor.wrist - placement.wrist) @ placement.press, 0, MOST_YIELD
        )
    else:
        back = -WITHDRAWAL * unit(motor.rotation @ placement.rotation.T @ placement.entry - (0, 0, 0.5))
    duration = paths.fitts_time(float(length(back)), width=0.08)
    yield from follow(motor, [motor.wrist, motor.wrist + back], duration)


DESTINATIONS: dict[str, Callable[..., Activity]] = {
    "object": _reach,
    "behind object": _strike,
    "clear": _withdraw,
}


def placement_of(motor: Motor) -> Placement:
    """The plan that the last reach made."""
    if motor.placement is None:
        raise SynergyFailure("the hand has not reached the object")
    return motor.placement


def follow(motor: Motor, controls: Sequence[Array], duration: float) -> Activity:
    """Carry the wrist along a Bézier curve with a minimum-jerk profile."""
    for motor.wrist in paths.curve(np.array(controls), paths.progress(duration)):
        yield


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
    if carrying:
        aim = senses.aim
        if aim and np.array_equal(aim.travel, shift) and senses.headway(aim) <= NEAR_ENOUGH:
            shift = shift * min(1.0, 1 - senses.headway(aim))
        else:
            senses.aim = Aim(senses.location, senses.rotation, shift, np.zeros(3))
    if and_back:
        shift = along_surface(shift, placement_of(motor).press)
    shares = paths.progress(duration / 2 if and_back else duration)
    path = motor.wrist + np.outer(np.append(shares, 1 - shares) if and_back else shares, shift)
    senses.allowed_force = STRONGEST_PUSH if force is None else force
    if force is not None:
        yield from press(motor, senses, path, force)
        return
    if not (motor.grip_force and shift.any() and not shift[2] and not senses.aloft()):
        for motor.wrist in path:
            yield
        return
    lift = Admittance()  # A gripped object is dragged lightly, or the table's friction would tip it over.
    for point in path:
        motor.wrist = point + lift.step(senses.support - DRAGGING_LOAD * senses.weight * GRAVITY) * Z
        yield


@dataclass
class Admittance:
    """Turns errors of force into a displacement, tick by tick. Torque limits alone do not control force."""

    displacement: float = 0.0
    gain: float = ADMITTANCE
    error: float = 0.0

    def step(self, error: float) -> float:
        """The displacement in metres, after one more tick with this error in newtons."""
        soft = error * self.error > 0.8 * self.error**2 > 0  # The last step did little.
        self.gain, self.error = min(1.5 * self.gain, SOFTEST_ADMITTANCE) if soft else ADMITTANCE, error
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
