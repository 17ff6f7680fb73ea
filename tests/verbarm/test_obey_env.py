import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import verbarm
from verbarm.envs.obey import decode_goal, encode_goal
from verbarm.envs.tasks import decode_command


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_passes():
    check_env(gymnasium.make("verbarm/Obey-v0").unwrapped)


def test_a_goal_survives_being_an_action():
    goal = {"schema": "touch", "posture": "index", "dir": "right", "dur": "short"}
    assert decode_goal(encode_goal(goal)) == goal


@pytest.mark.parametrize(("accel", "reward"), [("high", 1.0), ("low", 0.0)])
def test_the_reward_is_for_manner_too(accel, reward):
    env = gymnasium.make("verbarm/Obey-v0")
    observation, info = env.reset(seed=1, options={"verb": "shove"})
    assert decode_command(observation["command"]) == info["command"]
    direction = (*info["command"].split(), "away")[1]
    _, earned, terminated, _, info = env.step(
        encode_goal({"schema": "slide", "dir": direction, "accel": accel})
    )
    assert (earned, terminated, info["is_success"]) == (reward, True, bool(reward))


def test_an_action_outside_the_space_is_refused():
    env = gymnasium.make("verbarm/Obey-v0").unwrapped
    env.reset(seed=0)
    with pytest.raises(ValueError, match="not in"):
        env.step([99] * len(env.action_space))


def test_the_expert_obeys_and_doing_nothing_does_not():
    episodes = len(verbarm.Informant().verbs)
    assert verbarm.evaluate("expert", episodes=episodes, jobs=1).success_rate > 0.85
    assert verbarm.evaluate("verbarm.envs.obey:Nothing", episodes=episodes, jobs=1).success_rate == 0
