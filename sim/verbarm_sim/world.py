"""The one loop: a motor command goes in, physics advances a tick, an observation comes out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import mul, sub
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.commands import COMMAND, JOINTS, REST, RESTING
from verbarm_sim.physics import Physics
from verbarm_sim.recording import CONTACT, NOTHING, TICK, Recording
from verbarm_sim.rotations import Array
from verbarm_sim.scene import RESETS_AT, SWITCHES_AT, Scene
from verbarm_sim.skeleton import human

STEPS_PER_TICK = 2
# While everything else is still and the body cannot reach it within the tick, only the motors are at work.
# They track their targets alike at any step, so steps are then twice as long.
STILL = 0.003  # m/s, and ten times as many rad/s.
BERTH = 0.003  # m that the body must keep, beyond what it can sweep.
FAR = 0.1  # m past which room is not measured.
LEVERS = (0.9, 0.75, 0.75, 0.45, 0.45, 0.12, 0.2, 0.2, *[0.1] * 11)  # m from a joint to what it swings.
SHIFT_TICKS = 6  # Over which a disturbance shifts an object.
TOUCHING = 0.0005  # m. Surfaces this close count as in contact, even with no force between them.

Contact = tuple[int, int, int, int, float, Sequence[float], Sequence[float]]  # The fields of CONTACT.


@dataclass(slots=True)
class Observation:
    """The state of the world after a tick. Plain sequences, since most are read once or never."""

    tick: int
    joint_angles: Sequence[float]
    joint_speeds: Sequence[float]
    torques: Sequence[float]
    hand: Sequence[float]  # The wrist's position and the hand's orientation.
    objects: list[tuple[float, ...]]  # Position, orientation, velocity, spin, slider travel.
    contacts: list[Contact]


def _spline(steps: int) -> Array:
    """Weights (steps, 2, 3) that turn the last three targets into each physics step's target and speed.

    They trace a quadratic B-spline, so acceleration is spread evenly over a tick whatever the time step.
    """
    shares = np.arange(steps + 1) / steps
    targets = np.stack([(1 - shares) ** 2 / 2, 0.5 + shares * (1 - shares), shares**2 / 2], -1)
    return np.stack([targets[:-1], np.diff(targets, axis=0) * steps / TICK], 1)


_TICK_END = np.array([0.0, 0.5, 0.5])  # Where that spline is at the end of a tick.


class World:
    """A body at a table. After it is built, only `step` changes it."""

    def __init__(self, scene: Scene, *, steps_per_tick: int = STEPS_PER_TICK) -> None:
        self.scene = scene
        self._physics = Physics(human(), scene, REST.tolist(), TICK / steps_per_tick)
        self._commands = [RESTING]
        self._targets = np.tile(REST, (3, 1))  # The last three.
        self._disturbed = [-1] * len(scene.disturbances)
        self._lights, self._pressed = np.zeros((2, len(scene.objects)), bool)
        self._splines = {False: _spline(steps_per_tick), True: _spline(max(1, steps_per_tick // 2))}
        self._room = 0.0  # What is surely left between the body and anything else.
        self._history = [self._observe(0, [])]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the physics engine."""
        self._physics.close()

    @property
    def observation(self) -> Observation:
        """The latest observation."""
        return self._history[-1]

    def step(self, command: Array) -> Observation:
        """Apply a motor command for one tick. Values past -1 or 1 are clipped.

        Targets are smoothed, and so trail by half a tick.
        """
        if command.shape != (2 * JOINTS,):
            raise ValueError(f"A motor command has shape ({2 * JOINTS},), not {np.shape(command)}.")
        if not math.isfinite(command.sum()):
            raise ValueError("The motor command holds NaN or infinity.")
        applied = np.minimum(np.maximum(command, -1, dtype=np.float32), 1)
        settings = COMMAND.quantities(applied)
        self._disturb()
        self._targets[:2], self._targets[2] = self._targets[1:], settings[:JOINTS]
        torques = settings[JOINTS:].tolist()
        steps = (self._splines[self._flying()] @ self._targets).tolist()
        self._physics.pace(TICK / len(steps))
        points: list[Any] = []
        for targets, speeds in steps:
            points += self._physics.step(targets, speeds, torques)
        self._commands.append(applied)
        self._history.append(self._observe(self.observation.tick + 1, points, len(steps)))
        return self.observation

    def cut(self, target: int) -> Recording:
        """The recording since the last cut, or since the start. The next one starts from this state."""
        history, commands = self._history, self._commands
        self._history, self._commands = history[-1:], commands[-1:]
        objects = np.array([each.objects for each in history], np.float32).reshape(len(history), -1, 14)
        contacts = np.array([contact for each in history for contact in each.contacts], CONTACT)
        contacts["tick"] -= history[0].tick
        return Recording(
            self.scene,
            human(),
            target,
            joint_angles=np.array([each.joint_angles for each in history], np.float32),
            commands=np.array(commands),
            torques=np.array([each.torques for each in history], np.float32),
            object_poses=objects[..., :7],
            object_joints=objects[..., 13],
            contacts=contacts,
            lights=self._switch(objects[..., 13]),
            disturbed=np.array([max(-1, tick - history[0].tick) for tick in self._disturbed], np.int32),
        )

    def _flying(self) -> bool:
        """Whether the body will move through the coming tick with nothing else astir or within its reach."""
        now = self.observation
        astir = (
            max(math.hypot(*state[7:10]), math.hypot(*state[10:13]) / 10) > STILL for state in now.objects
        )
        if not now.tick or self._physics.crowded or any(astir):  # At the start, things have yet to settle.
            self._room = 0.0
            return False
        errors = map(sub, (_TICK_END @ self._targets).tolist(), now.joint_angles)
        driven, coasting = (math.hypot(*map(mul, LEVERS, each)) for each in (errors, now.joint_speeds))
        sweep = max(driven, coasting * TICK)
        if self._room < sweep + BERTH:
            self._room = self._physics.room(FAR)
        self._room -= sweep
        return self._room >= BERTH

    def _switch(self, travels: Array) -> NDArray[np.bool_]:
        """Each lamp's state over these ticks: it flips when its slider is pressed from released."""
        lights = np.tile(self._lights, (len(travels), 1))
        for number, solid in enumerate(self.scene.objects):
            if solid.lamp and solid.slider:
                for tick, share in enumerate(travels[:, number] / solid.slider.travel):
                    if share > SWITCHES_AT and not self._pressed[number]:
                        lights[tick:, number] ^= True
                    self._pressed[number] = share > (RESETS_AT if self._pressed[number] else SWITCHES_AT)
        self._lights = lights[-1]
        return lights

    def _disturb(self) -> None:
        tick = self.observation.tick
        for number, each in enumerate(self.scene.disturbances):
            solid = self.scene.objects[each.object]
            risen = self.observation.objects[each.object][2] - solid.position[2]
            if (
                self._disturbed[number] < 0
                and tick * TICK >= each.time
                and (not each.rise or risen >= each.rise)
            ):
                self._disturbed[number] = tick
                self._physics.set_mass(each.object, solid.mass * each.load)
            if any(each.shift) and 0 <= self._disturbed[number] > tick - SHIFT_TICKS:
                self._room = 0.0
                self._physics.displace(each.object, [part / SHIFT_TICKS for part in each.shift])

    def _observe(self, tick: int, points: list[Any], steps: int = 1) -> Observation:
        physics = self._physics
        return Observation(
            tick, *physics.joints(), physics.hand(), physics.objects(), self._merge(tick, points, steps)
        )

    def _merge(self, tick: int, points: list[Any], steps: int) -> list[Contact]:
        """One contact for each pair that touched during the tick, placed at its hardest point."""
        body, table = self._physics.body, self._physics.table
        totals: dict[tuple[int, int, int], float] = {}
        hardest: dict[tuple[int, int, int], Any] = {}
        for point in points:
            force = point[9]
            if force > 0 or point[8] < TOUCHING:
                pair = (point[1], point[2], point[3] if point[1] == body else point[4])
                totals[pair] = totals.get(pair, 0.0) + force
                if pair not in hardest or force > hardest[pair][9]:
                    hardest[pair] = point
        contacts: list[Contact] = []
        for (first, second, link), point in hardest.items():
            x, y, z = point[7]  # Bullet's normal is the way that the first body is pushed.
            touched, toucher, normal = (
                (first, second, (x, y, z)) if first < second else (second, first, (-x, -y, -z))
            )
            by = (link, NOTHING) if toucher == body else (NOTHING, -1 if toucher == table else toucher)
            force = totals[first, second, link] / steps
            contacts.append((tick, -1 if touched == table else touched, *by, force, point[5], normal))
        return contacts
