"""Several commands in one world."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from verbarm import display
from verbarm.describing import Thing
from verbarm.episode import Episode, save_movie
from verbarm.errors import InputError
from verbarm.informant import Informant
from verbarm.linking.features import WORLD, checked, world_state
from verbarm.performing import Conditions
from verbarm.schemas import objection, schema_of, values_with
from verbarm.tabletop import Tabletop
from verbarm.understanding import Understanding
from verbarm_sim.scene import Scene, Solid
from verbarm_sim.window import NoWindow, Window

if TYPE_CHECKING:
    from verbarm.sentences.clauses import Clause
    from verbarm.sentences.instruction import Definitions
    from verbarm.sentences.listening import Listener


class Session:
    """A world that stays as each command leaves it. `Agent.open` makes one.

    With a scene, `obj` and `on` are the names of its objects. Without one, the first command's `obj`
    describes an object, which is staged for that command. Where `obj` is left out it is the last one used,
    or at first one that suits the command. In a sentence, `obj` is what "it" means.
    """

    def __init__(
        self,
        understanding: Understanding,
        informant: Informant | None,
        scene: Scene | None,
        rng: np.random.Generator,
        conditions: Conditions,
        *,
        gui: bool = False,
        definitions: "Definitions | None" = None,
    ) -> None:
        self._understanding, self._informant = understanding, informant
        self._definitions, self._given = definitions, conditions.schemas
        self.schemas = dict(
            self._listener.schemas if definitions else self._given
        )  # Instructions add to them.
        try:
            self._window = Window() if gui else None
        except NoWindow as error:
            raise InputError(f"{error} Without --gui, --video FILE films the same action.") from None
        watcher = self._window.watch if self._window else conditions.watcher
        self._table = Tabletop(rng, replace(conditions, schemas=self.schemas, watcher=watcher))
        self.episodes = self._table.episodes
        if scene:
            self._table.set(scene)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the world. The episodes can still be read and filmed."""
        self._table.close()
        if self._window:
            self._window.close()

    @property
    def objects(self) -> list[str]:
        """The names of the objects in the world."""
        return self._table.names

    def destination(self, on: str | None) -> int | None:
        """The place in `objects` of what `on` names, or None for the table."""
        return self._table.destination(on)

    @property
    def definitions(self) -> "Definitions":
        """The verbs learned by instruction, here or by the agent. `save(path)` keeps them."""
        return self._listener.definitions

    def do(
        self, command: str, obj: Thing | None = None, *, on: str | None = None, then: Sequence[str] = ()
    ) -> Episode:
        """Obey a verb or a sentence. `on` names the object on or in which something is to be put down.

        `then` are commands that will follow, which an object that has to be chosen should suit too.
        A sentence with several steps gives the last one's episode, or that of the first to fail.
        """
        if not self._is_plain(command) and (word := self._listener.read(command, self.objects)[0].defines):
            raise InputError(
                f'That defines "{word}", so it has no episode. Give it to `obey` or `Agent.instruct`.'
            )
        return self.obey(command, obj, on=on, then=then)[-1]

    def obey(
        self, command: str, obj: Thing | None = None, *, on: str | None = None, then: Sequence[str] = ()
    ) -> list[Episode]:
        """As `do`, with every step's episode. An instruction, as in "to open, grab then pull", has none."""
        self._table.require_open()
        if not self._is_plain(command):
            from verbarm.sentences.obeying import obey

            episodes = obey(command, obj, on, self._listener, self._table, self._put_clause_into_words)
            self.schemas |= self._listener.schemas
            return episodes
        words, then = self._understanding, [each for each in then if self._is_plain(each)]
        episode = self._table.act(
            lambda solid, contact: words.goal_for(command, solid, contact=contact),
            lambda candidates: words.object_for(command, candidates, self._table.rng, then),
            obj,
            self.destination(on),
            any_posture=True,
        )
        self._put_into_words(episode, words.parse(command))
        return [episode]

    def check(self, commands: Sequence[str]) -> None:
        """Raise InputError unless each is understood, with the words that those before it define."""
        if sentences := [each for each in commands if not self._is_plain(each)]:
            self._listener.check(sentences, self.objects)

    def perform(
        self, goal: Mapping[str, object], obj: Thing | None = None, *, on: str | None = None
    ) -> Episode:
        """Carry out a goal f-struct, with no words involved."""
        if not isinstance(goal, Mapping):
            raise InputError(f'A goal is a mapping such as {{"schema": "lift"}}, not {goal!r:.60}.')
        fstruct = checked(goal, values_with(self.schemas))
        schema = schema_of(fstruct, self.schemas)
        looks = {name: fstruct[name] for name in WORLD if name in fstruct and name != "contact"}

        def misfit(solid: Solid) -> tuple[bool, bool]:
            return not looks.items() <= world_state(solid).items(), bool(objection(schema, fstruct, solid))

        episode = self._table.act(
            lambda *_: fstruct,
            lambda solids: min(solids, key=lambda key: misfit(solids[key])),
            obj,
            self.destination(on),
        )
        self._put_into_words(episode, ())
        return episode

    def save_movie(self, path: str | PathLike[str], **options: Any) -> Path:
        """Film everything so far as one movie. `docs/movies.md` lists the options."""
        if not self.episodes:
            raise InputError("There is nothing to film: no command has been given.")
        return save_movie(self.episodes, Path(path), **options)

    def _repr_html_(self) -> str:
        rows = [(each.target, each.goal, display.outcome(each.failure), each.label) for each in self.episodes]
        objects = display.facts({"objects": ", ".join(self.objects) or "none yet"})
        if not rows:
            return objects
        return (
            display.filmed(self.save_movie)
            + objects
            + display.table(("Object", "Goal", "Result", "Label"), rows)
        )

    @cached_property
    def _listener(self) -> "Listener":
        """Made only for a sentence, so that a bare verb loads no grammar."""
        from verbarm.sentences.listening import Listener

        return Listener(self._understanding, self._given, self._definitions)

    def _is_plain(self, command: str) -> bool:
        """Whether the lexicon takes the command by itself."""
        if not isinstance(command, str):
            raise InputError(f'A command is text such as "push", not {command!r:.60}. `perform` takes goals.')
        with suppress(InputError):
            return bool(self._understanding.parse(command))
        return False

    def _put_clause_into_words(self, episode: Episode, clause: "Clause") -> None:
        if clause.verb in self._listener.definitions:
            self._put_into_words(episode, (clause.verb,))
        else:
            self._put_into_words(episode, self._understanding.parse(clause.command) if clause.verb else ())

    def _put_into_words(self, episode: Episode, asked: tuple[str, ...]) -> None:
        """Label a success. A failure goes by the words that asked for it, or else by those for its goal."""
        words = self._understanding
        episode.language = words.language
        if not episode.goal:  # Nothing had to be done.
            return
        episode.informant_label = self._informant.judge(episode.recording).label if self._informant else None
        if episode.goal["schema"] not in self._given and (word := self._listener.judge(episode)):
            episode.label, episode.words = word if episode.succeeded else None, (word,)
            return
        episode.label = words.label(episode.features) if episode.succeeded else None
        if episode.succeeded and any(asked[1:]):
            episode.passed_over += words.passed_over(words.lexicon.spell(asked), episode.features)
        label = episode.label or (None if asked else words.label(episode.goal))
        episode.words = words.parse(label) if label else asked
