"""The workbench's commands: serving it, exchanging labels, and studies."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import verbarm
from verbarm.cli.common import Json, Seed, SetFolder, report

if TYPE_CHECKING:
    from verbarm.workbench.bench import Bench

StudyName = Annotated[str, Argument(metavar="NAME", help="The study's name.")]
Speakers = Annotated[list[str] | None, Option("--speaker", help="A speaker to enrol. May be repeated.")]
TableOut = Annotated[Path, Option(help="The CSV or TSV file to write.")]


def _bench(folder: Path) -> "Bench":
    from verbarm.workbench.bench import Bench

    return Bench(folder)


def serve(
    folder: Annotated[Path, Argument(metavar="SET", help="A scenario set, or a new or empty folder.")],
    port: Annotated[int, Option(help="0 is any free one.")] = 8000,
    host: Annotated[str, Option(help="0.0.0.0 lets other machines in, with a token.")] = "127.0.0.1",
    token: Annotated[
        str | None, Option(envvar="VERBARM_TOKEN", help="Ask for this token, even on loopback.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another name for this machine. May be repeated.")
    ] = None,
    json: Json = False,
) -> None:
    """Generate, label, train, inspect, recognize and obey in a browser."""

    def ready(url: str) -> None:
        report(json, {"url": url}, f"The workbench is at {url}\nCtrl-C stops it.")
        sys.stdout.flush()

    verbarm.serve(folder, port=port, host=host, token=token, allow_hosts=allow_host or (), ready=ready)


def export_labels(
    folder: SetFolder,
    out: TableOut,
    language: Annotated[str | None, Option(help="Only this language.")] = None,
    source: Annotated[str | None, Option(help="Only person, or only model.")] = None,
    json: Json = False,
) -> None:
    """Write every response: who said what of which scenario, and its label."""
    count = verbarm.export_labels(folder, out, language=language, source=source)
    report(json, {"table": out, "responses": count}, f"Wrote {count} responses to {out}.")


def import_labels(
    folder: SetFolder,
    table: Annotated[
        Path, Argument(metavar="FILE", help="An export, an answer sheet, or a table of labels.")
    ],
    language: Annotated[str | None, Option(help="The language, if the table has no such column.")] = None,
    json: Json = False,
) -> None:
    """Store a table's responses, in place of what the same speakers said of the same scenarios."""
    counts = verbarm.import_labels(folder, table, language)
    unlabelled = counts.pop(None, 0)
    text = f"Stored {counts.total()} labels."
    text += f" {unlabelled} rows are blank, or answers that await coding." * bool(unlabelled)
    report(json, {"labels": counts, "unlabelled": unlabelled}, text)


def create(
    folder: SetFolder,
    name: StudyName,
    language: Annotated[str, Option(help="The speakers' language.")],
    clips: Annotated[int, Option(help="How many varied clips to choose.")] = 40,
    clip: Annotated[
        list[str] | None, Option(metavar="ID", help="A clip of your choice. May be repeated.")
    ] = None,
    warm_ups: Annotated[int, Option(help="Other clips, shown first and never learned from.")] = 3,
    where: Annotated[str | None, Option(help='Which to choose from, as in "schema=slide".')] = None,
    view: Annotated[str, Option(help="corner, front, side, above, or main for the set's own.")] = "corner",
    texts: Annotated[Path | None, Option(metavar="FILE", help="A table of translations: part, text.")] = None,
    speakers: Speakers = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Design an elicitation study."""
    from verbarm.tables import read_table
    from verbarm.workbench.studies import create_study

    rows = read_table(texts, required=("part", "text"), verbatim=("text",)).rows if texts else []
    wording = {row.cells.get("part", ""): row.cells.get("text", "") for row in rows}
    bench, chosen = _bench(folder), clip or clips
    create_study(
        bench, name, language, chosen, warm_ups=warm_ups, where=where, seed=seed, view=view, texts=wording
    )
    links(folder, name, speakers, json)


def links(folder: SetFolder, name: StudyName, speakers: Speakers = None, json: Json = False) -> None:
    """Enrol speakers, and list everyone's progress and link."""
    from verbarm.workbench.speakers import enrol, enrolled
    from verbarm.workbench.studies import progress, study_named

    bench = _bench(folder)
    study = study_named(bench, name)
    for speaker in speakers or ():
        enrol(bench, study.language, speaker, study=study.name)
    people = [
        {"speaker": each.name, "done": progress(bench, each), "path": f"/speak/{each.key}"}
        for each in enrolled(bench)
        if each.study == study.name
    ]
    lines = [f'"{study.name}" has {len(study.clips)} clips and {len(study.warm_ups)} warm-ups.']
    lines += ["{path}  {done:4} answered  {speaker}".format(**each) for each in people]
    hint = f"A link follows the address that `verbarm serve {folder}` prints." if people else ""
    lines += [hint or "Enrol speakers with `verbarm study links` and --speaker."]
    report(json, asdict(study) | {"speakers": people}, "\n".join(lines))


def clips(
    folder: SetFolder,
    name: StudyName,
    out: Annotated[Path, Option(help="The ZIP file to write.")],
    json: Json = False,
) -> None:
    """Export numbered clips and answer sheets, for use offline."""
    from verbarm.workbench.fieldwork import export_study

    report(json, {"archive": export_study(_bench(folder), name, out)}, f"Wrote {out}.")


def trials(folder: SetFolder, name: StudyName, out: TableOut, json: Json = False) -> None:
    """Export every trial as it was typed, with the time that it took."""
    from verbarm.workbench.fieldwork import export_trials

    report(json, {"table": export_trials(_bench(folder), name, out)}, f"Wrote {out}.")
