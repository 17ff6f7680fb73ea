"""The reachability graph of a plain net.

A marking is packed into one integer, 32 bits a place, so a firing is one addition. The top bit of a field
shows that it has overflowed.
"""

from array import array
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from verbarm_xschemas.plain import PlainNet

MOST_STATES = 500_000  # A few seconds.
MOST_WORK = 50_000_000  # States × (places + transitions), which time and memory both grow with.
FIELD = 32  # bits
MOST_TOKENS = 2 ** (FIELD - 1) - 1
LONGEST_PUMP = 200  # Firings. Growth that takes longer to repeat is left to the limit on states.

# Of the transitions that have their tokens, by number, those that may fire.
Rule = Callable[[list[int]], list[int]]


class Unbounded(ValueError):
    """A net can put any number of tokens in a place."""


class Graph:
    """Every marking that `net` can reach, numbered breadth first from 0, and every firing between them.

    Nothing fires in a marking with a token in one of `ends`. Edge `i` runs from `sources[i]` to `targets[i]`
    by the transition numbered `fired[i]`.
    """

    def __init__(
        self,
        net: PlainNet,
        *,
        rule: Rule = list,
        ends: frozenset[str] = frozenset(),
        limit: int | None = None,
    ) -> None:
        self.net, self.places = net, net.places
        self._shift = {place: FIELD * index for index, place in enumerate(self.places)}
        self._markings = [self._packed(net.marking)]
        self._found_by = [-1]  # The first edge into each state.
        self.sources, self.fired, self.targets = array("i"), array("i"), array("i")
        if limit is None:
            limit = min(MOST_STATES, MOST_WORK // (len(self.places) + len(net.transitions) or 1))
        self._explore(rule, self._packed(dict.fromkeys(ends, MOST_TOKENS)), limit)
        self.tokens = self._unpacked(self._markings)  # One row a state, one column a place.

    def witness(self, state: int) -> tuple[str, ...]:
        """A shortest firing sequence from the first marking to `state`."""
        return tuple(self.net.transitions[self.fired[edge]].name for edge in self._path(state))

    def _explore(self, rule: Rule, ends: int, limit: int) -> None:
        tops = self._packed(dict.fromkeys(self.places, 1)) << FIELD - 1
        changes = [self._packed(each.gives) - self._packed(each.takes) for each in self.net.transitions]
        enabled = self._enabling()
        markings, numbers = self._markings, {self._markings[0]: 0}
        for state, marking in enumerate(markings):  # The list grows as it is read.
            if state.bit_count() == 1:  # Ever more rarely, so that a bounded net pays next to nothing.
                self._refuse_growth(state)
            if marking & tops:
                raise self._overflow()
            if len(markings) > limit:
                raise ValueError(
                    f"The net {self.net.name} has more than {limit:,} states, which is the limit. "
                    "`--limit` raises it."
                )
            if marking & ends:
                continue
            for number in rule(enabled(marking)):
                after = marking + changes[number]
                target = numbers.setdefault(after, len(markings))
                if target == len(markings):
                    markings.append(after)
                    self._found_by.append(len(self.targets))
                self.sources.append(state)
                self.fired.append(number)
                self.targets.append(target)

    def _enabling(self) -> Callable[[int], list[int]]:
        """A function from a marking to the transitions that have their tokens. It reads each arc once."""
        count, size = len(self.net.transitions), len(self.places) * FIELD // 8
        arcs = [
            (number, self._shift[place] // FIELD, weight)
            for number, transition in enumerate(self.net.transitions)
            for place, weight in transition.takes.items()
        ]
        owners, places, weights = np.array(arcs, np.int64).reshape(-1, 3).T.copy()

        def enabled(marking: int) -> list[int]:
            short = np.frombuffer(marking.to_bytes(size, "little"), "<u4")[places] < weights
            numbers: list[int] = (np.bincount(owners[short], minlength=count) == 0).nonzero()[0].tolist()
            return numbers

        return enabled

    def _refuse_growth(self, state: int) -> None:
        """Look on the way to `state` for firings that take nothing away and leave more (Karp and Miller).

        What grows must already have enough tokens for any transition. More then change nothing that a
        rule can see, so the firings can repeat for ever.
        """
        path = self._path(state)[-LONGEST_PUMP:]
        tokens = self._unpacked([self._markings[each] for each in (*(self.sources[e] for e in path), state)])
        enough = dict.fromkeys(self.places, 0)
        for transition in self.net.transitions:
            enough |= {place: max(weight, enough[place]) for place, weight in transition.takes.items()}
        plenty = tokens >= list(enough.values())
        for first, last in np.argwhere(np.triu([(tokens >= row).all(axis=1) for row in tokens], 1)):
            grown = tokens[last] > tokens[first]
            if plenty[first:last, grown].all():
                loop = ", ".join(self.net.transitions[self.fired[edge]].name for edge in path[first:last])
                raise Unbounded(
                    f"The net {self.net.name} is unbounded: repeating [{loop}] "
                    f'fills "{self.places[grown.argmax()]}" without limit.'
                )

    def _path(self, state: int) -> list[int]:
        edges = []
        while state:
            edges.append(self._found_by[state])
            state = self.sources[edges[-1]]
        return edges[::-1]

    def _packed(self, tokens: Mapping[str, int]) -> int:
        if max(tokens.values(), default=0) > MOST_TOKENS:
            raise self._overflow()
        return sum(count << self._shift[place] for place, count in tokens.items())

    def _unpacked(self, markings: list[int]) -> NDArray[np.uint32]:
        width = len(self.places)
        data = b"".join(marking.to_bytes(width * FIELD // 8, "little") for marking in markings)
        return np.frombuffer(data, "<u4").reshape(len(markings), width)

    def _overflow(self) -> ValueError:
        return ValueError(f"The net {self.net.name} passes the limit of {MOST_TOKENS:,} tokens in a place.")
