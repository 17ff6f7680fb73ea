"""The simulated body as a net sees it, and the policy that a net and its synergies make together."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Protocol

from verbarm_sim import arm_synergies, hand_synergies, reaching
from verbarm_sim.motor import Motor
from verbarm_sim.percepts import PERCEPTS, Senses
from verbarm_sim.recording import TICK
from verbarm_sim.rotations import Array
from verbarm_sim.world import Observation
from verbarm_xschemas import Firing
from verbarm_xschemas.body import PRESHAPES, Activity
from verbarm_xschemas.net import Value

SYNERGIES: dict[str, Callable[..., Activity]] = {
    "move arm": arm_synergies.move_arm,
    "move arm to": reaching.move_arm_to,
    "pivot wrist": arm_synergies.pivot_wrist,
    "wait": arm_synergies.wait,
    "apply hand": hand_synergies.apply_hand,
    "tighten grip": hand_synergies.tighten_grip,
    "release": hand_synergies.release,
    **{request.synergy: partial(hand_synergies.preshape, posture) for posture, request in PRESHAPES.items()},
}


class SimulatedBody:
    """Implements `verbarm_xschemas.Body`. It knows the world only through observations."""

    def __init__(self, senses: Senses) -> None:
        self.senses = senses
        self.motor = Motor()

    def start(self, synergy: str, arguments: Mapping[str, Value]) -> Activity:
        """Begin a synergy."""
        if synergy not in SYNERGIES:
            raise ValueError(f'Unknown synergy "{synergy}". The body has: {", ".join(SYNERGIES)}.')
        return SYNERGIES[synergy](self.motor, self.senses, **arguments)

    def perceive(self, percept: str) -> bool | None:
        """Whether a percept holds."""
        if percept not in PERCEPTS:
            raise ValueError(f'Unknown percept "{percept}". The body has: {", ".join(PERCEPTS)}.')
        return PERCEPTS[percept](self.senses)


class Run(Protocol):
    """A run of a net, on any engine."""

    trace: list[Firing]
    finished: bool
    failure: str | None

    def advance(self, time: float) -> None:
        """Do all that is to be done at `time`, in seconds."""


class NetPolicy:
    """Turns observations into motor commands by running a net."""

    def __init__(self, execution: Run, body: SimulatedBody) -> None:
        self.execution, self._body, self._ticks = execution, body, 0

    def act(self, observation: Observation) -> Array | None:
        """The next tick's motor command, or None once the net has finished.

        Given the same observation again, it goes on by what it last felt.
        """
        if observation is not self._body.senses.observation:
            self._body.senses.update(observation)
        self.execution.advance(self._ticks * TICK)
        self._ticks += 1
        return None if self.execution.finished else self._body.motor.command()
