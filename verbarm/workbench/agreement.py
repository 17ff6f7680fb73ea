"""How far the speakers of one language agree."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations
from typing import Any

from verbarm.workbench.bench import Bench
from verbarm_lexicon.words import key

MOST_DISPUTED = 12
MOST_SPEAKERS = 40  # In the table of pairs. Alpha counts everyone.


def alpha(units: Iterable[Counter[str]]) -> float | None:
    """Krippendorff's alpha for nominal data, from each clip's counts of words. None if it is undefined."""
    totals, within = Counter[str](), 0.0
    for unit in units:
        if unit.total() > 1:
            totals += unit
            within += _unlike_pairs(unit) / (unit.total() - 1)
    return 1 - (totals.total() - 1) * within / _unlike_pairs(totals) if len(totals) > 1 else None


def _unlike_pairs(counts: Counter[str]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())


def agreement(bench: Bench, language: str) -> dict[str, Any]:
    """Alpha over people's labels, each pair's share of equal labels, and the clips that divide them most."""
    said: dict[str, dict[str, str]] = defaultdict(dict)
    for each in bench.labels.responses(language=language, source="person"):
        if each.label:
            said[each.speaker].setdefault(each.scenario, key(each.label))
    units = defaultdict[str, Counter[str]](Counter)
    for labels in said.values():
        for clip, label in labels.items():
            units[clip][label] += 1
    speakers, pairs = sorted(sorted(said, key=lambda name: -len(said[name]))[:MOST_SPEAKERS]), []
    for first, second in combinations(speakers, 2):
        if shared := said[first].keys() & said[second].keys():
            same = sum(said[first][clip] == said[second][clip] for clip in shared)
            pairs.append({"speakers": [first, second], "clips": len(shared), "same": same / len(shared)})
    disputed = sorted(
        (clip for clip in units if len(units[clip]) > 1), key=lambda c: -_unlike_pairs(units[c])
    )
    return {
        "speakers": speakers,
        "alpha": alpha(units.values()),
        "shared": sum(unit.total() > 1 for unit in units.values()),
        "pairs": pairs,
        "disputed": [n for clip in disputed[:MOST_DISPUTED] for n in bench.catalogue.numbers({clip})],
    }
