"""Spelling: from labels and commands to one filler per slot."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations, product

from .errors import LexiconError, quote, unknown

EMPTY = ""  # The filler of a slot that a label leaves out.
MAX_SLOTS = 6  # Twice what the thesis needs for Russian. A longer label is a sentence.
MAX_COMMAND = 200  # Characters.

Fillers = tuple[str, ...]


def key(text: str) -> str:
    """What is left of `text` when case, spacing, punctuation and Unicode form do not matter."""
    return "".join(_tokens(text))


def split_labels(labels: Mapping[str, int], phrases: Iterable[str]) -> dict[str, Fillers]:
    """The fillers of each label, given how often it occurs. A word keeps its commonest spelling."""
    canonical = {key(phrase): " ".join(phrase.split()) for phrase in phrases}
    words = {label: _group([w for w in label.split() if key(w)], canonical) for label in labels}
    spellings: Counter[str] = Counter()
    for label, own in words.items():
        if not own:
            raise LexiconError(f"The label {quote(label)} has no words.")
        if len(own) > MAX_SLOTS:
            raise LexiconError(f"The label {quote(label)} has more than {MAX_SLOTS} words.")
        for word in own:
            spellings[_trim(word)] += labels[label]
    for spelling, _ in spellings.most_common():
        canonical.setdefault(key(spelling), spelling)
    size = max(map(len, words.values()))
    return {
        label: (*(canonical[key(word)] for word in own), *[EMPTY] * (size - len(own)))
        for label, own in words.items()
    }


class Vocabulary:
    """The words of each slot, however they are spelt."""

    def __init__(self, words: Sequence[Sequence[str]]) -> None:
        self._slots = words
        self._canonical = {key(word): word for slot in words for word in slot}

    def find(self, word: str) -> str:
        """The canonical spelling of one word."""
        if key(word) not in self._canonical:
            raise unknown("word", word, self._canonical.values())
        return self._canonical[key(word)]

    def parse(self, command: str) -> Fillers:
        """One filler per slot. A word that several slots know goes to the first that is free."""
        if len(command) > MAX_COMMAND:
            raise LexiconError(f"The command is too long: {len(command)} characters, over {MAX_COMMAND}.")
        groups = _group(_tokens(command), self._canonical)
        words = [self.find(word) for group in groups for word in self._unglue(key(group)) or [group]]
        verb_hint = f"such as {quote(self._slots[0][0])}"
        if not words:
            raise LexiconError(f"The command is empty. Give a verb, {verb_hint}.")
        homes = [[i for i, slot in enumerate(self._slots) if word in slot] for word in words]
        for (first, here), (second, there) in combinations(zip(words, homes, strict=True), 2):
            if here == there and len(here) == 1:
                kind = "verbs" if here == [0] else "modifiers of the same kind"
                raise LexiconError(f"{quote(first)} and {quote(second)} are both {kind}. Give only one.")
        if not any(0 in home for home in homes):
            raise LexiconError(f"{quote(' '.join(words))} needs a verb, {verb_hint}.")
        if len(words) <= len(self._slots):
            for places in product(*homes):
                if 0 in places and len(set(places)) == len(places):
                    filled = dict(zip(places, words, strict=True))
                    return tuple(filled.get(i, EMPTY) for i in range(len(self._slots)))
        raise LexiconError(f"{quote(' '.join(words))} has too many words. Give one for each slot at most.")

    def _unglue(self, text: str, most: int = MAX_SLOTS) -> list[str]:
        """`text` cut into at most `most` known words, as "pushleft" can be; otherwise nothing."""
        if text in self._canonical:
            return [text]
        for cut in range(len(text) - 1, 0, -1) if most > 1 else ():
            if text[:cut] in self._canonical and (rest := self._unglue(text[cut:], most - 1)):
                return [text[:cut], *rest]
        return []


def _is_spelling(character: str) -> bool:
    """Letters, digits and pictures count, and so do marks: they are the vowels of Tamil."""
    return unicodedata.category(character).startswith(("L", "M", "N", "So"))


def _tokens(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return "".join(c if _is_spelling(c) else " " for c in folded).split()


def _trim(word: str) -> str:
    """`word` in lower case, without the punctuation around it."""
    word = unicodedata.normalize("NFC", word.lower())
    return word.strip("".join(c for c in word if not key(c)))


def _group(tokens: Sequence[str], known: Collection[str]) -> list[str]:
    """Join the longest runs of tokens whose key is known, and leave the other tokens alone."""
    keys = [key(token) for token in tokens]
    groups, start = [], 0
    while start < len(tokens):
        ends = range(len(tokens), start, -1)
        end = next((end for end in ends if "".join(keys[start:end]) in known), start + 1)
        groups.append(" ".join(tokens[start:end]))
        start = end
    return groups
