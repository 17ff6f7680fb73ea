import csv
import json
import tracemalloc

import av
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verbarm
from verbarm.envs import blind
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
    with pytest.raises(verbarm.InputError, match="holds something"):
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


@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(
    st.builds(
        verbarm.Setup,
        st.sampled_from(["joints", "Wrist"]),
        st.integers(1, 60),
        st.sampled_from(["pixels", [], ["depth", "Wrist_Pixels"]]),
        st.lists(st.integers(1, 2048), min_size=2, max_size=2),
        st.sampled_from([None, "Russian", "мои слова/mine.toml"]),
    )
)
def test_a_setup_is_loaded_as_it_was_saved(tmp_path_factory, setup):
    path = tmp_path_factory.getbasetemp() / "setup.json"
    setup.save(path)
    assert verbarm.Setup.load(path) == setup


def test_a_policys_own_error_keeps_its_traceback_and_leaves_no_folder(tmp_path):
    class Breaks(AlwaysShoves):
        def act(self, observation):
            if decode_command(observation["command"]) == "tap":
                raise ValueError("shapes do not match")
            return encode_goal({})

    with pytest.raises(RuntimeError, match='episode 1, "tap"') as raised:
        verbarm.evaluate(Breaks(), verbs=["lift", "tap"], episodes=2, out=tmp_path / "out")
    assert str(raised.value.__cause__) == "shapes do not match"
    assert not list(tmp_path.iterdir())


def test_evaluation_holds_no_images():
    setup = verbarm.Setup(rate=10, cameras="depth", size=(128, 128))
    setup.make().reset(seed=0)  # Loads the renderer.
    tracemalloc.start()
    steps = verbarm.evaluate("nothing", setup=setup, episodes=1).trials[0].steps
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < steps * 128 * 128 * 4


def test_the_blind_baseline_searches_once_for_each_suite(tmp_path, monkeypatch):
    monkeypatch.setenv("VERBARM_CACHE", str(tmp_path))
    monkeypatch.setattr(blind, "SURVEYED", 6)
    monkeypatch.setattr(blind, "SCENES", 1)
    options = {"verbs": ["lift", "hold"], "objects": "cube", "episodes": 2, "jobs": 1}
    first = verbarm.evaluate("blind", **options)
    assert first.success_rate == 1  # Holding it aloft is also lifting it.
    monkeypatch.setattr(blind, "_score", None)
    assert verbarm.evaluate("blind", **options) == first
    with pytest.raises(TypeError):
        verbarm.evaluate("blind", **options | {"objects": "ball", "verbs": "hold"})
