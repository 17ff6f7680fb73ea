"""From a file to a table: its encoding, its delimiter, its header and its limits."""

import csv
import gzip
import io
import json
import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice, zip_longest
from os import PathLike
from pathlib import Path
from statistics import median_low
from typing import Any

from verbarm.errors import InputError
from verbarm.tables.cells import as_typed, cleaned, heading
from verbarm.tables.table import Row, Table, row_error

MOST_BYTES = 100_000_000
MOST_ROWS = 1_000_000
MOST_COLUMNS = 1_000
PREVIEW = 50  # Rows in which the delimiter and the header are sought.
DELIMITERS = "\t;,|"  # The first wins a tie, since a comma is the likeliest to be inside a cell.

_FAILED = re.compile(r"#(DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!)")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Record = tuple[int, list[str], list[str]]  # A row's number, its cleaned cells, and its cells as they were.


def read_table(
    path: str | PathLike[str],
    *,
    required: Collection[str] = (),
    expected: Collection[str] = (),
    verbatim: Collection[str] = (),
) -> Table:
    """Read a CSV, TSV or JSON Lines file, which may be gzipped. Titles and blank rows are passed over.

    The `required` columns must be there. They and the `expected` ones also show which row is the header.
    Cells in the `verbatim` columns are kept as they were typed, line breaks and all.
    """
    path = Path(path)
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path} is empty.")
    if text.lstrip().startswith("{") or {".json", ".jsonl", ".ndjson"} & set(_suffixes(path)):
        table = _json_lines(path, text, verbatim)
    else:
        table = _delimited(path, text, {heading(name) for name in (*required, *expected)}, verbatim)
    for name in required:
        table.column(name)
    if not table.rows:
        raise InputError(f"{path} has no rows of data.")
    for row in table.rows if _FAILED.search(text) else ():
        for name, cell in row.cells.items():
            if name not in verbatim and _FAILED.fullmatch(cell):
                raise table.error(row, f'column "{name}" has {cell}, from a formula that failed')
    return table


def read_text(path: Path) -> str:
    """The text of a user's file, which may be gzipped, within the size limit."""
    try:
        with gzip.open(path) if _suffixes(path)[-1:] == [".gz"] else path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    if len(data) > MOST_BYTES:
        raise InputError(f"{path} is larger than the limit of {MOST_BYTES // 10**6} MB.")
    if data.startswith(_WORKBOOKS):
        raise InputError(f'{path} is a workbook or an archive. Save the sheet as "CSV UTF-8".')
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise row_error(path, line, 'this is not UTF-8 text. Save the file as "CSV UTF-8"') from error


def _suffixes(path: Path) -> list[str]:
    return [suffix.casefold() for suffix in path.suffixes]


def _json(text: str) -> Any:
    """Objects become tuples of pairs, and numbers stay text. None if it is not JSON."""
    try:
        return json.loads(text, object_pairs_hook=tuple, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return None


def _json_lines(path: Path, text: str, verbatim: Collection[str]) -> Table:
    rows: list[Row] = []
    columns: dict[str, None] = {}
    listed = _json(text) if text.lstrip().startswith("[") else None
    lines = enumerate(io.StringIO(text, newline=None), 1)
    records = enumerate(listed, 1) if listed else ((n, _json(line)) for n, line in lines if line.strip())
    for number, record in records:
        if not isinstance(record, tuple):
            raise row_error(path, number, "JSON Lines has one whole {...} object on each line")
        cells = {}
        for name, (_, value) in zip(_names(path, number, [key for key, _ in record]), record, strict=True):
            if isinstance(value, tuple | list):
                raise row_error(path, number, f'"{name}" must be text or a number, not a list or an object')
            columns[name] = None
            if value is not None:
                cell = value if isinstance(value, str) else json.dumps(value)
                cells[name] = as_typed(cell) if name in verbatim else cleaned(cell)
        rows.append(Row(number, {name: cell for name, cell in cells.items() if cell}))
        _check_size(path, len(rows), len(columns))
    return Table(path, tuple(columns), [row for row in rows if row.cells], None)


def _delimited(path: Path, text: str, known: set[str], verbatim: Collection[str]) -> Table:
    _check_size(path, text.count("\n") - PREVIEW, 0)
    delimiter = max(DELIMITERS, key=lambda each: _regularity(path, text, each))
    records = _records(path, text, delimiter)
    preview = list(islice(records, PREVIEW))
    if not preview:
        raise InputError(f"{path} is empty.")
    start = _header(preview, known)
    first, header, _ = preview[start]
    names = _names(path, first, header)
    _check_size(path, 0, len(names))
    width = max(place for place, name in enumerate(names, 1) if name)
    rows = []
    for number, cells, raw in chain(preview[start + 1 :], records):
        if cells == header:  # Files that were joined repeat it.
            continue
        # A first column with no name holds the row numbers that pandas and R write.
        stray = any(cell and not name for name, cell in zip_longest(names[1:], cells[1:]))
        if len(cells) < width or stray:
            cause = "a cell under no heading" if stray else f"only {len(cells)} of the {width} cells"
            raise row_error(path, number, f"it has {cause}. The header is row {first}")
        filled = (
            (name, cell, typed) for name, cell, typed in zip(names, cells, raw, strict=False) if name and cell
        )
        rows.append(
            Row(number, {name: as_typed(typed) if name in verbatim else cell for name, cell, typed in filled})
        )
    _check_size(path, len(rows), 0)
    return Table(path, tuple(filter(None, names)), rows, delimiter)


def _records(path: Path, text: str, delimiter: str) -> Iterator[Record]:
    """The rows that are not blank, with their numbers."""
    lines = (match[0] for match in re.finditer(r"[^\r\n]*(\r\n?|\n)|[^\r\n]+", text))
    number = 0
    try:
        for number, raw in enumerate(
            csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), 1
        ):
            cells = list(map(cleaned, raw))
            if any(cells):
                yield number, cells, raw
    except csv.Error as error:
        raise row_error(path, number + 1, f"a quotation mark is unclosed or misplaced ({error})") from error


def _regularity(path: Path, text: str, delimiter: str) -> int:
    """How many of the first rows this delimiter splits into one same number of cells."""
    widths = Counter[int]()
    with suppress(InputError):  # A wrong delimiter puts quotation marks in odd places.
        for _, cells, _ in islice(_records(path, text, delimiter), PREVIEW):
            widths[len(cells)] += len(cells) > 1
    return max(widths.values(), default=0)


def _header(preview: list[Record], known: set[str]) -> int:
    """The header has the most known names. Failing that, it is the first row as full as a typical one."""
    named = [len(known & {cell.casefold() for cell in cells}) for _, cells, _ in preview]
    if max(named):
        return named.index(max(named))
    filled = [1 + sum(map(bool, cells[1:])) for _, cells, _ in preview]
    typical = max(median_low(filled), min(2, max(filled)))
    return next(place for place, count in enumerate(filled) if count >= typical)


def _names(path: Path, number: int, header: list[str]) -> list[str]:
    names = [heading(cell) for cell in header]
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise row_error(
                path, number, f'two columns are named "{name}". Letter case does not tell them apart'
            )
    return names


def _check_size(path: Path, rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS:
        raise InputError(f"{path} is past the limit of {MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns.")
