"""Scenario i, from the seed, the settings and i alone."""

import sys
from collections.abc import Mapping
from numbers import Integral

import numpy as np

from verbarm.errors import InputError
from verbarm.linking.features import FStruct, checked, world_state
from verbarm.schemas import SCHEMAS, Schemas, objection, values_with
from verbarm.schemas.schema import Schema, pick
from verbarm_sim.objects import SceneObject, kinds, make
from verbarm_sim.scene import Solid

# Constraints that this many draws do not meet are refused. Once they have been met, drawing goes on
# for as long as it takes.
TRIAL_DRAWS = 4000


def terms_of(where: str | Mapping[str, object] | None, values: Mapping[str, list[str]]) -> FStruct:
    """Read "schema=slide force=high", or a mapping. `object` may be named as well as any of `values`."""
    if isinstance(where, str):
        terms = "=".join(part.strip() for part in where.replace(",", " ").split("=")).split()
        pairs = [term.partition("=") for term in terms]
        if bad := [name for name, equals, _ in pairs if not equals]:
            raise InputError(f'Expected feature=value, as in "schema=slide force=high", not "{bad[0]}".')
        where = {name.casefold(): value for name, _, value in pairs}
        if len(where) < len(pairs):
            raise InputError("A feature is constrained twice. Give each one value.")
    return checked(where or {}, {**values, "object": list(kinds())})


def constraints(where: str | Mapping[str, object] | None, schemas: Schemas = SCHEMAS) -> FStruct:
    """The terms that generated scenarios must meet."""
    wanted = terms_of(where, values_with(schemas))
    if "elbow" in wanted:
        raise InputError("The elbow follows from the direction and cannot be chosen. Constrain dir instead.")
    return wanted


def posed(schema: Schema, rng: np.random.Generator, schemas: Schemas) -> tuple[FStruct, SceneObject]:
    """One of the schema's own samples, with its goal in standard spelling."""
    goal, wanted = schema.sample(rng)
    return checked({**goal, "schema": schema.name}, values_with(schemas)), wanted


def problem(
    rng: np.random.Generator,
    where: FStruct,
    schemas: Schemas = SCHEMAS,
    draws: int = sys.maxsize,
    obj: SceneObject | None = None,
) -> tuple[FStruct, SceneObject, Solid]:
    """A goal and an object, drawn by fixed weights until they meet the constraints.

    `obj` takes the place of the objects that the schemas draw. It gets only goals that suit it.
    """
    weights = {name: schema.weight for name, schema in schemas.items() if where.get("schema", name) == name}
    for _ in range(draws):
        goal, wanted = posed(schemas[pick(rng, weights)], rng, schemas)
        if any(goal.get(name, value) != value for name, value in where.items()):
            continue
        wanted = obj or wanted
        solid = make(wanted, rng)
        if obj and not fits(goal, solid, schemas):
            continue
        if where.items() <= (world_state(solid) | goal | {"object": wanted.kind}).items():
            return goal, wanted, solid
    asked = " ".join(f"{name}={value}" for name, value in where.items())
    on = f" on {obj.kind}" if obj else ""
    raise InputError(f"The generator makes no scenario with {asked}{on}. Drop one of the constraints.")


def fits(goal: FStruct, solid: Solid, schemas: Schemas) -> bool:
    """Whether the goal can apply to the object, and is a sensible way to treat it."""
    schema = schemas[goal["schema"]]
    return objection(schema, goal, solid) is None and schema.suits(goal, solid)


def generator_for(seed: int, *stream: int) -> np.random.Generator:
    """The random numbers of one episode."""
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"A seed is a whole number, zero or more, not {seed!r}.")
    return np.random.default_rng([seed, len(stream), *stream])
