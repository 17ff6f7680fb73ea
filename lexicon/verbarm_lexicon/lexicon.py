"""The lexicon: what callers label, obey, inspect, teach and save with."""

import os
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from . import storage
from .corpus import Example
from .errors import LexiconError, quote, unknown
from .explaining import Explanation, choice
from .features import Discrete, Examples, FStruct, spelt
from .history import History
from .labelling import Labeller
from .modifiers import Coding, borne_out, codings
from .obeying import Command, Goal, encode_world
from .senses import Sense
from .settings import Lists
from .slots import blocks
from .thesis.labelling import ThesisLabeller
from .thesis.using import obey_multislot
from .words import EMPTY, Fillers, Vocabulary

DESCRIPTION_WIDTH = 100  # Characters.


class Lexicon:
    """Word senses in slots, made by `learn` or `Lexicon.load`. The verb's slot is always listed first.

    Attributes:
        slots: Each has a `name`, its `senses` and its `fillers`.
        words: The words of each slot, without the empty filler.
        labels: How often each label was heard in training, by its fillers.
        examples: The (f-struct, label) pairs that it has learned from, in order.
        settings: The options that `learn` was given, such as `method`, `parameters` and `aliases`.
        metadata: The caller's own notes, saved with the lexicon. Anything that JSON can hold.
    """

    def __init__(self, contents: storage.Contents, metadata: Mapping[str, Any] | None = None) -> None:
        self._contents = contents
        self.settings, self.examples, self.features, self._layout, slots = contents
        self.slots = tuple(slots)
        self.metadata = dict(metadata or {})
        self.words = tuple(tuple(word for word in slot.fillers if word != EMPTY) for slot in slots)
        self._vocabulary = Vocabulary(self.words, self.settings.aliases)
        self._fillers = [self._layout.fillers[label] for label in self.examples.labels]
        labels: Counter[Fillers] = Counter()
        for fillers, count in zip(self._fillers, self.examples.counts.tolist(), strict=True):
            labels[fillers] += int(count)
        self.labels = dict(sorted(labels.items()))
        self._codings: dict[tuple[str, int, str], list[Coding]] = {}

    def label(self, fstruct: FStruct, *, forced: bool = False) -> str | None:
        """The likeliest label for a whole or partial f-struct. None if no word fits, unless `forced`."""
        return self.label_all([fstruct], forced=forced)[0]

    def label_all(self, fstructs: Iterable[FStruct], *, forced: bool = False) -> list[str | None]:
        """The label of each f-struct. Much faster than calling `label` on each."""
        every, labels = list(fstructs), []
        for block in blocks(len(every)):
            rows = self.features.encode(every[block])
            fits = [True] * len(rows) if forced else self._labeller.fits(rows).tolist()
            best = self._labeller.best(rows)
            labels += [self.spell(fillers) if fit else None for fillers, fit in zip(best, fits, strict=True)]
        return labels

    def rank(self, fstruct: FStruct, top: int | None = None) -> list[tuple[str, float]]:
        """Labels with their probabilities, likeliest first, supposing that some word fits."""
        ranked = self._labeller.rank(self.features.encode([fstruct])[0])
        return [(self.spell(fillers), probability) for fillers, probability in ranked[:top]]

    def explain(self, fstruct: FStruct) -> Explanation:
        """Which sense won each slot, and which features decided it. Print the result to read it."""
        rows, labeller = self.features.encode([fstruct]), self._labeller
        parts = self.slots, labeller.best(rows)[0], labeller.posteriors(rows), labeller.bases(rows[0])
        choices = [
            choice(slot, word, float(posteriors[0, slot.fillers.index(word)]), basis, self.features)
            for slot, word, posteriors, basis in zip(*parts, strict=True)
            if basis
        ]
        return Explanation(dict(fstruct), self.label(fstruct), choices)

    def familiar(self, fstruct: FStruct) -> dict[str, Any]:
        """The f-struct without the features and values that this lexicon does not know, and would refuse."""
        known = self.features.by_name
        return {
            name: value
            for name, value in fstruct.items()
            if (f := known.get(spelt(name, known)))
            and (not isinstance(f, Discrete) or spelt(value, f.values) in f.values)
        }

    def obey(
        self, command: str, world: FStruct | None = None, *, allow: Callable[[Goal], bool] | None = None
    ) -> Goal:
        """A goal of motor features that is typical of the command, unmistakable, and suits `world`.

        `allow` rules out goals that the body cannot attempt. It is offered a modest number, best
        first; if it refuses them all, the best is returned anyway. The thesis's method has only one.
        """
        if self.settings.method == "thesis":
            row = encode_world(world or {}, self.features)
            return obey_multislot(
                self.parse(command), row, self.slots, self.features, self.settings.parameters
            )
        return self._command(command).obey(world or {}, allow)

    def imposed(self, command: str) -> dict[str, tuple[str, str]]:
        """The feature and value that each of the command's modifiers asks for, if it asks for any."""
        if self.settings.method == "thesis":
            return {}
        fillers, imposed = self.parse(command), self._command(command).imposed
        return {fillers[slot]: (coding.feature, coding.value) for slot, coding in imposed.items()}

    def fit(self, command: str, world: FStruct) -> float:
        """log P(world state | command): higher for an object that suits the command better."""
        return self._command(command).fit(world)

    def parse(self, command: str) -> Fillers:
        """The command's word for each slot, or "". Case, punctuation, spacing and order do not matter."""
        return self._vocabulary.parse(command)

    def spell(self, fillers: Sequence[str]) -> str:
        """The label that `parse` would turn into these fillers, with its words in the order spoken."""
        by_name = dict(zip(self._layout.names, fillers, strict=True))
        return self.settings.separator.join(by_name[name] for name in self._layout.spoken if by_name[name])

    def senses(self, word: str) -> list[Sense]:
        """The senses of a word, commonest first."""
        word = self._vocabulary.find(word)
        return [sense for slot in self.slots for sense in slot.senses_of(word)]

    def history(self, word: str, slot: str | None = None) -> History:
        """The merges of a word, in the named slot or else the first that has it. Print it for the log."""
        from .training import history

        if slot is not None and slot not in self._layout.names:
            raise unknown("slot", slot, self._layout.names)
        word = word and self._vocabulary.find(word)
        for i, each in enumerate(self.slots):
            if word in each.fillers and slot in (None, each.name):
                return history(self._contents, self._heard, i, word)
        raise LexiconError(
            f"{quote(word)} has no senses in {f'the slot {quote(slot)}' if slot else 'any slot'}."
        )

    def updated(
        self,
        examples: Iterable[Example],
        *,
        world: Iterable[str] = (),
        measured: Iterable[str] = (),
        values: Lists | None = None,
        phrases: Iterable[str] = (),
        slots: Lists | None = None,
        aliases: Mapping[str, str] | None = None,
    ) -> "Lexicon":
        """A copy that has also heard these examples, whose words, features and values may be new.

        The options add to those that `learn` was given.

        >>> from verbarm_lexicon import learn
        >>> learn([({"schema": "slide"}, "push")]).updated([({"schema": "wave"}, "wave")]).obey("wave")
        {'schema': 'wave'}
        """
        from .training import train

        corpus = self.examples.extended(examples)
        settings = self.settings.extended(
            world=world, measured=measured, values=values, phrases=phrases, slots=slots, aliases=aliases
        )
        declared = {name: column for name, column in corpus.columns.items() if name in settings.values}
        heard = {
            name: [v for v in dict.fromkeys(column) if v is not None] for name, column in declared.items()
        }
        return Lexicon(train(corpus, settings.extended(values=heard)), deepcopy(self.metadata))

    def describe(self) -> str:
        """Every sense with its example count and its prototype, as plain text."""
        lines = []
        for slot in self.slots:
            lines += ["", "Verbs" if slot.name == "verb" else slot.name.capitalize()]
            for filler in slot.fillers:
                lines.append(f"  {filler or '(no word)'}")
                lines += map(_describe, slot.senses_of(filler))
        return "\n".join(lines[1:])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the lexicon as JSON. A reader sees the old file or the new one, never a part."""
        storage.write(Path(path), self._contents, self.metadata)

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

    @cached_property
    def _heard(self) -> Examples:
        rows = self.features.encode_columns(self.examples.columns, len(self.examples.records))
        return Examples(rows, self.examples.counts)

    @cached_property
    def _labeller(self) -> Labeller | ThesisLabeller:
        if self.settings.method == "thesis":
            return ThesisLabeller(self.features, self.slots, self.settings.parameters)
        return Labeller(self.features, self.slots, self.labels, self._heard, self.settings.anchor)

    def _command(self, command: str) -> Command:
        fillers = self.parse(command)
        coded = {i: self._coded(fillers[0], i, word) for i, word in enumerate(fillers) if i and word}
        return Command(fillers, self.features, self.slots, self.labels, coded)

    def _coded(self, verb: str, slot: int, word: str) -> list[Coding]:
        if (verb, slot, word) not in self._codings:
            verbs = [fillers[0] for fillers in self._fillers]
            said = np.array([fillers[slot] == word for fillers in self._fillers])
            found = codings(self._heard, verbs, said, self.features, self.settings.anchor)
            together = self._heard[said & (np.array(verbs) == verb)]
            self._codings[verb, slot, word] = borne_out(found, together, self.features)
        return self._codings[verb, slot, word]


def _describe(sense: Sense) -> str:
    glue = "\N{NO-BREAK SPACE}"  # Keeps a feature and its probability on one line.
    peaks = [f"{name}={sense.distributions[name]}".replace(" ", glue) for name in sense.prototype]
    heading = f"{sense.count:8} {'example: ' if sense.count == 1 else 'examples:'} "
    text = ", ".join(peaks) or "no peaked feature"
    wrapped = textwrap.fill(
        text, DESCRIPTION_WIDTH, initial_indent=heading, subsequent_indent=" " * len(heading)
    )
    return wrapped.replace(glue, " ")
