"""MOVE_ARM_TO (§3.2.1): minimum-jerk movements to a place. Each is a generator that runs a tick at a time."""

from collections.abc import Callable, Sequence

import numpy as np

from verbarm_sim import paths, setting_down
from verbarm_sim.hulls import Hull, Surroundings
from verbarm_sim.kinematics import ARM, STRENGTH
from verbarm_sim.motor import Motor
from verbarm_sim.percepts import STRONGEST_PUSH, Senses
from verbarm_sim.planning import Placement, place
from verbarm_sim.postures import Intent
from verbarm_sim.recording import TICK
from verbarm_sim.rotations import Array, Z, about, length, matrix, rotation_vector, unit
from verbarm_xschemas.body import Activity, SynergyFailure

Triple = Sequence[float]
ZERO = (0.0, 0.0, 0.0)

STANDOFF = 0.025  # m from the surface at which an open hand ends its reach, unless told otherwise.
THERE_ALREADY = 0.002  # m
WITHDRAWAL = 0.06  # m that a hand backs away from what it gripped.
FOLLOW_THROUGH = 0.22  # The share of its run-up by which a strike aims behind the surface.
BALLISTIC_TORQUES = STRENGTH[ARM] * (1, 0.5, 0.5, 0.5, 0.4, 0.25, 0.25, 0.25)  # A thrown arm gives on impact.
SEEKING_SPEED = 0.025  # m/s at which a hand looks for a surface that is not where it was seen.
SEEKING_DEPTH = 0.015  # m that it goes on looking.
BRAKING_TICKS = 8
OVERSHOOT = 0.13  # Of the width to land within: how much too wide each finger opens on the way.


def move_arm_to(motor: Motor, senses: Senses, *, dest: str, **details: object) -> Activity:
    """MOVE_ARM_TO: move to one of the DESTINATIONS."""
    if dest not in DESTINATIONS:
        raise ValueError(f'Unknown destination "{dest}". The choices are: {", ".join(DESTINATIONS)}.')
    motor.arm_torques = STRENGTH[ARM]
    senses.allowed_force = STRONGEST_PUSH
    return DESTINATIONS[dest](motor, senses, **details)


def placement_of(motor: Motor) -> Placement:
    """The plan that the last reach made."""
    if motor.placement is None:
        raise SynergyFailure("the hand has not reached the object")
    return motor.placement


def follow(motor: Motor, controls: Sequence[Array], duration: float) -> Activity:
    """Carry the wrist along a Bézier curve with a minimum-jerk profile."""
    for motor.wrist in paths.curve(np.array(controls), paths.progress(duration)):
        yield


def seek(motor: Motor, direction: Array, found: Callable[[], bool]) -> Activity:
    """Creep on until something is felt."""
    for _ in range(round(SEEKING_DEPTH / SEEKING_SPEED / TICK)):
        if found():
            return
        motor.wrist = motor.wrist + direction * SEEKING_SPEED * TICK
        yield
    raise SynergyFailure("missed")


def _reach(
    motor: Motor,
    senses: Senses,
    *,
    heading: Triple = (0.0, 0.0, -1.0),
    travel: Triple = ZERO,
    turn: Triple = ZERO,
    offset: Triple = ZERO,
    standoff: float = STANDOFF,
    width: float = paths.FITTS_WIDTH,
    haste: float = 1.0,
) -> Activity:
    """`width` is how exactly to land, and `haste` divides the time. `postures.Intent` has the rest."""
    if senses.location[2] < 0:
        raise SynergyFailure("object fell off the table")
    intent = Intent(np.array(heading), np.array(travel), np.array(turn), np.array(offset), standoff)
    surroundings = senses.look()
    motor.placement = placement = place(senses.posture or "palm", surroundings, intent)
    motor.reach_time, motor.opening = 0.0, OVERSHOOT * width
    if length(placement.wrist + placement.retreat - motor.wrist) < THERE_ALREADY:
        return
    start = paths.Pose(motor.wrist, motor.swivel, np.array(motor.angles()))
    wrists, rotations, swivels = paths.reach(start, placement, surroundings, width, haste)
    motor.reach_time = len(wrists) * TICK
    steps = np.diff(wrists, axis=0, prepend=[motor.wrist])
    for motor.wrist, motor.rotation, motor.swivel, motor.velocity in zip(
        wrists, rotations, swivels.tolist(), steps, strict=True
    ):
        yield


def _halt(motor: Motor, senses: Senses) -> Activity:
    """Bring a reach that was aborted smoothly to rest."""
    for share in np.linspace(1, 0, BRAKING_TICKS + 1)[1:]:
        motor.wrist = motor.wrist + share * motor.velocity
        yield


def _strike(motor: Motor, senses: Senses, *, duration: float, via: Triple = ZERO) -> Activity:
    """`via` is a point to pass through, as an offset from the middle of the straight path."""
    placement = placement_of(motor)
    start, end = motor.wrist, placement.wrist + FOLLOW_THROUGH * (placement.wrist - motor.wrist)
    motor.arm_torques = BALLISTIC_TORQUES
    yield from follow(
        motor, [start, (start + end) / 2 + 2 * np.array(via), end], duration * placement.share**0.5
    )
    yield  # What the last command did is felt a tick later.
    raise SynergyFailure("missed")


def _withdraw(motor: Motor, senses: Senses) -> Activity:
    placement, pose = placement_of(motor), senses.observation.hand
    motor.wrist, motor.rotation = np.array(pose[:3]), matrix(pose[3:])  # Stop leaning on anything.
    since = motor.rotation @ placement.rotation.T
    if placement.retreat.any():  # From a button, or a surface leant on, this is farther than the way in.
        sunk = np.clip((motor.wrist - placement.wrist) @ placement.press, 0, SEEKING_DEPTH)
        back: Array = since @ placement.retreat - placement.press * sunk
    else:
        back = -WITHDRAWAL * unit(since @ placement.entry - Z / 2)
    yield from follow(
        motor, [motor.wrist, motor.wrist + back], paths.fitts_time(float(length(back)), width=0.08)
    )


def _carry(motor: Motor, senses: Senses) -> Activity:
    """Bring what the hand holds over its destination, or over the nearest bare part of the table."""
    surroundings = senses.look()
    if senses.destination is not None:
        destination = Hull.of(senses.now(senses.destination))
        seen = min(surroundings.others, key=lambda hull: float(length(hull.centre - destination.centre)))
        spots = setting_down.spots_on(seen, surroundings.target)
    elif senses.posture == "platform":  # With the hand under it, it can only go back onto what it came from.
        depth = senses.location[2] - senses.ground
        motor.delivery = setting_down.Delivery(
            motor.wrist, motor.rotation, motor.swivel, depth, reaches_down=True
        )
        return
    else:
        spots = setting_down.spots_on_table(surroundings)
    # The hand feels where the object is, whatever the eye says.
    held = surroundings.target.moved_by(senses.location - surroundings.target.centre)
    fingers = placement_of(motor).fingers
    motor.delivery = end = setting_down.deliver(
        spots, Surroundings(held, surroundings.others), motor.wrist, motor.rotation, fingers
    )
    start, rotation, swivel = motor.wrist, motor.rotation, motor.swivel
    turn = rotation_vector(end.rotation @ rotation.T)
    distance = float(length(end.wrist - start) + paths.TURN_LENGTH * length(turn))
    if distance < 3 * senses.scene.noise + THERE_ALREADY and senses.destination is None:
        return
    above = np.array([*start[:2], end.wrist[2]])
    shares = paths.progress(paths.fitts_time(distance, width=0.015))
    wrists = paths.curve(np.array([start, above, above, end.wrist]), shares)
    rotations, swivels = (
        about(unit(turn), length(turn) * shares) @ rotation,
        swivel + shares * (end.swivel - swivel),
    )
    for motor.wrist, motor.rotation, motor.swivel in zip(wrists, rotations, swivels.tolist(), strict=True):
        yield


def _lower(motor: Motor, senses: Senses, *, duration: float) -> Activity:
    if motor.delivery is None:
        raise SynergyFailure("the hand has not been carried there")
    yield from follow(motor, [motor.wrist, motor.wrist - motor.delivery.descent * Z], duration)
    if motor.delivery.reaches_down:
        yield from seek(motor, -Z, senses.landed)


DESTINATIONS: dict[str, Callable[..., Activity]] = {
    "object": _reach,
    "rest": _halt,
    "behind object": _strike,
    "clear": _withdraw,
    "above destination": _carry,
    "destination": _lower,
}
