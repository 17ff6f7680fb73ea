"""One execution of a goal, with everything that is known about it."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from verbarm.linking.features import FStruct
from verbarm_sim.recording import Recording
from verbarm_xschemas import Firing


@dataclass
class Episode:
    """What was asked, what happened, and what it is called."""

    goal: FStruct
    failure: str | None  # The reason, or None for a success.
    features: FStruct
    measurements: dict[str, float]  # The quantities behind the features, in SI units.
    trace: list[Firing] = field(repr=False)
    recording: Recording = field(repr=False)
    places_ruled_out: int = field(default=0, repr=False)
    label: str | None = None  # The lexicon's word for the features.
    informant_label: str | None = None  # The informant's word for the recording; model-labelled.

    @property
    def succeeded(self) -> bool:
        """Whether the net reached `done` and the recording shows the schema's effect."""
        return self.failure is None

    @property
    def target(self) -> str:
        """The object's name, such as "red cube"."""
        return self.recording.scene.objects[self.recording.target].name

    def save_movie(self, path: str | PathLike[str], **options: Any) -> Path:
        """Film the episode as an MP4 or GIF. `docs/movies.md` lists the options."""
        from verbarm_sim.render import save_movie

        return save_movie(self.recording, Path(path), **options)
