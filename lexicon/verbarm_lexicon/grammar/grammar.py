"""A stochastic context-free grammar whose rules carry meaning."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

from . import generating, storage
from .parsing import Leaf, Parser, log_probabilities
from .rules import START, GrammarError, Rule, Sentence, joined, words_of

SKIP_COST = 12.0  # nats for each word passed over. More than a rare rule costs, so it is a last resort.
SPARE_READINGS = 2  # Kept for each constituent beyond those asked for, in case the likeliest cannot combine.


class Parse(NamedTuple):
    """One reading of a sentence."""

    meaning: dict[str, str]
    log_probability: float  # Of its likeliest derivation.
    tree: str  # In brackets: "(S (A1 a) (A2 b))".
    skipped: tuple[str, ...]
    skipped_at: tuple[int, ...]  # Their positions.
    sources: dict[str, int]  # The position of the word that gave each feature, if one did.


class Grammar:
    """Rules with probabilities. `learn_grammar` makes one.

    >>> ab = Grammar([Rule("S", ("A", "B"), ("", "")), Rule("A", word="a"), Rule("B", word="b")])
    >>> ab.parse("a b").tree
    '(S (A a) (B b))'
    """

    def __init__(self, rules: Iterable[Rule], metadata: Mapping[str, Any] | None = None) -> None:
        self.rules = tuple(rules)
        self.metadata = dict(metadata or {})
        self._by_lhs: dict[str, list[Rule]] = defaultdict(list)
        self._by_word: dict[str, list[int]] = defaultdict(list)
        for number, rule in enumerate(self.rules):
            if bool(rule.word) == bool(rule.rhs) or len(rule.rhs) != len(rule.links):
                raise GrammarError(
                    f"A rule for {rule.lhs} needs a word, or else symbols with a link for each."
                )
            if not 0 < rule.uses < float("inf"):
                raise GrammarError(f"A rule's uses are a positive number, not {rule.uses}.")
            self._by_lhs[rule.lhs].append(rule)
            if rule.word:
                self._by_word[rule.word].append(number)
        if missing := {START, *(symbol for rule in self.rules for symbol in rule.rhs)} - self._by_lhs.keys():
            raise GrammarError(f"No rule expands {', '.join(sorted(missing))}.")
        self._log_ps = log_probabilities(self.rules)

    def __repr__(self) -> str:
        return f"<Grammar of {len(self.rules)} rules and {len(self.words)} words>"

    def __str__(self) -> str:
        return "\n".join(f"{rule}  ({rule.uses:g})" for rule in self.rules)

    @cached_property
    def words(self) -> frozenset[str]:
        """Its vocabulary."""
        return frozenset(self._by_word)

    def senses(self, word: str) -> list[dict[str, str]]:
        """What a word can mean, commonest first. An empty meaning is a use that only marks structure."""
        rules = sorted((self.rules[number] for number in self._by_word.get(word, ())), key=lambda r: -r.uses)
        return [dict(sorted(rule.features)) for rule in rules]

    def parse(self, sentence: Sentence, *, skip: bool | Collection[str] = False) -> Parse | None:
        """The likeliest reading, or None.

        `skip` lists words that may be passed over. True allows any that is unknown or can be meaningless.
        """
        return next(iter(self.parses(sentence, top=1, skip=skip)), None)

    def parses(
        self, sentence: Sentence, *, top: int = 5, skip: bool | Collection[str] = False
    ) -> list[Parse]:
        """Up to `top` readings with different meanings, likeliest first."""
        words = words_of(sentence)
        cell = self._parser.parse(self._leaves(words, skip), len(words), top + SPARE_READINGS)
        ranked = sorted(cell.get(START, {}).items(), key=lambda each: each[1], reverse=True)[:top]
        return [
            Parse(
                dict(sorted(features)),
                log_p,
                self._tree(numbers),
                tuple(words[~number] for number in numbers if number < 0),
                tuple(~number for number in numbers if number < 0),
                self._sources(numbers, len(words)),
            )
            for features, (log_p, numbers) in ranked
        ]

    def sample(self, count: int, *, seed: int = 0) -> list[tuple[str, dict[str, str]]]:
        """Random sentences, each with its meaning."""
        rng = random.Random(seed)
        drawn = (generating.sample(self._by_lhs, rng) for _ in range(count))
        return [(" ".join(words), dict(sorted(features))) for words, features in drawn]

    def express(self, meaning: Mapping[str, str]) -> str | None:
        """The likeliest sentence that means just this, or None."""
        words = generating.express(self.rules, self._log_ps, frozenset(meaning.items()))
        return (words and " ".join(words)) or None

    def with_words(self, words: Iterable[tuple[str, str, Mapping[str, str]]]) -> Self:
        """A copy with more words. Each comes with a known word that it can stand for, and its values."""
        added = []
        for word, like, values in words:
            if like not in self.words:
                raise GrammarError(f'"{word}" cannot be used like "{like}", which the grammar does not know.')
            for rule in (self.rules[number] for number in self._by_word[like]):
                if values.keys() <= dict(rule.features).keys():
                    features = frozenset({**dict(rule.features), **values}.items())
                    added.append(rule._replace(word=word, features=features))
        return type(self)([*self.rules, *added], self.metadata) if added else self

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as JSON, atomically."""
        storage.FORMAT.write(
            Path(path), {"metadata": self.metadata}, {"rules": map(storage.record_of, self.rules)}
        )

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a file that `save` wrote."""
        return storage.FORMAT.read(
            Path(path), lambda document: cls(map(storage.rule_of, document["rules"]), document["metadata"])
        )

    @cached_property
    def _parser(self) -> Parser:
        return Parser(
            (rule, self._log_ps[number], number) for number, rule in enumerate(self.rules) if rule.rhs
        )

    def _leaves(self, words: tuple[str, ...], skip: bool | Collection[str]) -> Iterator[Leaf]:
        """Each word's senses. A leaf takes in the words skipped before it, and the last one those after it.

        In a derivation, the skipped word at position i has the number ~i.
        """
        if isinstance(skip, bool):
            skip = [word for word in words if skip and (word not in self.words or {} in self.senses(word))]
        idle = [word in skip for word in words]
        for at, word in enumerate(words):
            starts = [start for start in range(at + 1) if all(idle[start:at])]
            ends = {at + 1, len(words)} if all(idle[at + 1 :]) else {at + 1}
            for start, end in ((start, end) for start in starts for end in ends):
                skipped = tuple(~each for each in range(start, end) if each != at)
                for number in self._by_word.get(word, ()):
                    rule, log_p = self.rules[number], self._log_ps[number] - SKIP_COST * len(skipped)
                    yield Leaf(start, end, rule.lhs, rule.features, (log_p, (*skipped, number)))

    def _tree(self, numbers: Iterable[int]) -> str:
        stack: list[str] = []
        for rule in (self.rules[number] for number in numbers if number >= 0):
            first = len(stack) - len(rule.rhs)
            stack[first:] = [f"({rule.lhs} {' '.join(stack[first:]) or rule.word})"]
        return stack[0]

    def _sources(self, numbers: tuple[int, ...], length: int) -> dict[str, int]:
        positions = (at for at in range(length) if ~at not in numbers)
        stack: list[dict[str, int]] = []
        for rule in (self.rules[number] for number in numbers if number >= 0):
            first = len(stack) - len(rule.rhs)
            children = zip(rule.links, stack[first:], strict=True)
            found = {joined(link, name): at for link, child in children for name, at in child.items()}
            stack[first:] = [dict.fromkeys(dict(rule.features), next(positions)) if rule.word else found]
        return stack[0]
