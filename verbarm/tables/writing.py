"""Writing a table."""

import csv
import io
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from verbarm.errors import InputError
from verbarm.storage import atomically
from verbarm.tables.cells import inert


def write_table(path: str | PathLike[str], header: Sequence[str], rows: Iterable[Iterable[object]]) -> Path:
    """Write a `.csv` or `.tsv` file. None and NaN are blank.

    Text that a spreadsheet would run as a formula gets an apostrophe in front, which `read_table` removes.
    """
    path, text = Path(path), io.StringIO()
    if path.suffix.casefold() not in (".csv", ".tsv"):
        raise InputError(f'Cannot write a table to "{path}": its name must end in .csv or .tsv.')
    writer = csv.writer(text, delimiter="\t" if path.suffix.casefold() == ".tsv" else ",")
    writer.writerow(map(inert, header))
    writer.writerows(map(inert, row) for row in rows)
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomically(path) as file:
        # Excel takes a file without a byte-order mark to be in the system's own encoding.
        file.write(text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig"))
    return path
