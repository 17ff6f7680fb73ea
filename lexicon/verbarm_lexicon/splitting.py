"""Learning one slot: merge each word alone, then split senses where words are confused."""

from collections.abc import Mapping

import numpy as np

from .features import COUNT, Array, Discrete
from .merging import Examples, find_senses, initial_senses, merge, reassign
from .priors import Prior
from .senses import Gaussian, Multinomial, Sense
from .slots import Slot, word_posteriors

SPLIT_ROUNDS = 4  # Later rounds are rarely accepted.
MIN_ERRORS = 3  # A new sense must start from, and remove, this many errors. Fewer are often wrong labels.
SETTLING_PASSES = 3  # Reassignments that let a new sense draw in its neighbours.
DIGITS = 5  # Significant digits of a probability. Rounded here, so a saved lexicon equals the learned one.


def learn_slot(examples: Mapping[str, Examples], prior: Prior) -> Slot:
    """The senses of a slot's fillers, given each filler's examples."""
    senses = {word: find_senses(heard, prior) for word, heard in examples.items()}
    errors = _mislabelled(examples, senses, prior)
    for _ in range(SPLIT_ROUNDS):
        split = {word: _split(examples[word], senses[word], errors[word], prior) for word in examples}
        remaining = _mislabelled(examples, split, prior)
        added = sum(len(split[word]) - len(senses[word]) for word in examples)
        removed = sum(errors[word].counts.sum() - remaining[word].counts.sum() for word in examples)
        if removed < max(1, MIN_ERRORS * added):
            break
        senses, errors = split, remaining
    return _slot(senses, prior)


def _mislabelled(
    examples: Mapping[str, Examples], senses: Mapping[str, Array], prior: Prior
) -> dict[str, Examples]:
    """Each word's examples that the senses would label with another word."""
    weights = prior.smooth(np.vstack(list(senses.values()))).weights(prior.features)
    sense_counts = [len(own) for own in senses.values()]
    return {
        word: heard[word_posteriors(heard.rows, weights, sense_counts).argmax(axis=1) != i]
        for i, (word, heard) in enumerate(examples.items())
    }


def _split(examples: Examples, senses: Array, errors: Examples, prior: Prior) -> Array:
    """A word's senses, with a new one wherever its mislabelled examples cluster."""
    if errors.counts.sum() < MIN_ERRORS:
        return senses
    clusters = merge(initial_senses(errors, prior), prior)
    seeds = clusters[clusters[:, COUNT] >= MIN_ERRORS]
    if len(seeds):
        senses = np.vstack([senses, seeds])
        for _ in range(SETTLING_PASSES):
            senses = reassign(examples, senses, prior)
    return senses


def _slot(senses: Mapping[str, Array], prior: Prior) -> Slot:
    features = prior.features
    words = [word for word, own in senses.items() for _ in own]
    rows = np.vstack(list(senses.values()))
    parameters = prior.smooth(rows)
    probabilities = np.zeros_like(rows)
    probabilities[:, features.value_columns] = parameters.probabilities

    def distribution(i: int, name: str) -> Multinomial | Gaussian:
        feature, columns = features.by_name[name], features.columns[name]
        if isinstance(feature, Discrete):
            rounded = [float(f"{p:.{DIGITS}g}") for p in probabilities[i, columns].tolist()]
            return Multinomial(
                dict(zip(feature.values, map(round, rows[i, columns].tolist()), strict=True)),
                dict(zip(feature.values, rounded, strict=True)),
            )
        j = features.continuous.index(feature)
        mean = feature.centre + feature.scale * float(parameters.means[i, j])
        deviation = feature.scale * float(parameters.deviations[i, j])
        return Gaussian(feature, round(rows[i, columns.start]), mean, deviation)

    return Slot(
        features,
        (
            Sense(word, round(rows[i, COUNT]), {name: distribution(i, name) for name in features.by_name})
            for i, word in enumerate(words)
        ),
    )
