"""What physically happened in an episode: enough to draw, judge and export it without PyBullet."""

import json
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray

from verbarm_sim.mesh import Mesh
from verbarm_sim.rotations import Array, matrix
from verbarm_sim.scene import Scene
from verbarm_sim.skeleton import Skeleton

FORMAT_VERSION = 1
TICK = 1 / 60  # s between motor commands, and between rows of a recording.
GRAVITY = 9.81  # m/s²

NOTHING = -2
CONTACT = np.dtype(
    [
        ("tick", "i4"),
        ("object", "i2"),  # What is touched; -1 is the table.
        ("link", "i2"),  # The body's link that touches it, or NOTHING.
        ("other", "i2"),  # Or else the object that touches it, or NOTHING.
        ("force", "f4"),  # Normal force in N, averaged over all the tick's physics steps.
        ("point", "f4", 3),
        ("normal", "f4", 3),  # The way that the force pushes `object`.
    ]
)
_ARRAYS = (
    "joint_angles",
    "commands",
    "torques",
    "object_poses",
    "object_joints",
    "lights",
    "contacts",
    "disturbed",
)


@dataclass(frozen=True, eq=False)
class Recording:
    """Arrays over T ticks, J joints and N objects. Row 0 is the starting state; command t led to row t."""

    scene: Scene
    skeleton: Skeleton
    target: int  # The object that the episode is about.
    joint_angles: Array  # (T, J)
    commands: Array  # (T, 2J): joint targets, then torque limits, from -1 to 1.
    torques: Array  # (T, J)
    object_poses: Array  # (T, N, 7): position, then orientation.
    object_joints: Array  # (T, N): how far each object's slider has travelled.
    contacts: NDArray[np.void]  # Rows of CONTACT, in order of time.
    lights: NDArray[np.bool_]  # (T, N): whether each object's lamp is on.
    disturbed: NDArray[np.int32]  # The tick at which each of the scene's disturbances began, or -1.

    def __len__(self) -> int:
        return len(self.joint_angles)

    @property
    def time(self) -> Array:
        """Seconds since the start (T)."""
        return np.arange(len(self)) * TICK

    @cached_property
    def link_frames(self) -> tuple[Array, Array]:
        """Every link's world position (T, J, 3) and rotation matrix (T, J, 3, 3)."""
        return self.skeleton.frames(self.joint_angles)

    @property
    def wrist_position(self) -> Array:
        """(T, 3)"""
        return self.link_frames[0][:, self.skeleton.index["palm"]]

    @cached_property
    def fingertips(self) -> Array:
        """(T, 5, 3), thumb first."""
        return self.skeleton.fingertips(*self.link_frames)

    @property
    def object_position(self) -> Array:
        """The target's centre (T, 3). For a drawer, which is fixed, it moves with the handle."""
        solid, centres = self.scene.objects[self.target], self.object_poses[:, self.target, :3]
        if solid.slider and solid.slider.handle:
            way = matrix(solid.orientation) @ solid.slider.axis
            return np.asarray(centres + np.outer(self.object_joints[:, self.target], way))
        return centres

    @property
    def object_orientation(self) -> Array:
        """The target's orientation (T, 4)."""
        return self.object_poses[:, self.target, 3:]

    @cached_property
    def touches(self) -> NDArray[np.void]:
        """The rows of `contacts` in which the body touches the target."""
        return np.asarray(
            self.contacts[(self.contacts["object"] == self.target) & (self.contacts["link"] != NOTHING)]
        )

    @cached_property
    def contact_force(self) -> Array:
        """The hand's normal force on the target (T), in newtons."""
        return np.bincount(self.touches["tick"], self.touches["force"], len(self)).astype(float)

    def final_contacts(self) -> NDArray[np.void]:
        """The rows of `contacts` that involve the target in the last tick."""
        last = self.contacts[self.contacts["tick"] == len(self) - 1]
        return np.asarray(last[(last["object"] == self.target) | (last["other"] == self.target)])

    def write(self, file: BinaryIO, *, with_meshes: bool = True) -> set[Mesh]:
        """Write a NumPy archive, with the geometry as JSON inside it, and return the meshes that it names.

        Each is stored under its hash, unless the caller keeps them elsewhere.
        """
        arrays, meshes = {name: getattr(self, name) for name in _ARRAYS}, set()

        def stored(value: object) -> object:
            if not isinstance(value, Mesh):
                return vars(value)
            meshes.add(value)
            if not with_meshes:
                return {"digest": value.digest}
            arrays.update({f"{value.digest}.{field}": array for field, array in value.arrays.items()})
            return {"digest": value.digest, "fields": list(value.arrays)}

        header = {"version": FORMAT_VERSION, "target": self.target, "scene": self.scene}
        text = json.dumps(header | {"links": self.skeleton.links}, default=stored).encode()
        np.savez_compressed(file, header=np.frombuffer(text, np.uint8), **arrays)
        return meshes

    @classmethod
    def load(cls, path: Path, mesh_of: Callable[[str], Mesh] | None = None) -> "Recording":
        """Read a file that `write` made. `mesh_of` finds, by its hash, a mesh that was kept elsewhere."""

        def revived(table: dict[str, Any]) -> Any:
            if "digest" not in table:
                return table
            if "fields" in table:
                return Mesh(**{field: archive[f"{table['digest']}.{field}"] for field in table["fields"]})
            if mesh_of is None:
                raise ValueError("its meshes are in its scenario set, so open that")
            return mesh_of(table["digest"])

        try:
            with path.open("rb") as file, NpzFile(file) as archive:
                header = json.loads(archive["header"].tobytes(), object_hook=revived)
                if header["version"] > FORMAT_VERSION:
                    raise ValueError(f"it has format version {header['version']}, so upgrade verbarm")
                arrays = {name: archive[name] for name in _ARRAYS}
        except (EOFError, KeyError, ValueError, zipfile.BadZipFile) as error:
            raise ValueError(f"Cannot read the recording {path}: {error}.") from error
        scene, skeleton = Scene.from_table(header["scene"]), Skeleton.from_tables(header["links"])
        return cls(scene, skeleton, header["target"], **arrays)
