"""The one way through: a goal becomes a net's parameters, the net drives the body, and it is all measured."""

from collections.abc import Collection
from typing import Self

import numpy as np

from verbarm.episode import Episode
from verbarm.linking.features import FStruct
from verbarm.linking.measuring import measure
from verbarm.schemas import SCHEMAS, Schemas, link, objection, schema_of
from verbarm.schemas.schema import Parameters, Schema
from verbarm.staging import stage
from verbarm_sim.control import NetPolicy, SimulatedBody
from verbarm_sim.objects import SceneObject
from verbarm_sim.percepts import Senses
from verbarm_sim.recording import Recording
from verbarm_sim.scene import Scene, Solid
from verbarm_sim.world import STEPS_PER_TICK, World
from verbarm_xschemas import Execution

PLACEMENTS = 20  # How many places staging offers before it accepts that none is within reach.
UNREACHABLE = ("out of reach", "no room for the hand")


class Performer:
    """A body in a world, which carries out goals on one of its objects."""

    def __init__(
        self, scene: Scene, target: int = 0, schemas: Schemas = SCHEMAS, steps_per_tick: int = STEPS_PER_TICK
    ) -> None:
        self._world = World(scene, steps_per_tick=steps_per_tick)
        self._body = SimulatedBody(Senses(scene, target, self._world.observation))
        self._schemas = schemas

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._world.close()

    def rest(self) -> Recording:
        """The recording of doing nothing."""
        return self._world.cut(self._body.senses.target)

    def perform(self, goal: FStruct, rng: np.random.Generator) -> Episode:
        """Run the goal's schema to its end. With `contact=true`, the episode starts once the hand is on."""
        schema, senses = schema_of(goal, self._schemas), self._body.senses
        failure, trace = objection(schema, goal, senses.solid), []
        if not failure:
            parameters = link(schema, goal, senses.solid, rng)
            if goal.get("contact") == "true" and not senses.gripping():
                execution = self._run(schema, parameters, stop_before=schema.phases.effort)
                failure, trace = execution.failure, execution.trace
                if not failure:
                    self._world.cut(senses.target)
        if not failure:
            execution = self._run(schema, parameters)
            failure, trace = execution.failure, execution.trace
        recording = self._world.cut(senses.target)
        features, measurements = measure(schema.name, senses.posture, schema.phases, trace, recording)
        return Episode(
            goal, failure or schema.shortfall(goal, recording), features, measurements, trace, recording
        )

    def _run(self, schema: Schema, parameters: Parameters, stop_before: Collection[str] = ()) -> Execution:
        execution = Execution(schema.net, self._body, parameters, stop_before=stop_before)
        policy, observation = NetPolicy(execution, self._body), self._world.observation
        while (command := policy.act(observation)) is not None:
            observation = self._world.step(command)
        return execution


def enact(
    goal: FStruct,
    wanted: SceneObject,
    solid: Solid,
    rng: np.random.Generator,
    schemas: Schemas = SCHEMAS,
    steps_per_tick: int = STEPS_PER_TICK,
) -> Episode:
    """Stage the object for the goal, and perform the goal.

    A place that the planner rules out before the arm has moved is drawn again, and counted. Once the arm has
    moved, the outcome stands.
    """
    schema = schema_of(goal, schemas)
    wanted = schema.arrange(goal, wanted, solid, rng)
    travel = None
    if not objection(schema, goal, solid):
        parameters = link(schema, goal, solid, rng)
        travel = np.array(parameters.get("travel", (0, 0, 0))) * (2 if parameters["repeats"] else 1)
    for ruled_out in range(1 if wanted.position else PLACEMENTS):
        with Performer(stage(solid, wanted, rng, travel), 0, schemas, steps_per_tick) as performer:
            episode = performer.perform(goal, rng)
        episode.places_ruled_out = ruled_out
        if len(episode.recording) > 1 or episode.failure not in UNREACHABLE:
            break
    return episode
