"""A set as the workbench holds it open, and the tables that it adds to `labels.sqlite`."""

import threading
from os import PathLike
from pathlib import Path

from verbarm.errors import InputError
from verbarm.sets.labels import LabelStore
from verbarm.sets.scenario_set import MANIFEST
from verbarm.workbench.catalogue import Catalogue

OWN_FOLDER = "workbench"

_TABLES = """
CREATE TABLE IF NOT EXISTS rewrites AS SELECT 0 AS count
CREATE TRIGGER IF NOT EXISTS deleted AFTER DELETE ON responses BEGIN {rewritten}; END
CREATE TRIGGER IF NOT EXISTS updated AFTER UPDATE ON responses BEGIN {rewritten}; END
CREATE TABLE IF NOT EXISTS speakers (key UNIQUE, language, name, study, place, strategy, {one_each})
CREATE TABLE IF NOT EXISTS studies (name PRIMARY KEY, design)
CREATE TABLE IF NOT EXISTS trials (study, speaker, trial, scenario, said, seconds, time, {one_answer})
CREATE TABLE IF NOT EXISTS attempts (id INTEGER PRIMARY KEY, language, episode, verdict, label, time)
""".format(
    rewritten="UPDATE rewrites SET count = count + 1",
    one_each="PRIMARY KEY (language, study, name)",
    one_answer="PRIMARY KEY (study, speaker, trial)",
)


class Bench:
    """A scenario set, or a folder that is yet to become one. Threads may share it."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder).resolve()
        self.teaching = threading.RLock()  # Held while a lexicon is read, changed and saved.
        self._opening = threading.Lock()
        self._catalogue: Catalogue | None = None

    @property
    def is_set(self) -> bool:
        """Whether anything has been generated."""
        return (self.folder / MANIFEST).is_file()

    @property
    def catalogue(self) -> Catalogue:
        """The scenarios, including any that have just been added."""
        return self._opened().refreshed()

    @property
    def labels(self) -> LabelStore:
        """The set's `labels.sqlite`, with the workbench's tables."""
        return self._opened().scenarios.labels

    def own(self, *parts: str) -> Path:
        """A path among the files that the workbench keeps in the set."""
        path = self.folder.joinpath(OWN_FOLDER, *parts)
        if not self.holds(path):
            raise InputError(f"{path} leads out of the set.")
        return path

    def holds(self, path: Path) -> bool:
        """Whether a path stays inside the set when links are followed."""
        return path.resolve().is_relative_to(self.folder)

    def _opened(self) -> Catalogue:
        with self._opening:
            if self._catalogue is None:
                if not self.is_set:
                    raise InputError(f"{self.folder} has no scenarios yet. Generate some first.")
                catalogue = Catalogue(self.folder)
                with catalogue.scenarios.labels.transaction(write=True) as database:
                    for statement in _TABLES.strip().splitlines():
                        database.execute(statement)
                self._catalogue = catalogue
            return self._catalogue
