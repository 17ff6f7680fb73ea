"""What the body perceives of one object (§3.2.4), from observations and from how the scene looks."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from verbarm_sim.hulls import Hull, sides
from verbarm_sim.planning import Surroundings
from verbarm_sim.recording import NOTHING
from verbarm_sim.rotations import Array, length, matrix, rotation_vector
from verbarm_sim.scene import Scene, Solid
from verbarm_sim.skeleton import human

if TYPE_CHECKING:
    from verbarm_sim.world import Observation

HAND_WIDTH = 0.09  # m. An object whose middle side is longer is large.
FINGERTIP_WIDTH = 0.035  # m. An object whose longest side is shorter is tiny.
ELONGATION = 2.5  # Longest side over middle side.
STRONGEST_PUSH = 110.0  # N. The arm could do more, but a person would stop and think.
RESISTANCE_TICKS = 3  # An impact is over sooner.
RESTING_SPEED = 0.02  # m/s
RESTING_SPIN = 0.5  # rad/s
OFF_THE_GROUND = 0.02  # m
SLIP = 0.003  # m that an object may shift in the hand before it is felt to slip.
SLIP_TICKS = 4  # A slip takes people about this long to notice.
NEAR_ENOUGH = 0.7  # The share of an intended motion that counts as getting there.
CARRYING = {"pinch": 0.5, "grasp": 2.0, "wrap": 3.0, "index": 4.0}  # kg; other postures manage MOST_CARRIED.
MOST_CARRIED = 8.0

_PARTS = [link.part for link in human().links]


def is_small(solid: Solid) -> bool:
    """Whether the hand can get round it."""
    return bool(sides(solid)[1] < HAND_WIDTH)


def is_tiny(solid: Solid) -> bool:
    """Whether it has room for no more than a thumb and one finger."""
    return bool(sides(solid)[2] < FINGERTIP_WIDTH)


def is_elongated(solid: Solid) -> bool:
    """Whether it is long and thin."""
    _, middle, longest = sides(solid)
    return bool(longest > ELONGATION * middle)


@dataclass(frozen=True)
class Aim:
    """Where a motion is meant to take the object from where it was: a shift, or a rotation vector."""

    position: Array
    rotation: Array
    travel: Array
    turn: Array


class Senses:
    """Percepts of the target, with the working memory that some of them compare against."""

    def __init__(self, scene: Scene, target: int, observation: "Observation") -> None:
        self.scene, self.target, self.solid = scene, target, scene.objects[target]
        self.posture: str | None = None  # The last preshape to fire.
        self.aim: Aim | None = None
        self.allowed_force = STRONGEST_PUSH  # What the present motion may meet before it is resisted.
        self._grip: Array | None = None
        self._slipped = False
        self._pushes = deque([0.0] * RESISTANCE_TICKS, RESISTANCE_TICKS)
        self._wrist = observation.hand[:3]
        self.update(observation)

    def update(self, observation: "Observation") -> None:
        """Take in a new observation."""
        self.observation = observation
        self.touching: set[str] = set()  # The parts of the hand that are on the object.
        self._supported = False
        self.support = 0.0  # N with which other things bear the object.
        x = y = z = 0.0
        for _, touched, link, other, force, _, normal in observation.contacts:
            if link == NOTHING and self.target in (touched, other):
                self._supported = True
                self.support += force * normal[2] * (1 if touched == self.target else -1)
            elif touched == self.target:
                self.touching.add(_PARTS[link])
                x, y, z = x + force * normal[0], y + force * normal[1], z + force * normal[2]
        self.push = (x, y, z)  # The hand's net normal force on the object.
        self._pushes.append(math.hypot(x, y, z))
        if self._grip is not None and observation.tick % SLIP_TICKS == 0:
            self._slipped = bool(self.touching and length(self._in_hand() - self._grip) > SLIP)
        self._step, self._wrist = math.dist(observation.hand[:3], self._wrist), observation.hand[:3]

    @property
    def weight(self) -> float:
        """The object's mass in kilograms (WEIGHT)."""
        return self.solid.mass

    @property
    def location(self) -> Array:
        """The object's centre (OBJLOC)."""
        return np.array(self.observation.objects[self.target][:3])

    @property
    def rotation(self) -> Array:
        """The object's attitude."""
        return matrix(self.observation.objects[self.target][3:7])

    def surroundings(self) -> Surroundings:
        """The shapes of everything, where it now is."""
        hulls = [
            Hull.of(solid, np.array(state[:3]), matrix(state[3:7]))
            for solid, state in zip(self.scene.objects, self.observation.objects, strict=True)
        ]
        return Surroundings(hulls.pop(self.target), hulls)

    def note_grip(self, *, held: bool) -> None:
        """Remember where the object lies in the hand, so that a slip from there can be felt."""
        self._grip, self._slipped = self._in_hand() if held else None, False

    def _in_hand(self) -> Array:
        pose = self.observation.hand
        return (self.location - pose[:3]) @ matrix(pose[3:])

    def headway(self, aim: Aim) -> float:
        """The share of the aim that the object has achieved."""
        if aim.turn.any():
            return float(rotation_vector(self.rotation @ aim.rotation.T) @ aim.turn / (aim.turn @ aim.turn))
        return float((self.location - aim.position) @ aim.travel / (aim.travel @ aim.travel))

    def at_goal(self) -> bool | None:
        """Whether the hand has come to rest with the object about where it was aimed."""
        if self.aim is None:
            return None
        return self._step < RESTING_SPEED / 60 and self.headway(self.aim) > NEAR_ENOUGH

    def gripping(self) -> bool:
        """Whether any part of the hand is on the object."""
        return bool(self.touching)

    def resistance(self) -> bool:
        """Whether the object has pushed back with all the force that the motion allows."""
        return min(self._pushes) >= self.allowed_force

    def slipping(self) -> bool:
        """Whether a gripped object has shifted in the hand."""
        return self._slipped

    def aloft(self) -> bool:
        """Whether the object has been raised, and nothing but the hand bears it."""
        return not self._supported and bool(self.location[2] > self.solid.position[2] + OFF_THE_GROUND)

    def stable(self) -> bool:
        """Whether the object rests on something other than the hand."""
        state = self.observation.objects[self.target]
        still = math.hypot(*state[7:10]) < RESTING_SPEED and math.hypot(*state[10:13]) < RESTING_SPIN
        return self._supported and still


PERCEPTS: dict[str, Callable[[Senses], bool | None]] = {
    "small": lambda senses: is_small(senses.solid),
    "large": lambda senses: not is_small(senses.solid),
    "tiny": lambda senses: is_tiny(senses.solid),
    "elongated": lambda senses: is_elongated(senses.solid),
    "heavy": lambda senses: senses.weight > CARRYING.get(senses.posture or "palm", MOST_CARRIED),
    "resistance": Senses.resistance,
    "slipping": Senses.slipping,
    "aloft": Senses.aloft,
    "stable": Senses.stable,
    "gripping": Senses.gripping,
    "at goal": Senses.at_goal,
}
