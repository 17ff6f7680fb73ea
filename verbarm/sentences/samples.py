"""A table of sentences, perhaps with their meanings, from which a grammar is learned."""

import re
from os import PathLike

from verbarm.errors import LONGEST_QUOTE
from verbarm.tables import read_table
from verbarm_lexicon.grammar import GrammarError, words_of


def read_samples(path: str | PathLike[str]) -> list[tuple[str, dict[str, str]]]:
    """Each row's `sentence` and its `meaning`, such as "rel=above, lm.shape=square", if that is a column."""
    table, samples = read_table(path, required=["sentence"], expected=["meaning"]), []
    for row, meaning in zip(table.rows, table.text("meaning"), strict=True):
        sentence = row.cells.get("sentence", "")
        try:
            if not words_of(sentence):
                raise GrammarError("it has no sentence")
            if not meaning and "meaning" in table.columns:
                raise GrammarError("it has no meaning, which would teach that its words mean nothing")
            samples.append((sentence, meaning_of(meaning or "")))
        except GrammarError as error:
            raise table.error(row, error) from None
    return samples


def meaning_of(text: str) -> dict[str, str]:
    """The features in a text, in lower case. Commas or semicolons separate them."""
    meaning: dict[str, str] = {}
    for each in filter(str.strip, re.split("[,;]", text.casefold())):
        name, _, value = (part.strip() for part in each.partition("="))
        if not (value and "=" not in value and re.fullmatch(r"[^\s.]+(\.[^\s.]+)*", name)):
            raise GrammarError(
                f'"{each.strip():.{LONGEST_QUOTE}}" is not a feature and its value, like "lm.shape=square".'
            )
        if meaning.setdefault(name, value) != value:
            raise GrammarError(f'The feature "{name:.{LONGEST_QUOTE}}" has two values.')
    return meaning


def meaning_text(meaning: dict[str, str]) -> str:
    """The reverse of `meaning_of`."""
    return ", ".join(f"{name}={value}" for name, value in meaning.items())
