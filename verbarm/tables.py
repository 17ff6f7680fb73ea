"""Reading users' tables as spreadsheets save them, and writing tables that spreadsheets open safely.

>>> table = read_table("labels.csv", required=["scenario", "label"])  # doctest: +SKIP
>>> for row in table.rows:  # doctest: +SKIP
...     if "label" not in row.cells:
...         raise table.error(row, "it has no label")
"""

import csv
import gzip
import io
import json
import math
import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from os import PathLike
from pathlib import Path
from statistics import median_low
from typing import Any

from verbarm.errors import LONGEST_QUOTE, InputError, unknown
from verbarm.storage import atomically
from verbarm_lexicon.words import normalised

MOST_BYTES = 100_000_000
MOST_ROWS = 1_000_000
MOST_COLUMNS = 1_000
PREVIEW = 50  # Rows in which the delimiter and the header are sought.
DELIMITERS = "\t;,|"  # The first wins a tie, since a comma is the likeliest to be inside a cell.
MISSING = frozenset({"na", "n/a", "#n/a", "nan", "null"})  # As R, Excel, pandas and databases write it.
NO_NUMBER = MISSING | {"none", "-", "–", "—", "?"}  # Among text, these may be values.

_FORMULA = ("=", "+", "-", "@", "\t", "\r")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x1b\u200b\u200e\u200f\ufeff\ud800-\udfff]")
_FAILED = re.compile(r"#(DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!)")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NUMBERS = {
    mark: re.compile(
        rf"[-+−]?(\d+|[1-9]\d{{0,2}}([{group} '’]\d{{3}})+|(?=[{mark}]\d))([{mark}]\d*)?([eE][-+]?\d+)? ?%?"  # noqa: RUF001
    )
    for mark, group in (".,", ",.")
}

Record = tuple[int, list[str]]


@dataclass(frozen=True, slots=True)
class Row:
    """One row. `number` is the one that a spreadsheet shows, and `cells` leaves out the blank ones."""

    number: int
    cells: dict[str, str]


@dataclass(frozen=True)
class Table:
    """A file's rows, as trimmed text. The names of the columns are in lower case."""

    path: Path
    columns: tuple[str, ...]
    rows: list[Row]
    delimiter: str | None

    def column(self, name: str) -> str:
        """The column that `name` means, in any letter case."""
        if _name(name) not in self.columns:
            raise InputError(f"{self.path}: {unknown('column', name, self.columns)}")
        return _name(name)

    def error(self, row: Row, cause: object) -> InputError:
        """An error that names the file, the row and the cause."""
        return _error(self.path, row.number, cause)

    def text(self, column: str) -> list[str | None]:
        """A column's cells in lower case, with None for blanks and for marks such as NA."""
        cells = (row.cells.get(column, "").casefold().rstrip(".") for row in self.rows)
        return [cell if cell and cell not in MISSING else None for cell in cells]

    def is_numeric(self, column: str) -> bool:
        """Whether most of a column's filled cells are numbers."""
        cells = [cell for cell in self.text(column) if cell and cell not in NO_NUMBER]
        numeric = {cell for cell in set(cells) if _marks(cell)}
        return 2 * sum(cell in numeric for cell in cells) > len(cells)

    def numbers(self, column: str) -> list[float | None]:
        """A column's cells as numbers, whether they have decimal points or decimal commas."""
        known: dict[str | None, float | None] = dict.fromkeys((None, *NO_NUMBER))
        cells = self.text(column)
        marks = _evident(cells)
        for row, cell in zip(self.rows, cells, strict=True):
            if cell and cell not in known:
                known[cell] = self._number(row, column, cell, marks)
        return [known[cell] for cell in cells]

    def _number(self, row: Row, column: str, cell: str, marks: set[str]) -> float:
        quoted = f'"{row.cells[column][:LONGEST_QUOTE]}" in column "{column}"'
        readings = {mark: _value(cell, mark) for mark in _marks(cell)}
        if not readings or not all(map(math.isfinite, readings.values())):
            raise self.error(row, f"{quoted} is not a number")
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        marks = marks or self._decimal_marks or {"," if self.delimiter == ";" else "."}
        # Where nothing else in the file shows the decimal mark, the usual one is never read as a grouping.
        if len(marks) > 1 or not (self._decimal_marks or min(marks) in cell):
            either = " or ".join(f"{value:g}" for value in readings.values())
            raise self.error(row, f"{quoted} could be {either}. Save numbers without thousands separators")
        return readings[min(marks)]

    @cached_property
    def _decimal_marks(self) -> set[str]:
        return _evident(cell for row in self.rows for cell in row.cells.values())


def read_table(
    path: str | PathLike[str], *, required: Collection[str] = (), expected: Collection[str] = ()
) -> Table:
    """Read a CSV, TSV or JSON Lines file, which may be gzipped. Titles and blank rows are passed over.

    The `required` columns must be there. They and the `expected` ones also show which row is the header.
    """
    path = Path(path)
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path} is empty.")
    if text.lstrip().startswith("{") or {".json", ".jsonl", ".ndjson"} & set(_suffixes(path)):
        table = _json_lines(path, text)
    else:
        table = _delimited(path, text, {_name(name) for name in (*required, *expected)})
    for name in required:
        table.column(name)
    if not table.rows:
        raise InputError(f"{path} has no rows of data.")
    for row in table.rows if _FAILED.search(text) else ():
        for name, cell in row.cells.items():
            if _FAILED.fullmatch(cell):
                raise table.error(row, f'column "{name}" has {cell}, from a formula that failed')
    return table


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


def labels_in(cell: str) -> list[str]:
    """The labels in a cell, which ";" or "|" separates. Mere punctuation, such as "?", is no answer."""
    return [
        each.strip()
        for each in re.split("[;|]", cell.lower())
        if any(map(str.isalnum, each)) and each not in ("n/a", "#n/a")
    ]


def inert(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA):
        return f"'{cell}"
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def _error(path: Path, number: int, cause: object) -> InputError:
    return InputError(f"{path}, row {number}: {str(cause).rstrip('.')}.")


def _suffixes(path: Path) -> list[str]:
    return [suffix.casefold() for suffix in path.suffixes]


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
        raise _error(path, line, 'this is not UTF-8 text. Save the file as "CSV UTF-8"') from error


def _clean(cell: str) -> str:
    if not (cell.isascii() and cell.isprintable()):
        cell = _INVISIBLE.sub("", normalised(cell))
    cell = " ".join(cell.split())
    return cell[1:].lstrip() if cell.startswith("'") and cell[1:].lstrip().startswith(_FORMULA) else cell


def _name(cell: str) -> str:
    return _clean(cell).casefold()


def _marks(cell: str) -> list[str]:
    """The decimal marks with which the cell is a number."""
    return [mark for mark, pattern in _NUMBERS.items() if pattern.fullmatch(cell)]


def _evident(cells: Iterable[str | None]) -> set[str]:
    """The decimal marks of the cells that can be read in only one way."""
    return {marks[0] for cell in set(cells) if cell and len(marks := _marks(cell)) == 1}


def _value(cell: str, mark: str) -> float:
    digits = re.sub(rf"[^-+\de{mark}]", "", cell.replace("−", "-")).replace(mark, ".")
    return float(digits) / (100 if cell.endswith("%") else 1)


def _json(text: str) -> Any:
    """Objects become tuples of pairs, and numbers stay text. None if it is not JSON."""
    try:
        return json.loads(text, object_pairs_hook=tuple, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return None


def _json_lines(path: Path, text: str) -> Table:
    rows: list[Row] = []
    columns: dict[str, None] = {}
    listed = _json(text) if text.lstrip().startswith("[") else None
    lines = enumerate(io.StringIO(text, newline=None), 1)
    records = enumerate(listed, 1) if listed else ((n, _json(line)) for n, line in lines if line.strip())
    for number, record in records:
        if not isinstance(record, tuple):
            raise _error(path, number, "JSON Lines has one whole {...} object on each line")
        cells = {}
        for name, (_, value) in zip(_names(path, number, [key for key, _ in record]), record, strict=True):
            if isinstance(value, tuple | list):
                raise _error(path, number, f'"{name}" must be text or a number, not a list or an object')
            columns[name] = None
            cells[name] = _clean(value if isinstance(value, str) else json.dumps(value)) * (value is not None)
        rows.append(Row(number, {name: cell for name, cell in cells.items() if cell}))
        _check_size(path, len(rows), len(columns))
    return Table(path, tuple(columns), [row for row in rows if row.cells], None)


def _delimited(path: Path, text: str, known: set[str]) -> Table:
    _check_size(path, text.count("\n") - PREVIEW, 0)
    delimiter = max(DELIMITERS, key=lambda each: _regularity(path, text, each))
    records = _records(path, text, delimiter)
    preview = list(islice(records, PREVIEW))
    if not preview:
        raise InputError(f"{path} is empty.")
    start = _header(preview, known)
    first, header = preview[start]
    names = _names(path, first, header)
    _check_size(path, 0, len(names))
    width = max(place for place, name in enumerate(names, 1) if name)
    rows = []
    for part in (preview[start + 1 :], records):
        for number, cells in part:
            if cells == header:  # Files that were joined repeat it.
                continue
            # A first column with no name holds the row numbers that pandas and R write.
            stray = any(cells[len(names) :]) or (
                "" in names
                and any(cell and not name for name, cell in zip(names[1:], cells[1:], strict=False))
            )
            if len(cells) < width or stray:
                cause = "a cell under no heading" if stray else f"only {len(cells)} of the {width} cells"
                raise _error(path, number, f"it has {cause}. The header is row {first}")
            rows.append(
                Row(number, {name: cell for name, cell in zip(names, cells, strict=False) if name and cell})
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
            cells = list(map(_clean, raw))
            if any(cells):
                yield number, cells
    except csv.Error as error:
        raise _error(path, number + 1, f"a quotation mark is unclosed or misplaced ({error})") from error


def _regularity(path: Path, text: str, delimiter: str) -> int:
    """How many of the first rows this delimiter splits into one same number of cells."""
    widths = Counter[int]()
    with suppress(InputError):  # A wrong delimiter puts quotation marks in odd places.
        for _, cells in islice(_records(path, text, delimiter), PREVIEW):
            widths[len(cells)] += len(cells) > 1
    return max(widths.values(), default=0)


def _header(preview: list[Record], known: set[str]) -> int:
    """The header has the most known names. Failing that, it is the first row as full as a typical one."""
    named = [len(known & {cell.casefold() for cell in cells}) for _, cells in preview]
    if max(named):
        return named.index(max(named))
    filled = [1 + sum(map(bool, cells[1:])) for _, cells in preview]
    typical = max(median_low(filled), min(2, max(filled)))
    return next(place for place, count in enumerate(filled) if count >= typical)


def _names(path: Path, number: int, header: list[str]) -> list[str]:
    names = [_name(cell) for cell in header]
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise _error(
                path, number, f'two columns are named "{name}". Letter case does not tell them apart'
            )
    return names


def _check_size(path: Path, rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS:
        raise InputError(f"{path} is past the limit of {MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns.")
