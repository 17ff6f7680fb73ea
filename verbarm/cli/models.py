"""Where a command may write a model that it is about to learn."""

from collections.abc import Callable
from pathlib import Path

from verbarm.cli.common import check_folder
from verbarm.errors import InputError


def check_out(out: Path, noun: str, load: Callable[[Path], object]) -> None:
    """Refuse, before the work is done, a file that cannot be written or that holds something else."""
    if out.suffix.casefold() != ".json":
        raise InputError(f"A {noun}'s file ends in .json, and {out} does not.")
    check_folder(out)
    if out.exists():
        try:
            load(out)
        except ValueError:
            raise InputError(f"{out} exists and is not a {noun}. Choose another name.") from None
