"""Inspecting the shipped nets, from Python and the command line."""

import json
from dataclasses import replace

import av
import numpy as np
import pytest
from typer.testing import CliRunner

from verbarm import nets
from verbarm.cli.app import app
from verbarm.net_movie import save_with_net
from verbarm.schemas import SCHEMAS


def run(*arguments):
    result = CliRunner().invoke(app, ["net", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


@pytest.mark.parametrize("name", SCHEMAS)
def test_every_shipped_schema_is_bounded_and_can_always_finish(name):
    found = nets.analyze(name)
    assert (found.deadlock_witness, found.trap_witness, found.dead_transitions) == (None, None, ())
    assert found.bounded and found.can_finish and found.can_succeed


@pytest.mark.parametrize("name", SCHEMAS)
def test_every_shipped_schema_survives_export(name, tmp_path):
    assert nets.find(nets.export(name, tmp_path / "net.pnml")) == SCHEMAS[name].net


def test_names_are_looked_up_in_the_schemas_given():
    mine = replace(SCHEMAS["lift"], net=replace(SCHEMAS["lift"].net, name="mine"))
    assert nets.find("mine", [mine]) is nets.find(mine) is mine.net
    with pytest.raises(ValueError, match='Did you mean "slide"'):
        nets.find("slid")


def test_the_commands_treat_an_exported_file_as_the_schema(tmp_path):
    path = json.loads(run("export", "lift", "--out", tmp_path / "new" / "lift.pnml", "--json"))["file"]
    found = json.loads(run("analyze", path, "--json"))
    assert found.keys() >= {"states", "edges", "max_tokens_in_place", "deadlock"}
    assert f"{found['states']:,} states" in run("analyze", "lift")
    assert run("show", path) == run("show", "lift")


@pytest.mark.parametrize(("write", "name"), [(nets.export, "a.pnml"), (nets.show, "a.svg")])
def test_only_a_file_of_the_same_kind_is_overwritten(write, name, tmp_path):
    path = tmp_path / name
    write("touch", path)
    write("depress", path)
    assert "depress" in path.read_text().lower()
    path.write_text("my notes")
    with pytest.raises(ValueError, match="Choose another name"):
        write("depress", path)
    assert path.read_text() == "my notes"


def test_each_commands_net_is_filmed_beside_the_arm(agent, tmp_path):
    episode = agent.perform({"schema": "lift"}, obj="cube", seed=1)
    half = episode.recording.time[-1] / 2
    runs = [(0, SCHEMAS["lift"].net, episode.trace), (half, SCHEMAS["touch"].net, [])]
    path = save_with_net(episode.recording, runs, tmp_path / "net.mp4", size=(160, 120), fps=5)
    with av.open(path) as movie:
        frames = np.array([frame.to_ndarray(format="gray") for frame in movie.decode()], float)
    assert frames.shape[1:] == (120, 320)
    panel = frames[:, :, 160:]
    assert abs(panel[-1] - panel[-2]).mean() < 2 < abs(panel[-1] - panel[0]).mean()
