"""Rules, words and meanings.

A meaning maps feature names to values. A dot nests a name: "lm.shape" is the feature `shape` of `lm`.
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

START = "S"
MAX_WORDS = 60  # Parsing is cubic in the length.

Features = frozenset[tuple[str, str]]
NO_FEATURES: Features = frozenset()
Sentence = str | Iterable[str]


class GrammarError(ValueError):
    """A sample, sentence or file that a grammar cannot use. The message is one line."""


class Rule(NamedTuple):
    """A production with its feature equations. A lexical rule has a `word` and no `rhs`."""

    lhs: str
    rhs: tuple[str, ...] = ()
    links: tuple[str, ...] = ()  # For each of `rhs`, the feature that takes its meaning; "" passes it up.
    word: str = ""
    features: Features = NO_FEATURES  # The values that the rule itself assigns.
    uses: float = 1.0

    def __str__(self) -> str:
        parts = [
            f"{symbol}:{link}" if link else symbol for symbol, link in zip(self.rhs, self.links, strict=True)
        ]
        values = [f"[{name}={value}]" if name else f"[{value}]" for name, value in sorted(self.features)]
        return " ".join([self.lhs, "-->", *(parts or [self.word]), *values])


def joined(outer: str, inner: str) -> str:
    """The name of the feature `inner` of the feature `outer`. Either may be empty."""
    return f"{outer}.{inner}" if outer and inner else outer or inner


def nested(link: str, features: Features) -> Features:
    """A constituent's meaning as its parent sees it."""
    return frozenset((joined(link, name), value) for name, value in features) if link else features


def unified(first: Features, second: Features) -> Features | None:
    """Both together, or None if both give a value to one feature."""
    if not first or not second:
        return first or second
    both = first | second
    return both if len(dict(both)) == len(first) + len(second) else None


def words_of(sentence: Sentence) -> tuple[str, ...]:
    """A text's words in lower case, without punctuation. A sequence of words is taken as it is."""
    if isinstance(sentence, str):
        text = re.sub(r"['\u2019\u02bc`]", "", unicodedata.normalize("NFKC", sentence).lower())
        sentence = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in text).split()
    words = tuple(sentence) if isinstance(sentence, Iterable) else (None,)
    if not all(isinstance(word, str) and word for word in words):
        raise GrammarError("A sentence is a text, or a sequence of words.")
    if len(words) > MAX_WORDS:
        raise GrammarError(f"A sentence has at most {MAX_WORDS} words, and this has {len(words)}.")
    return tuple(map(str, words))
