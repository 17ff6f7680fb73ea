"""Options that several commands share, and how results are printed."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from verbarm.errors import InputError

Json = Annotated[bool, Option("--json", help="Print only JSON.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Jobs = Annotated[int | None, Option(help="Worker processes. [default: all cores]", show_default=False)]
Language = Annotated[str, Option(help="The language of the words, or a vocabulary file.")]
AnyLanguage = Annotated[str | None, Option(help="The language of a shipped lexicon. [default: english]")]
LexiconFile = Annotated[Path | None, Option(help="A lexicon that `verbarm learn` wrote.")]
SchemaFiles = Annotated[
    list[Path] | None,
    Option("--schema", metavar="FILE", help="A Python file with schemas of your own. May be repeated."),
]
SetFolder = Annotated[Path, Argument(metavar="SET", help="A folder that `verbarm generate` wrote.")]


def check_folder(out: Path) -> None:
    """Refuse, before the work is done, a file whose folder does not exist."""
    if not out.parent.is_dir():
        raise InputError(f"Cannot write {out}: there is no folder {out.parent}.")


def report(as_json: bool, result: Mapping[str, Any], text: str) -> None:
    """Print a command's result, for a program or for a person."""
    print(json.dumps(result, default=str) if as_json else text)
