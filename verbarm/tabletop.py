"""A world that stays as each goal leaves it, and whose objects go by name. It knows no words."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from verbarm.describing import Thing, described
from verbarm.episode import Episode
from verbarm.errors import InputError, choose
from verbarm.linking.features import VALUES, FStruct
from verbarm.performing import Conditions, Performer, begin, out_of_reach
from verbarm.schemas import objection
from verbarm.staging import stage
from verbarm.suiting import unstaged
from verbarm_sim.objects import SceneObject, kinds, make
from verbarm_sim.scene import Scene, Solid
from verbarm_xschemas import Net, parts

GoalFor = Callable[[Solid, bool], FStruct]  # Given the object, and whether the hand is on it.
Chooser = Callable[[Mapping[Any, Solid]], Any]  # Picks the key of an object that suits.


class Tabletop:
    """It is bare until it is `set`, or until the first goal's object is staged on it."""

    def __init__(self, rng: np.random.Generator, conditions: Conditions) -> None:
        self.rng, self.conditions = rng, conditions
        self.episodes: list[Episode] = []
        self._performer: Performer | None = None
        self._staged: Thing | None = None  # How the first goal's object was described, if there is no scene.
        self._closed = False

    def set(self, scene: Scene) -> Performer:
        """Put a scene on the bare table."""
        self.require_open()
        self._performer = Performer(scene, self.rng, self.conditions)
        if self.conditions.watcher:
            self.conditions.watcher(scene, self._performer.senses.observation)
        return self._performer

    def close(self) -> None:
        """Free the world."""
        self._closed = True
        if self._performer:
            self._performer.close()

    @property
    def names(self) -> list[str]:
        """Of the objects. A bare table has none."""
        return [solid.name for solid in self._performer.senses.scene.objects] if self._performer else []

    @property
    def solids(self) -> list[Solid]:
        """The objects as they now stand."""
        return list(map(self._performer.senses.now, range(len(self.names)))) if self._performer else []

    def number(self, obj: Thing) -> int:
        """The object with this name, or the only one of this kind."""
        if not self._performer:
            raise InputError(f'There is no "{obj}": open a scene to name its objects.')
        if obj == self._staged:
            return 0
        if isinstance(obj, SceneObject):
            raise InputError(f"The table is already set. Name one of: {', '.join(self.names)}.")
        name, names = " ".join(str(obj).casefold().split()), [each.casefold() for each in self.names]
        if name in names:
            return names.index(name)
        alike = [n for n, solid in enumerate(self.solids) if name in (solid.kind, names[n].split()[-1])]
        if len(alike) > 1:
            raise InputError(f'"{name}" could be any of: {", ".join(names[number] for number in alike)}.')
        return alike[0] if alike else names.index(choose("object", name, names))

    def focus(self, obj: Thing | int | None) -> int | None:
        """The object that is meant: this one, or else the last one used."""
        if obj is None:
            return self.episodes[-1].recording.target if self.episodes else None
        return obj if isinstance(obj, int) else self.number(obj)

    def destination(self, on: str | None) -> int | None:
        """What `on` names, or None for the table."""
        return None if on is None or str(on).strip().casefold() == "table" else self.number(on)

    def act(
        self,
        goal_for: GoalFor,
        choose_from: Chooser,
        obj: Thing | int | None,
        destination: int | None,
        *,
        any_posture: bool = False,
    ) -> Episode:
        """Carry out a goal. With `any_posture`, its posture is given up if the planner finds no such pose."""
        self.require_open()
        if self._performer:
            target = self.focus(obj)
            if target is None:
                target = choose_from({n: solid for n, solid in enumerate(self.solids) if n != destination})
            if target == destination:
                raise InputError(f"The {self.names[target]} cannot be put on itself.")
            senses = self._performer.senses
            senses.attend(target)
            episode = self._performer.perform(goal_for(senses.solid, senses.gripping()), target, destination)
        else:
            assert not isinstance(obj, int)
            if obj is None:
                obj = choose_from({kind: make(SceneObject(kind), self.rng) for kind in kinds()})
            wanted = described(obj)
            solid = make(wanted, self.rng)
            goal = goal_for(unstaged(solid, wanted), False)
            self._performer, episode = begin(goal, wanted, solid, self.rng, self.conditions)
            self._staged = obj
        if any_posture and "posture" in episode.goal and out_of_reach(episode):
            episode = self._in_another_posture(self._performer, episode, destination)
        episode.destination = destination
        episode.phases = self.conditions.schemas[episode.goal["schema"]].phases
        self.episodes.append(episode)
        return episode

    def leave(self, obj: Thing | int | None) -> Episode:
        """The episode of a command that is already fulfilled."""
        self.require_open()
        performer = self._performer
        if not performer:
            assert isinstance(obj, SceneObject)
            performer = self.set(stage(make(obj, self.rng), obj, self.rng))
        performer.senses.attend(obj if isinstance(obj, int) else 0)
        measurements = {"mass": performer.senses.weight}
        self.episodes.append(Episode({}, None, {}, measurements, [], performer.rest(), Net("rest", ())))
        return self.episodes[-1]

    def _in_another_posture(self, performer: Performer, refused: Episode, destination: int | None) -> Episode:
        """The first of the net's other postures for which the planner finds a pose. Nothing has moved yet."""
        goal, target = refused.goal, refused.recording.target
        schema, solid = self.conditions.schemas[goal["schema"]], self.solids[target]
        offered = {condition for transition in schema.net.transitions for condition in transition.when}
        others = [goal | {"posture": each} for each in VALUES["posture"] if parts.asked(each) in offered]
        suitable = (
            each
            for each in others
            if each != goal and not objection(schema, each, solid) and schema.suits(each, solid)
        )
        for ruled_out, other in enumerate(suitable, start=refused.places_ruled_out + 1):
            episode = performer.perform(other, target, destination)
            if not out_of_reach(episode):
                return replace(episode, places_ruled_out=ruled_out)
        return refused

    def require_open(self) -> None:
        """Raise InputError if the world has been closed."""
        if self._closed:
            raise InputError("This world has been closed.")
