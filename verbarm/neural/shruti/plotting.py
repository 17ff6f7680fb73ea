"""The activity of a reflex, node by node and phase by phase, as in Figure 3."""

from os import PathLike
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.patches import Patch

from verbarm.neural.shruti.reflex import Reflex
from verbarm.pictures import paper
from verbarm.pictures.lettering import Lettering

MOST_ROWS = 70
MOST_CYCLES = 60


def _names(reflex: Reflex) -> dict[int, str]:
    """Labels for the nodes that fired, those of relations, mediators and facts first."""
    circuits, fired = reflex.circuits, reflex.history[-1].nodes.tolist()
    names: dict[int, str] = {}
    for cluster, instance in reflex.instances.items():
        name = instance.relation + "'" * ((cluster.enabler - circuits.shared) // circuits.stride)
        names |= {cluster.enabler: f"?:{name}", cluster.collector(True): f"+:{name}"}
        names[cluster.collector(False)] = f"−:{name}"
        names |= {cluster.role(place): f"{name} role {place + 1}" for place in range(len(instance.terms))}
    for number, node in enumerate(reflex.enabled, 1):
        names |= {node: f"?:med{number}", node + 1: f"+:med{number}"}
        terms = circuits.mediators[circuits.in_first_bank(node)].terms
        names |= {role: f"med{number} {term}" for role, term in enumerate(terms, node + 2)}
    names |= {
        node: str(fact.literal)
        for node in fired
        if (fact := circuits.facts.get(circuits.in_first_bank(node)))
    }
    for name, entity in circuits.entities.items():
        names |= {entity.sought: f"?:{name}", entity.affirmed: f"+:{name}"}
    for name, kind in circuits.types.items():
        names |= {node: f"{mark}:{name}" for node, mark in zip(kind, ("?e", "?v", "+e", "+v"), strict=True)}
    lit = set(fired)
    return {node: name for node, name in names.items() if node in lit}


def plot(reflex: Reflex, answer: str, path: str | PathLike[str]) -> Path:
    """A row for each node that fired, the earliest at the bottom. A bar's height is its level."""
    paper.format_of(path)
    names, letter, frames = _names(reflex), Lettering(), reflex.history[:MOST_CYCLES]
    kept = np.array(list(names)[:MOST_ROWS])
    rows = [int(node) for frame in frames for node in kept[np.isin(kept, frame.nodes)]]
    row_of = {node: row for row, node in enumerate(dict.fromkeys(rows))}
    phases, colours = max(1, len(reflex.fillers)), colormaps["tab10"]
    figure = paper.sheet(max(8, 3 + 0.3 * len(frames)), 1.6 + 0.2 * len(row_of))
    axes = figure.subplots()
    bars: list[tuple[float, float, float, float, object]] = []
    for cycle, frame in enumerate(frames):
        shown = np.isin(frame.nodes, kept)
        for node, spikes, level in zip(*(each[shown].tolist() for each in frame), strict=True):
            if reflex.circuits.network.kinds[node]:
                bars.append((cycle + 0.5, 0.7 * level, 1.0, row_of[node] - 0.35, paper.PALE))
                continue
            for phase in (phase for phase in range(phases) if spikes >> phase & 1):
                bars.append(
                    (
                        cycle + (phase + 0.5) / phases,
                        0.7,
                        0.3 / phases,
                        row_of[node] - 0.35,
                        colours(phase % 10),
                    )
                )
    middles, heights, widths, bottoms, fills = zip(*bars, strict=True)
    axes.bar(middles, heights, widths, bottoms, color=fills, linewidth=0)
    axes.set_yticks(range(len(row_of)), [letter(names[node]) for node in row_of], fontsize=8, **letter.style)
    axes.set_xticks(range(0, len(frames) + 1, 1 + len(frames) // 30))
    axes.set(xlabel="cycles", xlim=(0, len(frames)), ylim=(-0.7, len(row_of) - 0.3), axisbelow=True)
    axes.grid(axis="x", color="#e4e4e4")
    labels = [letter(each if isinstance(each, str) else f"{each}:{each.type}") for each in reflex.fillers]
    keys = [Patch(color=colours(n % 10), label=f"phase {n + 1}: {label}") for n, label in enumerate(labels)]
    keys.append(Patch(color=paper.PALE, label="whole cycle"))
    figure.legend(handles=keys, loc="outside lower center", ncols=4, frameon=False)
    query = next(iter(reflex.instances.values()))
    whole = len(row_of) == len(names) and len(frames) == len(reflex.history)
    part = "" if whole else f" ({len(row_of)} of {len(names)} nodes, {len(frames)} cycles)"
    axes.set_title(f"Activity for {letter(str(query))}{part}. The answer is {answer}.", **letter.style)
    paper.bare(axes, "bottom")
    return paper.save(figure, path)
