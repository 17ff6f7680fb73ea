"""The shipped spatial models. `python -m verbarm.space.shipping` learns them again."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

import verbarm_assets
from verbarm.relations import shipped_path
from verbarm.space.clips import random_clip
from verbarm.space.labelling import facts_of, languages, true_terms
from verbarm_lexicon.spatial import Movie
from verbarm_lexicon.spatial.features import perceive
from verbarm_lexicon.spatial.model import ATTENUATION, learn_from_cells

SEED = 1996
MOVIES = 100_000
STEPS = 10_000
HASHED_MOVIES = 50
AT_ONCE = 2000  # Movies held in memory. Only their cells' activities are kept.


def generate(count: int, dimensions: int, seed: int) -> Iterator[tuple[Movie, set[str]]]:
    """Random movies, each with the labeller's facts."""
    rng = np.random.default_rng([seed, dimensions])
    clips = (random_clip(rng, dimensions) for _ in range(count))
    return ((pair.movie(track), facts_of(pair, track)) for pair, track in clips)


def spoken(facts: Iterable[set[str]], language: str, seed: int) -> list[str | None]:
    """For each movie, one of its true terms at random, or None if the language has none for it."""
    rng = np.random.default_rng(seed)
    choices = (true_terms(each, language) for each in facts)
    return [terms[rng.integers(len(terms))] if terms else None for terms in choices]


def inputs_hash(language: str, dimensions: int) -> str:
    """A digest of the vocabulary, settings and first movies behind a model."""
    facts = [sorted(facts) for _, facts in generate(HASHED_MOVIES, dimensions, SEED)]
    inputs = [verbarm_assets.table("spatial/terms")[language], MOVIES, STEPS, ATTENUATION, facts]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


def relearn() -> None:
    """Learn and save every language's two models."""
    for dimensions in (3, 2):
        movies, cells, facts = generate(MOVIES, dimensions, SEED), [], []
        while batch := list(islice(movies, AT_ONCE)):
            cells += perceive([movie for movie, _ in batch])
            facts += [each for _, each in batch]
        for language in languages():
            model = learn_from_cells(cells, spoken(facts, language, SEED), steps=STEPS, seed=SEED)
            model.metadata.update(
                labels="model-labelled", seed=SEED, inputs=inputs_hash(language, dimensions)
            )
            model.save(shipped_path(language, dimensions))
            print(language, f"{dimensions}D", model, flush=True)


if __name__ == "__main__":
    relearn()
