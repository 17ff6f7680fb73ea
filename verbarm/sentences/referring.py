"""Which object a description picks out."""

import math
from collections.abc import Callable, Collection, Sequence

import numpy as np

import verbarm_assets
from verbarm.errors import InputError, unknown
from verbarm.sentences.clauses import Reference
from verbarm.sentences.places import holds
from verbarm.space.viewing import points_of
from verbarm_sim.appearance import is_drawer
from verbarm_sim.hulls import sides
from verbarm_sim.objects import COLOURS, SceneObject, kinds
from verbarm_sim.scene import TABLE, Solid

ON_TABLE = -1  # The table's number.
ALIKE_IN_SIZE = 0.08  # The share by which two objects may differ and neither be the larger.
ALIKE_IN_PLACE = 0.015  # m
ALIKE_IN_COLOUR = 0.3  # The distance in RGB, each from 0 to 1, within which a colour still has the name.
EXTREMES: dict[str, Callable[[Solid], float]] = {
    "left": lambda solid: solid.position[1],
    "right": lambda solid: -solid.position[1],
    "near": lambda solid: -solid.position[0],
    "far": lambda solid: solid.position[0],
    "highest": lambda solid: solid.position[2],
    "lowest": lambda solid: -solid.position[2],
}
DISTANCES = {"nearest": -1, "farthest": 1}  # Relations that pick out an extreme, and its sign.


class Refusal(InputError):
    """A reading makes sense but cannot be obeyed, as when several objects fit. No other should replace it."""


def referent(
    reference: Reference, solids: Sequence[Solid], focus: int | None, but: Collection[int] = ()
) -> int:
    """The one object that fits. `focus` was last spoken of; those in `but` are a last resort."""
    fitting = _fitting(reference, solids, focus)
    fitting = [number for number in fitting if number not in but] or fitting
    if reference.any and not reference.several:
        fitting = sorted(fitting, key=lambda number: solids[number].fixed)[:1]
    if len(fitting) > 1:
        raise Refusal(f'"{reference}" could be any of: {_names(fitting, solids)}.')
    return fitting[0]


def referents(
    reference: Reference, solids: Sequence[Solid], focus: int | None, but: Collection[int] = ()
) -> list[int]:
    """As `referent`, where a plural or a list may give several."""
    if reference.several:
        found = _fitting(reference, solids, focus)
        if reference.kind in ("", "thing") and not reference.colour:
            found = _loose(found, solids)
        if (reference.both and len(found) != 2) or (not reference.all and len(found) < 2):
            raise Refusal(f'"{reference}" fits {len(found)}: {_names(found, solids)}.')
        found = [number for number in found if number not in but] or found
    else:
        found = [referent(reference, solids, focus, but)]
    rest = referents(reference.also, solids, found[-1], [*but, *found]) if reference.also else []
    return list(dict.fromkeys([*found, *rest]))


def imagined(reference: Reference) -> SceneObject:
    """An object that fits the description, to put on a bare table."""
    kind = {"": "drawer" if reference.part else "cube", "thing": "cube", "light": "button"}.get(
        reference.kind, reference.kind
    )
    if kind not in kinds():
        raise unknown("object", kind, kinds())
    least, most = verbarm_assets.table("objects")[kind]["size"]
    size = {"small": least, "large": most}.get(reference.size)
    return SceneObject(kind, colour=reference.colour or None, size=size, lamp=reference.kind == "light")


def _fitting(reference: Reference, solids: Sequence[Solid], focus: int | None) -> list[int]:
    """Every object that fits. There is at least one."""
    if reference.kind == TABLE.kind:
        return [ON_TABLE]
    if reference.it and focus is not None and (not reference.part or is_drawer(solids[focus])):
        fitting = [focus]
    else:
        fitting = _looking_right(reference, solids, focus)
    if fitting and (where := reference.where):
        fitting = _placed(fitting, where, solids, focus)
    if not fitting:
        raise InputError(
            f'Nothing here {"with a handle " * bool(reference.part)}fits "{reference}".'
            f" The objects are: {_names(range(len(solids)), solids)}."
        )
    if reference.kind in ("", "thing") and (reference.size or reference.side):  # "The big one" is no fixture.
        fitting = _loose(fitting, solids)
    if reference.size:
        sign = 1 if reference.size == "large" else -1
        fitting = _most(
            fitting, lambda number: sign * math.log(math.prod(sides(solids[number]))) / 3, ALIKE_IN_SIZE
        )
    if reference.side in EXTREMES:
        fitting = _most(fitting, lambda number: EXTREMES[reference.side](solids[number]), ALIKE_IN_PLACE)
    elif reference.side:  # In the middle.
        places = [solids[number].position for number in fitting]
        fitting = _most(
            fitting,
            lambda number: -max(math.dist(solids[number].position, each) for each in places),
            ALIKE_IN_PLACE,
        )
    return fitting


def _placed(
    numbers: Sequence[int], where: Reference, solids: Sequence[Solid], focus: int | None
) -> list[int]:
    """Those that stand as `where` says."""
    every = (*solids, TABLE)
    if where.rel not in DISTANCES:
        landmarks = _fitting(where, solids, focus)
        return [
            number
            for number in numbers
            if any(each != number and holds(where.rel, solids[number], every[each]) for each in landmarks)
        ]
    landmark = referent(where, solids, focus)
    others = _loose([number for number in numbers if number != landmark], solids)
    sign = DISTANCES[where.rel]
    return others and _most(others, lambda n: sign * _distance(solids[n], every[landmark]), ALIKE_IN_PLACE)


def _distance(solid: Solid, landmark: Solid) -> float:
    """From its middle to the landmark's bounding box, in metres."""
    middle, corners = points_of(solid).mean(0), points_of(landmark)
    return math.dist(middle, np.clip(middle, corners.min(0), corners.max(0)))


def _loose(numbers: list[int], solids: Sequence[Solid]) -> list[int]:
    """Those that are not fixed to the table, if there are any."""
    return [number for number in numbers if not solids[number].fixed] or numbers


def _looking_right(reference: Reference, solids: Sequence[Solid], focus: int | None) -> list[int]:
    return [
        number
        for number, solid in enumerate(solids)
        if _is_a(solid, reference.kind)
        and (not reference.colour or reference.colour in _colours(solid))
        and (not reference.part or is_drawer(solid))
        and not (reference.other and number == focus)
    ]


def _is_a(solid: Solid, kind: str) -> bool:
    """By its kind, its name or a word of that. A light goes by the button that switches it."""
    name = solid.name.casefold()
    return kind in ("", "thing", solid.kind, name, *name.split()) or (kind == "light" and bool(solid.lamp))


def _colours(solid: Solid) -> set[str]:
    """The name of its own clearest colour and of its lamp's, and the words of its name."""
    moving = (*solid.slider.shapes, *solid.slider.handle) if solid.slider else ()
    names = set(solid.name.casefold().split())
    for shapes in ((*(solid.looks or solid.shapes), *moving), solid.lamp):
        shown = [shape.colour[:3] for shape in shapes if shape.colour]
        distances = ((math.dist(colour, rgb), name) for colour in shown for name, rgb in COLOURS.items())
        distance, name = min(distances, default=(math.inf, ""))
        names |= {name} if distance < ALIKE_IN_COLOUR else set()
    return names


def _most(numbers: Sequence[int], measure: Callable[[int], float], alike: float) -> list[int]:
    best = max(map(measure, numbers))
    return [number for number in numbers if measure(number) > best - alike]


def _names(numbers: Collection[int], solids: Sequence[Solid]) -> str:
    return ", ".join(solids[number].name for number in numbers)
