"""Filming a stored set again, from its recordings alone."""

import hashlib
import json
import logging
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from verbarm.errors import InputError, choose
from verbarm.parallel import check_jobs, mapped
from verbarm.sets.cameras import CAMERAS, camera_fields, film
from verbarm.sets.scenario_set import (
    DamagedRecording,
    ScenarioSet,
    load_recording,
    movie_path,
    recording_path,
)
from verbarm.sets.writing import differences
from verbarm.storage import claim, sole_writer

if TYPE_CHECKING:
    from verbarm_sim.render import Camera

FORMAT_VERSION = 1
MARKER = "render.json"
USUAL = {"size": (640, 480), "fps": 25.0, "speed": 1.0, "show_force": False, "format": "mp4"}
LIMITS = {"fps": (1, 240), "speed": (0.01, 100)}
SIDES = (16, 4096)  # pixels


@dataclass
class Rendering:
    """What `render` did."""

    folder: Path
    filmed: int = 0
    kept: int = 0  # Movies with these settings that were already there.
    damaged: list[str] = field(default_factory=list)  # Why each scenario that was passed over cannot be read.


def render(
    scenarios: ScenarioSet | str | PathLike[str],
    out: str | PathLike[str] | None = None,
    *,
    camera: "Camera | str | None" = None,
    size: tuple[int, int] = (640, 480),
    fps: float = 25.0,
    speed: float = 1.0,
    show_force: bool = False,
    format: str = "mp4",
    only: Collection[str] = (),
    jobs: int | None = None,
    progress: bool = False,
) -> Rendering:
    """Film a set's scenarios, or `only` those with these ids. No movie is replaced, so a call can be resumed.

    Without `out`, they go to a folder under the set's `renders/` that is named for the settings; or, with the
    set's own settings, to its `movies/`. The camera is the set's unless one is given.
    """
    scenarios = scenarios if isinstance(scenarios, ScenarioSet) else ScenarioSet(scenarios)
    check_jobs(jobs)
    own = USUAL | {"camera": scenarios.camera}
    settings = _checked(size, fps, speed, show_force, format)
    settings["camera"] = camera_fields(camera) or own["camera"]
    wanted = {only} if isinstance(only, str) else set(only)
    if wanted and (absent := wanted - {name for name in _ids(scenarios, []) if name in wanted}):
        raise InputError(f'{scenarios.folder} has no scenario "{min(absent)}".')
    changed = {name: value for name, value in settings.items() if json.dumps(value) != json.dumps(own[name])}
    in_set = out is None and not changed
    if in_set:
        folder = movie_path(scenarios.folder, "").parent
    else:
        folder = scenarios.folder / "renders" / _slug(changed) if out is None else Path(out)
        claim(folder, MARKER, "a rendering")
    result = Rendering(folder)
    with sole_writer(scenarios.folder if in_set else folder) as scratch:
        if not in_set:
            _mark(folder, scratch, {"verbarm_render": FORMAT_VERSION, **settings, "set": scenarios.manifest})
        folder.mkdir(exist_ok=True)

        def movies(damaged: list[str]) -> Iterator[Path]:
            names = (name for name in _ids(scenarios, damaged) if not wanted or name in wanted)
            return (folder / f"{name}.{settings['format']}" for name in names)

        lacking = 0
        for movie in movies(result.damaged):
            lacking += not movie.exists()
            result.kept += movie.exists()
        task = partial(_filmed, scenarios.folder.absolute(), scratch, settings)
        items = (movie.name for movie in movies([]) if not movie.exists())
        title = "Filming" if progress and lacking else None
        with closing(mapped(task, items, jobs, title, total=lacking)) as results:
            for name, damage in results:
                if damage:
                    result.damaged.append(damage)
                else:
                    (scratch / name).replace(folder / name)
                    result.filmed += 1
    for damage in result.damaged:
        logging.getLogger(__name__).warning("%s It was not filmed.", damage)
    return result


def _checked(
    size: tuple[int, int], fps: float, speed: float, show_force: bool, format: str
) -> dict[str, Any]:
    least, most = SIDES
    if len(size) != 2 or not all(isinstance(n, Integral) and least <= n <= most and n % 2 == 0 for n in size):
        raise InputError(f"A movie's width and height are even numbers from {least} to {most}, not {size}.")
    rates = {"fps": float(fps), "speed": float(speed)}
    for name, (low, high) in LIMITS.items():
        if not low <= rates[name] <= high:
            raise InputError(f"A movie's {name} is from {low} to {high}, not {rates[name]:g}.")
    kind = choose("format", format, ("mp4", "gif"))
    return {"size": tuple(map(int, size)), **rates, "show_force": bool(show_force), "format": kind}


def _ids(scenarios: ScenarioSet, damaged: list[str]) -> Iterator[str]:
    for number in range(len(scenarios)):
        try:
            yield scenarios[number].id
        except InputError as error:
            damaged.append(str(error))


def _slug(changed: Mapping[str, Any]) -> str:
    """A folder's name, such as "above-320x240-speed0.25"."""
    camera = changed.get("camera")
    digest = hashlib.sha256(json.dumps(camera).encode()).hexdigest()[:8]
    words = {
        "camera": next((name for name in CAMERAS if camera_fields(name) == camera), f"camera{digest}"),
        "size": "x".join(map(str, changed.get("size", ()))),
        "fps": f"{changed.get('fps', 0):g}fps",
        "speed": f"speed{changed.get('speed', 0):g}",
        "show_force": "force",
        "format": "gif",
    }
    return "-".join(word for name, word in words.items() if name in changed)


def _mark(folder: Path, scratch: Path, marker: dict[str, Any]) -> None:
    if not (folder / MARKER).exists():
        (scratch / MARKER).write_text(json.dumps(marker, indent=2))
        (scratch / MARKER).replace(folder / MARKER)
    try:
        changes = list(differences(json.loads((folder / MARKER).read_bytes()), marker))
    except (ValueError, AttributeError) as error:
        raise InputError(f"{folder} holds a {MARKER} that is not ours. Choose another folder.") from error
    if changes:
        raise InputError(f"{folder} holds movies with {'; '.join(changes)}. Choose another folder.")


def _filmed(source: Path, scratch: Path, settings: Mapping[str, Any], name: str) -> tuple[str, str | None]:
    try:
        recording = load_recording(recording_path(source, Path(name).stem))
    except DamagedRecording as error:
        return name, str(error)
    film(recording, scratch / name, **{key: value for key, value in settings.items() if key != "format"})
    return name, None
