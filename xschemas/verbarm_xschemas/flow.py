"""A net as a graph that flows one way, with the arcs that close its loops picked out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from verbarm_xschemas.net import Net, Transition, failure_in


@dataclass(frozen=True)
class Link:
    """An arc between two nodes, given by their numbers."""

    source: int
    target: int
    weight: int = 1
    abort: bool = False
    otherwise: bool = False
    back: bool = False

    @property
    def downward(self) -> tuple[int, int]:
        """The earlier node, then the later."""
        return (self.target, self.source) if self.back else (self.source, self.target)


def flow(net: Net) -> tuple[list[str | Transition], list[Link]]:
    """The nodes (ordinary places and transitions) and the arcs. A failure is repeated for each way in."""
    read = [arc for each in net.transitions for arc in (*each.takes, *each.until) if isinstance(arc, str)]
    given = [place for place in net.places if failure_in(place) is None]
    number = {place: index for index, place in enumerate(dict.fromkeys([*net.marking, *given, *read]))}
    nodes: list[str | Transition] = list(number)
    links = []
    for transition in net.transitions:
        here = len(nodes)
        nodes.append(transition)
        links += [Link(number[place], here, weight) for place, weight in transition.takes.items()]
        links += [Link(number[arc], here, abort=True) for arc in transition.until if isinstance(arc, str)]
        for otherwise, tokens in ((False, transition.gives), (True, transition.otherwise)):
            for place, weight in tokens.items():
                if place not in number:
                    nodes.append(place)
                links.append(Link(here, number.get(place, len(nodes) - 1), weight, otherwise=otherwise))
    back = _closing_loops(nodes, links)
    return nodes, [replace(link, back=link in back) for link in links]


def _closing_loops(nodes: Sequence[str | Transition], links: Sequence[Link]) -> set[Link]:
    """The arcs that run back: in each loop, the output of the transition that is listed last.

    A depth-first walk would do worse. It enters a loop half-way round, through a noticer (§3.2.7), and
    takes the main line for the way back.
    """
    below: dict[int, set[int]] = defaultdict(set)
    back = set()
    for link in sorted(links, key=lambda link: isinstance(nodes[link.source], Transition)):
        reached, frontier = set[int](), {link.target}
        while frontier:
            reached |= frontier
            frontier = {lower for node in frontier for lower in below[node]} - reached
        if link.source in reached:
            back.add(link)
            below[link.target].add(link.source)
        else:
            below[link.source].add(link.target)
    return back
