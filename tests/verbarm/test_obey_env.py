import gymnasium
import pytest

import verbarm  # noqa: F401 (registers the environments)
from verbarm.envs.obey import decode_goal, encode_goal
from verbarm.envs.observing import decode_command


def test_a_goal_survives_being_an_action():
    goal = {"schema": "touch", "posture": "index", "dir": "right", "dur": "short"}
    assert decode_goal(encode_goal(goal)) == goal


@pytest.mark.parametrize(("accel", "reward"), [("high", 1.0), ("low", 0.0)])
def test_the_reward_is_for_manner_too(accel, reward):
    env = gymnasium.make("verbarm/Obey-v0")
    observation, info = env.reset(seed=1, options={"verb": "shove left"})
    assert decode_command(observation["command"]) == info["command"] == "shove left"
    _, earned, terminated, _, info = env.step(encode_goal({"schema": "slide", "dir": "left", "accel": accel}))
    assert (earned, terminated, info["is_success"]) == (reward, True, bool(reward))


def test_an_action_outside_the_space_is_refused_and_the_episode_goes_on():
    env = gymnasium.make("verbarm/Obey-v0").unwrapped
    env.reset(seed=0, options={"verb": "lift"})
    with pytest.raises(ValueError, match="not in"):
        env.step([99] * len(env.action_space))
    assert env.step(encode_goal({"schema": "lift"}))[1] == 1
