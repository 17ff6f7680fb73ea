"""Tasks for the environments: a command, and a scene in which a speaker could mean it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verbarm.errors import choose
from verbarm.informant import Informant
from verbarm.staging import stage
from verbarm_sim.objects import SceneObject, draw, make
from verbarm_sim.scene import Scene

COMMAND_BYTES = 64
WITH_DIRECTION = 0.5  # How often a verb that takes a direction is given one.
MIDDLE = ((0.48, -0.27), (0.56, -0.03))  # The part of the workspace with room to move in every direction.


@dataclass(frozen=True)
class Task:
    """What to do, and where. The target is the scene's first object."""

    verb: str
    command: str
    scene: Scene


def draw_task(informant: Informant, rng: np.random.Generator, verb: str | None = None) -> Task:
    """A command with this verb, or any, and one of the things that the vocabulary says it is done to."""
    verb = str(rng.choice(informant.verbs)) if verb is None else choose("verb", verb, informant.verbs)
    uses = [(usage, thing) for usage in informant.usages if usage.word == verb for thing in usage.things]
    usage, thing = uses[rng.integers(len(uses))]
    command = verb
    if usage.takes and rng.random() < WITH_DIRECTION:
        command += f" {informant.directions[rng.choice(usage.takes)]}"
    details: dict[str, Any] = {
        name: draw(value, rng) if isinstance(value, list) else value for name, value in thing.items()
    }
    wanted = SceneObject(**details, position=tuple(rng.uniform(*MIDDLE).tolist()))
    return Task(verb, command, stage(make(wanted, rng), wanted, rng))


def encode_command(command: str) -> NDArray[np.uint8]:
    """UTF-8, padded with zeros. Gymnasium's Text space does not survive vector environments."""
    return np.frombuffer(command.encode().ljust(COMMAND_BYTES, b"\0"), np.uint8).copy()


def decode_command(encoded: NDArray[np.uint8]) -> str:
    """The command in an observation."""
    return encoded.tobytes().rstrip(b"\0").decode()
