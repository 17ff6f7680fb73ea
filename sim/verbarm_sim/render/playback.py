"""A recording's state at any time, between its ticks too."""

import numpy as np

from verbarm_sim.recording import TICK, Recording
from verbarm_sim.render.stage import State
from verbarm_sim.rotations import Array


def state_at(recording: Recording, time: float) -> State:
    """The state at a time in seconds. Before the start and after the end, nothing moves."""
    last = len(recording) - 1
    now = min(max(time / TICK, 0), last)
    tick, share = divmod(now, 1)
    ticks = [int(tick), min(int(tick) + 1, last)]

    def between(pair: Array) -> Array:
        return np.asarray(pair[0] + share * (pair[1] - pair[0]))

    poses = recording.object_poses[ticks]
    quaternions = poses[..., 3:]
    quaternions[1, (quaternions[0] * quaternions[1]).sum(-1) < 0] *= -1  # Turn the short way round.
    return State(
        between(recording.joint_angles[ticks]),
        between(poses),
        between(recording.object_joints[ticks]),
        recording.lights[round(now)],
    )
