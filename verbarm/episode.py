"""One execution of a goal, with everything that is known about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from verbarm import display
from verbarm.linking.features import FStruct
from verbarm.linking.measuring import Phases
from verbarm_sim.recording import TICK, Recording
from verbarm_xschemas import Firing, Net


@dataclass
class Episode:
    """What was asked, what happened, and what it is called."""

    goal: FStruct
    failure: str | None  # The reason, or None for a success.
    features: FStruct
    measurements: dict[str, float]  # The quantities behind the features, in SI units.
    trace: list[Firing] = field(repr=False)
    recording: Recording = field(repr=False)
    net: Net = field(repr=False)
    places_ruled_out: int = field(default=0, repr=False)
    label: str | None = None  # The lexicon's word for the features.
    informant_label: str | None = None  # The informant's word for the recording; model-labelled.
    passed_over: tuple[str, ...] = ()  # Words of its command that were unknown, or had no place.
    # What a description draws on. A Session fills these in.
    language: str = field(default="", repr=False)
    words: tuple[str, ...] = field(default=(), repr=False)  # Verb first: what was done, or else tried.
    destination: int | None = field(default=None, repr=False)
    aimed: str = field(default="", repr=False)  # "on" or "in", if a sentence said which.
    phases: Phases = field(default=Phases(effort=(), motion=()), repr=False)

    @property
    def succeeded(self) -> bool:
        """Whether the net reached `done` and the recording shows the schema's effect."""
        return self.failure is None

    @property
    def target(self) -> str:
        """The object's name, such as "red cube"."""
        return self.recording.scene.objects[self.recording.target].name

    def describe(self, at: float | None = None) -> str:
        """A sentence about it, such as "The arm has pushed the box to the left."

        `at` is a time in seconds. The arm may then be about to act, be acting, or keep acting.
        """
        from verbarm.sentences.describing import describe

        return describe(self, at)

    def save_movie(self, path: str | PathLike[str], **options: Any) -> Path:
        """Film the episode as an MP4 or GIF. `docs/movies.md` lists the options."""
        return save_movie([self], Path(path), **options)

    def _repr_html_(self) -> str:
        facts = {
            "object": self.target,
            "goal": self.goal,
            "result": display.outcome(self.failure),
            "features": self.features,
            "label": self.label,
            "informant": self.informant_label and f"{self.informant_label} (model-labelled)",
        }
        return display.filmed(self.save_movie) + display.facts(facts)


def save_movie(episodes: Sequence[Episode], path: Path, *, show_net: bool = False, **options: Any) -> Path:
    """Film episodes that followed each other in one world. `show_net` draws their nets alongside."""
    from verbarm_sim import render

    starts = np.cumsum([0, *(len(each.recording) - 1 for each in episodes[:-1])])
    recording = _joined([each.recording for each in episodes], starts.tolist())
    if not show_net:
        return render.save_movie(recording, path, **options)
    from verbarm.net_movie import save_with_net

    runs = [(float(start * TICK), each.net, each.trace) for start, each in zip(starts, episodes, strict=True)]
    return save_with_net(recording, runs, path, **options)


def _joined(recordings: Sequence[Recording], starts: Sequence[int]) -> Recording:
    """One recording. Each begins with the row that the one before it ended with."""
    first, *rest = recordings
    names = ("joint_angles", "commands", "torques", "object_poses", "object_joints", "lights")
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(first, name), *(getattr(each, name)[1:] for each in rest)])
        for name in names
    }
    contacts = [first.contacts]
    for start, each in zip(starts[1:], rest, strict=True):
        contacts.append(each.contacts[each.contacts["tick"] > 0])
        contacts[-1]["tick"] += start
    return replace(first, contacts=np.concatenate(contacts), **arrays)
