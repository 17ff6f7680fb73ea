"""A language's words, defined over what a watcher notices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import verbarm_assets
from verbarm.errors import choose
from verbarm.informant.watching import Impression, watch
from verbarm_sim.recording import Recording


def languages() -> list[str]:
    """The languages that have an informant."""
    return sorted(path.stem for path in (verbarm_assets.FOLDER / "vocabularies").glob("*.toml"))


@dataclass(frozen=True)
class Usage:
    """One use of a verb. `docs/informant.md` explains the fields."""

    word: str
    applies: Sequence[Sequence[str]]
    said: Sequence[str] = ()
    implies: Sequence[str] = ()
    takes: Sequence[str] = ()
    things: Sequence[Mapping[str, Any]] = field(default=())


@dataclass(frozen=True)
class Verdict:
    """What the informant makes of one recording."""

    label: str | None  # What it would say, or None if no word fits.
    accepted: frozenset[str]  # Every label that is true of the action.


class Informant:
    """A model speaker of one language. Its labels are model-labelled, never a person's."""

    def __init__(self, language: str = "english") -> None:
        self.language = choose("language", language, languages())
        table = verbarm_assets.table(f"vocabularies/{self.language}")
        self.usages = [Usage(**usage) for usage in table["verbs"]]
        self.directions: Mapping[str, str] = table["directions"]
        self._notions: Mapping[str, Mapping[str, Any]] = table["notions"]

    @property
    def verbs(self) -> list[str]:
        """Its verbs, in alphabetical order."""
        return sorted({usage.word for usage in self.usages})

    def judge(self, recording: Recording) -> Verdict:
        """Which words apply to the recording, and which of them a speaker would use."""
        seen = watch(recording)
        true = [usage for usage in self.usages if any(self._all(each, seen) for each in usage.applies)]
        direction = self.directions[seen.way]
        accepted = frozenset(label for usage in true for label in (usage.word, f"{usage.word} {direction}"))
        usage = next((usage for usage in true if self._all(usage.said, seen)), true[0] if true else None)
        if usage is None:
            return Verdict(None, accepted)
        return Verdict(usage.word if seen.way in usage.implies else f"{usage.word} {direction}", accepted)

    def _all(self, notions: Sequence[str], seen: Impression) -> bool:
        return all(
            self._holds(name.removeprefix("not "), seen) != name.startswith("not ") for name in notions
        )

    def _holds(self, notion: str, seen: Impression) -> bool:
        return all(_within(getattr(seen, name), wanted) for name, wanted in self._notions[notion].items())


def _within(value: Any, wanted: Any) -> bool:
    if isinstance(value, float):
        return bool(wanted[0] <= value < wanted[1])
    return bool(value in wanted if isinstance(value, str) else value == wanted)
