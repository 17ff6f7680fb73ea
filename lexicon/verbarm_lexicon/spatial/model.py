"""A language's spatial terms: learning them, applying them, and their file."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..files import write_atomically
from .features import PER_VIEW, perceive
from .network import BUFFERS, Network, train
from .outlines import Floats, Movie, SpatialError

FORMAT, VERSION = "verbarm-spatial", 1
ATTENUATION = 0.07  # A term still holds where speakers choose it only one time in fifteen.
STEPS = 4000
DECIMALS = 3  # Of a stored weight.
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
        layers = [layer.astype(float).round(DECIMALS).tolist() for layer in self.network]
        document = {"format": FORMAT, "version": VERSION, "terms": self.terms, "metadata": self.metadata}
        text = json.dumps(document | {"layers": layers}, ensure_ascii=False, separators=(",", ":"))
        try:
            write_atomically(Path(path), text + "\n")
        except OSError as error:
            raise SpatialError(f'Cannot write the spatial model "{path}": {error.strerror}.') from error

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a file that `save` wrote."""
        try:
            document = json.loads(Path(path).read_bytes())
            if (document["format"], document["version"]) != (FORMAT, VERSION):
                raise ValueError(f"this verbarm reads version {VERSION} of {FORMAT}")
            terms = tuple(map(str, document["terms"]))
            current, hidden, output = (np.array(layer, np.float32, ndmin=2) for layer in document["layers"])
            found = (len(current) % PER_VIEW, len(hidden), output.shape)
            if found != (1, BUFFERS * current.shape[1] + 1, (hidden.shape[1] + 1, len(terms))):
                raise ValueError("its layers do not fit together")
            if not all(np.isfinite(layer).all() for layer in (current, hidden, output)):
                raise ValueError("a weight is not a number")
            return cls(terms, Network(current, hidden, output), dict(document["metadata"]))
        except OSError as error:
            raise SpatialError(f'Cannot read the spatial model "{path}": {error.strerror}.') from error
        except (KeyError, TypeError, ValueError, RecursionError) as error:
            raise SpatialError(f'"{path}" is damaged or is not a spatial model: {error}.') from error


def learn_terms(
    examples: Iterable[tuple[Movie, str | None]],
    *,
    attenuation: float = ATTENUATION,
    steps: int = STEPS,
    seed: int = 0,
) -> SpatialModel:
    """Learn from movies, each with one term that is true of it, or None if nothing was said.

    No example says that a term is false. Each is weak evidence against the terms that were not used, with
    the weight `attenuation`: at 1, terms exclude each other; near 0, every term spreads everywhere.
    """
    if not 0 < attenuation <= 1 or steps < 1:
        raise SpatialError(f"Need 0 < attenuation ≤ 1 and steps ≥ 1, not {attenuation} and {steps}.")
    movies: list[Movie] = []
    said = []
    for movie, term in examples:
        if not (term is None or (isinstance(term, str) and term.strip())):
            raise SpatialError(f"A term is some text, or None, not {term!r:.60}.")
        if len(movies) == MAX_EXAMPLES:
            raise SpatialError(f"There may be at most {MAX_EXAMPLES:,} examples.")
        movies.append(movie)
        said.append(term and term.strip().lower())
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
    heard = np.array([[term == each for term in terms] for each in said], np.float32)
    return SpatialModel(terms, train(cells, heard, attenuation=attenuation, steps=steps, seed=seed))


def _check(movies: Sequence[Movie], views: int | None) -> None:
    for movie in movies:
        if not isinstance(movie, Movie):
            raise SpatialError(f"Expected Movie(trajector, landmark), not {type(movie).__name__}.")
        if movie.views != (views := views or movie.views):
            raise SpatialError(f"Expected movies with {views} view(s), but one has {movie.views}.")
