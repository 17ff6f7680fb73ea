"""Shapes that are only drawn: the mannequin and the room from `body/looks.toml`, and the table's legs."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import numpy as np

import verbarm_assets
from verbarm_sim.render.parts import Tapered, corners
from verbarm_sim.rotations import Z, length, plain, unit
from verbarm_sim.scene import Solid
from verbarm_sim.shapes import Shape
from verbarm_sim.skeleton import Link


def link_shapes(link: Link) -> tuple[Shape, ...]:
    """How a link is drawn, in its own frame: its look if it has one, or else what collides."""
    return _link_looks().get(link.name, (link.shape,) if link.shape else ())


def casts_shadow(link: Link) -> bool:
    """Whether a link's shapes shade anything."""
    return link.name not in _looks()["shadowless"]


@cache
def room_shapes() -> tuple[Shape, ...]:
    """What never moves, in the world's frame: the floor, the seat and the person's lower half."""
    return tuple(map(_shape, _looks()["room"]))


def person_in_room() -> list[int]:
    """Which of `room_shapes` are the person."""
    return [number for number, table in enumerate(_looks()["room"]) if table["paint"] in ("skin", "trousers")]


@lru_cache(4)
def table_legs(table: Solid) -> tuple[Shape, ...]:
    """A leg from under each corner of the table down to the floor, in the table's frame."""
    legs = _looks()["table_legs"]
    points = np.concatenate([corners(shape) for shape in table.shapes])
    low, high = points.min(0) + legs["inset"], points.max(0) - legs["inset"]
    top, foot = points[:, 2].min(), legs["floor"] - table.position[2]
    leg = Shape("box", (legs["width"], legs["width"], top - foot), **_paint(legs["paint"]))
    return tuple(
        replace(leg, position=(x, y, (top + foot) / 2)) for x in (low[0], high[0]) for y in (low[1], high[1])
    )


def _looks() -> dict[str, Any]:
    return verbarm_assets.table("body/looks")


@cache
def _link_looks() -> dict[str, tuple[Shape, ...]]:
    return {name: tuple(map(_shape, tables)) for name, tables in _looks()["links"].items()}


def _paint(name: str) -> dict[str, Any]:
    paint = _looks()["paints"][name]
    return {"colour": plain(paint["colour"]), "material": paint["material"]}


def _shape(table: Mapping[str, Any]) -> Shape:
    geometry = {key: value for key, value in table.items() if key != "paint"}
    shape = _limb(**geometry) if "radii" in geometry else Shape.from_table(geometry)
    return replace(shape, **_paint(table["paint"]))


def _limb(ends: list[list[float]], radii: list[float], widen: float = 1.0) -> Tapered:
    """The capsule that wraps two spheres."""
    (thick, start), (thin, end) = sorted(zip(radii, np.array(ends), strict=True), key=lambda pair: -pair[0])
    axis = unit(end - start)
    bottom, top = start - axis * thick, end + axis * thin
    # Half a turn about this takes z to the axis.
    halfway = unit(axis + Z) if axis[2] > -1 else (1.0, 0.0, 0.0)
    return Tapered(
        "capsule",
        size=(2 * thick, 2 * thick * widen, float(length(top - bottom))),
        position=plain((top + bottom) / 2),
        orientation=plain((*halfway, 0.0)),
        taper=thin / thick,
    )
