"""Which words are true of a recording, and which of them a speaker would say."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from os import PathLike
from typing import Any

from verbarm.informant.reading import find, read
from verbarm.informant.vocabulary import VERB_SLOTS, Entry, Modifier, Usage
from verbarm.informant.watching import Impression, watch
from verbarm.sets.tidying import name_of
from verbarm_sim.recording import Recording


@dataclass(frozen=True)
class Verdict:
    """What the informant makes of one recording."""

    label: str | None  # What it would say, or None if no word fits.
    accepted: frozenset[str]  # Every label that is true of the action.
    verb: str | None = None  # The verb of `label`, without its modifiers.


class Informant:
    """A model speaker of a shipped language, or of a vocabulary file. Its labels are model-labelled."""

    def __init__(self, language: str | PathLike[str] = "english") -> None:
        path = find(language)
        self.language = name_of("language", path.stem)
        self.vocabulary = read(path)

    @property
    def verbs(self) -> list[str]:
        """Its verbs, in alphabetical order."""
        return sorted({usage.word for usage in self.vocabulary.verbs})

    @property
    def spelling(self) -> dict[str, Any]:
        """The options with which `learn` divides its labels into slots and knows their other spellings."""
        words = self.vocabulary
        return {"slots": words.words, "phrases": (), "aliases": words.aliases, "separator": words.separator}

    def judge(self, recording: Recording) -> Verdict:
        """Which labels apply to the recording, and which of them a speaker would use."""
        return self.verdict(watch(recording))

    def verdict(self, seen: Impression) -> Verdict:
        """`judge`, for what has already been watched."""
        vocabulary = self.vocabulary
        facts = {
            name if _holds(notion, seen) else f"not {name}" for name, notion in vocabulary.notions.items()
        }
        accepted: set[str] = set()
        true = []
        for usage in vocabulary.verbs:
            slots = self._modifiers(usage, facts)
            if not _applies(usage, facts) or not all(slots[name] for name in usage.needs):
                continue
            choices = [
                [each.word for each in entries] + [""] * (name not in usage.needs)
                for name, entries in slots.items()
            ]
            accepted.update(vocabulary.spell(usage.word, words) for words in product(*choices))
            true.append(usage)
        if not true:
            return Verdict(None, frozenset())
        usage = next((each for each in true if facts.issuperset(each.said)), true[0])
        said = [_said(usage, *slot, facts) for slot in self._modifiers(usage, facts).items()]
        return Verdict(vocabulary.spell(usage.word, said), frozenset(accepted), usage.word)

    def _modifiers(self, usage: Usage, facts: Collection[str]) -> dict[str, list[Modifier]]:
        """For each slot but the verb's, the entries that are true and can go with this verb."""
        return {
            slot: [
                each
                for each in self.vocabulary.modifiers_in(slot)
                if usage.word in (each.only_with or [usage.word]) and _applies(each, facts)
            ]
            for slot in self.vocabulary.slots
            if slot not in VERB_SLOTS
        }


def _said(usage: Usage, slot: str, true: Sequence[Modifier], facts: set[str]) -> str:
    """The word that a speaker puts in this slot, or "" for none."""
    worth_saying = (
        each.word
        for each in true
        if facts.issuperset(each.said)
        and usage.word in (each.said_with or [usage.word])
        and not {each.word, slot}.intersection(usage.implies)
    )
    return next(worth_saying, true[0].word if slot in usage.needs else "")


def _applies(entry: Entry, facts: Collection[str]) -> bool:
    return any(all(name in facts for name in notions) for notions in entry.applies)


def _holds(notion: Mapping[str, Any], seen: Impression) -> bool:
    return all(_within(getattr(seen, name), wanted) for name, wanted in notion.items())


def _within(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, bool):
        return bool(value == wanted)
    return bool(value in wanted if isinstance(value, str) else wanted[0] <= value < wanted[1])
