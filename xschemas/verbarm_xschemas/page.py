"""The drawing of a net as plain data. Lengths are points; y runs down the page."""

from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from verbarm_xschemas.net import Condition, Net, Transition

Point = tuple[float, float]
ArcKind = Literal["flow", "back", "abort", "otherwise"]

FONT = "DejaVu Sans"  # Ships with matplotlib, so text measures the same everywhere.
NAME_SIZE, NOTE_SIZE = 10.0, 9.0
CONDITION_RADIUS = 6.0  # Holds one token.
TIP = 6.0  # The straight end of an arc, which carries its arrowhead.


@dataclass(frozen=True)
class Place:
    """A circle. A percept, setting or failure may have several."""

    at: Point
    radius: float
    holds: str | Condition


@dataclass(frozen=True)
class Box:
    """A transition's rectangle, or a call's hexagon (Figure 3.11), centred on `at`."""

    at: Point
    width: float
    height: float
    transition: Transition
    point: float = 0.0  # How much of the width each pointed side takes.

    @property
    def corners(self) -> list[Point]:
        x, y = self.width / 2, self.height / 2
        right = [(x - self.point, -y), (x, 0.0), (x - self.point, y)]
        return [shifted(self.at, (side * dx, side * dy)) for side in (1, -1) for dx, dy in right]


@dataclass(frozen=True)
class Label:
    """One line of text, centred on `at`."""

    at: Point
    text: str
    size: float = NOTE_SIZE

    @property
    def width(self) -> float:
        font = FontProperties(family=FONT, size=self.size)
        return float(text_to_path.get_text_width_height_descent(self.text, font, ismath=False)[0])


@dataclass(frozen=True)
class Arc:
    """From source to target: a start, then three points for each cubic Bézier curve."""

    points: tuple[Point, ...]
    source: str | Condition
    target: str
    kind: ArcKind
    output: bool = False  # Whether the source is a transition. A place may have the same name.


@dataclass
class Layout:
    """A drawing that fills the rectangle from (0, 0) to (`width`, `height`)."""

    net: Net
    width: float
    height: float
    places: list[Place] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    arcs: list[Arc] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)


_Placed = TypeVar("_Placed", bound=Place | Box | Label)


def moved(item: _Placed, by: Point) -> _Placed:
    """A copy, that much further along."""
    return replace(item, at=shifted(item.at, by))


def shifted(a: Point, b: Point) -> Point:
    """The sum of two points."""
    return a[0] + b[0], a[1] + b[1]
