"""Spatial terms in the arm's world, as Regier's model has learned them.

Left, right, front and behind are as the seated arm sees them: "front" is the side nearer to it.
"""

from functools import cache
from os import PathLike
from pathlib import Path

import numpy as np

import verbarm_assets
from verbarm.errors import InputError, choose, unknown
from verbarm.space.viewing import frames_of, movie_of
from verbarm_lexicon.spatial import Movie, SpatialError, SpatialModel
from verbarm_sim.recording import Recording
from verbarm_sim.scene import Scene, Solid

APPLIES = 0.5  # A term is true above this activation.

Language = str | PathLike[str] | SpatialModel  # A shipped language's name, a model's file, or a model.


def holds(term: str, trajector: Solid, landmark: Solid, language: Language = "english") -> float:
    """How well a term, such as "on" or "left", says where the trajector stands: from 0 to 1."""
    found = between(trajector, landmark, language)
    return found[choose("spatial term", term, sorted(found))]


def between(trajector: Solid, landmark: Solid, language: Language = "english") -> dict[str, float]:
    """Every term's activation for two placed solids, best first."""
    return of_movie(movie_of([(trajector, landmark)]), language)


def during(
    recording: Recording, trajector: str | int, landmark: str | int, language: Language = "english"
) -> dict[str, float]:
    """Every term's activation for what one object did about another, best first.

    Objects go by name or number, and the table is "table" or -1. Terms of place tell how things ended.
    """
    first, second = _numbers(recording.scene, trajector, landmark)
    return of_movie(movie_of(frames_of(recording, first, second)), language)


def in_scene(
    scene: str | Path, trajector: str, landmark: str, language: Language = "english", *, seed: int = 0
) -> dict[str, float]:
    """As `between`, for two named objects of a shipped scene or a scene file."""
    from verbarm.scenes import load_scene

    if seed < 0:
        raise InputError(f"A seed is 0 or more, not {seed}.")
    loaded = load_scene(scene, np.random.default_rng(seed))
    first, second = _numbers(loaded, trajector, landmark)
    return between(loaded.solids[first], loaded.solids[second], language)


def of_movie(movie: Movie, language: Language = "english") -> dict[str, float]:
    """Every term's activation for outlines of your own, best first."""
    try:
        return model(language, 2 if movie.views == 1 else 3).describe(movie)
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


def _numbers(scene: Scene, *things: str | int) -> list[int]:
    names = {solid.name.casefold(): number for number, solid in enumerate(scene.objects)} | {"table": -1}
    numbers = [names[choose("object", each, names)] if isinstance(each, str) else each for each in things]
    for number in numbers:
        if not -1 <= number < len(scene.objects):
            raise unknown("object", number, names)
    if len(set(numbers)) < len(numbers):
        raise InputError("The trajector and the landmark must be different objects.")
    return numbers
