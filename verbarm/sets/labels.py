"""A set's labels: one row for each response, in SQLite."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from verbarm.errors import InputError

FORMAT_VERSION = 1
INFORMANT = "informant"

_TABLE = """
CREATE TABLE responses (
    scenario TEXT NOT NULL,
    language TEXT NOT NULL,
    speaker TEXT NOT NULL,
    source TEXT NOT NULL CHECK (source IN ('person', 'model')),
    time TEXT NOT NULL,
    trial INTEGER NOT NULL,
    said TEXT NOT NULL,
    label TEXT
)
"""


class LabelStore:
    """The file `labels.sqlite`."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path)) as database, database:
                database.execute("BEGIN")
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > FORMAT_VERSION:
                    raise InputError(f"{self.path} has format version {version}. Upgrade verbarm to open it.")
                if version == 0:
                    database.execute(_TABLE)
                    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                yield database
        except sqlite3.DatabaseError as error:
            raise InputError(f"Cannot use {self.path}: {error}.") from error

    def create(self) -> None:
        """Make the file, if it is not there."""
        with self._transaction():
            pass

    def replace_informants(self, language: str, labels: Iterable[tuple[str, str | None]]) -> None:
        """Store the informant's (scenario, label) pairs in place of its earlier ones. People's stay."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        rows = [
            (name, language, INFORMANT, now, trial, label or "", label)
            for trial, (name, label) in enumerate(labels)
        ]
        with self._transaction() as database:
            database.execute("DELETE FROM responses WHERE language = ? AND source = 'model'", (language,))
            database.executemany("INSERT INTO responses VALUES (?, ?, ?, 'model', ?, ?, ?, ?)", rows)

    def of(self, language: str) -> dict[str, list[str]]:
        """Each scenario's labels in a language."""
        labels: dict[str, list[str]] = {}
        query = (
            "SELECT scenario, label FROM responses WHERE language = ? AND label IS NOT NULL ORDER BY rowid"
        )
        with self._transaction() as database:
            for scenario, label in database.execute(query, (language.strip().casefold(),)):
                labels.setdefault(scenario, []).append(label)
        return labels
