"""From an execution to its linking features: Figure 4.2, read off the trace and the recording."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from verbarm.linking.effort import effort
from verbarm.linking.features import ACCEL, DUR, ELBOW, FORCE, STRIKE, FStruct, direction_of, world_state
from verbarm_sim.appearance import handled
from verbarm_sim.hulls import sides
from verbarm_sim.recording import TICK, Recording
from verbarm_sim.rotations import Array, Y, Z, length, matrix, rotation_vector, unit
from verbarm_xschemas import Firing

WINDOW = 6  # ticks. Force and acceleration are means over this tenth of a second.
IMPACT = 1  # ticks at the end of a strike that hold its impact, which the time step does not resolve.
ONE_SIDED = 0.8  # Contact forces that cancel no more than this press one way; only effort that way counts.
STILL = 0.005  # m. A hand or object that moves less has no direction of motion.

Span = slice  # Rows of a recording, from the state before a firing to the state after it.


def object_motion(recording: Recording, span: Span) -> Array:
    """How far the target moved; or, where it only resisted, the way that it was pushed."""
    positions = recording.object_position[span]
    shift: Array = positions[-1] - positions[0]
    return shift if length(shift) > STILL else unit(effort(recording, span).mean(0)) * STILL


def hand_motion(recording: Recording, span: Span) -> Array:
    """How far the wrist moved."""
    positions = recording.wrist_position[span]
    shift: Array = positions[-1] - positions[0]
    return shift


def turning(recording: Recording, span: Span) -> Array:
    """The target's rotation vector, summed tick by tick so that it can pass half a turn."""
    rotations = matrix(recording.object_orientation[span])
    total: Array = rotation_vector(rotations[1:] @ rotations[:-1].swapaxes(-1, -2)).sum(0)
    return total


def top_motion(recording: Recording, span: Span) -> Array:
    """The way that the top of the target moved as it turned. About the vertical, left is anticlockwise."""
    turn = turning(recording, span)
    return turn[2] * Y if axis_of(turn) == "vertical" else np.cross(turn, Z)


def axis_of(turn: Array) -> str:
    """The value of the feature `axis` for a rotation vector."""
    return "vertical" if abs(turn[2]) > length(turn[:2]) else "horizontal"


@dataclass(frozen=True)
class Phases:
    """A column of Figure 4.2: the transitions during which each feature is measured.

    `effort` gives force and dur. `motion` gives accel, dir and elbow. One of `rounds` fires each time that
    the action is completed, which gives aspect. A transition inside a call is named "call/transition".
    """

    effort: tuple[str, ...]
    motion: tuple[str, ...]
    direction: Callable[[Recording, Span], Array] | None = None
    elbow: bool = False
    along_motion: tuple[str, ...] = ()  # Here only the part of the effort that drives the motion counts.
    strikes: tuple[str, ...] = ()  # Here force is that of the approach, and dur that of the contact it makes.
    rounds: tuple[str, ...] = ("repeat", "finish")
    # Further features and their quantities, from the recording and the spans of the effort.
    more: Callable[[Recording, list[Span]], tuple[FStruct, dict[str, float]]] | None = None

    def inside(self, *calls: str) -> "Phases":
        """These phases as they appear in a net that runs the schema by these transitions."""
        fields = ("effort", "motion", "along_motion", "strikes", "rounds")
        names = {
            field: tuple(f"{call}/{name}" for call in calls for name in getattr(self, field))
            for field in fields
        }
        return replace(self, **names)  # type: ignore[arg-type]


def measure(
    schema: str, posture: str | None, phases: Phases, trace: Sequence[Firing], recording: Recording
) -> tuple[FStruct, dict[str, float]]:
    """The linking features, and the quantities behind them in SI units. What never happened is unset."""
    solid = handled(recording.scene.objects[recording.target])
    touching = np.bincount(recording.touches["tick"], minlength=len(recording)) > 0
    features = world_state(solid, contact=bool(touching[0])) | {"schema": schema}
    quantities = {"size": float(sides(solid)[2]), "mass": solid.mass}
    if posture:
        features["posture"] = posture

    efforts = [firing for firing in trace if firing.transition in phases.effort and firing.end > firing.start]
    motions = [
        _span(firing) for firing in trace if firing.transition in phases.motion and firing.end > firing.start
    ]
    if motions and phases.elbow:
        elbow = recording.joint_angles[:, recording.skeleton.index["elbow"]]
        quantities["elbow"] = float(np.mean([elbow[span][-1] - elbow[span][0] for span in motions]))
        features["elbow"] = ELBOW.level(quantities["elbow"])
    if efforts:
        struck = efforts[0].transition in phases.strikes
        quantities["force"] = max(_force(recording, firing, phases) for firing in efforts)
        features["force"] = (STRIKE if struck else FORCE).level(quantities["force"])
    if efforts or motions:
        quantities["accel"] = max((_accel(recording, span) for span in motions), default=0.0)
        features["accel"] = ACCEL.level(quantities["accel"])
    way = sum((phases.direction(recording, span) for span in motions), 0 * Z) if phases.direction else 0 * Z
    if length(way) > STILL / 2:
        features["dir"] = direction_of(way)
    rounds = sum(firing.transition in phases.rounds for firing in trace)
    if efforts or rounds:
        features["aspect"] = "iterated" if rounds > 1 else "once"
    if efforts:
        held = [touching[_span(firing)][1:].sum() for firing in efforts]
        quantities["dur"] = float((touching[1:].sum() / len(efforts) if struck else max(held)) * TICK)
        features["dur"] = DUR.level(quantities["dur"])
    if efforts and phases.more:
        more = phases.more(recording, [_span(firing) for firing in efforts])
        features, quantities = features | more[0], quantities | more[1]
    return features, quantities


def _span(firing: Firing) -> Span:
    return slice(round(firing.start / TICK), round(firing.end / TICK) + 1)


def _force(recording: Recording, firing: Firing, phases: Phases) -> float:
    span = _span(firing)
    stop = max(span.start + 2, span.stop - IMPACT * (firing.transition in phases.strikes))
    forces = effort(recording, slice(span.start + 1, stop))
    window = min(WINDOW, len(forces))
    sums = np.cumsum(np.vstack([0 * Z, forces]), 0)
    means = (sums[window:] - sums[:-window]) / window
    shift = hand_motion(recording, span)
    if firing.transition in phases.along_motion and length(shift) > STILL:
        return float((means @ unit(shift)).max())
    touches = recording.touches[
        (recording.touches["tick"] >= span.start) & (recording.touches["tick"] < stop)
    ]
    push = touches["force"] @ touches["normal"]
    one_sided = length(push) > ONE_SIDED * touches["force"].sum()
    return float((means @ unit(push) if one_sided else length(means)).max())


def _accel(recording: Recording, span: Span) -> float:
    """The wrist's largest gain of speed over the window, per second."""
    positions = recording.wrist_position
    speeds = length(np.diff(positions, axis=0, prepend=positions[:1]))[span] / TICK
    earlier = np.concatenate([np.full(WINDOW, speeds[0]), speeds])[: len(speeds)]
    return float((speeds - earlier).max() / (WINDOW * TICK))
