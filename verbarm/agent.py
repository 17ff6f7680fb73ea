"""The agent: a body that obeys through a learned lexicon."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from verbarm.describing import Thing
from verbarm.episode import Episode
from verbarm.informant import Informant, languages, names_a_file
from verbarm.learning import shipped_path
from verbarm.own_schemas import Own, with_own
from verbarm.performing import Conditions
from verbarm.session import Session
from verbarm.sets.sampling import generator_for
from verbarm.teaching import Demonstration, taught
from verbarm.understanding import Understanding
from verbarm_lexicon import Lexicon

if TYPE_CHECKING:
    from verbarm.sentences.instruction import Definitions


class Agent:
    """An arm that knows a language's verbs. `schemas` are the user's own, or files of them.

    `language` is a shipped one, or a vocabulary file that goes with a `lexicon` learned from its labels.
    `engine="neural"` runs its nets and word senses as units, of which those named in `silenced` never fire.

    >>> episode = Agent().do("shove left", obj="box", seed=3)
    >>> episode.succeeded, episode.features["dir"]
    (True, 'left')
    """

    def __init__(
        self,
        language: str | PathLike[str] | None = None,
        *,
        lexicon: Lexicon | str | PathLike[str] | None = None,
        schemas: Own = (),
        definitions: "Definitions | str | PathLike[str] | None" = None,
        engine: str = "petri",
        silenced: Iterable[str] = (),
    ) -> None:
        if not isinstance(lexicon, Lexicon):
            lexicon = Lexicon.load(shipped_path(language or "english") if lexicon is None else Path(lexicon))
        if engine == "neural":
            from verbarm.neural.words import TriangleLexicon

            lexicon = TriangleLexicon(lexicon)
        self.lexicon = lexicon
        name = str(language or lexicon.metadata.get("language", "english")).strip().casefold()
        known = name in languages() or (language and names_a_file(language))
        self._informant = Informant(language or name) if known else None
        self.language = self._informant.language if self._informant else name
        units = (silenced,) if isinstance(silenced, str) else tuple(silenced)
        self.conditions = Conditions(with_own(schemas), engine=engine, silenced=units)
        self.understanding = Understanding(lexicon, self.language, self.conditions.schemas)
        if isinstance(definitions, str | PathLike):
            from verbarm.sentences.instruction import Definitions

            definitions = Definitions.load(definitions)
        self.definitions = definitions  # Verbs learned by instruction, if there are any.

    def open(
        self,
        scene: str | PathLike[str] | None = None,
        *,
        seed: int = 0,
        noise: float | None = None,
        gui: bool = False,
    ) -> Session:
        """A world for several commands: a shipped scene such as "blocks", a scene file, or a bare table.

        `noise`, in metres, replaces the scene's error of perception. `gui` shows it in a live window.
        """
        rng, loaded = generator_for(seed), None
        conditions = replace(self.conditions, noise=noise or 0.0)
        if scene is not None:
            from verbarm.scenes import load_scene

            loaded = load_scene(scene if isinstance(scene, str) else Path(scene), rng)
            loaded = loaded if noise is None else replace(loaded, noise=noise)
        return Session(
            self.understanding,
            self._informant,
            loaded,
            rng,
            conditions,
            gui=gui,
            definitions=self.definitions,
        )

    def do(self, command: str, obj: Thing | None = None, *, seed: int = 0) -> Episode:
        """Obey a verb or a sentence. Without `obj`, the object is one that the words describe or suit."""
        with self.open(seed=seed) as world:
            return world.do(command, obj)

    def perform(self, goal: Mapping[str, object], obj: Thing | None = None, *, seed: int = 0) -> Episode:
        """Carry out a goal f-struct, such as `{"schema": "lift", "accel": "low"}`, with no words involved."""
        with self.open(seed=seed) as world:
            return world.perform(goal, obj)

    def instruct(self, definition: str) -> Self:
        """A copy that also knows a verb made of others, as in "to open, grab then pull"."""
        from verbarm.sentences.listening import Listener

        pupil, listener = copy(self), Listener(self.understanding, self.conditions.schemas, self.definitions)
        listener.learn(listener.read(definition, ())[0])
        pupil.definitions = listener.definitions
        return pupil

    def teach(self, word: str, episodes: Iterable[Demonstration]) -> Self:
        """An agent that has also heard this word for these episodes, or scenarios. This one is unchanged.

        >>> agent, goal = Agent(), {"schema": "lift", "accel": "med", "aspect": "iterated"}
        >>> pupil = agent.teach("hitch", [agent.perform(goal, "cube", seed=seed) for seed in range(3)])
        >>> pupil.do("hitch", "ball").features["aspect"]
        'iterated'
        """
        pupil = copy(self)
        pupil.lexicon = taught(self.lexicon, word, episodes)
        pupil.understanding = Understanding(pupil.lexicon, self.language, self.conditions.schemas)
        return pupil
