"""Sets from commands and on given objects; filming them again; describing them; damage."""

import json
import shutil
from collections import Counter

import av
import gymnasium
import numpy as np
import pytest
import trimesh
from typer.testing import CliRunner

import verbarm
from verbarm.cli.app import app
from verbarm.envs.curriculum import held_out_commands, training_seed
from verbarm.exporting import reset_arguments

QUICK = {"video": False, "jobs": 1}
SMALL = {"size": (64, 48), "jobs": 1}


def printed(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


@pytest.fixture
def three(tmp_path, small_set):
    """A set that may be changed."""
    folder = shutil.copytree(small_set.folder, tmp_path / "three", ignore=shutil.ignore_patterns("*.sqlite"))
    index = folder / "scenarios.jsonl"
    index.write_bytes(b"".join(index.read_bytes().splitlines(keepends=True)[:3]))
    return verbarm.ScenarioSet(folder)


def test_commands_are_the_tasks_that_the_environments_pose(tmp_path):
    objects = ["box", verbarm.SceneObject("cube", mass=0.2, position=(0.5, -0.1))]
    verbarm.generate(
        4, tmp_path, seed=2, commands=["Push left", "tap"], objects=objects, noise=0.002, **QUICK
    )
    scenarios = verbarm.ScenarioSet(tmp_path)
    env = gymnasium.make("verbarm/Obey-v0", verbs=["push left", "tap"], objects=objects, noise=0.002)
    for number, each in enumerate(scenarios):
        env.reset(seed=each.seed)
        task = env.unwrapped.task
        assert (each.seed, each.command) == (training_seed(2, number), task.command)
        assert each.recording.scene == task.scene
        assert each.obeyed is (each.command in verbarm.Informant().judge(each.recording).accepted)
    with pytest.raises(verbarm.InputError, match=r"curriculum\.commands"):
        verbarm.generate(5, tmp_path, seed=2, commands="tap", objects=objects, noise=0.002, **QUICK)


def test_the_training_split_leaves_out_what_is_held_out(tmp_path, small_set):
    held_out = held_out_commands("english")
    result = printed(
        "generate",
        8,
        "--out",
        tmp_path,
        "--split",
        "train",
        "--command",
        held_out[0].rpartition(" ")[0],
        "--no-video",
    )
    assert sum(each["scenarios"] for each in result["commands"].values()) == 8
    assert not set(result["commands"]) & set(held_out)
    assert (small_set[0].command, small_set[0].seed, small_set[0].obeyed) == (None,) * 3


def test_a_mesh_is_kept_once_for_a_set_that_outlives_its_file(tmp_path):
    plum, folder = tmp_path / "мои parts" / "plum.stl", tmp_path / "set"
    plum.parent.mkdir()
    trimesh.creation.icosphere(4, 0.03).export(plum)
    first = verbarm.generate(1, folder, objects=plum, commands="touch", **QUICK)[0]
    kept = {path: path.read_bytes() for path in (folder / "meshes").iterdir()}
    plum = plum.rename(tmp_path / plum.name)
    scenarios = verbarm.generate(2, folder, objects=plum, commands="touch", **QUICK)
    assert {path: path.read_bytes() for path in (folder / "meshes").iterdir()} == kept
    with np.load(folder / "recordings/sc000001.npz") as archive:
        assert not any("vertices" in name for name in archive)
    assert len(scenarios[1].recording.scene.objects[0].looks[0].mesh.faces) == 20 * 4**4

    out = verbarm.export(scenarios, tmp_path / "out", format="minari", failures=True, jobs=1).folder
    assert reset_arguments(out, 0)["options"]["task"].scene == first.recording.scene
    assert len(list((out / "scenes/meshes").iterdir())) == len(kept)
    assert str(tmp_path) not in (out / "README.md").read_text("utf-8")

    damaged = min(kept)
    damaged.write_bytes(kept[damaged][:-100])
    assert [damaged.name in each for each in verbarm.info(folder).damaged] == [True, True]
    damaged.unlink()
    (folder / "recordings/sc000000.npz").unlink()
    verbarm.generate(2, folder, objects=plum, commands="touch", **QUICK)
    assert damaged.read_bytes() == kept[damaged]


def test_commands_come_from_a_vocabulary_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.toml").write_text('extends = "thesis-english"\n')
    lexicon = verbarm.Agent().lexicon
    scenarios = verbarm.generate(1, "set", commands="tap", language="mine.toml", lexicon=lexicon, **QUICK)
    verbarm.export(scenarios, "out", format="minari", language="mine.toml", jobs=1)
    monkeypatch.chdir("out")
    assert verbarm.evaluate("nothing", setup=".", episodes=1).settings["language"] == "mine"


@pytest.mark.parametrize("seed", [-1, 1.5, "3", None])
def test_a_seed_is_a_whole_number(tmp_path, seed):
    with pytest.raises(verbarm.InputError, match="whole number"):
        verbarm.generate(1, tmp_path, seed=seed)


def test_sampled_goals_go_to_the_users_objects_and_an_edited_file_is_noticed(tmp_path):
    brick = tmp_path / "brick.stl"
    trimesh.creation.box((0.05, 0.04, 0.05)).export(brick)
    scenarios = verbarm.generate(6, tmp_path / "set", objects=[brick, "box"], **QUICK)
    assert {each.object for each in scenarios} == {"brick", "box"}
    assert all(len(each.recording) > 1 for each in scenarios)
    trimesh.creation.box((0.05, 0.05, 0.05)).export(brick)
    with pytest.raises(verbarm.InputError, match="object_contents"):
        verbarm.generate(7, tmp_path / "set", objects=[brick, "box"], **QUICK)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"commands": "shuv"}, "shove"),
        ({"commands": "push", "where": "force=high"}, "sampled goals"),
        ({"commands": held_out_commands("english")[0], "split": "train"}, "leaves out"),
        ({"split": "test"}, "train"),
        ({"objects": ["button", "cube"], "where": "schema=depress"}, "on cube"),
        ({"camera": "1,2,3"}, "camera"),
        ({"jobs": 0}, "jobs"),
    ],
)
def test_bad_orders_are_refused_before_anything_is_written(tmp_path, options, message):
    with pytest.raises(verbarm.InputError, match=message):
        verbarm.generate(1, tmp_path / "set", **options)
    assert not (tmp_path / "set").exists()


def test_rendering_changes_size_speed_and_camera_and_replaces_nothing(three):
    options = ["--size", "64x48", "--speed", 0.5, "--camera", "above", "--jobs", 1]
    assert printed("render", three.folder, "--only", "sc000001", *options)["filmed"] == 1
    result = printed("render", three.folder, *options)
    folder = three.folder / "renders" / "above-64x48-speed0.5"
    assert result == {"folder": str(folder), "filmed": 2, "kept": 1, "damaged": []}
    with av.open(folder / "sc000001.mp4") as movie:
        frames = list(movie.decode(video=0))
    assert (frames[0].width, frames[0].height) == (64, 48)
    assert len(frames) == pytest.approx(50 * three[1].recording.time[-1], abs=2)
    camera = verbarm.Camera((0.42, -0.15, 1.9), (0.42, -0.15, 0))
    direct = verbarm.render(
        three, three.folder.parent / "own", camera=camera, speed=0.5, only="sc000001", **SMALL
    )
    assert (direct.folder / "sc000001.mp4").read_bytes() == (folder / "sc000001.mp4").read_bytes()
    with pytest.raises(verbarm.InputError, match=r"speed 0\.5, not 1\.0"):
        verbarm.render(three, folder, camera="above", **SMALL)


def test_plain_rendering_gives_a_set_its_movies(three):
    verbarm.render(three, only=["sc000002"])
    assert [each.movie is not None for each in three] == [False, False, True]


@pytest.mark.parametrize(
    "options",
    [{"size": (65, 48)}, {"size": (10**5, 48)}, {"speed": 0}, {"fps": float("nan")}, {"only": ["sc9"]}],
)
def test_bad_rendering_is_refused_before_anything_is_written(three, options):
    with pytest.raises(verbarm.InputError):
        verbarm.render(three, **options)
    assert not (three.folder / "renders").exists()


def test_info_agrees_with_the_files(small_set):
    rows = [json.loads(line) for line in (small_set.folder / "scenarios.jsonl").read_text().splitlines()]
    result = printed("info", small_set.folder)
    assert (result["scenarios"], result["damaged"]) == (40, [])
    assert result["failures"] == Counter(row["failure"] for row in rows if row["failure"])
    assert result["objects"] == Counter(row["object"] for row in rows)
    assert result["features"]["schema"] == Counter(
        row["features"]["schema"] for row in rows if not row["failure"]
    )
    said = Counter(verbarm.Informant().judge(each.recording).label for each in small_set)
    assert result["labels"]["english"] == {label: count for label, count in said.items() if label}
    assert "english by informant (model-labelled)" in str(verbarm.info(small_set))


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-500], lambda data: data[:9000] + bytes(200) + data[9200:], lambda data: b""],
    ids=["cut", "overwritten", "empty"],
)
def test_a_damaged_recording_is_named_and_the_rest_is_usable(three, damage):
    path = three.folder / "recordings" / "sc000001.npz"
    whole = path.read_bytes()
    path.write_bytes(damage(whole))
    with pytest.raises(verbarm.InputError, match=r"sc000001\.npz"):
        _ = three[1].recording
    assert len(three[2].recording) > 1
    rendering = verbarm.render(three, speed=10, **SMALL)
    assert sorted(each.stem for each in rendering.folder.glob("*.mp4")) == ["sc000000", "sc000002"]
    for (message,) in (rendering.damaged, verbarm.info(three).damaged):
        assert "sc000001.npz" in message
    path.unlink()
    verbarm.generate(3, three.folder, seed=7, **QUICK)
    assert path.read_bytes() == whole


def test_a_damaged_line_is_named_and_the_rest_is_counted(three):
    index = three.folder / "scenarios.jsonl"
    index.write_bytes(index.read_bytes().replace(b'{"id":"sc000001"', b"?"))
    found = verbarm.info(three.folder)
    assert found.objects.total() == 2
    assert [message[:6] for message in found.damaged] == ["Line 2"]
