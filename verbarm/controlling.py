"""A body's side of acting: it links goals, and runs nets on observations. It never holds the world."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

import numpy as np

from verbarm.errors import unknown
from verbarm.linking.features import checked
from verbarm.schemas import Schemas, link, objection, values_with
from verbarm.schemas.schema import Parameters
from verbarm_sim.control import NetPolicy, Run, SimulatedBody
from verbarm_sim.percepts import Senses
from verbarm_xschemas import Execution, Net, SynergyFailure
from verbarm_xschemas.net import Value

ENGINES = ("petri", "neural")


class Controller:
    """One body's senses and set points, which last from one net to the next."""

    def __init__(
        self,
        senses: Senses,
        schemas: Schemas,
        rng: np.random.Generator,
        engine: str = "petri",
        silenced: Collection[str] = (),
    ) -> None:
        self.senses, self.body = senses, SimulatedBody(senses)
        self._schemas, self._rng = schemas, rng
        self._engine: Callable[..., Run] = Execution
        if engine == "neural":
            from verbarm.neural.running import NeuralExecution

            self._engine = partial(NeuralExecution, silenced=silenced)

    def policy(self, net: Net, parameters: Parameters, stop_before: Collection[str] = ()) -> NetPolicy:
        """A run of the net, which starts at its first `act`."""
        execution = self._engine(
            net, self.body, parameters, stop_before=stop_before, subschemas=self._subschema
        )
        return NetPolicy(execution, self.body)

    @contextmanager
    def _subschema(
        self, name: str, features: Mapping[str, Value], roles: Mapping[str, str]
    ) -> Iterator[tuple[Net, Parameters]]:
        """Link a call as any goal is linked, with its roles bound for as long as it runs."""
        schemas, senses = self._schemas, self.senses
        if name not in schemas:
            raise unknown("schema", name, schemas)
        goal = checked({**features, "schema": name}, values_with(schemas))
        target, destination = senses.target, senses.destination
        inner = senses.filler(roles.get("object", "object"))
        if "destination" in roles:
            senses.destination = (
                None if roles["destination"] == "table" else senses.filler(roles["destination"])
            )
        senses.attend(inner)
        try:
            if reason := objection(schemas[name], goal, senses.solid):
                raise SynergyFailure(reason)
            yield schemas[name].net, link(schemas[name], goal, senses.solid, self._rng)
        finally:
            senses.attend(target)
            senses.destination = destination
