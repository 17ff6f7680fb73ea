"""Reading a TOML file that a user wrote. The caller's error names the file."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args, get_type_hints

from verbarm.errors import LONGEST_QUOTE, InputError, unknown

Form = TypeVar("Form")


def read_toml(path: Path, largest: int) -> dict[str, Any]:
    """The file's table, if it has at most `largest` bytes."""
    if path.stat().st_size > largest:
        raise InputError(f"The file is past the limit of {largest:,} bytes.")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"It is not TOML in UTF-8: {error}.") from error


def respelt(value: Any, *, keys: Callable[[str], str], texts: Callable[[str], str] = str) -> Any:
    """A table with every key, and every text value, put into a standard spelling."""
    if isinstance(value, str):
        return texts(value)
    if isinstance(value, list):
        return [respelt(each, keys=keys, texts=texts) for each in value]
    if not isinstance(value, dict):
        return value
    standard = {keys(key): respelt(each, keys=keys, texts=texts) for key, each in value.items()}
    if len(standard) < len(value):
        raise InputError(f"A key is given twice, in different spellings, among {list(value)}.")
    return standard


def validated(table: Mapping[str, Any], form: type[Form], hints: Mapping[str, str] | None = None) -> Form:
    """The table as the dataclass `form`, whose `[[arrays]]` are sequences of other dataclasses.

    `hints` say what some keys hold, such as "a list of lists", for where pydantic's words would not help.
    """
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(form).validate_python(table)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the cause.
        problem = min(error.errors(), key=lambda each: each["type"] == "missing")
        raise InputError(_explained(problem, form, hints or {})) from error


def _explained(problem: Mapping[str, Any], form: Any, hints: Mapping[str, str]) -> str:
    """One of pydantic's errors, in the file's own terms."""
    (key, *within), kind = problem["loc"], problem["type"]
    if kind == "unexpected_keyword_argument" and not within:
        return str(unknown("key", key, (field.name for field in fields(form))))
    held = next(iter(get_args(get_type_hints(form)[key])), None)
    if is_dataclass(held):
        if len(within) > 1:
            inner = _explained({**problem, "loc": within[1:]}, held, hints)
            return f"[[{key}]] number {within[0] + 1}: {inner}"
        if kind != "missing":
            return f"Each of the `{key}` is a table that starts with [[{key}]], in double brackets."
    if kind == "missing":
        return f"`{key}` {'has too few numbers' if within else 'is missing'}."
    if key in hints:
        return f"`{key}` is {hints[key]}."
    cause = "It should be a list" if kind in ("sequence_str", "tuple_type", "list_type") else problem["msg"]
    return f"`{key}` cannot {'hold' if within else 'be'} {problem['input']!r:.{LONGEST_QUOTE}}. {cause}."
