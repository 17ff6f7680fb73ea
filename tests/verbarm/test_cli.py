import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

SHAKE = Path(__file__).parents[2] / "examples" / "shake.py"


@pytest.fixture
def run(tmp_path):
    def run(*arguments, typed=""):
        command = [sys.executable, "-m", "verbarm", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, input=typed, cwd=tmp_path, check=False)

    return run


def test_do_prints_only_json_and_films(run, tmp_path):
    done = run("do", "shove", "left", "--video", "shove.mp4", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, done.stderr) == (0, "")
    assert (result["succeeded"], result["failure"], result["label"]) == (True, None, "shove left")
    assert result["goal"]["dir"] == result["features"]["dir"] == "left"
    assert (tmp_path / "shove.mp4").stat().st_size > 5000


def test_an_object_can_be_described_on_the_command_line(run):
    done = run("do", "lift", "--object", "cube", "--mass", "0.5", "--size", "0.04", "--json")
    assert json.loads(done.stdout)["measurements"]["mass"] == 0.5


def test_a_failed_action_exits_with_1(run):
    done = run("do", "pick up", "--object", "button")
    assert done.returncode == 1
    assert "fixed to the table" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["do", "shuv"], '"shove"'),
        (["do", "push", "--object", "cub"], '"cube"'),
        (["do", "push", "--language", "englsh"], '"english"'),
        (["do", "push", "--lexicon", "none.json"], "none.json"),
        (["generate", "1", "--out", "set", "--where", "forse=high"], '"force"'),
        (["do", "push", "--video", "push.avi"], ".mp4"),
        (["do", "pick up", "put down", "--scene", "blocks", "--on", "blue blok"], '"blue block"'),
        (["do", "push", "--size", "0.05"], "--object"),
        (["do", "push", "--video", "no/such/push.mp4"], "no/such"),
        (["do", "push", "--show-net"], "--video"),
        (["do", "push", "--schema", "none.py"], "none.py"),
        (["label", "nowhere"], "nowhere"),
        (["evaluate", "--policy", "expret"], '"expert"'),
        (["net", "show", "slid"], '"slide"'),
    ],
)
def test_bad_input_gets_one_line_and_exits_with_2(run, arguments, hint):
    done = run(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert hint in done.stderr


def test_a_lexicon_learned_from_a_set_commands_the_arm(run, small_set, tmp_path):
    learned = json.loads(run("learn", small_set.folder, "--out", "mine.json", "--json").stdout)
    assert learned["held_out"]["examples"] == len(small_set.examples()) // 5
    assert "push" in json.loads(run("words", "--lexicon", "mine.json", "--json").stdout)["verbs"]
    assert run("do", "push", "--lexicon", "mine.json").returncode == 0
    (tmp_path / "notes.json").write_text("mine")
    assert run("learn", small_set.folder, "--out", "notes.json").returncode == 2
    assert (tmp_path / "notes.json").read_text() == "mine"


def test_net_show_draws(run, tmp_path):
    assert "MOVE ARM" in run("net", "show", "depress", "--out", "net.svg").stdout
    assert "<svg" in (tmp_path / "net.svg").read_text()


def test_the_demo_writes_a_page_whose_movies_exist(run, tmp_path):
    page = tmp_path / json.loads(run("demo", "--scenarios", 12, "--json").stdout)["page"]
    movies = re.findall(r'<video src="([^"]+)"', page.read_text())
    assert len(movies) >= 3
    assert all((page.parent / movie).stat().st_size > 1000 for movie in movies)


def test_several_commands_share_a_world(run):
    result = json.loads(run("do", "pick up", "hold", "put down", "--object", "cube", "--json").stdout)
    assert [(each["command"], each["succeeded"]) for each in result["episodes"]] == [
        ("pick up", True),
        ("hold", True),
        ("put down", True),
    ]
    assert [each["features"]["contact"] for each in result["episodes"]] == ["false", "true", "true"]


def test_the_prompt_outlives_errors_and_films_at_the_end(run, tmp_path):
    lines = ["objects", "shuv", "pick up --object red block", "", "drop --on", 'put down --on "blue block"']
    typed = "\n".join([*lines, "quit", "push"])
    done = run("do", "--scene", "blocks", "--video", "all.mp4", "--json", typed=typed)
    result = json.loads(done.stdout)
    assert [(each["command"], each["target"], each["succeeded"]) for each in result["episodes"]] == [
        ("pick up", "red block", True),
        ("put down", "red block", True),
    ]
    assert (done.returncode, len(result["errors"])) == (2, 2)
    assert "pink block" in done.stderr and '"shove"' in done.stderr
    assert (tmp_path / "all.mp4").stat().st_size > 5000


def test_a_prompt_that_is_given_nothing_does_nothing(run, tmp_path):
    done = run("do", "--video", "none.mp4", "--json")
    assert (done.returncode, json.loads(done.stdout)["episodes"], list(tmp_path.iterdir())) == (0, [], [])


def test_a_schema_file_is_analysed_generated_named_learned_and_obeyed(run):
    mine = ("--schema", SHAKE)
    assert json.loads(run("net", "analyze", "shake", *mine, "--json").stdout)["can_finish"]
    made = run("generate", 4, "--out", "set", "--where", "schema=shake", "--no-video", "--jobs", 2, *mine)
    assert "4 succeeded" in made.stdout
    assert run("label", "set", "--word", "rattle").returncode == 0
    assert run("learn", "set", "--out", "mine.json").stderr == ""
    result = json.loads(run("do", "rattle", "--lexicon", "mine.json", *mine, "--json").stdout)
    assert (result["succeeded"], result["goal"]["schema"], result["label"]) == (True, "shake", "rattle")
    assert "--schema" in run("do", "rattle", "--lexicon", "mine.json").stderr
