"""From a corpus and settings to everything that a lexicon holds, by either method."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from . import default, merging
from .corpus import Corpus, Label
from .features import Examples, infer_features
from .history import History
from .layout import lay_out
from .modifiers import codings
from .priors import Prior
from .settings import Settings
from .storage import Contents
from .thesis.merging import SlotModel
from .words import Fillers


def train(corpus: Corpus, settings: Settings) -> Contents:
    """Infer the features, divide the labels among slots, and learn each slot's senses."""
    features = infer_features(corpus.columns, settings.values, settings.world)
    heard = Examples(features.encode_columns(corpus.columns, len(corpus.records)), corpus.counts)
    labels: Counter[Label] = Counter()
    for label, count in zip(corpus.labels, corpus.counts.tolist(), strict=True):
        labels[label] += int(count)
    by_label = np.zeros((len(labels), features.width))
    numbers = {label: i for i, label in enumerate(labels)}
    np.add.at(by_label, [numbers[label] for label in corpus.labels], heard.rows * heard.counts[:, None])
    totals = np.array(list(labels.values()), dtype=np.float64)

    def feature_of(words: Mapping[Label, Fillers], modifier: str) -> str | None:
        verbs = [words[label][0] for label in labels]
        said = np.array([modifier in words[label][1:] for label in labels])
        found = codings(Examples(by_label / totals[:, None], totals), verbs, said, features, settings.anchor)
        return found[0].feature if found else None

    layout = lay_out(labels, settings, feature_of)
    slots = []
    for i, name in enumerate(layout.names):
        fillers = [layout.fillers[label][i] for label in corpus.labels]
        if settings.method == "thesis":
            model = SlotModel(features, settings.parameters, settings.anchor)
            slots.append(model.train(heard.rows, fillers, corpus.lessons).slot(name))
        else:
            prior = Prior(features, settings.anchor, len(corpus))
            slots.append(default.learn_slot(name, heard, fillers, prior, verbs=i == 0))
    return Contents(settings, corpus, features, layout, slots)


def history(contents: Contents, heard: Examples, slot: int, word: str) -> History:
    """A word's merges. Learning is repeatable, so they are made again instead of being stored."""
    settings, corpus, features, layout, _ = contents
    fillers = [layout.fillers[label][slot] for label in corpus.labels]
    if settings.method == "thesis":
        model = SlotModel(features, settings.parameters, settings.anchor)
        return model.train(heard.rows, fillers, corpus.lessons).words[word].history
    own = heard[np.array([filler == word for filler in fillers])]
    return merging.history(word, own, Prior(features, settings.anchor, len(corpus)))
