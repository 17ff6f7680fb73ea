"""The process behind `window.Window`: a Bullet viewer that copies poses and simulates nothing."""

import os
import pickle
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import trimesh

from verbarm_sim.clients import bullet
from verbarm_sim.commands import REST
from verbarm_sim.render.looks import link_shapes, room_shapes, table_legs
from verbarm_sim.rotations import IDENTITY, matrix, quaternion
from verbarm_sim.scene import Scene
from verbarm_sim.shapes import Shape
from verbarm_sim.skeleton import human

OPTIONS = (
    "--width=960 --height=720"
    " --background_color_red=0.82 --background_color_green=0.85 --background_color_blue=0.89"
)
VIEW = {
    "cameraDistance": 0.58,
    "cameraYaw": 55,
    "cameraPitch": -28,
    "cameraTargetPosition": (0.38, -0.1, 0.12),
}
ORIGIN = (0.0, 0.0, 0.0)


class Mirror:
    """The room, the body and a scene's objects, as bodies with looks and no collision shapes."""

    def __init__(self, scene: Scene) -> None:
        bullet.configureDebugVisualizer(bullet.COV_ENABLE_RENDERING, 0)
        bullet.resetSimulation()
        _body(room_shapes())
        table = _body((*scene.table.shapes, *table_legs(scene.table)))
        _put(table, scene.table.position, scene.table.orientation)
        self._links = [_body(link_shapes(link)) for link in human().links]
        self._objects = [_body((*(solid.looks or solid.shapes), *solid.lamp)) for solid in scene.objects]
        self._sliders = {
            number: (_body((*solid.slider.shapes, *solid.slider.handle)), solid.slider.axis)
            for number, solid in enumerate(scene.objects)
            if solid.slider
        }
        bullet.configureDebugVisualizer(bullet.COV_ENABLE_RENDERING, 1)

    def pose(self, angles: Sequence[float], objects: Sequence[Sequence[float]]) -> None:
        """Put everything where an observation has it."""
        for body, position, rotation in zip(self._links, *human().frames(np.array(angles)), strict=True):
            _put(body, position, quaternion(rotation))
        for body, state in zip(self._objects, objects, strict=True):
            _put(body, state[:3], state[3:7])
        for number, (body, axis) in self._sliders.items():
            state = objects[number]
            _put(body, state[13] * matrix(state[3:7]) @ axis + state[:3], state[3:7])


def _put(body: int | None, position: Any, orientation: Any) -> None:
    if body is not None:
        bullet.resetBasePositionAndOrientation(body, position, orientation)


def _body(shapes: Sequence[Shape]) -> int | None:
    """One rigid thing. Each shape is a link, since that is what has a colour."""
    if not shapes:
        return None
    same = {
        "Masses": 0,
        "CollisionShapeIndices": -1,
        "InertialFramePositions": ORIGIN,
        "InertialFrameOrientations": IDENTITY,
        "ParentIndices": 0,
        "JointTypes": bullet.JOINT_FIXED,
        "JointAxis": (0, 0, 1),
    }
    body: int = bullet.createMultiBody(
        linkVisualShapeIndices=[_visual(shape) for shape in shapes],
        linkPositions=[shape.position for shape in shapes],
        linkOrientations=[shape.orientation for shape in shapes],
        **{f"link{name}": [value] * len(shapes) for name, value in same.items()},
    )
    return body


def _visual(shape: Shape) -> int:
    """It goes through a file, since Bullet refuses a fine mesh that is given as arrays."""
    mesh, colour = _mesh(shape), shape.colour
    if shape.mesh and shape.mesh.vertex_normals is not None:
        mesh.vertex_normals = shape.mesh.vertex_normals
    elif shape.kind not in ("sphere", "capsule"):
        mesh.unmerge_vertices()  # Keeps its edges sharp.
    if shape.mesh and shape.mesh.colours is not None:
        colour = shape.mesh.colours.mean(0) / 255
    with TemporaryDirectory() as folder:
        path = str(Path(folder, "look.obj"))
        mesh.export(path, include_normals=True)
        number: int = bullet.createVisualShape(
            bullet.GEOM_MESH, fileName=path, rgbaColor=(*colour, 1), specularColor=(0.05, 0.05, 0.05)
        )
    return number


def _mesh(shape: Shape) -> Any:
    """Bullet's own primitives cannot be oval or tapered."""
    if shape.mesh:
        return trimesh.Trimesh(shape.mesh.vertices, shape.mesh.faces, process=False)
    if shape.kind == "box":
        return trimesh.creation.box(shape.size)
    if shape.kind == "cylinder":
        return trimesh.creation.cylinder(0.5, 1).apply_scale(shape.size)
    ball = trimesh.creation.icosphere(2, 0.5)
    if shape.kind == "sphere":
        return ball.apply_scale(shape.size)
    (width, depth, length), taper = shape.size, getattr(shape, "taper", 1.0)
    end, between = ball.vertices * (width, depth, width), np.array([0, 0, (length - width) / 2])
    top = taper * end + (0, 0, (length - taper * width) / 2)
    return trimesh.convex.convex_hull(np.vstack([end - between, top]))


def main() -> None:
    """Show each message on standard input, and answer it, until the input ends or the window is closed."""
    answers = os.dup(1)
    os.dup2(2, 1)  # The viewer prints from C.
    bullet.connect(bullet.GUI, options=OPTIONS)
    for feature in (bullet.COV_ENABLE_GUI, bullet.COV_ENABLE_MOUSE_PICKING):
        bullet.configureDebugVisualizer(feature, 0)
    mirror = Mirror(Scene(()))
    mirror.pose(REST.tolist(), ())
    bullet.resetDebugVisualizerCamera(**VIEW)
    with suppress(EOFError):
        while True:
            if message := pickle.load(sys.stdin.buffer):
                scene, angles, objects = message
                mirror = Mirror(scene) if scene else mirror
                mirror.pose(angles, objects)
            os.write(answers, b".")
    bullet.disconnect()


if __name__ == "__main__":
    main()
