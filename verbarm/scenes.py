"""Scene files: several named objects on the table, read from TOML and checked."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

import numpy as np

import verbarm_assets
from verbarm.describing import MOST_YAW, described, names_a_file
from verbarm.errors import InputError, choose
from verbarm.toml_files import read_toml, respelt, validated
from verbarm_sim.commands import REST
from verbarm_sim.hulls import extent
from verbarm_sim.kinematics import SHOULDER
from verbarm_sim.objects import (
    STAND_HEIGHT,
    SceneObject,
    make,
    overlap,
    stand_turn,
    stand_under,
    standard_name,
    standing,
)
from verbarm_sim.planning import WORKSPACE
from verbarm_sim.rotations import Array, length, matrix, plain
from verbarm_sim.scene import MOST_NOISE, TABLE, Disturbance, Scene, Solid
from verbarm_sim.shapes import placed
from verbarm_sim.skeleton import human

__all__ = ["MOST_YAW", "REACH", "load_scene", "scene_names"]

MOST_OBJECTS = 30  # More do not fit within reach with room for a hand.
LARGEST_FILE = 1_000_000  # bytes
REACH = 0.78  # m across the table from under the shoulder, with the trunk leaning.
MOST_SHIFT = 0.5  # m
MOST_LOAD = 100.0
HAND_ROOM = 0.05  # m that an object placed by chance keeps from the others, where the table allows.
TRIES = 100  # Places tried for it with that room, and then again without.
_FOLDER = verbarm_assets.FOLDER / "scenes"


@dataclass(frozen=True)
class _Object(SceneObject):
    name: str | None = None
    on: str | None = None


@dataclass(frozen=True)
class _Disturbance:
    object: str
    time: float = 0.0
    rise: float = 0.0
    shift: tuple[float, float, float] = (0.0, 0.0, 0.0)
    load: float = 1.0


@dataclass(frozen=True)
class _File:
    __pydantic_config__ = {"extra": "forbid", "allow_inf_nan": False}  # noqa: RUF012

    objects: list[_Object]
    noise: float = 0.0
    disturbances: tuple[_Disturbance, ...] = ()


def scene_names() -> list[str]:
    """The scenes that come with verbarm."""
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def load_scene(name_or_path: str | Path, rng: np.random.Generator) -> Scene:
    """A shipped scene, or the one in a TOML file. `rng` decides what it leaves open.

    Objects are numbered as the file lists them, with any stands after them. Names are in lower case.
    """
    path = Path(os.path.expanduser(name_or_path))  # noqa: PTH111 (pathlib raises for an unknown user)
    if not path.suffix and not path.is_file():
        path = _FOLDER / f"{choose('scene', name_or_path, scene_names())}.toml"
    try:
        file = validated(respelt(read_toml(path, LARGEST_FILE), keys=str.casefold), _File)
        return _built(file, path.parent, rng)
    except OSError as error:
        raise InputError(f"Cannot read the scene {path}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"In the scene {path}: {error}") from error


def _built(file: _File, folder: Path, rng: np.random.Generator) -> Scene:
    if not 1 <= len(file.objects) <= MOST_OBJECTS:
        raise InputError(f"A scene holds from 1 to {MOST_OBJECTS} objects, not {len(file.objects)}.")
    if not 0 <= file.noise <= MOST_NOISE:
        raise InputError(f"`noise` must be from 0 to {MOST_NOISE} (metres), not {file.noise}.")
    entries: dict[str, _Object] = {}
    for entry in file.objects:
        kind = Path(entry.kind)
        name = standard_name(entry.name or "") or standard_name(f"{entry.colour or ''} {kind.stem}")
        if name in entries or name == TABLE.name:
            raise InputError(f'Two things are called "{name}". Give each object a `name` of its own.')
        beside = names_a_file(kind) and kind.parts[0] != "~"
        entries[name] = replace(entry, kind=folder / kind if beside else entry.kind)
    solids = _arranged(entries, rng)
    return Scene(
        solids, noise=file.noise, disturbances=tuple(_disturbance(each, solids) for each in file.disturbances)
    )


def _arranged(entries: dict[str, _Object], rng: np.random.Generator) -> tuple[Solid, ...]:
    """Place supports before what is on them, and what has a position before what is left to chance."""
    below = {
        name: choose("object", standard_name(each.on), entries) for name, each in entries.items() if each.on
    }
    try:
        upwards = list(
            TopologicalSorter({n: [below[n]] if n in below else [] for n in entries}).static_order()
        )
    except CycleError as error:
        raise InputError(f"Objects stand on each other in a circle: {' on '.join(error.args[1])}.") from error

    def by_chance(name: str) -> bool:
        return by_chance(below[name]) if name in below else entries[name].position is None

    groups: dict[str, list[Solid]] = {}
    for name in sorted(upwards, key=by_chance):
        others = [_resting_arm(), *(solid for group in groups.values() for solid in group)]
        try:
            wanted = described(entries[name])
            solid = replace(make(wanted, rng), name=name)
        except ValueError as error:
            raise InputError(f'"{name}": {error}') from error
        groups[name] = _put(solid, wanted, groups[below[name]][0] if name in below else None, others, rng)
    stands = (stand for name in entries for stand in groups[name][1:])
    return (*(groups[name][0] for name in entries), *stands)


def _put(
    solid: Solid, wanted: SceneObject, support: Solid | None, others: list[Solid], rng: np.random.Generator
) -> list[Solid]:
    """The object in its place, followed by its stand if it has one."""
    if support and (solid.fixed or wanted.on_stand):
        raise InputError(
            f'"{solid.name}" is fixed to the table or on a stand, so it cannot be `on` anything.'
        )
    yaw = wanted.yaw
    if yaw is None:  # A drawer and the gap in a stand must face the body.
        yaw = 0.0 if solid.fixed or wanted.on_stand else rng.uniform(-math.pi, math.pi)
        yaw += stand_turn(solid, lying=bool(wanted.lying)) if wanted.on_stand else 0.0
    height = _bounds(support)[1, 2] if support else STAND_HEIGHT * bool(wanted.on_stand)

    def at(place: Any) -> list[Solid]:
        x, y = plain(place)
        stood = standing(solid, x, y, yaw, lying=bool(wanted.lying), height=float(height))
        stands = [replace(stand_under(stood), name=f"stand for {solid.name}")] if wanted.on_stand else []
        return [stood, *stands]

    if wanted.position or support:
        group = at(wanted.position or _bounds(support or TABLE).mean(0)[:2])
        if support and support.looks:  # From a file, so its top may be hollow.
            from verbarm_sim.importing.resting import lowered_onto

            group, others = (
                [lowered_onto(group[0], support)],
                [each for each in others if each is not support],
            )
        if fault := next(_faults(group, support or TABLE, others, 0.0), None):
            raise InputError(fault)
        return group
    for room in np.repeat([HAND_ROOM, 0.0], TRIES):
        group = at(rng.uniform(*WORKSPACE))
        if not any(_faults(group, TABLE, others, room)):
            return group
    raise InputError(f'There is no room left for "{solid.name}". Give it a `position`, or use fewer objects.')


def _faults(group: list[Solid], support: Solid, others: list[Solid], room: float) -> Iterator[str]:
    name, place = group[0].name, np.array(group[0].position[:2])
    where = f'"{name}" at ({place[0]:g}, {place[1]:g})'
    low, high = _bounds(support)[:, :2]
    if (distance := length(place - SHOULDER[:2])) > REACH:
        yield f"{where} is out of reach: {distance:.2f} m from the shoulder, and the hand reaches {REACH} m."
    if (place < low).any() or (place > high).any():
        yield (
            f"{where} is off the {support.name}, which spans x from {low[0]:.3g} to {high[0]:.3g} "
            f"and y from {low[1]:.3g} to {high[1]:.3g}."
        )
    for other in others:
        if any(overlap(solid, other, room=room) for solid in group):
            yield f'{where} overlaps "{other.name}". Move one of them, or stack objects with `on`.'


def _bounds(solid: Solid) -> Array:
    """The least and greatest corners (2, 3) of the box round its unmoving shapes, in the world."""
    axes = matrix(solid.orientation)
    return np.asarray(np.array([-extent(solid.shapes, -axes), extent(solid.shapes, axes)]) + solid.position)


def _resting_arm() -> Solid:
    shapes = tuple(
        placed(link.shape, position, rotation)
        for link, position, rotation in zip(human().links, *human().frames(REST), strict=True)
        if link.shape
    )
    return Solid("the resting hand", "body", shapes, 0.0, 1.0, (0.0, 0.0, 0.0))


def _disturbance(entry: _Disturbance, solids: tuple[Solid, ...]) -> Disturbance:
    names = [solid.name for solid in solids]
    number = names.index(choose("object", standard_name(entry.object), names))
    if solids[number].fixed:
        raise InputError(f'"{names[number]}" is fixed to the table, so it cannot be disturbed.')
    if min(entry.time, entry.rise) < 0:
        raise InputError("A disturbance's `time` and `rise` cannot be negative.")
    if not 1 / MOST_LOAD <= entry.load <= MOST_LOAD:
        raise InputError(
            f"A disturbance's `load` must be from {1 / MOST_LOAD} to {MOST_LOAD:g}, not {entry.load}."
        )
    if length(entry.shift) > MOST_SHIFT:
        raise InputError(f"A disturbance's `shift` is at most {MOST_SHIFT} (metres), not {entry.shift}.")
    return Disturbance(number, entry.time, entry.rise, entry.shift, entry.load)
