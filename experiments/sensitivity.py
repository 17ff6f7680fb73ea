"""How the thesis's method depends on its parameters: Figures 8.2 and 8.3, and §8.3's brittle thresholds.

python experiments/sensitivity.py SET [--out docs/sensitivity.png] [--splits 20]
"""

import argparse
import math
from pathlib import Path
from statistics import fmean

import numpy as np
from chapter8 import COMMANDS, Study, items, study
from peers import Examples, spread
from recognition import split

import verbarm
from verbarm.pictures.paper import BLUE, GREY, RED, bare, save, sheet
from verbarm.validating import obey_then_label
from verbarm_lexicon.slots import Slot

SIZE = 161
WORD = "push"
PROGRESS = np.linspace(0, 1, 41)  # Shares of a word's merges, at which splits of any length are averaged.
WEIGHTS = [0.01, 0.5, 1, 2, 3, 4.5, 7, 10, 20, 100]
# No prior is weak enough to keep nearly every example as a sense, as at the left of Figure 8.3. MinMerge is.
ENGLISH = {
    "ModelPriorWeight": WEIGHTS,
    "MinMerge": [1, 0.8, 0.6, 0.4, 0.2, 0.1],
    "BatchSize": [1, 10],
    "virt": [{"schema": 1}],
}
RUSSIAN = {"MinExplain": [0.5, 0.8, 0.95, 1], "MinLabel": [0, 1e-9, 1e-7, 1e-6, 1e-5, 1e-4]}
MIN_SET_FEATURE = [1, 1.5, 2, 3, 5, 10]  # It acts only in obeying.

Splits = list[tuple[Examples, Examples]]


def while_merging(lexicon: verbarm.Lexicon, test: Examples) -> list[float]:
    """How much of the word's test examples is recognised after each merge. Other words are fully merged."""
    history, rows = (
        lexicon.history(WORD),
        lexicon.features.encode([lexicon.familiar(f) for f, y in test if y == WORD]),
    )
    others, own = [sense for sense in lexicon.slots[0].senses if sense.word != WORD], list(history.leaves)

    def recognised() -> float:
        slot = Slot("verb", lexicon.features, [*others, *own])
        return fmean(slot.senses[best].word == WORD for best in (rows @ slot.weights.T).argmax(axis=1))

    shares = [recognised()]
    for merge in (each for each in history.merges if each.kept):
        own = [
            *(sense for sense in own if sense.name not in {each.name for each in merge.parents}),
            merge.child,
        ]
        shares.append(recognised())
    return shares


def sweep(of: Study, splits: Splits, name: str, values: list) -> np.ndarray:
    """Senses, and the shares of test and of training examples labelled right: (values, splits, 3)."""
    found = []
    for value in values:
        lexicons = [of.learn(train, "thesis", **{name: value}) for train, _ in splits]
        found.append(
            [
                (
                    sum(len(slot.senses) for slot in each.slots),
                    of.score(each, test).label,
                    of.score(each, train).label,
                )
                for each, (train, test) in zip(lexicons, splits, strict=True)
            ]
        )
        senses, test, train = zip(*found[-1], strict=True)
        print(
            f"  {name:18}{value!s:15}{fmean(senses):6.1f} senses",
            f" test {spread(test)}  training {spread(train)}",
            flush=True,
        )
    return np.array(found)


def sweep_obeying(of: Study, splits: Splits) -> None:
    """The thesis's test of obeying, as goals must be ever more peaked to set a feature (§8.4)."""
    for value in MIN_SET_FEATURE:
        obeyed = [
            obey_then_label(of.learn(train, "thesis", MinSetFeature=value), items(test[:COMMANDS])).label
            for train, test in splits
        ]
        print(f"  {'MinSetFeature':18}{value!s:15}obeyed {spread(obeyed)}", flush=True)


def band(axes, x, shares: np.ndarray, **style) -> None:
    mean, deviation = 100 * shares.mean(axis=1), 100 * shares.std(axis=1, ddof=1)
    axes.plot(x, mean, **style)
    axes.fill_between(
        x, mean - deviation, np.minimum(mean + deviation, 100), color=style["color"], alpha=0.15, linewidth=0
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--out", type=Path, default=Path("sensitivity.png"))
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    scenarios, seeds = verbarm.ScenarioSet(options.set), range(options.seed, options.seed + options.splits)
    english, russian = study(scenarios, "thesis-english"), study(scenarios, "russian", "slots")
    splits = [split(english.examples, SIZE, 0, seed) for seed in seeds]
    figure = sheet(13, 4)
    fit, merging, sizes = figure.subplots(1, 3)

    lexicons = [english.learn(train, "thesis") for train, _ in splits]
    merges = [each for each in lexicons[0].history(WORD).merges if each.kept]
    fits = [merges[0].before, *(each.after for each in merges)]
    for name, colour in (("prior", GREY), ("likelihood", RED), ("posterior", BLUE)):
        fit.plot([getattr(each, f"log_{name}") / math.log(10) for each in fits], color=colour, label=name)
    fit.set(title=f'Figure 8.2: "{WORD}" in the first split', xlabel="merges", ylabel="log₁₀ probability")
    fit.locator_params(axis="x", integer=True)
    curves = [while_merging(lexicon, test) for lexicon, (_, test) in zip(lexicons, splits, strict=True)]
    shares = np.array([np.interp(PROGRESS, np.linspace(0, 1, len(each)), each) for each in curves]).T
    band(merging, 100 * PROGRESS, shares, color=BLUE, label="test examples")
    merging.set(title=f'Figure 8.2: recognition of "{WORD}"', xlabel="% of its merges done", ylabel="% right")
    print(f'"{WORD}" is recognised {spread(shares[0])} before merging, and {spread(shares[-1])} after.')

    print(f"English, {SIZE} model-labelled examples, {options.splits} splits")
    swept = {name: sweep(english, splits, name, values) for name, values in ENGLISH.items()}
    for name, marker in (("ModelPriorWeight", "o"), ("MinMerge", "s")):
        senses = swept[name][..., 0].mean(axis=1)
        for column, part, colour in ((1, "test", BLUE), (2, "training", GREY)):
            band(
                sizes,
                senses,
                swept[name][..., column],
                color=colour,
                marker=marker,
                markersize=4,
                label=f"{part}, varying {name}",
            )
    sizes.set(title="Figure 8.3: lexicons of each size", xlabel="senses", ylabel="% right", xscale="log")
    sizes.set_xticks([20, 30, 50, 100, 150], ["20", "30", "50", "100", "150"])
    sizes.minorticks_off()
    sizes.invert_xaxis()
    for axes in (fit, merging, sizes):
        axes.legend(frameon=False, fontsize=8)
        bare(axes, "left", "bottom")
    save(figure, options.out)
    sweep_obeying(english, splits)

    print("Russian, whole label")
    splits = [split(russian.examples, SIZE, 0, seed) for seed in seeds]
    for name, values in RUSSIAN.items():
        sweep(russian, splits, name, values)


if __name__ == "__main__":
    main()
