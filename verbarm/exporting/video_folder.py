"""A Hugging Face video folder: a movie for each scenario, and `metadata.jsonl`."""

import shutil
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from verbarm.exporting import card, codebook
from verbarm.exporting.codebook import Column
from verbarm.exporting.files import json_lines
from verbarm.exporting.job import DAMAGED, Item, Job, LeftOut
from verbarm.exporting.responses import Label
from verbarm.informant import Informant
from verbarm.sets.cameras import film
from verbarm.sets.scenario_set import DamagedRecording, Scenario

PER_FOLDER = 1000  # Movies. The Hub refuses folders of over 10,000 files.
LABEL = (
    Column("label", "text", "The commonest label. Empty if no word fits."),
    Column("source", "category", 'A "model" label is model-labelled.', values=("person", "model")),
)
CARD = """\
`metadata.jsonl` has a line for each movie. Failures are there too, with `succeeded` false.

```python
from datasets import load_dataset

movies = load_dataset("videofolder", data_dir=".", split="train")
```

{codebook}"""


def write(job: Job) -> str:
    """Copy or film the movies, and give their part of the data card."""
    columns = codebook.columns(job.scenarios)
    with (
        json_lines(job.folder / "metadata.jsonl") as add,
        closing(job.each(partial(_film, job.folder, job.language, job.scenarios.camera))) as movies,
    ):
        for name, scenario, label in movies:
            row = {"file_name": name, "label": label.text, "source": label.source}
            add(row | {column.name: _cell(column, scenario) for column in columns})
            job.sources[label.source] += bool(label.text)
    return CARD.format(codebook=card.table(codebook.HEADER, (each.entry for each in (*LABEL, *columns))))


def _cell(column: Column, scenario: Scenario) -> object:
    """Readers infer a column's type from its first lines, so text is never null nor a measurement whole."""
    cell = column.read(scenario)
    if column.type in ("text", "category"):
        return "" if cell is None else str(cell)
    return float(cell) if column.type == "number" and isinstance(cell, int) else cell


def _film(
    folder: Path, language: str, camera: dict[str, Any] | None, item: Item
) -> tuple[str, Scenario, Label] | LeftOut:
    number, scenario, label = item
    # By number, since the reader would take a clip named "test" for a split.
    name = f"videos/{number // PER_FOLDER:03}/sc{number:06}.mp4"
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    try:
        label = label or Label(Informant(language).judge(scenario.recording).label or "", "model")
        if scenario.movie and _plays(scenario.movie):
            shutil.copyfile(scenario.movie, folder / name)
        else:
            film(scenario.recording, folder / name, camera)
    except DamagedRecording as error:
        return LeftOut(scenario.id, DAMAGED, str(error))
    return name, scenario, label


def _plays(movie: Path) -> bool:
    """Whether the file holds all the frames that it declares."""
    import av

    try:
        with av.open(movie) as container:
            whole = sum(bool(each.size) and not each.is_corrupt for each in container.demux(video=0))
            return 0 < whole == container.streams.video[0].frames
    except (av.FFmpegError, IndexError):
        return False
