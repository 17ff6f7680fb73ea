"""Stored examples that every later version must open: a set, a recording, an export and an evaluation."""

import csv
import json
import shutil
from collections import Counter
from dataclasses import asdict, fields
from pathlib import Path

import numpy as np
import pytest

import verbarm
from verbarm.exporting import reset_arguments
from verbarm.scoring import Evaluation, Trial
from verbarm_sim.recording import Recording

SAMPLES = Path(__file__).with_name("samples")
SEED = 1530491269480174343
BRICK = (0.05, 0.04, 0.045)  # m


@pytest.fixture
def scenarios(tmp_path):
    return verbarm.ScenarioSet(shutil.copytree(SAMPLES / "set", tmp_path / "set"))


def assert_as_stored(recording, path):
    with np.load(path) as archive:
        names = [name for name in archive if name != "header" and "." not in name]
        assert len(names) == 8
        for name in names:
            np.testing.assert_array_equal(getattr(recording, name), archive[name])
    (brick,) = recording.scene.objects
    assert (brick.kind, brick.mass) == ("brick", pytest.approx(600 * np.prod(BRICK)))
    for (shape,) in (brick.shapes, brick.looks):
        np.testing.assert_allclose(np.ptp(shape.mesh.vertices, axis=0), BRICK, rtol=1e-6)
        assert shape.mesh.volume == pytest.approx(np.prod(BRICK))


def test_a_set(scenarios):
    (scenario,) = scenarios
    line = json.loads((scenarios.folder / "scenarios.jsonl").read_text())
    assert asdict(scenario) == line | {"folder": scenarios.folder, "design": None, "flags": []}
    assert (scenario.command, scenario.seed, scenario.obeyed, scenario.succeeded) == ("tap", SEED, True, True)
    assert scenarios.manifest["curriculum"] == {"language": "english", "commands": ["tap"], "split": None}
    assert verbarm.Camera(**scenarios.camera).fov == 30
    recording = scenario.recording
    assert_as_stored(recording, scenarios.folder / "recordings/sc000000.npz")
    assert recording.time[-1] == pytest.approx(scenario.trace[-1].end) == 1.3
    tick = recording.contact_force.argmax()
    assert recording.fingertips[tick, 1, 2] == pytest.approx(BRICK[2], abs=0.015)  # The index is on top.
    assert scenarios.examples("english") == [(scenario.features, "tap")]
    assert scenarios.examples("russian") == [(scenario.features, "тронуть")]
    assert sorted(scenarios.labels.counts()) == [
        ("english", "informant", "model", 1),
        ("russian", "rule", "model", 1),
    ]


def test_a_renderings_settings(scenarios):
    done = verbarm.render(scenarios, size=(32, 24), fps=5, speed=2)
    assert (done.filmed, done.kept) == (0, 1)
    with pytest.raises(verbarm.InputError, match=r"with fps 5\.0, not 6\.0\. "):
        verbarm.render(scenarios, done.folder, size=(32, 24), fps=6, speed=2)


def test_a_recording_that_holds_its_meshes(scenarios):
    recording = Recording.load(SAMPLES / "recording.npz")
    assert_as_stored(recording, SAMPLES / "recording.npz")
    assert recording.scene == scenarios[0].recording.scene


def test_what_an_export_adds_to_another_tools_format(scenarios):
    folder = SAMPLES / "export"
    setup, start = verbarm.Setup.load(folder), reset_arguments(folder, 0)
    assert setup == verbarm.Setup("wrist", 20, ("depth",), (32, 24), "english")
    task = start["options"]["task"]
    assert (start["seed"], task.verb, task.command) == (SEED, "tap", "tap")
    assert task.scene == scenarios[0].recording.scene
    _, front, text = (folder / "README.md").read_text("utf-8").split("---\n")
    assert {name: json.loads(value) for name, value in (line.split(": ") for line in front.splitlines())} == {
        "pretty_name": "export",
        "annotations_creators": ["machine-generated"],
        "tags": ["verbarm", "simulation", "robotics", "minari"],
        "verbarm_export": 1,
    }
    assert json.loads(text.partition("## The set's manifest")[2]) == scenarios.manifest


def test_an_evaluation_is_still_written_as_it_was(tmp_path):
    folder = SAMPLES / "evaluation"
    summary = json.loads((folder / "evaluation.json").read_text())
    rows = csv.DictReader((folder / "episodes.csv").read_text().splitlines())
    read = {int: int, str: str, bool: "True".__eq__}
    trials = [Trial(*(read[each.type](row[each.name]) for each in fields(Trial))) for row in rows]
    evaluation = Evaluation(summary["suite"], summary["env"], summary["settings"], trials)
    assert evaluation.confusion == {"shove": Counter(shove=1), "tap": Counter(tap=2)}
    evaluation.save(tmp_path)
    for name in ("episodes.csv", "confusion.csv"):
        assert (tmp_path / name).read_text() == (folder / name).read_text()
    rounded = {"parse_float": lambda text: round(float(text), 9)}
    again, stored = (
        json.loads((each / "evaluation.json").read_text(), **rounded) for each in (tmp_path, folder)
    )
    assert again == stored
