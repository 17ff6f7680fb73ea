"""How well a lexicon labels what it has not heard: a confusion matrix, and learning curves."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from verbarm.errors import InputError
from verbarm.pictures.lettering import Lettering
from verbarm.pictures.paper import MOST_WORDS, bare, grid, sheet, shown
from verbarm.validating import FOLDS, Curve, Trial, cross_validate
from verbarm_lexicon import Lexicon

NO_WORD, OTHER = "(no word fits)", "(another)"


def confusions(lexicon: Lexicon, trials: Sequence[Trial], whole: bool = False) -> Counter[tuple[str, str]]:
    """How often each true verb, or whole label, got each answer."""

    def name(fillers: Sequence[str] | None) -> str:
        if fillers is None:
            return NO_WORD
        return lexicon.spell(fillers) if whole and len(fillers) == len(lexicon.slots) else fillers[0]

    return Counter((name(truth), name(said)) for truth, said in trials)


def confusion(lexicon: Lexicon, trials: Sequence[Trial] | None = None, *, whole: bool = False) -> Figure:
    """True verbs against the lexicon's. Without `trials`, its own examples are cross-validated."""
    pairs = confusions(lexicon, cross_validate(lexicon) if trials is None else trials, whole)
    if not pairs:
        raise InputError(f"A confusion matrix needs at least {FOLDS} examples.")
    heard = Counter(truth for truth, _ in pairs.elements())
    rows = [word for word, _ in heard.most_common(MOST_WORDS)]
    cells = Counter((truth, said if said in (*rows, NO_WORD) else OTHER) for truth, said in pairs.elements())
    columns = [*rows, *(each for each in (OTHER, NO_WORD) if any(cells[row, each] for row in rows))]
    counts = np.array([[cells[row, column] for column in columns] for row in rows])
    figure, axes = grid(counts, rows, columns, Lettering(lexicon.settings.aliases))
    right = sum(count for (truth, said), count in pairs.items() if truth == said) / pairs.total()
    axes.set(xlabel="the lexicon says", ylabel=f"the label{shown(len(rows), len(heard), 'words')}")
    axes.set_title(f"{right:.1%} right, of {pairs.total():,} held-out examples")
    return figure


def learning_curves(*curves: Curve) -> Figure:
    """Each curve's mean over its splits, in a band of one standard deviation."""
    figure = sheet(7, 4.5)
    axes = figure.subplots()
    for number, curve in enumerate(curves):
        lines = (
            {"": curve.label}
            if curve.label == curve.verb
            else {", whole label": curve.label, ", verb": curve.verb}
        )
        for (name, scores), dashes in zip(lines.items(), ("solid", "dashed"), strict=False):
            mean, spread, colour = np.mean(scores, axis=1), np.std(scores, axis=1), f"C{number}"
            axes.plot(
                curve.sizes, mean, marker=".", color=colour, linestyle=dashes, label=curve.method + name
            )
            axes.fill_between(
                curve.sizes, mean - spread, mean + spread, color=colour, alpha=0.15, linewidth=0
            )
    axes.set(xscale="log", ylim=(0, 1), xlabel="training examples", ylabel="held-out examples labelled right")
    axes.set_xticks(curves[0].sizes, [f"{size:,}" for size in curves[0].sizes])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_title(f"Mean and standard deviation over {len(curves[0].label[0])} splits")
    axes.grid(alpha=0.3)
    axes.legend(frameon=False, loc="best")
    bare(axes, "left", "bottom")
    return figure
