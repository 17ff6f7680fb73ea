"""Asking a lexicon about f-structs that a user types or lists in a table."""

import logging
from collections import Counter
from os import PathLike
from pathlib import Path
from typing import Any

from verbarm.errors import InputError, choose
from verbarm.tables import Table, read_table, write_table
from verbarm.tables.cells import cleaned
from verbarm_lexicon import Lexicon
from verbarm_lexicon.features import Discrete

PREDICTED = ("predicted", "probability", "runner-up", "runner-up probability", "unknown values")


def typed_fstruct(lexicon: Lexicon, text: str) -> dict[str, str]:
    """Read "schema=slide force=high", in any letter case, as the lexicon spells its features and values.

    A value or a name that has spaces needs commas between the terms.
    """
    text = "=".join(part.strip() for part in cleaned(text).strip("{} ").split("="))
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

    A value that the lexicon never met is passed over, and listed beside the row. A row that is then left
    with no feature gets no label.
    """
    sheet = read_table(table, expected=lexicon.features.by_name)
    _check_replaceable(Path(out), sheet.path)
    columns = _features(lexicon, sheet)
    given = [
        {name: cell for name, cell in zip(columns, cells, strict=True) if cell is not None}
        for cells in zip(*columns.values(), strict=True)
    ]
    known = [*map(lexicon.familiar, given)]
    labels = [
        label if fstruct else None for label, fstruct in zip(lexicon.label_all(known), known, strict=True)
    ]
    kept, rows, unknown = [name for name in sheet.columns if name not in PREDICTED], [], Counter[str]()
    for row, fstruct, familiar, label in zip(sheet.rows, given, known, labels, strict=True):
        numbers = {name.casefold(): cell for name, cell in fstruct.items() if isinstance(cell, float)}
        ranked = {each: round(p, 4) for each, p in lexicon.rank(familiar, top=2)} if familiar else {}
        best = label, ranked.pop(label or "", None)
        runner_up = next(iter(ranked.items()), (None, None))
        passed_over = [f"{name}={cell}" for name, cell in fstruct.items() if name not in familiar]
        unknown.update(passed_over)
        rows.append([*map((row.cells | numbers).get, kept), *best, *runner_up, "; ".join(passed_over)])
    write_table(out, [*kept, *PREDICTED], rows)
    if unknown:
        logging.getLogger(__name__).warning(
            'Values that the lexicon never met, such as %s, were passed over: %d. See the column "%s".',
            unknown.most_common(1)[0][0],
            unknown.total(),
            PREDICTED[-1],
        )
    return labels


def _features(lexicon: Lexicon, sheet: Table) -> dict[str, list[Any]]:
    """The cells of each feature that has a column, as the lexicon spells them."""
    features = lexicon.features.by_name
    columns: dict[str, list[Any]] = {}
    for name, feature in features.items():
        if (column := name.casefold()) in sheet.columns and isinstance(feature, Discrete):
            values = {each.casefold(): each for each in feature.values}
            columns[name] = [cell and values.get(cell, cell) for cell in sheet.text(column)]
        elif column in sheet.columns:
            columns[name] = sheet.numbers(column)
    if not columns:
        raise InputError(f"{sheet.path} has none of the lexicon's features: {', '.join(features)}.")
    if absent := ", ".join(name for name in features if name not in columns):
        logging.getLogger(__name__).warning("%s has no column for these features: %s.", sheet.path, absent)
    return columns


def _check_replaceable(out: Path, table: Path) -> None:
    if out.exists() and out.samefile(table):
        raise InputError(f"{out} is the table itself. Choose another name.")
    if out.exists() and out.stat().st_size and read_table(out).columns[-len(PREDICTED) :] != PREDICTED:
        raise InputError(f"{out} exists and is not just a table of predictions. Choose another name.")
