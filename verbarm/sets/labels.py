"""A set's labels: one row for each response, in SQLite.

The file keeps SQLite's rollback journal. A write-ahead log would not work in a network folder, and a copy of
the file alone could lack the latest answers.
"""

import sqlite3
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from verbarm.errors import InputError
from verbarm.sets.tidying import name_of

FORMAT_VERSION = 1
INFORMANT = "informant"
SOURCES = ("person", "model")
PATIENCE = 60.0  # s to wait while another process writes.
_TURN = threading.RLock()  # Threads queue here. In SQLite they would poll, and some would starve.

_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS responses (
    scenario TEXT NOT NULL,
    language TEXT NOT NULL,
    speaker TEXT NOT NULL,
    source TEXT NOT NULL CHECK (source IN ('person', 'model')),
    time TEXT NOT NULL,
    trial INTEGER NOT NULL,
    said TEXT NOT NULL,
    label TEXT
)""",
    "CREATE INDEX IF NOT EXISTS by_scenario ON responses (scenario, language, speaker)",
    "CREATE INDEX IF NOT EXISTS by_speaker ON responses (language, speaker, trial)",
)
# A commit deletes the journal. Without EXTRA that is not synced, and a power cut could undo the commit.
_DURABLE = "PRAGMA synchronous = EXTRA", "PRAGMA fullfsync = ON"  # The second is for macOS.


class Response(NamedTuple):
    """One row. `label` is None if the speaker passed, or if what they said has not been coded."""

    scenario: str
    language: str
    speaker: str
    source: str
    time: str
    trial: int
    said: str
    label: str | None


def timestamp() -> str:
    """The present, as the `time` column has it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def insert(database: sqlite3.Connection, responses: Iterable[Response]) -> None:
    """Store responses beside those that there are."""
    database.executemany("INSERT INTO responses VALUES (?, ?, ?, ?, ?, ?, ?, ?)", responses)


def put(database: sqlite3.Connection, responses: Collection[Response]) -> None:
    """Store responses in place of what the same speakers said of the same scenarios."""
    database.executemany(
        "DELETE FROM responses WHERE scenario = ? AND language = ? AND speaker = ?",
        {each[:3] for each in responses},
    )
    insert(database, responses)


def next_trial(database: sqlite3.Connection, language: str, speaker: str) -> int:
    """The number that follows a speaker's last trial."""
    query = "SELECT coalesce(max(trial) + 1, 0) FROM responses WHERE language = ? AND speaker = ?"
    return int(database.execute(query, (language, speaker)).fetchone()[0])


def codes(database: sqlite3.Connection, language: str) -> dict[str, str]:
    """What people have said in a language, and the label that it was last coded as."""
    query = "SELECT said, label FROM responses WHERE language = ? AND source = 'person' AND label IS NOT NULL"
    return dict(database.execute(f"{query} ORDER BY rowid", (language,)))


class LabelStore:
    """The file `labels.sqlite`."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """All or nothing. Once the block has ended, what it wrote is on the disk. Reading writes nothing."""
        try:
            with _TURN, closing(self._connect(write)) as database, database:
                # A reader that turned into a writer would be refused at once if another process were writing.
                database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > FORMAT_VERSION:
                    raise InputError(f"{self.path} has format version {version}. Upgrade verbarm to open it.")
                for statement in _SCHEMA if write or not version else ():
                    database.execute(statement)
                if not version:
                    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                yield database
        except sqlite3.DatabaseError as error:
            raise InputError(f"Cannot use {self.path}: {error}.") from error

    def _connect(self, write: bool) -> sqlite3.Connection:
        begun = self.path.exists() and self.path.stat().st_size
        database = sqlite3.connect(self.path if write or begun else ":memory:", timeout=PATIENCE)
        for pragma in _DURABLE if write else ():
            database.execute(pragma)
        return database

    def create(self) -> None:
        """Make the file, if it is not there."""
        with self.transaction(write=True):
            pass

    def replace_informants(self, language: str, labels: Iterable[tuple[str, str | None]]) -> None:
        """Store the informant's (scenario, label) pairs in place of its earlier ones. Others' stay."""
        language, now = name_of("language", language), timestamp()
        responses = [
            Response(name, language, INFORMANT, "model", now, trial, label or "", label)
            for trial, (name, label) in enumerate(labels)
        ]
        with self.transaction(write=True) as database:
            query = "DELETE FROM responses WHERE language = ? AND speaker = ?"
            database.execute(query, (language, INFORMANT))
            insert(database, responses)

    def add(self, language: str, speaker: str, source: str, labels: Mapping[str, str]) -> None:
        """Store a speaker's label for each of these scenarios, in place of any that the speaker gave it."""
        language, speaker, now = name_of("language", language), name_of("speaker", speaker), timestamp()
        if speaker == INFORMANT:
            raise InputError(f'The speaker "{INFORMANT}" is verbarm\'s own. Choose another name.')
        with self.transaction(write=True) as database:
            numbered = enumerate(labels.items(), next_trial(database, language, speaker))
            responses = [
                Response(name, language, speaker, source, now, trial, label, label)
                for trial, (name, label) in numbered
            ]
            put(database, responses)

    def of(self, language: str) -> dict[str, list[str]]:
        """The labels that `heard` gives, by scenario."""
        labels: dict[str, list[str]] = {}
        for scenario, _, label in self.heard(language):
            labels.setdefault(scenario, []).append(label)
        return labels

    def heard(self, language: str) -> list[tuple[str, str, str]]:
        """The (scenario, speaker, label) rows that count in a language: people's alone, if there are any.

        Among model labels, the informant only stands in where no rule of the user's has spoken.
        """
        query = (
            "SELECT scenario, speaker, label FROM responses"
            " WHERE language = ? AND source = ? AND label IS NOT NULL ORDER BY rowid"
        )
        language = name_of("language", language)
        with self.transaction() as database:
            if people := database.execute(query, (language, "person")).fetchall():
                return people
            rows = database.execute(query, (language, "model")).fetchall()
        ruled = {scenario for scenario, speaker, _ in rows if speaker != INFORMANT}
        return [row for row in rows if row[1] != INFORMANT or row[0] not in ruled]

    def said(self, language: str) -> list[tuple[str, str, str]]:
        """Every (scenario, speaker, label) in a language."""
        query = "SELECT scenario, speaker, label FROM responses WHERE language = ? AND label IS NOT NULL"
        with self.transaction() as database:
            return database.execute(f"{query} ORDER BY rowid", (name_of("language", language),)).fetchall()

    def counts(self) -> list[tuple[str, str, str, int]]:
        """How many labels there are for each language, speaker and source."""
        query = "SELECT language, speaker, source, count(label) FROM responses GROUP BY 1, 2, 3"
        with self.transaction() as database:
            return database.execute(query).fetchall()

    def responses(self, **wanted: str | None) -> list[Response]:
        """The rows that have these values, as in `responses(language="tamil")`, oldest first."""
        terms = {name: value for name in Response._fields if (value := wanted.get(name)) is not None}
        where = " AND ".join(["1", *(f"{name} = :{name}" for name in terms)])
        with self.transaction() as database:
            rows = database.execute(f"SELECT * FROM responses WHERE {where} ORDER BY rowid", terms)
            return list(map(Response._make, rows))
