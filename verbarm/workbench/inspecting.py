"""What the Inspect and Recognize windows show of a trained lexicon."""

import math
from collections import Counter
from typing import Any

from verbarm.errors import unknown
from verbarm.linking.features import FStruct
from verbarm.workbench.bench import Bench
from verbarm.workbench.gallery import PAGE, cards
from verbarm.workbench.training import Outcome, Training
from verbarm_lexicon import Lexicon, Multinomial, Sense

TYPICAL = 3  # Clips for each sense.
CONSIDERED = 2000  # Of a word's clips, among which typical ones are sought.
RANKED = 4
MOST_WORDS = 60  # Along the side of a confusion matrix.


def senses(bench: Bench, training: Training, slot: str, word: str) -> list[dict[str, Any]]:
    """A word's senses, each with its distributions and the clips of that word that it makes likeliest."""
    lexicon, catalogue = training.lexicon, bench.catalogue
    names = [each.name for each in lexicon.slots]
    if slot not in names:
        raise unknown("slot", slot, names)
    place = names.index(slot)
    if word not in lexicon.words[place]:
        raise unknown("word", word, lexicon.words[place])
    found = lexicon.slots[place].senses_of(word)
    labels = {lexicon.spell(fillers) for fillers in lexicon.labels if fillers[place] == word}
    clips = sorted(catalogue.numbers({each.scenario for each in training.outcomes if each.label in labels}))
    members: list[list[tuple[float, int]]] = [[] for _ in found]
    for number in clips[:CONSIDERED]:
        features = lexicon.familiar(catalogue.features(number))
        fits = [_log_likelihood(sense, features) for sense in found]
        members[fits.index(max(fits))].append((-max(fits) / len(features), number))
    return [
        {
            "name": sense.name,
            "examples": sense.count,
            "prototype": sense.prototype,
            "features": {
                name: dict(each.probabilities)
                for name, each in sense.distributions.items()
                if isinstance(each, Multinomial) and sense.sets(name)
            },
            "clips": cards(bench, [number for _, number in sorted(own)[:TYPICAL]]),
        }
        for sense, own in zip(found, members, strict=True)
    ]


def _log_likelihood(sense: Sense, features: FStruct) -> float:
    return sum(
        math.log(each.probabilities[value])
        for name, value in features.items()
        if isinstance(each := sense.distributions[name], Multinomial)
    )


def _cell(outcome: Outcome, whole: bool) -> tuple[str, str]:
    return (outcome.label, outcome.said or "") if whole else (outcome.verb, outcome.said_verb or "")


def confusion(training: Training, whole: bool = False) -> dict[str, Any]:
    """For the commonest verbs or whole labels, how often the lexicon said each word. "" is no word."""
    cells = Counter(_cell(each, whole) for each in training.outcomes)
    totals = Counter(truth for truth, _ in cells.elements())
    rows = sorted(word for word, _ in totals.most_common(MOST_WORDS))
    columns = rows + sorted({said for truth, said in cells if truth in rows} - set(rows), reverse=True)
    counts = [[cells[truth, said] for said in columns] for truth in rows]
    return {"rows": rows, "columns": columns, "counts": counts, "left_out": len(totals) - len(rows)}


def confused(
    bench: Bench, training: Training, truth: str, said: str, whole: bool = False, start: int = 0
) -> dict[str, Any]:
    """A page of the clips in one cell of the confusion matrix."""
    found = [each for each in training.outcomes if _cell(each, whole) == (truth, said)]
    shown = found[start : start + PAGE]
    clips = cards(bench, [bench.catalogue.number(each.scenario) for each in shown])
    return {
        "total": len(found),
        "clips": [clip | {"test": each._asdict()} for clip, each in zip(clips, shown, strict=True)],
    }


def explanation(lexicon: Lexicon, features: FStruct) -> dict[str, Any]:
    """The likeliest labels, and the features that decided each slot."""
    known = lexicon.familiar(features)
    choices = [
        {"word": each.sense.word, "rival": each.rival.word, "evidence": each.evidence}
        for each in lexicon.explain(known).choices
        if each.rival and each.sense.word
    ]
    return {"ranked": lexicon.rank(known, top=RANKED), "choices": choices}
