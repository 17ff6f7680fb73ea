"""Recognition on a labelled scenario set: the default learner, the thesis's, and scikit-learn's best.

python experiments/recognition.py SET [--language english] [--whole] [--verbs WORD,WORD|all] [--splits 20]
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from peers import DISCRETE, Examples, accuracy, peer_accuracy, spread

import verbarm
from verbarm.learning import learn_from_set, measured_examples

THESIS_VERBS = (
    "push,shove,pull,yank,slide,press,lift,heave,pick up,hold,turn,roll,hit,slap,touch,poke,tap,feel"
)
CONDITIONS = [(161, 0.0), (1000, 0.0), (1000, 0.1)]  # Training examples, and the share wrongly labelled.
MIN_TEST = 200  # Examples.
# §8.2.1 and §8.3: a forced choice, and for several slots small batches and next to no explaining away.
ONE_SLOT = {"MinLabel": 0}
SEVERAL_SLOTS = {"BatchSize": 10, "MinExplain": 0.95}


def split(examples: Examples, size: int, wrong: float, seed: int) -> tuple[Examples, Examples]:
    """Training examples, of which a share get some other label at random; and all the others."""
    rng = np.random.default_rng(seed)
    shuffled = [examples[i] for i in rng.permutation(len(examples))]
    train, labels = shuffled[:size], sorted({label for _, label in examples})
    for i in rng.choice(size, round(wrong * size), replace=False):
        train[i] = train[i][0], str(rng.choice([label for label in labels if label != train[i][1]]))
    return train, shuffled[size:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--language", default="english")
    parser.add_argument("--whole", action="store_true", help="Learn and score whole labels, not verbs alone.")
    parser.add_argument("--verbs", help="The verbs to keep, or all. In English the thesis's 18 by default.")
    parser.add_argument("--word", default="push", help="The word whose senses are listed.")
    parser.add_argument("--measured", action="store_true", help="Also try the measured quantities.")
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    scenarios = verbarm.ScenarioSet(options.set)
    full, _ = learn_from_set(scenarios, options.language)  # Only to divide labels into slots.
    verbs = options.verbs or (THESIS_VERBS if options.language == "english" else "all")
    kept = full.words[0] if verbs == "all" else verbs.split(",")
    measured, quantities = measured_examples(scenarios, options.language)
    examples = [
        (fstruct, full.spell(fillers) if options.whole else fillers[0])
        for fstruct, label in measured
        if (fillers := full.parse(label))[0] in kept
    ]
    settings: dict[str, Any] = {"values": full.settings.values, "phrases": full.words[0]}
    if options.whole:
        slots = dict(full.settings.slots)  # Stated slots keep their spoken order.
        for slot, words in zip(full.slots, full.words, strict=True):
            slots[slot.name] = list(words)
        settings |= {"slots": slots, "separator": full.settings.separator}
    parameters = SEVERAL_SLOTS if options.whole and len(full.slots) > 1 else ONE_SLOT
    methods = {"default": {}, "thesis": {"method": "thesis", "parameters": parameters}}
    print(f"{len(examples)} model-labelled examples of {len({label for _, label in examples})} labels.")

    for size, wrong in CONDITIONS:
        if size + MIN_TEST > len(examples):
            print(f"\nToo few to train on {size}.")
            continue
        scores, senses, kinds = defaultdict(list), defaultdict(list), Counter[str]()
        for seed in range(options.seed, options.seed + options.splits):
            both = split(examples, size, wrong, seed)
            train, test = (
                [({k: v for k, v in f.items() if k not in quantities}, y) for f, y in part] for part in both
            )
            for name, method in methods.items():
                lexicon = verbarm.learn(train, **settings, **method)
                scores[name].append(accuracy(lexicon.label_all(lexicon.familiar(f) for f, _ in test), test))
                senses[name].append(len(lexicon.slots[0].senses) / len(lexicon.words[0]))
                if name == "default" and options.word in lexicon.words[0]:
                    kinds.update(sense.distributions["schema"].mode for sense in lexicon.senses(options.word))
            if options.measured:
                lexicon = verbarm.learn(both[0], **settings, measured=quantities)
                scores["default, measured"].append(accuracy(lexicon.label_all(f for f, _ in both[1]), test))
            for name, classifier in DISCRETE.items():
                scores[name].append(peer_accuracy(classifier, train, test))

        print(f"\n{size} examples, {wrong:.0%} wrongly labelled; % right over {options.splits} splits")
        for name in sorted(scores, key=lambda name: (name in DISCRETE, -fmean(scores[name]))):
            per_verb = f"   {fmean(senses[name]):.2f} senses per verb" if name in senses else ""
            print(f"  {name:26}{spread(scores[name])}{per_verb}")
        best = max(DISCRETE, key=lambda name: fmean(scores[name]))
        print(f"  {'default − best peer':26}{spread(np.subtract(scores['default'], scores[best]).tolist())}")
        if kinds:
            means = ", ".join(
                f"{schema} {count / options.splits:.2f}" for schema, count in kinds.most_common()
            )
            print(f'  Senses of "{options.word}" per split, by schema: {means}')


if __name__ == "__main__":
    main()
