"""The working grammar: its posterior probability, and the operators that change it (§2.1).

A right-hand side is a string with one character for each symbol and link, so that an operator is a few
calls of `str.replace`. A model is never changed in place, and shares what it can with its parent.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from .attribution import Path, common_start, evidence

ROOT = 0  # The start symbol. Other nonterminals are positive, and words are negative.
BREAK = "\0"

Link = Path | None  # None for a symbol without meaning.
Pattern = tuple[tuple[int, Link], ...]  # Symbols, with links relative to the feature that holds them all.


class Alphabet:
    """The characters of one run of the learner, and the price of each in the description length."""

    def __init__(self, symbol_cost: float) -> None:
        self.symbol_cost = symbol_cost  # nats
        self.items: dict[str, tuple[int, Link]] = {}
        self.letters: dict[int, dict[Link, str]] = defaultdict(dict)
        self.silent: set[int] = set()  # Symbols that stand for a rule's own values, and never merge or chunk.
        self._patterns: dict[str, tuple[Pattern, Link]] = {}
        self._chunks: dict[tuple[Pattern, int], int] = {}
        self._last = ROOT

    def letter(self, symbol: int, link: Link) -> str:
        """The character for a symbol with this link."""
        if link not in self.letters[symbol]:
            self.letters[symbol][link] = letter = chr(len(self.items) + 1)
            self.items[letter] = symbol, link
        return self.letters[symbol][link]

    def fresh(self) -> int:
        """A new nonterminal."""
        self._last += 1
        return self._last

    def name_for(self, pattern: Pattern, taken: Mapping[int, object]) -> int:
        """A nonterminal for a chunk. The same one is offered again, so that trials use up no characters."""
        turn = 0
        while self._chunks.get((pattern, turn)) in taken:
            turn += 1
        if (pattern, turn) not in self._chunks:
            self._chunks[pattern, turn] = self.fresh()
        return self._chunks[pattern, turn]

    def pattern(self, text: str) -> tuple[Pattern, Link]:
        """What a run of characters has in common with the same phrase in other roles, and its role here."""
        if text not in self._patterns:
            items = [self.items[letter] for letter in text]
            links = [link for _, link in items if link is not None]
            role = common_start(links) if links else None
            inner = tuple((symbol, link and link[len(role or ()) :]) for symbol, link in items)
            self._patterns[text] = inner, role
        return self._patterns[text]

    def spelled(self, items: Iterable[tuple[int, Link]], role: Link = ()) -> str:
        """The characters for these symbols inside a role."""
        return "".join(
            self.letter(each, None if link is None else (role or ()) + link) for each, link in items
        )

    def within(self, body: str, role: Link) -> str:
        """A right-hand side as it is inside a role."""
        return self.spelled(map(self.items.__getitem__, body), role) if role else body

    def occurrences(self, pattern: Pattern) -> dict[str, Link]:
        """Every spelling of the pattern that a rule could hold, with its role."""
        anchor = next(((symbol, link) for symbol, link in pattern if link is not None), None)
        if anchor is None:
            return {self.spelled(pattern): None}
        symbol, tail = anchor
        links = [link for link in self.letters[symbol] if link is not None]
        roles = [link[: len(link) - len(tail)] for link in links if link[len(link) - len(tail) :] == tail]
        return {
            self.spelled(pattern, role): role
            for role in roles
            if all(link is None or role + link in self.letters[each] for each, link in pattern)
        }


class Productions(NamedTuple):
    """One nonterminal's right-hand sides, each ended by BREAK, with their counts and the counts' evidence."""

    text: str
    counts: tuple[float, ...]
    evidence: float

    @classmethod
    def of(cls, counted: Iterable[tuple[str, float]]) -> "Productions":
        """Right-hand sides that are the same coalesce."""
        pooled: dict[str, float] = {}
        for body, count in counted:
            pooled[body] = pooled.get(body, 0) + count
        counts = tuple(pooled.values())
        return cls(BREAK.join([*pooled, ""]), counts, evidence(counts) if counts else -math.inf)

    def counted(self) -> list[tuple[str, float]]:
        """Each right-hand side with its count."""
        return list(zip(self.text.split(BREAK), self.counts, strict=False))


class Model:
    """A grammar with the number of times that the samples use each rule."""

    def __init__(self, alphabet: Alphabet, rules: dict[int, Productions], weight: float = 1.0) -> None:
        self.alphabet, self.rules, self.weight = alphabet, rules, weight
        cost = weight * alphabet.symbol_cost
        # The log posterior, up to a constant: the evidence less the description length.
        self.score = sum(each.evidence - cost * len(each.text) for each in rules.values())

    @classmethod
    def of(cls, alphabet: Alphabet, counts: Mapping[tuple[int, str], float]) -> "Model":
        """From the count of each left-hand and right-hand side."""
        grouped = defaultdict(list)
        for (lhs, body), count in counts.items():
            grouped[lhs].append((body, count))
        return cls(alphabet, {lhs: Productions.of(each) for lhs, each in grouped.items()})

    def counts(self) -> dict[tuple[int, str], float]:
        """The reverse of `of`."""
        return {(lhs, body): count for lhs, each in self.rules.items() for body, count in each.counted()}

    def weighted(self, weight: float) -> "Model":
        """The same rules, with the description length counted this many times."""
        return Model(self.alphabet, self.rules, weight)

    def merged(self, first: int, second: int) -> "Model":
        """Paradigmatic merging: two nonterminals become one."""
        kept, gone = sorted((first, second))
        letters = self.alphabet.letters
        rules = self._replaced({old: self.alphabet.letter(kept, link) for link, old in letters[gone].items()})
        loops = (letters[kept].get(()), letters[kept].get(None))
        pooled = rules[kept].counted() + rules.pop(gone).counted()
        rules[kept] = Productions.of(each for each in pooled if each[0] not in loops)
        return Model(self.alphabet, rules, self.weight)

    def chunked(self, pattern: Pattern) -> "tuple[Model, int] | None":
        """Syntagmatic merging: a run of symbols becomes a new nonterminal. None if no rule has the run."""
        alphabet = self.alphabet
        symbol = alphabet.name_for(pattern, self.rules)
        changes = {old: alphabet.letter(symbol, role) for old, role in alphabet.occurrences(pattern).items()}
        rules, uses = self._replaced(changes), 0.0
        for lhs, each in rules.items():
            if each is not self.rules[lhs]:
                for letter in (letter for letter in changes.values() if letter in each.text):
                    uses += sum(
                        count * body.count(letter) for body, count in each.counted() if letter in body
                    )
        rules[symbol] = Productions.of([(alphabet.spelled(pattern), uses)])
        return (Model(alphabet, rules, self.weight), symbol) if uses else None

    def unchunked(self, symbol: int) -> "Model | None":
        """Undo a chunk that has one rule, or that one rule uses. None if the symbol is no such chunk."""
        alphabet, own = self.alphabet, self.rules[symbol]
        letters = {letter: link for link, letter in alphabet.letters[symbol].items()}
        if symbol == ROOT or any(letter in own.text for letter in letters):
            return None
        if any(alphabet.items[body[0]][0] < 0 for body, _ in own.counted()):
            return None
        if len(own.counts) == 1:
            rules = self._replaced(
                {old: alphabet.within(own.text[:-1], link) for old, link in letters.items()}
            )
        else:
            uses = Counter(
                {(lhs, old): each.text.count(old) for lhs, each in self.rules.items() for old in letters}
            )
            if uses.total() != 1:
                return None
            lhs, old = uses.most_common(1)[0][0]
            counted = self.rules[lhs].counted()
            (host,) = (body for body, _ in counted if old in body)
            spread = [
                (host.replace(old, alphabet.within(body, letters[old])), n) for body, n in own.counted()
            ]
            rules = self.rules | {lhs: Productions.of([each for each in counted if each[0] != host] + spread)}
        del rules[symbol]
        return Model(alphabet, rules, self.weight)

    def _replaced(self, changes: Mapping[str, str]) -> dict[int, Productions]:
        rules = dict(self.rules)
        for lhs, each in self.rules.items():
            text = each.text
            for old in changes:
                if old in text:
                    text = text.replace(old, changes[old])
            if text is not each.text:
                bodies = text.split(BREAK)
                if len(set(bodies)) == len(bodies):
                    rules[lhs] = Productions(text, each.counts, each.evidence)
                else:
                    rules[lhs] = Productions.of(zip(bodies, each.counts, strict=False))
        return rules
