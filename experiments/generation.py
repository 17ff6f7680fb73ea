"""Physical success and goal agreement of generated scenarios, and how well a lexicon learned from them does.

python experiments/generation.py [--scenarios 1000] [--seed 101]
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import verbarm
from verbarm.learning import recognition


def table(title: str, outcomes: dict[str, list[bool]]) -> None:
    print(f"\n{title}")
    for name, results in sorted(outcomes.items()):
        print(f"  {name:18} {fmean(results):6.1%} of {len(results)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenarios", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=101)
    options = parser.parse_args()

    with TemporaryDirectory() as folder:
        train = verbarm.generate(options.scenarios, Path(folder, "train"), seed=options.seed, video=False)
        test = verbarm.generate(500, Path(folder, "test"), seed=options.seed + 1, video=False)

        success, agreement = defaultdict(list), defaultdict(list)
        for scenario in train:
            for name in ("all", scenario.goal["schema"]):
                success[name].append(scenario.succeeded)
            for feature, value in scenario.goal.items():
                agreement[feature].append(scenario.succeeded and scenario.features.get(feature) == value)
        table("Physical success", success)
        print("  Failures:", dict(Counter(scenario.failure for scenario in train if scenario.failure)))
        table("Measured value equals the goal's (failures count against it)", agreement)
        values = Counter(f"{name}={value}" for scenario in train for name, value in scenario.features.items())
        print("\nRarest values:", values.most_common()[-4:])

        counts = verbarm.label(train)
        verbarm.label(test)
        lexicon = verbarm.learn(train.examples(), **verbarm.Informant().spelling)
        verbs = Counter(lexicon.parse(label)[0] for _, label in train.examples())
        print("Rarest verbs:", verbs.most_common()[-4:], "No word fits:", counts[None])
        print("\nRecognition on unseen scenarios:", recognition(lexicon, test.examples()))

    result = verbarm.evaluate(verbarm.Agent(lexicon=lexicon), episodes=540, seed=options.seed + 2)
    print(f"\nObeyed, mean over verbs: {result.success_rate:.1%}")
    print(f"The informant's first choice: {result.first_choice_rate:.1%}")
    print("  " + ", ".join(f"{verb} {rate:.0%}" for verb, rate in result.per_verb.items()))


if __name__ == "__main__":
    main()
