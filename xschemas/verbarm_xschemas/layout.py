"""Where everything in the drawing of a net goes, as plain data. Lengths are points; y runs down the page.

A net flows down through rows of places and rows of transitions. Arcs are upright within a row and bend only
between rows, and labels stand beside their nodes, so no arc can cross a label.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import dist, sqrt
from textwrap import wrap
from typing import Literal, TypeVar

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from verbarm_xschemas.flow import Link, flow
from verbarm_xschemas.layers import positions, rows_of, untangled
from verbarm_xschemas.net import Call, Condition, Net, Transition

Point = tuple[float, float]
ArcKind = Literal["flow", "back", "abort", "otherwise"]

FONT = "DejaVu Sans"  # Ships with matplotlib, so text measures the same everywhere.
NAME_SIZE, NOTE_SIZE = 10.0, 9.0
LINE_HEIGHT = 1.15  # Of the font size.
WRAP = 12  # Characters. A row of preshapes sets the width of the page, so its labels are kept narrow.
PLACE_RADIUS = 11.0  # Holds four tokens.
CONDITION_RADIUS = 6.0  # Holds one.
BAR_HEIGHT = 5.0
HEXAGON_POINT = 10.0  # How far a call's sides jut out: enough to tell it from a rectangle at a glance.
PAD = 4.0  # Between a label and its shape.
MARGIN = 7.0  # Kept clear on each side of a node or a passing arc.
TIP = 6.0  # The straight end of an arc, which carries its arrowhead.
CONDITION_ARC = 16.0  # An arrowhead and enough shaft to show its direction.
PORT_SPACING = 19.0  # Between arcs at a transition: room for a weight.
ROW_GAP = 20.0  # Two tips, and room to bend between them.
GAP_PER_WIDTH = 0.07  # More gap where arcs travel sideways, or a fan of them would merge into one line.
PULLS = (2.0, 0.8, 8.0)  # On a piece of arc with 0, 1 or 2 ends in mid-air: long arcs bend only at the ends.
MOST_ARCS = 400  # With more, a drawing takes minutes and cannot be read.
MOST_CELLS = 1500  # Likewise, for nodes and the rows that arcs pass through.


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
        return [_sum(self.at, (side * dx, side * dy)) for side in (1, -1) for dx, dy in right]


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


@dataclass
class _Cell:
    """A node and all that stands beside it, around its own centre. An empty one lets an arc through a row."""

    shape: Place | Box | None = None
    conditions: list[Place] = field(default_factory=list)
    arcs: list[Arc] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    left: float = 0.0
    right: float = 0.0
    height: float = 0.0


def lay_out(net: Net) -> Layout:
    """Arrange a net on the page. The same net always gets the same layout."""
    if sum(len(each.takes) + len(each.gives) for each in net.transitions) > MOST_ARCS:
        raise ValueError(f"The net {net.name} is too large to draw: the limit is {MOST_ARCS} arcs.")
    nodes, links = flow(net)
    if not nodes:
        return Layout(net, 2 * MARGIN, 2 * MARGIN)
    cells = [
        _place_cell(node)
        if isinstance(node, str)
        else _transition_cell(node, [link for link in links if number in link.downward])
        for number, node in enumerate(nodes)
    ]
    row_of = rows_of([isinstance(node, Transition) for node in nodes], [link.downward for link in links])
    routes = []
    for upper, lower in (link.downward for link in links):
        passed = range(row_of[upper] + 1, row_of[lower])
        routes.append([upper, *range(len(cells), len(cells) + len(passed)), lower])
        cells += [_Cell() for _ in passed]
        row_of += passed
    if len(cells) > MOST_CELLS:
        raise ValueError(f"The net {net.name} is too tangled to draw: its arcs pass through too many rows.")

    pulls = {
        (a, b): PULLS[(a >= len(nodes)) + (b >= len(nodes))] for route in routes for a, b in pairwise(route)
    }
    rows = [[cell for cell, its in enumerate(row_of) if its == row] for row in sorted(set(row_of))]
    rows = untangled(rows, list(pulls))
    xs = positions(rows, [(cell.left + MARGIN, cell.right + MARGIN) for cell in cells], pulls)
    shift = MARGIN - min(x - cell.left for x, cell in zip(xs, cells, strict=True))
    xs = [x + shift for x in xs]

    bands: dict[int, tuple[float, float]] = {}
    top = bottom = MARGIN
    for row in rows:
        bottom = top + max(cells[cell].height for cell in row)
        bands |= dict.fromkeys(row, (top, bottom))
        sideways = max((abs(xs[a] - xs[b]) for a, b in pulls if a in row), default=0.0)
        top = bottom + ROW_GAP + GAP_PER_WIDTH * sideways

    page = Layout(net, max(x + cell.right for x, cell in zip(xs, cells, strict=True)) + MARGIN, top)
    shapes = {}
    for number, cell in enumerate(cells):
        if cell.shape:
            centre = xs[number], sum(bands[number]) / 2
            shapes[number] = _moved(cell.shape, centre)
            page.places += [_moved(place, centre) for place in cell.conditions]
            page.labels += [_moved(label, centre) for label in cell.labels]
            page.arcs += [
                replace(arc, points=tuple(_sum(p, centre) for p in arc.points)) for arc in cell.arcs
            ]
    page.places += [shape for shape in shapes.values() if isinstance(shape, Place)]
    page.boxes += [shape for shape in shapes.values() if isinstance(shape, Box)]

    ports = _ports(links, routes, shapes, xs)
    for link, route, (first, last) in zip(links, routes, ports, strict=True):
        columns = [first[0], *(xs[cell] for cell in route[1:-1]), last[0]]
        points = _through(first, last, columns, [bands[cell] for cell in route])
        output = isinstance(nodes[link.source], Transition)
        source, target = (_name(nodes[end]) for end in (link.source, link.target))
        page.arcs.append(Arc(points[::-1] if link.back else points, source, target, _kind(link), output))
        if link.weight > 1:
            port, away = (first, 1) if isinstance(shapes[route[0]], Box) else (last, -1)
            label = Label(port, str(link.weight), NAME_SIZE)
            page.labels.append(_moved(label, (TIP / 2 + label.width / 2, away * (NAME_SIZE + PAD) / 2)))
    return page


def _kind(link: Link) -> ArcKind:
    return "abort" if link.abort else "otherwise" if link.otherwise else "back" if link.back else "flow"


def _place_cell(place: str) -> _Cell:
    labels, width, height = _text((place, NAME_SIZE))
    return _Cell(
        Place((0, 0), PLACE_RADIUS, place),
        labels=[_moved(label, (PLACE_RADIUS + PAD + width / 2, 0)) for label in labels],
        left=PLACE_RADIUS,
        right=PLACE_RADIUS + PAD + width,
        height=max(2 * PLACE_RADIUS, height),
    )


def _transition_cell(transition: Transition, links: Sequence[Link]) -> _Cell:
    """A synergy in a rectangle, a subschema in a hexagon, or a bar with its name to the right."""
    weighted = any(link.weight > 1 for link in links)
    room = max(len(links) - 0.5 + weighted, 1.5) * PORT_SPACING
    if transition.does:
        synergy = transition.does.name
        name = "" if transition.name == synergy else transition.name
        labels, width, height = _text((synergy.upper(), NAME_SIZE), (name, NOTE_SIZE))
        point = HEXAGON_POINT if isinstance(transition.does, Call) else 0.0
        box = Box((0, 0), max(width + 2 * PAD, room) + 2 * point, height + 2 * PAD, transition, point)
        cell = _Cell(box, labels=labels, right=box.width / 2)
    else:
        labels, width, height = _text((transition.name, NOTE_SIZE))
        box = Box((0, 0), room, BAR_HEIGHT, transition)
        labels = [_moved(label, (box.width / 2 + PAD + width / 2, 0)) for label in labels]
        cell = _Cell(box, labels=labels, right=box.width / 2 + PAD + width)
    weights = 2 * (NAME_SIZE + PAD) if weighted else 0
    cell.left, cell.height = box.width / 2, max(height, box.height) + weights
    _add_conditions(cell, box)
    return cell


def _add_conditions(cell: _Cell, box: Box) -> None:
    """Stack the percepts and settings that enable or abort a transition to its left."""
    when = box.transition.when
    conditions = [*when, *(arc for arc in box.transition.until if isinstance(arc, Condition))]
    texts = [_text((str(condition), NOTE_SIZE)) for condition in conditions]
    heights = [max(height, 2 * CONDITION_RADIUS) + PAD for _, _, height in texts]
    cell.height = max(cell.height, sum(heights))
    x = -box.width / 2 - CONDITION_ARC - CONDITION_RADIUS
    for index, (condition, (labels, width, _)) in enumerate(zip(conditions, texts, strict=True)):
        y = sum(heights[:index]) + (heights[index] - sum(heights)) / 2
        cell.conditions.append(Place((x, y), CONDITION_RADIUS, condition))
        cell.labels += [_moved(label, (x - CONDITION_RADIUS - PAD - width / 2, y)) for label in labels]
        cell.left = max(cell.left, -x + CONDITION_RADIUS + PAD + width)
        level = y * min(1, box.height / sum(heights))
        end = -box.width / 2 + box.point * abs(level) / (box.height / 2), level
        share = CONDITION_RADIUS / dist((x, y), end)
        start = x + share * (end[0] - x), y + share * (end[1] - y)
        kind: ArcKind = "flow" if index < len(when) else "abort"
        cell.arcs.append(Arc((start, start, end, end), condition, box.transition.name, kind))


def _text(*parts: tuple[str, float]) -> tuple[list[Label], float, float]:
    """Texts with their sizes, wrapped into a block around (0, 0): its lines, width and height."""
    lines, height = [], 0.0
    for text, size in parts:
        for line in wrap(text, WRAP, break_long_words=False):
            lines.append(Label((0, height + size * LINE_HEIGHT / 2), line, size))
            height += size * LINE_HEIGHT
    width = max((line.width for line in lines), default=0.0)
    return [_moved(line, (0, -height / 2)) for line in lines], width, height


def _ports(
    links: Sequence[Link], routes: Sequence[list[int]], shapes: dict[int, Place | Box], xs: Sequence[float]
) -> list[tuple[Point, Point]]:
    """Where each arc meets its upper and its lower node. At a place, arcs that run the same way merge."""
    sides: dict[tuple[int, int], dict[object, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, (link, route) in enumerate(zip(links, routes, strict=True)):
        two_way = routes.count(route) > 1
        for node, side in ((route[0], 1), (route[-1], -1)):
            merges = isinstance(shapes[node], Place) and not two_way
            sides[node, side][link.back if merges else link].append(index)

    points: dict[tuple[int, int], Point] = {}
    for (node, side), bundles in sides.items():
        shape, next_cell = shapes[node], 1 if side == 1 else -2
        heading = {tuple(arcs): [xs[routes[arc][next_cell]] for arc in arcs] for arcs in bundles.values()}
        spacing = PORT_SPACING if isinstance(shape, Box) else 2 * shape.radius / len(bundles)
        for slot, arcs in enumerate(sorted(heading, key=lambda arcs: sum(heading[arcs]) / len(arcs))):
            x = (slot - (len(bundles) - 1) / 2) * spacing
            y = shape.height / 2 if isinstance(shape, Box) else sqrt(shape.radius**2 - x**2)
            points |= {(arc, side): _sum(shape.at, (x, side * y)) for arc in arcs}
    return [(points[index, 1], points[index, -1]) for index in range(len(links))]


def _through(
    first: Point, last: Point, columns: Sequence[float], bands: Sequence[tuple[float, float]]
) -> tuple[Point, ...]:
    """A curve from `first` down to `last` that is upright within each band, at that band's column."""
    spans = [list(band) for band in bands]
    spans[0][1] = max(spans[0][1], first[1] + TIP)
    spans[-1][0] = min(spans[-1][0], last[1] - TIP)
    points = [first]
    for (x, (_, bottom)), (next_x, (top, _)) in pairwise(zip(columns, spans, strict=True)):
        middle = (bottom + top) / 2
        points += [points[-1], (x, bottom), (x, bottom), (x, middle), (next_x, middle), (next_x, top)]
    return (*points, points[-1], last, last)


_Placed = TypeVar("_Placed", bound=Place | Box | Label)


def _moved(item: _Placed, by: Point) -> _Placed:
    return replace(item, at=_sum(item.at, by))


def _sum(a: Point, b: Point) -> Point:
    return a[0] + b[0], a[1] + b[1]


def _name(node: str | Transition) -> str:
    return node if isinstance(node, str) else node.name
