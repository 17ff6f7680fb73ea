"""Users' own schemas: reading them from files, and setting them beside the shipped ones."""

import runpy
import sys
import traceback
from collections.abc import Iterable
from contextlib import redirect_stdout
from os import PathLike
from pathlib import Path

from verbarm.checking import check
from verbarm.errors import InputError
from verbarm.schemas import SCHEMAS, Schemas
from verbarm.schemas.schema import Schema

Given = Schema | str | PathLike[str]
Own = Given | Iterable[Given]


def load_schemas(path: str | PathLike[str]) -> list[Schema]:
    """Run a Python file, and return the schemas that it leaves in top-level variables, alone or in lists."""
    file = Path(path)
    if not file.is_file():
        raise InputError(f"There is no schema file {file}.")
    try:
        with redirect_stdout(sys.stderr):  # What it prints must not mix with --json.
            # No worker can import a module of this name, so its functions are sent to them whole.
            variables = runpy.run_path(str(file), run_name="<schema file>")
    except SyntaxError as error:
        line = f", line {error.lineno}" if error.lineno else ""
        raise InputError(f"{error.filename or file}{line}: SyntaxError: {error.msg}.") from error
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(file)]
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"{file}{''.join(lines[-1:])}: {cause}") from error
    groups = (value if isinstance(value, list | tuple) else [value] for value in variables.values())
    found = {id(each): each for group in groups for each in group if isinstance(each, Schema)}
    own = [schema for schema in found.values() if schema is not SCHEMAS.get(schema.name)]
    if not own:
        raise InputError(
            f"{file} defines no schema. End it with a line like `MINE = verbarm.Schema(net.build())`."
        )
    return own


def listed(given: Own) -> list[Schema]:
    """The schemas, with each file replaced by those that it defines."""
    schemas: dict[str, Schema] = {}
    for each in given if isinstance(given, Iterable) and not isinstance(given, str) else [given]:
        if not isinstance(each, Schema | str | PathLike):
            raise InputError(f"Expected a verbarm.Schema or a file of them, not a {type(each).__name__}.")
        for schema in [each] if isinstance(each, Schema) else load_schemas(each):
            if schemas.setdefault(schema.name, schema) is not schema:
                raise InputError(f'Two of the schemas given are called "{schema.name}". Rename one.')
    return [schemas[name] for name in sorted(schemas)]  # The order of giving them must not change a set.


def with_own(given: Own, *, to_run: bool = True) -> Schemas:
    """The shipped schemas and the user's, each checked. One with a shipped name takes that one's place.

    Unless they are `to_run`, a net with no way to `done` is let through, so that it can be examined.
    """
    own = listed(given)
    schemas = {**SCHEMAS, **{schema.name: schema for schema in own}}
    for schema in own:
        check(schema, schemas, to_run=to_run)
    return schemas
