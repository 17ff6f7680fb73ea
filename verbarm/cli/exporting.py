"""The command that writes a set in other tools' formats."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import verbarm
from verbarm.cli.common import Jobs, Json, SchemaFiles, SetFolder, report
from verbarm.cli.data import size_of


def export(
    scenarios: SetFolder,
    format: Annotated[str, Option(help="csv, videofolder, minari or lerobot.")],
    out: Annotated[Path, Option(help="A new folder.")],
    language: Annotated[
        str | None, Option(help="The language of the labels. [default: the set's, or english; for csv, all]")
    ] = None,
    setup: Annotated[Path | None, Option(help="A setup.json, or an export that has one.")] = None,
    actions: Annotated[str | None, Option(help="joints or wrist. [default: joints]")] = None,
    rate: Annotated[int | None, Option(help="Actions a second. [default: 60]")] = None,
    cameras: Annotated[
        list[str] | None,
        Option(
            "--camera", help="pixels, depth or segmentation, or one with wrist_ in front. May be repeated."
        ),
    ] = None,
    size: Annotated[str | None, Option(metavar="WxH", help="The cameras' pixels. [default: 128x128]")] = None,
    failures: Annotated[
        bool, Option("--failures", help="Keep demonstrations that fail or do not match their command.")
    ] = False,
    schemas: SchemaFiles = None,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Write a set as a table, a folder of movies, or demonstrations for robot learning."""
    given = {
        "actions": actions,
        "rate": rate,
        "cameras": cameras and tuple(cameras),
        "size": size and size_of(size),
    }
    changes: dict[str, Any] = {name: value for name, value in given.items() if value not in (None, [], "")}
    chosen = verbarm.Setup.load(setup) if setup else None
    result = verbarm.export(
        scenarios,
        out,
        format=format,
        language=language,
        setup=replace(chosen or verbarm.Setup(), **changes) if changes else chosen,
        failures=failures,
        schemas=schemas or (),
        jobs=jobs,
        progress=True,
    )
    report(json, asdict(result), str(result))
