"""What a lexicon was told besides its examples."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from .errors import LexiconError, quote, unknown
from .features import as_text
from .parameters import Parameters
from .words import MAX_SLOTS

METHODS = ("default", "thesis")
VERB_SLOTS = ("verb", "root")

Lists = Mapping[str, Iterable[str]]


@dataclass(frozen=True)
class Settings:
    """The options of `learn`, which documents them."""

    method: str
    parameters: Parameters
    anchor: str | None
    separator: str
    world: Sequence[str] = ()
    measured: Sequence[str] = ()
    values: Mapping[str, Sequence[str]] = field(default_factory=dict)
    phrases: Sequence[str] = ()
    slots: Mapping[str, Sequence[str]] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise unknown("method", self.method, METHODS)
        if not isinstance(self.separator, str):
            raise LexiconError(f"The separator must be text, not {quote(self.separator)}.")
        if self.slots and sum(name in VERB_SLOTS for name in self.slots) != 1:
            names = ", ".join(map(quote, self.slots))
            raise LexiconError(f'Exactly one of the slots {names} must be named "verb" or "root".')
        if len(self.slots) > MAX_SLOTS:
            raise LexiconError(f"There are {len(self.slots)} slots, and the limit is {MAX_SLOTS}.")
        if not all(isinstance(text, str) for pair in self.aliases.items() for text in pair):
            raise LexiconError("Aliases must map each other spelling to the text of the word that it means.")

    def extended(
        self,
        *,
        world: Iterable[str] = (),
        measured: Iterable[str] = (),
        values: Lists | None = None,
        phrases: Iterable[str] = (),
        slots: Lists | None = None,
        aliases: Mapping[str, str] | None = None,
    ) -> "Settings":
        """A copy with these added."""
        return replace(
            self,
            world=_union("world", self.world, world),
            measured=_union("measured", self.measured, measured),
            values=_unions("values", self.values, values or {}),
            phrases=_union("phrases", self.phrases, phrases),
            slots=_unions("slots", self.slots, slots or {}),
            aliases={**self.aliases, **(aliases or {})},
        )


def _union(option: str, old: Iterable[str], new: Iterable[str]) -> list[str]:
    if isinstance(new, str):
        raise LexiconError(f"{option} needs a list, not the text {quote(new)}.")
    return list(
        dict.fromkeys([*old, *map(as_text, sorted(new) if isinstance(new, set | frozenset) else new)])
    )


def _unions(option: str, old: Lists, new: Lists) -> dict[str, list[str]]:
    if not isinstance(new, Mapping):
        raise LexiconError(f"{option} must map each name to a list.")
    return {name: _union(option, old.get(name, ()), new.get(name, ())) for name in {**old, **new}}
