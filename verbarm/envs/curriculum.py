"""Which tasks are posed: a language's commands, on our objects or the user's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from os import PathLike
from typing import Any

import numpy as np

import verbarm_assets
from verbarm.describing import described
from verbarm.envs.tasks import pose
from verbarm.errors import InputError, choose, unknown
from verbarm.informant import Informant
from verbarm.performing import Conditions
from verbarm.session import Thing
from verbarm.sets.sampling import generator_for
from verbarm.staging import stage
from verbarm_sim.appearance import is_button, is_drawer, usual_grip
from verbarm_sim.objects import SceneObject, is_round, make
from verbarm_sim.scene import Scene

BENCHMARK = "suites/v1"
TRAINING_SEEDS = 2**62  # The suites' seeds are this and above.
DRAWS = 100  # Poses of one verb among which anything that it is ever posed with turns up.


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


def held_out_objects() -> list[Any]:
    """The files of the objects that a training split leaves out."""
    return [verbarm_assets.FOLDER / "suites" / name for name in verbarm_assets.table(BENCHMARK)["objects"]]


def _affordance(wanted: SceneObject) -> tuple[object, ...]:
    """What a hand can do with such an object. Ones that agree in this can stand in for each other."""
    solid = make(wanted, np.random.default_rng(0))
    grip = usual_grip(solid)
    return grip, is_button(solid), is_drawer(solid), grip == "grasp" and is_round(solid)


@dataclass(frozen=True)
class Curriculum:
    """`commands` are verbs or whole commands, and `objects` replace the vocabulary's. Empty means all."""

    language: str = "english"
    commands: Sequence[str] = ()
    objects: Sequence[Thing] = ()
    noise: float = 0.0
    split: str | None = None

    def __post_init__(self) -> None:
        for name in ("commands", "objects"):
            given = getattr(self, name)
            object.__setattr__(
                self, name, (given,) if isinstance(given, str | PathLike | SceneObject) else tuple(given)
            )
        object.__setattr__(self, "split", self.split and choose("split", self.split, ["train"]))
        Conditions(noise=self.noise)
        if self.split and {each.kind for each in self._own} & set(held_out_objects()):
            raise InputError("The training split leaves out the suites' own objects.")
        if not self.choices:
            raise InputError("No verb is done to objects like these.")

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
        if usual.kind not in self._alike:
            affordance = _affordance(SceneObject(usual.kind))
            self._alike[usual.kind] = [each for each in self._own if _affordance(each) == affordance]
        if not (alike := self._alike[usual.kind]):
            return None
        own = alike[rng.integers(len(alike))]
        return replace(usual, **{name: value for name, value in vars(own).items() if value is not None})

    @cached_property
    def _own(self) -> list[SceneObject]:
        return [described(each if isinstance(each, SceneObject) else str(each)) for each in self.objects]

    @cached_property
    def _alike(self) -> dict[object, list[SceneObject]]:
        return {}

    @cached_property
    def _left_out(self) -> list[str]:
        return held_out_commands(self.informant.language) if self.split else []
