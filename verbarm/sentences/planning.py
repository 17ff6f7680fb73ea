"""From a sentence's clauses to actions on a scene's objects. Everything is checked before anything moves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from verbarm.errors import InputError
from verbarm.linking.features import FStruct, direction_of, world_state
from verbarm.schemas import Schemas, objection
from verbarm.sentences.clauses import Clause, Reading
from verbarm.sentences.instruction import Definitions, begins_on_the_table, goal_of, only_takes_hold
from verbarm.sentences.referring import ON_TABLE, Ambiguous, referent
from verbarm.understanding import Understanding
from verbarm_sim.scene import Solid
from verbarm_xschemas import Call, Request

DELIVERIES = ("on", "in", "to")  # Relations in which the arm can put one thing to another.
HEADINGS = {"to": 1, "toward": 1, "away": -1}  # Those that give a direction: to the landmark, or from it.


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
                if isinstance(error, Ambiguous):
                    break
            else:
                if not self._ruled_out(actions[0], solids):
                    return reading, actions
                doomed.append((reading, actions))
        if doomed:
            return doomed[0]
        raise min(errors, key=lambda each: isinstance(each, _Misread))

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
        for clause in clauses:
            if clause.obj and clause.obj.it and focus is None and actions:
                clause = replace(clause, obj=None)  # It is whatever the lexicon chose for the clause before.
            if (
                clause.obj and clause.to
            ):  # A verb that cannot take this place is the worse fault, so it is found first.
                self._action(
                    replace(clause, obj=replace(clause.obj, any="any"), to=replace(clause.to, any="any")),
                    solids,
                    focus,
                )
            action = self._action(clause, solids, focus)
            focus = action.target
            if not (clause.verb or clause.switch):
                continue
            if actions and (posture := self._hold_for(actions[-1], action, solids)) is not None:
                actions[-1] = replace(action, posture=posture)
            else:
                actions.append(action)
        return actions

    def _action(self, clause: Clause, solids: Sequence[Solid], focus: int | None) -> Action:
        self.definitions.check_use(clause, self.understanding)
        target, place = focus, None
        if clause.obj:
            # In "put the block on the blue block", the first is not the second.
            named = [referent(clause.to, solids, focus)] if clause.to and clause.to.colour else []
            target = referent(clause.obj, solids, focus, but=named)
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
                raise InputError(f'The arm can put a thing only on or in another, not "{clause.to}".')
            return replace(action, destination=None if place == ON_TABLE else place)
        if clause.to.rel not in HEADINGS or place == ON_TABLE or clause.verb in self.definitions:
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
