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
    """An indexed copy of `labels.sqlite` in a temporary file, of one language or of all."""

    def __init__(self, store: LabelStore, language: str | None) -> None:
        self._copy = sqlite3.connect("")
        self._copy.row_factory = sqlite3.Row
        self._copy.execute("ATTACH ? AS stored", (str(store.path.absolute()),))
        self._copy.execute(
            "CREATE TABLE kept AS SELECT * FROM stored.responses WHERE language = coalesce(?, language)"
            " ORDER BY rowid",
            (language,),
        )
        self._copy.execute("DETACH stored")
        self._copy.execute("CREATE INDEX by_scenario ON kept (scenario)")

    def close(self) -> None:
        """Delete the copy."""
        self._copy.close()

    def to(self, scenario: str) -> list[dict[str, Any]]:
        """The responses to a scenario, in the order in which they were stored."""
        query = "SELECT * FROM kept WHERE scenario = ? ORDER BY rowid"
        return [dict(row) for row in self._copy.execute(query, (scenario,))]

    def label(self, scenario: str) -> Label | None:
        """Its commonest label. People outrank models, and the informant only stands in for everyone else."""
        rows = [row for row in self.to(scenario) if row["label"]]
        people = [row for row in rows if row["source"] == "person"]
        rows = people or [row for row in rows if row["speaker"] != INFORMANT] or rows
        counts = Counter(Label(row["label"], row["source"]) for row in rows)
        return counts.most_common(1)[0][0] if counts else None
