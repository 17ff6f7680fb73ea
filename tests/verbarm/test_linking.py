import numpy as np
import pytest

from verbarm import InputError, SceneObject
from verbarm.linking.features import ACCEL, DUR, FORCE, VALUES
from verbarm.linking.manner import motion_for
from verbarm.sets.sampling import generator_for, problem


@pytest.mark.parametrize(
    ("scale", "quantities"),
    [(FORCE, [7.9, 8.1, 25.1]), (ACCEL, [0.01, 1.4, 1.6, 5.1]), (DUR, [0.3, 0.4, 1.0])],
)
def test_one_scale_serves_both_directions(scale, quantities):
    assert [scale.level(each) for each in quantities] == scale.levels
    for level in set(scale.levels) - {"zero"}:
        assert scale.level(scale.aim(level)) == level


def test_a_motions_accel_is_close_to_the_minimum_jerk_peak():
    motion = motion_for({"accel": "low", "dur": "long"}, np.random.default_rng(0), (0.05, 0.17))
    assert motion.accel == pytest.approx(10 / np.sqrt(3) * motion.distance / motion.duration**2, rel=0.03)


def test_an_overdetermined_goal_keeps_accel_and_the_features_say_what_happened(agent):
    goal = {"schema": "slide", "dir": "left", "accel": "high", "dur": "long"}
    features = agent.perform(goal, "box", seed=0).features
    assert (features["dir"], features["accel"], features["dur"]) == ("left", "high", "short")


def test_force_is_met_by_the_mass_if_that_is_open_and_yields_if_not(agent):
    goal = {"schema": "lift", "force": "high", "accel": "low"}
    assert agent.perform(goal, "box", seed=0).features["force"] == "high"
    assert agent.perform(goal, SceneObject("box", mass=0.1), seed=0).features["force"] == "low"


@pytest.mark.parametrize(("direction", "elbow"), [("away", "extend"), ("toward", "flex")])
def test_the_elbow_follows_geometry(agent, direction, elbow):
    goal = {"schema": "slide", "dir": direction, "accel": "low", "dur": "long"}
    assert agent.perform(goal, SceneObject("cube", position=(0.5, -0.2)), seed=0).features["elbow"] == elbow


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("cube", "small false false"),
        ("box", "large false false"),
        ("rod", "small true false"),
        ("button", "small false true"),
    ],
)
def test_world_features(agent, kind, expected):
    features = agent.perform({"schema": "touch"}, kind, seed=0).features
    assert " ".join(features[name] for name in ("size", "elongated", "depressible")) == expected


def test_the_generator_asks_for_every_value_that_can_be_chosen():
    goals = [problem(generator_for(0, number), {})[0] for number in range(400)]
    for feature in ("schema", "posture", "force", "accel", "dir", "aspect", "dur", "contact"):
        assert {goal[feature] for goal in goals if feature in goal} == set(VALUES[feature])


def test_generated_goals_are_mostly_what_is_measured(small_set):
    pairs = [each.features.get(name) == value for each in small_set for name, value in each.goal.items()]
    assert np.mean(pairs) > 0.9


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ({"schema": "slid"}, '"slid".*"slide"'),
        ({"schema": "lift", "forse": "low"}, '"forse".*"force"'),
        ({}, "no schema"),
    ],
)
def test_a_bad_goal_names_the_nearest_choice(agent, goal, message):
    with pytest.raises(InputError, match=message):
        agent.perform(goal)


@pytest.mark.parametrize(("schema", "obj"), [("depress", "button"), ("place", "cube"), ("drop", "cube")])
def test_what_can_only_go_down_objects_to_another_direction(agent, schema, obj):
    assert agent.perform({"schema": schema, "dir": "left"}, obj).failure.endswith("goes down, not left")
