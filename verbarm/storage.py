"""Writing files so that nothing is lost: whole or not at all, and never over someone else's work."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import BinaryIO

from verbarm.errors import InputError

LOCK = ".lock"
UNFINISHED = ".unfinished"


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
    if folder.exists() and not (folder.is_dir() and _only_begun(folder)):
        raise InputError(f"{folder} holds something that is not {what}. Choose a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    return False


def _only_begun(folder: Path) -> bool:
    """Whether it is empty, but for what a writer leaves that is killed before it writes anything."""
    locked = (folder / LOCK).exists()
    return all(
        locked and (path.name in (LOCK, UNFINISHED) or (path.is_file() and not path.stat().st_size))
        for path in folder.iterdir()
    )


@contextmanager
def sole_writer(folder: Path) -> Iterator[Path]:
    """Lock a folder, and give a place inside it for files that are not yet whole.

    The system frees the lock when its process ends, in whatever way. The next writer clears the place.
    """
    from filelock import FileLock, Timeout

    lock = FileLock(folder / LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another process is writing {folder}. Wait for it to end, or choose another folder."
        ) from None
    unfinished = folder.absolute() / UNFINISHED
    try:
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(exist_ok=True)
        yield Path(mkdtemp(dir=unfinished))  # A killed writer's workers may go on for a moment, in their own.
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
        lock.release()


@contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    """A folder that becomes `out` once it is complete. What a killed run left is cleared by the next."""
    target = out.resolve()
    _check_free(out, target)
    beside = target.with_name(f".{target.name}.partial")
    beside.mkdir(parents=True, exist_ok=True)
    locked = False
    try:
        with sole_writer(beside) as unfinished:
            locked, folder = True, unfinished / target.name
            folder.mkdir()
            yield folder
            _check_free(out, target)
            with suppress(FileNotFoundError):
                target.rmdir()
            folder.rename(target)
    finally:
        if locked:
            with suppress(OSError):
                (beside / LOCK).unlink(missing_ok=True)
                beside.rmdir()


def _check_free(out: Path, target: Path) -> None:
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{out} holds something already. Choose a new or empty folder.")
    if target.exists() and (target == Path.cwd() or target.is_mount()):
        raise InputError(f"A new folder cannot take the place of {target}. Name one inside it.")
