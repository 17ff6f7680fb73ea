"""The state of a run at any instant, worked out from its net and its trace."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from verbarm_xschemas.net import DONE, Net, Transition, failure_in
from verbarm_xschemas.runs import Firing


@dataclass(frozen=True)
class Move:
    """Tokens that go along one arc: into a transition if `count` is negative, and else out of it."""

    time: float
    transition: str
    place: str
    count: int


class Replay:
    """A finished run. Times are seconds since it began; an instant includes all that happened at it."""

    def __init__(self, net: Net, trace: Sequence[Firing]) -> None:
        self.net, self.trace = net, trace
        self.moves: list[Move] = []
        self.end = max((firing.end for firing in trace), default=0.0)
        own = {transition.name: transition for transition in net.transitions}
        firings = [(each, own[each.transition]) for each in trace if each.transition in own]
        for firing, transition in firings:
            self._move(firing.start, transition, transition.takes, -1)
            if firing.outcome != "aborted":
                tokens = transition.gives if firing.outcome == "done" else transition.otherwise
                self._move(firing.end, transition, tokens, 1)
        for firing, transition in sorted(firings, key=lambda pair: pair[0].end):
            if firing.outcome == "aborted" and not self._cut_short(firing, transition):
                marking = self.marking(firing.end)
                arcs = [arc for arc in transition.until if isinstance(arc, str) and marking[arc]]
                self._move(firing.end, transition, dict.fromkeys(arcs[:1], 1), -1)
                self._move(firing.end, transition, transition.gives, 1)

    def marking(self, time: float) -> Counter[str]:
        """The tokens in each place. A running transition holds those it took."""
        return +self._balance(time)

    def running(self, time: float) -> list[str]:
        """The transitions that are running, with those inside calls: "get", "get/reach"."""
        return [firing.transition for firing in self.trace if firing.start <= time < firing.end]

    def _balance(self, time: float) -> Counter[str]:
        tokens = Counter(self.net.marking)
        for move in self.moves:
            if move.time <= time:
                tokens[move.place] += move.count
        return tokens

    def _move(self, time: float, transition: Transition, tokens: Mapping[str, int], sign: int) -> None:
        self.moves += [Move(time, transition.name, place, sign * count) for place, count in tokens.items()]

    def _cut_short(self, firing: Firing, transition: Transition) -> bool:
        """Whether the run's end aborted this, so that it gave nothing. The trace does not say, but at the
        last instant an abort arc shows itself: its tokens were taken, or are what ended the run."""
        if firing.end < self.end:
            return False
        balance = self._balance(self.end)
        ended = any(map(_is_end, +balance))
        needed = any(balance[place] < 0 or (_is_end(place) and not ended) for place in transition.gives)
        return not (transition.until and needed)


def _is_end(place: str) -> bool:
    return place == DONE or failure_in(place) is not None
