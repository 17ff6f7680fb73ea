"""From labelled f-structs to a lexicon."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from .errors import LexiconError
from .features import FStruct, infer_features
from .lexicon import Lexicon
from .words import split_labels


def learn(
    examples: Iterable[tuple[FStruct, str]],
    *,
    world: Collection[str] = (),
    phrases: Iterable[str] = (),
    values: Mapping[str, Iterable[str]] | None = None,
    anchor: str | None = "schema",
) -> Lexicon:
    """Learn the senses of every word in the examples' labels. The same input gives the same lexicon.

    Args:
        examples: Pairs of an f-struct and its label. Text and booleans are discrete, numbers are
            continuous, and None is unset. A label's words fill the slots in order, verb first.
        world: The features that describe the world state, and so are never part of a goal.
        phrases: Runs of words, such as "pick up", that fill one slot.
        values: All the values of some discrete features, including those that no example has.
        anchor: The discrete feature that a sense rarely varies in. The examples need not have it.

    >>> lexicon = learn([({"dir": "away"}, "push"), ({"dir": "toward"}, "pull")])
    >>> lexicon.label({"dir": "away"}), lexicon.obey("pull")
    ('push', {'dir': 'toward'})
    """
    # These import SciPy, which takes longer than loading a lexicon and obeying a command.
    from .merging import Examples
    from .priors import Prior
    from .splitting import learn_slot

    pairs = list(examples)
    if not pairs:
        raise LexiconError("There are no examples to learn from.")
    for number, (fstruct, label) in enumerate(pairs, start=1):
        if not (isinstance(fstruct, dict | Mapping) and isinstance(label, str)):
            raise LexiconError(f"Example {number} must be a mapping of features and a label string.")
    features = infer_features([fstruct for fstruct, _ in pairs], values or {}, world)
    if not features.by_name:
        raise LexiconError("No example sets any feature, so there is nothing to learn from.")
    spellings = Counter(label for _, label in pairs)
    fillers = split_labels(spellings, phrases)

    names = list(features.by_name)
    distinct = Counter((fillers[label], *map(fstruct.get, names)) for fstruct, label in pairs)
    rows = features.encode([dict(zip(names, key[1:], strict=True)) for key in distinct])
    heard = Examples(rows, np.array(list(distinct.values()), dtype=np.float64))
    prior = Prior(features, anchor, len(pairs))
    slots = [
        learn_slot({word: heard[column == word] for word in np.unique(column).tolist()}, prior)
        for column in np.array([key[0] for key in distinct]).T
    ]
    labels = Counter(fillers[label] for _, label in pairs)
    return Lexicon(features, slots, labels)
