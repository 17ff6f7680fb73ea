"""The agent: a body that obeys through a learned lexicon."""

from collections import Counter
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import numpy as np

from verbarm.describing import described
from verbarm.episode import Episode
from verbarm.errors import InputError
from verbarm.informant import Informant, languages
from verbarm.learning import shipped_path
from verbarm.linking.features import FStruct, checked, world_state
from verbarm.performing import enact
from verbarm.schemas import SCHEMAS, objection, schema_of
from verbarm.schemas.schema import pick
from verbarm.sets.sampling import generator_for
from verbarm_lexicon import Lexicon, LexiconError
from verbarm_sim.objects import SceneObject, kinds, make
from verbarm_sim.scene import Solid

PLAUSIBLE = 0.5  # An object suits a verb if it is at least this likely, relative to the likeliest.


class Agent:
    """An arm that knows a language's verbs.

    >>> episode = Agent().do("shove left", obj="box", seed=3)
    >>> episode.succeeded, episode.features["dir"]
    (True, 'left')
    """

    def __init__(
        self, language: str | None = None, *, lexicon: Lexicon | str | PathLike[str] | None = None
    ) -> None:
        if not isinstance(lexicon, Lexicon):
            lexicon = Lexicon.load(shipped_path(language or "english") if lexicon is None else Path(lexicon))
        self.lexicon = lexicon
        self._known = {
            name for slot in lexicon.slots for sense in slot.senses for name in sense.distributions
        }
        self.language = str(language or lexicon.metadata.get("language", "english")).strip().casefold()
        self._informant = Informant(self.language) if self.language in languages() else None

    def do(self, command: str, obj: str | SceneObject | None = None, *, seed: int = 0) -> Episode:
        """Obey a command. Without `obj`, the object is one of the sort that the words were learned with."""
        rng = generator_for(seed)
        self._parse(command)
        wanted = self._object_for(command, rng) if obj is None else described(obj)
        solid = make(wanted, rng)
        return self._named(enact(self.goal_for(command, solid), wanted, solid, rng))

    def perform(
        self, goal: Mapping[str, object], obj: str | SceneObject | None = None, *, seed: int = 0
    ) -> Episode:
        """Carry out a goal f-struct, such as `{"schema": "lift", "accel": "low"}`, with no words involved."""
        rng, fstruct = generator_for(seed), checked(goal)
        schema = schema_of(fstruct, SCHEMAS)
        if obj is None:
            samples = {kind: make(SceneObject(kind), rng) for kind in kinds()}
            described_as = {
                name: value for name, value in fstruct.items() if name in ("size", "elongated", "depressible")
            }
            obj = min(
                samples,
                key=lambda kind: (
                    not described_as.items() <= world_state(samples[kind]).items(),
                    objection(schema, fstruct, samples[kind]) is not None,
                ),
            )
        wanted = described(obj)
        return self._named(enact(fstruct, wanted, make(wanted, rng), rng))

    def goal_for(self, command: str, solid: Solid) -> FStruct:
        """The goal with which the lexicon obeys a command on this object."""
        self._parse(command)
        goal = self.lexicon.obey(command, self._world(solid), allow=lambda goal: _allowed(goal, solid))
        if "schema" not in goal:
            raise InputError(
                "This lexicon was not learned from the arm's actions: its senses name no schema."
            )
        return checked(goal)

    def _parse(self, command: str) -> None:
        try:
            self.lexicon.parse(command)
        except LexiconError as error:
            raise InputError(f"{error} `verbarm words` lists the {self.language.title()} words.") from None

    def _world(self, solid: Solid) -> FStruct:
        return {name: value for name, value in world_state(solid).items() if name in self._known}

    def _object_for(self, command: str, rng: np.random.Generator) -> SceneObject:
        """A kind that the command was heard with; failing that, any whose features suit its senses."""
        samples = {kind: make(SceneObject(kind), rng) for kind in kinds()}
        words = self.lexicon.parse(command)
        heard = self.lexicon.metadata.get("objects", {})
        counts = heard.get(" ".join(filter(None, words))) or sum(
            (Counter(each) for label, each in heard.items() if f"{label} ".startswith(f"{words[0]} ")),
            Counter[str](),
        )
        weights = {
            kind: counts.get(kind, 0) + float(np.exp(self.lexicon.fit(command, self._world(solid))))
            for kind, solid in samples.items()
        }
        plausible = {
            kind: each for kind, each in weights.items() if each >= PLAUSIBLE * max(weights.values())
        }
        while True:
            kind = pick(rng, plausible)
            del plausible[kind]
            if not plausible or _allowed(self.goal_for(command, samples[kind]), samples[kind]):
                return SceneObject(kind)

    def _named(self, episode: Episode) -> Episode:
        if episode.succeeded:
            known = {name: value for name, value in episode.features.items() if name in self._known}
            episode.label = self.lexicon.label(known)
        if self._informant:
            episode.informant_label = self._informant.judge(episode.recording).label
        return episode


def _allowed(goal: FStruct, solid: Solid) -> bool:
    schema = SCHEMAS.get(goal.get("schema", ""))
    return schema is not None and objection(schema, goal, solid) is None and schema.suits(goal, solid)
