"""The hand in a few numbers: a pose of the wrist and a posture, in place of nineteen joints."""

from dataclasses import dataclass

import numpy as np

from verbarm_sim import hand, postures
from verbarm_sim.commands import REST_ROTATION, REST_SWIVEL, REST_WRIST, Span
from verbarm_sim.hand_synergies import CLOSING_TORQUE, SQUEEZE, STRONGEST_GRIP, grip_torques
from verbarm_sim.kinematics import ARM, FINGERS, STRENGTH
from verbarm_sim.motor import Motor
from verbarm_sim.planning import SWIVELS
from verbarm_sim.reaching import BALLISTIC_TORQUES
from verbarm_sim.rotations import Array, about, length, rotation_vector, unit

POSTURES = tuple(postures.POSTURES)
LIGHTEST_GRIP = 1.0  # N. With less, the fingers only close gently.
WIDEST = 0.16  # m between thumb and fingertips.
# Least, at zero, and most. A posture's weight, a grip and a softness below zero are none.
_SPANS = {
    "x": (0.05, REST_WRIST[0], 0.85),
    "y": (-0.65, REST_WRIST[1], 0.45),
    "z": (0.0, REST_WRIST[2], 0.55),
    **dict.fromkeys(("turn x", "turn y", "turn z"), (-np.pi, 0.0, np.pi)),
    "swivel": (SWIVELS[0], REST_SWIVEL, SWIVELS[-1]),
    **dict.fromkeys(POSTURES, (-1.0, 0.0, 1.0)),
    "bend": (-1.0, 0.0, 1.0),
    "aperture": (0.0, 0.5, 1.0),
    "grip": (-1.0, 0.0, STRONGEST_GRIP),
    "softness": (-1.0, 0.0, 1.0),
}
NAMES = tuple(_SPANS)
GESTURE = Span(*np.transpose(list(_SPANS.values())))


@dataclass(frozen=True)
class Shape:
    """A posture's two parameters. `bend` is in radians; `aperture` is a share of the widest."""

    bend: float
    aperture: float

    def fingers(self, posture: str) -> Array:
        """The finger angles."""
        if posture in postures.OPPOSING:
            digits = postures.OPPOSING[posture]
            centre, axis = postures.grip_line(digits, self.bend)
            return np.array(
                hand.opposition(postures.SPARE_FINGERS, digits, centre, axis, self.aperture * WIDEST / 2)
            )
        if posture == "wrap":
            return np.array(hand.WRAP_CLOSED + self.aperture * np.subtract(hand.WRAP_OPEN, hand.WRAP_CLOSED))
        if posture == "index":
            return np.array(hand.POINTING + max(0.0, self.bend) * np.subtract(postures.HOOKED, hand.POINTING))
        return np.array(hand.flat(self.bend))


def command_for(gesture: Array) -> Array:
    """The motor command for a gesture, whose numbers are from -1 to 1 in the order of NAMES."""
    numbers = GESTURE.quantities(gesture)
    wrist, turn, swivel, weights = numbers[:3], numbers[3:6], numbers[6], numbers[7:-4]
    bend, aperture, grip, softness = numbers[-4:].tolist()
    posture, weight = POSTURES[weights.argmax()], max(0.0, weights.max())
    fingers = hand.RELAXED + weight * (Shape(bend, aperture).fingers(posture) - hand.RELAXED)
    torques = STRENGTH[FINGERS]
    if grip > 0 and posture in postures.GRIPS:
        squeezing = postures.OPPOSING.get(posture, ())[1:]
        torques = (
            grip_torques(posture, squeezing, grip) if grip > LIGHTEST_GRIP else 0 * torques + CLOSING_TORQUE
        )
        for digit in squeezing if grip > LIGHTEST_GRIP else ():
            fingers[hand.JOINTS[digit].start] += SQUEEZE
    arm = STRENGTH[ARM] + max(0.0, softness) * (BALLISTIC_TORQUES - STRENGTH[ARM])
    rotation = about(unit(turn), length(turn)) @ REST_ROTATION
    return Motor(wrist, rotation, float(swivel), fingers, arm, torques).command()


def gesture_of(motor: Motor, posture: str | None, weight: float) -> Array:
    """The gesture that comes nearest to a motor's set points, with its posture `weight` of the way formed."""
    shape = _shape_of(motor, posture) if posture and motor.placement else Shape(0.0, 0.5)
    closing = motor.finger_torques.max() < STRENGTH[FINGERS].min()
    return GESTURE.shares(
        [
            *motor.wrist,
            *rotation_vector(motor.rotation @ REST_ROTATION.T),
            motor.swivel,
            *(weight * (each == posture) for each in POSTURES),
            shape.bend,
            shape.aperture,
            motor.grip_force or closing * LIGHTEST_GRIP / 2,
            float((motor.arm_torques < STRENGTH[ARM]).any()),
        ]
    )


def _shape_of(motor: Motor, posture: str) -> Shape:
    assert motor.placement
    planned, index = motor.placement.fingers, hand.JOINTS["index"]
    if grip := motor.placement.opposition:
        thumb = float((hand.thumb_tip(motor.fingers) - grip.centre) @ grip.axis)
        return Shape(float(np.atan2(grip.axis[2], grip.axis[0])), 2 * (-thumb - hand.RADII["thumb"]) / WIDEST)
    if posture == "wrap":
        opened, closed = (shape[index.start] for shape in (hand.WRAP_OPEN, hand.WRAP_CLOSED))
        return Shape(0.0, (motor.fingers[index.start] - closed) / (opened - closed))
    return Shape(float(planned == postures.HOOKED) if posture == "index" else planned[index.start], 0.5)
