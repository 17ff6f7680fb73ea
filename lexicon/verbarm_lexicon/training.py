"""From a corpus and settings to everything that a lexicon holds, by either method."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from . import default, merging
from .corpus import Corpus, Label
from .features import Examples, infer_features
from .history import History
from .layout import lay_out
from .lexicon import Lexicon
from .measures import helpful
from .modifiers import codings
from .priors import Prior
from .settings import Settings
from .storage import Contents
from .thesis.merging import SlotModel
from .words import Fillers, key


def train(corpus: Corpus, settings: Settings) -> Contents:
    """Choose among the measured quantities, and learn with those."""
    if settings.method == "thesis" or not settings.measured:
        return _train(corpus, settings, ())
    if all(name in settings.measured or set(column) == {None} for name, column in corpus.columns.items()):
        return _train(corpus, settings, settings.measured)
    whole = infer_features(corpus.columns, settings.values, settings.world)
    fixed = settings.extended(values={feature.name: feature.values for feature in whole.discrete})

    def judge(training: Corpus, test: Corpus, used: Sequence[str]) -> NDArray[np.bool_]:
        lexicon = Lexicon(_train(training, fixed, used))
        said = lexicon.label_all((lexicon.familiar(fstruct) for fstruct, _ in test), forced=True)
        truths = (label if isinstance(label, str) else "".join(label) for _, label in test)
        return np.array([key(str(label)) == key(truth) for label, truth in zip(said, truths, strict=True)])

    return _train(corpus, settings, helpful(corpus, settings.measured, judge))


def _train(corpus: Corpus, settings: Settings, used: Sequence[str]) -> Contents:
    """Infer the features, divide the labels among slots, and learn each slot's senses."""
    ignored = set(settings.measured) - set(used)
    columns = {name: column for name, column in corpus.columns.items() if name not in ignored}
    declared = {name: values for name, values in settings.values.items() if name not in ignored}
    features = infer_features(columns, declared, settings.world, settings.measured)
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
