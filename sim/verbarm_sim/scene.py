"""A scene: the table and the objects that stand on it when an episode starts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from verbarm_sim.rotations import IDENTITY, Quaternion, Vector, plain
from verbarm_sim.shapes import Shape

MOST_NOISE = 0.05  # m. More is surely millimetres.
SWITCHES_AT, RESETS_AT = 0.7, 0.3  # Shares of a button's travel, at which its lamp flips and can flip again.


@dataclass(frozen=True)
class Slider:
    """An object's moving part, such as a button's cap. At rest it shares the object's frame."""

    shapes: tuple[Shape, ...]
    axis: Vector
    travel: float  # m
    spring: float  # N/m, back to rest. A button has one; a drawer has none, and stays where it is left.
    handle: tuple[Shape, ...] = ()  # More of the moving part: what a hand takes hold of.
    start: float = 0.0  # m that it has travelled when the scene begins.


@dataclass(frozen=True)
class Solid:
    """An object with nothing left to chance. Its frame is at its centre of mass."""

    name: str
    kind: str
    shapes: tuple[Shape, ...]
    mass: float
    friction: float
    position: Vector
    orientation: Quaternion = IDENTITY
    fixed: bool = False
    slider: Slider | None = None
    looks: tuple[Shape, ...] = ()  # Drawn in place of `shapes`, if there are any.
    lamp: tuple[Shape, ...] = ()  # Drawn only. Each press of the slider turns it on or off.

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> "Solid":
        """Read it back from JSON."""
        slider = table["slider"] and Slider(**_revived(table["slider"]))
        fields: dict[str, Any] = _revived(table) | {"slider": slider}
        return cls(**fields)


def _revived(table: Mapping[str, Any]) -> dict[str, Any]:
    vectors = {key: plain(table[key]) for key in ("position", "orientation", "axis", "shift") if key in table}
    shapes = {
        key: tuple(map(Shape.from_table, table[key]))
        for key in ("shapes", "handle", "looks", "lamp")
        if key in table
    }
    return {**table, **vectors, **shapes}


TABLE = Solid(
    name="table",
    kind="table",
    shapes=(Shape("box", (1.1, 1.7, 0.04), colour=(0.8, 0.78, 0.73), material="plastic"),),
    mass=0.0,
    friction=1.0,  # Bullet multiplies frictions, so an object's own value then means what it says.
    position=(0.71, -0.1, -0.02),
    fixed=True,
)


@dataclass(frozen=True)
class Disturbance:
    """Something that happens to an object once, from outside: it is shifted, or its mass is multiplied.

    It happens as soon as `time` seconds have passed and the object has risen by `rise` metres.
    """

    object: int
    time: float = 0.0
    rise: float = 0.0
    shift: Vector = (0.0, 0.0, 0.0)
    load: float = 1.0


@dataclass(frozen=True)
class Scene:
    """Any number of objects. They are numbered in order, and the table is number -1."""

    objects: tuple[Solid, ...]
    table: Solid = TABLE
    noise: float = 0.0  # m: the deviation, on each axis, of where an object is seen each time the hand aims.
    disturbances: tuple[Disturbance, ...] = ()

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> "Scene":
        """Read it back from JSON."""
        return cls(
            tuple(map(Solid.from_table, table["objects"])),
            Solid.from_table(table["table"]),
            table["noise"],
            tuple(Disturbance(**_revived(each)) for each in table["disturbances"]),
        )

    @property
    def solids(self) -> tuple[Solid, ...]:
        """The objects and then the table, so that `solids[-1]` is the table."""
        return (*self.objects, self.table)
