"""Writing JSON Lines of any length, a row at a time."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def json_lines(path: Path) -> Iterator[Callable[[Mapping[str, object]], object]]:
    """A function that adds a line to a JSON Lines file."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        yield lambda row: file.write(json.dumps(row, ensure_ascii=False) + "\n")
