"""Arm effort: the force at the wrist that the motors' torques amount to, beyond holding the arm up."""

import numpy as np

from verbarm_sim.kinematics import ARM, PALM
from verbarm_sim.recording import GRAVITY, Recording
from verbarm_sim.rotations import Array, Z, cross_matrix, turn

_JOINTS = slice(ARM.start + 1, ARM.stop)  # Leaning is not effort of the arm.


def effort(recording: Recording, ticks: slice) -> Array:
    """J⁻ᵀ(τ − gravity) at these ticks (T, 3), in newtons and the world's frame."""
    skeleton = recording.skeleton
    positions, rotations = (each[ticks] for each in recording.link_frames)
    axes = turn(rotations, skeleton.column("axis"))[:, _JOINTS]
    masses = skeleton.column("mass")[:, None]
    centres = positions + turn(rotations, skeleton.column("centre"))

    # The arm is one chain, so a joint carries every link from its own onward.
    def carried(values: Array) -> Array:
        return np.flip(np.cumsum(np.flip(values, -2), -2), -2)[..., _JOINTS, :]

    moments = carried(masses * centres) - carried(masses) * positions[:, _JOINTS]
    holding = GRAVITY * turn(cross_matrix(axes), moments) @ Z
    jacobian = np.concatenate(
        [turn(cross_matrix(axes), positions[:, PALM, None] - positions[:, _JOINTS]), axes], -1
    )
    transposed = jacobian.swapaxes(-1, -2)
    wrenches = np.linalg.solve(
        transposed @ jacobian + 1e-9 * np.eye(6),
        transposed @ (recording.torques[ticks, _JOINTS] - holding)[..., None],
    )
    return wrenches[:, :3, 0]
