"""The search for a grammar of high posterior probability: best first, and then a beam with look-ahead."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from .model import Link, Model, Pattern

LONGEST_CHUNK = 4  # symbols
MOST_ALIKE = 12  # Phrases in one context that are paired with each other.
MERGES_TRIED = 40  # In each step, of those that promise to make most rules coalesce.
MOST_MERGES = 400  # Tried in one step, before a plain chunk is.
CHUNKS_TRIED = 10
LEAST_GAIN = 1e-6  # nats


class Step(NamedTuple):
    """Make one nonterminal of two phrases, chunking each first if need be; or just chunk one phrase."""

    first: Pattern
    second: Pattern = ()


def improved(model: Model, beam: int, lookahead: int, chunks_first: bool = False) -> Model:
    """The best model found. The search ends when `lookahead` steps of a beam this wide find no better one."""
    while True:
        model = _climbed(model, chunks_first)
        frontier, seen = [model], {round(model.score, 6)}
        for _ in range(lookahead):
            following = {round(each.score, 6): each for parent in frontier for each in _successors(parent)}
            scores = sorted(following.keys() - seen, reverse=True)[:beam]
            frontier = [following[score] for score in scores]
            seen.update(scores)
            if frontier and frontier[0].score > model.score + LEAST_GAIN:
                model = frontier[0]
                break
        else:
            return model


def _climbed(model: Model, chunks_first: bool) -> Model:
    """Take steps that pay at once. A chunk without a merge is a last resort, since it hides contexts."""
    failed: dict[Step, int] = {}  # What each step promised when it did not pay.
    while True:
        merges, chunks = _steps(model)
        fresh = [step for step, saving in merges.most_common() if saving > 1.5 * failed.get(step, 0)]
        groups = [
            fresh[at : at + MERGES_TRIED] for at in range(0, min(len(fresh), MOST_MERGES), MERGES_TRIED)
        ]
        for steps in (chunks, *groups) if chunks_first else (*groups, chunks):
            results = {step: _taken(model, step, paying=True) for step in steps}
            gains = {step: after.score - model.score for step, after in results.items() if after}
            paying = sorted(
                (step for step in gains if gains[step] > LEAST_GAIN), key=lambda step: -gains[step]
            )
            failed |= {step: merges[step] for step in steps if step not in paying}
            for step in paying[: 1 if steps is chunks else None]:
                # Later steps stand only if they still gain half as much as the first.
                after = _taken(model, step, paying=True)
                if after and after.score - model.score > gains[paying[0]] / 2:
                    model = after
            if paying:
                break
        else:
            return model
        model = _tidied(model)


def _tidied(model: Model) -> Model:
    for symbol in list(model.rules):
        after = model.unchunked(symbol)
        if after and after.score > model.score:
            model = after
    return model


def _successors(model: Model) -> Iterator[Model]:
    merges, chunks = _steps(model)
    likeliest = [step for step, _ in merges.most_common(MERGES_TRIED)]
    yield from filter(None, (_taken(model, step) for step in (*likeliest, *chunks)))
    yield from filter(None, map(model.unchunked, model.rules))


def _taken(model: Model, step: Step, *, paying: bool = False) -> Model | None:
    """The model after a step, or None. If it must be `paying`, a good chunk cannot carry a bad merge."""
    symbols = []
    for pattern in sorted(filter(None, step), key=len, reverse=True):
        if len(pattern) == 1:
            symbols.append(pattern[0][0])
        elif chunked := model.chunked(pattern):
            model, symbol = chunked
            symbols.append(symbol)
        else:
            return None
    if len(symbols) == 1:
        return model
    if not all(symbol in model.rules for symbol in symbols):
        return None
    after = model.merged(*symbols)
    return None if paying and after.score <= model.score else after


def _steps(model: Model) -> tuple[Counter[Step], list[Step]]:
    """The merges and chunks worth scoring, by a count of the symbols that each would save."""
    alphabet = model.alphabet
    contexts: dict[tuple[int, str, str, Link], list[Pattern]] = defaultdict(list)
    owners: dict[Pattern, list[Pattern]] = defaultdict(list)  # The nonterminals that expand to a phrase.
    runs = Counter[Pattern]()
    for lhs, productions in model.rules.items():
        for body, _ in productions.counted():
            last = alphabet.items[body[-1]][0]
            if last < 0:
                continue
            length = len(body) - (last in alphabet.silent)
            whole, role = alphabet.pattern(body)
            if length == len(body) and not role:
                owners[whole].append(((lhs, role),))
            for start in range(length):
                for end in range(start + 1, min(start + LONGEST_CHUNK, length) + 1):
                    pattern, role = alphabet.pattern(body[start:end])
                    runs[pattern] += 1
                    if end - start < len(body):
                        contexts[lhs, body[:start], body[end:], role].append(pattern)
    savings = Counter[Step]()
    for (_, left, right, _), patterns in contexts.items():
        if len(patterns) > 1:
            for first, second in combinations(sorted(patterns, key=len)[:MOST_ALIKE], 2):
                if len(first) == 1 or (first[0] != second[0] and first[-1] != second[-1]):
                    savings[_step(first, second)] += len(left) + len(right) + 1
    for phrase, symbols in owners.items():
        for first, second in combinations(symbols[:MOST_ALIKE], 2):
            savings[_step(first, second)] += len(phrase) + 1
        if runs[phrase] > 1 or len(phrase) == 1:
            for symbol in symbols:
                savings[_step(symbol, phrase)] += len(phrase) * runs[phrase]
    chunks = Counter(
        {Step(run): (len(run) - 1) * (n - 1) for run, n in runs.items() if n > 1 and len(run) > 1}
    )
    merges = Counter({step: saving for step, saving in savings.items() if step.first != step.second})
    return merges, [step for step, _ in chunks.most_common(CHUNKS_TRIED)]


def _step(first: Pattern, second: Pattern) -> Step:
    """The same step, whichever phrase comes first."""
    return (
        Step(first, second)
        if [each for each, _ in first] < [each for each, _ in second]
        else Step(second, first)
    )
