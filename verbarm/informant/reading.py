"""Finding and reading vocabulary files."""

import os
from collections.abc import Mapping
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import verbarm_assets
from verbarm.errors import InputError, choose
from verbarm.informant.vocabulary import Modifier, Usage, Vocabulary
from verbarm.toml_files import read_toml

FOLDER = verbarm_assets.FOLDER / "vocabularies"
LARGEST_FILE = 200_000  # bytes: about a thousand entries.


def languages() -> list[str]:
    """The languages that have an informant."""
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


def names_a_file(language: str | PathLike[str]) -> bool:
    """Whether this is the path of a vocabulary, and not the name of a language."""
    return Path(language).suffix.lower() == ".toml" or len(Path(language).parts) > 1


def find(language: str | PathLike[str], beside: Path = Path()) -> Path:
    """The file of a shipped language, or a user's file, whose path may be relative to `beside`."""
    if names_a_file(language):
        return beside / os.path.expanduser(language)  # noqa: PTH111 (pathlib raises for an unknown user)
    return FOLDER / f"{choose('language', language, languages())}.toml"


def read(path: Path, extenders: tuple[Path, ...] = ()) -> Vocabulary:
    """The vocabulary in a file. One that is not ours is checked, and its faults raise InputError."""
    if path.parent == FOLDER:
        return _shipped(path.stem)
    from verbarm.informant.checking import check, well_formed

    try:
        if path.resolve() in extenders:
            raise InputError("It extends itself.")
        table = well_formed(read_toml(path, LARGEST_FILE))
        base = _shared()
        if "extends" in table:
            base = read(find(table["extends"], path.parent), (*extenders, path.resolve()))
        vocabulary = _extended(base, table)
        check(vocabulary)
    except OSError as error:
        raise InputError(f"Cannot read the vocabulary {path}: {error.strerror}.") from error
    except InputError as error:
        raise InputError(f"In the vocabulary {path}: {error}") from error
    return vocabulary


@cache
def _shipped(language: str) -> Vocabulary:
    table = verbarm_assets.table(f"vocabularies/{language}")
    return _extended(_shipped(table["extends"]) if "extends" in table else _shared(), table)


def _shared() -> Vocabulary:
    """What every vocabulary starts from: the shared notions, and one slot."""
    return Vocabulary(
        ["verb"], " ", verbarm_assets.table("vocabularies/shared/notions")["notions"], (), (), {}
    )


def _extended(base: Vocabulary, table: Mapping[str, Any]) -> Vocabulary:
    """A file's own entries come first, so a speaker prefers them to those that it extends."""
    return Vocabulary(
        table.get("slots", base.slots),
        table.get("separator", base.separator),
        {**base.notions, **table.get("notions", {})},
        (*(Usage(**each) for each in table.get("verbs", ())), *base.verbs),
        (*(Modifier(**each) for each in table.get("modifiers", ())), *base.modifiers),
        {**base.forms, **table.get("forms", {})},
    )
