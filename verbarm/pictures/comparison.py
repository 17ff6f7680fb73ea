"""Two languages or speakers over the same clips: word overlap, agreement per clip, and similarity."""

from itertools import groupby

import numpy as np
from matplotlib.figure import Figure

from verbarm.comparing import CLIPS, Comparison, Side
from verbarm.pictures.lettering import Lettering
from verbarm.pictures.paper import BLUE, MOST_WORDS, bare, grid, sheet, shown

LABELS_ALONG = 55  # Lines of text that fit along a similarity matrix.


def overlap(comparison: Comparison) -> Figure:
    """How many clips get each pair of words. Columns are ordered to bring the matches near the diagonal."""
    (first, second), letter = comparison.sides, _lettering(comparison)
    rows, columns = (words[:MOST_WORDS] for words in comparison.words)
    counts = comparison.overlap[: len(rows), : len(columns)]
    order = np.argsort(counts.argmax(axis=0), kind="stable")
    figure, axes = grid(counts[:, order], rows, [columns[i] for i in order], letter)
    down = _title(first, letter) + shown(len(rows), len(comparison.words[0]), "words")
    across = _title(second, letter) + shown(len(columns), len(comparison.words[1]), "words")
    axes.set_ylabel(down, **letter.style)
    axes.set_xlabel(across, **letter.style)
    axes.set_title(f"Word overlap, in {len(comparison.clips):,} clips")
    return figure


def agreement(comparison: Comparison) -> Figure:
    """A dot for each clip, in the row of the first side's word for it."""
    (first, second), letter = comparison.sides, _lettering(comparison)
    said = np.array([first.commonest(clip) for clip in comparison.clips])
    scores = {word: comparison.agreement[said == word] for word in comparison.words[0] if word in said}
    words = sorted(list(scores)[:MOST_WORDS], key=lambda word: scores[word].mean())
    figure = sheet(8, 1.8 + 0.28 * len(words))
    axes, rng = figure.subplots(), np.random.default_rng(0)
    for row, word in enumerate(words):
        heights = row + rng.uniform(-0.3, 0.3, len(scores[word]))
        axes.scatter(scores[word], heights, 14, BLUE, alpha=0.4, linewidths=0, rasterized=True)
    axes.scatter([scores[word].mean() for word in words], range(len(words)), 160, "black", marker="|")
    names, sides = [*map(letter, words)], [_title(side, letter) for side in (first, second)]
    axes.set_yticks(range(len(words)), names, **letter.style)
    axes.set(xlim=(0, 1.02), ylim=(-0.7, len(words) - 0.3))
    axes.set_xlabel("agreement per clip, and its mean: 1 if both group the clip with the same others")
    axes.set_ylabel(sides[0] + shown(len(words), len(scores), "words"), **letter.style)
    axes.set_title(f"Agreement with {sides[1]}: {comparison.agreement.mean():.2f} on average", **letter.style)
    axes.grid(axis="y", alpha=0.3)
    bare(axes, "bottom")
    return figure


def similarity(comparison: Comparison, clips: int = CLIPS) -> Figure:
    """Each side's clip-by-clip matrix. Both are in one order, which follows the first side's words."""
    places, letter = comparison.sample(clips), _lettering(comparison)
    figure = sheet(15, 7.2)
    panels = figure.subplots(1, 2)
    for number, (axes, side) in enumerate(zip(panels, comparison.sides, strict=True)):
        image = axes.imshow(
            comparison.similarity(number, places), cmap="Blues", vmin=0, vmax=1, interpolation="nearest"
        )
        ticks, start = {-float(len(places)): ""}, 0
        for word, run in groupby(side.commonest(comparison.clips[place]) for place in places):
            length = len(list(run))
            middle, start = start + (length - 1) / 2, start + length
            if length * LABELS_ALONG * 2 >= len(places) and (middle - max(ticks)) * LABELS_ALONG >= len(
                places
            ):
                ticks[middle] = letter(word)
        title = _title(side, letter)
        axes.set_yticks([*ticks][1:], [*ticks.values()][1:], fontsize=8, **letter.style)
        axes.set(xticks=[], xlabel=f"{len(places):,} of {len(comparison.clips):,} clips")
        axes.set_title(title, **letter.style)
    figure.colorbar(image, ax=panels, label="chance that two clips get the same word", shrink=0.6)
    if comparison.correlation is not None:
        figure.suptitle(f"Similarity of clips: r = {comparison.correlation:.2f} over all pairs")
    return figure


def _lettering(comparison: Comparison) -> Lettering:
    return Lettering(*(side.aliases for side in comparison.sides))


def _title(side: Side, letter: Lettering) -> str:
    return side.title.replace(side.name, letter(side.name), 1)
