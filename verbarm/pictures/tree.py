"""A word's merge tree, beside how probable its senses were at each step (Bailey 1997, Figure 8.2)."""

import math

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from verbarm.pictures.lettering import Lettering
from verbarm.pictures.paper import BLUE, GREY, RED, bare, sheet
from verbarm_lexicon import History, Lexicon, Sense

COLOURS = 10  # In matplotlib's cycle. Rarer senses are black.
MOST_FEATURES = 5  # In the legend's line for a sense.


def merge_tree(lexicon: Lexicon, word: str, slot: str | None = None) -> Figure:
    """Each sense that merging left has a colour. Dashed merges were tried and undone."""
    history, letter = lexicon.history(word, slot), Lettering(lexicon.settings.aliases)
    roots = sorted(history.roots, key=lambda sense: -sense.count)
    order, colours = _leaves(history, roots)
    figure = sheet(11, 5.5 + 0.22 * min(len(roots), COLOURS))
    tree, fit = figure.subplots(1, 2, width_ratios=(3, 1), sharey=True)

    points = {name: (float(place), 0) for place, name in enumerate(order)}
    forks = []
    for step, merge in enumerate(history.merges, 1):
        (x0, y0), (x1, y1) = (points[parent.name] for parent in merge.parents)
        points[merge.child.name] = (x0 + x1) / 2, step
        forks.append([(x0, y0), (x0, step), (x1, step), (x1, y1)])
    if forks:
        shades = [colours[merge.child.name] if merge.kept else GREY for merge in history.merges]
        dashes = ["solid" if merge.kept else "dashed" for merge in history.merges]
        tree.add_collection(LineCollection(forks, colors=shades, linestyles=dashes, linewidths=1.1))
    for group, most in ((history.leaves, 60), (roots, 200)):
        x, y = zip(*(points[sense.name] for sense in group), strict=True)
        sizes = [4 + (most - 4) * sense.count / max(each.count for each in group) for sense in group]
        tree.scatter(x, y, sizes, [colours[sense.name] for sense in group], zorder=3, linewidths=0)
    tree.set(
        xticks=[], ylabel="merges", xlabel=f"{len(order)} initial senses; a dot's area shows its examples"
    )
    tree.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    bare(tree, "left")

    fits = [*(merge.before for merge in history.merges[:1]), *(merge.after for merge in history.merges)]
    for name, colour in (("prior", GREY), ("likelihood", RED), ("posterior", BLUE)):
        logarithms = [getattr(each, f"log_{name}") / math.log(10) for each in fits]
        fit.plot(logarithms, np.arange(len(fits)), color=colour, label=name)
    fit.set_xlabel("log₁₀ probability")
    fit.legend(
        frameon=False,
        fontsize=8,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=3,
        columnspacing=0.8,
        handlelength=1,
    )
    bare(fit, "left", "bottom")

    keys = [Line2D([], [], color=colours[sense.name], marker="o", linestyle="") for sense in roots[:COLOURS]]
    lines = [_describe(sense, roots, letter) for sense in roots[:COLOURS]]
    legend = figure.legend(keys, lines, loc="outside lower left", frameon=False, fontsize=9)
    title = f'Merging "{letter(history.word)}" leaves {len(roots)} sense{"s" * (len(roots) > 1)}'
    final = next(
        len(found)
        for each in lexicon.slots
        if slot in (None, each.name) and (found := each.senses_of(history.word))
    )
    if final != len(roots):
        title += f"; reassigning and splitting then make {final}"
    for text in legend.get_texts():
        text.set(**letter.style)
    figure.suptitle(title, **letter.style)
    return figure


def _leaves(history: History, roots: list[Sense]) -> tuple[list[str], dict[str, str]]:
    """The initial senses in an order in which no kept branches cross, and every sense's colour."""
    groups = {leaf.name: [leaf.name] for leaf in history.leaves}
    parents = {merge.child.name: merge.parents for merge in history.merges if merge.kept}
    colours = {
        sense.name: f"C{number}" if number < COLOURS else "black" for number, sense in enumerate(roots)
    }
    for name in reversed(parents):
        colours |= {parent.name: colours[name] for parent in parents[name]}
    for name, (first, second) in parents.items():
        groups[name] = groups.pop(first.name) + groups.pop(second.name)
    # Merges that were undone still put their senses side by side.
    for merge in history.merges:
        if not merge.kept and all(parent.name in groups for parent in merge.parents):
            groups[merge.child.name] = [leaf for parent in merge.parents for leaf in groups.pop(parent.name)]
    return [leaf for group in groups.values() for leaf in group], colours


def _describe(sense: Sense, roots: list[Sense], letter: Lettering) -> str:
    """The features of its prototype that fewest of the other senses share."""
    prototype = sense.prototype

    def rank(name: str) -> tuple[int, float]:
        shared = sum(other.prototype.get(name) == prototype[name] for other in roots)
        return shared, -sense.distributions[name].peakedness

    terms = (
        f"{letter(n)}={letter(str(sense.distributions[n]))}"
        for n in sorted(prototype, key=rank)[:MOST_FEATURES]
    )
    return f"{sense.count} example{'s' * (sense.count > 1)}: {', '.join(terms) or 'no peaked feature'}"
