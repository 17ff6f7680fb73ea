"""Triangle meshes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.rotations import Array, unit


@dataclass(frozen=True, eq=False)
class Mesh:
    """Vertices (V, 3) in metres about the middle of their bounding box, and outward-wound faces (F, 3)."""

    vertices: Array
    faces: NDArray[np.int32]

    @cached_property
    def normals(self) -> Array:
        """The distinct outward normals of the faces."""
        first, second, third = self.vertices[self.faces].swapaxes(0, 1)
        normals = unit(np.cross(second - first, third - first))
        normals = normals[normals.any(-1)]
        return np.asarray(normals[np.unique(normals.round(3), axis=0, return_index=True)[1]])
