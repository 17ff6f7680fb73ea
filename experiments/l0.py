"""The L0 task: learn from pictures with true sentences, then judge new sentences about new pictures.

python experiments/l0.py [--examples 4000] [--pairs 500] [--seed 0] [LANGUAGE ...]

Every test picture has one true sentence and one false, so guessing scores 50%.
"""

import argparse
import time
from itertools import islice

import numpy as np

from verbarm.space.statements import examples, minimal_pairs
from verbarm_lexicon.l0 import learn_l0


def jumbled(pairs, rng):
    """The false sentence is the true one with two neighbouring words exchanged."""
    for picture, true, _ in pairs:
        words = true.split()
        at = rng.integers(len(words) - 1)
        words[at : at + 2] = words[at + 1], words[at]
        yield picture, true, " ".join(words)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("languages", nargs="*", default=["english", "german", "japanese"])
parser.add_argument("--examples", type=int, default=4000)
parser.add_argument("--pairs", type=int, default=500)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
for language in args.languages:
    heard, began = examples(language, args.examples, args.seed), time.process_time()
    judge = learn_l0(heard, seed=args.seed)
    print(f"{language}: {judge}, {judge.grammar!r}, learned in {time.process_time() - began:.1f} s")
    tests = {
        change: list(islice(minimal_pairs(language, change, args.seed), args.pairs))
        for change in ("word", "order")
    }
    tests["jumbled"] = list(jumbled(tests["word"], np.random.default_rng(args.seed)))
    for name, pairs in tests.items():
        right = np.mean(
            [(judge.is_true(p, true), not judge.is_true(p, false)) for p, true, false in pairs], 0
        )
        print(f"  {name:8}{right.mean():.1%} (true {right[0]:.1%}, false {right[1]:.1%})", flush=True)
