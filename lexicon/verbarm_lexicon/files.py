"""A learned model's file: JSON that names its format and version, with a line for each row of a table."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

MAX_BYTES = 500_000_000  # Five times the largest table that verbarm learns from.


@dataclass(frozen=True)
class Format:
    """One kind of file. Messages call it a `noun`, and every fault is raised as `error`."""

    name: str
    version: int
    noun: str
    error: type[ValueError]

    def write(self, path: Path, fields: Mapping[str, Any], tables: Mapping[str, Iterable[Any]]) -> None:
        """Write each of `fields` on one line, and each row of `tables` on one."""
        header = {"format": self.name, "version": self.version, **fields}
        try:
            entries = [f'"{name}":{_json(value)}' for name, value in header.items()]
            entries += [
                f'"{name}":[\n' + ",\n".join(map(_json, rows)) + "\n]" for name, rows in tables.items()
            ]
            write_atomically(path, "{\n" + ",\n".join(entries) + "\n}\n")
        except (TypeError, ValueError) as error:
            raise self.error(f"A {self.noun}'s metadata must be JSON: {error}.") from error
        except OSError as error:
            raise self.error(f'Cannot write the {self.noun} "{path}": {error.strerror}.') from error

    def read(self, path: Path, build: Callable[[dict[str, Any]], T]) -> T:
        """What `build` makes of the file's JSON. If it stumbles, the file is called damaged."""
        document = self._document(path)
        version = document.get("version")
        if isinstance(version, int) and version > self.version:
            raise self.error(
                f'"{path}" is a version {version} {self.noun}, from a newer verbarm than this one,'
                f" which reads up to version {self.version}. Upgrade verbarm."
            )
        try:
            if version not in range(1, self.version + 1):
                raise ValueError(f"there is no version {version!r}")
            return build(document)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise self.error(f'The {self.noun} "{path}" is damaged: {error!r:.200}.') from error

    def _document(self, path: Path) -> dict[str, Any]:
        try:
            too_large = path.stat().st_size > MAX_BYTES
            document = None if too_large else json.loads(path.read_bytes())
        except OSError as error:
            raise self.error(f'Cannot read the {self.noun} "{path}": {error.strerror}.') from error
        except (ValueError, RecursionError) as error:
            raise self.error(
                f'"{path}" is truncated or is not a {self.noun} file: it is not JSON.'
            ) from error
        if too_large:
            raise self.error(f'"{path}" is larger than a {self.noun}\'s limit of {MAX_BYTES // 10**6} MB.')
        if not isinstance(document, dict) or document.get("format") != self.name:
            raise self.error(f'"{path}" is not a {self.noun} file.')
        return document


def write_atomically(path: Path, text: str) -> None:
    """The file takes the place of `path` only once it is complete."""
    draft = path.parent / f".{os.urandom(16).hex()}.tmp"
    try:
        draft.write_bytes(text.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode
