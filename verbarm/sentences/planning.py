"""From a sentence's clauses to actions on a scene's objects. Everything is checked before anything moves."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from verbarm.errors import InputError
from verbarm.linking.features import FStruct, direction_of, world_state
from verbarm.schemas import Schemas, objection
from verbarm.schemas.place import DROP, PLACE
from verbarm.schemas.rotate import ROTATE
from verbarm.schemas.slide import SLIDE
from verbarm.schemas.touch import TOUCH
from verbarm.sentences.clauses import SIDEWAYS, Clause, Reading
from verbarm.sentences.goals import begins_on_the_table, goal_of, only_takes_hold
from verbarm.sentences.instruction import Definitions
from verbarm.sentences.referring import DISTANCES, ON_TABLE, Refusal, referent, referents
from verbarm.understanding import Understanding
from verbarm_sim.scene import Solid
from verbarm_xschemas import Call, Request

DELIVERIES = ("on", "in")  # Relations in which the arm can put one thing to another.
HEADINGS = {"to": 1, "toward": 1, "away": -1}  # Those that give a direction: to the landmark, or from it.
AIMED = (SLIDE.name, TOUCH.name, ROTATE.name)  # Schemas that take such a direction, as roll and hit do.
MOST_ACTIONS = 100  # Of one sentence, with its plurals spelt out.


class _Misread(InputError):
    """A verb was given a place that it cannot take. Another reading's fault is likelier the real one."""


@dataclass(frozen=True)
class Action:
    """A clause with its objects found."""

    clause: Clause
    target: int | None  # None leaves the choice to the lexicon, as a bare verb does.
    destination: int | None = None
    landmark: int | None = None  # What it is to move toward or away from.
    posture: str = ""  # How it was to be taken hold of.


@dataclass(frozen=True)
class Planner:
    """What an arm knows, for the purpose of obeying sentences."""

    understanding: Understanding
    definitions: Definitions
    schemas: Schemas

    def plan(
        self, readings: Sequence[Reading], solids: Sequence[Solid], focus: int | None
    ) -> tuple[Reading, list[Action]]:
        """The likeliest reading that makes sense among these objects. `focus` is what "it" is at first."""
        errors, doomed = [], []
        for reading in (each for each in readings if not each.defines):
            try:
                actions = self._actions(reading.clauses, solids, focus)
            except InputError as error:
                errors.append(error)
                if isinstance(error, Refusal):
                    break
            else:
                if not self._ruled_out(actions[0], solids):
                    return reading, actions
                doomed.append((reading, actions))
        if doomed:
            return doomed[0]
        fault = min(errors, key=lambda each: isinstance(each, _Misread))
        if ignored := ", ".join(readings[0].passed_over):
            raise InputError(f"{fault} Passed over: {ignored}.")
        raise fault

    def goal(
        self, action: Action, solid: Solid, solids: Sequence[Solid], *, contact: bool = False
    ) -> FStruct:
        """The goal for an action on its object, as things now stand."""
        clause = action.clause
        if clause.verb in self.definitions:
            return {"schema": self.definitions.schema_name(clause.verb)}
        if not clause.verb:  # A light is to be switched: do what is usually done with such a thing.
            verb = self.understanding.parse(self.understanding.label(world_state(solid)) or "")[0]
            clause = replace(clause, verb=verb)
        if action.landmark is not None and clause.to:
            (x, y, _), (to_x, to_y, _) = solid.position, solids[action.landmark].position
            way = direction_of(HEADINGS[clause.to.rel] * np.array([to_x - x, to_y - y, 0]))
            clause = replace(clause, modifiers=(*clause.modifiers, way))
        goal = goal_of(clause, solid, self.understanding, contact=contact)
        held = goal | {"posture": action.posture}
        return held if action.posture and not objection(self.schemas[goal["schema"]], held, solid) else goal

    def _actions(self, clauses: Sequence[Clause], solids: Sequence[Solid], focus: int | None) -> list[Action]:
        actions: list[Action] = []
        found: list[Action] = []
        for clause in self._sharing_an_object(clauses, solids, focus):
            if len(found) > 1 and (not clause.obj or clause.obj.it):
                raise Refusal(f'Say which object to "{clause.command}": the step before has several.')
            if clause.obj and clause.obj.it and focus is None and actions:
                clause = replace(clause, obj=None)  # It is whatever the lexicon chose for the clause before.
            found = self._clause_actions(clause, solids, focus)
            for action in found:
                focus = action.target
                if not (clause.verb or clause.switch):
                    continue
                if actions and (posture := self._hold_for(actions[-1], action, solids)) is not None:
                    actions[-1] = replace(action, posture=posture)
                else:
                    actions.append(action)
        if len(actions) > MOST_ACTIONS:
            raise InputError(
                f"A sentence comes to at most {MOST_ACTIONS} actions, and this to {len(actions)}."
            )
        return actions

    def _sharing_an_object(
        self, clauses: Sequence[Clause], solids: Sequence[Solid], focus: int | None
    ) -> Sequence[Clause]:
        """ "Lift and drop the box" lifts the box too. "Let go and lift the box" lets go of what is held."""
        first, *rest = clauses
        bare = list(
            takewhile(lambda each: not (each.obj or each.to or SIDEWAYS & {*each.modifiers}), clauses)
        )
        if not (0 < len(bare) < len(clauses) and (obj := clauses[len(bare)].obj)) or obj.it:
            return clauses
        if focus is not None and self._schema(first, focus, solids) in (PLACE.name, DROP.name):
            return clauses
        return [replace(first, obj=obj), *rest]

    def _schema(self, clause: Clause, target: int, solids: Sequence[Solid]) -> str:
        return self.goal(Action(clause, target), solids[target], solids)["schema"]

    def _clause_actions(self, clause: Clause, solids: Sequence[Solid], focus: int | None) -> list[Action]:
        """One for each of its objects."""
        self.definitions.check_use(clause, self.understanding)
        if not clause.obj:
            return [self._action(clause, focus, solids, focus)]
        if clause.to and clause.to.several:
            raise InputError(f'"{clause.to}" is more than one place.')
        self._refuse_a_place_to_go_to(clause, solids, focus)
        if clause.to:  # A verb that cannot take this place is the worse fault, so it is found first.
            target = referents(replace(clause.obj, any="any", also=None), solids, focus)[0]
            self._action(replace(clause, to=replace(clause.to, any="any")), target, solids, focus)
        # In "put the block on the blue block", the first is not the second.
        named = [referent(clause.to, solids, focus)] if clause.to and clause.to.colour else []
        targets = referents(clause.obj, solids, focus, but=named)
        actions = [self._action(clause, target, solids, focus) for target in targets]
        if len(targets) > 1 and not clause.to and self._delivers(self._schema(clause, targets[0], solids)):
            raise _Misread(f'Say where "{clause.obj}" is to go.')
        return actions

    def _refuse_a_place_to_go_to(self, clause: Clause, solids: Sequence[Solid], focus: int | None) -> None:
        """In "push the red block off the table", a place that is not needed to find the block is an aim."""
        if not (clause.obj and (where := clause.obj.where)) or clause.to or SIDEWAYS & {*clause.modifiers}:
            return
        if where.rel in DISTANCES or clause.obj.part:
            return
        try:
            target = referent(replace(clause.obj, where=None, any=""), solids, focus)
        except InputError:
            return
        if where.rel in DELIVERIES:  # "Push the red block on the table" tells where it is, if it is there.
            with suppress(InputError):
                referent(clause.obj, solids, focus)
                return
        schema = "" if target == ON_TABLE else self._schema(clause, target, solids)
        if schema == DROP.name and where.rel != "from":
            raise _Misread(f'The arm can put a thing only on or in another, not "{where}".')
        if schema == SLIDE.name:
            raise (InputError if where.rel in (*DELIVERIES, *HEADINGS) else Refusal)(
                f'The arm slides a thing in a direction, or toward or away from another, not "{where}".'
            )

    def _action(
        self, clause: Clause, target: int | None, solids: Sequence[Solid], focus: int | None
    ) -> Action:
        place = None
        if target == ON_TABLE:
            raise InputError("The arm acts on what is on the table, not on the table itself.")
        if clause.switch and not clause.verb and (target is None or not solids[target].lamp):
            raise InputError(f"Only a light can be switched {clause.switch}.")
        if clause.to:
            if target is None:
                raise InputError(
                    f"Say what is to go there: one of {', '.join(each.name for each in solids)}."
                )
            place = referent(clause.to, solids, focus, but=[target])
            if place == target:
                raise InputError(f"The {solids[target].name} cannot go {clause.to.rel} itself.")
        action = Action(clause, target)
        goal = {} if target is None else self.goal(action, solids[target], solids)
        if not clause.to:
            if _swallows_its_place(clause) and self._delivers(goal["schema"]):
                raise _Misread(f'Say where "{clause.obj}" is to go.')
            return action
        if self._delivers(goal["schema"]):
            if clause.to.rel not in DELIVERIES:
                fault = _Misread if clause.to.rel in HEADINGS else Refusal  # "Move" may yet be to slide.
                raise fault(f'The arm can put a thing only on or in another, not "{clause.to}".')
            return replace(action, destination=None if place == ON_TABLE else place)
        if clause.to.rel not in HEADINGS or place == ON_TABLE or clause.axis or goal["schema"] not in AIMED:
            raise _Misread(f'"{clause.command}" does not go with "{clause.to}".')
        action = replace(action, landmark=place)
        self.goal(action, solids[target or 0], solids)  # A second direction is refused here.
        return action

    def _hold_for(self, first: Action, second: Action, solids: Sequence[Solid]) -> str | None:
        """The posture, if the first action is only the taking hold with which the second begins anyway."""
        if first.target is None or first.target != second.target:
            return None
        goals = [self.goal(each, solids[first.target], solids) for each in (first, second)]
        folds = only_takes_hold(goals[0]) and begins_on_the_table(self.schemas[goals[1]["schema"]])
        return goals[0].get("posture", "") if folds else None

    def _ruled_out(self, action: Action, solids: Sequence[Solid]) -> bool:
        if action.target is None:
            return False
        goal = self.goal(action, solids[action.target], solids)
        return bool(objection(self.schemas[goal["schema"]], goal, solids[action.target]))

    def _delivers(self, name: str) -> bool:
        """Whether a schema takes its object to its destination."""
        steps = [transition.does for transition in self.schemas[name].net.transitions]
        return any(
            isinstance(each, Request) and "destination" in each.arguments.values() for each in steps
        ) or any(
            isinstance(each, Call) and not each.roles and each.schema != name and self._delivers(each.schema)
            for each in steps
        )


def _swallows_its_place(clause: Clause) -> bool:
    """Whether the object's place could be the destination. In "put the block on it down", it could not."""
    if not clause.obj or not clause.obj.where:
        return False
    outside = set(clause.modifiers) - set(clause.obj.text.split())
    return bool(clause.obj.it) or not outside & set(clause.verb.split())
