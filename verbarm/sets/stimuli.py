"""Controlled stimuli: a set whose clips differ only as the rows of a design do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from verbarm.agent import Agent
from verbarm.cluster import Client
from verbarm.describing import Thing, described
from verbarm.errors import InputError
from verbarm.informant import Informant, languages
from verbarm.linking.features import FStruct
from verbarm.own_schemas import Own, listed
from verbarm.performing import Conditions, Performer
from verbarm.sets.cameras import camera_fields
from verbarm.sets.designs import PLACE, Clip, features_of, read_design
from verbarm.sets.fingerprints import digest, fingerprint
from verbarm.sets.sampling import fits, generator_for
from verbarm.sets.scenario_set import ScenarioSet
from verbarm.sets.writing import Performance, Plan, write
from verbarm.staging import stage
from verbarm.tables import Table, write_table
from verbarm_lexicon import Lexicon
from verbarm_sim.objects import COLOURS, SceneObject, kinds, make
from verbarm_sim.scene import Scene, Solid

if TYPE_CHECKING:
    from verbarm_sim.render import Camera

REPORT = "clips.csv"
MATERIAL = "wood"  # Elsewhere an object looks as dense as it is, which would give its mass away.
SETUP = ("lying", "on_stand", "opened")  # What an action may need of its object, whatever the design says.
LOOKS, STAGING, ACTING = range(3)  # A stream of random numbers for each, so that none shifts another.


@dataclass(frozen=True)
class Stimulus:
    """A clip with nothing left open."""

    goal: FStruct
    scene: Scene
    seed: int
    command: str | None
    features: FStruct  # Those that the row lists, and that the clip must therefore show.
    flags: tuple[str, ...]
    cells: dict[str, str]


def generate_design(
    design: str | PathLike[str],
    out: str | PathLike[str],
    *,
    seed: int = 0,
    obj: Thing | None = None,
    language: str | None = None,
    lexicon: Lexicon | str | PathLike[str] | None = None,
    video: bool = True,
    camera: "Camera | str | None" = None,
    noise: float = 0.0,
    schemas: Own = (),
    jobs: int | None = None,
    cluster: str | Client | None = None,
    progress: bool = False,
) -> ScenarioSet:
    """Make a named clip for each row of a table, with everything that the table leaves out held constant.

    `obj` is the object of rows that name none. A scenario's `flags` say how it failed or missed its design,
    and so does `clips.csv` in the set. The other options are `generate`'s.
    """
    own = listed(schemas)
    agent = Agent(language, lexicon=lexicon, schemas=own)
    conditions = replace(agent.conditions, noise=noise)
    table, clips = read_design(design, conditions.schemas)
    usual = None if obj is None else described(obj if isinstance(obj, SceneObject) else str(obj))
    stimuli = _Designer(agent, table, seed, noise).stimuli(clips, usual)
    settings = {"video": bool(video), "noise": noise, "camera": camera_fields(camera or "corner")}
    contents = [
        (clip.name, each, sorted(each.cells.items())) for clip, each in zip(clips, stimuli, strict=True)
    ]
    manifest = {
        "seed": int(seed),
        "schemas": {schema.name: fingerprint(schema) for schema in own},
        "settings": settings | {"language": agent.language},
        "design": digest([(name, replace(each, cells={}), cells) for name, each, cells in contents]),
    }
    informant = Informant(agent.language) if agent.language in languages() else None
    perform = partial(_performed, conditions, informant)
    plan = Plan(len(clips), manifest, lambda number: clips[number].name, stimuli.__getitem__, perform, True)
    report = partial(_report, table.columns, features_of(conditions.schemas))
    return write(plan, Path(out), jobs=jobs, cluster=cluster, progress=progress, finish=report)


class _Designer:
    """Settles what the rows leave open, in the same way for all of them."""

    def __init__(self, agent: Agent, table: Table, seed: int, noise: float) -> None:
        self._agent, self._table, self._seed, self._noise = agent, table, seed, noise
        self._schemas = agent.conditions.schemas
        self._colour = str(generator_for(seed).choice(list(COLOURS)))
        # Not the row's seed: rows with other seeds are other takes of an action, on the very same object.
        self._make = cache(lambda wanted: make(wanted, generator_for(seed, LOOKS)))
        self._obey = cache(agent.understanding.goal_for)

    def stimuli(self, clips: Sequence[Clip], usual: SceneObject | None) -> list[Stimulus]:
        if usual is None:
            usual = SceneObject(self._best_kind([clip for clip in clips if clip.kind is None]))
        needs = [self._needs(clip, usual) for clip in clips]
        # For each object, a setup is held constant unless the rows need different ones.
        setups: dict[tuple[object, str], set[object]] = {}
        for wanted, needed, _ in needs:
            for name in SETUP:
                if getattr(wanted, name) is None and getattr(needed, name) is not None:
                    setups.setdefault((wanted.kind, name), set()).add(getattr(needed, name))
        stimuli = []
        for clip, (wanted, needed, goal) in zip(clips, needs, strict=True):
            flags, shared = [], dict[str, Any]()
            for name in SETUP:
                if getattr(wanted, name) is None and getattr(needed, name):
                    shared[name] = getattr(needed, name)
                    if len(setups[wanted.kind, name]) > 1:
                        flags.append(
                            f"needs {name}, which other rows do not have and the design does not list"
                        )
            stimuli.append(self._staged(clip, replace(wanted, **shared), goal, flags))
        return stimuli

    def _best_kind(self, clips: Sequence[Clip]) -> str:
        """The kind that suits most rows. A box is the easiest to see, so it wins a tie."""

        def suited(kind: str) -> int:
            count = 0
            for clip in clips:
                try:
                    solid = self._make(self._wanted(clip, SceneObject(kind)))
                    count += fits(self._goal(clip, solid), solid, self._schemas)
                except InputError:  # Reported with its row, if the best kind has it too.
                    continue
            return count

        return max(dict.fromkeys(("box", *kinds())), key=suited)

    def _wanted(self, clip: Clip, usual: SceneObject) -> SceneObject:
        base = usual if clip.kind is None else SceneObject(clip.kind)
        colour = base.colour or (self._colour if base.kind in kinds() else None)  # A file has its own.
        held = replace(base, colour=colour, position=base.position or PLACE, yaw=base.yaw or 0.0)
        return described(replace(held, **clip.details))

    def _goal(self, clip: Clip, solid: Solid) -> FStruct:
        contact = clip.features.get("contact") == "true"
        return (self._obey(clip.command, solid, contact=contact) if clip.command else {}) | clip.features

    def _needs(self, clip: Clip, usual: SceneObject) -> tuple[SceneObject, SceneObject, FStruct]:
        """The object as the design has it, the object as the schema would have it, and the goal."""
        try:
            wanted = self._wanted(clip, usual)
            solid = self._make(wanted)
            goal = self._goal(clip, solid)
        except InputError as error:
            raise self._table.error(clip.row, error) from error
        needed = self._schemas[goal["schema"]].arrange(
            goal, wanted, solid, generator_for(self._seed, STAGING)
        )
        plain: dict[str, Any] = {name: getattr(needed, name) or False for name in SETUP}
        return wanted, replace(needed, **plain), goal

    def _staged(self, clip: Clip, wanted: SceneObject, goal: FStruct, flags: list[str]) -> Stimulus:
        rng = generator_for(self._seed, STAGING)
        solid = self._make(replace(wanted, lying=None))
        scene = self._schemas[goal["schema"]].furnish(goal, stage(solid, wanted, rng), rng)
        target, *others = scene.objects
        if clip.material or not target.fixed:
            shapes = tuple(replace(shape, material=clip.material or MATERIAL) for shape in target.shapes)
            scene = replace(scene, objects=(replace(target, shapes=shapes), *others))
        words = clip.command and self._agent.lexicon.spell(self._agent.understanding.parse(clip.command))
        seed = self._seed if clip.seed is None else clip.seed
        return Stimulus(
            goal, replace(scene, noise=self._noise), seed, words, clip.features, tuple(flags), clip.row.cells
        )


def _performed(conditions: Conditions, informant: Informant | None, stimulus: Stimulus) -> Performance:
    with Performer(stimulus.scene, generator_for(stimulus.seed, ACTING), conditions) as performer:
        episode = performer.perform(stimulus.goal)
    command, obeyed, flags = stimulus.command, None, list(stimulus.flags)
    if command and informant and any(f" {verb} " in f" {command} " for verb in informant.verbs):
        verdict = informant.judge(episode.recording)
        obeyed = command in verdict.accepted
    if episode.failure:
        flags.append(f"failed: {episode.failure}")
    else:
        flags += [
            f"{name} came out {episode.features.get(name, 'unmeasured')}, not {value}"
            for name, value in stimulus.features.items()
            if episode.features.get(name) != value
        ]
        if obeyed is False:
            flags.append(f"the model informant calls it {verdict.label or 'nothing'}, not {command}")
    return episode, {"command": command, "obeyed": obeyed, "design": stimulus.cells, "flags": flags}


def _report(columns: Sequence[str], features: Sequence[str], scenarios: ScenarioSet, scratch: Path) -> None:
    """The design again, with each row's movie, its flags, and what was measured."""
    added = ["movie", "flagged", "flags", *(f"measured_{name}" for name in features)]
    columns = [column for column in columns if column not in added]
    rows = (
        [
            *((each.design or {}).get(column) for column in columns),
            each.movie and each.movie.relative_to(scenarios.folder).as_posix(),
            str(bool(each.flags)).lower(),
            "; ".join(each.flags),
            *map(each.features.get, features),
        ]
        for each in scenarios
    )
    write_table(scratch / REPORT, [*columns, *added], rows).replace(scenarios.folder / REPORT)
