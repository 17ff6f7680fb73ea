"""Tables of what speakers said: their usual columns, and the labels in them."""

from collections.abc import Iterable

from verbarm.errors import InputError
from verbarm.tables.cells import labels_in
from verbarm.tables.table import Table
from verbarm_lexicon.layout import MAX_LABELS
from verbarm_lexicon.words import MAX_COMMAND, key, normalised

LABEL_COLUMNS = ("label", "word", "verb")
CLIP_COLUMNS = ("scenario", "clip", "stimulus")
SPEAKER_COLUMNS = ("speaker", "participant")

_ALIKE = str.maketrans("‘’`´", "''''", '-‐–_"“”„«»')  # noqa: RUF001


def column_of(table: Table, given: str | None, usual: Iterable[str], option: str, job: str) -> str:
    """The column that `option` has `given`, or else the first with a usual name."""
    if found := given or next((name for name in usual if name in table.columns), None):
        return table.column(found)
    raise InputError(f"Say with {option} which column of {table.path} {job}: {', '.join(table.columns)}.")


def labels_of(table: Table, column: str) -> list[list[str]]:
    """Each row's labels.

    A lexicon ignores punctuation, but in a transcription it may be a sound. So t'aqa beside taqa is refused.
    """
    labels: dict[str, list[str]] = {}
    spellings: dict[str, tuple[str, int]] = {}
    for row in table.rows:
        if (cell := row.cells.get(column, "")) in labels:
            continue
        labels[cell] = labels_in(cell)
        for label in labels[cell]:
            if len(label) > MAX_COMMAND:
                raise table.error(row, f"a label has at most {MAX_COMMAND} characters")
            for word in filter(key, _words(label)):
                first, number = spellings.setdefault(key(word), (word, row.number))
                if first != word:
                    raise table.error(
                        row,
                        f'"{word}" and "{first}" in row {number} differ only in punctuation. If they are one'
                        " word, spell them alike. If it is a sound, write a letter for it, such as"
                        " \N{MODIFIER LETTER APOSTROPHE} or \N{MODIFIER LETTER TRIANGULAR COLON}",
                    )
    if not (distinct := {label for each in labels.values() for label in each}):
        raise InputError(f'{table.path} has no words in column "{column}".')
    if len(distinct) > MAX_LABELS:
        raise InputError(
            f'Column "{column}" has {len(distinct):,} different labels, past the limit of {MAX_LABELS:,}.'
        )
    return [labels[row.cells.get(column, "")] for row in table.rows]


def _words(label: str) -> list[str]:
    """The words, without what is surely no sound: hyphens, quotation marks, and what ends a clause."""
    text = normalised(label.translate(_ALIKE)).casefold().rstrip(".,!?。")
    quoted = text.startswith("'") and text.endswith("'")
    return [word.rstrip(".,") for word in (text[1:-1] if quoted else text).split()]
