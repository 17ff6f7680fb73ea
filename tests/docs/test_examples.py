"""Every example in the manual runs, a page at a time and in order, in an empty folder.

A fence's first line says what to do with it:

    ```python                 runs, sharing its variables with the page's other blocks
    ```sh                     each `verbarm` line runs, and must exit with 0, or with 1 if it says "# Fails"
    ```csv title="design.csv"  is saved under that name, whatever its language
    ```text                   is left alone: for synopses, output, and what needs a screen or other machines

The folder starts with `examples/`, and with the page's own files from `tests/docs/PAGE/`. What a page takes
from elsewhere, such as a set that another page made, comes from `tests/docs/PAGE/before.sh`.
"""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FENCE = re.compile(r'^```(\w*)(?: title="(.+)")?\n((?s:.*?))^```$', re.MULTILINE)
# These need hours, the network or a person. Lines that install are tried by experiments/installing.sh.
NOT_RUN = (
    "make ",
    "pip ",
    "conda ",
    "git ",
    "cd ",
    "python experiments/",
    "python -m verbarm.",
    "verbarm serve ",
)
MOST_SCENARIOS, MOST_EPISODES = 60, 6
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if "```" in page.read_text("utf-8")
]


def smaller(words):
    """The command with less to do, so that the whole manual runs in a minute or so."""
    if words[1] == "generate" and words[2].isdigit():
        return [*words[:2], str(min(int(words[2]), MOST_SCENARIOS)), *words[3:]]
    return [*words, "--episodes", str(MOST_EPISODES)] if words[1] == "evaluate" else words


def run_lines(text):
    for line in text.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if words and not line.startswith(NOT_RUN):
            assert words[0] in ("verbarm", "python"), f"Cannot run {line!r}"
            program = (
                [sys.executable, "-m", *smaller(words)]
                if words[0] == "verbarm"
                else [sys.executable, *words[1:]]
            )
            done = subprocess.run(program, capture_output=True, text=True, stdin=subprocess.DEVNULL)
            assert done.returncode == ("# Fails" in line), f"{line}\n{done.stdout}{done.stderr}"
            assert "Traceback" not in done.stderr, f"{line}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    own = Path(__file__).with_name(page.stem)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    if own.is_dir():
        shutil.copytree(own, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    if Path("before.sh").exists():
        run_lines(Path("before.sh").read_text("utf-8"))
    variables = {"__name__": "__main__"}
    for language, title, text in FENCE.findall(page.read_text("utf-8")):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(text, "utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), variables)
        elif language == "sh":
            run_lines(text)
        else:
            assert language == "text", f"{page.name} has a {language or 'bare'} block with no title."
