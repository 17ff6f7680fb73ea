"""Physical success and goal agreement over the whole workspace, for every schema and posture.

python experiments/reliability.py [--scenarios 5000] [--seed 202] [--noise 0.003] [--clutter 0] [--out SET]
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import verbarm


def report(scenarios: verbarm.ScenarioSet) -> None:
    groups, agreement = defaultdict(list), defaultdict(list)
    for scenario in scenarios:
        groups["all"].append(scenario)
        groups[f"{scenario.goal['schema']} {scenario.goal.get('posture', '')}"].append(scenario)
        if "axis" in scenario.goal and scenario.goal["posture"] != "palm":
            groups["turns away" if scenario.goal["dir"] == "away" else "turns aside"].append(scenario)
        for feature, value in scenario.goal.items():
            agreement[feature].append(scenario.succeeded and scenario.features.get(feature) == value)

    print(f"{'':18}{'count':>6}{'succeed':>9}{'ruled out':>11}")
    for name, group in sorted(groups.items()):
        redrawn = sum(each.places_ruled_out for each in group)
        failures = Counter(each.failure for each in group if each.failure)
        print(
            f"{name:18}{len(group):6}{1 - failures.total() / len(group):9.1%}"
            f"{redrawn / (redrawn + len(group)):11.1%}  {dict(failures) or ''}"
        )
    print("\nThe measured value is the goal's (failures count against it)")
    for feature, agreed in sorted(agreement.items()):
        print(f"{feature:18}{len(agreed):6}{fmean(agreed):9.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenarios", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=202)
    parser.add_argument("--noise", type=float, default=0.003)
    parser.add_argument("--clutter", type=int, default=0)
    parser.add_argument("--out", type=Path, help="keep the set here")
    options = parser.parse_args()
    settings = {name: getattr(options, name) for name in ("seed", "noise", "clutter")}
    with TemporaryDirectory() as folder:
        report(verbarm.generate(options.scenarios, options.out or folder, video=False, **settings))


if __name__ == "__main__":
    main()
