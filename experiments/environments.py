"""The baselines' scores in each environment and suite, and memory over many resets.

python experiments/environments.py [--episodes 1000] [--resets 5000] [--seed 707] [--jobs J]
"""

import argparse
import os
import resource
from tempfile import TemporaryDirectory

import gymnasium
import numpy as np

import verbarm
from verbarm.envs.suites import NAMES

ENVIRONMENTS = ("verbarm/Obey-v0", "verbarm/Control-v0")
SETUPS = [verbarm.Setup("wrist")] + [
    verbarm.Setup(actions, rate) for rate in (20, 10) for actions in ("joints", "wrist")
]


def score(title: str, policy: str, **options: object) -> None:
    result = verbarm.evaluate(policy, **options)
    rates = sorted(result.per_verb.items(), key=lambda item: item[1], reverse=policy == "blind")
    telling = [
        f"{verb} {rate:.0%}" for verb, rate in rates if (rate > 0 if policy == "blind" else rate < 0.9)
    ]
    print(f"{title:22}{policy:8}{result.success_rate:7.1%} of {len(result.trials)}", end="")
    print(
        f"; first choice {result.first_choice_rate:.1%}",
        *telling * (policy != "nothing"),
        sep="; ",
        flush=True,
    )


def resets(count: int, seed: int) -> None:
    """Each episode ends at once, so the informant judges the starting state."""
    env, solved, peaks = gymnasium.make(ENVIRONMENTS[1]), 0, []
    for number in range(count):
        env.reset(seed=seed + number)
        solved += env.step(np.ones(env.action_space.shape, np.float32))[-1]["is_success"]
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
    print(
        f"Solved at reset: {solved} of {count}. Peak memory {peaks[count // 10]:.0f} MB after a tenth", end=""
    )
    print(f", {peaks[-1]:.0f} MB at the end")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=1000)
    parser.add_argument("--resets", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=707)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    resets(options.resets, options.seed)
    for env in ENVIRONMENTS:
        for policy in ("expert", "blind", "nothing"):
            score(env, policy, env=env, episodes=options.episodes, seed=options.seed, jobs=options.jobs)
    fewer = {"episodes": options.episodes // 4, "seed": options.seed, "jobs": options.jobs}
    for suite in NAMES[1:]:
        for policy in ("expert", "blind"):
            score(suite, policy, suite=suite, **fewer)
    for setup in SETUPS:
        score(f"{setup.actions} at {setup.rate} Hz", "expert", setup=setup, **fewer)


if __name__ == "__main__":
    with TemporaryDirectory() as cache:  # So that the blind policy's search is of today's controllers.
        os.environ["VERBARM_CACHE"] = cache
        main()
