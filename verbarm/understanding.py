"""Between words and goals: all that the agent asks of its lexicon."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, product
from typing import TypeVar

import numpy as np

from verbarm.corrections import corrected
from verbarm.errors import InputError
from verbarm.linking.features import FStruct, checked, world_state
from verbarm.schemas import Schemas, objection, values_with
from verbarm.schemas.schema import pick
from verbarm.suiting import keeping_force, without
from verbarm_lexicon import Lexicon, LexiconError
from verbarm_sim.postures import GRIPS
from verbarm_sim.scene import Solid

K = TypeVar("K")
PLAUSIBLE = 0.5  # An object suits a verb if it is at least this likely, relative to the likeliest.


class Understanding:
    """A lexicon, used by a body that has these schemas."""

    def __init__(self, lexicon: Lexicon, language: str, schemas: Schemas) -> None:
        self._lexicon, self._language, self._schemas = lexicon, language, schemas
        self._known = {
            name for slot in lexicon.slots for sense in slot.senses for name in sense.distributions
        }

    @property
    def lexicon(self) -> Lexicon:
        """The words that it knows."""
        return self._lexicon

    @property
    def language(self) -> str:
        """Their language."""
        return self._language

    def parse(self, command: str) -> tuple[str, ...]:
        """The command's word in each slot. Anything else raises InputError."""
        try:
            return self._lexicon.parse(command)
        except LexiconError as error:
            raise InputError(f"{error} `verbarm words` lists the {self._language.title()} words.") from None

    def goal_for(self, command: str, solid: Solid, *, contact: bool = False) -> FStruct:
        """The goal with which the lexicon obeys a command on this object."""
        verb, *modifiers = self.parse(command)
        world = self._familiar(world_state(solid, contact=contact))
        offers = self._offers(command, world)
        goal = self._best(offers, solid)
        if "schema" not in self._known:
            raise InputError(
                "This lexicon was not learned from the arm's actions: its senses name no schema."
            )
        if "schema" not in goal:
            raise InputError(
                f'This lexicon\'s sense of "{command}" favours no one schema. Learn it from more examples.'
            )
        if goal["schema"] not in self._schemas:
            raise InputError(
                f'This lexicon obeys "{command}" with the schema {goal["schema"]},'
                " which the arm was not given. Add it with --schema FILE or `schemas=`."
            )
        values = values_with(self._schemas)
        for name in goal.keys() - values.keys():
            raise InputError(
                f'This lexicon obeys "{command}" with the feature {name},'
                " which no schema of the arm has. Add it with --schema FILE or `schemas=`."
            )
        goal = checked(goal, values)
        # A modifier has imposed a force if every offer has it, and the bare verb's do not.
        if (
            any(modifiers)
            and len(forces := _forces(offers)) == 1
            and forces != _forces(self._offers(verb, world))
        ):
            return keeping_force(goal, self._schemas[goal["schema"]], solid)
        return goal

    def object_for(
        self, command: str, candidates: Mapping[K, Solid], rng: np.random.Generator, then: Sequence[str] = ()
    ) -> K:
        """One of a kind that the command was heard with; failing that, one whose features suit its senses.

        If some candidates allow the commands that `then` follow as well, it is one of those.
        """
        if then:
            candidates = {
                key: solid
                for key, solid in candidates.items()
                if all(self._allows(self.goal_for(each, solid), solid) for each in (command, *then))
            } or candidates
        words = self.parse(command)
        with_verb = (each for label, each in self._objects.items() if label[0] == words[0])
        counts = self._objects.get(words) or sum(with_verb, Counter[str]())
        weights = {
            key: counts.get(solid.kind, 0)
            + float(np.exp(self._lexicon.fit(command, self._familiar(world_state(solid)))))
            for key, solid in candidates.items()
        }
        plausible = {key: each for key, each in weights.items() if each >= PLAUSIBLE * max(weights.values())}
        while True:
            key = pick(rng, plausible)
            del plausible[key]
            if not plausible or self._allows(self.goal_for(command, candidates[key]), candidates[key]):
                return key

    def label(self, features: FStruct) -> str | None:
        """The lexicon's words for an execution, or None if it has never met the schema."""
        try:
            return self._lexicon.label(self._familiar(features))
        except LexiconError:
            return None

    def passed_over(self, command: str, features: FStruct) -> tuple[str, ...]:
        """The modifiers that ask for a feature which the execution lacks, as a button's press lacks `dir`."""
        return tuple(
            word for word, (name, _) in self._lexicon.imposed(command).items() if name not in features
        )

    def _offers(self, command: str, world: FStruct) -> list[FStruct]:
        """The goals that the lexicon would accept for the command, best first."""
        offers: list[FStruct] = []

        def refuse(goal: FStruct) -> bool:
            offers.append(goal)
            return False

        best = self._lexicon.obey(command, world, allow=refuse)
        return corrected(self._lexicon, command, offers or [best])

    def _best(self, offers: Sequence[FStruct], solid: Solid) -> FStruct:
        """The first goal that suits the object, at a pace that the arm has been seen to keep.

        Failing that, one at any pace; then one with the grip left to the schema; then the first of all.
        """
        practised = (goal for goal in offers if _pace(goal) in self._paces)
        regripped = (without(goal, ["posture"]) for goal in offers if goal.get("posture") in GRIPS)
        return next(
            (goal for goal in chain(practised, offers, regripped) if self._allows(goal, solid)), offers[0]
        )

    @cached_property
    def _paces(self) -> set[tuple[object, ...]]:
        """The combinations of accel, dur and aspect that each schema has had, whole or in part.

        A sense's features are independent, so it may ask for what no execution can be: sudden and long.
        """
        heard = {_pace(fstruct) for fstruct, _ in self._lexicon.examples}
        return {(schema, *part) for schema, *whole in heard for part in product(*((v, None) for v in whole))}

    @cached_property
    def _objects(self) -> dict[tuple[str, ...], Counter[str]]:
        """The kinds of object that each label was heard with, by its words."""
        counts = defaultdict[tuple[str, ...], Counter[str]](Counter)
        for label, kinds in self._lexicon.metadata.get("objects", {}).items():
            with suppress(LexiconError):  # A label that training left out.
                counts[self._lexicon.parse(label)].update(kinds)
        return dict(counts)

    def _familiar(self, features: FStruct) -> FStruct:
        return {name: value for name, value in features.items() if name in self._known}

    def _allows(self, goal: FStruct, solid: Solid) -> bool:
        schema = self._schemas.get(goal.get("schema", ""))
        return schema is not None and objection(schema, goal, solid) is None and schema.suits(goal, solid)


def _pace(fstruct: Mapping[str, object]) -> tuple[object, ...]:
    return tuple(map(fstruct.get, ("schema", "accel", "dur", "aspect")))


def _forces(goals: Sequence[FStruct]) -> set[str]:
    return {goal["force"] for goal in goals if "force" in goal}
