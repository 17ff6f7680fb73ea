"""Taking back part of a merge, where some rules use only some of a nonterminal's expansions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from .model import Model

Production = tuple[int, str]  # A left-hand and a right-hand side.
Slot = tuple[Production, int]  # A place in a right-hand side.

LEAST_USES = 10  # Of a slot. With fewer, what it has not been seen with says little.


def splits(model: Model, derivations: Iterable[tuple[Sequence[Production], int]]) -> Iterator[Model]:
    """Each model in which the expansions that fill some slots have become a subclass for those slots.

    A derivation lists its rules children first, and comes with the number of samples that have it.
    """
    fillers: dict[Slot, Counter[Production]] = defaultdict(Counter)
    for derivation, times in derivations:
        stack: list[Production] = []
        for rule in derivation:
            lexical = model.alphabet.items[rule[1][0]][0] < 0
            for place in reversed(range(0 if lexical else len(rule[1]))):
                fillers[rule, place][stack.pop()] += times
            stack.append(rule)
    subclasses = dict.fromkeys(frozenset(each) for each in fillers.values() if each.total() >= LEAST_USES)
    for subclass in subclasses:
        whole = next(iter(subclass))[0]
        if len(subclass) < len(model.rules[whole].counts):
            slots = {slot: each.total() for slot, each in fillers.items() if each.keys() <= subclass}
            yield _split(model, whole, subclass, slots)


def _split(model: Model, whole: int, subclass: frozenset[Production], slots: dict[Slot, int]) -> Model:
    alphabet, counts = model.alphabet, dict[Production, float]()
    part, uses = alphabet.fresh(), 0.0
    for rule, count in model.counts().items():
        body = "".join(
            alphabet.letter(part, alphabet.items[letter][1]) if (rule, place) in slots else letter
            for place, letter in enumerate(rule[1])
        )
        counts[part if rule in subclass else rule[0], body] = count
        uses += count if rule in subclass else 0
    if elsewhere := uses - sum(slots.values()):
        meaningless = alphabet.pattern(next(iter(subclass))[1])[1] is None
        counts[whole, alphabet.letter(part, None if meaningless else ())] = elsewhere
    return Model.of(alphabet, counts).weighted(model.weight)
