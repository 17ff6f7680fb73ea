"""A set's labels: one row for each response, in SQLite."""

import sqlite3
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from verbarm.errors import InputError

FORMAT_VERSION = 1
INFORMANT = "informant"
PATIENCE = 60.0  # s to wait while another process writes.
_TURN = threading.RLock()  # Threads queue here. In SQLite they would poll, and some would starve.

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


def put(database: sqlite3.Connection, responses: Collection[Response]) -> None:
    """Store responses in place of what the same speakers said of the same scenarios."""
    database.executemany(
        "DELETE FROM responses WHERE scenario = ? AND language = ? AND speaker = ?",
        {each[:3] for each in responses},
    )
    database.executemany("INSERT INTO responses VALUES (?, ?, ?, ?, ?, ?, ?, ?)", responses)


class LabelStore:
    """The file `labels.sqlite`."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """All or nothing. Once the block has ended, what it wrote is on the disk."""
        try:
            with _TURN, closing(sqlite3.connect(self.path, timeout=PATIENCE)) as database, database:
                # A reader that turned into a writer would be refused at once if another process were writing.
                database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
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
        with self.transaction():
            pass

    def replace_informants(self, language: str, labels: Iterable[tuple[str, str | None]]) -> None:
        """Store the informant's (scenario, label) pairs in place of its earlier ones. Others' stay."""
        now = timestamp()
        rows = [
            (name, language, INFORMANT, now, trial, label or "", label)
            for trial, (name, label) in enumerate(labels)
        ]
        with self.transaction(write=True) as database:
            database.execute(
                "DELETE FROM responses WHERE language = ? AND speaker = ?", (language, INFORMANT)
            )
            database.executemany("INSERT INTO responses VALUES (?, ?, ?, 'model', ?, ?, ?, ?)", rows)

    def add(self, language: str, speaker: str, source: str, labels: Mapping[str, str]) -> None:
        """Store a speaker's label for each of these scenarios, in place of any that the speaker gave it."""
        now = timestamp()
        with self.transaction(write=True) as database:
            where = "WHERE language = ? AND speaker = ?"
            earlier = database.execute(
                f"SELECT rowid, scenario, trial FROM responses {where}", (language, speaker)
            ).fetchall()
            replaced = [(row,) for row, name, _ in earlier if name in labels]
            first = max((trial + 1 for *_, trial in earlier), default=0)
            rows = [
                (name, language, speaker, source, now, trial, label, label)
                for trial, (name, label) in enumerate(labels.items(), first)
            ]
            database.executemany("DELETE FROM responses WHERE rowid = ?", replaced)
            database.executemany("INSERT INTO responses VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def of(self, language: str) -> dict[str, list[str]]:
        """The labels that `heard` gives, by scenario."""
        labels: dict[str, list[str]] = {}
        for scenario, _, label in self.heard(language):
            labels.setdefault(scenario, []).append(label)
        return labels

    def add_peoples(self, language: str, responses: Iterable[tuple[str, str, str, str]]) -> None:
        """Store (scenario, speaker, said, label) rows, all or none, over those speakers' earlier ones."""
        now, rows = timestamp(), list(responses)
        given = {(name, speaker) for name, speaker, *_ in rows}
        with self.transaction(write=True) as database:
            query = "SELECT rowid, scenario, speaker, trial FROM responses WHERE language = ?"
            trials: dict[str, int] = {}
            for row, name, speaker, trial in database.execute(query, (language,)).fetchall():
                if (name, speaker) in given:
                    database.execute("DELETE FROM responses WHERE rowid = ?", (row,))
                else:
                    trials[speaker] = max(trials.get(speaker, -1), trial)
            for name, speaker, said, label in rows:
                trials[speaker] = trials.get(speaker, -1) + 1
                values = (name, language, speaker, now, trials[speaker], said, label)
                database.execute("INSERT INTO responses VALUES (?, ?, ?, 'person', ?, ?, ?, ?)", values)

    def heard(self, language: str) -> list[tuple[str, str, str]]:
        """The (scenario, speaker, label) rows that count in a language: people's alone, if there are any.

        Among model labels, the informant only stands in where no rule of the user's has spoken.
        """
        query = (
            "SELECT scenario, speaker, label FROM responses"
            " WHERE language = ? AND source = ? AND label IS NOT NULL ORDER BY rowid"
        )
        language = language.strip().casefold()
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
            return database.execute(f"{query} ORDER BY rowid", (language.strip().casefold(),)).fetchall()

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
