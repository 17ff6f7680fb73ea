"""Several commands in one world."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from verbarm import display
from verbarm.describing import described
from verbarm.episode import Episode, save_movie
from verbarm.errors import InputError, choose
from verbarm.informant import Informant
from verbarm.linking.features import WORLD, FStruct, checked, world_state
from verbarm.performing import Conditions, Performer, begin
from verbarm.schemas import objection, schema_of, values_with
from verbarm.suiting import unstaged
from verbarm.understanding import Understanding
from verbarm_sim.objects import SceneObject, kinds, make
from verbarm_sim.scene import Scene, Solid
from verbarm_sim.window import NoWindow, Window

Thing = str | PathLike[str] | SceneObject
Chooser = Callable[[Mapping[Any, Solid]], Any]


class Session:
    """A world that stays as each command leaves it. `Agent.open` makes one.

    With a scene, `obj` and `on` are the names of its objects. Without one, the first command's `obj`
    describes an object, which is staged for that command. Where `obj` is left out it is the last one used,
    or at first one that suits the command.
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
    ) -> None:
        self.episodes: list[Episode] = []
        self._understanding, self._informant, self._rng = understanding, informant, rng
        try:
            self._window = Window() if gui else None
        except NoWindow as error:
            raise InputError(f"{error} Without --gui, --video FILE films the same action.") from None
        self._conditions = replace(conditions, watcher=self._window.watch) if self._window else conditions
        self._performer = Performer(scene, rng, self._conditions) if scene else None
        self._staged: Thing | None = None  # How the first command described its object, if there is no scene.
        self._closed = False
        if self._window and self._performer:
            self._window.watch(self._performer.senses.scene, self._performer.senses.observation)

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

    def do(
        self, command: str, obj: Thing | None = None, *, on: str | None = None, then: Sequence[str] = ()
    ) -> Episode:
        """Obey a command. `on` names the object on or in which something is to be put down.

        `then` are commands that will follow, which an object that has to be chosen should suit too.
        """
        words = self._understanding
        words.parse(command)
        return self._act(
            lambda solid, contact: words.goal_for(command, solid, contact=contact),
            lambda candidates: words.object_for(command, candidates, self._rng, then),
            obj,
            on,
        )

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
            lambda *_: fstruct, lambda solids: min(solids, key=lambda key: misfit(solids[key])), obj, on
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

    def _act(
        self,
        goal_for: Callable[[Solid, bool], FStruct],
        choose_from: Chooser,
        obj: Thing | None,
        on: str | None,
    ) -> Episode:
        if self._closed:
            raise InputError("This world has been closed.")
        destination = self.destination(on)
        if self._performer is None:
            if obj is None:
                obj = choose_from({kind: make(SceneObject(kind), self._rng) for kind in kinds()})
            wanted = described(obj if isinstance(obj, str | SceneObject) else Path(obj))
            solid = make(wanted, self._rng)
            self._performer, episode = begin(
                goal_for(unstaged(solid, wanted), False), wanted, solid, self._rng, self._conditions
            )
            self._staged = obj
        else:
            senses = self._performer.senses
            if obj is not None:
                target = self._number(obj)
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
            episode = self._performer.perform(goal_for(senses.solid, senses.gripping()), target, destination)
        episode.label = self._understanding.label(episode.features) if episode.succeeded else None
        episode.informant_label = self._informant.judge(episode.recording).label if self._informant else None
        self.episodes.append(episode)
        return episode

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
