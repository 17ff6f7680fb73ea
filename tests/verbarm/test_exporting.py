"""Exports, opened by pandas, Minari, PyArrow and PyAV. `experiments/exports.py` has the heavy libraries."""

import json
import shutil
import signal
import subprocess
import sys
import time
from io import BytesIO

import av
import minari
import numpy as np
import pandas
import pytest
from PIL import Image
from typer.testing import CliRunner

import verbarm
from verbarm import InputError, ScenarioSet, Setup
from verbarm.cli.app import app
from verbarm.exporting import csv_table, formats, lerobot_dataset, reset_arguments, statistics

SEEING = Setup("wrist", 10, ("pixels", "wrist_depth", "segmentation"), (64, 48))


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    """Unlabelled, with noise and clutter. Do not modify."""
    folder = tmp_path_factory.mktemp("sets") / "sampled"
    return verbarm.generate(6, folder, seed=11, noise=0.002, clutter=1, video=False, jobs=1)


@pytest.fixture(scope="module")
def commanded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets") / "commanded"
    return verbarm.generate(3, folder, seed=12, commands=["push", "tap"], split="train", video=False, jobs=1)


@pytest.fixture
def copy(sampled, tmp_path):
    return ScenarioSet(shutil.copytree(sampled.folder, tmp_path / "copy"))


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def replayed(env, start, actions):
    observations = [env.reset(**start)[0], *(env.step(action)[0] for action in actions)]
    return {name: np.stack([each[name] for each in observations]) for name in observations[0]}


def decoded(path):
    with av.open(path) as container:
        frames = list(container.decode(video=0))
    return np.array([frame.time for frame in frames]), np.stack(
        [f.to_ndarray(format="rgb24") for f in frames]
    )


def test_csv_has_a_row_for_each_response_and_for_each_scenario_without_one(copy, tmp_path):
    copy.add_labels({"sc000001": "=1+1", "sc000002": "тянуть"}, speaker="ann", source="person")
    copy.add_labels({"sc000001": "empujar"}, "spanish", speaker="rule")
    verbarm.export(copy, tmp_path / "out", format="csv")

    table = pandas.read_csv(tmp_path / "out/responses.csv")
    assert list(table.scenario) == [f"sc{number:06}" for number in (0, 1, 1, 2, 3, 4, 5)]
    assert list(table.label.dropna()) == ["'=1+1", "empujar", "тянуть"]
    assert list(table.source.dropna()) == ["person", "model", "person"]
    for scenario, (_, row) in zip(copy, table.drop_duplicates("scenario").iterrows(), strict=True):
        assert (row.schema, row.succeeded) == (scenario.features["schema"], scenario.succeeded)
        assert row.mass_kg == pytest.approx(scenario.recording.scene.objects[0].mass)
        assert row.force_N == pytest.approx(scenario.measurements.get("force", np.nan), nan_ok=True)
    codebook = pandas.read_csv(tmp_path / "out/codebook.csv", index_col="column")
    assert list(codebook.index) == list(table.columns)
    assert codebook.description.notna().all() and codebook.unit["accel_m_per_s2"] == "m/s^2"
    card = (tmp_path / "out/README.md").read_text("utf-8")
    assert "2 are given by people" in card and "1 are model-labelled" in card

    verbarm.export(copy, tmp_path / "one", format="csv", language="Spanish")
    table = pandas.read_csv(tmp_path / "one/responses.csv")
    assert len(table) == len(copy) and list(table.label.dropna()) == ["empujar"]


def test_a_set_without_its_labels_file_is_exported(copy, tmp_path):
    copy.labels.path.unlink()
    assert verbarm.export(copy, tmp_path / "out", format="csv").exported == len(copy)


def test_video_folder_copies_whole_movies_and_films_the_rest(tmp_path):
    scenarios = verbarm.generate(3, tmp_path / "set", where="schema=touch aspect=once", camera="side", jobs=1)
    scenarios.add_labels({"sc000000": "boop"}, speaker="ann", source="person")
    originals = [scenario.movie.read_bytes() for scenario in scenarios]
    scenarios[1].movie.unlink()
    scenarios[2].movie.write_bytes(originals[2][:-100])
    verbarm.export(scenarios, tmp_path / "out", format="videofolder", jobs=1)

    rows = lines(tmp_path / "out/metadata.jsonl")
    assert [(tmp_path / "out" / row["file_name"]).read_bytes() for row in rows] == originals
    assert (rows[0]["label"], rows[0]["source"]) == ("boop", "person")
    assert (rows[1]["label"], rows[1]["source"]) == (
        verbarm.Informant().judge(scenarios[1].recording).label,
        "model",
    )


def test_native_demonstrations_hold_the_sets_own_states(sampled, tmp_path):
    verbarm.export(sampled, tmp_path / "out", format="minari", failures=True, jobs=1)
    dataset, facts = minari.MinariDataset(tmp_path / "out/data"), lines(tmp_path / "out/demonstrations.jsonl")
    scenarios = {each.id: each for each in sampled}
    assert sum(each["replayed"] for each in facts) >= 3
    with dataset.recover_environment() as env:
        for episode, fact in zip(dataset, facts, strict=True):
            scenario = scenarios[fact["scenario"]]
            assert fact["replayed"] == (scenario.features["contact"] == "false")
            if fact["replayed"]:
                np.testing.assert_array_equal(episode.actions[:-1, :-1], scenario.recording.commands[1:])
                np.testing.assert_array_equal(
                    episode.observations["agent_pos"][:-1], scenario.recording.joint_angles
                )
            assert episode.terminations.nonzero()[0].tolist() == [len(episode) - 1]
            assert episode.rewards.sum() == fact["success"]
            again = replayed(env, reset_arguments(tmp_path / "out", episode.id), episode.actions)
            np.testing.assert_equal(again, episode.observations)


def test_minari_replays_commanded_episodes_from_the_seed_alone(commanded, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    verbarm.export(
        commanded, tmp_path / "verbarm/manner-v2", format="minari", setup=SEEING, failures=True, jobs=1
    )
    assert list(minari.list_local_datasets()) == ["verbarm/manner-v2"]
    dataset = minari.load_dataset("verbarm/manner-v2")
    facts = list(dataset.storage.get_episode_metadata(range(len(commanded))))
    with dataset.recover_environment() as env:
        for episode, fact, scenario in zip(dataset, facts, commanded, strict=True):
            np.testing.assert_equal(
                replayed(env, {"seed": fact["seed"]}, episode.actions), episode.observations
            )
            assert fact["command"] == scenario.command == env.unwrapped.task_description


def test_lerobot_files_hold_what_the_environment_gives(commanded, tmp_path, monkeypatch):
    monkeypatch.setattr(lerobot_dataset, "LONGEST_FILE", commanded[0].recording.time[-1] + 1)
    out = tmp_path / "out"
    verbarm.export(commanded, out, format="lerobot", setup=SEEING, failures=True, jobs=1)
    info, stats = (json.loads((out / f"meta/{name}.json").read_text()) for name in ("info", "stats"))
    episodes, tasks = (
        pandas.read_parquet(out / "meta/episodes"),
        pandas.read_parquet(out / "meta/tasks.parquet"),
    )
    data = pandas.read_parquet(out / "data")
    assert list(episodes["data/file_index"]) == [0, 0, 1]
    assert list(data["index"]) == list(range(info["total_frames"]))
    assert all(
        len(each["names"]) == each["shape"][0]
        for each in info["features"].values()
        if each["names"] and len(each["shape"]) == 1
    )
    np.testing.assert_allclose(stats["action"]["std"], np.stack(data.action).astype(float).std(0), atol=1e-12)

    with Setup.load(out).make() as env:
        for number, episode in episodes.iterrows():
            frames = data[episode.dataset_from_index : episode.dataset_to_index]
            truth = replayed(env, reset_arguments(out, number), frames.action)
            assert set(tasks.index[frames.task_index]) == {commanded[number].command}
            np.testing.assert_array_equal(np.stack(frames["observation.state"]), truth["agent_pos"][:-1])
            for view in ("wrist_depth", "segmentation"):
                images = [Image.open(BytesIO(each["bytes"])) for each in frames[f"observation.images.{view}"]]
                np.testing.assert_array_equal(np.stack(images), truth[view][:-1, ..., 0])
            key = "observation.images.pixels"
            place = {name: episode[f"videos/{key}/{name}"] for name in ("chunk_index", "file_index")}
            times, movie = decoded(out / info["video_path"].format(video_key=key, **place))
            wanted = episode[f"videos/{key}/from_timestamp"] + frames.timestamp.to_numpy()
            nearest = abs(times - wanted[:, None]).argmin(1)
            np.testing.assert_allclose(times[nearest], wanted, atol=1e-4)
            errors = [
                abs(movie[nearest] - np.roll(truth["pixels"][:-1], lag, 0).astype(int)).mean()
                for lag in (0, 1, -1)
            ]
            assert errors[0] == min(errors) < 5


def test_statistics_match_numpys_and_keep_a_bounded_sample(monkeypatch):
    monkeypatch.setattr(statistics, "MOST_SAMPLED", 4000)
    rng, gathered = np.random.default_rng(0), statistics.Statistics()
    parts = [rng.normal(1000 + number / 50, 1, (rng.integers(1, 900), 2)) for number in range(100)]
    for part in parts:
        gathered.add(part, len(part))
    table, whole = gathered.table(image=False), np.vstack(parts)
    for name in ("min", "max", "mean", "std"):
        np.testing.assert_allclose(table[name], getattr(whole, name)(0), rtol=1e-10)
    np.testing.assert_allclose(table["q90"], np.quantile(whole, 0.9, 0), atol=0.1)
    assert table["count"] == [len(whole)] and sum(map(len, gathered._sample)) < 4400


def test_what_is_left_out_is_named_with_its_reason(copy, tmp_path, caplog):
    (copy.folder / "recordings/sc000000.npz").write_bytes(b"damaged")
    untrue = next(
        word
        for word in ("lift", "press")
        if word not in verbarm.Informant().judge(copy[1].recording).accepted
    )
    copy.add_labels({"sc000001": untrue, "sc000002": "boop"})
    result = verbarm.export(copy, tmp_path / "out", format="minari", jobs=1)

    left_out = pandas.read_csv(tmp_path / "out/left_out.csv", index_col="scenario")
    assert list(left_out.reason[:3]) == [
        "damaged recording",
        "it did not match its command",
        "the informant does not know its label",
    ]
    assert "sc000000.npz" in caplog.text
    assert result.left_out == left_out.reason.value_counts().to_dict()
    dataset = minari.MinariDataset(tmp_path / "out/data")
    assert result.exported == len(dataset) == len(copy) - len(left_out)
    assert all(episode.rewards[-1] == 1 for episode in dataset)
    assert (
        verbarm.export(copy, tmp_path / "all", format="minari", failures=True, jobs=1).exported
        == len(copy) - 1
    )


def test_two_workers_write_what_one_does(commanded, tmp_path):
    contents = []
    for jobs in (1, 2):
        out = verbarm.export(commanded, tmp_path / f"{jobs}/out", format="lerobot", jobs=jobs).folder
        contents.append(
            {path.relative_to(out): path.read_bytes() for path in out.rglob("*.*") if path.suffix != ".npz"}
        )
    assert contents[0] == contents[1]


def test_command_line_saves_a_setup_that_evaluation_reads(commanded, tmp_path):
    Setup("wrist", 60).save(tmp_path / "setup.json")
    options = [
        "--format",
        "lerobot",
        "--setup",
        tmp_path / "setup.json",
        "--rate",
        "20",
        "--failures",
        "--json",
    ]
    result = CliRunner().invoke(
        app, list(map(str, ["export", commanded.folder, "--out", tmp_path / "out", *options]))
    )
    assert json.loads(result.stdout)["exported"] == 3
    assert Setup.load(tmp_path / "out") == Setup("wrist", 20, language="english")
    assert verbarm.evaluate("nothing", setup=tmp_path / "out", episodes=1).trials[0].steps == 10 * 20


def test_a_policy_is_evaluated_in_the_language_of_its_demonstrations(tmp_path):
    scenarios = verbarm.generate(1, tmp_path / "set", language="spanish", video=False)
    english = Setup(rate=10, language="english")
    out = verbarm.export(scenarios, tmp_path / "out", format="minari", setup=english, failures=True).folder
    assert lines(out / "demonstrations.jsonl")[0]["command"] == scenarios[0].command
    assert verbarm.evaluate(setup=out, episodes=1).trials[0].verb in verbarm.Informant("spanish").verbs
    assert Setup.load(out).make().reset(seed=0)[1]["verb"] in verbarm.Informant("spanish").verbs


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "lerobt"}, 'Did you mean "lerobot"'),
        ({"format": "csv", "setup": Setup()}, "setup is for demonstrations"),
        ({"format": "csv", "language": "klingon"}, "no klingon responses"),
        ({"format": "minari", "language": "klingon"}, "klingon"),
        ({"format": "minari", "setup": Setup(rate=7)}, "rate is one of"),
        ({"format": "minari", "setup": Setup(cameras=("pixels",), size=(2048, 2048))}, "limit is 2"),
        ({"format": "lerobot", "setup": Setup(cameras=("pixels",), size=(65, 48))}, "even"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(sampled, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        verbarm.export(sampled, tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


def test_an_export_of_nothing_is_refused_with_the_reasons(copy, tmp_path):
    shutil.rmtree(copy.folder / "recordings")
    with pytest.raises(InputError, match=r"Every scenario .* damaged recording"):
        verbarm.export(copy, tmp_path / "out", format="lerobot", jobs=1)
    assert list(tmp_path.iterdir()) == [copy.folder]


def test_a_missing_library_prints_its_install_line(sampled, tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"pip install .*\[minari\]"):
        verbarm.export(sampled, tmp_path / "out", format="minari")


def test_files_that_appear_meanwhile_are_not_overwritten(sampled, tmp_path, monkeypatch):
    out, write = tmp_path / "out", csv_table.write
    out.mkdir()
    monkeypatch.setattr(csv_table, "write", lambda job: ((out / "mine").write_text("kept"), write(job))[1])
    for _ in range(2):
        with pytest.raises(InputError, match="holds something"):
            verbarm.export(sampled, out, format="csv")
    assert sorted(tmp_path.rglob("*")) == [out, out / "mine"]


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")
def test_a_killed_export_leaves_no_folder_and_the_next_one_clears_up(small_set, tmp_path):
    command = [
        "export",
        small_set.folder,
        "--format",
        "videofolder",
        "--out",
        tmp_path / "out",
        "--jobs",
        "1",
    ]
    with subprocess.Popen([sys.executable, "-m", "verbarm", *command], stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None and not any(tmp_path.rglob("metadata.jsonl")):
                time.sleep(0.02)
            with pytest.raises(InputError, match="Another process"):
                verbarm.export(small_set, tmp_path / "out", format="csv")
        finally:
            process.kill()
    assert not (tmp_path / "out").exists()
    verbarm.export(small_set, tmp_path / "out", format="csv")
    assert list(tmp_path.iterdir()) == [tmp_path / "out"]
