"""Each sense as its distributions, a row per sense and a column per feature (Bailey 1997, §8.2.2)."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from verbarm.pictures.lettering import Lettering
from verbarm.pictures.paper import BLUE, PALE, bare, sheet, shown
from verbarm_lexicon import Gaussian, Lexicon, Multinomial, Sense

MOST_SENSES = 60
MOST_FEATURES = 24
MOST_VALUES = 12
BAR = 0.15  # Inches.
ROW = 0.42  # Inches.
BELL = 7  # Bars' widths taken by a Gaussian.
TALLEST = 0.88  # Of a row.


def senses(lexicon: Lexicon, *words: str) -> Figure:
    """The senses of these words, or of every verb. The prototype is dark, and unset features are blank."""
    every = [sense for word in words or lexicon.words[0] for sense in lexicon.senses(word)]
    kept = sorted(sorted(range(len(every)), key=lambda i: -every[i].count)[:MOST_SENSES])
    chosen, letter = [every[i] for i in kept], Lettering(lexicon.settings.aliases)
    used = [name for name in lexicon.features.by_name if any(sense.sets(name) for sense in chosen)]
    used = used or list(lexicon.features.by_name)
    telling = sorted(used, key=lambda name: -sum(name in sense.prototype for sense in chosen))[:MOST_FEATURES]
    values = {name: _values(chosen, name) for name in used if name in telling}
    widths = [max(len(each) or BELL, 0.55 * len(letter(name))) + 0.6 for name, each in values.items()]

    figure = sheet(max(6, 2.4 + (BAR + 0.025) * sum(widths)), 1.7 + ROW * len(chosen))
    columns = figure.subplots(1, len(values), width_ratios=widths, squeeze=False)[0]
    for axes, (name, each) in zip(columns, values.items(), strict=True):
        if each:
            _bars(axes, chosen, name, each, letter)
        else:
            _bells(axes, chosen, name)
        axes.hlines(
            -np.arange(len(chosen)), 0, 1, "#cccccc", linewidth=0.5, transform=axes.get_yaxis_transform()
        )
        axes.set(ylim=(0.95 - len(chosen), 1), yticks=[], facecolor="#f5f5f5")
        axes.set_title(letter(name), fontsize=9, **letter.style)
        axes.tick_params(length=0, labelsize=8)
        bare(axes)
    names, heights = [letter(sense.word) for sense in chosen], 0.35 - np.arange(len(chosen))
    columns[0].set_yticks(heights, names, fontsize=10, **letter.style)
    counts = columns[-1].secondary_yaxis("right")
    counts.set_yticks(heights.tolist(), [f"{sense.count:,} ex" for sense in chosen], fontsize=8)
    counts.tick_params(length=0)
    counts.spines["right"].set_visible(False)
    left_out = shown(len(chosen), len(every), "senses") + shown(len(values), len(used), "features")
    figure.suptitle(f"Word senses{left_out}")
    return figure


def _values(chosen: Sequence[Sense], name: str) -> list[str]:
    """The values to draw, in their own order. A number has none."""
    found = [each.counts for sense in chosen if isinstance(each := sense.distributions[name], Multinomial)]
    totals = {value: sum(counts[value] for counts in found) for value in found[0]} if found else {}
    commonest = sorted(totals, key=lambda value: -totals[value])[:MOST_VALUES]
    return [value for value in totals if value in commonest]


def _bars(axes: Axes, chosen: Sequence[Sense], name: str, values: Sequence[str], letter: Lettering) -> None:
    for row, sense in enumerate(chosen):
        if sense.sets(name) and isinstance(each := sense.distributions[name], Multinomial):
            peak = sense.prototype.get(name)
            heights = [TALLEST * each.probabilities[value] for value in values]
            colours = [BLUE if value == peak else PALE for value in values]
            places = np.arange(len(values))
            axes.vlines(places, -row, np.subtract(heights, row), colours, linewidth=0.8 * 72 * BAR)
    labels = [*map(letter, values)]
    axes.set_xticks(range(len(values)), labels, rotation=90, **letter.style)
    axes.set_xlim(-0.7, len(values) - 0.3)


def _bells(axes: Axes, chosen: Sequence[Sense], name: str) -> None:
    bells = {
        row: each
        for row, sense in enumerate(chosen)
        if sense.sets(name) and isinstance(each := sense.distributions[name], Gaussian)
    }
    ends = [each.mean + side * 2.5 * each.deviation for each in bells.values() for side in (-1, 1)] or [0, 1]
    x = np.linspace(min(ends), max(ends), 400)
    for row, each in bells.items():
        height = TALLEST * np.exp(-(((x - each.mean) / each.deviation) ** 2) / 2)
        axes.fill_between(
            x, -row, height - row, color=BLUE if name in chosen[row].prototype else PALE, linewidth=0
        )
    axes.locator_params(axis="x", nbins=4)
    axes.tick_params(axis="x", rotation=90)
