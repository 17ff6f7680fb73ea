"""A language's words, defined over what a watcher notices. `docs/informant.md` explains the fields."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

VERB_SLOTS = ("verb", "root")


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One use of a word."""

    word: str
    applies: Sequence[Sequence[str]]
    said: Sequence[str] = ()
    also: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Usage(Entry):
    """One use of a verb."""

    implies: Sequence[str] = ()
    needs: Sequence[str] = ()
    takes: Sequence[str | Sequence[str]] = ()
    things: Sequence[Mapping[str, Any]] = ()

    @property
    def phrases(self) -> list[Sequence[str]]:
        """Each item of `takes` as a list of words."""
        return [[each] if isinstance(each, str) else each for each in self.takes]


@dataclass(frozen=True, kw_only=True)
class Modifier(Entry):
    """One use of a word that fills another slot: an adverb, a particle or an affix."""

    slot: str
    only_with: Sequence[str] = ()
    said_with: Sequence[str] = ()


@dataclass(frozen=True)
class Vocabulary:
    """A vocabulary file, together with all that it extends."""

    slots: Sequence[str]
    separator: str
    notions: Mapping[str, Mapping[str, Any]]
    verbs: Sequence[Usage]
    modifiers: Sequence[Modifier]
    forms: Mapping[str, Sequence[str]]

    @property
    def words(self) -> dict[str, list[str]]:
        """The words of each slot, with the slots in the order spoken."""
        return {
            slot: _distinct(self.verbs if slot in VERB_SLOTS else self.modifiers_in(slot))
            for slot in self.slots
        }

    @property
    def aliases(self) -> dict[str, str]:
        """Each other spelling, and the word or label that it means."""
        spellings = [(each.word, each.also) for each in (*self.verbs, *self.modifiers)]
        return {other: meant for meant, others in (*spellings, *self.forms.items()) for other in others}

    def modifiers_in(self, slot: str) -> list[Modifier]:
        """The entries of one slot, in order of preference."""
        return [each for each in self.modifiers if each.slot == slot]

    def spell(self, verb: str, modifiers: Iterable[str] = ()) -> str:
        """The label that has these words."""
        slot_of = {each.word: each.slot for each in self.modifiers}
        filled = dict.fromkeys(VERB_SLOTS, verb) | {slot_of[word]: word for word in modifiers if word}
        return self.separator.join(filled[slot] for slot in self.slots if slot in filled)


def _distinct(entries: Iterable[Entry]) -> list[str]:
    return list(dict.fromkeys(each.word for each in entries))
