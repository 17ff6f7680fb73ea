"""An evaluation's trials, and the figures that they add up to."""

import json
from collections import Counter
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from statistics import fmean
from typing import Any

from verbarm.storage import atomically
from verbarm.tables import write_table

CONFIDENCE = 0.95
SUMMARY = "evaluation.json"
FORMAT_VERSION = 1
NO_WORD = "(none)"


@dataclass(frozen=True)
class Trial:
    """One episode. `heard` is the verb of the informant's own label, which is model-labelled."""

    episode: int
    seed: int
    verb: str
    command: str
    object: str
    success: bool
    first_choice: bool
    informant_label: str
    heard: str
    steps: int
    truncated: bool
    failure: str
    movie: str = ""


@dataclass(frozen=True)
class Evaluation:
    """Every trial. If `paired`, a pair counts only when both were the informant's first choice."""

    suite: str
    env: str
    settings: dict[str, Any]  # What else it takes to run it again.
    trials: list[Trial]
    paired: bool = False

    @property
    def outcomes(self) -> dict[str, list[bool]]:
        """For each verb, or each minimal pair, whether each attempt counts."""
        if self.paired:
            pairs = zip(self.trials[::2], self.trials[1::2], strict=True)
            attempts = [(f"{a.command} / {b.command}", a.first_choice and b.first_choice) for a, b in pairs]
        else:
            attempts = [(trial.verb, trial.success) for trial in self.trials]
        outcomes: dict[str, list[bool]] = {name: [] for name in sorted(dict(attempts))}
        for name, counts in attempts:
            outcomes[name].append(counts)
        return outcomes

    @property
    def per_verb(self) -> dict[str, float]:
        """The share of attempts that count."""
        return {name: fmean(each) for name, each in self.outcomes.items()}

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """Wilson's 95% interval for each."""
        return {name: _wilson(each) for name, each in self.outcomes.items()}

    @property
    def success_rate(self) -> float:
        """The mean over verbs, or over minimal pairs."""
        return fmean(self.per_verb.values())

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for all attempts together."""
        return _wilson([counts for each in self.outcomes.values() for counts in each])

    @property
    def first_choice_rate(self) -> float:
        """The share of trials that the informant would itself have called by the command's verb."""
        return fmean(trial.first_choice for trial in self.trials)

    @property
    def confusion(self) -> dict[str, Counter[str]]:
        """For each verb commanded, how often the informant heard each verb in what was done."""
        verbs = sorted({trial.verb for trial in self.trials})
        return {
            verb: Counter(each.heard or NO_WORD for each in self.trials if each.verb == verb)
            for verb in verbs
        }

    @property
    def summary(self) -> dict[str, Any]:
        """All the figures, as JSON has them."""
        rates = ("success_rate", "interval", "first_choice_rate", "per_verb", "intervals", "confusion")
        figures = {name: getattr(self, name) for name in ("suite", "env", "settings", *rates)}
        return figures | {"episodes": len(self.trials), "labels": "model-labelled"}

    def save(self, folder: Path) -> None:
        """Write the figures, a row for each episode, and the confusion matrix."""
        write_table(folder / "episodes.csv", [each.name for each in fields(Trial)], map(astuple, self.trials))
        confusion = self.confusion
        heard = sorted({*confusion, *(word for counts in confusion.values() for word in counts)})
        rows = ([verb, *(counts[word] for word in heard)] for verb, counts in confusion.items())
        write_table(folder / "confusion.csv", ["commanded", *heard], rows)
        with atomically(folder / SUMMARY) as file:
            file.write(json.dumps({"verbarm_evaluation": FORMAT_VERSION, **self.summary}, indent=2).encode())

    def __str__(self) -> str:
        rows = {name: (rate, *self.intervals[name]) for name, rate in self.per_verb.items()}
        rows["mean"] = (self.success_rate, *self.interval)
        width = max(map(len, rows)) + 2
        lines = [
            f"{name:{width}}{rate:6.1%}  ({low:.0%} to {high:.0%})"
            for name, (rate, low, high) in rows.items()
        ]
        for number, (verb, heard) in enumerate({} if self.paired else self.confusion.items()):
            others = ", ".join(f"{word} {count}" for word, count in heard.most_common() if word != verb)
            lines[number] += f"  heard as {others}" * bool(others)
        title = (
            f"{len(self.trials)} episodes of {self.suite} in {self.env},"
            f" judged by the model informant in {self.settings['language']}"
        )
        return "\n".join([title, *lines])


def _wilson(outcomes: list[bool]) -> tuple[float, float]:
    from scipy.stats import binomtest

    low, high = binomtest(sum(outcomes), len(outcomes)).proportion_ci(CONFIDENCE, "wilson")
    return float(low), float(high)
