"""Everything there is to draw in a scene, and where it is in any state."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from verbarm_sim.mesh import Mesh
from verbarm_sim.render import looks
from verbarm_sim.render.carriers import CARRIER, FIXED, FREE, HINGED, SLIDING, Carrier, place_parts
from verbarm_sim.render.coverage import Mask
from verbarm_sim.render.materials import lamp_colours
from verbarm_sim.render.parts import PART, Parts, joined, part
from verbarm_sim.rotations import Array
from verbarm_sim.scene import Scene
from verbarm_sim.shapes import Shape
from verbarm_sim.skeleton import Skeleton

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
    frames: Array  # (carriers, 4, 4): from each carrier's frame to the world's. The links come first.


class Stage:
    """A scene's parts, each fixed to a carrier: a link, an object, a slider, the table or the room."""

    def __init__(self, scene: Scene, skeleton: Skeleton) -> None:
        links, body = _body(skeleton)
        carriers, loads, table = list(links), [body], scene.table
        self.meshes: dict[int, Mesh] = {}  # By part.
        self._lamps: dict[int, slice] = {}  # By object.

        def add(carrier: Carrier, shapes: tuple[Shape, ...], owner: int) -> int:
            first = sum(map(len, loads))
            self.meshes.update({first + n: shape.mesh for n, shape in enumerate(shapes) if shape.mesh})
            loads.append(_parts(shapes, len(carriers), owner))
            carriers.append(carrier)
            return first + len(shapes)

        for n, solid in enumerate(scene.objects):
            end = add(Carrier(FREE, n), (solid.looks or solid.shapes) + solid.lamp, FIRST_OBJECT + n)
            if solid.lamp:
                self._lamps[n] = slice(end - len(solid.lamp), end)
            if slider := solid.slider:
                sliding = Carrier(SLIDING, n, parent=len(carriers) - 1, axis=slider.axis)
                add(sliding, slider.shapes + slider.handle, FIRST_OBJECT + n)
        # What is lowest comes last, to be found hidden.
        fixed = Carrier(FIXED, origin=table.position, orientation=table.orientation)
        add(fixed, table.shapes + looks.table_legs(table), TABLE)
        add(Carrier(FIXED), looks.room_shapes(), BACKGROUND)
        loads[-1]["owner"][looks.person_in_room()] = BODY
        self._carriers = np.array(carriers, CARRIER)
        self._state_shapes = (len(links),), (len(scene.objects), 7), (len(scene.objects),)
        self.parts = joined(load.tobytes() for load in loads)  # In their carriers' frames.
        faces = [len(mesh.faces) for mesh in self.meshes.values()]
        self.parts["first_face"][list(self.meshes)] = np.cumsum(faces) - faces

    def parts_of_links(self, links: list[int]) -> list[int]:
        """The numbers of the parts that draw some links."""
        return [number for number, carrier in enumerate(self.parts["carrier"].tolist()) if carrier in links]

    def parts_of_object(self, solid: int) -> list[int]:
        """The numbers of the parts that draw an object and its slider."""
        return [int(number) for number in np.flatnonzero(self.parts["owner"] == FIRST_OBJECT + solid)]

    def parts_of_lamps(self) -> list[int]:
        """The numbers of the parts that draw lamps."""
        return [number for lamp in self._lamps.values() for number in range(lamp.start, lamp.stop)]

    def pose(self, state: State) -> Pose:
        """Where everything is in one state."""
        angles, poses, travels = (np.array(values, float, order="C") for values in state[:3])
        if (shapes := (angles.shape, poses.shape, travels.shape)) != self._state_shapes:
            raise ValueError(
                f"Angles, object poses and travels must have shapes {self._state_shapes}, not {shapes}."
            )
        if not math.isfinite(angles.sum() + poses.sum() + travels.sum()):
            raise ValueError("Cannot draw joint angles, object poses or object joints that are not finite.")
        pose = Pose(np.empty(len(self.parts), PART), np.zeros((len(self._carriers), 4, 4)))
        place_parts(self._carriers, self.parts, angles, poses, travels, pose.frames, pose.parts)
        for number, lamp in self._lamps.items():
            colours = pose.parts["colour"][lamp]
            colours[:] = lamp_colours(colours, lit=state.lights[number])
        return pose


def _parts(shapes: tuple[Shape, ...], carrier: int, owner: int) -> Parts:
    parts = joined(map(part, shapes))
    parts["carrier"], parts["owner"] = carrier, owner
    return parts


@lru_cache(4)
def _body(skeleton: Skeleton) -> tuple[list[Carrier], Parts]:
    """The links' carriers and parts, which are the same in every scene."""
    carriers: list[Carrier] = []
    loads = []
    for number, (link, parent) in enumerate(zip(skeleton.links, skeleton.parents, strict=True)):
        carriers.append(Carrier(HINGED, number, parent, link.origin, link.axis))
        loads.append(_parts(looks.link_shapes(link), number, BODY))
        loads[-1]["casts_shadow"] = looks.casts_shadow(link)
    return carriers, np.concatenate(loads)
