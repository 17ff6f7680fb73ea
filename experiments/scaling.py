"""CPU time and peak memory of learning from 10,000 and 100,000 examples, against a random forest.

python experiments/scaling.py SET [--language english] [--repeats 3]

Examples are drawn from the set, and some values are then swapped for another example's, so that most
f-structs at either size are not the set's own. The second table adds the measured quantities, which makes
every example distinct.
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from peers import DISCRETE, Examples, fitted

import verbarm
from verbarm.learning import measured_examples

SIZES = (10_000, 100_000)
SWAPPED = 0.1  # The chance that a discrete value is another example's.
JITTER = 0.05  # The relative deviation of a quantity.


def drawn(examples: Examples, size: int) -> Examples:
    rng, result = np.random.default_rng(0), []
    for own, other in rng.integers(len(examples), size=(size, 2)):
        (fstruct, label), donor = examples[own], examples[other][0]
        varied = {
            name: value * rng.normal(1, JITTER)
            if isinstance(value, float)
            else (donor.get(name, value) if rng.random() < SWAPPED else value)
            for name, value in fstruct.items()
        }
        result.append((varied, label))
    return result


def cost(learn: Callable[[], object], repeats: int) -> tuple[float, float]:
    """The least CPU seconds; and the peak megabytes of Python and NumPy, which omits a forest's trees."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        learn()
        seconds.append(time.process_time() - start)
    tracemalloc.start()
    learn()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(seconds), peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--language", default="english")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    scenarios = verbarm.ScenarioSet(options.set)
    sources = {
        "Linking features": scenarios.examples(options.language),
        "With measured quantities": measured_examples(scenarios, options.language)[0],
    }
    for title, source in sources.items():
        print(f"\n{title}\n  examples  distinct  seconds     MB  forest's seconds")
        costs = []
        for size in SIZES:
            examples = drawn(source, size)
            costs.append(cost(partial(verbarm.learn, examples), options.repeats))
            start = time.process_time()
            fitted(DISCRETE["random forest"], examples)
            forest = time.process_time() - start
            distinct = len({(*fstruct.items(), label) for fstruct, label in examples})
            print(
                f"  {size:8} {distinct:9} {costs[-1][0]:8.2f} {costs[-1][1]:6.0f} {forest:17.2f}", flush=True
            )
        growth = np.divide(costs[1], costs[0])
        print(f"  Time grows {growth[0]:.1f} times, and memory {growth[1]:.1f} times.")


if __name__ == "__main__":
    main()
