import sqlite3
from contextlib import closing

import av
import pytest

import verbarm


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("*")
        if path.suffix in (".npz", ".jsonl")
    }


def test_a_set_is_the_same_with_any_number_of_workers(tmp_path):
    for jobs in (1, 2):
        verbarm.generate(6, tmp_path / str(jobs), seed=3, video=False, jobs=jobs)
    assert len(contents(tmp_path / "1")) == 7
    assert contents(tmp_path / "1") == contents(tmp_path / "2")


def test_a_set_that_was_cut_off_opens_and_is_continued(tmp_path):
    for name in ("whole", "cut"):
        verbarm.generate(4, tmp_path / name, video=False)
    index = tmp_path / "cut" / "scenarios.jsonl"
    index.write_bytes(index.read_bytes()[:-50])
    assert len(verbarm.ScenarioSet(tmp_path / "cut")) == 3
    verbarm.generate(4, tmp_path / "cut", video=False)
    assert contents(tmp_path / "cut") == contents(tmp_path / "whole")


def test_constraints_hold_and_movies_play(tmp_path):
    scenarios = verbarm.generate(2, tmp_path, where="Schema = slide, force=HIGH size=large")
    assert [(each.goal["schema"], each.goal["force"], each.object) for each in scenarios] == [
        ("slide", "high", "box")
    ] * 2
    with av.open(scenarios[-1].movie) as movie:
        frames = list(movie.decode(video=0))
    assert (frames[0].width, frames[0].height) == (640, 480)
    assert len(frames) == pytest.approx(25 * scenarios[-1].recording.time[-1], abs=2)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("schema", "feature=value"),
        ("force=hi", '"high"'),
        ("elbow=flex", "cannot be chosen"),
        ("schema=lift dir=left", "no scenario"),
    ],
)
def test_bad_constraints_are_refused_before_anything_is_written(tmp_path, where, message):
    with pytest.raises(verbarm.InputError, match=message):
        verbarm.generate(1, tmp_path / "set", where=where)
    assert not (tmp_path / "set").exists()


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json"])
def test_a_folder_that_holds_something_else_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text("{}")
    for write in (lambda: verbarm.generate(1, tmp_path), lambda: verbarm.demo(tmp_path)):
        with pytest.raises(verbarm.InputError, match="is not a"):
            write()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "{}")]


def test_a_set_with_other_settings_is_refused(small_set):
    with pytest.raises(verbarm.InputError, match="seed 7, not 8"):
        verbarm.generate(50, small_set.folder, seed=8, video=False)


def test_labelling_again_replaces_the_models_labels_and_keeps_peoples(tmp_path):
    scenarios = verbarm.generate(2, tmp_path, video=False)
    with closing(sqlite3.connect(tmp_path / "labels.sqlite")) as database:
        with database:
            database.execute(
                "INSERT INTO responses VALUES ('sc000000', 'english', 's1', 'person', '', 0, 'jab', 'jab')"
            )
        for _ in range(2):
            verbarm.label(scenarios)
        counts = database.execute("SELECT source, count(*) FROM responses GROUP BY source").fetchall()
    assert counts == [("model", 2), ("person", 1)]


def test_noise_and_clutter_reach_the_scene_and_the_manifest(tmp_path):
    scene = verbarm.generate(1, tmp_path, where="schema=depress", noise=0.003, clutter=2, video=False)[
        0
    ].recording.scene
    assert (scene.noise, len(scene.objects)) == (0.003, 3)
    with pytest.raises(verbarm.InputError, match="settings"):
        verbarm.generate(2, tmp_path, where="schema=depress", clutter=2, video=False)


def test_the_informant_gives_way_to_other_speakers(tmp_path):
    scenarios = verbarm.generate(2, tmp_path, where="schema=depress", video=False)
    for word in ("jab", "prod"):
        scenarios.add_labels({"sc000001": word}, "English")
    verbarm.label(scenarios)
    said = verbarm.Informant().judge(scenarios[0].recording).label
    assert [label for _, label in scenarios.examples()] == [said, "prod"]
    scenarios.add_labels({"sc000001": "ring"}, speaker="s1", source="person")
    assert [label for _, label in scenarios.examples()] == [
        "ring"
    ]  # People's are never mixed with a model's.


@pytest.mark.parametrize(
    ("labelling", "message"),
    [
        (lambda each: each.add_labels({"sc000000": "jab", "sc999999": "jab"}), "sc999999"),
        (lambda each: each.add_labels({"sc000000": " "}), "some words"),
        (lambda each: verbarm.label(each, word="jab", where="schema=depress object=box"), "No scenario"),
        (lambda each: verbarm.label(each, where="schema=lift"), "word"),
    ],
)
def test_bad_labels_change_nothing(small_set, labelling, message):
    before = small_set.examples()
    with pytest.raises(verbarm.InputError, match=message):
        labelling(small_set)
    assert small_set.examples() == before
