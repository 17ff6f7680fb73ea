"""Taking a study out of the workbench: its clips for use offline, and its trials for analysis."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from verbarm.errors import InputError
from verbarm.storage import atomically
from verbarm.tables import write_table
from verbarm.workbench import films
from verbarm.workbench.bench import Bench
from verbarm.workbench.speakers import enrolled
from verbarm.workbench.studies import study_named


def export_study(bench: Bench, name: str, out: str | PathLike[str]) -> Path:
    """Write a ZIP of numbered clips, the instructions, a key, and an answer sheet in each speaker's order."""
    study, out, catalogue = study_named(bench, name), Path(out), bench.catalogue
    if out.suffix.casefold() != ".zip":
        raise InputError(f"A study is exported as a ZIP file, so its name ends in .zip, unlike {out}.")
    files = {clip: f"warm-up-{n:02}.mp4" for n, clip in enumerate(study.warm_ups, 1)}
    files |= {clip: f"{n:03}.mp4" for n, clip in enumerate(study.order(0)[len(study.warm_ups) :], 1)}
    speakers = [each.name for each in enrolled(bench) if each.study == study.name] or ["first", "second"]
    answers = [
        (speaker, trial, files[clip], "", "", study.language, clip)
        for place, speaker in enumerate(speakers)
        for trial, clip in enumerate(study.order(place))
        if trial >= len(study.warm_ups)
    ]
    facts = {clip: catalogue.row(catalogue.number(clip)) for clip in files}
    columns = list(dict.fromkeys(column for row in facts.values() for column in row))
    tables: dict[str, tuple[list[str], Sequence[Sequence[object]]]] = {
        "answers.csv": (["speaker", "trial", "clip", "said", "label", "language", "scenario"], answers),
        "key.csv": (
            ["clip", "scenario", *columns],
            [(file, clip, *map(facts[clip].get, columns)) for clip, file in files.items()],
        ),
    }
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch, atomically(out) as stream, ZipFile(stream, "w") as archive:
        archive.writestr("instructions.txt", f"{study.texts['instructions']}\n\n{study.texts['question']}\n")
        for table, (header, rows) in tables.items():
            archive.write(write_table(Path(scratch, table), header, rows), table)
        for clip, file in files.items():
            archive.write(films.movie(bench, catalogue.number(clip), study.view), f"clips/{file}")
    return out


def export_trials(bench: Bench, name: str, out: str | PathLike[str]) -> Path:
    """Write a table of every trial, warm-ups included, with what was typed, its code, and the time taken."""
    study = study_named(bench, name)
    query = """
        SELECT speaker, trial, trial < ?, scenario, said, (
            SELECT group_concat(label, '; ') FROM responses r
            WHERE (r.scenario, r.language, r.speaker) = (t.scenario, ?, t.speaker)
            AND (r.trial, r.time) = (t.trial, t.time)
        ), seconds, time
        FROM trials t WHERE study = ? ORDER BY speaker, trial
    """
    with bench.labels.transaction() as database:
        values = len(study.warm_ups), study.language, study.name
        rows = database.execute(query, values).fetchall()
    header = ["speaker", "trial", "warm_up", "scenario", "said", "label", "seconds", "time"]
    return write_table(out, header, rows)
