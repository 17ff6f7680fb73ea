"""Reading SHRUTI's input language a token at a time, with errors that give a line and a column."""

import re
import unicodedata
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import TypeVar

from verbarm.errors import LONGEST_QUOTE, InputError

T = TypeVar("T")

LARGEST_FILE = 64_000_000  # bytes: about a million statements.
_LETTER = r"[\w\u0300-\u036f\u0900-\u0dff]"  # With the accents and vowel signs that \w leaves out.
_TOKEN = re.compile(
    rf"(?:\s|(?:#|%|//)[^\n]*|/\*.*?\*/)*+"
    rf"(?:(\d+\.\d+)|({_LETTER}+(?:-{_LETTER}+)*)|(=>|->[|&]|[<>!]=|/\*|.|\Z))",
    re.DOTALL,
)


def read(path: str | PathLike[str]) -> str:
    """The text of a file."""
    file = Path(path).expanduser()
    try:
        if file.stat().st_size > LARGEST_FILE:
            raise InputError(f"{file} is past the limit of {LARGEST_FILE:,} bytes.")
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    except UnicodeError as error:
        raise InputError(f"{file} is not text in UTF-8. Save it again in that encoding.") from error


class Scanner:
    """A position in a text. `token` is what stands there, and is empty at the end."""

    def __init__(self, text: str, source: str) -> None:
        self._text, self._source = unicodedata.normalize("NFC", text), source
        self._matches = _TOKEN.finditer(self._text)
        self.token, self.at, self.at_name, self._end = "", 0, False, 0
        self.next()

    def next(self) -> str:
        """Move on, and return the token that was passed."""
        passed, self._passed_end = self.token, self._end
        if match := next(self._matches, None):
            group = match.lastindex or 0
            self.token, (self.at, self._end), self.at_name = match[group], match.span(group), group == 2
            if self.token == "/*":
                raise self.error("This comment is never closed with */.")
        return passed

    def take(self, *tokens: str) -> bool:
        """Pass the token if it is one of these. Words match in any letter case."""
        return self.token.lower() in tokens and bool(self.next())

    def expect(self, token: str) -> None:
        """Pass the token, which must be this one."""
        if not self.take(token):
            raise self.expected(f'"{token}"')

    def name(self, what: str) -> str:
        """Pass a name."""
        if not self.at_name:
            raise self.expected(what)
        return self.next()

    def listed(self, item: Callable[[], T], *closers: str) -> list[T]:
        """Items with commas between them, or none if one of the `closers` comes first."""
        items = [] if self.token in closers else [item()]
        while self.take(","):
            items.append(item())
        return items

    def expected(self, what: str) -> InputError:
        """A syntax error. What is missing at the end of a line is reported there, not on the next."""
        found = f"{self.token[:LONGEST_QUOTE]!r}" if self.token else "the end"
        ended = "\n" in self._text[self._passed_end : self.at] and what.startswith('"')
        return self.error(f"Expected {what}, but found {found}.", self._passed_end if ended else None)

    def error(self, message: str, at: int | None = None) -> InputError:
        """An error here, or at an earlier position."""
        at = self.at if at is None else at
        line, column = self._text.count("\n", 0, at) + 1, at - self._text.rfind("\n", 0, at)
        return InputError(f"{self._source}, line {line}, column {column}: {message}")
