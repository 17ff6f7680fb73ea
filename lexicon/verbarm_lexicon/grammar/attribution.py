"""Feature attribution and feature merging (§2.2): which word gives each value, and under what name."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations, permutations, product, takewhile
from typing import NamedTuple

import numpy as np

from .rules import Features

Path = tuple[str, ...]
Sample = tuple[tuple[str, ...], Mapping[str, str]]
Alignment = dict[str, int]  # A feature's name, and the position of its word.

ROUNDS = 60  # Of expectation maximisation.
EQUATION_COST = 0.5  # Samples' worth of evidence that tying a word to a value costs. It keeps the ties few.
LEAST_RATE = 0.005  # A word that brings a value less often than this is not its source.
MOST_REPEATS = 5  # Of one value's words, among which all orders are tried.


class Token(NamedTuple):
    """A word in one sense, and the feature of the sentence that takes its meaning.

    A value that no word accounts for is a token without a word. A word without meaning has no link.
    """

    word: str
    features: Features
    link: Path | None


def attributed(samples: Sequence[Sample], rule_cost: float) -> list[list[Token]]:
    """Each sample with its values moved from the sentence to the words that give them."""
    rates = _rates(samples)
    choices = [_choices(words, meaning, rates) for words, meaning in samples]
    neighbours = Counter[tuple[str, str]]()
    for options in choices:
        neighbours.update(
            _pairs({name: at for each in options if len(each) == 1 for name, at in each[0].items()})
        )
    alignments = [_likeliest(options, neighbours) for options in choices]
    senses: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for (words, meaning), alignment in zip(samples, alignments, strict=True):
        for name, at in alignment.items():
            senses[_last(name)][words[at], meaning[name]] += 1
    merged = _merged_features(senses, rule_cost)
    return [_tokens(*sample, each, merged) for sample, each in zip(samples, alignments, strict=True)]


def evidence(counts: Sequence[float]) -> float:
    """The log marginal likelihood of multinomial counts, under a uniform Dirichlet prior."""
    kinds = len(counts)
    return (
        sum(math.lgamma(each + 1) for each in counts) + math.lgamma(kinds) - math.lgamma(sum(counts) + kinds)
    )


def common_start(paths: Sequence[Path]) -> Path:
    """The longest path that all of these begin with."""
    return tuple(
        names[0] for names in takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False))
    )


def _last(name: str) -> str:
    return name.rpartition(".")[2]


def _rates(samples: Sequence[Sample]) -> dict[tuple[str, str], float]:
    """How often each word brings each value, if a sentence means the sum of what its words bring."""
    words = {word: at for at, word in enumerate(sorted({"", *(w for each, _ in samples for w in each)}))}
    values = {value: at for at, value in enumerate(sorted({v for _, each in samples for v in each.values()}))}
    said, meant = np.zeros((len(samples), len(words))), np.zeros((len(samples), len(values)))
    for row, (sentence, meaning) in enumerate(samples):
        np.add.at(said[row], [words[word] for word in ("", *sentence)], 1)
        np.add.at(meant[row], [values[value] for value in meaning.values()], 1)
    rates = np.full((len(words), len(values)), 0.1)
    rates[words[""]] *= 3  # What every sentence means is no word's doing, even if some word is in them all.
    for done in range(ROUNDS if values else 0):
        credit = rates * (said.T @ (meant / (said @ rates)))
        cost = EQUATION_COST if done > ROUNDS // 3 else 0
        rates = np.maximum(credit - cost, 1e-3 * credit + 1e-12) / said.sum(axis=0)[:, None]
    return {(word, value): float(rates[i, j]) for word, i in words.items() for value, j in values.items()}


def _choices(
    words: Sequence[str], meaning: Mapping[str, str], rates: Mapping[tuple[str, str], float]
) -> list[list[Alignment]]:
    """For each value, the ways to share its words among the features that have it."""
    choices = []
    for value in sorted(set(meaning.values())):
        names = sorted(name for name in meaning if meaning[name] == value)
        least = max(LEAST_RATE, rates["", value])
        ranked = sorted(range(len(words)), key=lambda at: -rates[words[at], value])
        ranked = [at for at in ranked if rates[words[at], value] >= least]
        sources = {words[at] for at in ranked[: len(names)]}
        places = [at for at in ranked if words[at] in sources][:MOST_REPEATS]
        if len(places) >= len(names):
            choices.append([dict(zip(names, each, strict=True)) for each in permutations(places, len(names))])
        elif places:
            orders = permutations(names[:MOST_REPEATS], len(places))
            choices.append([dict(zip(each, places, strict=True)) for each in orders])
    return choices


def _pairs(alignment: Alignment) -> list[tuple[str, str]]:
    """Which feature is spoken before which."""
    return [(a, b) for a, b in permutations(alignment, 2) if alignment[a] < alignment[b]]


def _likeliest(choices: Sequence[Sequence[Alignment]], before: Counter[tuple[str, str]]) -> Alignment:
    """The alignment whose order agrees best with the clear cases, and then keeps roles together."""

    def score(alignment: Alignment) -> tuple[float, int]:
        pairs = _pairs(alignment)
        order = sum(math.log((before[a, b] + 1) / (before[a, b] + before[b, a] + 2)) for a, b in pairs)
        spread = sum(alignment[b] - alignment[a] for a, b in pairs if a.split(".")[:-1] == b.split(".")[:-1])
        return round(order, 6), -spread

    def whole(parts: Sequence[Alignment]) -> Alignment:
        return {name: at for part in parts for name, at in part.items()}

    chosen = [options[0] for options in choices]
    for _, (at, options) in product(range(2), enumerate(choices)):
        if len(options) > 1:
            chosen[at] = max(options, key=lambda each: score(whole([*chosen[:at], each, *chosen[at + 1 :]])))
    return whole(chosen)


def _merged_features(senses: Mapping[str, Counter[tuple[str, str]]], rule_cost: float) -> set[str]:
    """The features that merge with another, as `tr` and `lm` do, since the same words serve both."""

    def score(counts: Counter[tuple[str, str]]) -> float:
        return evidence(list(counts.values())) - rule_cost * len(counts)

    pairs = combinations(sorted(senses), 2)
    alike = (
        (a, b)
        for a, b in pairs
        if senses[a].keys() & senses[b].keys()
        and score(senses[a] + senses[b]) > score(senses[a]) + score(senses[b])
    )
    return {name for pair in alike for name in pair}


def _tokens(
    words: Sequence[str], meaning: Mapping[str, str], alignment: Alignment, merged: set[str]
) -> list[Token]:
    """A word keeps the last part of its feature's name. A merged feature has no name of its own."""
    tokens = []
    for at, word in enumerate(words):
        paths = {name: tuple(name.split(".")) for name in alignment if alignment[name] == at}
        roles = [path if path[-1] in merged else path[:-1] for path in paths.values()]
        link = common_start(roles) if roles else None
        features = frozenset(
            (".".join(path[len(link or ()) :]), meaning[name]) for name, path in paths.items()
        )
        tokens.append(Token(word, features, link))
    rest = frozenset((name, value) for name, value in meaning.items() if name not in alignment)
    return [*tokens, Token("", rest, ())] if rest else tokens
