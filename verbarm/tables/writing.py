"""Writing a table."""

import codecs
import csv
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from io import TextIOWrapper
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile

from verbarm.errors import InputError
from verbarm.storage import atomically
from verbarm.tables.cells import inert

CHUNK = 1 << 16  # bytes


@contextmanager
def table(path: Path, header: Iterable[str]) -> Iterator[Callable[[Iterable[object]], object]]:
    """A function that adds a row to a `.csv` or `.tsv` file, and holds none. None and NaN are blank.

    Text that a spreadsheet would run as a formula gets an apostrophe in front, which `read_table` removes.
    """
    if path.suffix.casefold() not in (".csv", ".tsv"):
        raise InputError(f'Cannot write a table to "{path}": its name must end in .csv or .tsv.')
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryFile(dir=path.parent) as draft, TextIOWrapper(draft, "utf-8", newline="") as text:
        writer = csv.writer(text, delimiter="\t" if path.suffix.casefold() == ".tsv" else ",")
        writer.writerow(map(inert, header))
        yield lambda row: writer.writerow(map(inert, row))
        text.seek(0)
        with atomically(path) as file:
            # Excel takes a file without a byte-order mark to be in the system's own encoding.
            if not all(map(bytes.isascii, iter(partial(draft.read, CHUNK), b""))):
                file.write(codecs.BOM_UTF8)
            draft.seek(0)
            shutil.copyfileobj(draft, file)


def write_table(path: str | PathLike[str], header: Iterable[str], rows: Iterable[Iterable[object]]) -> Path:
    """Write all the rows of a `table`."""
    with table(Path(path), header) as add:
        for row in rows:
            add(row)
    return Path(path)
