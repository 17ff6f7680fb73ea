"""Nodes, links and their activity in time (§2.2.3). Nothing here knows what a node stands for.

A cycle is one period of the rhythm, and is divided into phases. A node's spikes in a cycle are one bit for
each phase. Every link delays by exactly one period, so a spike keeps its phase, and all the phases of a cycle
can be stepped at once.
"""

import math
from array import array
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Nodes = NDArray[np.int64]

ALWAYS = 0  # The node that fires without a break.
NO_LEVEL = math.nan  # The weight of a link that counts toward a threshold and carries no level.
VETO = -10_000  # The drive of an inhibitory link: more than any excitation.
MOST_PHASES = 30  # One bit each.


class Kind(IntEnum):
    """How a node treats time."""

    RHO = 0  # Fires in the phases of its inputs.
    TAU_AND = 1  # Counts inputs that last the whole cycle, and fires for a whole cycle.
    TAU_OR = 2  # Counts inputs that come in any phase, and fires for a whole cycle.


@dataclass(frozen=True)
class Network:
    """Nodes, and links in compressed sparse rows: those that leave node i are starts[i]:starts[i + 1]."""

    kinds: NDArray[np.int8]
    thresholds: NDArray[np.int16]
    starts: Nodes
    targets: NDArray[np.int32]
    gates: NDArray[np.int32]  # A link passes only the spikes that are in phase with its gate's.
    drives: NDArray[np.int16]  # What it adds toward its target's threshold.
    weights: NDArray[np.float64]  # What it multiplies its source's level by.


class Wiring:
    """A network being built."""

    def __init__(self) -> None:
        self._kinds, self._thresholds = array("b", [Kind.TAU_AND]), array("h", [1])
        self._ends, self._drives, self._weights = array("i"), array("h"), array("d")

    def __len__(self) -> int:
        return len(self._kinds)

    def node(self, kind: Kind = Kind.TAU_AND, threshold: int = 1) -> int:
        """A new node. With a threshold of 1 it takes its strongest input's level, and else its weakest's."""
        self._kinds.append(kind)
        self._thresholds.append(threshold)
        return len(self._kinds) - 1

    def link(
        self, source: int, target: int, weight: float = NO_LEVEL, gate: int = ALWAYS, drive: int = 1
    ) -> None:
        """A new link."""
        self._ends.extend((source, target, gate))
        self._drives.append(drive)
        self._weights.append(weight)

    def inhibit(self, source: int, target: int) -> None:
        """A link by which the source silences the target."""
        self.link(source, target, drive=VETO)

    def build(self, shared: int = 1, copies: int = 1) -> Network:
        """The network. All but the first `shared` nodes are there in several copies, with their links."""
        ends = np.array(self._ends, np.int32).reshape(-1, 3)
        stride, own = len(self) - shared, ends >= shared
        repeated = np.flatnonzero(own.any(1))
        links = np.concatenate([np.arange(len(ends)), *[repeated] * (copies - 1)])
        shift = own[repeated] * np.int32(stride)
        ends = np.concatenate([ends, *(ends[repeated] + copy * shift for copy in range(1, copies))])
        nodes = np.concatenate([np.arange(shared), *[np.arange(shared, len(self))] * copies])
        order = np.argsort(ends[:, 0], kind="stable")
        return Network(
            np.array(self._kinds, np.int8)[nodes],
            np.array(self._thresholds, np.int16)[nodes],
            np.append(0, np.bincount(ends[:, 0], minlength=len(nodes)).cumsum()),
            ends[order, 1],
            ends[order, 2],
            np.array(self._drives, np.int16)[links[order]],
            np.array(self._weights)[links[order]],
        )


class Frame(NamedTuple):
    """The nodes that fire in one cycle, in order, with their spikes and levels."""

    nodes: Nodes
    spikes: NDArray[np.int32]
    levels: NDArray[np.float64]


class Activity:
    """A network's state. A step visits only the links that leave firing nodes."""

    def __init__(self, network: Network, phases: int) -> None:
        self.network, self.whole = network, (1 << phases) - 1
        size = len(network.kinds)
        self.spikes, self.levels = np.zeros(size, np.int32), np.zeros(size)
        self._since = np.zeros(size, np.int32)  # The cycle in which each node last changed.
        self._firing: Nodes = np.array([ALWAYS])
        self.reset()

    def reset(self) -> None:
        """Fall silent, and drop every input and every link that a switch has closed."""
        self.spikes[self._firing], self.levels[self._firing] = 0, 0.0
        self.spikes[ALWAYS], self.levels[ALWAYS] = self.whole, 1.0
        self._firing = self.risen = np.array([ALWAYS])
        self.history: list[Frame] = []
        self.settled = False
        self.release()

    def release(self) -> None:
        """Drop every input and every link that a switch has closed."""
        self._added = [(ALWAYS, ALWAYS, self.whole, 1, 1.0)]
        self._extra = np.empty((0, 5))
        self.settled = False

    def drive(self, node: int, spikes: int | None = None, level: float = NO_LEVEL, drive: int = 1) -> None:
        """Feed a node from outside, in the given phases or in all, until `release`."""
        self._added.append((ALWAYS, node, self.whole if spikes is None else spikes, drive, level))
        self.settled = False

    def connect(self, source: int, target: int, weight: float = NO_LEVEL) -> None:
        """Close a link, as a switch does, until `release`."""
        self._added.append((source, target, self.whole, 1, weight))
        self.settled = False

    def step(self) -> None:
        """Advance one cycle."""
        if self.settled:  # The same inputs would give the same outputs.
            self.history.append(self.history[-1])
            return
        net = self.network
        sources, targets, spikes, drives, levels = self._arrivals()
        self._arrived = sources, targets, levels
        first = np.flatnonzero(np.append(True, targets[1:] != targets[:-1]))
        nodes = targets[first]
        thresholds = net.thresholds[nodes]
        fire = np.add.reduceat(drives, first) >= thresholds
        spikes = np.where(net.kinds[nodes] == Kind.RHO, np.bitwise_or.reduceat(spikes, first), self.whole)
        levels = np.where(thresholds > 1, np.fmin.reduceat(levels, first), np.fmax.reduceat(levels, first))
        levels[np.isnan(levels)] = 1.0
        nodes, spikes, levels = nodes[fire], spikes[fire], levels[fire]

        before = self.spikes[nodes]
        changed = nodes[(before != spikes) | (self.levels[nodes] != levels)]
        self.risen = nodes[before == 0]
        self.settled = not len(changed) and len(nodes) == len(self._firing)
        self.spikes[self._firing], self.levels[self._firing] = 0, 0.0
        self.spikes[nodes], self.levels[nodes], self._firing = spikes, levels, nodes
        self._since[changed] = len(self.history)
        self.history.append(Frame(nodes, spikes, levels))

    def _arrivals(self) -> tuple[Nodes, Nodes, NDArray[np.int32], Nodes, NDArray[np.float64]]:
        """What each link delivers in this cycle, sorted by target."""
        net, firing = self.network, self._firing
        if len(self._extra) < len(self._added):
            self._extra = np.concatenate([self._extra, self._added[len(self._extra) :]])
            self._columns = self._extra[:, :4].T.astype(np.int64)
        starts = net.starts[firing]
        counts = net.starts[firing + 1] - starts
        ends = counts.cumsum()
        links = np.arange(ends[-1]) + (starts + counts - ends).repeat(counts)
        sources = np.concatenate([firing.repeat(counts), self._columns[0]])
        targets = np.concatenate([net.targets[links], self._columns[1]])
        spikes = self.spikes[sources] & np.concatenate([self.spikes[net.gates[links]], self._columns[2]])
        drives = np.concatenate([net.drives[links], self._columns[3]])
        levels = self.levels[sources] * np.concatenate([net.weights[links], self._extra[:, 4]])
        felt = np.flatnonzero((spikes == self.whole) | ((spikes != 0) & (net.kinds[targets] != Kind.TAU_AND)))
        felt = felt[targets[felt].argsort(kind="stable")]
        return sources[felt], targets[felt], spikes[felt], drives[felt], levels[felt]

    def cause(self, node: int) -> int:
        """The input that gives a firing node its level: of the strongest, the first to have got there."""
        sources, targets, levels = self._arrived
        strongest = sources[(targets == node) & (levels == self.levels[node])]
        return int(strongest[self._since[strongest].argmin()])
