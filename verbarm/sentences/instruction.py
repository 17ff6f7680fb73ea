"""Learning by instruction (Feldman et al. 1996, §4.1.1): "to open, grab then pull" makes a schema."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from verbarm.errors import InputError
from verbarm.linking.features import MOTOR, FStruct
from verbarm.schemas import SCHEMAS, Schemas, objection
from verbarm.schemas.get import GET
from verbarm.schemas.schema import Parameters, Schema
from verbarm.sentences.clauses import Clause, Reading
from verbarm.sentences.grammars import shipped
from verbarm.storage import atomically
from verbarm.suiting import unstaged
from verbarm.understanding import Understanding
from verbarm_sim.objects import SceneObject, kinds, make
from verbarm_sim.recording import TICK, Recording
from verbarm_sim.scene import Solid
from verbarm_xschemas import Call, Condition, Firing, NetBuilder, Parameter
from verbarm_xschemas.body import ALOFT
from verbarm_xschemas.net import DONE, START

FORMAT = "verbarm-definitions"
VERSION = 1
MOST_STEPS = 12  # With every defined word spelt out. More would outlast the time that a run is given.
LARGEST_FILE = 1_000_000  # bytes


def goal_of(clause: Clause, solid: Solid, understanding: Understanding, *, contact: bool = False) -> FStruct:
    """The lexicon's goal for a clause's words, about the axis that the sentence gave."""
    goal = understanding.goal_for(clause.command, solid, contact=contact)
    if clause.axis and "axis" in goal:
        goal["axis"] = clause.axis
        if clause.axis == "vertical" and not clause.modifiers:
            goal["dir"] = goal["dir"] if goal.get("dir") in ("left", "right") else "right"
    elif clause.axis:
        raise InputError(f'"{clause.command}" turns nothing, so it cannot turn about a {clause.axis} axis.')
    return goal


def only_takes_hold(goal: FStruct) -> bool:
    """Whether a goal, when another follows it, is a way to begin that one."""
    return goal["schema"] == GET.name


def begins_on_the_table(schema: Schema) -> bool:
    """Whether it takes hold of its object where that stands, and has no use for finding it in the hand."""
    return not any(START in each.takes and ALOFT in each.when for each in schema.net.transitions)


class Definitions(Mapping[str, tuple[Clause, ...]]):
    """Verbs that were learned by instruction, each with its steps. It is never changed in place."""

    def __init__(self, steps: Mapping[str, Sequence[Clause]] | None = None) -> None:
        self._steps = {word: tuple(each) for word, each in (steps or {}).items()}
        for word in self._steps:
            self._length(word, ())

    def __getitem__(self, word: str) -> tuple[Clause, ...]:
        return self._steps[word]

    def __iter__(self) -> Iterator[str]:
        return iter(self._steps)

    def __len__(self) -> int:
        return len(self._steps)

    def __repr__(self) -> str:
        return f"Definitions({ {word: [step.command for step in steps] for word, steps in self.items()} })"

    def schema_name(self, word: str) -> str:
        """The word itself, unless a shipped schema has that name and other nets may call it."""
        return f"{word}-as-told" if word in SCHEMAS else word

    def including(self, reading: Reading, understanding: Understanding) -> Self:
        """With a new word, or a new meaning for one of these. Words that use that one follow the change."""
        word = reading.defines
        if any(word in slot for slot in understanding.lexicon.words):
            raise InputError(f'"{word}" is a word of the lexicon already. Choose another.')
        senses = shipped(understanding.language, "commands").senses(word)
        if senses and not any(sense.keys() & {"verb", "name"} for sense in senses):
            raise InputError(
                f'"{word}" has another use in sentences, so it cannot be a verb. Choose another.'
            )
        if reading.passed_over:
            raise InputError(
                f'Cannot place the word "{reading.passed_over[0]}" in the definition of "{word}".'
            )
        for step in reading.clauses:
            if step.to or step.switch or (step.obj and (not step.obj.it or step.obj.where)):
                raise InputError(
                    f'The steps of "{word}" may name no object but "it". Name objects when you use it.'
                )
            self.check_use(step, understanding)
        return type(self)({**self, word: [replace(step, obj=None) for step in reading.clauses]})

    def check_use(self, clause: Clause, understanding: Understanding) -> None:
        """Raise InputError unless the clause's words are the lexicon's, or one of these verbs by itself."""
        if clause.verb in self and (clause.modifiers or clause.axis):
            raise InputError(f'"{clause.verb}" was learned by instruction, and takes no direction or manner.')
        if clause.verb and clause.verb not in self:
            understanding.parse(clause.command)
            for slot in understanding.lexicon.words[
                1:
            ]:  # A particle fills its slot: "put down" cannot go up.
                if len({*slot} & {*clause.command.split()}) > 1:
                    raise InputError(f'The words of "{clause.command}" contradict each other.')

    def with_schemas(self, schemas: Schemas, understanding: Understanding) -> dict[str, Schema]:
        """These schemas, and one for each word."""
        every = dict(schemas)
        for word in sorted(self, key=self._depth):
            if self.schema_name(word) in schemas:
                raise InputError(f'"{word}" is the name of one of your schemas already. Choose another.')
            for step in self[word]:
                self.check_use(step, understanding)
            every[self.schema_name(word)] = _Composer(word, self, understanding, every).schema()
        return every

    def shortfall(
        self,
        word: str,
        trace: Sequence[Firing],
        recording: Recording,
        understanding: Understanding,
        schemas: Schemas,
    ) -> str | None:
        """Why some step's part of the recording does not show that step's effect, or None."""
        composer = _Composer(word, self, understanding, schemas)
        goals = composer.goals(recording.scene.objects[recording.target])
        for number, (step, goal) in enumerate(zip(self[word], goals, strict=True), start=1):
            name = _transition(number, step, goal["schema"])
            for firing in (each for each in trace if each.transition == name):
                inner = [
                    replace(each, transition=each.transition.removeprefix(f"{name}/"))
                    for each in trace
                    if each.transition.startswith(f"{name}/")
                ]
                if step.verb in self:
                    reason = self.shortfall(step.verb, inner, recording, understanding, schemas)
                else:
                    # From when its work began: it may first have put down what was left in the hand.
                    schema = schemas[goal["schema"]]
                    work = (each.start for each in inner if each.transition in schema.phases.effort)
                    reason = schema.shortfall(goal, _during(recording, next(work, firing.start), firing.end))
                if reason:
                    return reason
        return None

    def save(self, path: str | PathLike[str]) -> None:
        """Write them as JSON, atomically."""
        words = {
            word: [{"verb": step.verb, "modifiers": step.modifiers, "axis": step.axis} for step in steps]
            for word, steps in self.items()
        }
        with atomically(Path(path)) as file:
            file.write(
                json.dumps({"format": FORMAT, "version": VERSION, "words": words}, indent=1).encode() + b"\n"
            )

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a file that `save` wrote."""
        try:
            if Path(path).stat().st_size > LARGEST_FILE:
                raise ValueError(f"it is past the limit of {LARGEST_FILE:,} bytes")
            document = json.loads(Path(path).read_bytes())
            if not isinstance(document, dict) or (document.get("format"), document.get("version")) != (
                FORMAT,
                VERSION,
            ):
                raise ValueError(f"it is not a version {VERSION} file of definitions")
            return cls(
                {
                    word: [
                        Clause(str(s["verb"]), tuple(map(str, s["modifiers"])), str(s["axis"])) for s in steps
                    ]
                    for word, steps in document["words"].items()
                }
            )
        except OSError as error:
            raise InputError(f"Cannot read the definitions {path}: {error.strerror}.") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"Cannot read the definitions {path}: {str(error).rstrip('.')}.") from error
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"The definitions {path} are damaged: {type(error).__name__}: {error}."
            ) from error

    def _length(self, word: str, within: tuple[str, ...]) -> int:
        """The steps that a word comes to."""
        if word in within:
            raise InputError(f"A word cannot be defined by itself: {' uses '.join((*within, word))}.")
        if word not in self:
            return 1
        length = 0
        for step in self[word]:
            length += self._length(step.verb, (*within, word))
            if length > MOST_STEPS:
                break
        if not 0 < length <= MOST_STEPS or len(within) > MOST_STEPS:
            raise InputError(f'"{word}" must come to between 1 and {MOST_STEPS} steps.')
        return length

    def _depth(self, word: str) -> int:
        return 1 + max(self._depth(step.verb) for step in self[word]) if word in self else 0


@dataclass(frozen=True)
class _Composer:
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
            goal = {name: Parameter(f"{number} {name}") for name in MOTOR if name != "schema"}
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
            parameters |= {f"{number} {name}": goal.get(name) for name in MOTOR}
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
