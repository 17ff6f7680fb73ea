"""From a grammar to sentences: at random, or to express a meaning."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence

from .rules import MAX_WORDS, START, Features, GrammarError, Rule, nested, unified

TRIES = 1000  # Derivations that may run past MAX_WORDS before sampling gives up.
MOST_EXPANSIONS = 20 * MAX_WORDS

Phrase = tuple[float, tuple[str, ...]]  # A log probability, and the words.


def sample(by_lhs: Mapping[str, Sequence[Rule]], rng: random.Random) -> tuple[list[str], Features]:
    """A sentence and its meaning, drawn with the grammar's probabilities."""
    for _ in range(TRIES):
        words: list[str] = []
        meaning: list[tuple[str, str]] = []
        pending: list[tuple[str, tuple[str, ...]]] = [(START, ())]
        for _ in range(MOST_EXPANSIONS):
            symbol, path = pending.pop()
            (rule,) = rng.choices(by_lhs[symbol], [each.uses for each in by_lhs[symbol]])
            words += [rule.word] if rule.word else []
            meaning += nested(".".join(filter(None, path)), rule.features)
            pending += [(each, (*path, link)) for each, link in zip(rule.rhs, rule.links, strict=True)][::-1]
            if not pending or len(words) > MAX_WORDS:
                break
        if not pending and len(words) <= MAX_WORDS and len(dict(meaning)) == len(meaning):
            return words, frozenset(meaning)
    raise GrammarError(f"This grammar seldom gives a sentence of at most {MAX_WORDS} words.")


def express(rules: Sequence[Rule], log_ps: Sequence[float], meaning: Features) -> tuple[str, ...] | None:
    """The likeliest sentence with just this meaning. Its phrases are built up until none improves."""
    parts = defaultdict[str, set[tuple[str, str]]](set)  # What a phrase may mean, by where it is linked.
    for name, value in meaning:
        path = name.split(".")
        for cut in range(len(path) + 1):
            parts[".".join(path[:cut])].add((".".join(path[cut:]), value))

    def fits(features: Features) -> bool:
        return not features or any(features <= part for part in parts.values())

    best: dict[str, dict[Features, Phrase]] = defaultdict(dict)
    usable = [(rule, log_p) for rule, log_p in zip(rules, log_ps, strict=True) if fits(rule.features)]
    due = usable
    while due:
        improved = set()
        for rule, log_p in due:
            phrases: dict[Features, Phrase] = {rule.features: (log_p, (rule.word,) if rule.word else ())}
            for symbol, link in zip(rule.rhs, rule.links, strict=True):
                longer: dict[Features, Phrase] = {}
                for features, (log_q, words) in phrases.items():
                    for inner, (log_r, more) in best[symbol].items():
                        both = unified(features, nested(link, inner))
                        if both is not None and fits(both):
                            _keep(longer, both, (log_q + log_r, words + more))
                phrases = longer
            improved |= {rule.lhs for each in phrases.items() if _keep(best[rule.lhs], *each)}
        due = [(rule, log_p) for rule, log_p in usable if improved.intersection(rule.rhs)]
    return best[START][meaning][1] if meaning in best[START] else None


def _keep(phrases: dict[Features, Phrase], features: Features, phrase: Phrase) -> bool:
    better = features not in phrases or phrase[0] > phrases[features][0]
    if better:
        phrases[features] = phrase
    return better
