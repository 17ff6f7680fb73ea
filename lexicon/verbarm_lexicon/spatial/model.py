"""A language's spatial terms: learning them, applying them, and their file."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..files import Format
from .features import PER_VIEW, perceive
from .network import DECAY, Network, train
from .outlines import Floats, Movie, SpatialError

FORMAT = Format("verbarm-spatial", 1, "spatial model", SpatialError)
ATTENUATION = 0.3  # About three terms are true at once. One applies where it is said half this often.
STEPS = 4000
FEW, FEW_DECAY = 1000, 2.5  # So few examples are memorised unless weights decay this fast. More need less.
MAX_TERMS, MAX_EXAMPLES = 200, 200_000


@dataclass(frozen=True, eq=False, repr=False)
class SpatialModel:
    """Tells how well each of its terms describes a movie. `learn_terms` makes one."""

    terms: tuple[str, ...]
    network: Network
    metadata: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<SpatialModel of {', '.join(self.terms)}>"

    @property
    def views(self) -> int:
        """From how many sides it must see a movie."""
        return len(self.network.current) // PER_VIEW

    def describe(self, movie: Movie) -> dict[str, float]:
        """Each term's activation from 0 to 1, best first. A term applies above one half."""
        pairs = zip(self.terms, self.activations([movie])[0].tolist(), strict=True)
        return dict(sorted(pairs, key=lambda pair: -pair[1]))

    def activations(self, movies: Sequence[Movie]) -> Floats:
        """The same for many movies (movies, terms), in the order of `terms`."""
        _check(movies, self.views)
        rows = [self.network(cells[None])[0] for cells in perceive(movies)]
        return np.reshape(rows, (len(movies), len(self.terms)))

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as JSON, atomically."""
        fields = {"terms": self.terms, "metadata": self.metadata}
        FORMAT.write(Path(path), fields, {"layers": self.network.stored()})

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "SpatialModel":
        """Read a file that `save` wrote."""

        def build(document: dict[str, Any]) -> "SpatialModel":
            terms = tuple(map(str, document["terms"]))
            network = Network.restored(document["layers"], len(terms))
            if len(network.current) % PER_VIEW != 1:
                raise ValueError("its first layer does not fit the cells")
            return cls(terms, network, dict(document["metadata"]))

        return FORMAT.read(Path(path), build)


def term_of(said: object) -> str | None:
    """A term in lower case, with its spaces and accents in one form. None if nothing was said."""
    if said is not None and not isinstance(said, str):
        raise SpatialError(f"A term is some text, or None, not {said!r:.60}.")
    return " ".join(unicodedata.normalize("NFKC", said or "").lower().strip(" .").split()) or None


def learn_terms(
    examples: Iterable[tuple[Movie, str | None]],
    *,
    attenuation: float = ATTENUATION,
    steps: int = STEPS,
    seed: int = 0,
) -> SpatialModel:
    """Learn from movies, each with one term that is true of it, or None if nothing was said.

    No example says that a term is false. Each is weak evidence against the terms that were not used, with
    at most the weight `attenuation`: at 1, terms exclude each other; near 0, every term spreads everywhere.
    """
    if not 0 < attenuation <= 1 or steps < 1:
        raise SpatialError(f"Need 0 < attenuation ≤ 1 and steps ≥ 1, not {attenuation} and {steps}.")
    movies: list[Movie] = []
    said = []
    for movie, term in examples:
        if len(movies) == MAX_EXAMPLES:
            raise SpatialError(f"There may be at most {MAX_EXAMPLES:,} examples.")
        movies.append(movie)
        said.append(term_of(term))
    _check(movies, None)
    return learn_from_cells(perceive(movies), said, attenuation=attenuation, steps=steps, seed=seed)


def learn_from_cells(
    cells: Sequence[Floats],
    said: Sequence[str | None],
    *,
    attenuation: float = ATTENUATION,
    steps: int = STEPS,
    seed: int = 0,
) -> SpatialModel:
    """As `learn_terms`, from what `perceive` saw, which is the same in every language."""
    terms = tuple(sorted({term for term in said if term}))
    if len(set(said)) < 2 or len(terms) > MAX_TERMS:
        raise SpatialError(f"The examples must contrast 2 to {MAX_TERMS} terms, but have {len(terms)}.")
    heard = np.array([each or "" for each in said])[:, None] == terms
    decay = max(DECAY, FEW_DECAY * min(1, FEW / len(said)))
    return SpatialModel(
        terms, train(cells, heard, attenuation=attenuation, steps=steps, decay=decay, seed=seed)
    )


def _check(movies: Sequence[Movie], views: int | None) -> None:
    for movie in movies:
        if not isinstance(movie, Movie):
            raise SpatialError(f"Expected Movie(trajector, landmark), not {type(movie).__name__}.")
        if movie.views != (views := views or movie.views):
            raise SpatialError(f"Expected movies with {views} view(s), but one has {movie.views}.")
