"""What the Compare window shows: how two languages, or two speakers, carve up the same clips."""

from typing import Any

from verbarm.comparing import compare
from verbarm.workbench.bench import Bench
from verbarm.workbench.gallery import PAGE, cards
from verbarm.workbench.inspecting import MOST_WORDS


def overlap(bench: Bench, first: str, second: str, whole: bool = False) -> dict[str, Any]:
    """For the commonest words of each side, how many clips get both. Speakers who differ share a clip."""
    found = compare(bench.catalogue.scenarios, first, second, whole=whole)
    rows, columns = (words[:MOST_WORDS] for words in found.words)
    counts = found.overlap[:MOST_WORDS, :MOST_WORDS]
    order = sorted(range(len(columns)), key=lambda column: counts[:, column].argmax())  # Makes a staircase.
    return {
        "sides": [{"name": side.name, "model": side.model_labelled} for side in found.sides],
        "clips": len(found.clips),
        "correlation": found.correlation,
        "rows": rows,
        "columns": [columns[column] for column in order],
        "counts": counts[:, order].tolist(),
        "left_out": sum(map(len, found.words)) - len(rows) - len(columns),
    }


def overlapping(
    bench: Bench, first: str, second: str, row: str, column: str, whole: bool = False, start: int = 0
) -> dict[str, Any]:
    """A page of the clips that get both words."""
    found = compare(bench.catalogue.scenarios, first, second, whole=whole)
    ours, theirs = (side.labels for side in found.sides)
    names = [clip for clip in found.clips if row in ours[clip] and column in theirs[clip]]
    shown = [bench.catalogue.number(name) for name in names[start : start + PAGE]]
    return {"total": len(names), "clips": cards(bench, shown)}
