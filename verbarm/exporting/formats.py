"""The formats, and the one function that exports a set in any of them."""

import logging
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import find_spec
from os import PathLike
from pathlib import Path

from verbarm.envs.curriculum import lasting_name
from verbarm.envs.setup import Setup
from verbarm.errors import InputError, choose
from verbarm.exporting import card
from verbarm.exporting.demonstrations import language_of
from verbarm.exporting.job import DAMAGED, Job, LeftOut
from verbarm.exporting.responses import Responses
from verbarm.informant import Informant
from verbarm.own_schemas import Own, listed, with_own
from verbarm.parallel import check_jobs
from verbarm.sets.scenario_set import ScenarioSet
from verbarm.storage import new_folder
from verbarm.tables.writing import table

LEFT_OUT = "left_out.csv"


@dataclass(frozen=True)
class Format:
    """`module` has the format's `write`. The extra with the format's name installs what it `needs`."""

    module: str
    needs: tuple[str, ...] = ()
    demonstrates: bool = False
    tags: tuple[str, ...] = ()


FORMATS = {
    "csv": Format("csv_table", tags=("tabular",)),
    "videofolder": Format("video_folder", tags=("video",)),
    "minari": Format("minari_dataset", ("minari", "h5py"), demonstrates=True, tags=("robotics", "minari")),
    "lerobot": Format(
        "lerobot_dataset", ("pandas", "pyarrow"), demonstrates=True, tags=("robotics", "LeRobot")
    ),
}


@dataclass(frozen=True)
class Export:
    """What was written: how many scenarios, and how many were left out for each reason."""

    folder: Path
    format: str
    exported: int
    left_out: dict[str, int]

    def __str__(self) -> str:
        total = self.exported + sum(self.left_out.values())
        lines = [f"{self.folder} holds {self.exported:,} of the {total:,} scenarios, as {self.format}."]
        lines += [f"{count:6} left out: {reason}" for reason, count in self.left_out.items()]
        return "\n".join(lines + [f"{self.folder / LEFT_OUT} names them."] * bool(self.left_out))


def export(
    scenarios: ScenarioSet | str | PathLike[str],
    out: str | PathLike[str],
    *,
    format: str,
    language: str | PathLike[str] | None = None,
    setup: Setup | str | PathLike[str] | None = None,
    failures: bool = False,
    schemas: Own = (),
    jobs: int | None = None,
    progress: bool = False,
) -> Export:
    """Write a set as "csv", "videofolder", "minari" or "lerobot" in a new folder, whole or not at all.

    The last two are demonstrations, run in `Control-v0` with `setup`: the successes that match their command,
    and with `failures` the rest too. A CSV has every language's responses unless `language` picks one.
    """
    name = choose("format", format, FORMATS)
    chosen = FORMATS[name]
    if not chosen.demonstrates and setup is not None:
        raise InputError(f"A setup is for demonstrations, and {name} has none. Choose minari or lerobot.")
    if missing := [module for module in chosen.needs if not find_spec(module)]:
        raise InputError(
            f"The {name} format needs {missing[0]}. In verbarm's folder, run: pip install '.[{name}]'"
        )
    check_jobs(jobs)
    scenarios = scenarios if isinstance(scenarios, ScenarioSet) else ScenarioSet(scenarios)
    if not scenarios:
        raise InputError(f"{scenarios.folder} has no scenarios yet.")
    setup = Setup.of(setup)
    spoken = lasting_name(language or language_of(scenarios.manifest) or setup.language or "english")
    stored = None if name == "csv" and not language else _stored_name(scenarios, spoken, name)
    own, reasons = with_own(listed(schemas)), Counter[str]()

    with closing(Responses(scenarios.labels, stored)) as responses, new_folder(Path(out)) as folder:
        with table(folder / LEFT_OUT, ("scenario", "reason", "detail")) as add:

            def leave_out(each: LeftOut) -> None:
                add((each.scenario, each.reason, each.detail))
                reasons[each.reason] += 1
                if each.reason == DAMAGED:
                    logging.getLogger(__name__).warning("%s It is left out.", each.detail)

            job = Job(
                scenarios,
                responses,
                folder,
                Path(out).resolve(),
                replace(setup, language=spoken),
                own,
                failures,
                jobs,
                progress,
                leave_out,
            )
            contents = import_module(f"verbarm.exporting.{chosen.module}").write(job)
        if not job.exported:
            counts = "; ".join(f"{reason} ({count})" for reason, count in reasons.most_common())
            raise InputError(f"Every scenario of {scenarios.folder} was left out: {counts}.")
        if not reasons:
            (folder / LEFT_OUT).unlink()
        (folder / "README.md").write_text(card.text(job, chosen.tags, contents, reasons), "utf-8")
    return Export(Path(out), name, job.exported, dict(reasons.most_common()))


def _stored_name(scenarios: ScenarioSet, language: str, format: str) -> str:
    """The name under which the set keeps a language's labels."""
    languages = sorted({name for name, *_ in scenarios.labels.counts()})
    if language.casefold() in languages:
        return language.casefold()
    if format == "csv":
        raise InputError(
            f"{scenarios.folder} has no {language} responses. It has: {', '.join(languages) or 'none'}."
        )
    return Informant(language).language
