"""The schema of a verb that was learned by instruction: a net that calls each step's schema in turn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from verbarm.errors import InputError
from verbarm.linking.features import WORLD, FStruct
from verbarm.schemas import Schemas, objection, values_with
from verbarm.schemas.get import GET
from verbarm.schemas.schema import Parameters, Schema
from verbarm.sentences.clauses import Clause
from verbarm.sentences.goals import goal_of, only_takes_hold
from verbarm.sentences.instruction import Definitions
from verbarm.suiting import unstaged
from verbarm.understanding import Understanding
from verbarm_sim.objects import SceneObject, kinds, make
from verbarm_sim.recording import TICK, Recording
from verbarm_sim.scene import Solid
from verbarm_xschemas import Call, Condition, Firing, NetBuilder, Parameter
from verbarm_xschemas.net import DONE, START


def with_defined(
    schemas: Schemas, definitions: Definitions, understanding: Understanding
) -> dict[str, Schema]:
    """These schemas, and one for each defined word."""
    every = dict(schemas)
    for word in sorted(definitions, key=definitions.depth):
        name = definitions.schema_name(word)
        if name in schemas:
            raise InputError(f'"{word}" is the name of one of your schemas already. Choose another.')
        for step in definitions[word]:
            definitions.check_use(step, understanding)
        every[name] = Composer(word, definitions, understanding, every).schema()
    return every


@dataclass(frozen=True)
class Composer:
    """Makes a word's schema: a chain of calls. The lexicon picks their goals once the object is known."""

    word: str
    definitions: Definitions
    understanding: Understanding
    schemas: Schemas

    def schema(self) -> Schema:
        """A step has a transition for each schema of its verb, as "push" can slide or depress."""
        rng, steps = np.random.default_rng(0), self.definitions[self.word]
        typical = [self.goals(unstaged(make(each, rng), each)) for each in map(SceneObject, kinds())]
        net = NetBuilder(self.definitions.schema_name(self.word))
        places = [START, *(f"after {number}" for number in range(1, len(steps))), DONE]
        for number, step in enumerate(steps, start=1):
            goal = {name: Parameter(f"{number} {name}") for name in self._features}
            before, after = places[number - 1], places[number]
            for called in dict.fromkeys(goals[number - 1]["schema"] for goals in typical):
                name, when = (
                    _transition(number, step, called),
                    Condition(f"{number} calls {called}", setting=True),
                )
                net.transition(name, before, to=after, when=when, does=Call(called, goal))
                if called == GET.name and after != DONE:
                    when = Condition(f"{number} left to the next", setting=True)
                    net.transition(f"{number}. just take hold", before, to=after, when=when)
        return Schema(
            net.build(), parameters=self._parameters, objection=self._objection, arrange=self._arrange
        )

    def goals(self, solid: Solid) -> list[FStruct]:
        """Each step's goal on this object."""
        return [
            {"schema": self.definitions.schema_name(step.verb)}
            if step.verb in self.definitions
            else goal_of(step, solid, self.understanding)
            for step in self.definitions[self.word]
        ]

    def shortfall(self, trace: Sequence[Firing], recording: Recording) -> str | None:
        """Why some step's part of the recording does not show that step's effect, or None."""
        goals = self.goals(recording.scene.objects[recording.target])
        for number, (step, goal) in enumerate(zip(self.definitions[self.word], goals, strict=True), start=1):
            name = _transition(number, step, goal["schema"])
            inner = [
                replace(each, transition=each.transition.removeprefix(f"{name}/"))
                for each in trace
                if each.transition.startswith(f"{name}/")
            ]
            for firing in (each for each in trace if each.transition == name):
                if step.verb in self.definitions:
                    reason = replace(self, word=step.verb).shortfall(inner, recording)
                else:
                    # From when its work began: it may first have put down what was left in the hand.
                    schema = self.schemas[goal["schema"]]
                    work = (each.start for each in inner if each.transition in schema.phases.effort)
                    reason = schema.shortfall(goal, _during(recording, next(work, firing.start), firing.end))
                if reason:
                    return reason
        return None

    @property
    def _features(self) -> list[str]:
        """Those that a step's goal passes to its schema."""
        return [name for name in values_with(self.schemas) if name not in ("schema", *WORLD)]

    def _left_out(self, goals: Sequence[FStruct], solid: Solid) -> list[bool]:
        """A drawer cannot be got, so to grab it is only to take hold, as the next step does anyway."""
        return [
            only_takes_hold(goal) and goal is not goals[-1] and bool(objection(GET, goal, solid))
            for goal in goals
        ]

    def _parameters(self, _: FStruct, solid: Solid, rng: np.random.Generator) -> Parameters:
        goals, parameters = self.goals(solid), Parameters()
        for number, (goal, left_out) in enumerate(
            zip(goals, self._left_out(goals, solid), strict=True), start=1
        ):
            parameters |= {f"{number} {name}": goal.get(name) for name in self._features}
            parameters[f"{number} left to the next" if left_out else f"{number} calls {goal['schema']}"] = (
                True
            )
        return parameters

    def _first(self, solid: Solid) -> FStruct:
        """The goal of the first step that is taken. Later ones meet the world as it is by then."""
        goals = self.goals(solid)
        return goals[self._left_out(goals, solid).index(False)]

    def _objection(self, _: FStruct, solid: Solid) -> str | None:
        first = self._first(solid)
        return objection(self.schemas[first["schema"]], first, solid)

    def _arrange(
        self, _: FStruct, wanted: SceneObject, solid: Solid, rng: np.random.Generator
    ) -> SceneObject:
        first = self._first(unstaged(solid, wanted))
        return self.schemas[first["schema"]].arrange(first, wanted, solid, rng)


def _transition(number: int, step: Clause, called: str) -> str:
    return f"{number}. {step.command}" + (f" ({called})" if called != step.verb else "")


def _during(recording: Recording, start: float, end: float) -> Recording:
    """The rows between two times, in seconds."""
    first, last = round(start / TICK), round(end / TICK)
    contacts = recording.contacts[
        (recording.contacts["tick"] >= first) & (recording.contacts["tick"] <= last)
    ]
    contacts["tick"] -= first
    names = ("joint_angles", "commands", "torques", "object_poses", "object_joints", "lights")
    return replace(
        recording, contacts=contacts, **{name: getattr(recording, name)[first : last + 1] for name in names}
    )
