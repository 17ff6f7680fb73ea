"""What a policy is told: the command, the object, the body, and what the cameras see."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from verbarm.errors import InputError, choose
from verbarm.linking.features import VALUES, WORLD, world_state
from verbarm_sim import world
from verbarm_sim.commands import JOINTS
from verbarm_sim.hulls import sides
from verbarm_sim.objects import LIMITS, kinds
from verbarm_sim.recording import NOTHING
from verbarm_sim.scene import Solid
from verbarm_sim.skeleton import DIGITS, human

Observation = dict[str, NDArray[Any]]

COMMAND_BYTES = 128
LARGEST_IMAGE = 2048  # pixels a side
FASTEST = 100.0  # rad/s or m/s. No motor drives anything faster.
HARDEST = 1000.0  # N
PARTS = (*DIGITS, "palm", "arm")
_PART_OF = [PARTS.index(link.part) if link.part in PARTS else len(PARTS) - 1 for link in human().links]
_POSE = [2.0] * 3 + [1.0] * 4  # The bounds of a position in metres and a quaternion.


def encode_command(command: str) -> NDArray[np.uint8]:
    """UTF-8, padded with zeros. Gymnasium's Text space does not survive vector environments."""
    if len(command.encode()) > COMMAND_BYTES:
        raise InputError(f'The command "{command}" is past the limit of {COMMAND_BYTES} bytes.')
    return np.frombuffer(command.encode().ljust(COMMAND_BYTES, b"\0"), np.uint8).copy()


def decode_command(encoded: NDArray[np.uint8]) -> str:
    """The command in an observation."""
    return np.asarray(encoded, np.uint8).tobytes().rstrip(b"\0").decode()


def _within(bounds: Sequence[float], *, signed: bool = True) -> spaces.Box:
    most = np.array(bounds, np.float32)
    return spaces.Box(-most * signed, most)


def object_spaces() -> dict[str, spaces.Space[Any]]:
    """What both environments tell."""
    return {
        "command": spaces.Box(0, 255, (COMMAND_BYTES,), np.uint8),
        "kind": spaces.MultiBinary(len(kinds())),
        "world": spaces.MultiBinary(len(WORLD)),
        "object": _within([1.0, 1.0, 1.0, LIMITS["mass"][1], LIMITS["friction"][1]], signed=False),
        "environment_state": _within([*_POSE, *[FASTEST] * 6, 1.0]),
    }


def body_spaces() -> dict[str, spaces.Space[Any]]:
    """What a policy that drives the motors is told as well."""
    return {
        "agent_pos": _within([2 * np.pi] * JOINTS),
        "agent_vel": _within([FASTEST] * JOINTS),
        "hand": _within(_POSE),
        "touch": _within([HARDEST] * len(PARTS), signed=False),
        "time": _within([1.0], signed=False),
    }


def camera_spaces(cameras: Sequence[str], size: Sequence[int]) -> dict[str, spaces.Space[Any]]:
    """An image for each view that is asked for."""
    if len(size) != 2 or not all(isinstance(side, int) and 0 < side <= LARGEST_IMAGE for side in size):
        raise InputError(f"An image's size is a width and a height of up to {LARGEST_IMAGE}, not {size}.")
    if not cameras:
        return {}
    from verbarm_sim.render.eyes import FAR, VIEWS

    width, height = size
    images: dict[str, spaces.Space[Any]] = {
        "pixels": spaces.Box(0, 255, (height, width, 3), np.uint8),
        "depth": spaces.Box(0, FAR, (height, width, 1), np.float32),
        "segmentation": spaces.Box(0, 255, (height, width, 1), np.uint8),
    }
    views = [choose("camera", view, VIEWS) for view in ([cameras] if isinstance(cameras, str) else cameras)]
    return {view: images[view.removeprefix("wrist_")] for view in views}


def unchanging(command: str, solid: Solid) -> Observation:
    """What stays the same throughout an episode."""
    state = world_state(solid)
    return {
        "command": encode_command(command),
        "kind": np.array([kind == solid.kind for kind in kinds()], np.int8),
        "world": np.array([state[name] == VALUES[name][0] for name in WORLD], np.int8),
        "object": np.array([*sides(solid), solid.mass, solid.friction], np.float32),
    }


def felt(state: world.Observation) -> dict[str, Sequence[float]]:
    """The body's own senses."""
    touch = [0.0] * len(PARTS)
    for _, _, link, _, force, _, _ in state.contacts:
        if link != NOTHING:
            touch[_PART_OF[link]] += force
    return {
        "agent_pos": state.joint_angles,
        "agent_vel": state.joint_speeds,
        "hand": state.hand,
        "touch": touch,
    }
