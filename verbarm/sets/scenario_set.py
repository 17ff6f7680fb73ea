"""Reading a scenario set. `docs/scenario-sets.md` describes the folder."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, overload

from verbarm import display
from verbarm.errors import InputError, choose
from verbarm.linking.features import FStruct
from verbarm.sets import meshes
from verbarm.sets.index import Lines
from verbarm.sets.labels import SOURCES, LabelStore
from verbarm_sim.recording import Recording
from verbarm_xschemas import Firing

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
INDEX = "scenarios.jsonl"
SUMMARISED = 10_000  # Scenarios that a notebook's summary reads, so that it appears at once.


def recording_path(folder: Path, name: str) -> Path:
    """Where a set keeps a scenario's recording."""
    return folder / "recordings" / f"{name}.npz"


def movie_path(folder: Path, name: str) -> Path:
    """Where a set keeps a scenario's movie."""
    return folder / "movies" / f"{name}.mp4"


class DamagedRecording(InputError):
    """A scenario's recording is missing or cannot be read. The rest of its set is unaffected."""


def load_recording(path: Path) -> Recording:
    """The recording in a set's file. Whatever is wrong with the file raises DamagedRecording."""
    try:
        return Recording.load(path, partial(meshes.read, path.parent.parent / meshes.FOLDER))
    except Exception as error:  # Damage surfaces as anything that zipfile, zlib, NumPy or json can raise.
        cause = getattr(error, "strerror", None) or error.__cause__ or error
        raise DamagedRecording(f"Cannot read the recording {path}: {str(cause).rstrip('.')}.") from error


@dataclass(frozen=True)
class Scenario:
    """One stored episode. Its recording stays on disk until it is asked for."""

    folder: Path = field(repr=False, compare=False)
    id: str
    object: str
    goal: FStruct
    failure: str | None
    features: FStruct
    measurements: dict[str, float]
    places_ruled_out: int = field(repr=False)
    firings: list[list[Any]] = field(repr=False)
    command: str | None = None  # What the arm was told, if the goal came from words.
    seed: int | None = None  # At which the environments pose this task, if it came from a curriculum.
    obeyed: bool | None = None  # Whether the informant accepts the command; model-labelled.
    design: dict[str, str] | None = field(default=None, repr=False)  # Its row of a design.
    flags: list[str] = field(default_factory=list)  # How it failed or missed that design.

    @property
    def succeeded(self) -> bool:
        """Whether the net reached `done` and the recording shows the schema's effect."""
        return self.failure is None

    @property
    def trace(self) -> list[Firing]:
        """The transitions that fired."""
        return [Firing(*row) for row in self.firings]

    @property
    def recording(self) -> Recording:
        """What physically happened. A damaged file raises DamagedRecording."""
        return load_recording(recording_path(self.folder, self.id))

    @property
    def movie(self) -> Path | None:
        """The MP4 file, if the set was filmed."""
        path = movie_path(self.folder, self.id)
        return path if path.exists() else None

    def _repr_html_(self) -> str:
        from verbarm_sim.render import save_movie

        film = (
            display.video(self.movie) if self.movie else display.filmed(partial(save_movie, self.recording))
        )
        facts = {"id": self.id, "object": self.object, "goal": self.goal, "features": self.features}
        return film + display.facts(facts | {"result": display.outcome(self.failure)})


class ScenarioSet(Sequence[Scenario]):
    """A folder that `generate` wrote, or is still writing: the scenarios that it had when opened."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)
        try:
            self.manifest: dict[str, Any] = json.loads((self.folder / MANIFEST).read_bytes())
            version = int(self.manifest["verbarm_set"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{self.folder} is not a scenario set: it has no readable {MANIFEST} of ours."
            ) from error
        if version > FORMAT_VERSION:
            raise InputError(f"{self.folder} has format version {version}. Upgrade verbarm to open it.")
        try:
            self._lines = Lines(self.folder / INDEX)
        except OSError as error:
            raise InputError(f"Cannot read {self.folder / INDEX}: {error.strerror}.") from error
        self.labels = LabelStore(self.folder / "labels.sqlite")

    def __len__(self) -> int:
        return len(self._lines)

    @overload
    def __getitem__(self, index: int) -> Scenario: ...
    @overload
    def __getitem__(self, index: slice) -> list[Scenario]: ...
    def __getitem__(self, index: int | slice) -> Scenario | list[Scenario]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        if not -len(self) <= index < len(self):
            raise IndexError(f"{self.folder} has {len(self)} scenarios, so there is no number {index}.")
        return self._parsed(index % len(self), self._lines[index])

    def __iter__(self) -> Iterator[Scenario]:
        return (self._parsed(number, line) for number, line in enumerate(self._lines))

    def _parsed(self, number: int, line: bytes) -> Scenario:
        try:
            scenario = Scenario(self.folder, **json.loads(line))
            if Path(scenario.id).name != scenario.id:
                raise ValueError("its id is not a file's name")
        except (ValueError, TypeError) as error:
            raise InputError(f"Line {number + 1} of {self.folder / INDEX} is damaged: {error}.") from error
        return scenario

    def __repr__(self) -> str:
        return f"<ScenarioSet of {len(self)} scenarios in {self.folder}>"

    def _repr_html_(self) -> str:
        runs = Counter((each.goal["schema"], each.succeeded) for each in islice(self, SUMMARISED))
        names = sorted({name for name, _ in runs})
        labels = [
            f"{count} {language} by {speaker}" + (" (model-labelled)" if source == "model" else "")
            for language, speaker, source, count in self.labels.counts()
        ]
        facts = {"set": self.folder, "scenarios": len(self), "seed": self.manifest.get("seed")}
        return display.facts(facts | {"labels": "; ".join(labels) or "none"}) + display.table(
            ("Schema" if len(self) <= SUMMARISED else f"Of the first {SUMMARISED:,}", "Succeeded", "Failed"),
            ((name, runs[name, True], runs[name, False]) for name in names),
        )

    def add_labels(
        self,
        labels: Mapping[str, str],
        language: str = "english",
        *,
        speaker: str = "user",
        source: str = "model",
    ) -> None:
        """Store a label for each of these scenario ids. It replaces this speaker's earlier one.

        `source` is "person" if somebody watched each scenario, and "model" if a rule chose the labels.
        """
        known = {scenario.id for scenario in self if scenario.id in labels}
        for name, label in labels.items():
            if name not in known:
                raise InputError(f'{self.folder} has no scenario "{name}". An id looks like "sc000000".')
            if not isinstance(label, str) or not label.strip():
                raise InputError(f"The label of {name} must be some words, not {label!r}.")
        self.labels.add(language, speaker, choose("source", source, SOURCES), labels)

    @property
    def camera(self) -> dict[str, Any] | None:
        """The fields of the one camera that films its movies, if each does not get its own shot."""
        camera: dict[str, Any] | None = self.manifest.get("settings", {}).get("camera")
        return camera

    @property
    def index_size(self) -> int:
        """The bytes of `scenarios.jsonl` that hold whole scenarios."""
        return self._lines.size

    def examples(self, language: str = "english") -> list[tuple[FStruct, str]]:
        """A (features, label) pair for each label that a successful scenario has in this language."""
        labels = self.labels.of(language)
        if not labels:
            if waiting := sum(
                bool(each.said) for each in self.labels.responses(language=language.casefold())
            ):
                raise InputError(
                    f"{self.folder} has {waiting} {language} answers that await coding. Code them through"
                    " `verbarm labels export`, or in the workbench's Data window."
                )
            others = ", ".join(sorted({name for name, _, _, count in self.labels.counts() if count}))
            hint = f" Or name a language that it has: {others}." if others else ""
            raise InputError(f"{self.folder} has no {language} labels. `verbarm label` adds them.{hint}")
        return [
            (each.features, label) for each in self if each.succeeded for label in labels.get(each.id, ())
        ]
