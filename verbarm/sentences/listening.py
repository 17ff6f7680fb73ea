"""What a world needs to take sentences: the grammar, the lexicon and the words defined so far."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from verbarm.describing import described
from verbarm.episode import Episode
from verbarm.errors import InputError
from verbarm.schemas import Schemas
from verbarm.sentences.clauses import Clause, Reading, Reference
from verbarm.sentences.composing import Composer, with_defined
from verbarm.sentences.grammars import has_grammar
from verbarm.sentences.instruction import Definitions
from verbarm.sentences.places import delivered
from verbarm.sentences.planning import Planner
from verbarm.sentences.reading import readings
from verbarm.sentences.referring import imagined
from verbarm.understanding import K, Understanding
from verbarm_sim.objects import SceneObject, kinds, make
from verbarm_sim.scene import TABLE, Solid


class Listener:
    """Reads sentences, and learns from those that are instructions."""

    def __init__(
        self, understanding: Understanding, schemas: Schemas, definitions: Definitions | None
    ) -> None:
        self._understanding, self._given = understanding, schemas
        self._adopt(definitions or Definitions())

    def read(self, sentence: str, names: Iterable[str]) -> list[Reading]:
        """The likely readings, best first, where the objects have these names."""
        words = self._understanding
        if not has_grammar(words.language):
            words.parse(sentence)  # Only bare commands are known, and the lexicon says why this is none.
        return readings(sentence, words.language, words.lexicon.words[0], self.definitions, names)

    def learn(self, reading: Reading) -> None:
        """Take in a definition."""
        if not reading.defines:
            raise InputError("That is a command, and defines no word.")
        self._adopt(self.definitions.including(reading, self._understanding))

    def check(self, sentences: Sequence[str], names: Sequence[str]) -> None:
        """Read each in turn, and learn nothing for good."""
        trial = copy(self)
        for sentence in sentences:
            reading = trial.read(sentence, names)[0]
            if reading.defines:
                trial.learn(reading)

    def judge(self, episode: Episode) -> str | None:
        """The defined word that an episode carried out. It fails unless every step had its effect."""
        for word in self.definitions:
            if self.definitions.schema_name(word) == episode.goal["schema"]:
                composer = Composer(word, self.definitions, self._understanding, self.schemas)
                episode.failure = episode.failure or composer.shortfall(episode.trace, episode.recording)
                return word
        return None

    def judge_delivery(self, episode: Episode, clause: Clause) -> None:
        """The arm puts a thing wherever there is room, so what was to go in may end on, or the reverse."""
        if episode.destination is not None and clause.to and clause.to.rel in ("on", "in"):
            episode.aimed = clause.to.rel
            if (
                episode.succeeded
                and (found := delivered(episode.recording, episode.destination)) != episode.aimed
            ):
                place = episode.recording.scene.objects[episode.destination].name
                episode.failure, episode.label = f"it ended {found} the {place}, not {episode.aimed} it", None

    def object_for(
        self, clauses: Sequence[Clause], candidates: Mapping[K, Solid], rng: np.random.Generator
    ) -> K:
        """One that suits the verbs, where the sentence names none."""
        first, *rest = self._commands(clauses)
        return self._understanding.object_for(first, candidates, rng, rest)

    def needs_a_scene(self, reading: Reading) -> bool:
        """Whether it speaks of more than one object."""
        things = _references(reading)
        kinds_, colours = (
            {getattr(each, name) for each in things} - {"", "thing"} for name in ("kind", "colour")
        )
        several = any(each.rel or each.other or each.several or each.also for each in things)
        return len(kinds_) > 1 or len(colours) > 1 or several

    def to_stage(self, reading: Reading, given: SceneObject | None, rng: np.random.Generator) -> SceneObject:
        """The one object for a bare table: as given, as described, or one that suits the verb."""
        things = _references(reading)
        if given:
            colours = [each.colour for each in things if each.colour]
            lamp = given.lamp or any(each.kind == "light" for each in things)
            return described(replace(given, colour=given.colour or next(iter(colours), None), lamp=lamp))
        if things:
            return described(imagined(things[0]))
        if not self._commands(reading.clauses):  # "Turn it on."
            return imagined(Reference("light"))
        candidates = {kind: make(SceneObject(kind), rng) for kind in kinds()}
        return SceneObject(self.object_for(reading.clauses, candidates, rng))

    def _commands(self, clauses: Sequence[Clause]) -> list[str]:
        """The lexicon's words for each step, with defined verbs spelt out."""
        known = self.definitions
        parts = (self._commands(known[c.verb]) if c.verb in known else [c.command] for c in clauses if c.verb)
        return [command for each in parts for command in each]

    def _adopt(self, definitions: Definitions) -> None:
        self.schemas = with_defined(self._given, definitions, self._understanding)
        self.definitions = definitions
        self.planner = Planner(self._understanding, definitions, self.schemas)


def _references(reading: Reading) -> list[Reference]:
    """Every description of an object in it, other than "it" and the table."""
    return [each for each in reading.references if (each.part or not each.it) and each.kind != TABLE.kind]
