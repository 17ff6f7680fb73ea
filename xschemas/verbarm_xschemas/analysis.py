"""What a net can and cannot do, found by visiting every marking (Bailey 1997, §3.2.8)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from verbarm_xschemas.net import DONE, Condition, Net, failure_in
from verbarm_xschemas.plain import PlainNet, Step, steps, unfolded
from verbarm_xschemas.reachability import Graph


@dataclass(frozen=True)
class Analysis:
    """A net's reachability graph in figures. A witness is a shortest firing sequence that shows the fault.

    The last four fields are None for a plain net, which has no ends.
    """

    net: str
    states: int
    edges: int
    max_tokens_in_place: int
    max_tokens_per_marking: int
    bounded: bool  # An unbounded net has no finite graph to describe, and raises `Unbounded`.
    deadlock: bool  # In some marking that is not an end, nothing runs and no percepts would enable anything.
    deadlock_witness: tuple[str, ...] | None
    dead_transitions: tuple[str, ...]  # Those that never fire.
    can_finish: bool | None = None  # Every marking leads to an end, with no need of a step that fails.
    trap_witness: tuple[str, ...] | None = None
    can_succeed: bool | None = None  # Some run reaches `done`.
    failures: tuple[str, ...] | None = None  # The reasons that the net itself can give.


def analyze(net: Net, *, limit: int | None = None) -> Analysis:
    """Analyse an x-schema under every sequence of percepts and settings, or a plain net as it stands.

    A net that is unbounded, or has more than `limit` states, raises ValueError.

    >>> from verbarm_xschemas import NetBuilder
    >>> net = NetBuilder("short of a token")
    >>> net.transition("split", "start", to={"ready": 2})
    >>> net.transition("join", {"ready": 3}, to="done")
    >>> analyze(net.build()).deadlock_witness
    ('split',)
    """
    if isinstance(net, PlainNet):
        return _summary(net, Graph(net, limit=limit), ended=False)

    plain, its_steps = unfolded(net), steps(net)
    ends = frozenset(place for place in plain.places if place == DONE or failure_in(place))
    graph = Graph(plain, rule=partial(_possible, its_steps), ends=ends, limit=limit)
    ended = graph.tokens[:, [place in ends for place in graph.places]].sum(axis=1) > 0
    reached = list(compress(graph.places, graph.tokens.max(axis=0)))
    # Anything that runs can time out, so with those steps every loop would seem to have a way out.
    sound = np.array([step.kind != "fails" for step in its_steps], bool)[np.asarray(graph.fired)]
    trap = _witness(graph, ~_leading_to(ended, graph, sound))
    return replace(
        _summary(net, graph, ended),
        can_finish=trap is None,
        trap_witness=trap,
        can_succeed=DONE in reached,
        failures=tuple(sorted(filter(None, map(failure_in, reached)))),
    )


def _possible(its_steps: Sequence[Step], marked: list[int]) -> list[int]:
    """Of the steps that have their tokens, those that some percepts would make `Execution` take next.

    It starts the first transition whose guard holds, and attends to what is running only if there is none.
    So a step is out of the question if its guard cannot hold without an earlier one's holding too.
    """
    possible, earlier = [], list[set[Condition]]()
    for number in sorted(marked, key=lambda number: its_steps[number].kind != "starts"):
        step = its_steps[number]
        guard = set(step.of.when if step.kind == "starts" else ())
        if not any(~condition in guard for condition in guard) and not any(map(guard.issuperset, earlier)):
            possible.append(number)
        if step.kind == "starts":
            earlier.append(guard)
    return possible


def _summary(net: Net, graph: Graph, ended: NDArray[np.bool_] | bool) -> Analysis:
    stuck = np.bincount(graph.sources, minlength=len(graph.tokens)) == 0
    deadlock = _witness(graph, stuck & np.logical_not(ended))
    fired = {graph.net.transitions[number].name for number in set(graph.fired)}
    return Analysis(
        net=net.name,
        states=len(graph.tokens),
        edges=len(graph.fired),
        max_tokens_in_place=int(graph.tokens.max(initial=0)),
        max_tokens_per_marking=int(graph.tokens.sum(axis=1).max()),
        bounded=True,
        deadlock=deadlock is not None,
        deadlock_witness=deadlock,
        dead_transitions=tuple(each.name for each in net.transitions if each.name not in fired),
    )


def _leading_to(goals: NDArray[np.bool_], graph: Graph, usable: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which states reach one of `goals` along the usable edges."""
    ends = np.asarray(graph.targets)[usable], np.asarray(graph.sources)[usable]
    backwards = csr_array((np.ones(usable.sum()), ends), shape=(len(goals), len(goals)))
    return np.isfinite(dijkstra(backwards, indices=np.flatnonzero(goals), min_only=True))


def _witness(graph: Graph, faulty: NDArray[np.bool_]) -> tuple[str, ...] | None:
    return graph.witness(int(faulty.argmax())) if faulty.any() else None
