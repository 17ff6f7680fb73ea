"""Why an f-struct got its label: which sense won in each slot, and which features decided it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .features import COUNT, Array, Features, FStruct, as_text
from .history import scientific
from .labelling import Basis
from .senses import Sense
from .slots import Slot

NO_WORD_FITS = "No word fits."
MIN_SHOWN = 0.1  # Nats. The text leaves out evidence weaker than this.


@dataclass(frozen=True)
class Score:
    """A line of the table in §8.2.3: a sense's P(s) and P(f-struct | s), in natural logarithms."""

    sense: Sense
    log_prior: float
    log_likelihood: float

    @property
    def log_posterior(self) -> float:
        return self.log_prior + self.log_likelihood

    def __str__(self) -> str:
        prior, likelihood, posterior = map(
            scientific, (self.log_prior, self.log_likelihood, self.log_posterior)
        )
        return (
            f"sense = {self.sense.name}, prior = {prior}, likelihood = {likelihood}, posterior = {posterior}"
        )


@dataclass(frozen=True)
class Choice:
    """The sense that won one slot, against the best sense of any other word.

    Attributes:
        probability: Of the winning word within the slot.
        evidence: Each feature's share of the log odds of `sense` against `rival`, largest first.
        prior: The rest of those log odds, which is how common the two are.
        scores: Every sense of the slot by Bayes' rule, likeliest first.
    """

    slot: str
    sense: Sense
    probability: float
    rival: Sense | None
    evidence: Mapping[str, float]
    prior: float
    scores: Sequence[Score]


@dataclass(frozen=True)
class Explanation:
    """The label, or None if no word fits; and the choice in each slot, which is then the nearest one."""

    fstruct: FStruct
    label: str | None
    choices: Sequence[Choice]

    def __str__(self) -> str:
        lines = [f'"{self.label}"' if self.label else f"{NO_WORD_FITS} The nearest:"]
        for choice in self.choices:
            versus = f", against {_name(choice.rival)}" if choice.rival else ""
            lines.append(f"  {choice.slot}: {_name(choice.sense)}, {choice.probability:.0%}{versus}")
            weights = {f"{name}={as_text(self.fstruct[name])}": w for name, w in choice.evidence.items()}
            weights["how common"] = choice.prior
            lines += [f"    {w:+5.1f}  {text}" for text, w in weights.items() if abs(w) >= MIN_SHOWN]
        return "\n".join(lines)


def choice(slot: Slot, word: str, probability: float, basis: Basis, features: Features) -> Choice:
    """Why `word` won the slot."""
    row, weights = basis
    order = np.argsort(-(weights @ row), kind="stable").tolist()
    won = next(i for i in order if slot.senses[i].word == word)
    rival = next((i for i in order if slot.senses[i].word != word), won)
    odds: Array = (weights[won] - weights[rival]) * row
    evidence = {name: float(odds[at].sum()) for name, at in features.columns.items() if row[at].any()}
    scores = [
        Score(sense, float(own[COUNT]), float(own @ row - own[COUNT]))
        for sense, own in zip(slot.senses, slot.weights, strict=True)
    ]
    return Choice(
        slot.name,
        slot.senses[won],
        probability,
        slot.senses[rival] if rival != won else None,
        dict(sorted(evidence.items(), key=lambda item: -item[1])),
        float(odds[COUNT]),
        sorted(scores, key=lambda score: -score.log_posterior),
    )


def _name(sense: Sense) -> str:
    return f"{sense.name if sense.word else '(no word)'} ({sense.count} ex)"
