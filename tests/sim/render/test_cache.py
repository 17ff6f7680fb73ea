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
FRAME = """
import zlib
from verbarm_sim.objects import SceneObject, make, standing
from verbarm_sim.render.eyes import Eyes

box = standing(make(SceneObject("box", mass=2), np.random.default_rng(0)), 0.5, 0, 1)
eyes = Eyes(Scene((box,)), ["pixels"], (1280, 960))
print(zlib.crc32(eyes.see(np.zeros(19), [(*box.position, *box.orientation)], np.zeros(1))["pixels"]))
"""


@pytest.fixture
def run_read_only(tmp_path):
    copy = tmp_path / "verbarm_sim"
    shutil.copytree(Path(verbarm_sim.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "render" / "__pycache__").touch()
    home = str(tmp_path / "home")
    settings = {"PYTHONPATH": str(tmp_path), "HOME": home, "XDG_CACHE_HOME": home, "NUMBA_CACHE_DIR": ""}
    return lambda code: subprocess.run(
        [sys.executable, "-c", code], env=os.environ | settings, capture_output=True, text=True, check=True
    )


def test_a_read_only_installation_keeps_its_code_in_the_users_cache_and_draws_the_same(run_read_only):
    runs = [run_read_only(POSE + FRAME) for _ in range(2)]
    origins, pictures = zip(*(run.stdout.split() for run in runs), strict=True)
    assert origins == ("compiled", "loaded")
    assert pictures[0] == pictures[1]
    assert [run.stderr.count("Compiling the renderer") for run in runs] == [1, 0]


def test_with_nowhere_to_write_it_works_and_says_once_what_to_set(run_read_only, tmp_path):
    (tmp_path / "home").touch()
    result = run_read_only(POSE)
    assert result.stdout.strip() == "compiled"
    assert result.stderr.count("NUMBA_CACHE_DIR") == 1
