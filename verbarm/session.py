"""Several commands in one world."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from verbarm import display
from verbarm.describing import described
from verbarm.episode import Episode, save_movie
from verbarm.errors import InputError, choose
from verbarm.informant import Informant
from verbarm.linking.features import VALUES, WORLD, FStruct, checked, world_state
from verbarm.performing import Conditions, Performer, begin, out_of_reach
from verbarm.schemas import objection, schema_of, values_with
from verbarm.staging import stage
from verbarm.suiting import unstaged
from verbarm.understanding import Understanding
from verbarm_sim.objects import SceneObject, kinds, make
from verbarm_sim.scene import Scene, Solid
from verbarm_sim.window import NoWindow, Window
from verbarm_xschemas import Net, parts

if TYPE_CHECKING:
    from verbarm.sentences.instruction import Definitions
    from verbarm.sentences.listening import Listener
    from verbarm.sentences.planning import Action

SHARED_SCENE = "blocks"  # Where a sentence about several objects is obeyed, if no scene was opened.

Thing = str | PathLike[str] | SceneObject
Chooser = Callable[[Mapping[Any, Solid]], Any]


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
        self.episodes: list[Episode] = []
        self._understanding, self._informant, self._rng = understanding, informant, rng
        self._definitions, self._given = definitions, conditions.schemas
        self.schemas = dict(conditions.schemas)  # An instruction adds to them.
        conditions = replace(conditions, schemas=self.schemas)
        if definitions:
            self.schemas |= self._listener.schemas
        try:
            self._window = Window() if gui else None
        except NoWindow as error:
            raise InputError(f"{error} Without --gui, --video FILE films the same action.") from None
        self._conditions = replace(conditions, watcher=self._window.watch) if self._window else conditions
        self._performer: Performer | None = None
        self._staged: Thing | None = None  # How the first command described its object, if there is no scene.
        self._closed = False
        if scene:
            self._set(scene)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the world. The episodes can still be read and filmed."""
        self._closed = True
        if self._performer:
            self._performer.close()
        if self._window:
            self._window.close()

    @property
    def objects(self) -> list[str]:
        """The names of the objects in the world."""
        return [solid.name for solid in self._performer.senses.scene.objects] if self._performer else []

    def destination(self, on: str | None) -> int | None:
        """The place in `objects` of what `on` names, or None for the table."""
        return None if on is None or on.strip().casefold() == "table" else self._number(on)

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
        if self._closed:
            raise InputError("This world has been closed.")
        if not self._is_plain(command):
            return self._obey_sentence(command, obj, on)
        words, then = self._understanding, [each for each in then if self._is_plain(each)]
        episode = self._act(
            lambda solid, contact: words.goal_for(command, solid, contact=contact),
            lambda candidates: words.object_for(command, candidates, self._rng, then),
            obj,
            self.destination(on),
            words.parse(command),
        )
        return [episode]

    def check(self, commands: Sequence[str]) -> None:
        """Raise InputError unless each is understood, with the words that those before it define."""
        if sentences := [each for each in commands if not self._is_plain(each)]:
            self._listener.check(sentences, self.objects)

    def perform(
        self, goal: Mapping[str, object], obj: Thing | None = None, *, on: str | None = None
    ) -> Episode:
        """Carry out a goal f-struct, with no words involved."""
        fstruct = checked(goal, values_with(self._conditions.schemas))
        schema = schema_of(fstruct, self._conditions.schemas)
        looks = {name: fstruct[name] for name in WORLD if name in fstruct and name != "contact"}

        def misfit(solid: Solid) -> tuple[bool, bool]:
            return not looks.items() <= world_state(solid).items(), bool(objection(schema, fstruct, solid))

        return self._act(
            lambda *_: fstruct,
            lambda solids: min(solids, key=lambda key: misfit(solids[key])),
            obj,
            self.destination(on),
        )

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
        with suppress(InputError):
            return bool(self._understanding.parse(command))
        return False

    def _set(self, scene: Scene) -> None:
        self._performer = Performer(scene, self._rng, self._conditions)
        if self._window:
            self._window.watch(self._performer.senses.scene, self._performer.senses.observation)

    def _solids(self) -> list[Solid]:
        """The objects as they now stand."""
        performer = self._performer
        return [performer.senses.now(number) for number in range(len(self.objects))] if performer else []

    def _obey_sentence(self, sentence: str, obj: Thing | None, on: str | None) -> list[Episode]:
        listener, scene = self._listener, None
        names = self.objects or (
            [Path(obj.kind if isinstance(obj, SceneObject) else obj).stem.casefold()] if obj else []
        )
        readings = listener.read(sentence, names)
        if readings[0].defines:
            listener.learn(readings[0])
            self.schemas |= listener.schemas
            return []
        if self._performer:
            solids = self._solids()
            focus = (
                self._number(obj) if obj else self.episodes[-1].recording.target if self.episodes else None
            )
        elif obj is None and listener.needs_a_scene(readings[0]):
            from verbarm.scenes import load_scene

            scene = replace(load_scene(SHARED_SCENE, self._rng), noise=self._conditions.noise)
            solids, focus = list(scene.objects), None
        else:
            obj = listener.to_stage(readings[0], _described(obj) if obj else None, self._rng)
            solids, focus = [unstaged(make(obj, np.random.default_rng(0)), obj)], 0
        reading, actions = listener.planner.plan(readings, solids, focus)
        if on is not None:
            actions[-1] = replace(actions[-1], destination=self.destination(on))
        if scene:
            self._set(scene)
        episodes: list[Episode] = []
        for action in actions:
            episodes.append(self._carry_out(action, action.target if self._performer else obj))
            episodes[-1].passed_over = reading.passed_over
            listener.judge_delivery(episodes[-1], action.clause)
            if not episodes[-1].succeeded:
                break
        return episodes

    def _carry_out(self, action: "Action", obj: Thing | int | None) -> Episode:
        listener, clause = self._listener, action.clause
        recorded = self.episodes[-1].recording.lights[-1] if self.episodes else None
        lit = action.target is not None and recorded is not None and bool(recorded[action.target])
        if not clause.verb and lit == (clause.switch == "on"):  # To press would undo what is wanted.
            return self._leave(obj)
        defined = clause.verb in listener.definitions
        return self._act(
            lambda solid, contact: listener.planner.goal(action, solid, self._solids(), contact=contact),
            lambda candidates: listener.object_for([clause], candidates, self._rng),
            obj,
            action.destination,
            (clause.verb,) if defined else self._understanding.parse(clause.command) if clause.verb else (),
        )

    def _leave(self, obj: Thing | int | None) -> Episode:
        """The episode of a command that is already fulfilled."""
        if not self._performer:
            assert isinstance(obj, SceneObject)
            self._set(stage(make(obj, self._rng), obj, self._rng, None))
        assert self._performer
        self._performer.senses.attend(obj if isinstance(obj, int) else 0)
        measurements, idle = {"mass": self._performer.senses.weight}, Net("rest", ())
        episode = Episode({}, None, {}, measurements, [], self._performer.rest(), idle)
        episode.language = self._understanding.language
        self.episodes.append(episode)
        return episode

    def _act(
        self,
        goal_for: Callable[[Solid, bool], FStruct],
        choose_from: Chooser,
        obj: Thing | int | None,
        destination: int | None,
        asked: tuple[str, ...] = (),
    ) -> Episode:
        if self._closed:
            raise InputError("This world has been closed.")
        if self._performer is None:
            if obj is None:
                obj = choose_from({kind: make(SceneObject(kind), self._rng) for kind in kinds()})
            assert obj is not None and not isinstance(obj, int)
            wanted = _described(obj)
            solid = make(wanted, self._rng)
            self._performer, episode = begin(
                goal_for(unstaged(solid, wanted), False), wanted, solid, self._rng, self._conditions
            )
            self._staged = obj
        else:
            senses = self._performer.senses
            if obj is not None:
                target = obj if isinstance(obj, int) else self._number(obj)
            elif self.episodes:
                target = self.episodes[-1].recording.target
            else:
                target = choose_from(
                    {
                        number: senses.now(number)
                        for number in range(len(self.objects))
                        if number != destination
                    }
                )
            if target == destination:
                raise InputError(f"The {self.objects[target]} cannot be put on itself.")
            senses.attend(target)
            goal = goal_for(senses.solid, senses.gripping())
            episode = self._performer.perform(goal, target, destination)
            for ruled_out, posture in enumerate(self._other_postures(episode) if asked else (), start=1):
                other = self._performer.perform(goal | {"posture": posture}, target, destination)
                if not out_of_reach(other):
                    episode = replace(other, places_ruled_out=ruled_out)
                    break
        episode.destination, episode.phases = destination, self.schemas[episode.goal["schema"]].phases
        self._put_into_words(episode, asked)
        episode.informant_label = self._informant.judge(episode.recording).label if self._informant else None
        self.episodes.append(episode)
        return episode

    def _other_postures(self, episode: Episode) -> list[str]:
        """If the planner found no pose in the lexicon's posture, the others that the net offers."""
        goal, schema = episode.goal, self.schemas[episode.goal["schema"]]
        if not out_of_reach(episode) or "posture" not in goal:
            return []
        solid, offered = (
            self._solids()[episode.recording.target],
            {c for t in schema.net.transitions for c in t.when},
        )
        others = [goal | {"posture": each} for each in VALUES["posture"] if parts.asked(each) in offered]
        return [
            each["posture"]
            for each in others
            if each != goal and not objection(schema, each, solid) and schema.suits(each, solid)
        ]

    def _put_into_words(self, episode: Episode, asked: tuple[str, ...]) -> None:
        """Label a success. A failure goes by the words that asked for it, or else by those for its goal."""
        words = self._understanding
        episode.language = words.language
        if episode.goal["schema"] not in self._given and (word := self._listener.judge(episode)):
            episode.label, episode.words = word if episode.succeeded else None, (word,)
            return
        episode.label = words.label(episode.features) if episode.succeeded else None
        label = episode.label or (None if asked else words.label(episode.goal))
        episode.words = words.parse(label) if label else asked

    def _number(self, obj: Thing) -> int:
        """The object with this name, or the only one of this kind."""
        if not self._performer:
            raise InputError(f'There is no "{obj}": open a scene to name its objects.')
        if obj == self._staged:
            return 0
        if isinstance(obj, SceneObject):
            raise InputError(f"The table is already set. Name one of: {', '.join(self.objects)}.")
        solids, name = self._performer.senses.scene.objects, " ".join(str(obj).casefold().split())
        names = [each.casefold() for each in self.objects]
        alike = [
            number for number, solid in enumerate(solids) if name in (solid.kind, names[number].split()[-1])
        ]
        if name not in names and len(alike) > 1:
            raise InputError(f'"{name}" could be any of: {", ".join(names[number] for number in alike)}.')
        return alike[0] if name not in names and alike else names.index(choose("object", name, names))


def _described(obj: Thing) -> SceneObject:
    return described(obj if isinstance(obj, str | SceneObject) else Path(obj))
