"""Spatial terms in the arm's world, as Regier's model has learned them.

Left, right, front and behind are as the seated arm sees them: "front" is the side nearer to it.
"""

from functools import cache
from os import PathLike
from pathlib import Path

from numpy.typing import ArrayLike

import verbarm_assets
from verbarm.errors import InputError, choose, unknown
from verbarm.space.viewing import frames_of, movie_of
from verbarm_lexicon.spatial import Movie, SpatialError, SpatialModel
from verbarm_sim.recording import Recording
from verbarm_sim.scene import Solid

APPLIES = 0.5  # A term is true above this activation.

Language = str | PathLike[str] | SpatialModel  # A shipped language's name, a model's file, or a model.


def holds(term: str, trajector: Solid, landmark: Solid, language: Language = "english") -> float:
    """How well a term, such as "on" or "left", says where the trajector stands: from 0 to 1."""
    found = between(trajector, landmark, language)
    return found[choose("spatial term", term, sorted(found))]


def between(trajector: Solid, landmark: Solid, language: Language = "english") -> dict[str, float]:
    """Every term's activation for two placed solids, best first."""
    return _describe(movie_of([(trajector, landmark)]), language)


def during(
    recording: Recording, trajector: str | int, landmark: str | int, language: Language = "english"
) -> dict[str, float]:
    """Every term's activation for what one object did about another, best first.

    Objects go by name or number, and the table is "table" or -1. Terms of place tell how things ended.
    """
    first, second = (_number(recording, each) for each in (trajector, landmark))
    if first == second:
        raise InputError("The trajector and the landmark must be different objects.")
    return _describe(movie_of(frames_of(recording, first, second)), language)


def of_outlines(
    trajector: ArrayLike, landmark: ArrayLike, language: Language = "english"
) -> dict[str, float]:
    """Every term's activation for polygons (corners, 2) or moving ones (frames, corners, 2), with y up."""
    try:
        return _describe(Movie(trajector, landmark), language)
    except SpatialError as error:
        raise InputError(str(error)) from None


def model(language: Language = "english", dimensions: int = 3) -> SpatialModel:
    """A language's model of solid (3) or flat (2) movies."""
    if isinstance(language, SpatialModel):
        return language
    if Path(language).suffix == ".json":
        return SpatialModel.load(language)
    return _shipped(
        choose("language for spatial terms", language, verbarm_assets.table("spatial/terms")), dimensions
    )


def shipped_path(language: str, dimensions: int) -> Path:
    """Where a shipped model is kept."""
    return verbarm_assets.FOLDER / "spatial" / f"{language}-{dimensions}d.json"


@cache
def _shipped(language: str, dimensions: int) -> SpatialModel:
    return SpatialModel.load(shipped_path(language, dimensions))


def _describe(movie: Movie, language: Language) -> dict[str, float]:
    try:
        return model(language, 2 if movie.views == 1 else 3).describe(movie)
    except SpatialError as error:
        raise InputError(str(error)) from None


def _number(recording: Recording, thing: str | int) -> int:
    names = [solid.name.casefold() for solid in recording.scene.solids]
    if isinstance(thing, str):
        thing = names.index(choose("object", thing, names))
    if not -1 <= thing < len(names):
        raise unknown("object", thing, names)
    return -1 if thing == len(names) - 1 else thing
