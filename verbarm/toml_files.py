"""Reading a TOML file that a user wrote."""

import tomllib
from pathlib import Path
from typing import Any

from verbarm.errors import InputError


def read_toml(path: Path, largest: int) -> dict[str, Any]:
    """The file's table, if it has at most `largest` bytes. The caller's error names the file."""
    if path.stat().st_size > largest:
        raise InputError(f"The file is past the limit of {largest:,} bytes.")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"It is not TOML in UTF-8: {error}.") from error
