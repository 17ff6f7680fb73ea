"""The lexicon: what callers label, obey, inspect and save with."""

import os
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from . import storage
from .features import Features, FStruct
from .obeying import Command, Goal
from .senses import Sense
from .slots import Slot
from .words import EMPTY, Fillers, Vocabulary

DESCRIPTION_WIDTH = 100  # Characters.


class Lexicon:
    """Word senses in slots, made by `learn` or `Lexicon.load`.

    Attributes:
        words: The words of each slot, verbs first, without the empty filler.
        labels: How often each label was heard in training, by its fillers.
        metadata: The caller's own notes, saved with the lexicon. Anything that JSON can hold.
    """

    def __init__(
        self,
        features: Features,
        slots: Sequence[Slot],
        labels: Mapping[Fillers, int],
        metadata: Mapping[str, Any] | None = None,
    ) -> None:
        self.features = features
        self.slots = tuple(slots)
        self.labels = dict(sorted(labels.items()))
        self.metadata = dict(metadata or {})
        self.words = tuple(tuple(word for word in slot.fillers if word != EMPTY) for slot in slots)
        self._vocabulary = Vocabulary(self.words)

    def label(self, fstruct: FStruct) -> str:
        """The likeliest label for an f-struct, which may be partial."""
        return self.label_all([fstruct])[0]

    def label_all(self, fstructs: Iterable[FStruct]) -> list[str]:
        """The label of each f-struct. Much faster than calling `label` on each."""
        rows = self.features.encode(list(fstructs))
        winners = [[slot.fillers[i] for i in slot.posteriors(rows).argmax(axis=1)] for slot in self.slots]
        return [" ".join(filter(None, fillers)) for fillers in zip(*winners, strict=True)]

    def obey(
        self, command: str, world: FStruct | None = None, *, allow: Callable[[Goal], bool] | None = None
    ) -> Goal:
        """A goal of motor features that is typical of the command, unmistakable, and suits `world`.

        `allow` rules out goals that the body cannot attempt. It is offered a modest number, best
        first; if it refuses them all, the best is returned anyway.
        """
        return self._command(command).obey(world or {}, allow)

    def fit(self, command: str, world: FStruct) -> float:
        """log P(world state | command): higher for an object that suits the command better."""
        return self._command(command).fit(world)

    def parse(self, command: str) -> Fillers:
        """The command's word for each slot, or "". Case, punctuation, spacing and order do not matter."""
        return self._vocabulary.parse(command)

    def senses(self, word: str) -> list[Sense]:
        """The senses of a word, commonest first."""
        word = self._vocabulary.find(word)
        return [sense for slot in self.slots for sense in slot.senses_of(word)]

    def describe(self) -> str:
        """Every sense with its example count and its prototype, as plain text."""
        lines = []
        for number, slot in enumerate(self.slots, start=1):
            lines += ["", "Verbs" if number == 1 else f"Slot {number}"]
            for filler in slot.fillers:
                lines.append(f"  {filler or '(no word)'}")
                lines += map(_describe, slot.senses_of(filler))
        return "\n".join(lines[1:])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the lexicon as JSON. A reader sees the old file or the new one, never a part."""
        storage.write(Path(path), storage.Contents(self.features, self.slots, self.labels, self.metadata))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Lexicon":
        """Read a file that `save` wrote."""
        return cls(*storage.read(Path(path)))

    def __repr__(self) -> str:
        senses = sum(len(slot.senses) for slot in self.slots)
        return f"<Lexicon of {sum(map(len, self.words))} words and {senses} senses>"

    def _repr_html_(self) -> str:
        from .display import html

        return html(self)

    def _command(self, command: str) -> Command:
        return Command(self.parse(command), self.features, self.slots, self.labels)


def _describe(sense: Sense) -> str:
    glue = "\N{NO-BREAK SPACE}"  # Keeps a feature and its probability on one line.
    peaks = [f"{name}={sense.distributions[name]}".replace(" ", glue) for name in sense.prototype]
    heading = f"{sense.count:8} {'example: ' if sense.count == 1 else 'examples:'} "
    text = ", ".join(peaks) or "no peaked feature"
    wrapped = textwrap.fill(
        text, DESCRIPTION_WIDTH, initial_indent=heading, subsequent_indent=" " * len(heading)
    )
    return wrapped.replace(glue, " ")
