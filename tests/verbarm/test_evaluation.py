import csv
import json

import av
import pytest

import verbarm
from verbarm.envs.curriculum import TRAINING_SEEDS, Curriculum, held_out_commands, training_seed
from verbarm.envs.obey import encode_goal
from verbarm.envs.observing import decode_command
from verbarm.envs.suites import NAMES, Suite
from verbarm_sim.objects import kinds


class AlwaysShoves:
    def reset(self):
        pass

    def act(self, observation):
        direction = "left" if "left" in decode_command(observation["command"]) else "away"
        return encode_goal({"schema": "slide", "dir": direction, "accel": "high"})


@pytest.mark.parametrize("env", ["verbarm/Obey-v0", "verbarm/Control-v0"])
def test_the_expert_obeys_and_doing_nothing_does_not(env):
    assert verbarm.evaluate("expert", env=env, episodes=20, jobs=1).success_rate >= 0.9
    assert verbarm.evaluate("nothing", env=env, episodes=4, jobs=1).success_rate == 0


def test_always_shoving_fails_the_minimal_pairs_though_a_shove_is_a_push():
    result = verbarm.evaluate(AlwaysShoves(), suite="manner", episodes=4, jobs=1)
    assert all(trial.success for trial in result.trials)
    assert result.success_rate == 0
    assert result.confusion["push"] == {"shove": 2}
    assert verbarm.evaluate(suite="manner", episodes=4, jobs=1).success_rate == 1


def test_the_suites_hold_out_what_they_say():
    tasks = {name: [Suite.named(name, Curriculum()).episode(0, n) for n in range(60)] for name in NAMES}
    held_out = set(held_out_commands("english"))
    assert not held_out & {task.command for _, task in tasks["seen"]}
    assert held_out == {task.command for _, task in tasks["unseen-pairs"]}
    assert not set(kinds()) & {task.scene.objects[0].kind for _, task in tasks["unseen-objects"]}
    assert [task.scene for _, task in tasks["manner"][::2]] == [
        task.scene for _, task in tasks["manner"][1::2]
    ]
    assert min(seed for suite in tasks.values() for seed, _ in suite) >= TRAINING_SEEDS
    assert max(training_seed(0, number) for number in range(60)) < TRAINING_SEEDS


def test_a_folder_gets_rows_a_matrix_and_movies_of_failures(tmp_path):
    result = verbarm.evaluate(
        AlwaysShoves(), verbs=["shove left", "lift"], episodes=6, out=tmp_path, movies=2
    )
    rows = list(csv.DictReader((tmp_path / "episodes.csv").read_text("utf-8-sig").splitlines()))
    assert [row["success"] for row in rows] == ["True", "False"] * 3
    assert [bool(row["movie"]) for row in rows] == [False, True, False, True, False, False]
    with av.open(tmp_path / rows[1]["movie"]) as movie:
        assert sum(1 for _ in movie.decode(video=0))
    assert json.loads((tmp_path / "evaluation.json").read_text())["success_rate"] == 0.5
    z = 1.959964  # Wilson's lower bound for n of n is n / (n + z²).
    assert result.intervals["shove"] == pytest.approx((3 / (3 + z * z), 1))
    with pytest.raises(verbarm.InputError, match="earlier evaluation"):
        verbarm.evaluate("nothing", episodes=1, out=tmp_path)


def test_a_saved_setup_decides_the_environment(tmp_path):
    class Watches:
        def reset(self):
            pass

        def act(self, observation):
            assert observation["wrist_pixels"].shape == (24, 32, 3)
            return [1.0] * 18

    verbarm.Setup("wrist", 20, ("wrist_pixels",), (32, 24)).save(tmp_path / "setup.json")
    assert verbarm.evaluate(Watches(), setup=tmp_path, episodes=1).env == "verbarm/Control-v0"
    (tmp_path / "setup.json").write_text('{"actions": "torques"}')
    with pytest.raises(verbarm.InputError, match="`actions`"):
        verbarm.evaluate(setup=tmp_path)
