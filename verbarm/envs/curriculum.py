"""Which tasks are posed: a language's commands, on our objects or the user's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from os import PathLike
from pathlib import Path
from typing import cast

import numpy as np

import verbarm_assets
from verbarm.describing import Thing
from verbarm.envs.tasks import pose, uses
from verbarm.errors import InputError, choose, unknown
from verbarm.informant import Informant, names_a_file
from verbarm.own_objects import described_all
from verbarm.performing import Conditions
from verbarm.sets.sampling import generator_for
from verbarm.staging import stage
from verbarm_sim.appearance import is_button, is_drawer, usual_grip
from verbarm_sim.hulls import extent
from verbarm_sim.objects import STAND_SPAN, SceneObject, is_round, make
from verbarm_sim.rotations import X, Y, unit
from verbarm_sim.scene import Scene, Solid

BENCHMARK = "suites/v1"
TRAINING_SEEDS = 2**62  # The suites' seeds are this and above.
DRAWS = 100  # Poses of one verb among which anything that it is ever posed with turns up.
MOST_UNEVEN = 1.3  # A ball's farthest side over its nearest. No cylinder is below 1.41.
_ALL_WAYS = unit(np.array([way for way in product((-1.0, 0.0, 1.0), repeat=3) if any(way)]))


@dataclass(frozen=True)
class Task:
    """What to do, and where. The target is the scene's first object."""

    verb: str
    command: str
    scene: Scene


def training_seed(seed: int, number: int) -> int:
    """A seed for episode `number` that no suite uses."""
    return int(generator_for(seed, number).integers(TRAINING_SEEDS))


def held_out_commands(language: str) -> list[str]:
    """The commands that a training split leaves out."""
    return list(verbarm_assets.table(BENCHMARK)["held_out"].get(language, ()))


def held_out_objects() -> list[Path]:
    """The files of the objects that a training split leaves out."""
    return [verbarm_assets.FOLDER / "suites" / name for name in verbarm_assets.table(BENCHMARK)["objects"]]


def lasting_name(language: str | PathLike[str]) -> str:
    """A language as it is stored: a shipped one's name, or the path of a vocabulary from any folder."""
    return str(Path(language).absolute()) if names_a_file(language) else str(language).strip().casefold()


def _affordance(solid: Solid) -> tuple[object, ...]:
    """What a hand can do with such an object. Ones that agree in this can stand in for each other."""
    grip = usual_grip(solid)
    return grip, is_button(solid), is_drawer(solid), grip == "grasp" and _is_ball(solid)


def _is_ball(solid: Solid) -> bool:
    """Whether it rolls every way. A can is round too, but stands on its end."""
    reaches = extent(solid.shapes, _ALL_WAYS)
    return is_round(solid) and bool(reaches.max() < MOST_UNEVEN * reaches.min())


def _spans_a_stand(solid: Solid) -> bool:
    return bool(2 * extent(solid.shapes, np.array([X, Y])).max() >= STAND_SPAN)


def _example(wanted: SceneObject) -> Solid:
    return make(wanted, np.random.default_rng(0))


@dataclass(frozen=True)
class Curriculum:
    """`commands` are verbs or whole commands, and `objects` replace the vocabulary's. Empty means all."""

    language: str = "english"
    commands: Sequence[str] = ()
    objects: Sequence[Thing] = ()
    noise: float = 0.0
    split: str | None = None

    def __post_init__(self) -> None:
        commands = [self.commands] if isinstance(self.commands, str) else self.commands
        object.__setattr__(self, "commands", tuple(commands))
        object.__setattr__(self, "objects", tuple(described_all(self.objects)))
        object.__setattr__(self, "language", lasting_name(self.language))
        object.__setattr__(self, "split", self.split and choose("split", self.split, ["train"]))
        Conditions(noise=self.noise)
        if self.split and {each.kind for each in self.own} & set(held_out_objects()):
            raise InputError("The training split leaves out the suites' own objects.")
        if not self.choices:
            raise InputError("No verb is done to objects like these.")
        if unused := [each for each in self._unused() if each.kind not in held_out_objects()]:
            raise InputError(
                f"None of these verbs is done to an object like {unused[0].kind}. Add one, or leave it out."
            )

    @cached_property
    def informant(self) -> Informant:
        """Who gives the commands and judges them."""
        return Informant(self.language)

    @cached_property
    def choices(self) -> list[str]:
        """The verbs or commands that are posed, equally often."""
        rng = np.random.default_rng(0)
        if self.commands:
            names = list(dict.fromkeys(map(self._spelt, self.commands)))
            for name in names:
                self._posed(name, rng)
            return names
        on_request = verbarm_assets.table(BENCHMARK)["on_request"].get(self.informant.language, ())
        usual = (verb for verb in self.informant.verbs if verb not in on_request)
        return [verb for verb in usual if not self.objects or self._try(verb, verb, rng)]

    def draw(self, seed: int, choice: str | None = None) -> Task:
        """The task of a seed, with this verb or command, or else any of the choices."""
        rng = np.random.default_rng(seed)
        name = self.choices[rng.integers(len(self.choices))]
        verb, command, wanted = self._posed(self._spelt(choice) if choice else name, rng)
        return Task(verb, command, replace(stage(make(wanted, rng), wanted, rng), noise=self.noise))

    def verb_of(self, command: str) -> str:
        """The verb in a command."""
        if command not in self._verbs:
            raise unknown("verb or command", command, self.informant.verbs)
        return self._verbs[command]

    def _spelt(self, name: str) -> str:
        plain = " ".join(name.casefold().split())
        return self.informant.vocabulary.aliases.get(plain, plain)

    @cached_property
    def _verbs(self) -> dict[str, str]:
        """Every label that can be put together, and its verb."""
        words = self.informant.vocabulary
        slots = [["", *(each.word for each in words.modifiers_in(slot))] for slot in words.slots]
        return {words.spell(verb, rest): verb for verb in self.informant.verbs for rest in product(*slots)}

    def _posed(self, name: str, rng: np.random.Generator) -> tuple[str, str, SceneObject]:
        verb = self.verb_of(name)
        if name in self._left_out:
            raise InputError(f'The training split leaves out "{name}".')
        if not (found := self._try(verb, name, rng)):
            raise InputError(
                f'The {self.informant.language} vocabulary has no "{name}" for objects like these.'
            )
        return verb, *found

    def _try(self, verb: str, name: str, rng: np.random.Generator) -> tuple[str, SceneObject] | None:
        """A whole command gets a thing that it is posed with; failing that, any of its verb's."""
        for number in range(2 * DRAWS):
            command, usual = pose(self.informant, verb, rng)
            command = name if number >= DRAWS and name != verb else command
            if name in (verb, command) and command not in self._left_out:
                wanted = self._stand_in(usual, rng) if self.objects else usual
                if wanted:
                    return command, wanted
        return None

    def _stand_in(self, usual: SceneObject, rng: np.random.Generator) -> SceneObject | None:
        """One of the user's objects, with whatever it leaves open taken from the vocabulary's."""
        if not (alike := self._like(usual.kind, bool(usual.on_stand))):
            return None
        own = alike[rng.integers(len(alike))]
        return replace(usual, **{name: value for name, value in vars(own).items() if value is not None})

    def _like(self, kind: str | Path, on_stand: bool) -> list[SceneObject]:
        if (kind, on_stand) not in self._alike:
            affordance = _affordance(_example(SceneObject(kind)))
            self._alike[kind, on_stand] = [
                each
                for each, (its, spans) in zip(self.own, self._traits, strict=True)
                if its == affordance and (spans or not on_stand)
            ]
        return self._alike[kind, on_stand]

    def _unused(self) -> list[SceneObject]:
        """The user's objects that would never be posed."""
        verbs = set(map(self.verb_of, self.choices)) if self.objects else ()
        used = {
            id(each)
            for verb in verbs
            for _, thing in uses(self.informant, verb)
            for each in self._like(thing["kind"], bool(thing.get("on_stand")))
        }
        return [each for each in self.own if id(each) not in used]

    @cached_property
    def _traits(self) -> list[tuple[tuple[object, ...], bool]]:
        return [(_affordance(solid), _spans_a_stand(solid)) for solid in map(_example, self.own)]

    @cached_property
    def own(self) -> list[SceneObject]:
        """The `objects`, which have been checked."""
        return cast(list[SceneObject], list(self.objects))

    @cached_property
    def _alike(self) -> dict[object, list[SceneObject]]:
        return {}

    @cached_property
    def _left_out(self) -> list[str]:
        return held_out_commands(self.informant.language) if self.split else []
