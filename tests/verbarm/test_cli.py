import json
import re
import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "verbarm", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)

    return run


def test_do_prints_only_json_and_films(run, tmp_path):
    done = run("do", "shove", "left", "--video", "shove.mp4", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, done.stderr) == (0, "")
    assert (result["succeeded"], result["failure"], result["label"]) == (True, None, "shove left")
    assert result["goal"]["dir"] == result["features"]["dir"] == "left"
    assert (tmp_path / "shove.mp4").stat().st_size > 5000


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
