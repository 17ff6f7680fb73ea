"""Everything there is to draw in a scene, and where it is in any state."""

from typing import NamedTuple

import numpy as np

from verbarm_sim.render import looks
from verbarm_sim.render.coverage import Mask
from verbarm_sim.render.materials import lamp_colours
from verbarm_sim.render.parts import PART, Parts, corners, part
from verbarm_sim.rotations import IDENTITY, Array, matrix, turn, unit
from verbarm_sim.scene import Scene
from verbarm_sim.skeleton import Skeleton

# Poses are rounded, so that a trunk or an object that only trembles in the solver is not redrawn.
# A step moves a surface by a quarter of a pixel or less in the usual shot.
ANGLE_STEP = 4e-4  # rad
POSE_STEP = 1e-4  # m, or units of a quaternion


BACKGROUND, TABLE, BODY, FIRST_OBJECT = range(4)  # What a part belongs to.


class State(NamedTuple):
    """All that can change in a scene of N objects."""

    joint_angles: Array  # (J)
    object_poses: Array  # (N, 7)
    object_joints: Array  # (N)
    lights: Mask  # (N)


class Pose(NamedTuple):
    """The stage at one moment, in the world's frame."""

    parts: Parts
    boxes: Array  # (N, 8, 3): the corners of a box round each part.
    positions: Array  # (carriers, 3), of the links first.
    rotations: Array  # (carriers, 3, 3)


class Stage:
    """A scene's parts, each fixed to a carrier: a link, an object, a slider, the table or the room."""

    def __init__(self, scene: Scene, skeleton: Skeleton) -> None:
        self._scene, self._skeleton = scene, skeleton
        links, objects, table = skeleton.links, scene.objects, scene.table
        loads = [  # In the order of `_carrier_frames`. What is lowest comes last, to be found hidden.
            *(looks.link_shapes(link) for link in links),
            *((solid.looks or solid.shapes) + solid.lamp for solid in objects),
            *(solid.slider.shapes + solid.slider.handle if solid.slider else () for solid in objects),
            (*table.shapes, *looks.table_legs(table)),
            looks.room_shapes(),
        ]
        shapes = [shape for load in loads for shape in load]
        self._carriers = np.repeat(np.arange(len(loads)), [len(load) for load in loads])
        shadowless = [number for number, link in enumerate(links) if not looks.casts_shadow(link)]
        parts = np.array(list(map(part, shapes)), PART)
        faces = [len(shape.mesh.faces) if shape.mesh else 0 for shape in shapes]
        parts["first_face"] = np.cumsum(faces) - faces
        numbers = list(range(FIRST_OBJECT, FIRST_OBJECT + len(objects)))
        owners = [BODY] * len(links) + numbers + numbers + [TABLE, BACKGROUND]
        parts["owner"] = np.array(owners)[self._carriers]
        parts["owner"][len(parts) - len(looks.room_shapes()) :][looks.person_in_room()] = BODY
        self._parts, self._boxes = parts, np.array(list(map(corners, shapes)))
        self.casts_shadow = ~np.isin(self._carriers, shadowless)
        self.meshes = {number: shape.mesh for number, shape in enumerate(shapes) if shape.mesh}
        self._lamps = {
            number: np.flatnonzero(self._carriers == len(links) + number)[-len(solid.lamp) :]
            for number, solid in enumerate(objects)
            if solid.lamp
        }
        self._slider_axes = np.reshape([s.slider.axis if s.slider else (0, 0, 0) for s in objects], (-1, 3))
        self._fixed_positions = np.array([table.position, (0, 0, 0)])
        self._fixed_rotations = matrix([table.orientation, IDENTITY])

    def parts_of_links(self, links: list[int]) -> list[int]:
        """The numbers of the parts that draw some links."""
        return [number for number, carrier in enumerate(self._carriers) if carrier in links]

    def parts_of_object(self, solid: int) -> list[int]:
        """The numbers of the parts that draw an object and its slider."""
        own = len(self._skeleton.links) + solid
        carriers = (own, own + len(self._scene.objects))
        return [number for number, carrier in enumerate(self._carriers) if carrier in carriers]

    def parts_of_lamps(self) -> list[int]:
        """The numbers of the parts that draw lamps."""
        return [int(number) for lamp in self._lamps.values() for number in lamp]

    def pose(self, state: State) -> Pose:
        """Where everything is in one state."""
        frames = self._carrier_frames(state)
        positions, rotations = (each[self._carriers] for each in frames)
        inverses = rotations.swapaxes(1, 2)
        parts = self._parts.copy()
        parts["centre"] = positions + turn(rotations, parts["centre"])
        parts["to_local"] = parts["to_local"] @ inverses
        for number, lamp in self._lamps.items():
            parts["colour"][lamp] = lamp_colours(parts["colour"][lamp], lit=state.lights[number])
        return Pose(parts, positions[:, None] + self._boxes @ inverses, *frames)

    def _carrier_frames(self, state: State) -> tuple[Array, Array]:
        link_positions, link_rotations = self._skeleton.frames(_rounded(state.joint_angles, ANGLE_STEP))
        poses, travel = _rounded(state.object_poses, POSE_STEP), _rounded(state.object_joints, POSE_STEP)
        positions, rotations = poses[:, :3], matrix(unit(poses[:, 3:]))
        slider_positions = positions + turn(rotations, self._slider_axes * travel[:, None])
        return (
            np.concatenate([link_positions, positions, slider_positions, self._fixed_positions]),
            np.concatenate([link_rotations, rotations, rotations, self._fixed_rotations]),
        )


def _rounded(values: Array, step: float) -> Array:
    return np.asarray(np.round(np.asarray(values, float) / step) * step)
