"""VerbLearn's labels, which have a dash between every two slots even if one is empty (§A.2.1)."""

from collections.abc import Collection
from typing import Any

from verbarm.errors import InputError
from verbarm_lexicon import Lexicon


def dashed(lexicon: Lexicon, label: str) -> str:
    """A label with its slots in the order spoken."""
    words = dict(zip((slot.name for slot in lexicon.slots), lexicon.parse(label), strict=True))
    return "-".join(words[name].replace("-", " ") for name in lexicon.settings.slots or words)


def slot_options(labels: Collection[str]) -> dict[str, Any]:
    """The options of `learn` for such labels. The verb's slot is the richest of those never left empty."""
    first = next(iter(labels))
    if odd := next((label for label in labels if label.count("-") != first.count("-")), None):
        raise InputError(
            f'The labels "{first}" and "{odd}" differ in their dashes. Empty slots need them too.'
        )
    slots = [sorted(set(fillers)) for fillers in zip(*(label.split("-") for label in labels), strict=True)]
    verb = max(slots, key=lambda fillers: ("" not in fillers, len(fillers)))
    names = ["verb" if slot is verb else f"slot {number}" for number, slot in enumerate(slots, 1)]
    return {"slots": {name: [] for name in names}, "separator": "-"}
