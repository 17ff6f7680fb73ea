"""Users' own movies and pictures, as JSON Lines: one object to a line."""

import io
import json
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from verbarm.errors import InputError
from verbarm.tables import read_text
from verbarm_lexicon.l0 import Figure
from verbarm_lexicon.l0.judging import sentence_of
from verbarm_lexicon.l0.pictures import figures_of
from verbarm_lexicon.spatial import Movie
from verbarm_lexicon.spatial.model import term_of

Item = TypeVar("Item")


def read_movies(path: Path) -> list[tuple[Movie, str | None]]:
    """Lines with "trajector" and "landmark", and the "term" that was said, if any."""

    def movie(line: Any) -> tuple[Movie, str | None]:
        fields = _fields(line, "trajector", "landmark", term=None)
        return Movie(fields["trajector"], fields["landmark"]), term_of(fields["term"])

    return _read(path, movie)


def read_statements(path: Path) -> list[tuple[list[Figure], str]]:
    """Lines with a "sentence", and a "picture" that lists figures, each an "outline" and its "shade"."""

    def statement(line: Any) -> tuple[list[Figure], str]:
        fields = _fields(line, "picture", "sentence")
        figures = [Figure(**_fields(each, "outline", **Figure._field_defaults)) for each in fields["picture"]]
        return figures_of(figures), " ".join(sentence_of(fields["sentence"]))

    return _read(path, statement)


def _fields(record: Any, *required: str, **defaults: object) -> dict[str, Any]:
    """These of an object's fields, in any letter case. Others are ignored, unless they look misspelt."""
    if not isinstance(record, dict):
        raise ValueError(f'expected an object {{...}} with "{required[0]}"')
    given = {name.strip().casefold(): value for name, value in record.items()}
    for name in (each for each in (*required, *defaults) if each not in given):
        if near := get_close_matches(name, given, n=1, cutoff=0.75):
            raise ValueError(f'"{near[0]}" should be "{name}"')
        if name in required:
            raise ValueError(f'it has no "{name}"')
    return {name: (defaults | given)[name] for name in (*required, *defaults)}


def _read(path: Path, item: Callable[[Any], Item]) -> list[Item]:
    items = []
    for number, line in enumerate(io.StringIO(read_text(path), newline=None), 1):
        try:
            if line.strip():
                items.append(item(json.loads(line)))
        except (json.JSONDecodeError, RecursionError):
            raise InputError(f"{path}, line {number}: each line must be one whole JSON object.") from None
        except (TypeError, ValueError) as error:
            raise InputError(f"{path}, line {number}: {str(error).rstrip('.')}.") from None
    if not items:
        raise InputError(f"{path} is empty.")
    return items
