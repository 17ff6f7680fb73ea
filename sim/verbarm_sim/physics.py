"""PyBullet as the physics engine. This builds bodies, drives motors, steps and reads back."""

import math
import os
import weakref
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from verbarm_sim.recording import GRAVITY
from verbarm_sim.rotations import IDENTITY, matrix
from verbarm_sim.scene import Scene, Solid
from verbarm_sim.shapes import MOST_PRIMITIVES, Shape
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
# Flesh gives a little. These keep sustained penetration under 2 mm, and a grip from creeping.
FLESH = {"lateralFriction": 1.0, "contactStiffness": 5e4, "contactDamping": 300, "frictionAnchor": 1}
CONTACT_BREAKING = 0.06  # A share of a shape's size. At Bullet's 0.02, fingers lose their contact points.
ROLLING_RESISTANCE = 0.0015  # m. Without it a ball that is nudged never stops.
SPRING_PRELOAD = 0.3  # N, beyond what holds a slider up against its own weight.
RUNNER_FRICTION = 0.4  # Of a drawer.
OWN_GROUP = (64, 63)  # The links meet Bullet's six groups. Not pairing them with each other saves 5%.
HULL_MARGIN = 0.001  # m that Bullet adds all round a hull, so each is made smaller by as much.
FINGER_PAD = 0.004  # m. A soft fingertip resists twisting, so two of them can turn a bead.


def _import_quietly() -> Any:
    """PyBullet writes its build time to standard error, from C, when it is imported."""
    saved, silence = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 2)
    try:
        return import_module("pybullet")
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(silence)


bullet = _import_quietly()
_idle_clients: list[int] = []  # Connecting takes 30 ms; emptying a client takes 1 and repeats as exactly.


def _take_client() -> int:
    try:
        return _idle_clients.pop()
    except IndexError:
        client: int = bullet.connect(bullet.DIRECT)
    if client < 0:
        raise OSError("PyBullet has no room for another world. Close some, or use more processes.")
    return client


def _give_back(client: int) -> None:
    bullet.resetSimulation(physicsClientId=client)
    _idle_clients.append(client)


class Physics:
    """One Bullet client, holding one body and one scene. Several can share a process."""

    def __init__(self, skeleton: Skeleton, scene: Scene, angles: Sequence[float], step: float) -> None:
        self._client = _take_client()
        self._give_back = weakref.finalize(self, _give_back, self._client)
        self._give_back.atexit = False
        self._skeleton, self._step, self._gains = skeleton, 0.0, [0.0]
        self.pace(step)  # Before anything is built: Bullet stores a drawer's friction as an impulse per step.
        # Bullet's own renderer, which is never used, would mesh every collision shape that had no look.
        self._look = self._call(bullet.createVisualShape, bullet.GEOM_BOX, halfExtents=(1, 1, 1))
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
        # Bullet numbers bodies as they are made, so an object's number in the scene is its number there.
        self._objects = [self._add_solid(solid) for solid in scene.objects]
        self.table = self._add_solid(scene.table)
        self.body = self._add_body(skeleton, angles)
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
        """Empty the client and hand it on. Nothing may be called afterwards."""
        self._give_back()
        self._client = -1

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
            for point in bullet.getClosestPoints(self.body, number, most, physicsClientId=self._client):
                most = min(most, point[8])
        return most

    def step(self, targets: list[float], speeds: list[float], torques: list[float]) -> Sequence[Any]:
        """Advance one physics step under these motor settings, and return Bullet's contact points."""
        client = self._client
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
            *bullet.getJointStates(self.body, self._joints, self._client), strict=True
        )
        return angles, speeds, torques

    def hand(self) -> Sequence[float]:
        """The wrist's position and the hand's orientation (7)."""
        state = bullet.getLinkState(self.body, self._palm, 0, 1, self._client)
        return (*state[4], *state[5])

    def objects(self) -> list[tuple[float, ...]]:
        """For each object: position (3), orientation (4), velocity (3), spin (3) and slider travel."""
        states = []
        for number in self._objects:
            position, orientation = bullet.getBasePositionAndOrientation(number, self._client)
            velocity, spin = bullet.getBaseVelocity(number, self._client)
            states.append((*position, *orientation, *velocity, *spin, self.travel(number)))
        return states

    def travel(self, number: int) -> float:
        """How far an object's slider is from rest."""
        return bullet.getJointState(number, 0, self._client)[0] if number in self._sliders else 0.0

    def set_mass(self, number: int, mass: float) -> None:
        """For a scene's declared disturbances only."""
        self._call(bullet.changeDynamics, number, -1, mass=mass)

    def displace(self, number: int, shift: Sequence[float]) -> None:
        """For a scene's declared disturbances only."""
        position, orientation = self._call(bullet.getBasePositionAndOrientation, number)
        moved = [start + part for start, part in zip(position, shift, strict=True)]
        self._call(bullet.resetBasePositionAndOrientation, number, moved, orientation)

    def _call(self, function: Any, *arguments: Any, **options: Any) -> Any:
        return function(*arguments, **options, physicsClientId=self._client)

    def _add_shapes(self, shapes: Sequence[Shape]) -> int:
        if any(shape.mesh for shape in shapes):
            return self._add_hulls(shapes)
        if len(shapes) > MOST_PRIMITIVES:
            raise ValueError(f"A solid has up to {MOST_PRIMITIVES} primitive shapes, not {len(shapes)}.")
        kinds = {
            "box": bullet.GEOM_BOX,
            "sphere": bullet.GEOM_SPHERE,
            "cylinder": bullet.GEOM_CYLINDER,
            "capsule": bullet.GEOM_CAPSULE,
        }
        number: int = self._call(
            bullet.createCollisionShapeArray,
            [kinds[shape.kind] for shape in shapes],
            radii=[shape.size[0] / 2 for shape in shapes],
            halfExtents=[[side / 2 for side in shape.size] for shape in shapes],
            lengths=[shape.size[2] - shape.size[0] * (shape.kind == "capsule") for shape in shapes],
            collisionFramePositions=[shape.position for shape in shapes],
            collisionFrameOrientations=[shape.orientation for shape in shapes],
        )
        return number

    def _add_hulls(self, shapes: Sequence[Shape]) -> int:
        """Bullet takes several hulls only as the parts of an OBJ file. All the shapes must be hulls."""
        lines, count = [], 0
        for number, shape in enumerate(shapes):
            assert shape.mesh
            points = shape.mesh.vertices @ matrix(shape.orientation).T + shape.position
            middle, sides = (points.min(0) + points.max(0)) / 2, points.max(0) - points.min(0)
            points = middle + (points - middle) * (1 - 2 * HULL_MARGIN / sides).clip(0.1)
            lines += [f"o hull{number}", *(f"v {x:.7f} {y:.7f} {z:.7f}" for x, y, z in points)]
            lines += [f"f {a} {b} {c}" for a, b, c in shape.mesh.faces + count + 1]
            count += len(points)
        with TemporaryDirectory() as folder:
            path = Path(folder, "hulls.obj")
            path.write_text("\n".join(lines) + "\n")
            made: int = self._call(bullet.createCollisionShape, bullet.GEOM_MESH, fileName=str(path))
        return made

    def _add_tree(self, base: dict[str, Any], links: list[dict[str, Any]]) -> int:
        columns = {f"link{key}": [link[key] for link in links] for key in (links[0] if links else ())}
        looks = {"baseVisualShapeIndex": self._look} | (
            {"linkVisualShapeIndices": [self._look] * len(links)} if links else {}
        )
        number: int = self._call(bullet.createMultiBody, **base, **columns, **looks)
        self._call(bullet.changeDynamics, number, -1, linearDamping=0, angularDamping=0)
        return number

    def _add_solid(self, solid: Solid) -> int:
        base = {
            "baseMass": 0 if solid.fixed else solid.mass,
            "baseCollisionShapeIndex": self._add_shapes(solid.shapes),
            "basePosition": solid.position,
            "baseOrientation": solid.orientation,
            "useMaximalCoordinates": not solid.slider,  # A plain rigid body steps faster than a tree of one.
        }
        slider = solid.slider
        links = []
        if slider:
            shape = self._add_shapes(slider.shapes + slider.handle)
            links = [_link(solid.mass, shape, -1, bullet.JOINT_PRISMATIC, slider.axis)]
        number = self._add_tree(base, links)
        rolls = any(shape.kind not in ("box", "hull") for shape in solid.shapes)
        for link in range(-1, len(links)):
            self._call(
                bullet.changeDynamics,
                number,
                link,
                lateralFriction=solid.friction,
                rollingFriction=ROLLING_RESISTANCE * rolls,
                frictionAnchor=_on_end(solid),
            )
        if slider and not slider.spring:
            self._limit(number, 0, 0, slider.travel)
            self._call(bullet.resetJointState, number, 0, slider.start)
            runners = RUNNER_FRICTION * solid.mass * GRAVITY
            self._call(bullet.setJointMotorControl2, number, 0, bullet.VELOCITY_CONTROL, force=runners)
        elif slider:
            self._limit(number, 0, 0, 1.1 * slider.travel)
            # A joint limit is spongy, so the table stops the slider. Bullet would not let them collide.
            self._call(bullet.setCollisionFilterGroupMask, number, 0, 1, -1)
        return number

    def _add_body(self, skeleton: Skeleton, angles: Sequence[float]) -> int:
        links = [
            _link(
                link.mass,
                self._add_shapes([link.shape]) if link.shape else -1,
                parent,
                bullet.JOINT_REVOLUTE,
                link.axis,
            )
            | {
                "Positions": link.origin,
                "InertialFramePositions": link.centre,
                "InertialFrameOrientations": link.shape.orientation if link.shape else IDENTITY,
            }
            for link, parent in zip(skeleton.links, skeleton.parents, strict=True)
        ]
        number = self._add_tree({"baseMass": 0}, links)
        for joint, (link, angle) in enumerate(zip(skeleton.links, angles, strict=True)):
            flesh = dict(FLESH) if link.shape else {}
            if link.name in ("thumb_tip", "index_tip"):
                flesh["spinningFriction"] = FINGER_PAD
            self._call(bullet.changeDynamics, number, joint, localInertiaDiagonal=link.inertia, **flesh)
            self._limit(number, joint, *link.limits)
            self._call(bullet.resetJointState, number, joint, angle)
            self._call(
                bullet.setCollisionFilterGroupMask, number, joint, *(OWN_GROUP if link.shape else (0, 0))
            )
        return number

    def _limit(self, number: int, joint: int, lower: float, upper: float) -> None:
        self._call(
            bullet.changeDynamics,
            number,
            joint,
            jointLowerLimit=lower,
            jointUpperLimit=upper,
            jointLimitForce=math.inf,
        )


def _on_end(solid: Solid) -> bool:
    """A cylinder on its end creeps a millimetre a second, unless anchored. What rolls must not be."""
    up = matrix(solid.orientation)[2]
    return any(
        shape.kind == "cylinder" and abs(up @ matrix(shape.orientation)[:, 2]) > 0.9 for shape in solid.shapes
    )


def _link(mass: float, shape: int, parent: int, joint: int, axis: Sequence[float]) -> dict[str, Any]:
    """One row of `createMultiBody`'s link arguments."""
    return {
        "Masses": mass,
        "CollisionShapeIndices": shape,
        "Positions": (0, 0, 0),
        "Orientations": IDENTITY,
        "InertialFramePositions": (0, 0, 0),
        "InertialFrameOrientations": IDENTITY,
        "ParentIndices": parent + 1,
        "JointTypes": joint,
        "JointAxis": axis,
    }
