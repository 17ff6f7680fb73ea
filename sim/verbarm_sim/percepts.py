"""What the body perceives (§3.2.4), from observations and from how the scene looks."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from verbarm_sim.appearance import is_elongated, is_small, is_tiny, is_upright
from verbarm_sim.hulls import Hull, Surroundings
from verbarm_sim.recording import NOTHING, TICK
from verbarm_sim.rotations import Array, Z, matrix, rotation_vector
from verbarm_sim.scene import Scene, Solid
from verbarm_sim.skeleton import human
from verbarm_xschemas import SynergyFailure

if TYPE_CHECKING:
    from verbarm_sim.world import Observation

STRONGEST_PUSH = 110.0  # N. The arm could do more, but a person would stop and think.
RESISTANCE_TICKS = 3  # An impact is over sooner.
RESTING_SPEED = 0.02  # m/s
RESTING_SPIN = 0.5  # rad/s
OFF_THE_GROUND = 0.015  # m
SLIP = 0.0015  # m that an object may shift in the hand before it is felt to slip.
DRAGGED_SLIP = 0.005  # m. The table rocks what is dragged, and a tighter grip would only press it down.
MOVED = 0.012  # m that it may shift after the hand has aimed before the aim is no good.
BUMP = 5.0  # N with which the hand notices meeting something else.
NEAR_ENOUGH = 0.7  # The share of an intended motion that counts as getting there.
CARRYING = {"pinch": 0.5, "grasp": 2.0, "wrap": 3.0, "index": 4.0}  # kg; other postures manage MOST_CARRIED.
MOST_CARRIED = 8.0

_PARTS = [link.part for link in human().links]


@dataclass(frozen=True)
class Aim:
    """Where a motion is meant to take the object from where it was: a shift, or a rotation vector."""

    position: Array
    rotation: Array
    travel: Array
    turn: Array


class Senses:
    """Percepts of the target, with the working memory that some of them compare against."""

    def __init__(self, scene: Scene, observation: "Observation", rng: np.random.Generator) -> None:
        self.scene = scene
        self.target = 0
        self.destination: int | None = None  # What to put the target on or in; None is the table.
        self.held: int | None = None  # What the hand has taken hold of and not let go.
        self.posture: str | None = None  # The last preshape to fire.
        self.aim: Aim | None = None
        self.allowed_force = STRONGEST_PUSH  # What the present motion may meet before it is resisted.
        self._rng = rng
        self._seen: Sequence[float] | None = None  # Where the target was when the hand last aimed.
        self._grip: Sequence[float] | None = None
        self.ground = 0.0  # The height from which the held object was taken.
        self._pushes = deque([0.0] * RESISTANCE_TICKS, RESISTANCE_TICKS)
        self.observation = observation
        self.update(observation)

    def attend(self, target: int) -> None:
        """Make another object the one that percepts and synergies are about."""
        if target != self.target:
            self.target, self.aim, self._seen = target, None, None
            self._feel()

    def update(self, observation: "Observation") -> None:
        """Take in a new observation."""
        ticks = max(1, observation.tick - self.observation.tick)
        self._step = math.dist(observation.hand[:3], self.observation.hand[:3]) / ticks
        self.observation = observation
        self._feel()
        self._pushes.append(math.hypot(*self.push))

    def _feel(self) -> None:
        self.touching: set[str] = set()  # The parts of the hand that are on the target.
        self.support = 0.0  # N with which other things bear it.
        self._supported, self._bumped = self.scene.objects[self.target].fixed, False
        x = y = z = 0.0
        for _, touched, link, other, force, _, normal in self.observation.contacts:
            if link == NOTHING:
                if self.target in (touched, other):
                    upward = normal[2] if touched == self.target else -normal[2]
                    self._supported |= upward > 0.3
                    self.support += force * upward
            elif touched == self.target:
                self.touching.add(_PARTS[link])
                x, y, z = x + force * normal[0], y + force * normal[1], z + force * normal[2]
            else:
                self._bumped |= force > BUMP
        self.push = (x, y, z)  # The hand's net normal force on the target.

    def now(self, number: int) -> Solid:
        """An object as it now stands."""
        solid, state = self.scene.objects[number], self.observation.objects[number]
        slider = solid.slider and replace(solid.slider, start=0.0 if solid.slider.spring else state[13])
        return replace(solid, position=state[:3], orientation=state[3:7], slider=slider)  # type: ignore[arg-type]

    @property
    def solid(self) -> Solid:
        """The target as it now stands."""
        return self.now(self.target)

    @property
    def weight(self) -> float:
        """Its mass in kilograms (WEIGHT). A load that is added later is not seen."""
        return self.scene.objects[self.target].mass

    @property
    def location(self) -> Array:
        """Its centre, or its handle's (OBJLOC)."""
        state, slider = self.observation.objects[self.target], self.scene.objects[self.target].slider
        centre = np.array(state[:3])
        return centre + state[13] * self.rotation @ slider.axis if slider and slider.handle else centre

    @property
    def rotation(self) -> Array:
        """Its attitude."""
        return matrix(self.observation.objects[self.target][3:7])

    def look(self) -> Surroundings:
        """The shapes of everything, each seen with a fresh error as large as the scene's noise."""
        self._seen = self.observation.objects[self.target][:3]
        errors = self._rng.normal(0, self.scene.noise, (len(self.scene.objects), 3))
        return Surroundings.of([self.now(number) for number in range(len(errors))], self.target, errors)

    def topmost(self) -> int | None:
        """The highest loose object that is over the target."""
        hull = Hull.of(self.solid)
        heights = {
            number: state[2]
            for number, state in enumerate(self.observation.objects)
            if number != self.target
            and not self.scene.objects[number].fixed
            and state[2] > hull.entry(np.array(state[:3]), Z)[0][2]
        }
        return max(heights, key=heights.__getitem__, default=None)

    def filler(self, role: str) -> int:
        """The object that a net means by `object`, `destination`, `held` or `topmost`."""
        fillers = {"object": self.target, "destination": self.destination, "held": self.held}
        if role != "topmost" and role not in fillers:
            raise ValueError(f'Unknown role "{role}". The choices are: {", ".join(fillers)}, topmost.')
        number = self.topmost() if role == "topmost" else fillers[role]
        if number is None:
            raise SynergyFailure(f"there is no {role} object")
        return number

    def note_hold(self, *, held: bool, gripped: bool = False) -> None:
        """Remember what the hand holds and where that lies in it, so that a slip from there can be felt."""
        if held and self.held is None:
            self.ground = self.observation.objects[self.target][2]
        self.held = self.target if held else None
        self._grip = self._in_hand() if gripped else None

    def _in_hand(self) -> Sequence[float]:
        """The target's centre in the hand's frame. Plain floats, since this runs every tick of a grip."""
        (px, py, pz, x, y, z, w), centre = self.observation.hand, self.observation.objects[self.target]
        a, b, c = centre[0] - px, centre[1] - py, centre[2] - pz
        d, e, f = 2 * (z * b - y * c), 2 * (x * c - z * a), 2 * (y * a - x * b)
        return a + w * d + z * e - y * f, b + w * e + x * f - z * d, c + w * f + y * d - x * e

    def headway(self, aim: Aim) -> float:
        """The share of the aim that the target has achieved."""
        if aim.turn.any():
            return float(rotation_vector(self.rotation @ aim.rotation.T) @ aim.turn / (aim.turn @ aim.turn))
        return float((self.location - aim.position) @ aim.travel / (aim.travel @ aim.travel))

    def at_goal(self) -> bool | None:
        """Whether the target is about where it was aimed. That is not known until the hand is at rest."""
        if self.aim is None or self._step > RESTING_SPEED * TICK:
            return None
        return self.headway(self.aim) > NEAR_ENOUGH

    def gripping(self) -> bool:
        """Whether any part of the hand is on the target."""
        return bool(self.touching)

    def resistance(self) -> bool:
        """Whether the target has pushed back with all the force that the motion allows."""
        return min(self._pushes) >= self.allowed_force

    def slipping(self) -> bool:
        """Whether a gripped object has shifted in the hand."""
        if self._grip is None or not self.touching or self.scene.objects[self.target].fixed:
            return False
        return math.dist(self._in_hand(), self._grip) > (DRAGGED_SLIP if self._supported else SLIP)

    def moved(self) -> bool:
        """Whether the target has left the place at which the hand aimed."""
        return (
            self._seen is not None
            and math.dist(self._seen, self.observation.objects[self.target][:3]) > MOVED
        )

    def burdened(self) -> bool:
        """Whether the hand has raised something and not put it back."""
        if self.held is None:
            return False
        on_hand = any(
            touched == self.held and link != NOTHING for _, touched, link, *_ in self.observation.contacts
        )
        return on_hand and self.observation.objects[self.held][2] > self.ground + OFF_THE_GROUND

    def aloft(self) -> bool:
        """Whether that is the target."""
        return self.held == self.target and self.burdened()

    def landed(self) -> bool:
        """Whether the target, or the hand round it, has met something."""
        return self._supported or self._bumped

    def stable(self) -> bool:
        """Whether the target rests on something other than the hand."""
        state = self.observation.objects[self.target]
        still = math.hypot(*state[7:10]) < RESTING_SPEED and math.hypot(*state[10:13]) < RESTING_SPIN
        return self._supported and still


PERCEPTS: dict[str, Callable[[Senses], bool | None]] = {
    "small": lambda senses: is_small(senses.solid),
    "large": lambda senses: not is_small(senses.solid),
    "tiny": lambda senses: is_tiny(senses.solid),
    "elongated": lambda senses: is_elongated(senses.solid),
    "upright": lambda senses: is_upright(senses.solid),
    "heavy": lambda senses: senses.weight > CARRYING.get(senses.posture or "palm", MOST_CARRIED),
    "covered": lambda senses: senses.topmost() is not None,
    "wrapped": lambda senses: senses.posture == "wrap",
    "resistance": Senses.resistance,
    "slipping": Senses.slipping,
    "moved": Senses.moved,
    "burdened": Senses.burdened,
    "aloft": Senses.aloft,
    "landed": Senses.landed,
    "stable": Senses.stable,
    "gripping": Senses.gripping,
    "at goal": Senses.at_goal,
}
