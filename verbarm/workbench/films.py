"""A scenario's movies and still picture, drawn when they are first asked for and then kept."""

from pathlib import Path
from typing import TYPE_CHECKING

from verbarm.errors import choose
from verbarm.sets.cameras import CAMERAS, camera_fields
from verbarm.sets.scenario_set import load_recording, movie_path, recording_path
from verbarm.storage import atomically
from verbarm.workbench.bench import Bench

if TYPE_CHECKING:
    from verbarm_sim.render import Camera

OWN_VIEW = "main"  # The set's camera, or else the shot that suits each action.
VIEWS = (OWN_VIEW, *CAMERAS)
SLOW = 0.25
STILL_SIZE = (320, 240)


def movie_file(bench: Bench, number: int, view: str = OWN_VIEW, slow: bool = False) -> Path:
    """Where a movie is, or will be."""
    name, view = bench.catalogue.name(number), choose("view", view, VIEWS)
    own = movie_path(bench.folder, name)
    filmed = not slow and own.is_file() and bench.holds(own)
    if filmed and (view == OWN_VIEW or _camera(bench, view) == _camera(bench, OWN_VIEW)):
        return own
    return bench.own("movies", f"{view}-slow" if slow else view, f"{name}.mp4")


def movie(bench: Bench, number: int, view: str = OWN_VIEW, slow: bool = False) -> Path:
    """An MP4 of the scenario."""
    path, catalogue = movie_file(bench, number, view, slow), bench.catalogue
    if not path.exists():
        from verbarm_sim.render import save_movie

        recording = load_recording(recording_path(bench.folder, catalogue.name(number)))
        save_movie(recording, path, camera=_camera(bench, view), speed=SLOW if slow else 1.0)
    return path


def still_file(bench: Bench, number: int) -> Path:
    """Where a still picture is, or will be."""
    return bench.own("stills", f"{bench.catalogue.name(number)}.jpg")


def still(bench: Bench, number: int) -> Path:
    """A small JPEG of the middle of the hand's contact with the object."""
    path, catalogue = still_file(bench, number), bench.catalogue
    if not path.exists():
        from PIL import Image

        from verbarm_sim.render import Renderer

        recording = load_recording(recording_path(bench.folder, catalogue.name(number)))
        touching = recording.time[recording.contact_force > 0]
        times = touching if len(touching) else recording.time
        renderer = Renderer(recording, camera=_camera(bench, OWN_VIEW), size=STILL_SIZE)
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomically(path) as file:
            Image.fromarray(renderer.frame(float(times[len(times) // 2]))).save(file, "JPEG", quality=85)
    return path


def _camera(bench: Bench, view: str) -> "Camera | None":
    from verbarm_sim.render import Camera

    own = bench.catalogue.scenarios.manifest.get("settings", {}).get("camera")
    fields = own if view == OWN_VIEW else camera_fields(view)
    return Camera(**fields) if fields else None
