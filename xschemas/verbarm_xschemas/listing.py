"""A net as text for the terminal."""

from collections.abc import Mapping

from verbarm_xschemas.net import Call, Condition, Net, Transition


def listing(net: Net) -> str:
    """The net's name and first marking, then one transition a line, in the order in which they compete.

    A place is `(name)`, a percept `name?` and a setting `<name>`. A call has angled brackets.

    >>> from verbarm_xschemas import NetBuilder
    >>> from verbarm_xschemas.body import AT_GOAL, GRIPPING, MoveArm
    >>> net = NetBuilder("nudge")
    >>> net.transition("move", "start", to={"moved": 2}, when=GRIPPING, does=MoveArm(), until=AT_GOAL)
    >>> print(listing(net.build()))
    NUDGE begins with (start)
      (start) + gripping? ──[ move: MOVE ARM ]──> (moved ×2)   until at goal
    """
    title = f"{net.name.upper()} begins with {' + '.join(_places(net.marking)) or 'no tokens'}"
    return "\n".join([title, *(f"  {_line(transition)}" for transition in net.transitions)])


def _line(transition: Transition) -> str:
    inputs = " + ".join([*_places(transition.takes), *map(_guard, transition.when)])
    outputs = " + ".join(_places(transition.gives))
    name = f"{transition.name}: {transition.does.name.upper()}" if transition.does else transition.name
    aborts = " or ".join(f"({arc})" if isinstance(arc, str) else str(arc) for arc in transition.until)
    shape = f"⟨ {name} ⟩" if isinstance(transition.does, Call) else f"[ {name} ]"
    clauses = {"until": aborts, "otherwise": " + ".join(_places(transition.otherwise))}
    notes = "".join(f"   {word} {clause}" for word, clause in clauses.items() if clause)
    return f"{inputs} ──{shape}──> {outputs}".strip() + notes


def _places(tokens: Mapping[str, int]) -> list[str]:
    return [f"({place} ×{n})" if n > 1 else f"({place})" for place, n in tokens.items() if n]


def _guard(condition: Condition) -> str:
    return f"<{condition}>" if condition.setting else f"{condition}?"
