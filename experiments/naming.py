"""The default learner on people's labels: colour terms, and Spanish verbs of caused motion.

python experiments/naming.py [--colours colour-terms.tsv.gz] [--spanish spanish-motion-verbs.tsv]

Colours (World Color Survey) has the columns language, speaker, word, L, a and b. Spanish (Montero-Melis) has
speaker, cause, manner, path, direction and word.
"""

import argparse
import csv
import gzip
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np
from peers import CONTINUOUS, DISCRETE, Examples, accuracy, peer_accuracy, spread

from verbarm_lexicon import learn

TRAINING_CHIPS = 161  # As many examples as the thesis had.


def read(path: Path) -> list[dict[str, str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def ours(train: Examples, test: Examples) -> float:
    lexicon = learn(train)
    return accuracy(lexicon.label_all(lexicon.familiar(fstruct) for fstruct, _ in test), test)


def colours(path: Path, splits: int, seed: int) -> None:
    """In each language, learn from a few namings by odd-numbered speakers, and test on the even-numbered."""
    namings: dict[tuple[str, int], list] = defaultdict(list)
    terms: dict[str, str] = {}  # The survey's codes differ by case and punctuation, which a lexicon ignores.
    for row in read(path):
        term = terms.setdefault(row["word"], f"term{len(terms)}")
        namings[row["language"], int(row["speaker"]) % 2].append(({k: float(row[k]) for k in "Lab"}, term))
    languages = sorted({language for language, _ in namings})
    scores = defaultdict(list)
    for number in range(seed, seed + splits):
        rng, each = np.random.default_rng(number), defaultdict(list)
        for language in languages:
            odd, test = namings[language, 1], namings[language, 0]
            train = [odd[i] for i in rng.permutation(len(odd))[:TRAINING_CHIPS]]
            each["default"].append(ours(train, test))
            for name, classifier in CONTINUOUS.items():
                each[name].append(peer_accuracy(classifier, train, test))
        for name, shares in each.items():
            scores[name].append(fmean(shares))
    print(f"Colour terms: % right, the mean of {len(languages)} languages, over {splits} splits")
    for name, shares in scores.items():
        print(f"  {name:26}{spread(shares)}")


def spanish(path: Path) -> None:
    """Learn from all speakers but one, and test on that one."""
    rows = read(path)
    examples = [({k: row[k] for k in ("cause", "manner", "path", "direction")}, row["word"]) for row in rows]
    scores, sizes = defaultdict(list), []
    for speaker in sorted({row["speaker"] for row in rows}):
        train = [example for example, row in zip(examples, rows, strict=True) if row["speaker"] != speaker]
        test = [example for example, row in zip(examples, rows, strict=True) if row["speaker"] == speaker]
        sizes.append(len(test))
        scores["default"].append(ours(train, test))
        for name, classifier in DISCRETE.items():
            scores[name].append(peer_accuracy(classifier, train, test))
    print(f"Spanish verbs: % right over {len(sizes)} speakers, and of all {len(rows)} responses")
    for name, shares in scores.items():
        right = round(np.dot(shares, sizes))
        print(f"  {name:26}{spread(shares)}   {right / len(rows):.1%} ({right})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--colours", type=Path)
    parser.add_argument("--spanish", type=Path)
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not (options.colours or options.spanish):
        parser.error("Give --colours, --spanish or both.")
    if options.colours:
        colours(options.colours, options.splits, options.seed)
    if options.spanish:
        spanish(options.spanish)


if __name__ == "__main__":
    main()
