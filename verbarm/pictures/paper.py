"""What the pictures share: a sheet, a table of shaded cells, and saving."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from verbarm.errors import InputError
from verbarm.pictures.lettering import Lettering
from verbarm.storage import atomically

FORMATS = ("png", "svg", "pdf")
DOTS = 110  # Per inch.
CELL = 0.32  # Inches. Room for three digits.
MOST_WORDS = 50  # Along one side of a picture.
BLUE, PALE, GREY, RED = "#1f5fa8", "#a9c4e4", "#777777", "#c8452c"


def sheet(width: float, height: float) -> Figure:
    """An empty figure, in inches. It needs no display, and pyplot does not keep it."""
    return Figure(figsize=(width, height), dpi=DOTS, layout="constrained")


def format_of(path: str | PathLike[str]) -> str:
    """The format that a file's name asks for."""
    if (kind := Path(path).suffix.casefold().lstrip(".")) not in FORMATS:
        raise InputError(f"The name of a picture ends in .png, .svg or .pdf, unlike {path}.")
    return kind


def save(figure: Figure, path: str | PathLike[str]) -> Path:
    """Write a figure as PNG, SVG or PDF."""
    path, kind = Path(path), format_of(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomically(path) as file:
        figure.savefig(file, format=kind)
    return path


def bare(axes: Axes, *kept: str) -> None:
    """Remove the frame, but for these sides."""
    for side, spine in axes.spines.items():
        spine.set_visible(side in kept)


def shown(count: int, total: int, what: str) -> str:
    """A remark for a title, if the picture leaves some out."""
    return f" (the commonest {count} of {total} {what})" if count < total else ""


def grid(
    counts: NDArray[Any], rows: Sequence[str], columns: Sequence[str], letter: Lettering
) -> tuple[Figure, Axes]:
    """A table of counts, each shaded by its share of its row."""
    rows, columns = [*map(letter, rows)], [*map(letter, columns)]
    figure = sheet(max(6.5, 3 + CELL * len(columns)), max(3.5, 2.2 + CELL * len(rows)))
    axes = figure.subplots()
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    figure.colorbar(image, label="share of the row", shrink=0.6)
    for row, column in zip(*np.nonzero(counts >= 0.05), strict=True):
        count, colour = counts[row, column], "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, _short(count), ha="center", va="center", fontsize=7, color=colour)
    axes.set_xticks(
        range(len(columns)), columns, rotation=50, ha="right", rotation_mode="anchor", **letter.style
    )
    axes.set_yticks(range(len(rows)), rows, **letter.style)
    return figure, axes


def _short(count: float) -> str:
    """A count in about three digits."""
    if count >= 9999.5:
        return f"{count / 1000:.0f}k"
    return f"{count:.0f}" if count >= 9.5 else f"{round(count, 1):g}"
