"""Asking a lexicon about f-structs that a user types or lists in a table."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from verbarm.errors import InputError, choose
from verbarm.tables import read_table, write_table
from verbarm_lexicon import Lexicon
from verbarm_lexicon.features import Discrete

PREDICTED = ("predicted", "probability", "runner-up", "runner-up probability")


def typed_fstruct(lexicon: Lexicon, text: str) -> dict[str, str]:
    """Read "schema=slide force=high", in any letter case, as the lexicon spells its features and values.

    A value or a name that has spaces needs commas between the terms.
    """
    text = "=".join(part.strip() for part in text.strip("{} ").split("="))
    terms = text.split(",") if all(part.count("=") == 1 for part in text.split(",")) else text.split()
    features = {name.casefold(): feature for name, feature in lexicon.features.by_name.items()}
    fstruct = {}
    for name, equals, value in (term.strip(", ").partition("=") for term in terms):
        if not equals:
            raise InputError(f'Expected feature=value, as in "schema=slide force=high", not "{name}".')
        feature = features[choose("feature", name, features)]
        if isinstance(feature, Discrete):
            values = {each.casefold(): each for each in feature.values}
            value = values[choose(f"value of {feature.name}", value, values)]
        fstruct[feature.name] = value
    return fstruct


def predict(lexicon: Lexicon, table: str | PathLike[str], out: str | PathLike[str]) -> list[str | None]:
    """Label each row of a table, and write the table to `out` with the two likeliest labels added.

    Columns that the lexicon does not know are passed over, and so are values that it never met.
    """
    sheet = read_table(table, expected=lexicon.features.by_name)
    if Path(out).exists() and Path(out).samefile(sheet.path):
        raise InputError(f"{out} is the table itself. Choose another name.")
    columns: dict[str, list[Any]] = {}
    for name, feature in lexicon.features.by_name.items():
        if (column := name.casefold()) in sheet.columns and isinstance(feature, Discrete):
            values: Mapping[str | None, str] = {each.casefold(): each for each in feature.values}
            columns[name] = [values.get(cell) for cell in sheet.text(column)]
        elif column in sheet.columns:
            columns[name] = sheet.numbers(column)
    if not columns:
        raise InputError(
            f"{sheet.path} has none of the lexicon's features: {', '.join(lexicon.features.by_name)}."
        )
    fstructs = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    labels, kept = lexicon.label_all(fstructs), [name for name in sheet.columns if name not in PREDICTED]
    numeric = {
        name: cells
        for name, cells in columns.items()
        if not isinstance(lexicon.features.by_name[name], Discrete)
    }
    rows = []
    for number, (row, fstruct, label) in enumerate(zip(sheet.rows, fstructs, labels, strict=True)):
        cells = row.cells | {name.casefold(): each[number] for name, each in numeric.items()}
        ranked = {each: round(p, 4) for each, p in lexicon.rank(fstruct, top=2)}
        best = label, ranked.pop(label or "", None)
        rows.append([*map(cells.get, kept), *best, *next(iter(ranked.items()), (None, None))])
    write_table(out, [*kept, *PREDICTED], rows)
    return labels
