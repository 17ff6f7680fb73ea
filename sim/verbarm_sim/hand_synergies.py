"""The synergies that shape, close and open the hand (§3.2.1)."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from verbarm_sim import hand, paths
from verbarm_sim.arm_synergies import DRAGGING_LOAD, drag, press
from verbarm_sim.kinematics import FINGERS, STRENGTH
from verbarm_sim.motor import Motor
from verbarm_sim.percepts import Senses
from verbarm_sim.postures import GRIPS, PRESHAPE_CLEARANCE, WRAP_GAP, Opposition
from verbarm_sim.reaching import SEEKING_DEPTH, follow, placement_of, seek
from verbarm_sim.recording import GRAVITY, TICK
from verbarm_sim.rotations import Array, length
from verbarm_sim.scene import Solid
from verbarm_xschemas.body import Activity, SynergyFailure

CLOSING_TIME = 0.28  # s
CLOSING_TORQUE = 0.15  # N·m. Enough to move a finger, too little to fling a bead.
CLOSING_DEPTH = 0.012  # m past the expected surface that a digit goes in search of it.
SQUEEZE = 0.25  # rad that the knuckles are driven past contact, so that their torque limit sets the force.
SQUEEZE_TIME = 0.08  # s
FINGER_LEVER = 0.058  # m from a knuckle to its bent fingertip.
STRONGEST_GRIP = 60.0  # N
EASY_GRIP, FIRM_GRIP = (1.4, 1.5), (2.2, 14.0)  # Times the least force that holds, and newtons beyond that.
DELICATE = 0.1  # kg. Anything lighter is held more lightly, or it would be squeezed out.
SLIPPERIEST = 0.25  # The least friction that a grip allows for.
TIGHTENING = 1.8
TIGHTENING_TIME = 0.03  # s. A reflex.
RESTING_FORCE = 4.0  # N
EASING_TICKS = 8
OPENING_TIME = 0.2  # s
WRAP_SHARES = np.array(hand.shape((3.0, 0.5, 0.35), (0.25, 0.25)))  # Of the wrap's torque, by joint.


def preshape(posture: str, motor: Motor, senses: Senses) -> Activity:
    """GRASP, WRAP, PINCH, PALM, PLATFORM or POINT: shape the hand for the object, in step with the reach."""
    senses.posture = posture
    yield  # The reach now chooses a placement for this posture, which fixes the aperture.
    fingers, grip = placement_of(motor).fingers, placement_of(motor).opposition
    if grip is None or not motor.reach_time:
        yield from _shape(motor, fingers, paths.SHAPED_BY * motor.reach_time)
        return
    gap = grip.width / 2 + PRESHAPE_CLEARANCE + motor.opening
    widest = hand.opposition(fingers, grip.digits, grip.centre, grip.axis, gap)
    yield from _shape(motor, widest, paths.SHAPED_BY * motor.reach_time)
    yield from _shape(motor, fingers, (1 - paths.SHAPED_BY) * motor.reach_time - TICK)


def _shape(motor: Motor, fingers: Sequence[float], duration: float) -> Activity:
    start = motor.fingers
    for motor.fingers in start + np.outer(paths.progress(duration), fingers - start):
        yield


def least_grip(solid: Solid, accel: float) -> float:
    """The force on each of two sides, in newtons, below which friction cannot raise the object at `accel`."""
    return solid.mass * (GRAVITY + accel) / (2 * max(solid.friction, SLIPPERIEST))


def apply_hand(
    motor: Motor,
    senses: Senses,
    *,
    duration: float | None = None,
    accel: float = 0.0,
    security: float = 1.0,
    dragging: bool = False,
) -> Activity:
    """APPLY_HAND: close the fingers, or move an open hand, until the object is felt.

    A grip is made firm enough to move the object's weight at `accel`, with a margin that grows with
    `security` from 0, as people carry things, to 1. For `dragging`, it then takes most of the weight.
    """
    placement = placement_of(motor)
    if senses.posture not in GRIPS:
        yield from _lay_on(motor, senses, duration)
        # The hand was still moving when it felt the surface: give way until it only rests there.
        easing = press(motor, senses, np.tile(motor.wrist, (EASING_TICKS, 1)), RESTING_FORCE / 2)
        yield  # The last command takes this tick to arrive.
        yield from takewhile(lambda _: placement.press @ senses.push > RESTING_FORCE, easing)
        senses.note_hold(held=senses.posture == "platform")
        return
    motor.finger_torques = np.full(len(motor.fingers), CLOSING_TORQUE)
    if placement.opposition:
        yield from _oppose(motor, senses, placement.opposition)
    else:
        inward = -motor.rotation[:, 2] * WRAP_GAP
        closing_in = follow(motor, [motor.wrist, motor.wrist + 1.6 * inward], 1.3 * CLOSING_TIME)
        if not senses.touching:
            yield from takewhile(lambda _: not senses.touching, closing_in)
        yield from _shape(motor, hand.WRAP_CLOSED, 1.3 * CLOSING_TIME)
    margin, spare = np.add(EASY_GRIP, security * np.subtract(FIRM_GRIP, EASY_GRIP)).tolist()
    spare *= np.clip((senses.weight / DELICATE) ** 0.5, security, 1)
    force = max(margin * least_grip(senses.solid, accel) + spare, motor.needed_grips.get(senses.target, 0))
    yield from _squeeze(motor, senses, force, SQUEEZE_TIME)
    if len(senses.touching) < 2:
        raise SynergyFailure("missed")
    if dragging and not senses.solid.fixed:
        for _ in drag(motor, senses, np.tile(motor.wrist, (2 * EASING_TICKS, 1))):
            yield
            if senses.support < 2 * DRAGGING_LOAD * senses.weight * GRAVITY:
                break
        senses.note_hold(held=True, gripped=True)


def _lay_on(motor: Motor, senses: Senses, duration: float | None) -> Activity:
    placement = placement_of(motor)
    start, inward = motor.wrist, placement.press
    end = start - placement.retreat
    beside = end - inward * ((end - start) @ inward) * (senses.posture == "platform")  # Under, and then up.
    duration = duration * placement.share**0.5 if duration else paths.fitts_time(float(length(end - start)))
    for _ in follow(motor, [start, beside, beside, end], duration):
        if senses.touching and length(motor.wrist - end) < SEEKING_DEPTH:
            return
        yield
    yield from seek(motor, inward, senses.gripping)


def _oppose(motor: Motor, senses: Senses, grip: Opposition) -> Activity:
    """Bring each fingertip in along the line of the grip until it touches."""
    motor.fingers = motor.fingers.copy()
    motor.finger_torques[hand.JOINTS["thumb"]] *= len(grip.digits)
    for share in paths.progress(CLOSING_TIME).tolist():
        closing = [digit for digit in grip.digits if digit not in senses.touching]
        if not closing:
            break
        gap = grip.width / 2 + PRESHAPE_CLEARANCE - share * (PRESHAPE_CLEARANCE + CLOSING_DEPTH)
        for digit in closing:
            motor.fingers[hand.JOINTS[digit]] = hand.opposed(digit, grip.centre, grip.axis, gap)
        yield
    motor.squeezing = tuple(digit for digit in grip.digits[1:] if digit in senses.touching) or grip.digits[1:]
    motor.fingers = np.array(senses.observation.joint_angles[FINGERS])
    for digit in motor.squeezing:
        motor.fingers[hand.JOINTS[digit].start] += SQUEEZE


def _squeeze(motor: Motor, senses: Senses, force: float, duration: float) -> Activity:
    """Build the grip up to `force`. The thumb stays stiff, and the fingers press the object against it."""
    start, motor.grip_force = motor.grip_force, min(force, STRONGEST_GRIP)
    for share in paths.progress(duration).tolist():
        force = start + share * (motor.grip_force - start)
        motor.finger_torques = grip_torques(senses.posture, motor.squeezing, force)
        yield
    senses.note_hold(held=True, gripped=True)


def grip_torques(posture: str | None, squeezing: Sequence[str], force: float) -> Array:
    """The fingers' torque limits with which these of them grip with `force`."""
    torque = max(CLOSING_TORQUE, force * FINGER_LEVER)
    if posture == "wrap":
        return np.asarray(np.maximum(WRAP_SHARES * torque, CLOSING_TORQUE / 2))
    torques: Array = STRENGTH[FINGERS].copy()
    for digit in squeezing:
        torques[hand.JOINTS[digit].start] = torque / len(squeezing)
    return torques


def tighten_grip(motor: Motor, senses: Senses) -> Activity:
    """TIGHTEN_GRIP: grip harder, and remember to do so if the object must be picked up again."""
    if not senses.landed():
        motor.needed_grips[senses.target] = TIGHTENING * motor.grip_force
    yield from _squeeze(motor, senses, TIGHTENING * motor.grip_force, TIGHTENING_TIME)


def release(motor: Motor, senses: Senses) -> Activity:
    """RELEASE: open the hand, ending any grip."""
    senses.note_hold(held=False)
    if motor.grip_force:
        motor.grip_force, motor.squeezing = 0.0, ()
        motor.fingers = np.array(senses.observation.joint_angles[FINGERS])
        yield  # The targets come back to the fingers before the fingers get their strength back.
        motor.finger_torques = STRENGTH[FINGERS].copy()
        yield from _shape(motor, placement_of(motor).fingers, OPENING_TIME)
