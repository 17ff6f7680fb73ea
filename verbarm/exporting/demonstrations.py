"""Demonstrations: scenarios run again in `Control-v0`, so that what is stored is what a policy would meet."""

import json
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any, Generic, TypeVar

import gymnasium
import numpy as np

from verbarm.envs.curriculum import Task, training_seed
from verbarm.envs.observing import COMMAND_BYTES
from verbarm.envs.policies import Pursuer
from verbarm.envs.rollout import Rollout, roll_out
from verbarm.envs.setup import FILE_NAME, Setup
from verbarm.envs.verb_env import VerbEnv
from verbarm.errors import InputError
from verbarm.exporting.files import json_lines
from verbarm.exporting.job import DAMAGED, Item, Job, LeftOut
from verbarm.exporting.responses import Label
from verbarm.linking.features import FStruct
from verbarm.schemas import Schemas
from verbarm.sets import meshes
from verbarm.sets.index import Lines
from verbarm.sets.scenario_set import DamagedRecording, Scenario, load_recording
from verbarm_sim.commands import REST
from verbarm_sim.objects import kinds
from verbarm_sim.recording import Recording

T = TypeVar("T")
INDEX = "demonstrations.jsonl"
SCENES = "scenes"
PER_FOLDER = 1000  # Scenes.
LARGEST_EPISODE = 2e9  # bytes of observations, which a worker holds until the episode ends.
CARD = """\
Each episode was run in `verbarm/Control-v0` with the setup in `setup.json`: {setup.actions} actions at \
{setup.rate} Hz, and {cameras}.
The last number of an action says that the policy is done. The reward is 1 at the end if verbarm's informant,
a program, finds the command true of what happened, so rewards and successes are model-labelled.
{kept}

`demonstrations.jsonl` has a line for each episode, and `scenes/` its starting scene. After
`env.reset(**verbarm.exporting.reset_arguments(folder, episode))`, the stored actions give the stored
observations. This scores a policy with the same setup:

    verbarm evaluate --setup FOLDER --policy MODULE:NAME"""


@dataclass(frozen=True)
class Facts:
    """What `demonstrations.jsonl` says of an episode."""

    scenario: str
    seed: int
    verb: str
    command: str
    command_source: str
    success: bool
    informant_label: str
    steps: int
    replayed: bool  # Whether these are the set's own motor commands and states, or its goal pursued afresh.


@dataclass(frozen=True)
class Demonstration(Generic[T]):
    """An episode, as a format's `encode` made it."""

    facts: Facts
    encoded: T
    scene: bytes
    meshes: dict[str, bytes]  # The files of those that the export did not have yet.


def demonstrations(job: Job, encode: Callable[[Rollout], T]) -> Generator[Demonstration[T], None, None]:
    """Run the scenarios, and write the files that all formats of demonstrations share."""
    commanded, seed = bool(_curriculum(job)), int(job.scenarios.manifest.get("seed", 0))
    shared = job.folder / SCENES / meshes.FOLDER
    task = _Demonstrator(job.setup, job.schemas, job.failures, commanded, seed, shared, encode)
    job.setup.save(job.folder / FILE_NAME)
    with json_lines(job.folder / INDEX) as add, closing(job.each(task)) as results:
        for episode, result in enumerate(results):
            add({"episode": episode, **asdict(result.facts)})
            files = {shared / name: data for name, data in result.meshes.items()}
            for path, data in {**files, _scene_path(job.folder, episode): result.scene}.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
            job.sources[result.facts.command_source] += 1
            yield result


def language_of(manifest: dict[str, Any]) -> str:
    """The language of a set's commands. Empty if its goals were sampled."""
    return str(manifest.get("curriculum", {}).get("language", ""))


def _curriculum(job: Job) -> dict[str, Any]:
    """What posed the set's commands, if it has any in the export's language."""
    same = Path(job.language).stem.casefold() == language_of(job.scenarios.manifest)
    return dict(job.scenarios.manifest.get("curriculum", {})) if same else {}


def environment(job: Job) -> gymnasium.Env[Any, Any]:
    """The environment that the episodes belong to. With a set's own commands, a seed alone poses a task.

    Objects from files, or with details of their own, are not among its options, which must travel as JSON.
    """
    posed, settings = _curriculum(job), job.scenarios.manifest.get("settings", {})
    objects = settings.get("objects", []) if posed else []
    env = job.setup.make(
        verbs=posed.get("commands", []),
        objects=objects if all(each in list(kinds()) for each in objects) else [],
        noise=settings.get("noise", 0.0),
        split=posed.get("split"),
    )
    assert isinstance(env.observation_space, gymnasium.spaces.Dict)
    step = sum(np.zeros(space.shape or (), space.dtype).nbytes for space in env.observation_space.values())
    if (size := step * env.get_wrapper_attr("_max_episode_steps")) > LARGEST_EPISODE:
        raise InputError(
            f"An episode's images could fill {size / 1e9:.1f} GB, and the limit is {LARGEST_EPISODE / 1e9:g}."
            " Choose a smaller size, a lower rate or fewer cameras."
        )
    return env


def card(job: Job) -> str:
    """What a data card says of demonstrations in any format."""
    width, height = job.setup.size
    cameras = f"{', '.join(job.setup.cameras)} of {width}×{height}" if job.setup.cameras else "no cameras"
    kept = (
        "Failures are included." if job.failures else "Only successes that match their command are included."
    )
    return CARD.format(setup=job.setup, cameras=cameras, kept=kept)


def reset_arguments(folder: str | PathLike[str], episode: int) -> dict[str, Any]:
    """The `seed` and `options` with which an environment starts an exported episode again."""
    try:
        lines = Lines(Path(folder, INDEX))
    except OSError as error:
        raise InputError(
            f"{folder} is not an export of demonstrations: it has no readable {INDEX}."
        ) from error
    if not 0 <= episode < len(lines):
        raise InputError(f"{folder} has {len(lines)} episodes, so there is no number {episode}.")
    facts, scene = json.loads(lines[episode]), load_recording(_scene_path(Path(folder), episode)).scene
    return {"seed": facts["seed"], "options": {"task": Task(facts["verb"], facts["command"], scene)}}


def _scene_path(folder: Path, episode: int) -> Path:
    return folder / SCENES / f"{episode // PER_FOLDER:03}" / f"{episode:06}.npz"


@dataclass(frozen=True)
class _Demonstrator(Generic[T]):
    """A worker's task."""

    setup: Setup
    schemas: Schemas
    failures: bool
    commanded: bool  # Whether the set's own commands are in this language.
    seed: int
    shared: Path  # The export's folder of meshes.
    encode: Callable[[Rollout], T]

    def __call__(self, item: Item) -> Demonstration[T] | LeftOut:
        number, scenario, label = item
        if scenario.failure and not self.failures:
            return LeftOut(scenario.id, "the scenario failed", scenario.failure)
        try:
            recording = scenario.recording
        except DamagedRecording as error:
            return LeftOut(scenario.id, DAMAGED, str(error))
        if scenario.command and self.commanded:
            label = Label(scenario.command, "command")
        seed = training_seed(self.seed, number) if scenario.seed is None else scenario.seed
        with closing(self._env) as env:  # That frees the episode's world.
            return self._demonstrate(env, scenario, recording, label, seed)

    @cached_property
    def _env(self) -> gymnasium.Env[Any, Any]:
        return self.setup.make()

    def _demonstrate(
        self,
        env: gymnasium.Env[Any, Any],
        scenario: Scenario,
        stored: Recording,
        label: Label | None,
        seed: int,
    ) -> Demonstration[T] | LeftOut:
        assert isinstance(env.unwrapped, VerbEnv)
        curriculum = env.unwrapped.curriculum
        label = label or Label(curriculum.informant.judge(stored).label or "", "model")
        if not label.text:
            return LeftOut(scenario.id, "no word fits")
        if len(label.text.encode()) > COMMAND_BYTES:
            return LeftOut(scenario.id, f"its label is over {COMMAND_BYTES} bytes")
        try:
            task = Task(curriculum.verb_of(label.text), label.text, stored.scene)
        except InputError:
            if not self.failures:
                return LeftOut(scenario.id, "the informant does not know its label", label.text)
            task = Task(label.text, label.text, stored.scene)
        replayed = rollout = self._replay(env, seed, task, stored)
        if not rollout:
            if scenario.goal["schema"] not in self.schemas:
                return LeftOut(scenario.id, "its schema was not given (--schema)", scenario.goal["schema"])
            rollout = roll_out(env, _Again(env, self.schemas, scenario.goal), seed, task)
        success, heard = bool(rollout.info["is_success"]), rollout.info["informant_label"]
        if rollout.truncated and not self.failures:
            return LeftOut(scenario.id, "time ran out")
        if not success and not self.failures:
            detail = f'told "{task.command}"; the informant said ' + (f'"{heard}"' if heard else "nothing")
            return LeftOut(scenario.id, "it did not match its command", detail)
        steps = len(rollout.actions)
        facts = Facts(
            scenario.id, seed, task.verb, task.command, label.source, success, heard, steps, bool(replayed)
        )
        scene = BytesIO()
        used = _start(rollout.recording).write(scene, with_meshes=False)
        return Demonstration(facts, self.encode(rollout), scene.getvalue(), meshes.lacking(used, self.shared))

    def _replay(
        self, env: gymnasium.Env[Any, Any], seed: int, task: Task, stored: Recording
    ) -> Rollout | None:
        """The stored motor commands' episode, if this setup can take them and they give the stored states."""
        native = (self.setup.actions, self.setup.rate) == (Setup.actions, Setup.rate)
        if not native or not np.array_equal(stored.joint_angles[0], REST.astype(np.float32)):
            return None
        rollout = roll_out(env, _Replay(stored), seed, task)
        same = all(
            np.array_equal(getattr(rollout.recording, name), getattr(stored, name)[: len(rollout.recording)])
            for name in ("joint_angles", "object_poses", "object_joints")
        )
        return rollout if same else None


class _Replay:
    """A recording's motor commands, and then the last one again with the flag that says done."""

    def __init__(self, recording: Recording) -> None:
        commands = np.vstack([recording.commands[1:], recording.commands[-1:]])
        done = np.arange(len(commands)) == len(commands) - 1
        self._actions = np.column_stack([commands, done]).astype(np.float32)

    def reset(self) -> None:
        self._left = iter(self._actions)

    def act(self, observation: Any) -> Any:
        return next(self._left)


class _Again(Pursuer):
    """Pursues a scenario's goal, from rest."""

    def __init__(self, env: gymnasium.Env[Any, Any], schemas: Schemas, goal: FStruct) -> None:
        super().__init__(env, schemas)
        self._wanted = {name: value for name, value in goal.items() if name != "contact"}

    def goal_for(self, task: Task) -> FStruct:
        return self._wanted


def _start(recording: Recording) -> Recording:
    """The first row alone."""
    names = ("joint_angles", "commands", "torques", "object_poses", "object_joints", "lights")
    first = {name: getattr(recording, name)[:1] for name in names}
    return replace(recording, contacts=recording.contacts[:0], **first)
