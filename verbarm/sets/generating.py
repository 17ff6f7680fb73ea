"""Making a scenario set."""

import json
from collections.abc import Mapping
from functools import partial
from importlib.metadata import version
from os import PathLike
from pathlib import Path

from verbarm.errors import InputError
from verbarm.linking.features import FStruct
from verbarm.own_schemas import Own, listed, with_own
from verbarm.parallel import mapped
from verbarm.performing import Conditions, enact
from verbarm.sets.fingerprints import fingerprint
from verbarm.sets.sampling import TRIAL_DRAWS, constraints, generator_for, problem
from verbarm.sets.scenario_set import FORMAT_VERSION, INDEX, MANIFEST, ScenarioSet, movie_path, recording_path
from verbarm.storage import atomically, claim

MOST_SCENARIOS = 10_000_000


def generate(
    count: int,
    out: str | PathLike[str],
    *,
    seed: int = 0,
    where: str | Mapping[str, object] | None = None,
    video: bool = True,
    noise: float = 0.0,
    clutter: int = 0,
    schemas: Own = (),
    jobs: int | None = None,
    progress: bool = False,
) -> ScenarioSet:
    """Perform `count` sampled goals and store them in the folder `out`. Failures are kept.

    `schemas` are the user's own, which are drawn beside the shipped ones. A set that was made with the same
    settings and schemas is continued up to `count`. Any other contents are refused.
    """
    if not 1 <= count <= MOST_SCENARIOS:
        raise InputError(f"The number of scenarios is from 1 to {MOST_SCENARIOS:,}, not {count}.")
    folder, own = Path(out), listed(schemas)
    conditions = Conditions(with_own(own), noise=noise, clutter=clutter)
    wanted = constraints(where, conditions.schemas)
    problem(generator_for(seed, 0), wanted, conditions.schemas, TRIAL_DRAWS)  # Before anything is written.
    settings = {"where": wanted, "video": video, "noise": noise, "clutter": clutter}
    fingerprints = {schema.name: fingerprint(schema) for schema in own}
    scenarios = _open(folder, {"seed": seed, "schemas": fingerprints, "settings": settings})
    task = partial(_scenario, folder.resolve(), seed, wanted, video, conditions)
    with (folder / INDEX).open("ab") as index:
        index.truncate(scenarios.index_size)
        for line in mapped(task, range(len(scenarios), count), jobs, "Generating" if progress else None):
            index.write(line)
            index.flush()
    return ScenarioSet(folder)


def _open(folder: Path, settings: dict[str, object]) -> ScenarioSet:
    if not claim(folder, MANIFEST, "a scenario set"):
        versions = {package: version(package) for package in ("verbarm", "pybullet", "numpy")}
        (folder / INDEX).touch()
        with atomically(folder / MANIFEST) as file:
            file.write(
                json.dumps(
                    {"verbarm_set": FORMAT_VERSION, **settings, "versions": versions}, indent=2
                ).encode()
            )
    scenarios = ScenarioSet(folder)
    for name, value in settings.items():
        if scenarios.manifest.get(name) != value:
            stored, asked = json.dumps(scenarios.manifest.get(name)), json.dumps(value)
            raise InputError(
                f"{folder} holds a set with {name} {stored}, not {asked}. Choose another folder."
            )
    scenarios.labels.create()
    for path in (recording_path(folder, ""), movie_path(folder, "")):
        path.parent.mkdir(exist_ok=True)
    return scenarios


def _scenario(
    folder: Path, seed: int, where: FStruct, video: bool, conditions: Conditions, number: int
) -> bytes:
    rng, name = generator_for(seed, number), f"sc{number:06}"
    episode = enact(*problem(rng, where, conditions.schemas), rng, conditions)
    with atomically(recording_path(folder, name)) as file:
        episode.recording.write(file)
    if video:
        episode.save_movie(movie_path(folder, name))
    row = {
        "id": name,
        "object": episode.recording.scene.objects[episode.recording.target].kind,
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
