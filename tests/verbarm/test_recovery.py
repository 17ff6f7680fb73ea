"""Recovery happens inside the nets, and composed schemas do what their parts do."""

from dataclasses import replace

import numpy as np
import pytest

from verbarm import SceneObject
from verbarm.performing import Conditions, enact
from verbarm.schemas import SCHEMAS
from verbarm_sim.objects import make
from verbarm_sim.rotations import matrix
from verbarm_sim.scene import Disturbance


def run(goal, kind="cube", *happenings, without=(), **details):
    rng, wanted = np.random.default_rng(5), SceneObject(kind, **{"position": (0.5, -0.15), **details})
    schema = SCHEMAS[goal["schema"]]
    schemas = {**SCHEMAS, schema.name: replace(schema, net=schema.net.without(*without))}
    return enact(goal, wanted, make(wanted, rng), rng, Conditions(schemas, disturbances=happenings))


def fired(episode, prefix):
    return [firing for firing in episode.trace if firing.transition.startswith(prefix)]


def test_a_load_that_grows_in_mid_lift_is_gripped_harder():
    heavier = Disturbance(0, rise=0.02, load=2.5)
    goal = {"schema": "lift", "accel": "low", "dur": "long"}
    caught = run(goal, "cube", heavier, mass=0.4)
    assert caught.succeeded
    assert fired(caught, "tighten")
    assert not fired(caught, "retry")
    unguarded = run(goal, "cube", heavier, mass=0.4, without=("tighten move", "tighten steady"))
    assert fired(unguarded, "retry")


def test_an_object_that_moves_during_the_reach_is_aimed_at_again():
    episode = run({"schema": "lift"}, "bead", Disturbance(0, time=0.3, shift=(0.0, 0.03, 0.0)))
    assert episode.succeeded
    assert len(fired(episode, "reach")) == 2
    assert episode.recording.object_position[-1, 1] == pytest.approx(-0.12, abs=0.008)


def test_a_slide_that_falls_short_is_taken_up_again():
    goal = {"schema": "slide", "dir": "left", "posture": "index"}
    whole = run(goal, yaw=0.0)
    time = np.mean([fired(whole, "move")[0].start, fired(whole, "move")[0].end]) - 0.1
    episode = run(goal, "cube", Disturbance(0, time=time, shift=(0.07, 0.0, 0.0)), yaw=0.0)
    assert fired(episode, "retry, fell short")
    travelled = [np.ptp(each.recording.object_position[:, 1]) for each in (whole, episode)]
    assert travelled[1] == pytest.approx(travelled[0], rel=0.3)


def test_a_dropped_object_is_picked_up_again_or_reported():
    knocked = Disturbance(0, rise=0.03, shift=(0.0, 0.0, -0.035))
    again = run({"schema": "lift"}, "bead", knocked)
    assert again.succeeded
    assert fired(again, "retry, object slipped")
    hopeless = run({"schema": "lift"}, "bead", Disturbance(0, rise=0.01, load=100.0), mass=0.1)
    assert hopeless.failure in ("object slipped", "too heavy")


@pytest.mark.parametrize(("direction", "sign"), [("left", 1), ("right", -1)])
def test_left_about_the_vertical_is_anticlockwise_from_above(direction, sign):
    episode = run({"schema": "rotate", "axis": "vertical", "dir": direction})
    first, last = matrix(episode.recording.object_orientation[[0, -1]])
    turn = last @ first.T
    assert turn[2, 2] > 0.99
    assert sign * np.atan2(turn[1, 0], turn[0, 0]) > 0.8
    assert (episode.features["axis"], episode.features["dir"]) == ("vertical", direction)


def test_get_grips_and_opens_as_its_parameters_say():
    loose, tight = (
        run({"schema": "get", "security": security, "precision": precision})
        for security, precision in (("low", "low"), ("high", "high"))
    )
    assert tight.recording.contact_force[-1] > 3 * loose.recording.contact_force[-1]
    widest = [
        np.linalg.norm(np.diff(e.recording.fingertips[:, :2], axis=1), axis=2).max() for e in (loose, tight)
    ]
    assert widest[0] > widest[1] + 0.01
    assert [each.features["security"] for each in (loose, tight)] == ["low", "high"]


@pytest.mark.parametrize(
    ("goal", "called"),
    [({"dir": "up"}, "lift"), ({"dir": "left"}, "slide"), ({"axis": "vertical"}, "rotate")],
)
def test_move_hands_its_goal_to_the_schema_that_suits_it(goal, called):
    episode = run({"schema": "move", **goal})
    assert episode.succeeded
    assert fired(episode, f"{called}/reach")


def test_a_caller_takes_its_subschemas_failure():
    episode = run({"schema": "place"}, mass=200.0)
    assert episode.failure == "too heavy"
    assert fired(episode, "pick up")[0].outcome == "failed"


def test_blocks_are_stacked_cleared_and_put_in_the_drawer(agent):
    def place(episode):
        return episode.recording.object_poses[-1, :3, :3]

    with agent.open("blocks", seed=1) as world:
        world.perform({"schema": "place"}, "red block", on="blue block")
        red, blue, pink = place(world.perform({"schema": "place"}, "pink block", on="red block"))
        assert [blue[2], red[2], pink[2]] == pytest.approx([0.025, 0.075, 0.125], abs=0.002)
        assert place(world.perform({"schema": "clear"}, "blue block"))[:, 2] == pytest.approx(
            0.025, abs=0.002
        )
        world.perform({"schema": "slide", "dir": "toward"}, "drawer")
        inside = place(world.perform({"schema": "place"}, "blue block", on="drawer"))[1]
        shut = place(world.perform({"schema": "slide", "dir": "away", "accel": "low"}, "drawer"))[1]
    assert all(episode.succeeded for episode in world.episodes)
    assert inside[2] < 0.05
    assert shut[0] > inside[0] + 0.04  # It went with the drawer.


def test_a_light_cube_that_is_leant_on_stays_out_of_the_table():
    episode = run({"schema": "touch", "force": "high", "dur": "long", "posture": "palm"}, mass=0.05)
    assert episode.recording.contact_force.max() > 25
    assert np.ptp(episode.recording.object_position[:, 2]) < 0.002
