"""A clause's goal, and when one goal is only the beginning of the next."""

from verbarm.errors import InputError
from verbarm.linking.features import FStruct
from verbarm.schemas.get import GET
from verbarm.schemas.schema import Schema
from verbarm.sentences.clauses import Clause
from verbarm.understanding import Understanding
from verbarm_sim.scene import Solid
from verbarm_xschemas.body import ALOFT
from verbarm_xschemas.net import START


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
