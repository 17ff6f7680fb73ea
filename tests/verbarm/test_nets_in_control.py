"""Take a step out of a net, and the same step goes out of the motion."""

from dataclasses import replace

import numpy as np
import pytest

from verbarm import SceneObject
from verbarm.performing import Conditions, enact
from verbarm.schemas import SCHEMAS
from verbarm_sim.objects import make

# For each schema: a goal, an object, the preshape that it uses, and the transition that does the work.
CASES = {
    "slide": ({"posture": "palm", "dir": "left"}, "box", "palm as asked", "move"),
    "lift": ({"posture": "grasp"}, "cube", "grasp as asked", "move"),
    "rotate": ({"posture": "grasp", "dir": "right"}, "cube", "grasp as asked", "pivot"),
    "depress": ({}, "button", "index", "press"),
    "touch": ({"posture": "index", "accel": "med"}, "box", "index as asked", "strike"),
}


def run(name, edit=lambda net: net, **extra):
    goal, kind, _, _ = CASES[name]
    schema, rng = SCHEMAS[name], np.random.default_rng(3)
    wanted = SceneObject(kind, position=(0.52, -0.22), yaw=0.0)
    return enact(
        {"schema": name, **goal, **extra},
        wanted,
        make(wanted, rng),
        rng,
        Conditions({**SCHEMAS, name: replace(schema, net=edit(schema.net))}),
    )


def effect(episode):
    """How much the schema did, in its own terms."""
    recording = episode.recording
    return {
        "slide": lambda: np.ptp(recording.object_position[:, 1]),
        "lift": lambda: np.ptp(recording.object_position[:, 2]),
        "rotate": lambda: np.abs(np.diff(recording.object_orientation, axis=0)).sum(),
        "depress": lambda: np.abs(np.diff(recording.object_joints[:, 0])).sum(),
        "touch": lambda: np.count_nonzero(np.diff(np.unique(recording.touches["tick"]), prepend=-99) > 10),
    }[episode.goal["schema"]]()


@pytest.mark.parametrize("name", CASES)
def test_without_the_preshape_the_fingers_keep_their_shape_during_the_reach(name):
    def finger_motion(episode):
        return np.ptp(episode.recording.joint_angles[:20, 8:], axis=0).max()

    assert finger_motion(run(name)) > 0.3
    assert finger_motion(run(name, lambda net: net.silencing(CASES[name][2]))) < 0.02


@pytest.mark.parametrize("name", CASES)
def test_without_the_effort_there_is_no_effect(name):
    silenced = (CASES[name][3], *(["ease", "hold down"] if name == "depress" else []))
    whole, idle = run(name), run(name, lambda net: net.silencing(*silenced))
    assert whole.succeeded
    assert not idle.succeeded
    assert effect(idle) < 0.25 * effect(whole)


@pytest.mark.parametrize("name", CASES)
def test_without_the_repeat_the_action_happens_once(name):
    twice, cut = run(name, aspect="iterated"), run(name, lambda net: net.without("repeat"), aspect="iterated")
    assert (twice.features["aspect"], cut.features["aspect"]) == ("iterated", "once")
    assert twice.succeeded
    assert cut.failure.startswith("stalled")
    assert effect(twice) == pytest.approx(2 * effect(cut), rel=0.3)


@pytest.mark.parametrize("name", ["slide", "lift", "rotate", "depress"])
def test_a_noticer_skips_the_reach_when_the_hand_is_already_there(name):
    episode = run(name, contact="true")
    assert episode.succeeded
    assert episode.features["contact"] == "true"
    assert episode.trace[1].transition.startswith("notice")
    assert "reach" not in [firing.transition for firing in episode.trace]
