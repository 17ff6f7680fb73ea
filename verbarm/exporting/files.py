"""Writing a folder whole or not at all, and tables of any length inside it."""

import codecs
import csv
import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from verbarm.errors import InputError
from verbarm.storage import LOCK, atomically, sole_writer
from verbarm.tables import inert


@contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    """A folder that becomes `out` once it is complete. What a killed run left is cleared by the next."""
    target = out.resolve()
    _check_free(out, target)
    beside = target.with_name(f".{target.name}.partial")
    beside.mkdir(parents=True, exist_ok=True)
    locked = False
    try:
        with sole_writer(beside) as unfinished:
            locked, folder = True, unfinished / target.name
            folder.mkdir()
            yield folder
            _check_free(out, target)
            with suppress(FileNotFoundError):
                target.rmdir()
            folder.rename(target)
    finally:
        if locked:
            with suppress(OSError):
                (beside / LOCK).unlink(missing_ok=True)
                beside.rmdir()


def _check_free(out: Path, target: Path) -> None:
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{out} holds something already. Choose a new or empty folder.")
    if target.exists() and (target == Path.cwd() or target.is_mount()):
        raise InputError(f"An export cannot take the place of {target}. Name a new folder inside it.")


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
