"""The merge log of one word (Bailey 1997, §8.2.1), from which its merge tree can be drawn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .senses import MIN_SET_FEATURE, Multinomial, Sense


class Fit(NamedTuple):
    """How probable a word's senses are, in natural logarithms."""

    log_prior: float
    log_likelihood: float

    @property
    def log_posterior(self) -> float:
        return self.log_prior + self.log_likelihood

    def __str__(self) -> str:
        prior, likelihood, posterior = map(scientific, (*self, self.log_posterior))
        return f"prior={prior} likelihood={likelihood} posterior={posterior}"


@dataclass(frozen=True)
class Merge:
    """Two senses made one. If the merge was not `kept`, its parents were restored."""

    parents: tuple[Sense, Sense]
    child: Sense
    score: float
    before: Fit
    after: Fit
    kept: bool


@dataclass(frozen=True)
class History:
    """The senses that a word began with, and its merges in order. Senses are linked by their names.

    `criterion` says what a merge's score is: the thesis's "similarity", or the "gain" in log posterior.
    """

    word: str
    leaves: Sequence[Sense]
    merges: Sequence[Merge]
    criterion: str

    @property
    def roots(self) -> list[Sense]:
        """The senses that the kept merges leave."""
        kept = [merge for merge in self.merges if merge.kept]
        gone = {parent.name for merge in kept for parent in merge.parents}
        return [sense for sense in (*self.leaves, *(merge.child for merge in kept)) if sense.name not in gone]

    def __str__(self) -> str:
        """The log, laid out as the thesis prints it."""
        lines = [f"Creating new sense {printed(leaf)}" for leaf in self.leaves]
        last = None
        for merge in self.merges:
            parents = " and ".join(parent.name for parent in merge.parents)
            if merge.before != last:
                lines.append(f"Starting merging for {self.word} ({merge.before}):")
            lines += [
                f"Merging {parents} ({self.criterion} {merge.score:.3f}) to form {printed(merge.child)}",
                f"New {self.word} {merge.after}.",
            ]
            if not merge.kept:
                lines.append(f"Posterior decreased; removing {merge.child.name} and restoring {parents}.")
            last = merge.after
        return "\n".join(lines)


def printed(sense: Sense) -> str:
    """A sense as chapter 8 prints it: probabilities truncated, and a peaked mode in capitals."""
    lines = [f"{sense.name} ({sense.count} ex) {{"]
    for name, distribution in sense.distributions.items():
        text = str(distribution)
        if isinstance(distribution, Multinomial):
            peak = distribution.mode if distribution.peakedness >= MIN_SET_FEATURE else None
            text = " ".join(
                f"{value.upper() if value == peak else value}={int(p * 1000 + 1e-9) / 1000:g}"
                for value, p in distribution.probabilities.items()
            )
        lines.append(f"   {name} {{{text}}}")
    return "\n".join([*lines, "}"])


def scientific(logarithm: float) -> str:
    """A probability too small for a float, from its logarithm, truncated to three digits."""
    if not math.isfinite(logarithm):
        return "0"
    exponent, fraction = divmod(logarithm / math.log(10), 1)
    return f"{int(10**fraction * 100 + 1e-9) / 100:.2f}e{int(exponent)}"
