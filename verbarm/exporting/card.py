"""The data card: what an export holds, where it came from, and whose words its labels are."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from importlib.metadata import version

from verbarm.exporting.job import Job

FORMAT_VERSION = 1
_SOURCES = {
    "person": "given by people",
    "model": "model-labelled: a program chose them, and no person checked them",
    "command": "the commands that the arm was given, which a program composed or a user listed",
}


def table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """A Markdown table, in which text stays text."""
    lines = [header, ["---"] * len(header), *([_inert(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _inert(cell: object) -> str:
    return re.sub(r"([\\`*\[\]<>|&])", r"\\\1", " ".join(str(cell).split()))


def text(job: Job, tags: Sequence[str], contents: str, left_out: Counter[str]) -> str:
    """The whole README, with the front matter that the Hugging Face Hub reads."""
    sources = +job.sources
    creators = [
        creator
        for creator, count in (
            ("found", sources["person"]),
            ("machine-generated", sources.total() - sources["person"]),
        )
        if count
    ]
    facts = {
        "pretty_name": job.out.name,
        "annotations_creators": creators or ["no-annotation"],
        "tags": ["verbarm", "simulation", *tags],
        "verbarm_export": FORMAT_VERSION,
    }
    labels = [f"- {sources[source]:,} are {words}." for source, words in _SOURCES.items() if sources[source]]
    parts = [
        "\n".join(["---", *(f"{name}: {json.dumps(value)}" for name, value in facts.items()), "---"]),
        f"# {_inert(job.out.name)}",
        f"A simulated arm and hand acts on objects at a table. verbarm {version('verbarm')} exported"
        f" {job.exported:,} of a set's {len(job.scenarios):,} scenarios.",
        "Units are SI. x points away from the body, y to its left and z up, with the table top at z = 0."
        " Quaternions are xyzw.",
        "## Contents",
        contents,
        "## Labels",
        "\n".join(labels) or "There are none.",
    ]
    if left_out:
        reasons = table(("Reason", "Scenarios"), left_out.most_common())
        parts += ["## Left out", "`left_out.csv` names each one.", reasons]
    manifest = json.dumps(job.scenarios.manifest, indent=2, ensure_ascii=False)
    parts += ["## The set's manifest", "\n".join(f"    {line}" for line in manifest.splitlines())]
    return "\n\n".join(parts) + "\n"
