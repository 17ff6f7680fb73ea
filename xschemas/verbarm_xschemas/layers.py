"""Layered placement of a graph whose edges all point down (Gansner, Koutsofios, North and Vo 1993).

Nodes are numbered from 0. Lengths are points.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, pairwise, product
from random import Random

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import dok_array

Edge = tuple[int, int]
_Neighbours = Mapping[int, list[int]]

STARTS = 30  # Orders to start from. One alone often ends with a loop tangled in the main line.
SWEEPS = 4  # Down and up from each start. The library's nets stop improving by then.
CENTRING = 0.3  # Cost of the widest edge of a fan. Being small, it only breaks ties between the pulls.


def rows_of(odd: Sequence[bool], edges: Sequence[Edge]) -> list[int]:
    """Each node's row, so that edges are as short as can be. Every edge joins an odd and an even row."""
    cost = np.full(len(odd), 0.5 / len(odd))  # Too little to stretch an edge; it lifts loose parts.
    for upper, lower in edges:
        cost[upper] -= 1
        cost[lower] += 1
    pairs = _minimise(cost.tolist(), [({lower: 1, upper: -1}, odd[upper]) for upper, lower in edges])
    return [2 * round(pair) + is_odd for pair, is_odd in zip(pairs, odd, strict=True)]


def untangled(rows: Sequence[Sequence[int]], edges: Sequence[Edge]) -> list[list[int]]:
    """The rows, each reordered so that few edges cross. Every edge joins neighbouring rows."""
    above, below = defaultdict(list), defaultdict(list)
    for upper, lower in edges:
        above[lower].append(upper)
        below[upper].append(lower)

    shuffler = Random(0)
    order = [list(row) for row in rows]
    best, fewest = order, float("inf")
    for _ in range(STARTS):
        for _ in range(SWEEPS):
            for sweep, neighbours in ((order, above), (order[::-1], below)):
                for fixed, row in pairwise(sweep):
                    _sort_by_neighbours(row, fixed, neighbours)
            _swap_pairs(order, above, below)
            column = _columns(order)
            count = sum(_crossings(*pair, below, column) for row in order for pair in combinations(row, 2))
            if count < fewest:
                best, fewest = [list(row) for row in order], count
        if fewest == 0:
            break
        for row in order:
            shuffler.shuffle(row)
    return [_twins_in_order(row, above, below) for row in best]


def positions(
    rows: Sequence[Sequence[int]], reach: Sequence[tuple[float, float]], pulls: Mapping[Edge, float]
) -> list[float]:
    """Each node's x, so that the edges that pull hardest are upright.

    `reach` is the room that each node needs to its left and right.
    """
    nodes = len(reach)
    ends = Counter(end for edge in pulls for end in enumerate(edge))
    fans = {end: index for index, end in enumerate((end for end in ends if ends[end] > 1), start=nodes)}
    # The unknowns: each node's x, the width of the widest edge of each fan, and the width of each edge.
    cost = [0.0] * nodes + [CENTRING] * len(fans) + list(pulls.values())
    limits = [({b: 1, a: -1}, reach[a][1] + reach[b][0]) for row in rows for a, b in pairwise(row)]
    for width, (a, b) in enumerate(pulls, start=nodes + len(fans)):
        limits += [({width: 1, a: sign, b: -sign}, 0) for sign in (1, -1)]
        limits += [({fans[end]: 1, width: -1}, 0) for end in enumerate((a, b)) if end in fans]
    return _minimise(cost, limits)[:nodes]


def _minimise(cost: Sequence[float], at_least: Sequence[tuple[Mapping[int, int], float]]) -> list[float]:
    """The cheapest non-negative unknowns for which each weighted sum reaches its limit."""
    matrix = dok_array((len(at_least), len(cost)))
    for row, (terms, _) in enumerate(at_least):
        for unknown, factor in terms.items():
            matrix[row, unknown] = -factor
    limits = [-limit for _, limit in at_least]
    solution = linprog(cost, matrix, limits, method="highs-ds").x  # type: ignore[call-overload]
    assert solution is not None
    return [float(value) for value in solution]


def _columns(rows: Iterable[Sequence[int]]) -> dict[int, int]:
    return {node: column for row in rows for column, node in enumerate(row)}


def _crossings(left: int, right: int, neighbours: _Neighbours, column: Mapping[int, int]) -> int:
    return sum(column[a] > column[b] for a, b in product(neighbours[left], neighbours[right]))


def _sort_by_neighbours(row: list[int], fixed: Sequence[int], neighbours: _Neighbours) -> None:
    """Sort by the mean column of a node's neighbours in `fixed`. A node that has none stays put."""
    column = _columns([fixed])
    linked = [node for node in row if neighbours[node]]
    linked.sort(key=lambda node: sum(column[each] for each in neighbours[node]) / len(neighbours[node]))
    row[:] = [linked.pop(0) if neighbours[node] else node for node in row]


def _twins_in_order(row: Sequence[int], above: _Neighbours, below: _Neighbours) -> list[int]:
    """Nodes with the same neighbours can trade places freely, so put them back in the order of numbering."""
    twins = defaultdict(list)
    for node in sorted(row):
        twins[*above[node], *below[node]].append(node)
    return [twins[*above[node], *below[node]].pop(0) for node in row]


def _swap_pairs(rows: Sequence[list[int]], above: _Neighbours, below: _Neighbours) -> None:
    """Swap nodes that stand side by side for as long as that undoes crossings."""
    column = _columns(rows)

    def crossings(left: int, right: int) -> int:
        return _crossings(left, right, above, column) + _crossings(left, right, below, column)

    swapped = True
    while swapped:
        swapped = False
        for row in rows:
            for index in range(len(row) - 1):
                left, right = row[index : index + 2]
                if crossings(right, left) < crossings(left, right):
                    row[index : index + 2] = right, left
                    column[right], column[left] = index, index + 1
                    swapped = True
