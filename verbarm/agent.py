"""The agent: a body that obeys through a learned lexicon."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

from verbarm.episode import Episode
from verbarm.informant import Informant, languages
from verbarm.learning import shipped_path
from verbarm.own_schemas import Own, with_own
from verbarm.performing import Conditions
from verbarm.session import Session, Thing
from verbarm.sets.sampling import generator_for
from verbarm.understanding import Understanding
from verbarm_lexicon import Lexicon


class Agent:
    """An arm that knows a language's verbs. `schemas` are the user's own, or files of them.

    >>> episode = Agent().do("shove left", obj="box", seed=3)
    >>> episode.succeeded, episode.features["dir"]
    (True, 'left')
    """

    def __init__(
        self,
        language: str | None = None,
        *,
        lexicon: Lexicon | str | PathLike[str] | None = None,
        schemas: Own = (),
    ) -> None:
        if not isinstance(lexicon, Lexicon):
            lexicon = Lexicon.load(shipped_path(language or "english") if lexicon is None else Path(lexicon))
        self.lexicon = lexicon
        self.language = str(language or lexicon.metadata.get("language", "english")).strip().casefold()
        self.conditions = Conditions(with_own(schemas))
        self.understanding = Understanding(lexicon, self.language, self.conditions.schemas)
        self._informant = Informant(self.language) if self.language in languages() else None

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
        return Session(self.understanding, self._informant, loaded, rng, conditions, gui=gui)

    def do(self, command: str, obj: Thing | None = None, *, seed: int = 0) -> Episode:
        """Obey a command. Without `obj`, the object is one of the sort that the words were learned with."""
        with self.open(seed=seed) as world:
            return world.do(command, obj)

    def perform(self, goal: Mapping[str, object], obj: Thing | None = None, *, seed: int = 0) -> Episode:
        """Carry out a goal f-struct, such as `{"schema": "lift", "accel": "low"}`, with no words involved."""
        with self.open(seed=seed) as world:
            return world.perform(goal, obj)
