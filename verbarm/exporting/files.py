"""Writing tables of any length, a row at a time."""

import codecs
import csv
import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from verbarm.storage import atomically
from verbarm.tables import inert


@contextmanager
def table(path: Path, header: Iterable[str]) -> Iterator[Callable[[Iterable[object]], object]]:
    """A function that adds a row to a CSV file. It writes as `write_table` does, but holds no rows."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer, plain = csv.writer(file), True

        def add(row: Iterable[object]) -> None:
            nonlocal plain
            cells = [inert(cell) for cell in row]
            plain = plain and all(cell.isascii() for cell in cells if isinstance(cell, str))
            writer.writerow(cells)

        add(header)
        yield add
    if not plain:
        with atomically(path) as marked, path.open("rb") as unmarked:
            marked.write(codecs.BOM_UTF8)
            shutil.copyfileobj(unmarked, marked)


@contextmanager
def json_lines(path: Path) -> Iterator[Callable[[Mapping[str, object]], object]]:
    """A function that adds a line to a JSON Lines file."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        yield lambda row: file.write(json.dumps(row, ensure_ascii=False) + "\n")
