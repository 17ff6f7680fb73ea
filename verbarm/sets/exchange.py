"""A set's responses as a table, out and in."""

import re
import sqlite3
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache, partial
from os import PathLike

from verbarm.errors import LONGEST_QUOTE, InputError, choose
from verbarm.sets.labels import INFORMANT, SOURCES, Response, codes, next_trial, put, timestamp
from verbarm.sets.scenario_set import ScenarioSet
from verbarm.sets.tidying import name_of, tidy
from verbarm.sets.wording import LONGEST_ANSWER, label_of
from verbarm.tables import Table, read_table, write_table
from verbarm.tables.cells import UNSET, readings
from verbarm_lexicon.words import key

File = str | PathLike[str]

ANONYMOUS = "person"  # The speaker of a table that names none.


def export_labels(
    scenarios: ScenarioSet | File, out: File, *, language: str | None = None, source: str | None = None
) -> int:
    """Write a CSV or TSV file with a row for each response, and count them."""
    scenarios = scenarios if isinstance(scenarios, ScenarioSet) else ScenarioSet(scenarios)
    if language:
        spoken = sorted({name for name, *_ in scenarios.labels.counts()})
        language = choose("language", name_of("language", language), spoken or ["none yet"])
    source = choose("source", source, SOURCES) if source else None
    responses = scenarios.labels.responses(language=language or None, source=source)
    write_table(out, Response._fields, responses)
    return len(responses)


def import_labels(
    scenarios: ScenarioSet | File, table: File, language: str | None = None
) -> Counter[str | None]:
    """Store an export, a study's answer sheet, or a table of scenario, label and perhaps speaker.

    Its rows replace what the same speakers said of the same scenarios. If any is bad, nothing is stored.
    `language` is that of rows that name none. The labels are counted, and rows with no label under None.
    """
    scenarios = scenarios if isinstance(scenarios, ScenarioSet) else ScenarioSet(scenarios)
    sheet = read_table(table, required=("scenario",), expected=Response._fields, verbatim=("said", "label"))
    if "said" not in sheet.columns:
        sheet.column("label")
    if not language and "language" not in sheet.columns:
        raise InputError(f'{sheet.path} has no column "language". Say which language it is in.')
    ids = {each.id.casefold(): each.id for each in scenarios}
    responses, counts = [], Counter[str | None]()
    with scenarios.labels.transaction(write=True) as database:
        reader = _Reader(database, sheet, ids, language or "")
        for row in sheet.rows:
            try:
                found = reader.responses(row.cells)
            except InputError as error:
                raise sheet.error(row, f"{str(error).rstrip('.')}. Nothing was stored") from error
            responses += found
            counts.update([each.label for each in found] or [None])
        if not responses:
            raise InputError(f'{sheet.path} has no words under "label" or "said".')
        put(database, responses)
    return counts


class _Reader:
    """Turns rows into responses, in the light of those that the set has."""

    def __init__(self, database: sqlite3.Connection, sheet: Table, ids: Mapping[str, str], language: str):
        self._database, self._ids, self._language = database, ids, language
        self._has_said = "said" in sheet.columns  # Elsewhere a "time" or a "trial" may mean anything.
        self._has_label = "label" in sheet.columns
        self._speaker = "" if "speaker" in sheet.columns else ANONYMOUS
        self._codes, self._now = cache(partial(codes, database)), timestamp()
        self._trials: dict[tuple[str, str], int] = {}
        query = "SELECT DISTINCT language, speaker, source FROM responses"
        self._sources = {(spoken, speaker): source for spoken, speaker, source in database.execute(query)}

    def responses(self, cells: Mapping[str, str]) -> list[Response]:
        """One for each of the row's labels, or one with no label; or none for a blank or a warm-up."""
        scenario, written = self._scenario(cells.get("scenario", "")), cells.get("label", "")
        said = tidy(cells.get("said", ""), "What was said", LONGEST_ANSWER)
        time = cells.get("time", "") if self._has_said else ""
        labels = _labels(written, typed=said if time else "")
        if not (said or labels or time) or cells.get("warm_up", "").casefold() in ("1", "true"):
            return []
        language = name_of("language", cells.get("language", self._language))
        speaker = name_of("speaker", cells.get("speaker", self._speaker))
        source = self._source(language, speaker, cells.get("source"))
        query = "SELECT * FROM responses WHERE scenario = ? AND language = ? AND speaker = ?"
        stored = list(map(Response._make, self._database.execute(query, (scenario, language, speaker))))
        if said in UNSET and any(not each.said for each in stored):  # A pass, as R writes it back.
            said, labels = "", []
        if labels and not said:
            said = tidy(written, "The label", LONGEST_ANSWER)
        if not self._has_said:
            labels = [each.lower() for each in labels]
        same = [each for each in stored if each.said == said]
        if said and not labels and (not written or written in UNSET):
            labels = self._coded(language, said, same, exported=bool(time))
        if same:  # Its time and trial stand, whatever a spreadsheet has made of them.
            first = next((each for each in same if each.time == time), same[0])
        else:
            trial = self._trial(language, speaker, cells.get("trial") if self._has_said else None)
            first = Response(scenario, language, speaker, source, self._time(time, stored), trial, said, None)
        return [first._replace(label=label) for label in labels] or [first._replace(label=None)]

    def _coded(self, language: str, said: str, same: list[Response], exported: bool) -> list[str]:
        """The labels of an answer that the table has not coded. A blank never undoes coding."""
        labels = [each.label for each in same if each.label]
        if exported and labels and self._has_label:  # Either the cell was cleared, or the export is old.
            raise InputError(f'The label is blank, but the set has "{labels[0]}". Write ? to remove that')
        if exported or same or said not in self._codes(language):
            return labels
        return [self._codes(language)[said]]

    def _scenario(self, given: str) -> str:
        """The id that a cell names: by itself, by its movie or by its number."""
        name = re.split(r"[/\\]", given.casefold())[-1].removesuffix(".mp4")
        number = re.fullmatch(r"(?:sc)?0*(\d{1,9})", name)
        if found := self._ids.get(name) or (number and self._ids.get(f"sc{int(number[1]):06}")):
            return found
        example = next(iter(self._ids.values()), "sc000000")
        raise InputError(f'The set has no scenario "{given[:LONGEST_QUOTE]}". An id looks like "{example}"')

    def _source(self, language: str, speaker: str, given: str | None) -> str:
        source = choose("source", given or "person", SOURCES)
        known = self._sources.setdefault((language, speaker), "model" if speaker == INFORMANT else source)
        if known != source:
            raise InputError(f'"{speaker}" is a {known}, not a {source}. Give another name, or the source')
        return source

    def _trial(self, language: str, speaker: str, given: str | None) -> int:
        if given and given not in UNSET:
            number = max(readings(given.lower()).values(), default=-1.0)  # "1,000" is a thousand.
            if not (0 <= number < 2**31 and number.is_integer()):
                raise InputError(f'The trial "{given[:LONGEST_QUOTE]}" is not a whole number')
            return int(number)
        voice = language, speaker
        self._trials[voice] = (
            self._trials[voice] + 1 if voice in self._trials else next_trial(self._database, *voice)
        )
        return self._trials[voice]

    def _time(self, given: str, stored: list[Response]) -> str:
        if not given:
            return self._now
        try:
            moment = datetime.fromisoformat(given)
        except ValueError:
            raise InputError(
                f'The time "{given[:LONGEST_QUOTE]}" is not like {self._now}. Fix it, or delete the column'
            ) from None
        time = (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)).isoformat(
            "T", "seconds"
        )
        if stored and all(each.time > time for each in stored):
            raise InputError(
                f'"{stored[0].speaker}" has since said "{stored[0].said[:LONGEST_QUOTE]}" of this clip.'
                " Delete the row to keep that, or clear its time to replace it"
            )
        return time


def _labels(cell: str, typed: str) -> list[str]:
    """The labels in a cell, which ";" or "|" separates, unless a speaker typed it so. "?" is none."""
    if key(cell) and key(cell) == key(typed):
        return [label_of(cell)]
    return [
        label_of(each) for each in map(str.strip, re.split("[;|]", cell)) if key(each) and each not in UNSET
    ]
