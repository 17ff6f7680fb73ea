"""The body's links and joints, and forward kinematics over any number of poses at once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

import verbarm_assets
from verbarm_sim.rotations import Array, Vector, about, matrix, plain, turn
from verbarm_sim.shapes import Shape

DIGITS = ("thumb", "index", "middle", "ring", "little")


@dataclass(frozen=True)
class Link:
    """A link and the revolute joint that carries it. `body/skeleton.toml` explains the fields."""

    name: str
    part: str
    origin: Vector
    axis: Vector
    limits: tuple[float, float]
    torque: float
    gain: float
    mass: float
    inertia: Vector
    parent: str | None = None
    shape: Shape | None = None

    @property
    def centre(self) -> Vector:
        """The centre of mass, in the link's frame."""
        return self.shape.position if self.shape else (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Skeleton:
    """A tree of links, parents first. Joint j moves link j."""

    links: tuple[Link, ...]

    @classmethod
    def from_tables(cls, tables: Iterable[Mapping[str, Any]]) -> "Skeleton":
        """Read the links from TOML or JSON."""
        links = []
        for table in tables:
            fields = {key: plain(value) if isinstance(value, list) else value for key, value in table.items()}
            shape = fields.pop("shape", None)
            links.append(Link(**fields, shape=Shape.from_table(shape) if shape else None))
        return cls(tuple(links))

    @cached_property
    def index(self) -> dict[str, int]:
        """Each link's number, by name."""
        return {link.name: number for number, link in enumerate(self.links)}

    @cached_property
    def parents(self) -> list[int]:
        """Each link's parent, or -1 for the world."""
        return [self.index[link.parent] if link.parent else -1 for link in self.links]

    def column(self, field: str) -> Array:
        """One numeric field of every link, as an array."""
        return np.array([getattr(link, field) for link in self.links], float)

    @cached_property
    def _joints(self) -> tuple[Array, Array]:
        return self.column("origin"), self.column("axis")

    def frames(self, angles: Array) -> tuple[Array, Array]:
        """World positions (..., L, 3) and rotations (..., L, 3, 3) of the links, for angles (..., L)."""
        origins, axes = self._joints
        rotations = np.moveaxis(about(axes, angles), -3, 0).copy()
        positions = np.empty(rotations.shape[:-1])
        for link, parent in enumerate(self.parents):
            if parent < 0:
                positions[link] = origins[link]
            else:
                positions[link] = positions[parent] + rotations[parent] @ origins[link]
                rotations[link] = rotations[parent] @ rotations[link]
        return np.moveaxis(positions, 0, -2), np.moveaxis(rotations, 0, -3)

    def fingertips(self, positions: Array, rotations: Array) -> Array:
        """The centres of the five round fingertips (..., 5, 3), thumb first, from the links' frames."""
        links = [self.index[f"{digit}_tip"] for digit in DIGITS]
        ends = [capsule_ends(shape)[1] for link in links if (shape := self.links[link].shape)]
        return positions[..., links, :] + turn(rotations[..., links, :, :], np.array(ends))


def capsule_ends(shape: Shape) -> Array:
    """The centres of a capsule's two round ends (2, 3), in its link's frame."""
    reach = matrix(shape.orientation)[:, 2] * (shape.size[2] - shape.size[0]) / 2
    return np.asarray(np.array(shape.position) + np.array([-reach, reach]))


@cache
def human() -> Skeleton:
    """The trunk, arm and five-fingered hand that verbarm ships."""
    return Skeleton.from_tables(verbarm_assets.table("body/skeleton")["links"])
