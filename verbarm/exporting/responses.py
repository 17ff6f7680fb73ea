"""A set's responses as they stood when an export began, looked up by scenario without being held."""

import sqlite3
from collections import Counter
from dataclasses import dataclass
from typing import Any

from verbarm.sets.labels import INFORMANT, LabelStore


@dataclass(frozen=True)
class Label:
    """Some words, and whose they are: a "person", a "model", or the "command" that the arm was given."""

    text: str
    source: str


class Responses:
    """One language's, or all, in a temporary copy of `labels.sqlite`."""

    def __init__(self, store: LabelStore, language: str | None) -> None:
        self._copy = sqlite3.connect("")
        with store.transaction() as database:
            database.commit()  # A backup would wait for ever on tables that were only just made.
            database.backup(self._copy)
        self._copy.row_factory = sqlite3.Row
        self._language = language

    def close(self) -> None:
        """Delete the copy."""
        self._copy.close()

    def to(self, scenario: str) -> list[dict[str, Any]]:
        """The responses to a scenario, in the order in which they were stored."""
        query = (
            "SELECT * FROM responses WHERE scenario = ? AND language = coalesce(?, language) ORDER BY rowid"
        )
        return [dict(row) for row in self._copy.execute(query, (scenario, self._language))]

    def label(self, scenario: str) -> Label | None:
        """Its commonest label. People outrank models, and the informant only stands in for everyone else."""
        rows = [row for row in self.to(scenario) if row["label"]]
        people = [row for row in rows if row["source"] == "person"]
        rows = people or [row for row in rows if row["speaker"] != INFORMANT] or rows
        counts = Counter(Label(row["label"], row["source"]) for row in rows)
        return counts.most_common(1)[0][0] if counts else None
