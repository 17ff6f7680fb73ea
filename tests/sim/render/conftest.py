import numpy as np
import pytest

from verbarm_sim.recording import CONTACT, NOTHING, Recording
from verbarm_sim.scene import Scene, Solid
from verbarm_sim.shapes import Shape
from verbarm_sim.skeleton import human

REST = [0, 1.2, 0, 0, -1.6, 0.4, 0, 0] + [0.3] * 11


@pytest.fixture
def solid():
    """Makes an object of one shape, which is plain red unless told otherwise."""

    def make(kind, size, position, *, colour=(1, 0, 0), material="cloth", **fields):
        return Solid(
            kind, kind, (Shape(kind, size, colour=colour, material=material),), 1, 1, position, **fields
        )

    return make


@pytest.fixture
def record():
    """Makes a recording in which everything rests, for a test to edit. Touches are on the first object."""

    def make(*objects, ticks=2, touches=()):
        angles = np.tile(REST, (ticks, 1))
        poses = np.tile([(*solid.position, *solid.orientation) for solid in objects], (ticks, 1, 1))
        palm = human().index["palm"]
        contacts = np.array([(tick, 0, palm, NOTHING, *rest) for tick, *rest in touches], CONTACT)
        commands, joints = np.tile(angles, 2), np.zeros((ticks, len(objects)))
        arrays = angles, commands, 0 * angles, poses, joints, contacts, joints > 0, np.zeros(0, np.int32)
        return Recording(Scene(objects), human(), 0, *arrays)

    return make
