"""The examples that a lexicon has heard, which it keeps so that it can go on learning (§A.3.1)."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from numbers import Integral, Real
from typing import Any

import numpy as np

from .errors import LexiconError, quote
from .features import Array, FStruct

Label = str | tuple[str, ...]  # As written, or as one filler per slot in the order spoken.
Example = tuple[FStruct, str | Sequence[str]]


@dataclass(frozen=True)
class Corpus:
    """Each distinct example once, and the order in which they came.

    Attributes:
        names: The features.
        records: A label and then a value, or None, for each of `names`.
        lessons: For each call of `learn` or `updated`, its examples as indices into `records`.
    """

    names: Sequence[str] = ()
    records: Sequence[tuple[Any, ...]] = ()
    lessons: Sequence[Sequence[int]] = ()

    def extended(self, examples: Iterable[Example]) -> "Corpus":
        """A copy with one more lesson."""
        pairs = list(examples)
        if not pairs:
            raise LexiconError("There are no examples to learn from.")
        labels = [_label(number, pair) for number, pair in enumerate(pairs, start=1)]
        fstructs = [fstruct for fstruct, _ in pairs]
        names = list(dict.fromkeys(chain(self.names, chain.from_iterable(fstructs))))
        columns = [_column(name, [fstruct.get(name) for fstruct in fstructs]) for name in names]
        padding = (None,) * (len(names) - len(self.names))
        index = {record + padding: i for i, record in enumerate(self.records)}
        lesson = [index.setdefault(record, len(index)) for record in zip(labels, *columns, strict=True)]
        return Corpus(names, list(index), [*self.lessons, lesson])

    def subset(self, indices: Iterable[int]) -> "Corpus":
        """These records alone, as one lesson."""
        renumbered: dict[int, int] = {}
        lesson = [renumbered.setdefault(i, len(renumbered)) for i in indices]
        return Corpus(self.names, [self.records[i] for i in renumbered], [lesson])

    @cached_property
    def counts(self) -> Array:
        """How often each record was heard."""
        return np.bincount(np.concatenate(self.lessons), minlength=len(self.records)).astype(np.float64)

    @cached_property
    def labels(self) -> list[Label]:
        """Each record's label."""
        return [record[0] for record in self.records]

    @cached_property
    def columns(self) -> dict[str, Sequence[Any]]:
        """Each record's value, by feature."""
        return dict(zip(self.names, list(zip(*self.records, strict=True))[1:], strict=True))

    def __iter__(self) -> Iterator[tuple[dict[str, Any], Label]]:
        """The examples, in the order heard."""
        for i in chain.from_iterable(self.lessons):
            label, *values = self.records[i]
            yield {name: v for name, v in zip(self.names, values, strict=True) if v is not None}, label

    def __len__(self) -> int:
        return sum(map(len, self.lessons))


def _label(number: int, pair: Any) -> Label:
    if isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[0], dict | Mapping):
        if isinstance(label := pair[1], str):
            return str(label)
        if isinstance(label, tuple | list) and all(isinstance(filler, str) for filler in label):
            return tuple(label)
    raise LexiconError(f"Example {number} must be a mapping of features and a label string.")


def _column(name: object, column: list[Any]) -> list[Any]:
    """The values as text, numbers and None, which is what JSON can hold."""
    if not isinstance(name, str):
        raise LexiconError(f"The feature name {quote(name)} must be text.")
    if set(map(type, column)) <= {str, int, float, type(None)}:
        return column
    return [_plain(name, value) for value in column]


def _plain(name: str, value: object) -> str | float | None:
    if value is None:
        return None
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    raise LexiconError(f"Feature {quote(name)} must be text or a number, not {type(value).__name__}.")
