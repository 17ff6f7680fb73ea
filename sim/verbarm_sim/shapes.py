"""Convex shapes: what bodies and objects are made of, for physics, planning and drawing alike."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from verbarm_sim.mesh import Mesh
from verbarm_sim.rotations import IDENTITY, Array, Quaternion, Vector, matrix, plain, quaternion

GREY = (0.6, 0.6, 0.6)  # Of a shape that has been given no colour.
MOST_PRIMITIVES = 16  # Bullet silently drops any more from one body. Hulls have no such limit.
_FILL = {"box": 1.0, "cylinder": math.pi / 4, "sphere": math.pi / 6}
_HALF = math.sqrt(0.5)
ALONG: dict[str, Quaternion] = {"x": (0.0, _HALF, 0.0, _HALF), "y": (-_HALF, 0.0, 0.0, _HALF), "z": IDENTITY}


@dataclass(frozen=True)
class Shape:
    """One convex piece, placed in the frame of the link or object that it belongs to.

    `size` holds full extents in metres. Cylinders and capsules lie along their own z, and a capsule's
    length includes its round ends. Colours are sRGB from 0 to 1.
    """

    kind: Literal["box", "sphere", "cylinder", "capsule", "hull", "mesh"]
    size: Vector
    position: Vector = (0.0, 0.0, 0.0)
    orientation: Quaternion = IDENTITY
    colour: Vector = GREY
    material: str = "plastic"  # Or skin, cloth, foam, wood, metal.
    mesh: Mesh | None = None  # For a hull, which is convex, or a mesh, which is only drawn.

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> "Shape":
        """Read a shape from TOML or JSON. `along = "x"` is short for the orientation that turns z onto x."""
        fields: dict[str, Any] = {
            key: value if isinstance(value, str | Mesh | None) else plain(value)
            for key, value in table.items()
        }
        if "along" in fields:
            fields["orientation"] = ALONG[fields.pop("along")]
        return cls(**fields)

    @classmethod
    def of_mesh(cls, kind: Literal["hull", "mesh"], mesh: Mesh, colour: Vector = GREY) -> "Shape":
        """The shape of a mesh whose vertices are in the object's frame, and so not yet about their middle."""
        low, high = mesh.vertices.min(0), mesh.vertices.max(0)
        centred = replace(mesh, vertices=mesh.vertices - (low + high) / 2)
        return cls(kind, plain(high - low), plain((low + high) / 2), colour=colour, mesh=centred)


def placed(shape: Shape, position: Array, rotation: Array) -> Shape:
    """The shape as seen from outside, when the frame that it belongs to has this pose."""
    return replace(
        shape,
        position=plain(position + rotation @ shape.position),
        orientation=plain(quaternion(rotation @ matrix(shape.orientation))),
    )


def scaled(shape: Shape, factor: float) -> Shape:
    """The shape when the frame that it belongs to is enlarged about its origin."""
    return replace(
        shape,
        size=plain(np.multiply(shape.size, factor)),
        position=plain(np.multiply(shape.position, factor)),
        mesh=shape.mesh and replace(shape.mesh, vertices=shape.mesh.vertices * factor),
    )


def volume_of(shape: Shape) -> float:
    """In cubic metres."""
    if shape.mesh:
        return shape.mesh.volume
    if shape.kind == "capsule":
        width, depth, height = shape.size
        return width * depth * (_FILL["sphere"] * width + _FILL["cylinder"] * (height - width))
    return _FILL[shape.kind] * math.prod(shape.size)
