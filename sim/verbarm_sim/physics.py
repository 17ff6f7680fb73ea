"""PyBullet as the physics engine. This drives motors, steps and reads back."""

from collections.abc import Sequence
from typing import Any

from verbarm_sim.building import Builder
from verbarm_sim.clients import Client, bullet
from verbarm_sim.recording import GRAVITY
from verbarm_sim.scene import Scene
from verbarm_sim.skeleton import Skeleton

SOLVER_ITERATIONS = 30
LIGHT, MANY_ITERATIONS = 0.15, 90  # kg under which an object that the arm leans on needs more, and how many.
FREE_ITERATIONS = 12  # Enough for the motors alone, while the body is near nothing.
# A tower creeps and falls unless the solver starts from its last answer, and goes on for longer.
TOWER = 3  # Loose objects from which one can be built.
TOWER_SOLVER = {"warmStartingFactor": 0.9, "solverResidualThreshold": 1e-7}
USUAL_SOLVER = {"warmStartingFactor": 0.1, "solverResidualThreshold": 1e-5}  # The residual is in (m/s)².
# The share of an overlap between hard things that is undone each step. At Bullet's 0.08, a light object that
# the arm presses sinks a centimetre into the table.
CONTACT_ERP = 0.8
GAIN_RATE = 120  # Hz at which the skeleton's gains are stated.
CONTACT_BREAKING = 0.06  # A share of a shape's size. At Bullet's 0.02, fingers lose their contact points.
SPRING_PRELOAD = 0.3  # N, beyond what holds a slider up against its own weight.


class Physics:
    """One Bullet client, holding one body and one scene. Several can share a process."""

    def __init__(self, skeleton: Skeleton, scene: Scene, angles: Sequence[float], step: float) -> None:
        self._client = Client()
        self._call = self._client.call
        self._skeleton, self._step, self._gains = skeleton, 0.0, [0.0]
        self.pace(step)  # Before anything is built: Bullet stores a drawer's friction as an impulse per step.
        masses = [solid.mass for solid in scene.objects if not solid.fixed]
        towering, light = len(masses) >= TOWER, min(masses, default=LIGHT) < LIGHT
        self._iterations = {  # By whether the body is near anything.
            False: MANY_ITERATIONS if towering else FREE_ITERATIONS,
            True: MANY_ITERATIONS if towering or light else SOLVER_ITERATIONS,
        }
        self._call(bullet.setGravity, 0, 0, -GRAVITY)
        self._call(
            bullet.setPhysicsEngineParameter,
            numSolverIterations=self._iterations[False],
            **(TOWER_SOLVER if towering else USUAL_SOLVER),
            contactERP=CONTACT_ERP,
            useSplitImpulse=1,  # Undoing an overlap then gives no speed, so what is dropped does not leap.
            splitImpulsePenetrationThreshold=0.0,
            deterministicOverlappingPairs=1,
            enableFileCaching=0,
            contactBreakingThreshold=CONTACT_BREAKING,
        )
        builder = Builder(self._client)  # An object's number in the scene is its number in Bullet.
        self._objects = [builder.add_solid(solid) for solid in scene.objects]
        self.table = builder.add_solid(scene.table)
        self.body = builder.add_body(skeleton, angles)
        self._sliders = {number: solid.slider for number, solid in enumerate(scene.objects) if solid.slider}
        self._springs = {number: slider for number, slider in self._sliders.items() if slider.spring}
        self._preloads = {
            number: SPRING_PRELOAD - slider.axis[2] * scene.objects[number].mass * GRAVITY
            for number, slider in self._sliders.items()
        }
        self._joints = list(range(len(skeleton.links)))
        self._towering, self._near = towering, False
        self._palm = skeleton.index["palm"]

    def close(self) -> None:
        """Free the engine. Nothing may be called afterwards."""
        self._client.close()

    def pace(self, step: float) -> None:
        """Set the length of the coming steps, in seconds."""
        if step != self._step:
            self._step = step
            self._gains = [1 - (1 - link.gain) ** (GAIN_RATE * step) for link in self._skeleton.links]
            self._call(bullet.setPhysicsEngineParameter, fixedTimeStep=step)

    @property
    def crowded(self) -> bool:
        """Whether the body is near anything, or there may be a tower, which needs steps of one length."""
        return self._near or self._towering

    def room(self, most: float) -> float:
        """The least distance from the body to anything else, up to `most`."""
        for number in range(self.body):
            for point in bullet.getClosestPoints(
                self.body, number, most, physicsClientId=self._client.number
            ):
                most = min(most, point[8])
        return most

    def step(self, targets: list[float], speeds: list[float], torques: list[float]) -> Sequence[Any]:
        """Advance one physics step under these motor settings, and return Bullet's contact points."""
        client = self._client.number
        bullet.setJointMotorControlArray(
            self.body,
            self._joints,
            bullet.POSITION_CONTROL,
            targets,
            speeds,
            torques,
            self._gains,
            physicsClientId=client,
        )
        for number, slider in self._springs.items():
            force = self._preloads[number] + slider.spring * max(0.0, self.travel(number))
            bullet.setJointMotorControl2(
                number, 0, bullet.POSITION_CONTROL, 0, force=force, positionGain=0.3, physicsClientId=client
            )
        bullet.stepSimulation(client)
        contacts: Sequence[Any] = bullet.getContactPoints(physicsClientId=client)
        near = any(point[1] == self.body or point[2] == self.body for point in contacts)
        if near != self._near:
            self._near = near
            self._call(bullet.setPhysicsEngineParameter, numSolverIterations=self._iterations[near])
        return contacts

    def joints(self) -> tuple[Sequence[float], Sequence[float], Sequence[float]]:
        """The body's joint angles, speeds and motor torques."""
        angles, speeds, _, torques = zip(
            *bullet.getJointStates(self.body, self._joints, self._client.number), strict=True
        )
        return angles, speeds, torques

    def hand(self) -> Sequence[float]:
        """The wrist's position and the hand's orientation (7)."""
        state = bullet.getLinkState(self.body, self._palm, 0, 1, self._client.number)
        return (*state[4], *state[5])

    def objects(self) -> list[tuple[float, ...]]:
        """For each object: position (3), orientation (4), velocity (3), spin (3) and slider travel."""
        states = []
        for number in self._objects:
            position, orientation = bullet.getBasePositionAndOrientation(number, self._client.number)
            velocity, spin = bullet.getBaseVelocity(number, self._client.number)
            states.append((*position, *orientation, *velocity, *spin, self.travel(number)))
        return states

    def travel(self, number: int) -> float:
        """How far an object's slider is from rest."""
        return bullet.getJointState(number, 0, self._client.number)[0] if number in self._sliders else 0.0

    def set_mass(self, number: int, mass: float) -> None:
        """For a scene's declared disturbances only."""
        self._call(bullet.changeDynamics, number, -1, mass=mass)

    def displace(self, number: int, shift: Sequence[float]) -> None:
        """For a scene's declared disturbances only."""
        position, orientation = self._call(bullet.getBasePositionAndOrientation, number)
        moved = [start + part for start, part in zip(position, shift, strict=True)]
        self._call(bullet.resetBasePositionAndOrientation, number, moved, orientation)
