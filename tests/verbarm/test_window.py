"""The live window, on a virtual display of the test's own."""

import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import trimesh
from PIL import ImageGrab

import verbarm
from verbarm_sim import window

LOOKS = 100  # At the screen, a fifth of a second apart, before the picture is given up on.


@pytest.fixture
def display(monkeypatch):
    if not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "960x720x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        name = f":{server.stdout.readline().strip()}"
        monkeypatch.setenv("DISPLAY", name)
        monkeypatch.setattr(window, "LAST_LOOK", 0.0)
        yield name
        server.terminate()


def row_of_red(display, above):
    """The mean row of the screen's red pixels, once there are some and it is less than `above`."""
    for _ in range(LOOKS):
        red, green, blue = np.moveaxis(np.asarray(ImageGrab.grab(xdisplay=display), float), -1, 0)
        rows = np.nonzero((red > 80) & (red > 3 * green) & (red > 3 * blue))[0]
        if len(rows) > 50 and rows.mean() < above:
            return rows.mean()
        time.sleep(0.2)
    pytest.fail(f"No red block appeared above row {above}.")


def test_the_window_shows_the_block_rise_and_leaves_the_physics_alone(agent, display, capfd, tmp_path):
    mesh, scene = trimesh.creation.box((0.055,) * 3), tmp_path / "fine.toml"
    while 3 * len(mesh.faces) <= 131_072:  # The most vertices that Bullet takes as an array.
        mesh = mesh.subdivide()
    mesh.export(tmp_path / "block.stl")
    scene.write_text('[[objects]]\nkind = "block.stl"\ncolour = "red"\nposition = [0.5, -0.1]')
    with agent.open(scene, gui=True) as world:
        lying = row_of_red(display, above=720)
        watched = world.do("pick up", "red block").recording
        row_of_red(display, above=lying - 20)
    with agent.open(scene) as world:
        unwatched = world.do("pick up", "red block").recording
    for name in ("joint_angles", "object_poses", "contacts"):
        assert getattr(watched, name).tobytes() == getattr(unwatched, name).tobytes()
    assert capfd.readouterr().out == ""


def test_the_world_outlives_its_window(agent, display):
    with agent.open(gui=True) as world:
        world._window._viewer.kill()
        assert world.do("pick up", "cube").succeeded


@pytest.mark.skipif(sys.platform != "linux", reason="Only X11 has DISPLAY")
def test_no_display_is_an_error_that_says_so(agent, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    with pytest.raises(verbarm.InputError, match="DISPLAY is not set"):
        agent.open(gui=True)


@pytest.mark.skipif(sys.platform != "linux", reason="Only X11 has DISPLAY")
def test_a_display_that_cannot_be_opened_is_named(agent, monkeypatch):
    monkeypatch.setenv("DISPLAY", "malformed")  # With no colon, it is not an address.
    with pytest.raises(verbarm.InputError, match='display "malformed"'):
        agent.open(gui=True)
