"""Learning from a user's table: which of its rows are examples, and which of its columns are features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from verbarm.corpora.learned import Learned, cross_validated, narrowed
from verbarm.errors import InputError, choose
from verbarm.learning import learn
from verbarm.tables import Table, read_table
from verbarm.tables.responses import CLIP_COLUMNS, LABEL_COLUMNS, SPEAKER_COLUMNS, column_of, labels_of
from verbarm.validating import Item, pairs, scored, trials
from verbarm_lexicon.features import MAX_NUMBER, MAX_VALUES
from verbarm_lexicon.words import MAX_SLOTS

# Who answered, to what, when, and in our exports the answer itself. As features they inflate the score.
BOOKKEEPING = (*SPEAKER_COLUMNS, *CLIP_COLUMNS, "id", "trial", "said")
MOST_CELLS = 100_000_000  # Of the learner's matrix, a row per example and a column per value: 800 MB.
FEW_ROWS = 20  # Up to this many may all differ in a real feature.

Cells = Sequence[str | float | None]


@dataclass(frozen=True)
class Columns:
    """The columns that the user has named, under the options of `learn_from`."""

    label: str | None = None
    hold_out: str | None = None
    features: Sequence[str] = ()
    ignore: Sequence[str] = ()
    discrete: Sequence[str] = ()
    world: Sequence[str] = ()

    @property
    def wanted(self) -> list[str]:
        """Those that are named as features."""
        return [*self.features, *self.discrete, *self.world]

    @property
    def named(self) -> list[str]:
        return [*self.wanted, *self.ignore, *filter(None, [self.label, self.hold_out])]


def from_table(
    path: Path, columns: Columns, language: str | None, whole: bool, options: dict[str, Any]
) -> Learned:
    """Learn from the labelled rows. `options` are those of `learn`."""
    table = read_table(path, required=columns.named, expected=() if columns.label else LABEL_COLUMNS)
    items, notes = table_items(table, columns, language, whole)
    if columns.world:
        options = options | {"world": [*map(table.column, columns.world)]}
    if whole:
        options = options | {"phrases": sorted({each for item in items for each in item.labels})}
    kept = narrowed(items, (), options)
    if {item.group for item in kept} != {"train", "test"}:
        return replace(cross_validated(learn(pairs(kept), **options), kept, columns.hold_out), notes=notes)
    train, test = ([item for item in kept if item.group == part] for part in ("train", "test"))
    lexicon = learn(pairs(train), **options)
    score = scored(trials(lexicon, lexicon, test))
    return Learned(lexicon, score, 'holding out the rows marked "test"', notes=notes)


def table_items(
    table: Table, columns: Columns, language: str | None = None, whole: bool = False
) -> tuple[list[Item], list[str]]:
    """A table's labelled rows, and notes on what was passed over."""
    said = column_of(table, columns.label, LABEL_COLUMNS, "--label", "has the words")
    group = columns.hold_out and table.column(columns.hold_out)
    skipped = {said, group or said, *map(table.column, columns.ignore)}
    if "language" in table.columns and (language or "language" not in map(table.column, columns.named)):
        table = _in_language(table, language)
        skipped.add("language")
    labels = dict(zip((row.number for row in table.rows), labels_of(table, said), strict=True))
    table, notes = replace(table, rows=[row for row in table.rows if labels[row.number]]), []
    if unlabelled := [number for number, each in labels.items() if not each]:
        notes += [
            f"Rows with no label are left out: {len(unlabelled):,}, the first being row {unlabelled[0]}."
        ]
    groups = table.text(group) if group else [None] * len(table.rows)
    for row, own in zip(table.rows, groups, strict=True):
        if not whole and any(len(each.split()) > MAX_SLOTS for each in labels[row.number]):
            raise table.error(row, f"a label has at most {MAX_SLOTS} words, unless --whole makes it one")
        if group and own is None:
            raise table.error(row, f'column "{group}" is blank, so the row cannot be held out')

    features, identifying = _features(table, columns, skipped)
    if identifying:
        notes += [
            f"Columns that only identify a response are left out: {', '.join(identifying)}."
            " --features can name them."
        ]
    if not features:
        raise InputError(" ".join([f"{table.path} has no column of features.", *notes]))
    _check_size(table, features)
    items = [
        Item(
            {name: cells[number] for name, cells in features.items() if cells[number] is not None},
            labels[row.number],
            groups[number],
        )
        for number, row in enumerate(table.rows)
    ]
    return items, notes


def _in_language(table: Table, language: str | None) -> Table:
    spoken = table.text("language")
    known = sorted(set(filter(None, spoken)))
    if not language and len(known) > 1:
        raise InputError(
            f"{table.path} has {len(known)} languages, such as {known[0]} and {known[1]}. Choose one with"
            " --language, or pool them with --ignore language."
        )
    if not (language and known):
        return table
    wanted = choose("language", language, known)
    for row, each in zip(table.rows, spoken, strict=True):
        if each is None:
            raise table.error(row, 'column "language" is blank')
    return replace(table, rows=[row for row, each in zip(table.rows, spoken, strict=True) if each == wanted])


def _features(table: Table, columns: Columns, skipped: set[str]) -> tuple[dict[str, Cells], list[str]]:
    """Each feature's cells; and the columns that were not asked for, and only identify something."""
    wanted, textual = ({*map(table.column, names)} for names in (columns.wanted, columns.discrete))
    features, identifying = {}, []
    # Sorted, so that the order of the columns changes nothing.
    for name in sorted((wanted if columns.features else set(table.columns)) - skipped):
        if name in BOOKKEEPING and name not in wanted:
            identifying.append(name)
        elif name not in textual and table.is_numeric(name):
            features[name] = _quantities(table, name)
        elif len(set(cells := table.text(name))) == len(cells) > FEW_ROWS and name not in wanted:
            identifying.append(name)
        else:
            features[name] = cells
    return features, identifying


def _quantities(table: Table, name: str) -> Cells:
    try:
        numbers = table.numbers(name)
    except InputError as error:
        raise InputError(f"{error} If the column is not one of quantities, name it in --discrete.") from error
    for row, number in zip(table.rows, numbers, strict=True):
        if number and abs(number) > MAX_NUMBER:
            raise table.error(row, f'column "{name}" is past the limit of {MAX_NUMBER:g}')
    return numbers


def _check_size(table: Table, features: Mapping[str, Cells]) -> None:
    values = {
        name: len({cell for cell in cells if isinstance(cell, str)}) for name, cells in features.items()
    }
    for name, count in values.items():
        if count > MAX_VALUES:
            raise InputError(
                f'Column "{name}" has {count:,} different values, past the limit of {MAX_VALUES:,}.'
                " If it is no feature, name it in --ignore."
            )
    if len(table.rows) * sum(count or 3 for count in values.values()) > MOST_CELLS:  # A number takes three.
        raise InputError(
            f"{table.path} has more than {MOST_CELLS:,} rows × feature values. Ignore some columns."
        )
