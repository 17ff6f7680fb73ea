"""The timing of an x-schema's focal clusters, as in Figure 6."""

from os import PathLike
from pathlib import Path

from verbarm.neural.schemas.running import CYCLE, Run
from verbarm.pictures import paper
from verbarm.pictures.lettering import Lettering

MOST_CLUSTERS = 60
GREEN = "#2e8b57"
_MARKS = (("? starts", ">", paper.BLUE), ("+ succeeds", "P", GREEN), ("− fails", "_", paper.RED))


def plot(run: Run, title: str, path: str | PathLike[str]) -> Path:
    """A row for each of the invoked x-schema's clusters, with a bar from each ? to the next + or −."""
    paper.format_of(path)
    clusters = list(run.circuits.clusters[run.schema].items())[:MOST_CLUSTERS]
    letter, end = Lettering(), len(run.activity.history) * CYCLE
    figure = paper.sheet(9, 1.6 + 0.33 * len(clusters))
    axes = figure.subplots()
    for row, (_, control) in enumerate(clusters):
        starts, successes, failures = times = [run.pulses(node) for node in control]
        for start in starts:
            stop = min((time for time in successes + failures if time > start), default=end)
            axes.barh(row, stop - start, 0.5, start, color=paper.PALE)
        for (label, marker, colour), each in zip(_MARKS, times, strict=True):
            style = {"color": colour, "markeredgewidth": 3 * (marker == "_"), "markersize": 8}
            axes.plot(each, [row] * len(each), marker, label=None if row else label, **style)  # type: ignore[arg-type]
    written = getattr(run.circuits.schemas[run.schema], "clusters", {})
    names = [
        f"{label.upper()}  {written[label].schema or ''}".strip() if label in written else "ENABLE"
        for label, _ in clusters
    ]
    axes.set_yticks(range(len(names)), [letter(name) for name in names], **letter.style)
    axes.set(xlabel="seconds (60 cycles each)", xlim=(-0.02 * end, 1.02 * end), ylim=(len(names) - 0.4, -0.6))
    axes.set_title(f"{letter(title)}: {run.failure or 'succeeded'}", **letter.style)
    axes.set_axisbelow(True)
    axes.grid(axis="y", color="#eeeeee")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    paper.bare(axes, "bottom")
    return paper.save(figure, path)
