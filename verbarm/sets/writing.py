"""Writing a set so that it can be read, and continued, wherever the writing stops.

A scenario joins the set with its line in the index, which is written last, and only by the process that holds
the lock. All that an interruption can leave is the files of the next scenario and part of its line.
"""

import json
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from verbarm.cluster import DECISIVE, Client, connected
from verbarm.episode import Episode
from verbarm.errors import InputError
from verbarm.parallel import check_jobs, mapped
from verbarm.sets import meshes
from verbarm.sets.cameras import film
from verbarm.sets.meshes import filled
from verbarm.sets.scenario_set import FORMAT_VERSION, INDEX, MANIFEST, ScenarioSet, movie_path, recording_path
from verbarm.storage import claim, sole_writer
from verbarm_sim.mesh import Mesh

Performance = tuple[Episode, dict[str, Any]]  # An episode, and more fields for its line.
Files = Mapping[str, bytes | None]  # By name. None is for one that is already in the scratch folder.
LONGEST_SETTING = 200  # characters quoted in a refusal.


@dataclass(frozen=True)
class Plan:
    """What a set is to hold. Scenario i is `perform(pose(i))`, and depends on nothing else."""

    count: int
    manifest: dict[str, Any]  # What must be the same for the set to be continued.
    name: Callable[[int], str]
    pose: Callable[[int], Any]
    perform: Callable[[Any], Performance]
    pose_here: bool = False  # Posing needs something that only this process has, such as the user's files.


def write(
    plan: Plan,
    folder: Path,
    *,
    jobs: int | None,
    cluster: str | Client | None,
    progress: bool,
    finish: Callable[[ScenarioSet, Path], None] | None = None,
) -> ScenarioSet:
    """Add to the folder whatever it lacks of the plan. `finish` gets the set and the scratch folder."""
    check_jobs(jobs)
    if jobs is not None and cluster is not None:
        raise InputError("A cluster has its own workers. Give `jobs` or `cluster`, not both.")
    with connected(cluster) as client:
        if claim(folder, MANIFEST, "a scenario set"):
            _check_alike(ScenarioSet(folder), plan)  # Someone else's manifest.json gets no lock beside it.
        with sole_writer(folder) as scratch:
            with _stopping(folder):
                _extend(_opened(folder, scratch, plan), plan, scratch, jobs, client, progress)
            scenarios = ScenarioSet(folder)
            if finish:
                finish(scenarios, scratch)
            return scenarios


@contextmanager
def _stopping(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = str(error.strerror or error).rstrip(".")
        stop = "" if cause.endswith("?") else "."
        raise OSError(
            f"Stopped writing {folder}: {cause}{stop} What it holds is whole. The same command continues it."
        ) from error


def _opened(folder: Path, scratch: Path, plan: Plan) -> ScenarioSet:
    if not (folder / MANIFEST).exists():
        versions = {package: version(package) for package in (*DECISIVE, "numpy")}
        manifest = {"verbarm_set": FORMAT_VERSION, **plan.manifest, "versions": versions}
        (folder / INDEX).touch()
        (scratch / MANIFEST).write_text(json.dumps(manifest, indent=2))
        (scratch / MANIFEST).replace(folder / MANIFEST)
    scenarios = ScenarioSet(folder)
    _check_alike(scenarios, plan)
    scenarios.labels.create()
    for path in (recording_path(folder, ""), movie_path(folder, "")):
        path.parent.mkdir(exist_ok=True)
    return scenarios


def _check_alike(scenarios: ScenarioSet, plan: Plan) -> None:
    stored = {name: value for name, value in scenarios.manifest.items() if name != "verbarm_set"}
    stored["versions"] = {package: stored.get("versions", {}).get(package) for package in DECISIVE}
    asked = plan.manifest | {"versions": {package: version(package) for package in DECISIVE}}
    if changes := list(differences(stored, asked)):
        raise InputError(f"{scenarios.folder} holds a set with {'; '.join(changes)}. Choose another folder.")


def differences(stored: Mapping[str, Any], asked: Mapping[str, Any], within: str = "") -> Iterator[str]:
    """Each setting that was stored as JSON with another value than is now asked."""
    asked = json.loads(json.dumps(asked))
    for name in dict.fromkeys((*asked, *stored)):
        was, now = stored.get(name), asked.get(name)
        if isinstance(was, dict) and isinstance(now, dict):
            yield from differences(was, now, f"{within}{name}.")
        elif was != now and (was, now) != (None, {}):
            was, now = ("none" if each is None else json.dumps(each)[:LONGEST_SETTING] for each in (was, now))
            yield f"{within}{name} {was}, not {now}"


def _extend(
    scenarios: ScenarioSet, plan: Plan, scratch: Path, jobs: int | None, client: Client | None, progress: bool
) -> None:
    folder, settings, held = scenarios.folder, plan.manifest["settings"], len(scenarios)

    def places(number: int) -> list[Path]:
        name = plan.name(number)
        return [recording_path(folder, name), movie_path(folder, name)][: 1 + settings["video"]]

    lost = [number for number in range(min(held, plan.count)) if not all(map(filled, places(number)))]
    new = range(held, plan.count)
    shared = None if client else (scratch, folder.absolute() / meshes.FOLDER)
    task = partial(_made, None if plan.pose_here else plan.pose, plan.perform, settings, shared)
    items = ((plan.name(each), plan.pose(each) if plan.pose_here else each) for each in chain(lost, new))
    title = ("Continuing" if held else "Generating") if progress and (lost or new) else None
    results = mapped(task, items, jobs, title, total=len(lost) + len(new), cluster=client)
    with (folder / INDEX).open("ab") as index:
        index.truncate(scenarios.index_size)
    try:
        with closing(results), (folder / INDEX).open("ab") as index:
            for (line, files), number in zip(results, chain(lost, new), strict=True):
                if number < held and not _same(scenarios, number, line):
                    continue
                for place in _new_meshes(folder, files, places(number)) + places(number):
                    place.parent.mkdir(exist_ok=True)
                    if (data := files[place.name]) is not None:
                        (scratch / place.name).write_bytes(data)
                    (scratch / place.name).replace(place)
                if number >= held:
                    index.write(line)
                    index.flush()
    except BaseException:
        whole = ScenarioSet(folder)
        with (folder / INDEX).open("ab") as index:
            index.truncate(whole.index_size)
        for place in places(len(whole)) if len(whole) < plan.count else ():
            place.unlink(missing_ok=True)
        raise


def _new_meshes(folder: Path, files: Files, own: list[Path]) -> list[Path]:
    """The places of a scenario's other files, if no earlier scenario has brought them."""
    places = (folder / meshes.FOLDER / name for name in files.keys() - {path.name for path in own})
    return [place for place in places if not filled(place)]


def _same(scenarios: ScenarioSet, number: int, line: bytes) -> bool:
    """Whether a scenario that was performed again came out as the set describes it."""
    stored, again = scenarios[number], json.loads(line)
    same = all(getattr(stored, name) == value for name, value in again.items())
    if not same:
        logging.getLogger(__name__).warning("%s comes out otherwise here, so it is not restored.", stored.id)
    return same


def _made(
    pose: Callable[[int], Any] | None,
    perform: Callable[[Any], Performance],
    settings: Mapping[str, Any],
    shared: tuple[Path, Path] | None,
    item: tuple[str, Any],
) -> tuple[bytes, Files]:
    """A scenario's line and files. A worker that cannot see the scratch and mesh folders sends everything."""
    name, problem = item
    episode, more = perform(pose(problem) if pose else problem)
    line = _line(name, episode, more)
    if shared:
        paths, used = _saved(episode, name, settings, shared[0])
        return line, {path.name: None for path in paths} | meshes.lacking(used, shared[1])
    with TemporaryDirectory(prefix="verbarm-") as own:
        paths, used = _saved(episode, name, settings, Path(own))
        return line, {path.name: path.read_bytes() for path in paths} | meshes.lacking(used, None)


def _saved(
    episode: Episode, name: str, settings: Mapping[str, Any], folder: Path
) -> tuple[list[Path], set[Mesh]]:
    recording, movie = (folder / place(folder, name).name for place in (recording_path, movie_path))
    with recording.open("wb") as file:
        used = episode.recording.write(file, with_meshes=False)
    if not settings["video"]:
        return [recording], used
    film(episode.recording, movie, settings.get("camera"))
    return [recording, movie], used


def _line(name: str, episode: Episode, more: Mapping[str, Any]) -> bytes:
    row = {
        "id": name,
        "object": episode.recording.scene.objects[episode.recording.target].kind,
        **more,
        **{
            key: getattr(episode, key)
            for key in ("goal", "failure", "features", "measurements", "places_ruled_out")
        },
        "firings": [
            [round(each, 4) if isinstance(each, float) else each for each in vars(firing).values()]
            for firing in episode.trace
        ],
    }
    return json.dumps(row, separators=(",", ":")).encode() + b"\n"
