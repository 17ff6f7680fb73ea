"""One node of a drawing, with the labels and conditions that stand beside it. Lengths are points."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import dist
from textwrap import wrap

from verbarm_xschemas.flow import Link
from verbarm_xschemas.net import Call, Condition, Transition
from verbarm_xschemas.page import (
    CONDITION_RADIUS,
    NAME_SIZE,
    NOTE_SIZE,
    Arc,
    ArcKind,
    Box,
    Label,
    Place,
    moved,
)

LINE_HEIGHT = 1.15  # Of the font size.
WRAP = 12  # Characters. A row of preshapes sets the width of the page, so its labels are kept narrow.
PLACE_RADIUS = 11.0  # Holds four tokens.
BAR_HEIGHT = 5.0
HEXAGON_POINT = 10.0  # How far a call's sides jut out: enough to tell it from a rectangle at a glance.
PAD = 4.0  # Between a label and its shape.
CONDITION_ARC = 16.0  # An arrowhead and enough shaft to show its direction.
PORT_SPACING = 19.0  # Between arcs at a transition: room for a weight.


@dataclass
class Cell:
    """A node and all that stands beside it, around its own centre. An empty one lets an arc through a row."""

    shape: Place | Box | None = None
    conditions: list[Place] = field(default_factory=list)
    arcs: list[Arc] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    left: float = 0.0
    right: float = 0.0
    height: float = 0.0


def place_cell(place: str) -> Cell:
    """A circle, with its name to the right."""
    labels, width, height = _text((place, NAME_SIZE))
    return Cell(
        Place((0, 0), PLACE_RADIUS, place),
        labels=[moved(label, (PLACE_RADIUS + PAD + width / 2, 0)) for label in labels],
        left=PLACE_RADIUS,
        right=PLACE_RADIUS + PAD + width,
        height=max(2 * PLACE_RADIUS, height),
    )


def transition_cell(transition: Transition, links: Sequence[Link]) -> Cell:
    """A synergy in a rectangle, a subschema in a hexagon, or a bar with its name to the right."""
    weighted = any(link.weight > 1 for link in links)
    room = max(len(links) - 0.5 + weighted, 1.5) * PORT_SPACING
    if transition.does:
        synergy = transition.does.name
        name = "" if transition.name == synergy else transition.name
        labels, width, height = _text((synergy.upper(), NAME_SIZE), (name, NOTE_SIZE))
        point = HEXAGON_POINT if isinstance(transition.does, Call) else 0.0
        box = Box((0, 0), max(width + 2 * PAD, room) + 2 * point, height + 2 * PAD, transition, point)
        cell = Cell(box, labels=labels, right=box.width / 2)
    else:
        labels, width, height = _text((transition.name, NOTE_SIZE))
        box = Box((0, 0), room, BAR_HEIGHT, transition)
        labels = [moved(label, (box.width / 2 + PAD + width / 2, 0)) for label in labels]
        cell = Cell(box, labels=labels, right=box.width / 2 + PAD + width)
    weights = 2 * (NAME_SIZE + PAD) if weighted else 0
    cell.left, cell.height = box.width / 2, max(height, box.height) + weights
    _add_conditions(cell, box)
    return cell


def _add_conditions(cell: Cell, box: Box) -> None:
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
        cell.labels += [moved(label, (x - CONDITION_RADIUS - PAD - width / 2, y)) for label in labels]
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
    return [moved(line, (0, -height / 2)) for line in lines], width, height
