"""Everything there is to draw in a recording, and where it is at any time."""

from typing import NamedTuple

import numpy as np

from verbarm_sim.mesh import Mesh
from verbarm_sim.recording import TICK, Recording
from verbarm_sim.render import looks
from verbarm_sim.render.coverage import Mask
from verbarm_sim.render.materials import lamp_colours
from verbarm_sim.render.parts import PART, Parts, corners, part
from verbarm_sim.rotations import IDENTITY, Array, matrix, turn, unit

# Poses are rounded, so that a trunk or an object that only trembles in the solver is not redrawn.
# A step moves a surface by a quarter of a pixel or less in the usual shot.
ANGLE_STEP = 4e-4  # rad
POSE_STEP = 1e-4  # m, or units of a quaternion


class Pose(NamedTuple):
    """The stage at one moment, in the world's frame."""

    parts: Parts
    boxes: Array  # (N, 8, 3): the corners of a box round each part.
    casts_shadow: Mask  # (N)
    meshes: dict[int, Mesh]  # By part.


class Stage:
    """A recording's parts, each fixed to a carrier: a link, an object, a slider, the table or the room."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        links, objects, table = recording.skeleton.links, recording.scene.objects, recording.scene.table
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
        self._local = Pose(
            parts=parts,
            boxes=np.array(list(map(corners, shapes))),
            casts_shadow=~np.isin(self._carriers, shadowless),
            meshes={number: shape.mesh for number, shape in enumerate(shapes) if shape.mesh},
        )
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
        own = len(self._recording.skeleton.links) + solid
        carriers = (own, own + len(self._recording.scene.objects))
        return [number for number, carrier in enumerate(self._carriers) if carrier in carriers]

    def parts_of_lamps(self) -> list[int]:
        """The numbers of the parts that draw lamps."""
        return [int(number) for lamp in self._lamps.values() for number in lamp]

    def pose(self, time: float) -> Pose:
        """The stage at a time in seconds. Before the start and after the end, nothing moves."""
        positions, rotations = (frames[self._carriers] for frames in self._carrier_frames(time))
        inverses = rotations.swapaxes(1, 2)
        parts = self._local.parts.copy()
        parts["centre"] = positions + turn(rotations, parts["centre"])
        parts["to_local"] = parts["to_local"] @ inverses
        lights = self._recording.lights[min(max(round(time / TICK), 0), len(self._recording) - 1)]
        for number, lamp in self._lamps.items():
            parts["colour"][lamp] = lamp_colours(parts["colour"][lamp], lit=lights[number])
        return self._local._replace(parts=parts, boxes=positions[:, None] + self._local.boxes @ inverses)

    def _carrier_frames(self, time: float) -> tuple[Array, Array]:
        recording, last = self._recording, len(self._recording) - 1
        tick, share = divmod(min(max(time / TICK, 0), last), 1)
        ticks = [int(tick), min(int(tick) + 1, last)]

        def between(pair: Array, step: float) -> Array:
            rounded: Array = np.round((pair[0] + share * (pair[1] - pair[0])) / step) * step
            return rounded

        angles = between(recording.joint_angles[ticks], ANGLE_STEP)
        link_positions, link_rotations = recording.skeleton.frames(angles)
        poses = recording.object_poses[ticks]
        quaternions = poses[..., 3:]
        quaternions[1, (quaternions[0] * quaternions[1]).sum(-1) < 0] *= -1  # Turn the short way round.
        positions = between(poses[..., :3], POSE_STEP)
        rotations = matrix(unit(between(quaternions, POSE_STEP)))
        travel = between(recording.object_joints[ticks], POSE_STEP)
        slider_positions = positions + turn(rotations, self._slider_axes * travel[:, None])
        return (
            np.concatenate([link_positions, positions, slider_positions, self._fixed_positions]),
            np.concatenate([link_rotations, rotations, rotations, self._fixed_rotations]),
        )
