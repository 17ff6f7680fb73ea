"""Which clips to ask about next: those that the learner is least sure of, or any."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from verbarm.learning import Example, learn
from verbarm.linking.features import FStruct
from verbarm_lexicon import LexiconError

STRATEGIES = ("uncertainty", "random")  # The first is the default: it needs far fewer labels.
BATCH = 5  # Clips for each time that the learner learns.
SHARED = 1  # Of those, taken whatever the learner thinks. It finds what the learner is wrongly sure of.
FEWEST = 10  # Labels before the learner's doubts mean anything.
CANDIDATES = 200  # Clips ranked for each batch, which takes about a tenth of a second.


def next_clips(
    unseen: Sequence[int],
    features: Callable[[int], FStruct],
    heard: Sequence[Example],
    strategy: str = STRATEGIES[0],
    **options: Any,
) -> list[int]:
    """The next few of `unseen`, which is in a random order. `options` are those of `learn`."""
    doubtful = []
    if strategy == "uncertainty" and len(heard) >= FEWEST:
        doubtful = _least_sure(unseen, features, heard, options)[: BATCH - SHARED]
    return list(dict.fromkeys((*doubtful, *unseen[:BATCH])))[:BATCH]


def _least_sure(
    unseen: Sequence[int],
    features: Callable[[int], FStruct],
    heard: Sequence[Example],
    options: dict[str, Any],
) -> list[int]:
    """Clips with features not yet labelled, by the probability of their likeliest label."""
    try:
        lexicon = learn(heard, **options)
    except LexiconError:  # Labelling must go on. The Train window says what is wrong with the labels.
        return []
    drawn = np.random.default_rng(len(unseen)).choice(
        len(unseen), min(CANDIDATES, len(unseen)), replace=False
    )
    kinds = {frozenset(features(unseen[place]).items()): unseen[place] for place in drawn}
    for fstruct, _ in heard:
        kinds.pop(frozenset(fstruct.items()), None)
    return sorted(
        kinds.values(), key=lambda clip: lexicon.rank(lexicon.familiar(features(clip)), top=1)[0][1]
    )
