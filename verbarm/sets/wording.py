"""What makes a label, and the slots in which a language's labels are written."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from verbarm.errors import LONGEST_QUOTE, InputError
from verbarm.sets.labels import LabelStore, Response
from verbarm.sets.tidying import name_of, tidy
from verbarm_lexicon.settings import VERB_SLOTS
from verbarm_lexicon.words import MAX_COMMAND, MAX_SLOTS, key

LONGEST_ANSWER = 2000  # characters. In a study, a speaker may say several sentences.
BETWEEN = " | "  # In what was said, between one slot's box and the next.


def label_of(text: str) -> str:
    """A label that the learner can use."""
    label = tidy(text, "The label", MAX_COMMAND)
    if not key(label):
        raise InputError(f'The label "{label[:LONGEST_QUOTE]}" has no letters.')
    if len(label.split()) > MAX_SLOTS:
        raise InputError(f"A label has at most {MAX_SLOTS} words.")
    return label


@dataclass(frozen=True)
class Slots:
    """A language's slots in the order spoken (Bailey 1997, §7.2), and what is written between them."""

    names: tuple[str, ...] = ("verb",)
    separator: str = " "

    @property
    def verb(self) -> int:
        """The place of the slot that must be filled."""
        return next(place for place, name in enumerate(self.names) if name in VERB_SLOTS)

    def written(self, words: Sequence[str]) -> tuple[str, str]:
        """What was said, box by box, and the label that it makes."""
        words = [tidy(word, "The label", MAX_COMMAND) for word in words]
        if len(words) != len(self.names):
            raise InputError(f"This language has the slots {', '.join(self.names)}. Load the page again.")
        if not key(words[self.verb]):
            raise InputError(f"The {self.names[self.verb]} needs a word.")
        if len(words) > 1 and any(BETWEEN.strip() in word for word in words):
            raise InputError(f'"{BETWEEN.strip()}" divides slots, so a word cannot contain it.')
        return " ".join(BETWEEN.join(words).split()), label_of(self.separator.join(filter(None, words)))

    def boxes(self, said: str, label: str | None) -> list[str] | None:
        """The word in each slot, if the response was typed so and has not been coded as something else."""
        parts = said.split(BETWEEN.strip()) if len(self.names) > 1 else [said]
        words = [part.strip() for part in parts]
        fits = len(words) == len(self.names) and key("".join(words)) == key(label or "")
        return words if fits and words[self.verb] else None

    def options(self, responses: Iterable[Response]) -> dict[str, Any]:
        """The options with which `learn` divides these labels as they were typed."""
        if len(self.names) == 1:
            return {}
        listed: list[set[str]] = [set() for _ in self.names]
        whole = set()
        for said, label in {(each.said, each.label) for each in responses}:
            if words := self.boxes(said, label):
                for slot, word in zip(listed, words, strict=True):
                    slot.update([word] if key(word) else [])
            elif label:
                whole.add(label)
        known = {key(word) for slot in listed for word in slot}
        for label in whole:  # Imported, or coded. Whatever no slot has had is its verb.
            rest = " ".join(word for word in label.split() if key(word) not in known)
            if " " in rest and key(rest) not in known and key(label) not in known:
                listed[self.verb].add(rest)
        slots = {name: sorted(words) for name, words in zip(self.names, listed, strict=True)}
        return {"slots": slots, "separator": self.separator, "phrases": ()}


def slots_of(store: LabelStore, language: str) -> Slots:
    """A language's slots. It has one box until it is given more."""
    with store.transaction() as database:
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'languages'").fetchone():
            return Slots()
        query = "SELECT slots, separator FROM languages WHERE name = ?"
        row = database.execute(query, (name_of("language", language),)).fetchone()
    return Slots(tuple(json.loads(row[0])), row[1]) if row else Slots()


def spelling(store: LabelStore, language: str) -> dict[str, Any]:
    """The options with which `learn` divides people's labels in a language as they were typed."""
    responses = store.responses(language=name_of("language", language), source="person")
    return slots_of(store, language).options(responses) if responses else {}


def verbs(store: LabelStore, language: str) -> dict[str, str]:
    """Each of a language's labels, and its verb: what is in the verb's box, or else its first word."""
    slots, found = slots_of(store, language), dict[str, str]()
    responses = store.responses(language=name_of("language", language))
    for said, label in dict.fromkeys((each.said, each.label) for each in responses):
        if label and len(slots.names) > 1 and (words := slots.boxes(said, label)):
            found[label] = words[slots.verb].lower()
        elif label:
            found.setdefault(label, label.split()[0].lower())
    return found


def set_slots(store: LabelStore, language: str, names: Sequence[str], separator: str = " ") -> None:
    """Say which boxes a language's speakers get."""
    names = [name_of("slot", name) for name in names]
    if len(names) > MAX_SLOTS or len(set(names)) < len(names) or sum(n in VERB_SLOTS for n in names) != 1:
        raise InputError(f'Give at most {MAX_SLOTS} different slots, one of them named "verb" or "root".')
    if separator not in (" ", ""):
        raise InputError("Slots are written either with spaces between them or as one word.")
    with store.transaction(write=True) as database:
        database.execute("CREATE TABLE IF NOT EXISTS languages (name PRIMARY KEY, slots, separator)")
        row = name_of("language", language), json.dumps(names), separator
        database.execute("INSERT OR REPLACE INTO languages VALUES (?, ?, ?)", row)
