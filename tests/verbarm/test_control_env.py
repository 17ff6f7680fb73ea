import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import trimesh
from gymnasium.utils.env_checker import check_env, data_equivalence

import verbarm
from verbarm.envs.curriculum import Curriculum, held_out_commands
from verbarm.envs.rollout import roll_out

CONTROL, OBEY = "verbarm/Control-v0", "verbarm/Obey-v0"


class Replay:
    def __init__(self, actions):
        self.actions = actions

    def reset(self):
        self.left = iter(self.actions)

    def act(self, observation):
        return next(self.left)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [CONTROL, OBEY])
@pytest.mark.parametrize("cameras", [(), ("pixels", "depth", "wrist_segmentation")])
def test_gymnasiums_checker_passes(name, cameras):
    env = gymnasium.make(name, cameras=cameras, noise=0.003, render_mode="rgb_array")
    check_env(env.unwrapped, skip_render_check=True)
    assert env.unwrapped.render().shape == (480, 640, 3)


def test_it_is_made_without_an_import_and_prints_nothing():
    code = "import gymnasium; e = gymnasium.make('verbarm:verbarm/Control-v0'); e.reset(); e.close()"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert run.stdout + run.stderr == b""


@pytest.mark.parametrize("setup", [verbarm.Setup(), verbarm.Setup("wrist"), verbarm.Setup(rate=20)])
def test_the_expert_obeys_and_its_actions_replay_exactly(setup):
    env = setup.make(verbs=["shove", "pick up", "press"], noise=0.002)
    expert = verbarm.Expert(env)
    for seed in range(4):
        shown = roll_out(env, expert, seed)
        assert shown.info["is_success"]
        assert sum(shown.rewards) == shown.rewards[-1] == 1
        assert all(env.action_space.contains(action) for action in shown.actions)
        again = roll_out(
            setup.make(verbs=["shove", "pick up", "press"], noise=0.002), Replay(shown.actions), seed
        )
        assert data_equivalence(shown.observations, again.observations, exact=True)


@pytest.mark.parametrize("actions", ["joints", "wrist"])
def test_zeros_keep_the_arm_at_rest_until_time_runs_out(actions):
    env = verbarm.Setup(actions, rate=30).make(seconds=0.5)
    rollout = roll_out(env, Replay([np.zeros(env.action_space.shape, np.float32)] * 99), 0)
    assert (len(rollout.actions), rollout.truncated, rollout.info["is_success"]) == (15, True, False)
    assert np.ptp(rollout.recording.wrist_position, axis=0).max() < 0.002
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(rollout.actions[0])


def test_no_episode_is_solved_at_reset():
    env = gymnasium.make(CONTROL)
    for seed in range(40):
        observation, info = env.reset(seed=seed)
        assert env.unwrapped.task_description == info["command"]
        assert not observation["touch"].any()
        _, reward, terminated, truncated, info = env.step(np.ones(env.action_space.shape, np.float32))
        assert (reward, terminated, truncated, info["is_success"]) == (0, True, False, False)


@pytest.mark.parametrize("actions", ["joints", "wrist"])
def test_a_bad_action_raises_and_changes_nothing(actions):
    spoilt, clean = (verbarm.Setup(actions).make(disable_env_checker=True) for _ in range(2))
    good = np.full(clean.action_space.shape, 0.1, np.float32)
    spoilt.reset(seed=0), clean.reset(seed=0)
    for bad in (good * np.nan, good[1:], good[None], np.where(good.cumsum() > 1, np.inf, 0)):
        with pytest.raises(ValueError, match="action"):
            spoilt.step(bad)
    assert data_equivalence(spoilt.step(good), clean.step(good), exact=True)


def test_the_shaped_reward_adds_up_to_how_much_nearer_the_hand_came():
    env = gymnasium.make(CONTROL, reward="shaped", verbs="pick up")
    rollout = roll_out(env, verbarm.Expert(env), 0)
    first, last = np.linalg.norm(
        rollout.recording.wrist_position - rollout.recording.object_position, axis=1
    )[[0, -1]]
    assert sum(rollout.rewards) == pytest.approx(1 + first - last, abs=1e-3)


@pytest.mark.parametrize("context", [None, "fork", "spawn"])
def test_vector_environments_agree_with_a_single_one(context):
    mode = {"vectorization_mode": "async", "vector_kwargs": {"context": context}} if context else {}
    many, one = gymnasium.make_vec(f"verbarm:{CONTROL}", 2, **mode), gymnasium.make(CONTROL)
    many.reset(seed=5), one.reset(seed=6)
    for action in np.random.default_rng(0).uniform(-0.4, 0.4, (20, *one.action_space.shape)).astype("f4"):
        together, alone = many.step(np.stack([-action, action]))[0], one.step(action)[0]
    many.close()
    assert data_equivalence({name: both[1] for name, both in together.items()}, alone, exact=True)


def test_the_training_split_leaves_out_the_held_out_commands():
    posed = {
        split: {Curriculum(split=split).draw(seed, "shove").command for seed in range(30)}
        for split in (None, "train")
    }
    assert posed[None] - posed["train"] == {"shove left"} < set(held_out_commands("english"))


def test_users_objects_get_the_verbs_that_suit_them():
    curriculum = Curriculum(objects=[verbarm.SceneObject("ball", colour="red")])
    assert "roll" in curriculum.choices
    assert "heave" not in curriculum.choices
    assert {curriculum.draw(seed).scene.objects[0].name for seed in range(10)} == {"red ball"}
    with pytest.raises(verbarm.InputError, match="objects like these"):
        Curriculum(commands=["heave"], objects=["ball"])


def test_users_objects_are_not_told_what_their_shapes_rule_out(tmp_path):
    can, narrow, wide = (tmp_path / f"{name}.stl" for name in ("can", "narrow", "wide"))
    trimesh.creation.cylinder(0.028, 0.075).export(can)
    trimesh.creation.box((0.15, 0.13, 0.12)).export(narrow)
    trimesh.creation.box((0.2, 0.15, 0.12)).export(wide)
    assert {"roll", "slide"} & set(Curriculum(objects=can).choices) == {"slide"}
    (tmp_path / "._can.stl").touch()  # As macOS leaves.
    assert Curriculum(objects=tmp_path) == Curriculum(objects=[can, narrow, wide])
    boxes = Curriculum(objects=[narrow, wide])
    for verb, kinds in (("lift", {"wide"}), ("shove", {"narrow", "wide"})):
        assert {boxes.draw(seed, verb).scene.objects[0].kind for seed in range(10)} == kinds
    with pytest.raises(verbarm.InputError, match=r"like .*can\.stl"):
        Curriculum(commands="shove", objects=[wide, can])
    with pytest.raises(verbarm.InputError, match="limit is 1,000 objects"):
        Curriculum(objects=["cube"] * 1001)


def test_the_expert_draws_afresh_after_a_reset_without_a_seed():
    env = gymnasium.make(CONTROL, verbs="lift", noise=0.003)
    expert, task, ends = verbarm.Expert(env), env.unwrapped.curriculum.draw(0), set()
    for seed in (0, None, None):
        ends.add(roll_out(env, expert, seed, task).recording.commands.tobytes())
    assert len(ends) == 3


@pytest.mark.parametrize("mode", list(gymnasium.vector.AutoresetMode)[:2])
def test_a_vector_environment_resets_itself(mode):
    envs = gymnasium.make_vec(CONTROL, 2, vector_kwargs={"autoreset_mode": mode})
    first, _ = envs.reset(seed=0)
    actions = np.zeros(envs.action_space.shape, np.float32)
    actions[0, -1] = 1
    *_, terminated, _, info = envs.step(actions)
    assert terminated.tolist() == info.get("final_info", info)["_is_success"].tolist() == [True, False]
    later = envs.step(0 * actions)[0]
    envs.close()
    assert (later["object"] == first["object"]).all(1).tolist() == [False, True]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"verbs": ["shuv"]}, 'Did you mean "shove"'),
        ({"rate": 25}, "rate"),
        ({"cameras": ["rgb"]}, "wrist_pixels"),
        ({"size": (9999, 9999)}, "size"),
        ({"noise": 3}, "millimetres"),
        ({"reward": "dense"}, "shaped"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(verbarm.InputError, match=cause):
        gymnasium.make(CONTROL, **options)


def test_a_whole_command_is_posed_only_where_it_makes_sense():
    curriculum = Curriculum(commands=["push right"])
    assert {curriculum.draw(seed).scene.objects[0].kind for seed in range(20)} == {"box", "cube"}
