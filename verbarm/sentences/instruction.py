"""Learning by instruction (Feldman et al. 1996, §4.1.1): "to open, grab then pull" defines a verb."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from verbarm.errors import InputError
from verbarm.schemas import SCHEMAS
from verbarm.sentences.clauses import Clause, Reading
from verbarm.sentences.grammars import shipped
from verbarm.understanding import Understanding
from verbarm_lexicon.files import Format

FORMAT = Format("verbarm-definitions", 1, "definitions", InputError)
MOST_STEPS = 12  # With every defined word spelt out. More would outlast the time that a run is given.
MOST_WORDS = 500  # Each has its net built when a world opens.


class Definitions(Mapping[str, tuple[Clause, ...]]):
    """Verbs that were learned by instruction, each with its steps. It is never changed in place."""

    def __init__(self, steps: Mapping[str, Sequence[Clause]] | None = None) -> None:
        self._steps = {word: tuple(each) for word, each in (steps or {}).items()}
        if len(self._steps) > MOST_WORDS:
            raise InputError(f"At most {MOST_WORDS} words can be defined.")
        for word in self._steps:
            self._length(word, ())

    def __getitem__(self, word: str) -> tuple[Clause, ...]:
        return self._steps[word]

    def __iter__(self) -> Iterator[str]:
        return iter(self._steps)

    def __len__(self) -> int:
        return len(self._steps)

    def __repr__(self) -> str:
        return f"Definitions({ {word: [step.command for step in steps] for word, steps in self.items()} })"

    def schema_name(self, word: str) -> str:
        """The word itself, unless a shipped schema has that name and other nets may call it."""
        return f"{word}-as-told" if word in SCHEMAS else word

    def including(self, reading: Reading, understanding: Understanding) -> Self:
        """With a new word, or a new meaning for one of these. Words that use that one follow the change."""
        word = reading.defines
        if any(word in slot for slot in understanding.lexicon.words):
            raise InputError(f'"{word}" is a word of the lexicon already. Choose another.')
        senses = shipped(understanding.language, "commands").senses(word)
        if senses and not any(sense.keys() & {"verb", "name"} for sense in senses):
            raise InputError(
                f'"{word}" has another use in sentences, so it cannot be a verb. Choose another.'
            )
        if reading.passed_over:
            raise InputError(f'The arm cannot heed "{reading.passed_over[0]}" in the definition of "{word}".')
        for step in reading.clauses:
            if step.to or step.switch or (step.obj and (not step.obj.it or step.obj.where or step.obj.also)):
                raise InputError(
                    f'The steps of "{word}" may name no object but "it". Name objects when you use it.'
                )
            self.check_use(step, understanding)
        return type(self)({**self, word: [replace(step, obj=None) for step in reading.clauses]})

    def check_use(self, clause: Clause, understanding: Understanding) -> None:
        """Raise InputError unless the clause's words are the lexicon's, or one of these verbs by itself."""
        if clause.verb in self and (clause.modifiers or clause.axis):
            raise InputError(f'"{clause.verb}" was learned by instruction, and takes no direction or manner.')
        if clause.verb and clause.verb not in self:
            understanding.parse(clause.command)
            for slot in understanding.lexicon.words[1:]:  # "Put down" fills a slot, so it cannot go up.
                if len({*slot} & {*clause.command.split()}) > 1:
                    raise InputError(f'The words of "{clause.command}" contradict each other.')

    def depth(self, word: str) -> int:
        """How many definitions deep a word is."""
        return 1 + max(self.depth(step.verb) for step in self[word]) if word in self else 0

    def save(self, path: str | PathLike[str]) -> None:
        """Write them as JSON, atomically."""
        words = (
            {
                "word": word,
                "steps": [{"verb": s.verb, "modifiers": s.modifiers, "axis": s.axis} for s in steps],
            }
            for word, steps in self.items()
        )
        FORMAT.write(Path(path), {}, {"words": words})

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a file that `save` wrote."""

        def step(record: Mapping[str, Any]) -> Clause:
            return Clause(str(record["verb"]), tuple(map(str, record["modifiers"])), str(record["axis"]))

        return FORMAT.read(
            Path(path),
            lambda file: cls({str(row["word"]): [*map(step, row["steps"])] for row in file["words"]}),
        )

    def _length(self, word: str, within: tuple[str, ...]) -> int:
        """The steps that a word comes to."""
        if word in within:
            raise InputError(f"A word cannot be defined by itself: {' uses '.join((*within, word))}.")
        if word not in self:
            return 1
        length = 0
        for step in self[word]:
            length += self._length(step.verb, (*within, word))
            if length > MOST_STEPS:
                break
        if not 0 < length <= MOST_STEPS or len(within) > MOST_STEPS:
            raise InputError(f'"{word}" must come to between 1 and {MOST_STEPS} steps.')
        return length
