"""The one way through: a goal becomes a net's parameters, the net drives the body, and it is all measured."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from verbarm.controlling import ENGINES, Controller
from verbarm.episode import Episode
from verbarm.errors import InputError, unknown
from verbarm.linking.features import FStruct
from verbarm.schemas import SCHEMAS, Schemas, link, objection, schema_of
from verbarm.schemas.schema import Parameters, Schema
from verbarm.staging import cluttered, stage
from verbarm_sim.control import Run
from verbarm_sim.objects import SceneObject
from verbarm_sim.percepts import Senses
from verbarm_sim.recording import NOTHING, Recording
from verbarm_sim.scene import MOST_NOISE, Disturbance, Scene, Solid
from verbarm_sim.world import STEPS_PER_TICK, Observation, World

PLACEMENTS = 20  # How many places staging offers before it accepts that none is within reach.
MOST_CLUTTER = 3  # More seldom fit round a box and its way.
UNREACHABLE = ("out of reach", "no room for the hand")


@dataclass(frozen=True)
class Conditions:
    """What stays the same from one episode to the next."""

    schemas: Schemas = field(default_factory=lambda: SCHEMAS)
    noise: float = 0.0  # These three are for scenes that are staged; a scene file has its own.
    clutter: int = 0
    disturbances: tuple[Disturbance, ...] = ()
    steps_per_tick: int = STEPS_PER_TICK
    watcher: Callable[[Scene, Observation], None] | None = None  # Called after every tick.
    engine: str = "petri"  # Or "neural", which runs each net as threshold units.
    silenced: tuple[str, ...] = ()  # The neural engine's units that never fire.

    def __post_init__(self) -> None:
        if not 0 <= self.noise <= MOST_NOISE:
            raise InputError(f"Noise is from 0 to {MOST_NOISE} m, not {self.noise}. Is it in millimetres?")
        if not 0 <= self.clutter <= MOST_CLUTTER:
            raise InputError(f"Clutter is from 0 to {MOST_CLUTTER} objects, not {self.clutter}.")
        if self.engine not in ENGINES:
            raise unknown("engine", self.engine, ENGINES)
        if self.silenced:
            if self.engine != "neural":
                raise InputError('Only the engine "neural" has units to silence.')
            from verbarm.neural.running import check_silenced

            check_silenced(self.silenced, [schema.net for schema in self.schemas.values()])


USUAL = Conditions()


class Performer:
    """A body in a world, which carries out one goal after another."""

    def __init__(self, scene: Scene, rng: np.random.Generator, conditions: Conditions = USUAL) -> None:
        self._world = World(scene, steps_per_tick=conditions.steps_per_tick)
        self.senses = Senses(scene, self._world.observation, rng)
        self._controller = Controller(
            self.senses, conditions.schemas, rng, conditions.engine, conditions.silenced
        )
        self._rng, self._conditions = rng, conditions

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the world."""
        self._world.close()

    def rest(self) -> Recording:
        """The recording of doing nothing."""
        return self._world.cut(self.senses.target)

    def perform(self, goal: FStruct, target: int = 0, destination: int | None = None) -> Episode:
        """Run the goal's schema to its end. With `contact=true`, the episode starts once the hand is on."""
        schema, senses = schema_of(goal, self._conditions.schemas), self.senses
        senses.attend(target)
        senses.destination, senses.aim = destination, None
        failure, trace = objection(schema, goal, senses.solid), []
        if not failure:
            parameters = link(schema, goal, senses.solid, self._rng)
            if goal.get("contact") == "true" and not senses.gripping():
                execution = self._run(schema, parameters, stop_before=schema.starts or schema.phases.effort)
                failure, trace = execution.failure, execution.trace
                if not failure:
                    self._world.cut(target)
        if not failure:
            execution = self._run(schema, parameters)
            failure, trace = execution.failure, execution.trace
        recording = self._world.cut(target)
        features, measurements = schema.measure(senses.posture, trace, recording)
        failure = failure or schema.shortfall(goal, recording) or _astray(recording, destination)
        return Episode(goal, failure, features, measurements, trace, recording, schema.net)

    def _run(self, schema: Schema, parameters: Parameters, stop_before: Collection[str] = ()) -> Run:
        policy = self._controller.policy(schema.net, parameters, stop_before)
        observation = self._world.observation
        while (command := policy.act(observation)) is not None:
            observation = self._world.step(command)
            if self._conditions.watcher:
                self._conditions.watcher(self._world.scene, observation)
        return policy.execution


def _astray(recording: Recording, destination: int | None) -> str | None:
    """If there is a destination, the target must end resting against it."""
    last = recording.final_contacts()
    pairs = [{int(row["object"]), int(row["other"])} for row in last[last["link"] == NOTHING]]
    return (
        None if destination is None or {recording.target, destination} in pairs else "not on its destination"
    )


def out_of_reach(episode: Episode) -> bool:
    """Whether the planner ruled it out before the arm had moved."""
    return len(episode.recording) == 1 and episode.failure in UNREACHABLE


def begin(
    goal: FStruct, wanted: SceneObject, solid: Solid, rng: np.random.Generator, conditions: Conditions = USUAL
) -> tuple[Performer, Episode]:
    """Stage the object for the goal and perform it. The performer is left open for further goals.

    A place that the planner rules out before the arm has moved is drawn again, and counted. Once the arm has
    moved, the outcome stands.
    """
    schema = schema_of(goal, conditions.schemas)
    wanted = schema.arrange(goal, wanted, solid, rng)
    travel = None
    if not objection(schema, goal, solid):
        parameters = link(schema, goal, solid, rng)
        travel = np.array(parameters.get("travel", (0, 0, 0))) * (2 if parameters["repeats"] else 1)
    ruled_out = 0
    while True:
        scene = cluttered(
            schema.furnish(goal, stage(solid, wanted, rng, travel), rng), conditions.clutter, rng, travel
        )
        scene = replace(scene, noise=conditions.noise, disturbances=conditions.disturbances)
        performer = Performer(scene, rng, conditions)
        episode = performer.perform(goal)
        episode.places_ruled_out = ruled_out
        if not out_of_reach(episode) or wanted.position or ruled_out + 1 == PLACEMENTS:
            return performer, episode
        performer.close()
        ruled_out += 1


def enact(
    goal: FStruct, wanted: SceneObject, solid: Solid, rng: np.random.Generator, conditions: Conditions = USUAL
) -> Episode:
    """`begin`, for a single goal."""
    performer, episode = begin(goal, wanted, solid, rng, conditions)
    performer.close()
    return episode
