"""The shipped spatial models. `python -m verbarm.space.shipping` learns them again."""

import hashlib
import json

import numpy as np

import verbarm_assets
from verbarm.relations import shipped_path
from verbarm.space.clips import random_clip
from verbarm.space.labelling import facts_of, languages, true_terms
from verbarm_lexicon.spatial import Movie, learn_terms

SEED = 1996
MOVIES = 30_000
STEPS = 8000
HASHED_MOVIES = 50

Labelled = list[tuple[Movie, set[str]]]


def generate(count: int, dimensions: int, seed: int) -> Labelled:
    """Random movies, each with the labeller's facts."""
    rng = np.random.default_rng([seed, dimensions])
    clips = (random_clip(rng, dimensions) for _ in range(count))
    return [(pair.movie(track), facts_of(pair, track)) for pair, track in clips]


def spoken(movies: Labelled, language: str, seed: int) -> list[tuple[Movie, str | None]]:
    """Each movie with one of its true terms, taken at random, or None if the language has none for it."""
    rng = np.random.default_rng(seed)
    choices = ((movie, true_terms(facts, language)) for movie, facts in movies)
    return [(movie, terms[rng.integers(len(terms))] if terms else None) for movie, terms in choices]


def inputs_hash(language: str, dimensions: int) -> str:
    """A digest of the vocabulary, settings and first movies behind a model."""
    facts = [sorted(facts) for _, facts in generate(HASHED_MOVIES, dimensions, SEED)]
    inputs = [verbarm_assets.table("spatial/terms")[language], MOVIES, STEPS, facts]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


def relearn() -> None:
    """Learn and save every language's two models."""
    for dimensions in (3, 2):
        movies = generate(MOVIES, dimensions, SEED)
        for language in languages():
            model = learn_terms(spoken(movies, language, SEED), steps=STEPS, seed=SEED)
            model.metadata.update(
                labels="model-labelled", seed=SEED, inputs=inputs_hash(language, dimensions)
            )
            model.save(shipped_path(language, dimensions))
            print(language, f"{dimensions}D", model, flush=True)


if __name__ == "__main__":
    relearn()
