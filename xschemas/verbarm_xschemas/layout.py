"""Where everything in the drawing of a net goes. Lengths are points; y runs down the page.

A net flows down through rows of places and rows of transitions. Arcs are upright within a row and bend only
between rows, and labels stand beside their nodes, so no arc can cross a label.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import sqrt

from verbarm_xschemas.cells import PAD, PORT_SPACING, Cell, place_cell, transition_cell
from verbarm_xschemas.flow import Link, flow
from verbarm_xschemas.layers import positions, rows_of, untangled
from verbarm_xschemas.net import Net, Transition
from verbarm_xschemas.page import (
    NAME_SIZE,
    TIP,
    Arc,
    ArcKind,
    Box,
    Label,
    Layout,
    Place,
    Point,
    moved,
    shifted,
)

MARGIN = 7.0  # Kept clear on each side of a node or a passing arc.
ROW_GAP = 20.0  # Two tips, and room to bend between them.
GAP_PER_WIDTH = 0.07  # More gap where arcs travel sideways, or a fan of them would merge into one line.
PULLS = (2.0, 0.8, 8.0)  # On a piece of arc with 0, 1 or 2 ends in mid-air: long arcs bend only at the ends.
MOST_ARCS = 400  # With more, a drawing takes minutes and cannot be read.
MOST_CELLS = 1500  # Likewise, for nodes and the rows that arcs pass through.


def lay_out(net: Net) -> Layout:
    """Arrange a net on the page. The same net always gets the same layout."""
    if sum(len(each.takes) + len(each.gives) for each in net.transitions) > MOST_ARCS:
        raise ValueError(f"The net {net.name} is too large to draw: the limit is {MOST_ARCS} arcs.")
    nodes, links = flow(net)
    if not nodes:
        return Layout(net, 2 * MARGIN, 2 * MARGIN)
    cells = [
        place_cell(node)
        if isinstance(node, str)
        else transition_cell(node, [link for link in links if number in link.downward])
        for number, node in enumerate(nodes)
    ]
    row_of = rows_of([isinstance(node, Transition) for node in nodes], [link.downward for link in links])
    routes = []
    for upper, lower in (link.downward for link in links):
        passed = range(row_of[upper] + 1, row_of[lower])
        routes.append([upper, *range(len(cells), len(cells) + len(passed)), lower])
        cells += [Cell() for _ in passed]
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
            shapes[number] = moved(cell.shape, centre)
            page.places += [moved(place, centre) for place in cell.conditions]
            page.labels += [moved(label, centre) for label in cell.labels]
            page.arcs += [
                replace(arc, points=tuple(shifted(p, centre) for p in arc.points)) for arc in cell.arcs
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
            page.labels.append(moved(label, (TIP / 2 + label.width / 2, away * (NAME_SIZE + PAD) / 2)))
    return page


def _kind(link: Link) -> ArcKind:
    return "abort" if link.abort else "otherwise" if link.otherwise else "back" if link.back else "flow"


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
            points |= {(arc, side): shifted(shape.at, (x, side * y)) for arc in arcs}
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


def _name(node: str | Transition) -> str:
    return node if isinstance(node, str) else node.name
