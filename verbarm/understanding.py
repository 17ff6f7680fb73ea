"""Between words and goals: all that the agent asks of its lexicon."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from verbarm.errors import InputError
from verbarm.linking.features import FStruct, checked, world_state
from verbarm.schemas import Schemas, objection, values_with
from verbarm.schemas.schema import pick
from verbarm_lexicon import Lexicon, LexiconError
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

    def parse(self, command: str) -> tuple[str, ...]:
        """The command's word in each slot. Anything else raises InputError."""
        try:
            return self._lexicon.parse(command)
        except LexiconError as error:
            raise InputError(f"{error} `verbarm words` lists the {self._language.title()} words.") from None

    def goal_for(self, command: str, solid: Solid, *, contact: bool = False) -> FStruct:
        """The goal with which the lexicon obeys a command on this object."""
        self.parse(command)
        world = self._familiar(world_state(solid, contact=contact))
        goal = self._lexicon.obey(command, world, allow=lambda goal: self._allows(goal, solid))
        if "schema" not in goal:
            raise InputError(
                "This lexicon was not learned from the arm's actions: its senses name no schema."
            )
        if goal["schema"] not in self._schemas:
            raise InputError(
                f'This lexicon obeys "{command}" with the schema {goal["schema"]},'
                " which the arm was not given. Add it with --schema FILE or `schemas=`."
            )
        return checked(goal, values_with(self._schemas))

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
        heard = self._lexicon.metadata.get("objects", {})
        with_verb = (Counter(each) for label, each in heard.items() if f"{label} ".startswith(f"{words[0]} "))
        counts = heard.get(" ".join(filter(None, words))) or sum(with_verb, Counter[str]())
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

    def _familiar(self, features: FStruct) -> FStruct:
        return {name: value for name, value in features.items() if name in self._known}

    def _allows(self, goal: FStruct, solid: Solid) -> bool:
        schema = self._schemas.get(goal.get("schema", ""))
        return schema is not None and objection(schema, goal, solid) is None and schema.suits(goal, solid)
