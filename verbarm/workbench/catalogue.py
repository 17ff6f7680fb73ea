"""A set's features and labels as columns in memory, so that a filter never reads the set."""

import threading
from array import array
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from verbarm.errors import LONGEST_QUOTE, InputError
from verbarm.linking.features import FStruct
from verbarm.sets.scenario_set import INDEX, ScenarioSet

NONE, ANY = "(none)", "(any)"  # In a filter, beside a column's own values.
FACTS = ("object", "failure")  # The columns that are not features.

Numbers = NDArray[np.intp]


class Catalogue:
    """Scenarios go by their numbers, which are their places in `ids`. Damaged lines are left out."""

    def __init__(self, folder: Path) -> None:
        self.scenarios = ScenarioSet(folder)
        self.ids: list[str] = []
        self._numbers: dict[str, int] = {}
        self._values: dict[str, list[str]] = {}  # By column. A code is a place here.
        self._codes: dict[str, NDArray[np.int16]] = {}
        self._labelled: dict[str, dict[str, array[int]]] = {}  # By language and label.
        self._lines_read, self._size_read, self._row_read, self._rewrites = 0, -1, 0, -1
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return len(self.ids)

    def refreshed(self) -> "Catalogue":
        """Itself, after reading what has been added to the set."""
        with self._lock:
            size = (self.scenarios.folder / INDEX).stat().st_size
            if size != self._size_read:
                self.scenarios = ScenarioSet(self.scenarios.folder)
                self._read_scenarios()
                self._size_read = size
        return self

    def number(self, name: str) -> int:
        """The number of the scenario with this id."""
        if name not in self._numbers:
            raise InputError(f'The set has no scenario "{name[:LONGEST_QUOTE]}".')
        return self._numbers[name]

    def name(self, number: int) -> str:
        """The id of the scenario with this number."""
        if not 0 <= number < len(self):
            raise InputError(f"The set has no clip number {number}.")
        return self.ids[number]

    def numbers(self, names: set[str]) -> list[int]:
        """The numbers of those ids that the set has."""
        return [self._numbers[name] for name in names if name in self._numbers]

    def row(self, number: int) -> dict[str, str]:
        """A scenario's features, its object, and its failure if it has one."""
        with self._lock:
            return {
                name: self._values[name][c] for name, codes in self._codes.items() if (c := codes[number])
            }

    def features(self, number: int) -> FStruct:
        """A scenario's linking features."""
        return {name: value for name, value in self.row(number).items() if name not in FACTS}

    def values(self) -> dict[str, list[str]]:
        """What each column holds."""
        with self._lock:
            return {name: sorted(values[1:]) for name, values in self._values.items()}

    def words(self, language: str) -> dict[str, int]:
        """How often each label has been given in a language."""
        with self._lock:
            return {label: len(each) for label, each in sorted(self._labels(language).items())}

    def select(self, where: Mapping[str, str], language: str = "", label: str | None = None) -> Numbers:
        """The scenarios that have all these values, and this label from anyone. NONE and ANY may stand in."""
        with self._lock:
            kept = np.ones(len(self), bool)
            for name, value in where.items():
                codes, values = self._codes.get(name, np.int16(0)), self._values.get(name, [NONE])
                if value == ANY:
                    kept &= codes != 0
                else:
                    kept &= codes == (values.index(value) if value in values else -1)
            if label is not None:
                labelled, has = self._labels(language), np.zeros(len(self), bool)
                for each in labelled.keys() if label in (NONE, ANY) else labelled.keys() & {label}:
                    has[np.array(labelled[each])] = True
                kept &= ~has if label == NONE else has
        return np.flatnonzero(kept)

    def _read_scenarios(self) -> None:
        held, added = len(self), defaultdict[str, dict[int, int]](dict)
        for line in range(self._lines_read, len(self.scenarios)):
            try:
                each = self.scenarios[line]
            except InputError:  # `verbarm info` lists the damage.
                continue
            facts = {"object": each.object, "failure": each.failure}
            for name, value in ({"schema": each.goal["schema"]} | each.features | facts).items():
                values = self._values.setdefault(name, [NONE])
                if value is not None:
                    if value not in values:
                        values.append(value)
                    added[name][len(self)] = values.index(value)
            self._numbers[each.id] = len(self)
            self.ids.append(each.id)
        self._lines_read = len(self.scenarios)
        for name in self._values:
            codes = np.zeros(len(self), np.int16)
            codes[:held] = self._codes.get(name, 0)
            codes[list(added[name])] = list(added[name].values())
            self._codes[name] = codes

    def _labels(self, language: str) -> "dict[str, array[int]]":
        """Only new responses are read, unless some have been changed or removed."""
        with self.scenarios.labels.transaction() as database:
            (rewrites,) = database.execute("SELECT count FROM rewrites").fetchone()
            if rewrites != self._rewrites:
                self._labelled, self._row_read, self._rewrites = {}, 0, rewrites
            query = "SELECT rowid, scenario, language, label FROM responses WHERE rowid > ? ORDER BY rowid"
            rows = database.execute(query, (self._row_read,)).fetchall()
        for row, name, spoken, label in rows:
            self._row_read = row
            if label is not None and name in self._numbers:
                self._labelled.setdefault(spoken, {}).setdefault(label, array("q")).append(
                    self._numbers[name]
                )
        return self._labelled.get(language, {})
