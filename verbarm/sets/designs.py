"""Reading a design: a table with a row for each clip, and a column for whatever is to differ between them."""

import logging
import math
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any

from verbarm.describing import described, names_a_file
from verbarm.errors import InputError, choose
from verbarm.linking.features import WORLD, FStruct, checked
from verbarm.scenes import REACH
from verbarm.schemas import Schemas, values_with
from verbarm.tables import MISSING, Row, Table, read_table
from verbarm_sim.kinematics import SHOULDER
from verbarm_sim.objects import MATERIALS, SceneObject
from verbarm_sim.scene import TABLE

MOST_CLIPS = 10_000
PLACE = (0.52, -0.15)  # m: where there is room to move an object in every direction.
NUMBERS = ("mass", "friction", "size", "x", "y", "yaw", "opened", "seed")
SWITCHES = ("lying", "on_stand", "lamp")
NOTES = ("condition", "item", "list", "block", "note", "notes", "comment")  # Kept without a warning.
COLUMNS = ("name", "command", "object", "colour", "material", *NUMBERS, *SWITCHES)  # Beside the features.
SYNONYMS = {
    "clip": "name",
    "id": "name",
    "verb": "command",
    "color": "colour",
    "weight": "mass",
    "direction": "dir",
    "duration": "dur",
    "acceleration": "accel",
}
TRUTHS = dict.fromkeys(("true", "yes", "y", "t", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "f", "0"), False
)
_NAME = re.compile(r"\w[\w .+()-]*(?<![ .])")  # What every file system and shell script can cope with.
LONGEST_NAME = 100  # bytes
MISSPELT = 0.75  # The likeness from which a heading is taken for a slip: two letters of four, swapped.


@dataclass(frozen=True)
class Clip:
    """What one row asks for. Whatever it leaves blank is absent."""

    row: Row
    name: str
    command: str | None
    features: FStruct
    kind: str | Path | None
    details: dict[str, Any]  # Fields of a SceneObject.
    material: str | None
    seed: int | None


def features_of(schemas: Schemas) -> list[str]:
    """The features that a design may list."""
    return [*(name for name in values_with(schemas) if name not in WORLD), "contact"]


def read_design(path: str | PathLike[str], schemas: Schemas) -> tuple[Table, list[Clip]]:
    """The table with its columns in standard spelling, and its clips. A fault is reported with its row."""
    known = (*COLUMNS, *features_of(schemas))
    table = _standard(read_table(path, expected=(*known, *SYNONYMS, *NOTES)), known)
    if "name" not in table.columns:
        raise InputError(f'{table.path} needs a column "name", with a name for each clip.')
    if len(table.rows) > MOST_CLIPS:
        raise InputError(f"{table.path} has {len(table.rows):,} rows. A design has at most {MOST_CLIPS:,}.")
    numbers = {column: table.numbers(column) for column in NUMBERS if column in table.columns}
    clips: dict[str, Clip] = {}
    for place, row in enumerate(table.rows):
        given = {column: values[place] for column, values in numbers.items() if values[place] is not None}
        try:
            clip = _clip(row, given, table.path.parent, schemas)
            if (first := clips.setdefault(clip.name.casefold(), clip)) is not clip:
                raise InputError(f'row {first.row.number} is called "{first.name}" too')
        except InputError as error:
            raise table.error(row, error) from error
    return table, list(clips.values())


def _standard(table: Table, known: Collection[str]) -> Table:
    names: dict[str, str] = {}
    for column in table.columns:
        name = re.sub("[ -]", "_", column)
        name = name if name in known else SYNONYMS.get(name, name)
        if name not in known:
            name = column
            _accept_as_note(table.path, column, known)
        if name in names.values():
            raise InputError(f'{table.path} has two columns that mean "{name}".')
        names[column] = name
    rows = [
        Row(row.number, {names[column]: cell for column, cell in row.cells.items()}) for row in table.rows
    ]
    return replace(table, columns=tuple(names.values()), rows=rows)


def _accept_as_note(path: Path, column: str, known: Collection[str]) -> None:
    """A heading such as "mas" or "mass (kg)" was meant to count, so it must not be passed over."""
    if column in NOTES or column.startswith("#"):
        return
    first = re.split(r"[\W_]", column)[0]
    near = get_close_matches(column, [*known, *SYNONYMS], 1, MISSPELT) or [first]
    if (meant := SYNONYMS.get(near[0], near[0])) in known:
        raise InputError(
            f'{path}: Unknown column "{column}". Did you mean "{meant}"? Numbers are in SI units,'
            " and a heading that starts with # is a note."
        )
    logging.getLogger(__name__).warning('%s: the column "%s" is only kept as a note.', path, column)


def _clip(row: Row, numbers: dict[str, Any], folder: Path, schemas: Schemas) -> Clip:
    cells = {column: cell for column, cell in row.cells.items() if cell.casefold() not in MISSING}
    name = re.sub(r"(?i)\.mp4$", "", row.cells.get("name", ""))
    if not name:
        raise InputError("it has no name")
    if not _NAME.fullmatch(name) or len(name.encode()) > LONGEST_NAME:
        raise InputError(
            f"a clip's name is a file's, so it is up to {LONGEST_NAME} letters, digits, spaces and _-+.()"
            f' that start with a letter or digit, not "{name[:LONGEST_NAME]}"'
        )
    truths = {
        column: TRUTHS[choose(f"value of {column}", cells[column], TRUTHS)]
        for column in (*SWITCHES, "contact")
        if column in cells
    }
    features = checked({key: (cells | truths).get(key) for key in features_of(schemas)}, values_with(schemas))
    truths.pop("contact", None)
    if "elbow" in features:
        raise InputError("the elbow follows from the direction and cannot be chosen. Give dir instead")
    if "command" not in cells and "schema" not in features:
        raise InputError("it needs a command, or a schema")
    seed = numbers.pop("seed", None)
    if seed is not None and not (0 <= seed < 2**53 and seed.is_integer()):
        raise InputError(f"a seed is a whole number, zero or more, not {seed:g}")
    if "x" in numbers or "y" in numbers:
        numbers["position"] = _place(numbers.pop("x", PLACE[0]), numbers.pop("y", PLACE[1]))
    details: dict[str, Any] = numbers | truths
    details |= {"colour": cells["colour"].casefold()} if "colour" in cells else {}
    kind: str | Path | None = cells.get("object")
    if kind:
        beside = names_a_file(kind) and not str(kind).startswith("~")
        kind = described(SceneObject(folder / kind if beside else kind, **details)).kind
    material = choose("material", cells["material"], MATERIALS) if "material" in cells else None
    take = None if seed is None else int(seed)
    return Clip(row, name, cells.get("command"), features, kind, details, material, take)


def _place(x: float, y: float) -> tuple[float, float]:
    edge = TABLE.position[0] - TABLE.shapes[0].size[0] / 2
    if x < edge or math.dist((x, y), SHOULDER[:2]) > REACH:
        raise InputError(
            f"x={x:g}, y={y:g} is off the table or out of reach. In metres, {PLACE} is the middle"
        )
    return x, y
