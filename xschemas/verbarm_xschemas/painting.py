"""Painting a laid-out net in the notation of Bailey (1997), Figures 3.2-3.8 and 3.11."""

from collections.abc import Collection, Mapping
from math import atan2, cos, pi, sin

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, PathPatch, Polygon
from matplotlib.path import Path

from verbarm_xschemas.net import DONE, Condition, failure_in
from verbarm_xschemas.page import (
    CONDITION_RADIUS,
    FONT,
    NAME_SIZE,
    TIP,
    Arc,
    ArcKind,
    Box,
    Label,
    Layout,
    Place,
    Point,
)

POINTS_PER_INCH = 72
HEADER = 34.0  # pt above the net, for its name and the key.
TOKEN_RADIUS = 3.0  # pt
MOST_DOTS = 4  # More tokens than fit in a place are written as a number.

INK, GREY, RUNNING = "#1c1c1c", "#555555", "#ffb02e"
ARC_COLOURS = {"flow": GREY, "back": "#7b4bb7", "abort": "#c0392b", "otherwise": "#c96a00"}
# Fill, outline and line style. The kinds differ by more than hue, for print in black and white.
PLACE_STYLES = {
    "ordinary": ("white", INK, "-"),
    "percept": ("#a9d3f5", "#1f6cab", "-"),
    "setting": ("#fff6cf", "#8a6500", (0, (2, 1))),
    "done": ("#c4eac4", "#23782d", "-"),
    "failure": ("#f8d0cb", "#c0392b", "-"),
}


def paint(
    layout: Layout,
    marking: Mapping[str, int] | None = None,
    running: Collection[str] = (),
    holding: Collection[Condition] = (),
) -> Figure:
    """A figure of the net in one state, by default its first.

    `running` names the transitions to light up, and `holding` the percepts and settings that have a token.
    """
    marking = layout.net.marking if marking is None else marking
    figure = Figure(facecolor="white")
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    width = max(layout.width, _header(axes, layout.net.name))
    figure.set_size_inches(width / POINTS_PER_INCH, (layout.height + HEADER) / POINTS_PER_INCH)
    axes.set(xlim=(0, width), ylim=(layout.height, -HEADER))

    for arc in layout.arcs:
        _arc(axes, arc)
    for box in layout.boxes:
        _box(axes, box, box.transition.name in running)
    for place in layout.places:
        _place(axes, place, _kind(place.holds))
        holds = place.holds
        _tokens(axes, place, marking.get(holds, 0) if isinstance(holds, str) else int(holds in holding))
    for label in layout.labels:
        _label(axes, label)
    return figure


def token_spots(place: Place, count: int) -> list[Point]:
    """Where a place's tokens lie, if there are no more than `MOST_DOTS`."""
    ring = 0.45 * place.radius if count > 1 else 0.0
    angles = (2 * pi * index / count for index in range(count))
    return [(place.at[0] + ring * cos(angle), place.at[1] + ring * sin(angle)) for angle in angles]


def _header(axes: Axes, name: str) -> float:
    """Paint the net's name and the key, and return their width."""
    gap, y = 2 * CONDITION_RADIUS, -HEADER / 2

    def write(text: str, left: float, size: float) -> float:
        width = Label((0, 0), text, size).width
        _label(axes, Label((left + width / 2, y), text, size))
        return left + width + gap

    x = write(name.upper(), gap, 1.6 * NAME_SIZE) + gap
    for kind in ("percept", "setting"):
        _place(axes, Place((x + CONDITION_RADIUS, y), CONDITION_RADIUS, kind), kind)
        x = write(kind, x + 1.4 * gap, NAME_SIZE)
    arcs: dict[ArcKind, str] = {"abort": "abort", "back": "loop", "otherwise": "otherwise"}
    for style, meaning in arcs.items():
        start, end = (x, y), (x + 2 * gap, y)
        _arc(axes, Arc((start, start, end, end), "", "", style))
        x = write(meaning, x + 2.5 * gap, NAME_SIZE)
    return x


def _kind(holds: str | Condition) -> str:
    if isinstance(holds, Condition):
        return "setting" if holds.setting else "percept"
    return "done" if holds == DONE else "ordinary" if failure_in(holds) is None else "failure"


def _place(axes: Axes, place: Place, kind: str) -> None:
    fill, outline, style = PLACE_STYLES[kind]
    width = 2.5 if kind == "failure" else 1.0
    axes.add_artist(Circle(place.at, place.radius, fc=fill, ec=outline, ls=style, lw=width))
    if kind == "done":
        axes.add_artist(Circle(place.at, 0.78 * place.radius, fill=False, ec=outline))


def _tokens(axes: Axes, place: Place, count: int) -> None:
    if count > MOST_DOTS:
        _label(axes, Label(place.at, str(count), NAME_SIZE))
        return
    for at in token_spots(place, count):
        axes.add_artist(Circle(at, TOKEN_RADIUS, fc=INK, lw=0))


def _box(axes: Axes, box: Box, running: bool) -> None:
    fill = RUNNING if running else "#f1f1f1" if box.transition.does else INK
    axes.add_artist(Polygon(box.corners, fc=fill, ec=INK))


def _arc(axes: Axes, arc: Arc) -> None:
    colour = ARC_COLOURS[arc.kind]
    tip = arc.points[-1]
    before = next(point for point in reversed(arc.points) if point != tip)
    angle = atan2(tip[1] - before[1], tip[0] - before[0])

    def near_tip(back: float, aside: float) -> tuple[float, float]:
        x, y = tip[0] - back * TIP * cos(angle), tip[1] - back * TIP * sin(angle)
        return x - aside * TIP * sin(angle), y + aside * TIP * cos(angle)

    end = near_tip(0.6, 0)
    points = [*arc.points[:-2], end, end]
    curve = Path(points, [Path.MOVETO, *[Path.CURVE4] * (len(points) - 1)])
    axes.add_artist(PathPatch(curve, fill=False, ec=colour, ls="--" if arc.kind == "otherwise" else "-"))
    arrowhead, bar = [(0, 0), (1, 0.42), (1, -0.42)], [(0.4, 0.7), (0.7, 0.7), (0.7, -0.7), (0.4, -0.7)]
    corners = bar if arc.kind == "abort" else arrowhead
    axes.add_artist(Polygon([near_tip(*corner) for corner in corners], fc=colour, lw=0))


def _label(axes: Axes, label: Label) -> None:
    colour = INK if label.size >= NAME_SIZE else GREY
    x, baseline = label.at[0], label.at[1] + 0.32 * label.size  # Centres lower-case and capitals alike.
    plain = {"parse_math": False, "usetex": False}
    axes.text(x, baseline, label.text, plain, size=label.size, family=FONT, color=colour, ha="center")
