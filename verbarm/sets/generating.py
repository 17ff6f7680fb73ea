"""Making a scenario set: from sampled goals, or from commands."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from verbarm.cluster import Client
from verbarm.describing import Thing
from verbarm.errors import InputError
from verbarm.linking.features import FStruct
from verbarm.own_objects import described_all, stored
from verbarm.own_schemas import Own, listed, with_own
from verbarm.performing import Conditions, enact
from verbarm.schemas import Schemas
from verbarm.sets.cameras import camera_fields
from verbarm.sets.fingerprints import fingerprint, object_fingerprint
from verbarm.sets.sampling import TRIAL_DRAWS, constraints, generator_for, problem
from verbarm.sets.scenario_set import ScenarioSet
from verbarm.sets.writing import Performance, Plan, write
from verbarm_lexicon import Lexicon
from verbarm_sim.objects import SceneObject
from verbarm_sim.scene import Solid

if TYPE_CHECKING:
    from verbarm_sim.render import Camera

Problem = tuple[FStruct, SceneObject, Solid, np.random.Generator]
MOST_SCENARIOS = 10_000_000


def generate(
    count: int,
    out: str | PathLike[str],
    *,
    seed: int = 0,
    where: str | Mapping[str, object] | None = None,
    objects: Thing | Iterable[Thing] = (),
    commands: str | Iterable[str] = (),
    language: str | None = None,
    lexicon: Lexicon | str | PathLike[str] | None = None,
    split: str | None = None,
    video: bool = True,
    camera: "Camera | str | None" = None,
    noise: float = 0.0,
    clutter: int = 0,
    schemas: Own = (),
    jobs: int | None = None,
    cluster: str | Client | None = None,
    progress: bool = False,
) -> ScenarioSet:
    """Perform `count` goals and store them in the folder `out`. Failures are kept.

    The goals are sampled within `where`. With any of `commands`, `language`, `lexicon` or `split`, they are
    instead how the arm obeys the commands that the environments pose. `objects` replace the shipped ones, and
    `schemas` stand beside them. `cluster` is a Dask scheduler's address, or a client.

    A set that was made with the same settings is continued up to `count`. Any other contents are refused.
    """
    if not isinstance(count, Integral) or not 1 <= count <= MOST_SCENARIOS:
        raise InputError(f"The number of scenarios is from 1 to {MOST_SCENARIOS:,}, not {count}.")
    generator_for(seed)
    own = listed(schemas)
    conditions = Conditions(with_own(own), noise=noise, clutter=clutter)
    wanted = constraints(where, conditions.schemas)
    things = described_all(objects)
    settings = {"where": wanted, "video": bool(video), "noise": noise, "clutter": clutter}
    if camera is not None:
        settings["camera"] = camera_fields(camera)
    if things:
        settings["objects"] = list(map(stored, things))
    manifest: dict[str, Any] = {
        "seed": int(seed),
        "schemas": {schema.name: fingerprint(schema) for schema in own},
        "settings": settings,
    }
    if things:
        manifest["object_contents"] = list(map(object_fingerprint, things))
    commands = [commands] if isinstance(commands, str) else list(commands)
    if commands or any(each is not None for each in (language, lexicon, split)):
        if wanted or clutter:
            raise InputError("`where` and `clutter` are for sampled goals. Commands are posed without them.")
        from verbarm.sets.commanding import commanded

        pose, perform, more = commanded(seed, commands, things, language, lexicon, split, noise, own)
        manifest |= more
    else:
        for obj in things or [None]:  # Constraints that cannot be met are refused before anything is written.
            problem(generator_for(seed, 0), wanted, conditions.schemas, TRIAL_DRAWS, obj)
        pose, perform = (
            partial(_posed, seed, wanted, things, conditions.schemas),
            partial(_enacted, conditions),
        )
    # The user's schemas may name files too.
    needs_files = bool(own) or any(isinstance(each.kind, Path) for each in things)
    plan = Plan(int(count), manifest, "sc{:06}".format, pose, perform, needs_files and cluster is not None)
    return write(plan, Path(out), jobs=jobs, cluster=cluster, progress=progress)


def _posed(
    seed: int, where: FStruct, objects: Sequence[SceneObject], schemas: Schemas, number: int
) -> Problem:
    rng = generator_for(seed, number)
    obj = objects[int(rng.integers(len(objects)))] if objects else None
    return *problem(rng, where, schemas, obj=obj), rng


def _enacted(conditions: Conditions, posed: Problem) -> Performance:
    return enact(*posed, conditions), {}
