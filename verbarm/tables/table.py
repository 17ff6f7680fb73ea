"""A table that has been read, and its columns as text or as numbers."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from verbarm.errors import LONGEST_QUOTE, InputError, unknown
from verbarm.tables.cells import NO_NUMBER, UNSET, decimal_marks, heading, readings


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
        if heading(name) not in self.columns:
            raise InputError(f"{self.path}: {unknown('column', name, self.columns)}")
        return heading(name)

    def error(self, row: Row, cause: object) -> InputError:
        """An error that names the file, the row and the cause."""
        return row_error(self.path, row.number, cause)

    def text(self, column: str) -> list[str | None]:
        """A column's cells in lower case, with None for blanks and for marks such as NA."""
        cells = (row.cells.get(column, "") for row in self.rows)
        return [None if cell in UNSET else cell.casefold().rstrip(".") or None for cell in cells]

    def is_numeric(self, column: str) -> bool:
        """Whether most of a column's filled cells are numbers."""
        cells = [cell for cell in self.text(column) if cell and cell not in NO_NUMBER]
        numeric = {cell for cell in set(cells) if readings(cell)}
        return 2 * sum(cell in numeric for cell in cells) > len(cells)

    def numbers(self, column: str) -> list[float | None]:
        """A column's cells as numbers, whether they have decimal points or decimal commas."""
        known: dict[str | None, float | None] = dict.fromkeys((None, *NO_NUMBER))
        cells = self.text(column)
        marks = decimal_marks(cells)
        for row, cell in zip(self.rows, cells, strict=True):
            if cell and cell not in known:
                known[cell] = self._number(row, column, cell, marks)
        return [known[cell] for cell in cells]

    def _number(self, row: Row, column: str, cell: str, marks: set[str]) -> float:
        quoted = f'"{row.cells[column][:LONGEST_QUOTE]}" in column "{column}"'
        values = readings(cell)
        if not values or not all(map(math.isfinite, values.values())):
            raise self.error(row, f"{quoted} is not a number")
        if len(set(values.values())) == 1:
            return next(iter(values.values()))
        marks = marks or self._decimal_marks or {"," if self.delimiter == ";" else "."}
        # Where nothing else in the file shows the decimal mark, the usual one is never read as a grouping.
        if len(marks) > 1 or not (self._decimal_marks or min(marks) in cell):
            either = " or ".join(f"{value:g}" for value in values.values())
            raise self.error(row, f"{quoted} could be {either}. Save numbers without thousands separators")
        return values[min(marks)]

    @cached_property
    def _decimal_marks(self) -> set[str]:
        return decimal_marks(cell for row in self.rows for cell in row.cells.values())


def row_error(path: Path, number: int, cause: object) -> InputError:
    """An error that names the file, the row and the cause."""
    return InputError(f"{path}, row {number}: {str(cause).rstrip('.')}.")
