"""What can be wrong with a user's vocabulary file."""

import math
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from verbarm.describing import described
from verbarm.errors import InputError, unknown
from verbarm.informant.vocabulary import VERB_SLOTS, Modifier, Usage, Vocabulary
from verbarm.informant.watching import WAYS, Impression
from verbarm.toml_files import respelt, validated
from verbarm_sim.objects import SceneObject, kinds

MOST_SLOTS = 6  # As many as a lexicon can have.
MOST_PHRASES = 100_000  # Combinations of modifiers. A verdict may have to list them all.
SEPARATORS = (" ", "-", "")
THING_FIELDS = {
    **dict.fromkeys(("kind", "colour"), str),
    **dict.fromkeys(("mass", "friction", "size", "yaw", "opened"), float),
    **dict.fromkeys(("lying", "on_stand", "lamp"), bool),
}


@dataclass(frozen=True)
class _File:
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    extends: str = ""
    slots: tuple[str, ...] = ()
    separator: str = " "
    notions: dict[str, dict[str, Any]] = field(default_factory=dict)
    verbs: tuple[Usage, ...] = ()
    modifiers: tuple[Modifier, ...] = ()
    forms: dict[str, list[str]] = field(default_factory=dict)


def well_formed(table: Mapping[str, Any]) -> dict[str, Any]:
    """The file's table with its text in standard spelling, if it has the right keys and types."""
    standard = respelt(table, keys=_spelt, texts=_spelt)
    standard |= {
        key.lower(): value for key, value in table.items() if key.lower() in ("extends", "separator")
    }
    validated(standard, _File, {"applies": 'a list of lists of notions, such as [["dragged", "away"]]'})
    return dict(standard)


def _spelt(text: str) -> str:
    """Letter case, spacing and Unicode form do not matter, as they do not to a lexicon."""
    return unicodedata.normalize("NFC", " ".join(text.lower().split()))


def check(vocabulary: Vocabulary) -> None:
    """Refuse a vocabulary that names what does not exist, or whose labels would be ambiguous."""
    slots = vocabulary.slots
    if sum(slot in VERB_SLOTS for slot in slots) != 1 or not len(set(slots)) == len(slots) <= MOST_SLOTS:
        raise InputError(f'`slots` lists up to {MOST_SLOTS} different names, one being "verb" or "root".')
    if vocabulary.separator not in SEPARATORS:
        raise InputError(f'`separator` is " ", "-" or "", not {vocabulary.separator!r:.20}.')
    if not vocabulary.verbs:
        raise InputError("It has no [[verbs]], and extends nothing that has.")
    for name, notion in vocabulary.notions.items():
        try:
            _check_notion(name, notion)
        except InputError as error:
            raise InputError(f'The notion "{name}": {error}') from error
    words = vocabulary.words
    others = {slot: each for slot, each in words.items() if slot not in VERB_SLOTS}
    if math.prod(len(each) + 1 for each in others.values()) > MOST_PHRASES:
        raise InputError(f"Its modifiers combine in more than {MOST_PHRASES:,} ways.")
    verbs = dict.fromkeys(usage.word for usage in vocabulary.verbs)
    for entry in (*vocabulary.modifiers, *vocabulary.verbs):
        try:
            if not any(map(str.isalnum, entry.word)):
                raise InputError("A word needs letters.")
            if sum(entry.word in each for each in words.values()) > 1:
                raise InputError("A word can be in only one slot.")
            if not entry.applies:
                raise InputError("`applies` is empty, so it is never true.")
            named = (name for each in (*entry.applies, entry.said) for name in each)
            _known("notion", (name.removeprefix("not ") for name in named), vocabulary.notions)
            if isinstance(entry, Modifier):
                _known("slot", [entry.slot], others)
                _known("verb", (*entry.only_with, *entry.said_with), verbs)
            if isinstance(entry, Usage):
                _check_usage(entry, others)
        except InputError as error:
            raise InputError(f'The word "{entry.word}": {error}') from error


def _known(what: str, names: Iterable[str], choices: Collection[str]) -> None:
    for name in names:
        if name not in choices:
            raise unknown(what, name, choices or ["none yet"])


def _check_notion(name: str, notion: Mapping[str, Any]) -> None:
    if name.startswith("not "):
        raise InputError('Its name cannot begin with "not".')
    types = {each.name: each.type for each in fields(Impression)}
    _known("quantity", notion, types)
    for quantity, wanted in notion.items():
        if types[quantity] is str:
            if not (isinstance(wanted, list) and all(isinstance(each, str) for each in wanted)):
                raise InputError(f'`{quantity}` is a list such as ["left", "right"], not {wanted!r:.60}.')
            _known("way", wanted, [way for pair in WAYS for way in pair])
        elif types[quantity] is bool and not isinstance(wanted, bool):
            raise InputError(f"`{quantity}` is true or false, not {wanted!r:.60}.")
        elif types[quantity] is float and not _is_range(wanted):
            raise InputError(f"`{quantity}` is a range such as [0.5, inf], least first, not {wanted!r:.60}.")


def _check_usage(usage: Usage, slots: Mapping[str, list[str]]) -> None:
    slot_of = {word: slot for slot, words in slots.items() for word in words}
    _known("slot", usage.needs, slots)
    _known("modifier or slot", usage.implies, [*slot_of, *slots])
    for phrase in usage.phrases:
        _known("modifier", phrase, slot_of)
        filled = {slot_of[word] for word in phrase}
        if len(filled) < len(phrase) or not filled.issuperset(usage.needs):
            raise InputError(f"`takes` has {phrase}: give one word a slot, and fill each slot in `needs`.")
    if usage.needs and not usage.takes:
        raise InputError("With `needs`, list in `takes` the modifiers to pose it with.")
    for thing in usage.things:
        _check_thing(thing)


def _check_thing(thing: Mapping[str, Any]) -> None:
    _known("key of a thing", thing, THING_FIELDS)
    for name, value in thing.items():
        kind = THING_FIELDS[name]
        if not (_is_number(value) or _is_range(value) if kind is float else isinstance(value, kind)):
            raise InputError(f"A thing's `{name}` cannot be {value!r:.60}.")
    _known("kind of thing", [thing.get("kind", "")], kinds())
    for end in (0, 1):
        details = {name: value[end] if isinstance(value, list) else value for name, value in thing.items()}
        described(SceneObject(**details))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_range(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2 and all(map(_is_number, value)) and value[0] < value[1]
