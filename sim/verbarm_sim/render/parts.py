"""Parts: shapes in the form that the ray caster reads."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.render.compiled import SOURCE_STAMP
from verbarm_sim.render.materials import MATERIALS
from verbarm_sim.rotations import Array, matrix
from verbarm_sim.shapes import Shape

BOX, CYLINDER, CAPSULE, MESH = range(4)
KINDS = {"box": BOX, "cylinder": CYLINDER, "capsule": CAPSULE, "sphere": CAPSULE, "hull": MESH, "mesh": MESH}

Parts = NDArray[np.void]  # Rows of PART.
PART = np.dtype(
    [
        ("kind", "i4"),
        ("centre", "f4", 3),
        ("to_local", "f4", (3, 3)),  # From the world to the part's frame, where cross sections are round.
        ("half", "f4", 3),  # Half the extents, in that frame.
        ("top_radius", "f4"),  # Of a capsule's +z end. That of its -z end is half[0].
        ("colour", "f4", 3),  # Linear light.
        ("gloss", "f4"),
        ("pattern", "i4"),
        ("painted", "i4"),  # Whether a mesh's colours are those of its vertices.
        ("first_face", "i4"),  # Of a mesh, among those of all the stage's meshes.
        ("owner", "i4"),  # Its label in a segmentation.
        ("carrier", "i4"),
        ("casts_shadow", "i4"),
        ("corners", "f4", (8, 3)),  # Of a box round it.
        (SOURCE_STAMP, "i4"),
    ]
)
_REMEMBERED = 512  # Shapes. Those of the person and the room come up in every movie.
_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))


@dataclass(frozen=True)
class Tapered(Shape):
    """A capsule whose +z end is `taper` times as thick as its -z end, which `size` describes."""

    taper: float = 1.0


def corners(shape: Shape) -> Array:
    """The corners (8, 3) of the box round a shape, in its carrier's frame. Bit i of the index is an axis."""
    points: Array = shape.position + _CORNERS * shape.size / 2 @ matrix(shape.orientation).T
    return points


@lru_cache(_REMEMBERED)
def part(shape: Shape) -> bytes:
    """A shape as the bytes of one PART, in its carrier's frame. Unequal widths make a round shape oval."""
    if shape.material not in MATERIALS:
        raise ValueError(f'Cannot draw the material "{shape.material}". Use one of {", ".join(MATERIALS)}.')
    material = MATERIALS[shape.material]
    x, _, z = shape.size
    round_size = {"sphere": (x, x, x), "cylinder": (x, x, z), "capsule": (x, x, z)}.get(shape.kind)
    fields: dict[str, Any] = {
        "kind": KINDS[shape.kind],
        "centre": shape.position,
        "to_local": (matrix(shape.orientation) * (np.divide(round_size, shape.size) if round_size else 1)).T,
        "half": np.divide(round_size or shape.size, 2),
        "top_radius": x / 2 * (shape.taper if isinstance(shape, Tapered) else 1),
        "colour": np.square(shape.colour),  # A gamma of 2 is near enough to sRGB's, and quick to undo.
        "gloss": material.gloss,
        "pattern": material.pattern,
        "painted": bool(shape.mesh and shape.mesh.colours is not None),
        "casts_shadow": True,
        "corners": corners(shape),
    }
    return np.array(tuple(fields.get(name, 0) for name in PART.names or ()), PART).tobytes()


def joined(parts: Iterable[bytes]) -> Parts:
    """A new array of parts. NumPy is slow to join structured arrays itself."""
    return np.frombuffer(bytearray().join(parts), PART)
