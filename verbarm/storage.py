"""Writing files so that nothing is lost: whole or not at all, and never over someone else's work."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from verbarm.errors import InputError


@contextmanager
def atomically(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def claim(folder: Path, marker: str, what: str) -> bool:
    """Make sure that `folder` is new, empty or ours, as the file `marker` shows. True if it is ours."""
    if (folder / marker).is_file():
        return True
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} holds something that is not {what}. Choose a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    return False
