"""Where compiled code is kept. A file in place of a folder stops even root from writing there."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import verbarm_sim

POSE = """
import numpy as np
from verbarm_sim.render import carriers, stage
from verbarm_sim.scene import Scene
from verbarm_sim.skeleton import human

stage.Stage(Scene(()), human()).pose(stage.State(np.zeros(19), np.zeros((0, 7)), [], []))
print("loaded" if carriers.place_parts.stats.cache_hits else "compiled")
"""


@pytest.fixture
def run_read_only(tmp_path):
    copy = tmp_path / "verbarm_sim"
    shutil.copytree(Path(verbarm_sim.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "render" / "__pycache__").touch()
    home = str(tmp_path / "home")
    settings = {"PYTHONPATH": str(tmp_path), "HOME": home, "XDG_CACHE_HOME": home, "NUMBA_CACHE_DIR": ""}
    return lambda: subprocess.run(
        [sys.executable, "-c", POSE], env=os.environ | settings, capture_output=True, text=True, check=True
    )


def test_a_read_only_installation_keeps_its_code_in_the_users_cache(run_read_only):
    assert [run_read_only().stdout.strip() for _ in range(2)] == ["compiled", "loaded"]


def test_with_nowhere_to_write_it_works_and_says_once_what_to_set(run_read_only, tmp_path):
    (tmp_path / "home").touch()
    result = run_read_only()
    assert result.stdout.strip() == "compiled"
    assert result.stderr.count("NUMBA_CACHE_DIR") == 1
