"""Tables of what speakers said: their usual columns, and the labels in them."""

from collections.abc import Iterable

from verbarm.errors import InputError
from verbarm.tables.cells import labels_in
from verbarm.tables.table import Row, Table
from verbarm_lexicon.layout import MAX_LABELS
from verbarm_lexicon.words import MAX_COMMAND, clashes

LABEL_COLUMNS = ("label", "word", "verb")
CLIP_COLUMNS = ("scenario", "clip", "stimulus")
SPEAKER_COLUMNS = ("speaker", "participant")


def column_of(table: Table, given: str | None, usual: Iterable[str], option: str, job: str) -> str:
    """The column that `option` has `given`, or else the first with a usual name."""
    if found := given or next((name for name in usual if name in table.columns), None):
        return table.column(found)
    raise InputError(f"Say with {option} which column of {table.path} {job}: {', '.join(table.columns)}.")


def labels_of(table: Table, column: str) -> list[list[str]]:
    """Each row's labels, if a lexicon can tell all of them apart."""
    cells = [row.cells.get(column, "") for row in table.rows]
    labels = {cell: labels_in(cell) for cell in set(cells)}
    first: dict[str, Row] = {}
    for row, cell in zip(table.rows, cells, strict=True):
        for label in labels[cell]:
            first.setdefault(label, row)
    if not first:
        raise InputError(f'{table.path} has no words in column "{column}".')
    if len(first) > MAX_LABELS:
        raise InputError(
            f'Column "{column}" has {len(first):,} different labels, past the limit of {MAX_LABELS:,}.'
        )
    for label, row in first.items():
        if len(label) > MAX_COMMAND:
            raise table.error(row, f"a label has at most {MAX_COMMAND} characters")
    for label, message in clashes(first):
        raise table.error(first[label], message)
    return [labels[cell] for cell in cells]
