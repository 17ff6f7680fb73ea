"""A bottom-up Viterbi chart parser, which keeps the few likeliest meanings of each constituent."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from .rules import NO_FEATURES, Features, Rule, nested, unified

K = TypeVar("K")
LONGEST_UNIT_CHAIN = 20  # Rules such as X --> Y applied on top of one another.

Derivation = tuple[float, tuple[int, ...]]  # A log probability, and the numbers of its rules, children first.
Readings = dict[Features, Derivation]
Cell = dict[str, Readings]


class Leaf(NamedTuple):
    """A way to read the words from `start` up to `end` as one symbol."""

    start: int
    end: int
    symbol: str
    features: Features
    derivation: Derivation


class _Node:
    """The rules that begin with the same symbols."""

    __slots__ = ("complete", "following")

    def __init__(self) -> None:
        self.following: dict[str, dict[str, _Node]] = {}  # By the next symbol, and then by its link.
        self.complete: list[tuple[str, Features, float, int]] = []


class Parser:
    """Parses with rules, each given with its log probability and its number."""

    def __init__(self, rules: Iterable[tuple[Rule, float, int]]) -> None:
        self._root = _Node()
        for rule, log_p, number in rules:
            node = self._root
            for symbol, link in zip(rule.rhs, rule.links, strict=True):
                node = node.following.setdefault(symbol, {}).setdefault(link, _Node())
            node.complete.append((rule.lhs, rule.features, log_p, number))

    def parse(self, leaves: Iterable[Leaf], length: int, keep: int = 1) -> Cell:
        """Every symbol that spans all the words, with its `keep` likeliest meanings."""
        cells: dict[tuple[int, int], Cell] = defaultdict(dict)
        for leaf in leaves:
            _offer(cells[leaf.start, leaf.end], leaf.symbol, leaf.features, leaf.derivation)
        begun: list[list[tuple[int, dict[_Node, Readings]]]] = [[] for _ in range(length)]
        for end in range(1, length + 1):
            for start in reversed(range(end)):
                cell, active = cells[start, end], dict[_Node, Readings]()
                for middle, before in begun[start]:
                    if after := cells[middle, end]:
                        _advance(before, after, active)
                _complete(active, cell)
                fresh = cell
                for _ in range(LONGEST_UNIT_CHAIN):
                    if not fresh:
                        break
                    _trim(fresh, keep)
                    started = dict[_Node, Readings]()
                    _advance({self._root: {NO_FEATURES: (0.0, ())}}, fresh, started)
                    for node, readings in started.items():
                        active.setdefault(node, {}).update(readings)
                    fresh = {symbol: cell[symbol] for symbol in _complete(started, cell)}
                _trim(cell, keep)
                if active := {node: readings for node, readings in active.items() if node.following}:
                    _trim(active, keep)
                    begun[start].append((end, active))
        return cells[0, length]


def log_probabilities(rules: Sequence[Rule]) -> list[float]:
    """Each rule's share of the uses of its left-hand side."""
    totals: dict[str, float] = defaultdict(float)
    for rule in rules:
        totals[rule.lhs] += rule.uses
    return [math.log(rule.uses / totals[rule.lhs]) for rule in rules]


def _advance(before: Mapping[_Node, Readings], after: Cell, active: dict[_Node, Readings]) -> None:
    for node, readings in before.items():
        for symbol, found in after.items():
            if symbol not in node.following:
                continue
            for link, following in node.following[symbol].items():
                for inner, (log_q, later) in found.items():
                    inner = nested(link, inner)
                    for features, (log_p, earlier) in readings.items():
                        if (both := unified(features, inner)) is not None:
                            _offer(active, following, both, (log_p + log_q, earlier + later))


def _complete(active: Mapping[_Node, Readings], cell: Cell) -> list[str]:
    """Enter the rules that end here, and return the symbols that gained by it."""
    gained = []
    for node, readings in active.items():
        for lhs, own, log_q, number in node.complete:
            for features, (log_p, rules) in readings.items():
                both = unified(features, own)
                if both is not None and _offer(cell, lhs, both, (log_p + log_q, (*rules, number))):
                    gained.append(lhs)
    return gained


def _offer(table: dict[K, Readings], key: K, features: Features, derivation: Derivation) -> bool:
    readings = table.setdefault(key, {})
    better = features not in readings or derivation[0] > readings[features][0]
    if better:
        readings[features] = derivation
    return better


def _trim(table: dict[K, Readings], keep: int) -> None:
    for readings in table.values():
        if len(readings) > keep:
            for features in sorted(readings, key=readings.__getitem__, reverse=True)[keep:]:
                del readings[features]
