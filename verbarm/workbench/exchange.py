"""Responses as CSV, out and in; and coding what people said into labels."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from os import PathLike
from typing import Any

from verbarm.errors import InputError, choose
from verbarm.sets.labelling import ANONYMOUS, import_labels
from verbarm.sets.labels import INFORMANT, Response, put, timestamp
from verbarm.tables import Row, Table, read_table, read_text, write_table
from verbarm.workbench.bench import Bench
from verbarm.workbench.wording import LONGEST_ANSWER, label_of, name_of, tidy
from verbarm_lexicon.words import MAX_COMMAND

SOURCES = ("person", "model")
# A word that begins with a glottal stop and a hyphen looks like a formula that `write_table` has guarded.
_LOOKS_GUARDED = re.compile(r"'[' ]*[-=+@]")


def escaped(cell: object) -> object:
    """A cell whose own apostrophe will not be taken for a guard when it is imported."""
    return f"'{cell}" if isinstance(cell, str) and _LOOKS_GUARDED.match(cell) else cell


def _verbatim(sheet: Table) -> Iterator[Row]:
    """The rows as written. `read_table` folds Unicode, which would flatten tones and aspiration."""
    if sheet.delimiter is None:
        yield from sheet.rows
        return
    text = io.StringIO(read_text(sheet.path), newline="")
    records = list(csv.reader(text, delimiter=sheet.delimiter, skipinitialspace=True))
    headers = ([cell.strip().casefold() for cell in record] for record in records)
    header = next((names for names in headers if "said" in names), [])
    for row in sheet.rows:
        cells = zip(header, map(str.strip, records[row.number - 1]), strict=False)
        written = {name: cell[1:] if _LOOKS_GUARDED.match(cell) else cell for name, cell in cells}
        yield Row(row.number, {name: written.get(name, cell) for name, cell in row.cells.items()})


def export_labels(
    bench: Bench, out: str | PathLike[str], *, language: str | None = None, source: str | None = None
) -> int:
    """Write a row for each response, and count them."""
    language, source = (
        language and name_of("language", language),
        source and choose("source", source, SOURCES),
    )
    responses = bench.labels.responses(language=language or None, source=source or None)
    write_table(out, Response._fields, (map(escaped, each) for each in responses))
    return len(responses)


def import_responses(bench: Bench, table: str | PathLike[str], language: str | None = None) -> int:
    """Store a table's responses, all or none, and count them. `language` is that of rows that name none.

    A table with the column `said` is an export or a study's answer sheet, and is stored as it stands.
    Any other is read as `verbarm label --from` reads it.
    """
    sheet = read_table(table, required=("scenario",), expected=Response._fields)
    if "said" not in sheet.columns:
        named = next(filter(None, sheet.text("language")), "")
        counts = import_labels(bench.catalogue.scenarios, table, name_of("language", named or language or ""))
        return counts.total() - counts[None]
    catalogue, responses, now = bench.catalogue, [], timestamp()
    sources = {(spoken, speaker): source for spoken, speaker, source, _ in bench.labels.counts()}
    for row in _verbatim(sheet):
        if not row.cells.keys() & {
            "said",
            "label",
            "time",
        }:  # A line of an answer sheet that was not reached.
            continue
        try:
            response = _response(row, language or "", now)
            catalogue.number(response.scenario)
            usual = "model" if response.speaker == INFORMANT else response.source
            if (source := sources.setdefault(response[1:3], usual)) != response.source:
                raise InputError(f'"{response.speaker}" is a {source}, not a {response.source}')
        except InputError as error:
            raise sheet.error(row, f"{str(error).rstrip('.')}. Nothing was stored") from error
        responses.append(response)
    if not responses:
        raise InputError(f'{sheet.path} has nothing in the columns "said" and "label".')
    with bench.labels.transaction(write=True) as database:
        put(database, responses)
    return len(responses)


def _response(row: Row, language: str, now: str) -> Response:
    cells = row.cells
    if not re.fullmatch("[0-9]{1,9}", trial := cells.get("trial", str(row.number))):
        raise InputError("the trial is not a whole number")
    label = tidy(cells.get("label", ""), "The label", MAX_COMMAND)
    return Response(
        cells.get("scenario", ""),
        name_of("language", cells.get("language", language)),
        name_of("speaker", cells.get("speaker", ANONYMOUS)),
        choose("source", cells.get("source", "person"), SOURCES),
        tidy(cells.get("time", now), "The time", MAX_COMMAND),
        int(trial),
        tidy(cells.get("said", label), "What was said", LONGEST_ANSWER),
        label or None,
    )


def utterances(bench: Bench, language: str) -> list[dict[str, Any]]:
    """Each thing that people have said, with its label and a clip. Those that await coding come first."""
    responses = [each for each in bench.labels.responses(language=language, source="person") if each.said]
    counts = Counter((each.said, each.label) for each in responses)
    clips = {(each.said, each.label): each.scenario for each in responses}
    return [
        {"said": said, "label": label, "count": count, "clips": bench.catalogue.numbers({clips[said, label]})}
        for (said, label), count in sorted(
            counts.items(), key=lambda e: (e[0][1] is not None, -e[1], e[0][0])
        )
    ]


def code(bench: Bench, language: str, said: str, label: str) -> int:
    """Give a label, or none if it is blank, to every person's response that said this. Counts them."""
    values = label_of(label) if label.strip() else None, language, said
    with bench.labels.transaction(write=True) as database:
        query = "UPDATE responses SET label = ? WHERE language = ? AND said = ? AND source = 'person'"
        return database.execute(f"{query} AND said != ''", values).rowcount
