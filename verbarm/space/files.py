"""Users' own movies and pictures, as JSON Lines: one object to a line."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from verbarm.errors import InputError
from verbarm_lexicon.l0 import Figure
from verbarm_lexicon.l0.pictures import figures_of
from verbarm_lexicon.spatial import Movie

MAX_BYTES = 500_000_000

Item = TypeVar("Item")


def read_movies(path: Path) -> list[tuple[Movie, str | None]]:
    """Lines with "trajector" and "landmark", and the "term" that was said, if any."""
    return _read(path, lambda line: (Movie(line["trajector"], line["landmark"]), line.get("term")))


def read_statements(path: Path) -> list[tuple[list[Figure], str]]:
    """Lines with a "sentence", and a "picture" that lists figures, each an "outline" and its "shade"."""
    return _read(path, lambda line: (figures_of([Figure(**f) for f in line["picture"]]), line["sentence"]))


def _read(path: Path, item: Callable[[Any], Item]) -> list[Item]:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES // 10**6} MB.")
    items = []
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    items.append(item(json.loads(line)))
            except KeyError as error:
                raise InputError(f"Line {number} of {path} has no {error}.") from None
            except (TypeError, ValueError, RecursionError) as error:
                raise InputError(f"Line {number} of {path} cannot be used: {error}") from None
    if not items:
        raise InputError(f"{path} is empty.")
    return items
