"""Finding the mistakes in a user's schema before anything moves."""

import inspect
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from verbarm.describing import described
from verbarm.errors import InputError, unknown
from verbarm.linking.features import checked
from verbarm.linking.own_feature import is_number
from verbarm.schemas import Schemas, link, objection, values_with
from verbarm.schemas.schema import UNMEASURED, Parameters, Schema
from verbarm.sets.sampling import posed
from verbarm_sim.control import SYNERGIES
from verbarm_sim.objects import make
from verbarm_sim.percepts import PERCEPTS
from verbarm_sim.reaching import DESTINATIONS, Triple
from verbarm_xschemas import Call, Condition, Net, Parameter, Request, Transition
from verbarm_xschemas.net import DONE

ROLES = ("object", "destination")
FILLERS = (*ROLES, "held", "topmost")
TRIALS = 40  # Sampled goals whose parameters are looked at.
MOST_STATES = 20_000  # A net with more, or an unbounded one, is not searched for a way to `done`.


def check(schema: Schema, schemas: Schemas, *, to_run: bool = True) -> None:
    """Raise InputError for the first mistake. `schemas` are those that it may call."""
    where = f"In the schema {schema.name}"
    with _blaming(where):
        _check_features(schema, schemas)
    trials = _trials(schema, schemas, where)
    for transition in schema.net.transitions:
        with _blaming(f'{where}, transition "{transition.name}"'):
            _check_conditions(transition, schema.net)
            if isinstance(transition.does, Request):
                _check_request(transition.does, trials)
            elif isinstance(transition.does, Call):
                _check_call(transition.does, trials, schemas)
            elif transition.does is not None:
                raise InputError("`does` takes a synergy with its arguments, as in Release(), or a Call.")
    with _blaming(f"{where}, phases"):
        _check_phases(schema, schemas)
    if to_run:
        with _blaming(where):
            _check_way_to_done(schema.net)


@contextmanager
def _blaming(where: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    except Exception as error:  # The user's own functions may raise anything.
        raise InputError(f"{where}: {type(error).__name__}: {error}") from error


def _known(what: str, name: object, choices: Collection[str]) -> None:
    if name not in choices:
        raise unknown(what, name, choices or ["none"])


def _check_features(schema: Schema, schemas: Schemas) -> None:
    """A lexicon knows a feature by its name alone, so one name must have one meaning."""
    everyones = [feature for each in schemas.values() for feature in each.features]
    for feature in schema.features:
        if any(other.name == feature.name and other != feature for other in everyones):
            raise InputError(f'Two different features are called "{feature.name}". Share one, or rename one.')


def _trials(schema: Schema, schemas: Schemas, where: str) -> list[Parameters]:
    """The parameters for some of the schema's own samples."""
    rng, trials = np.random.default_rng(0), []
    for _ in range(TRIALS):
        with _blaming(f"{where}, `sample`"):
            goal, wanted = posed(schema, rng, schemas)
            solid = make(described(wanted), rng)
        with _blaming(f"{where}, `objection`"):
            reason = objection(schema, goal, solid)
        if not reason:
            with _blaming(f"{where}, `parameters`"):
                trials.append(link(schema, goal, solid, rng))
    if not trials:
        raise InputError(f"{where}: `sample` gives only goals that cannot apply: {reason}.")
    return trials


def _check_conditions(transition: Transition, net: Net) -> None:
    if not all(isinstance(guard, Condition) for guard in transition.when):
        raise InputError("`when` takes percepts, such as verbarm.parts.GRIPPING, and settings.")
    for arc in (*transition.when, *transition.until):
        if not isinstance(arc, Condition):
            _known("place", arc, net.places)
        elif not arc.setting:
            _known("percept", arc.name, PERCEPTS)


def _values(argument: object, trials: Sequence[Parameters]) -> list[Any]:
    """What an argument comes to."""
    if not isinstance(argument, Parameter):
        return [argument]
    supplied = dict.fromkeys(name for trial in trials for name in trial)
    if argument.name not in supplied:
        raise InputError(f"{unknown('parameter', argument.name, supplied)} `parameters` supplies more.")
    return [trial[argument.name] for trial in trials if argument.name in trial]


def _check_request(request: Request, trials: Sequence[Parameters]) -> None:
    _known("synergy", request.synergy, SYNERGIES)
    arguments = {name: _values(argument, trials) for name, argument in request.arguments.items()}
    if request.synergy == "move arm to":  # Each destination has its own arguments.
        if "dest" not in arguments:
            raise InputError(f"MOVE ARM TO needs the argument `dest`: {', '.join(DESTINATIONS)}.")
        for dest in dict.fromkeys(arguments.pop("dest")):
            _known("dest", dest, DESTINATIONS)
            _check_arguments(f"{request.synergy} {dest}", DESTINATIONS[dest], arguments)
    else:
        _check_arguments(request.synergy, SYNERGIES[request.synergy], arguments)


def _check_arguments(synergy: str, function: Any, arguments: Mapping[str, list[Any]]) -> None:
    declared = inspect.signature(function).parameters
    accepted = {name: each for name, each in declared.items() if each.kind is each.KEYWORD_ONLY}
    for name in arguments:
        _known(f"argument of {synergy.upper()}", name, accepted)
    for name, each in accepted.items():
        if each.default is each.empty and name not in arguments:
            raise InputError(f"{synergy.upper()} needs the argument `{name}`.")
        for value in arguments.get(name, ()):
            if each.annotation == Triple and not (np.shape(value) == (3,) and all(map(is_number, value))):
                raise InputError(f"`{name}` must be three numbers (x, y, z), not {value!r}.")
            scalar = each.annotation is float or (each.annotation == float | None and value is not None)
            if scalar and not (is_number(value) and value >= 0):
                raise InputError(f"`{name}` must be a number, zero or more, not {value!r}.")


def _check_call(call: Call, trials: Sequence[Parameters], schemas: Schemas) -> None:
    _known("subschema", call.schema, schemas)
    for feature, argument in call.goal.items():
        for value in _values(argument, trials):
            checked({feature: value}, values_with(schemas))
    for role, filler in call.roles.items():
        _known("role", role, ROLES)
        _known(f"filler of {role}", filler, (*FILLERS, "table") if role == "destination" else FILLERS)


def _check_phases(schema: Schema, schemas: Schemas) -> None:
    phases, transitions = schema.phases, [each.name for each in schema.net.transitions]
    anyones = dict.fromkeys(step.name for each in schemas.values() for step in each.net.transitions)
    rounds = () if phases.rounds == UNMEASURED.rounds else phases.rounds
    for names in (phases.effort, phases.motion, phases.along_motion, phases.strikes, rounds, schema.starts):
        if isinstance(names, str):
            raise InputError(f'Transitions are given as a tuple: ("{names}",).')
        for name in names:
            outer, *inner = [name] if name in transitions else name.split("/")
            _known("transition", outer, transitions)
            for step in inner:
                _known("transition of a subschema", step, anyones)


def _check_way_to_done(net: Net) -> None:
    from verbarm_xschemas.analysis import analyze

    if not any(DONE in (*each.gives, *each.otherwise) for each in net.transitions):
        raise InputError(f'No transition leads to the place "{DONE}".')
    try:
        analysis = analyze(net, limit=MOST_STATES)
    except ValueError:
        return
    if not analysis.can_succeed:
        raise InputError(
            f'No run reaches "{DONE}". These never fire: {", ".join(analysis.dead_transitions)}.'
        )
