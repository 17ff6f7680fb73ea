"""Triangle meshes."""

import hashlib
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.rotations import Array, unit


@dataclass(frozen=True, eq=False)
class Mesh:
    """Vertices (V, 3) in metres about the middle of their bounding box, and outward-wound faces (F, 3).

    `colours` (V, 3) are sRGB from 0 to 255; without them a mesh has its shape's colour. `vertex_normals`
    (V, 3) round it off when it is drawn; without them each face is flat. Equal contents make equal meshes.
    """

    vertices: Array
    faces: NDArray[np.int32]
    colours: NDArray[np.uint8] | None = None
    vertex_normals: Array | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mesh) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """The contents, by field."""
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: array for name, array in arrays.items() if array is not None}

    @cached_property
    def digest(self) -> str:
        """A hash of the contents."""
        return hashlib.sha256(b"|".join(array.tobytes() for array in self.arrays.values())).hexdigest()[:32]

    @cached_property
    def normals(self) -> Array:
        """The distinct outward normals of the faces."""
        first, second, third = self.vertices[self.faces].swapaxes(0, 1)
        normals = unit(np.cross(second - first, third - first))
        normals = normals[normals.any(-1)]
        return np.asarray(normals[np.unique(normals.round(3), axis=0, return_index=True)[1]])

    @cached_property
    def volume(self) -> float:
        """In cubic metres, if the surface is closed."""
        return float(np.linalg.det(self.vertices[self.faces]).sum() / 6)
