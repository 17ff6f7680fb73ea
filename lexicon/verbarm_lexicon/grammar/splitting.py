"""Taking back part of a merge, where some rules use only some of a nonterminal's expansions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from .attribution import evidence
from .model import ROOT, Model

Production = tuple[int, str]  # A left-hand and a right-hand side.
Slot = tuple[Production, int]  # A place in a right-hand side.
Fillers = dict[Slot, Counter[Production]]  # How often each rule expands the symbol in each slot.

LEAST_USES = 10  # Of a slot. With fewer, what it has not been seen with says little.


def split(model: Model, derivations: Iterable[tuple[Sequence[Production], int]]) -> Model:
    """While it pays, make the expansions that fill some slots a subclass for those slots.

    The derivations give the model's counts. Each lists its rules children first, and has a count.
    """
    fillers: Fillers = defaultdict(Counter)
    for derivation, times in derivations:
        stack: list[Production] = []
        for rule in derivation:
            lexical = model.alphabet.items[rule[1][0]][0] < 0
            for place in reversed(range(0 if lexical else len(rule[1]))):
                fillers[rule, place][stack.pop()] += times
            stack.append(rule)
    while True:
        counts = model.counts()
        subclasses = dict.fromkeys(frozenset(each) for each in fillers.values() if each.total() >= LEAST_USES)
        gains = {subclass: _gain(model, counts, fillers, subclass) for subclass in subclasses}
        best = max(gains, key=gains.__getitem__, default=None)
        if best is None or gains[best] <= 0:
            return model
        model, fillers = _with_subclass(model, fillers, best)


def _gain(
    model: Model, counts: Mapping[Production, float], fillers: Fillers, subclass: frozenset[Production]
) -> float:
    """In the log posterior. The whole gains a rule of two symbols, which leads to the subclass."""
    whole = next(iter(subclass))[0]
    rest = [count for body, count in model.rules[whole].counted() if (whole, body) not in subclass]
    if not rest or whole == ROOT:  # A whole sentence fills no slot, so the slots do not show all of its uses.
        return 0.0
    own = [counts[rule] for rule in subclass]
    elsewhere = sum(own) - sum(each.total() for each in fillers.values() if each.keys() <= subclass)
    after = evidence(own) + evidence([*rest, elsewhere] if elsewhere else rest)
    return after - model.rules[whole].evidence - 2 * model.weight * model.alphabet.symbol_cost


def _with_subclass(model: Model, fillers: Fillers, subclass: frozenset[Production]) -> tuple[Model, Fillers]:
    alphabet, part = model.alphabet, model.alphabet.fresh()
    slots = {slot for slot, each in fillers.items() if each.keys() <= subclass}
    whole, body = next(iter(subclass))
    bridge = whole, alphabet.letter(part, None if alphabet.pattern(body)[1] is None else ())

    def renamed(rule: Production) -> Production:
        letters = (
            alphabet.letter(part, alphabet.items[letter][1]) if (rule, place) in slots else letter
            for place, letter in enumerate(rule[1])
        )
        return part if rule in subclass else rule[0], "".join(letters)

    names = {rule: renamed(rule) for rule in model.counts()}
    counts = {names[rule]: count for rule, count in model.counts().items()}
    after: Fillers = defaultdict(Counter)
    for (rule, place), each in fillers.items():
        for filler, times in each.items():
            bridged = filler in subclass and (rule, place) not in slots
            after[names[rule], place][bridge if bridged else names[filler]] += times
            if bridged:
                after[bridge, 0][names[filler]] += times
    taken = sum(fillers[slot].total() for slot in slots)
    if elsewhere := sum(counts[names[rule]] for rule in subclass) - taken:
        counts[bridge] = elsewhere
    return Model.of(alphabet, counts).weighted(model.weight), after
