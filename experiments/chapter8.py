"""Chapter 8 again, on grounded scenarios: English, Farsi and Russian beside the thesis's printed results.

python experiments/chapter8.py SET [--only english] [--splits 20]

The set is labelled first, in any of the three languages that it lacks.
"""

import argparse
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np
from peers import DISCRETE, Examples, accuracy, fitted, spread
from recognition import ONE_SLOT, SEVERAL_SLOTS, split

import verbarm
from verbarm.learning import learn_from_set
from verbarm.validating import Item, obey_then_label, relearned, scored, trials

COMMANDS = 100  # Test scenarios whose labels are obeyed, in each split.


@dataclass(frozen=True)
class Study:
    """Examples, a lexicon of them all that holds the settings, and the parameters for the thesis's method."""

    examples: Examples
    full: verbarm.Lexicon
    parameters: dict[str, Any]

    def learn(self, train: Examples, method: str = "default", **changes: Any) -> verbarm.Lexicon:
        return relearned(self.full, items(train), method=method, parameters=self.parameters | changes)

    def score(self, lexicon: verbarm.Lexicon, test: Examples) -> Any:
        return scored(trials(self.full, lexicon, items(test)))


def items(examples: Examples) -> list[Item]:
    return [Item(fstruct, [label]) for fstruct, label in examples]


def study(scenarios: verbarm.ScenarioSet, language: str, labels: str = "verbs") -> Study:
    """`labels` is "verbs" alone, whole labels in their "slots", or whole labels as "one word"."""
    if not scenarios.labels.of(language):
        verbarm.label(scenarios, language, progress=True)
    full, examples = learn_from_set(scenarios, language)[0], scenarios.examples(language)
    if labels == "slots":
        return Study([(f, full.spell(full.parse(label))) for f, label in examples], full, SEVERAL_SLOTS)
    words = {
        label: full.parse(label)[0] if labels == "verbs" else "".join(full.parse(label))
        for _, label in examples
    }
    examples = [(fstruct, words[label]) for fstruct, label in examples]
    return Study(examples, verbarm.learn(examples, phrases=sorted(set(words.values()))), ONE_SLOT)


def peers(of: Study, train: Examples, test: Examples) -> dict[str, float]:
    """Each classifier on whole labels, and where there are several slots, also one classifier for each."""
    fstructs, scores = [fstruct for fstruct, _ in test], {}
    fillers = {label: of.full.parse(label) for label in {label for _, label in train}}
    for name, classifier in DISCRETE.items():
        scores[name] = accuracy(fitted(classifier, train).predict(fstructs), test)
        if (slots := len(of.full.slots)) > 1:
            columns = ([(f, fillers[label][slot]) for f, label in train] for slot in range(slots))
            said = zip(*(fitted(classifier, each).predict(fstructs) for each in columns), strict=True)
            scores[f"{name}, per slot"] = accuracy([*map(of.full.spell, said)], test)
    return scores


def measure(of: Study, size: int, wrong: float, seeds: range) -> None:
    rows, theirs = defaultdict(lambda: defaultdict(list)), defaultdict(list)
    pushes = Counter[str]()
    for seed in seeds:
        train, test = split(of.examples, size, wrong, seed)
        for method in ("thesis", "default"):
            lexicon = of.learn(train, method)
            score, senses = of.score(lexicon, test), sum(len(slot.senses) for slot in lexicon.slots)
            rows["% right"][method].append(100 * score.label)
            if len(lexicon.slots) > 1:
                rows["% of roots right"][method].append(100 * score.verb)
            rows["% obeyed, by its own label"][method].append(
                100 * obey_then_label(lexicon, items(test[:COMMANDS])).label
            )
            rows["senses"][method].append(senses)
            rows["senses per verb"][method].append(len(lexicon.slots[0].senses) / len(lexicon.words[0]))
        if "push" in lexicon.words[0]:
            pushes.update({sense.distributions["schema"].mode for sense in lexicon.senses("push")})
        for name, share in peers(of, train, test).items():
            theirs[name].append(share)
    print(f"  {size} examples, {wrong:.0%} wrongly labelled{'thesis':>14}{'default':>15}")
    for name, row in rows.items():
        digits = 2 if name == "senses per verb" else 1
        print(f"    {name:30}", *(f"{fmean(v):7.{digits}f} ± {stdev(v):<4.{digits}f}" for v in row.values()))
    best, ours = max(theirs, key=lambda name: fmean(theirs[name])), np.divide(rows["% right"]["default"], 100)
    print(
        f"    scikit-learn's best: {spread(theirs[best])} ({best});",
        f"default minus that: {spread(ours - theirs[best])}",
    )
    print(
        f"    Splits in which the thesis's method wins: {sum(np.greater(*rows['% right'].values()))}",
        flush=True,
    )
    if pushes:
        print(f'    Splits in which "push" has a sense of each schema: {dict(pushes.most_common())}')


# The informant, the labels, the numbers of examples with the shares wrongly labelled, and what §8 reports.
STUDIES = {
    "english": (
        "thesis-english",
        "verbs",
        [(161, 0), (1000, 0), (1000, 0.1)],
        "78% right, 81% obeyed, 21 senses",
    ),
    "farsi": ("farsi", "verbs", [(61, 0)], "5 senses"),
    "russian": ("russian", "slots", [(161, 0), (1000, 0)], "57% right, 81% of roots"),
    "russian-unslotted": ("russian", "one word", [(161, 0)], "54% right, 43 senses"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--only", nargs="+", choices=STUDIES, default=list(STUDIES))
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name in options.only:
        language, labels, conditions, printed = STUDIES[name]
        of = study(verbarm.ScenarioSet(options.set), language, labels)
        print(f"\n{name}: {len(of.examples)} model-labelled examples of {len(of.full.labels)} labels.")
        print(f"The thesis, on people's labels: {printed}.")
        for size, wrong in conditions:
            if size < len(of.examples):
                measure(of, size, wrong, range(options.seed, options.seed + options.splits))
            else:
                print(f"  Too few to train on {size}.")


if __name__ == "__main__":
    main()
