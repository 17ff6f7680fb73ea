"""How well the arm obeys in each shipped language, in new scenes, as judged by that language's informant.

python experiments/obeying.py [LANGUAGE ...] [--episodes 40] [--seed 301] [--jobs J] [--misses]
"""

import argparse
from collections import Counter
from statistics import fmean
from typing import NamedTuple

import verbarm
from verbarm.envs.tasks import pose
from verbarm.informant import languages
from verbarm.parallel import mapped
from verbarm.sets.sampling import generator_for

NOISE = 0.003  # m of error in what the arm perceives.


class Trial(NamedTuple):
    """One command. The rates are of the last three fields."""

    command: str
    outcome: str
    accepted: bool  # The action succeeded, and the informant finds the whole command true of it.
    first_choice: bool  # The informant would have said this very command.
    relabelled: bool  # The lexicon says this very command of what it did: the thesis's test (§8.1).


def trial(task: tuple[str, str, str, int]) -> Trial:
    """Obey a command with the verb. If an adverb is given, it is added to the bare verb."""
    language, verb, adverb, seed = task
    agent, informant = verbarm.Agent(language), verbarm.Informant(language)
    command, thing = pose(informant, verb, generator_for(seed, 1))
    if adverb:
        command = informant.vocabulary.spell(verb, [adverb])
    with agent.open(seed=seed, noise=NOISE) as world:
        episode = world.do(command, thing)
    verdict = informant.judge(episode.recording)
    accepted = episode.succeeded and command in verdict.accepted
    outcome = f"{thing.kind}: {episode.failure or verdict.label}"
    return Trial(command, outcome, accepted, accepted and verdict.label == command, episode.label == command)


def report(title: str, trials: dict[str, list[Trial]], misses: bool) -> None:
    """Print the rates of each row, and their means."""
    rates = {
        name: [fmean(each[column] for each in row) for column in (2, 3, 4)] for name, row in trials.items()
    }
    print(f"\n{title}\n  accepted  first choice  relabelled")
    for name, row in (rates | {"MEAN": [*map(fmean, zip(*rates.values(), strict=True))]}).items():
        print("{:10.1%}{:14.1%}{:12.1%}  {}".format(*row, name))
        missed = Counter(each[:2] for each in trials.get(name, ()) if misses and not each.accepted)
        for (command, outcome), count in missed.most_common():
            print(f"{count:40} × {command}, {outcome}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", default=languages())
    parser.add_argument(
        "--episodes", type=int, default=40, help="For each verb. An adverb gets a quarter a verb."
    )
    parser.add_argument("--seed", type=int, default=301)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--misses", action="store_true", help="List what was done instead.")
    options = parser.parse_args()

    def run(language: str, commands: list[tuple[str, str]]) -> list[Trial]:
        tasks = [(language, *command, int(seeds.integers(2**62))) for command in commands]
        return list(mapped(trial, tasks, options.jobs, None))

    for language in options.languages:
        informant, seeds = verbarm.Informant(language), generator_for(options.seed)
        verbs = {verb: run(language, [(verb, "")] * options.episodes) for verb in informant.verbs}
        report(f"{language}: verbs", verbs, options.misses)
        adverbs = {
            each.word: run(language, [(verb, each.word) for verb in each.said_with] * (options.episodes // 4))
            for each in informant.vocabulary.modifiers
            if each.said_with and options.episodes >= 4
        }
        if adverbs:
            report(f"{language}: adverbs, with each verb that they are said with", adverbs, options.misses)


if __name__ == "__main__":
    main()
