"""What the text of one cell means: nothing, a number, some labels, or a formula."""

import math
import re
import unicodedata
from collections.abc import Iterable

# As R, Excel, pandas and databases write "no value". In small letters, na and null are a linguist's values.
UNSET = frozenset({"NA", "N/A", "n/a", "#N/A", "NaN", "NULL"})
MISSING = frozenset(mark.casefold() for mark in UNSET)  # The same in any case, where no word can be meant.
NO_NUMBER = MISSING | {"none", "-", "–", "—", "?"}

_FORMULA = re.compile(r"[' ]*[-=+@\t\r]")  # Apostrophes count, so that a word's own is never taken for ours.
_NEGATIVE = re.compile(r"-\d+([.,]\d+)?([eE][-+]?\d+)?")
_FORMS = re.compile(r"[\ufb00-\uffef]+")  # Ligatures, joined Arabic letters, and full and half widths.
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x1b\u200b\u200e\u200f\ufeff\ud800-\udfff]")
_NUMBERS = {
    mark: re.compile(
        rf"[-+−]?(\d+|[1-9]\d{{0,2}}([{group} '’]\d{{3}})+|(?=[{mark}]\d))([{mark}]\d*)?([eE][-+]?\d+)? ?%?"  # noqa: RUF001
    )
    for mark, group in (".,", ",.")
}


def cleaned(cell: str) -> str:
    """The text that a person sees, in one Unicode form and with single spaces."""
    if not (cell.isascii() and cell.isprintable()):
        cell = _FORMS.sub(lambda run: unicodedata.normalize("NFKC", run[0]), _INVISIBLE.sub("", cell))
        cell = unicodedata.normalize("NFC", cell)
    return " ".join(as_typed(cell).split())


def as_typed(cell: str) -> str:
    """The text without the spaces around it, or the apostrophe that `inert` adds."""
    cell = cell.lstrip()
    return (cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell).strip()


def heading(cell: str) -> str:
    """The name of the column that has this cell at its head."""
    return cleaned(cell).casefold()


def inert(cell: object) -> object:
    """What to write for a value. Text that a spreadsheet would run gets an apostrophe, and NaN is blank."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NEGATIVE.fullmatch(cell):
        return f"'{cell}"
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def labels_in(cell: str) -> list[str]:
    """The labels in a cell, which ";" or "|" separates. NA, or mere punctuation such as "?", is no answer."""
    parts = map(str.strip, re.split("[;|]", cell))
    return [each.lower() for each in parts if any(map(str.isalnum, each)) and each not in UNSET]


def readings(cell: str) -> dict[str, float]:
    """The cell's value as a number, by each decimal mark with which it is one."""
    return {mark: _value(cell, mark) for mark, pattern in _NUMBERS.items() if pattern.fullmatch(cell)}


def decimal_marks(cells: Iterable[str | None]) -> set[str]:
    """The decimal marks of the cells that can be read in only one way."""
    return {min(found) for cell in set(cells) if cell and len(found := readings(cell.lower())) == 1}


def _value(cell: str, mark: str) -> float:
    digits = re.sub(rf"[^-+\de{mark}]", "", cell.replace("−", "-")).replace(mark, ".")
    return float(digits) / (100 if cell.endswith("%") else 1)
