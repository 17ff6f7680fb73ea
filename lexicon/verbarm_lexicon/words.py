"""Spelling: from a command, however it is written, to one filler per slot."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations, islice, product

from .errors import LexiconError, quote, unknown

EMPTY = ""  # The filler of a slot that a label leaves out.
MAX_SLOTS = 6  # Twice what the thesis needs for Russian. A longer label is a sentence.
MAX_COMMAND = 200  # Characters.
MAX_READINGS = 64  # Ways of cutting one command into words that are tried.
_ON_THE_LINE = re.compile(r"[^\u00b2\u00b3\u00b9\u02b0-\u02ff\u1d2c-\u1dbf\u2070-\u209f]+")
_ALIKE = str.maketrans("‘’`´", "''''", '-‐–_"“”„«»')  # noqa: RUF001

Fillers = tuple[str, ...]


def normalised(text: str) -> str:
    """Unicode's NFKC, except for raised and lowered letters and digits: pʰa⁵⁵ is not pha55."""
    return _ON_THE_LINE.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)


def key(text: str) -> str:
    """What is left of `text` when case, spacing, punctuation and Unicode form do not matter."""
    return "".join(tokens(text))


def tokens(text: str) -> list[str]:
    """The runs of letters in `text`, normalised and case-folded."""
    folded = normalised(normalised(text).casefold())
    return "".join(c if _is_spelling(c) else " " for c in folded).split()


def trim(word: str) -> str:
    """`word` in lower case, without the punctuation around it."""
    word = unicodedata.normalize("NFC", " ".join(word.lower().split()))
    return word.strip("".join(c for c in word if not key(c)))


def clashes(labels: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each label with a word that only punctuation tells from an earlier one, and a message that says so.

    They would be learned as one word. But in a transcription punctuation may be a sound: t'aqa is not taqa.
    """
    spellings: dict[str, str] = {}
    for label in dict.fromkeys(labels):
        # Hyphens, quotation marks and what ends a clause are surely no sounds.
        text = normalised(label.translate(_ALIKE)).casefold().strip().rstrip(".,!?。")
        text = text[1:-1] if text.startswith("'") and text.endswith("'") else text
        for word in filter(key, (part.rstrip(".,") for part in text.split())):
            if (first := spellings.setdefault(key(word), word)) != word:
                message = (
                    f"{quote(word)} and {quote(first)} differ only in punctuation. If they are one word,"
                    " spell them alike. If it is a sound, write a letter for it, such as"
                    " \N{MODIFIER LETTER APOSTROPHE} or \N{MODIFIER LETTER TRIANGULAR COLON}."
                )
                yield label, message


def group(parts: Sequence[str], known: Collection[str]) -> list[str]:
    """Join the longest runs of parts whose key is known, and leave the other parts alone."""
    keys = [key(part) for part in parts]
    groups, start = [], 0
    while start < len(parts):
        ends = range(len(parts), start, -1)
        end = next((end for end in ends if "".join(keys[start:end]) in known), start + 1)
        groups.append(" ".join(parts[start:end]))
        start = end
    return groups


class Vocabulary:
    """The words of each slot, verbs first, and the aliases that stand for one or more of them."""

    def __init__(self, words: Sequence[Iterable[str]], aliases: Mapping[str, str]) -> None:
        self._slots = [list(slot) for slot in words]
        self._meanings: dict[str, Fillers] = {key(word): (word,) for slot in self._slots for word in slot}
        self._spellings = {word: None for slot in self._slots for word in slot}
        meant = {alias: next(self._cuts(key(text)), ()) for alias, text in aliases.items()}
        for alias, meaning in meant.items():
            if meaning and key(alias) and key(alias) not in self._meanings:
                self._meanings[key(alias)] = meaning
                self._spellings[alias] = None

    def find(self, word: str) -> str:
        """The canonical spelling of one word."""
        if len(meaning := self._meanings.get(key(word), ())) != 1:
            raise unknown("word", word, self._spellings)
        return meaning[0]

    def read(self, text: str) -> Fillers | None:
        """One filler per slot, if `text` is made of known words that fit the slots, with a verb."""
        return next(filter(None, map(self.place, islice(self._cuts(key(text)), MAX_READINGS))), None)

    def place(self, words: Sequence[str]) -> Fillers | None:
        """The words in their slots. One that several slots know goes to the first that is free."""
        for places in product(*map(self._homes, words)) if len(words) <= len(self._slots) else ():
            if 0 in places and len(set(places)) == len(places):
                filled = dict(zip(places, words, strict=True))
                return tuple(filled.get(i, EMPTY) for i in range(len(self._slots)))
        return None

    def parse(self, command: str) -> Fillers:
        """Like `read`, but an error says what is wrong with the command."""
        if len(command) > MAX_COMMAND:
            raise LexiconError(f"The command is too long: {len(command)} characters, over {MAX_COMMAND}.")
        if fillers := self.read(command):
            return fillers
        parts = group(tokens(command), self._meanings)
        words = [word for part in parts for word in next(self._cuts(key(part)), None) or [self.find(part)]]
        verb_hint = f"such as {quote(self._slots[0][0])}"
        if not words:
            raise LexiconError(f"The command is empty. Give a verb, {verb_hint}.")
        for first, second in combinations(words, 2):
            if (homes := self._homes(first)) == self._homes(second) and len(homes) == 1:
                kind = "verbs" if homes == [0] else "modifiers of the same kind"
                raise LexiconError(f"{quote(first)} and {quote(second)} are both {kind}. Give only one.")
        if not any(word in self._slots[0] for word in words):
            raise LexiconError(f"{quote(' '.join(words))} needs a verb, {verb_hint}.")
        raise LexiconError(f"{quote(' '.join(words))} has too many words. Give one for each slot at most.")

    def _homes(self, word: str) -> list[int]:
        return [i for i, slot in enumerate(self._slots) if word in slot]

    def _cuts(self, text: str, most: int = MAX_SLOTS) -> Iterator[Fillers]:
        """Each way to cut a key into at most `most` known words, longest first: "pushleft" is two."""
        if text in self._meanings:
            yield self._meanings[text]
        for cut in range(len(text) - 1, 0, -1) if most > 1 else ():
            if text[:cut] in self._meanings:
                yield from (self._meanings[text[:cut]] + rest for rest in self._cuts(text[cut:], most - 1))


def _is_spelling(character: str) -> bool:
    """Letters, digits and pictures count, and so do marks: they are the vowels of Tamil."""
    return unicodedata.category(character).startswith(("L", "M", "N", "So"))
