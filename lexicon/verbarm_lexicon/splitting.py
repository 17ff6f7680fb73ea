"""Revising merged senses in the light of the slot's other words: splitting some, and doubting others."""

from collections.abc import Mapping

import numpy as np

from .features import COUNT, Array, Examples
from .merging import initial_senses, merge, reassign
from .priors import Prior
from .slots import word_posteriors

SPLIT_ROUNDS = 4  # Later rounds are rarely accepted.
MIN_ERRORS = 3  # A new sense must start from, and remove, this many errors. Fewer are often wrong labels.
SETTLING_PASSES = 3  # Reassignments that let a new sense draw in its neighbours.
MIN_SHARE = 0.1  # Of the examples of the rival that covers a sense. Less looks like slips of the tongue.


def split_confused(
    examples: Mapping[str, Examples], senses: dict[str, Array], prior: Prior
) -> dict[str, Array]:
    """Add senses where a word's mislabelled examples cluster, as long as that removes enough errors."""
    errors = _mislabelled(examples, senses, prior)
    for _ in range(SPLIT_ROUNDS):
        split = {word: _split(examples[word], senses[word], errors[word], prior) for word in examples}
        remaining = _mislabelled(examples, split, prior)
        added = sum(len(split[word]) - len(senses[word]) for word in examples)
        removed = sum(errors[word].counts.sum() - remaining[word].counts.sum() for word in examples)
        if removed < max(1, MIN_ERRORS * added):
            break
        senses, errors = split, remaining
    return senses


def drop_slips(examples: Mapping[str, Examples], senses: dict[str, Array], prior: Prior) -> dict[str, Array]:
    """Forget the minor senses that wrong labels make: rare beside another word's, and never the label."""
    rows = np.vstack(list(senses.values()))
    weights = prior.smooth(rows).weights(prior.features)
    owner = np.repeat(np.arange(len(senses)), [len(own) for own in senses.values()])
    kept = {}
    for i, (word, heard) in enumerate(examples.items()):
        scores, sizes = heard.rows @ weights.T, senses[word][:, COUNT]
        home, winner = scores[:, owner == i].argmax(axis=1), scores.argmax(axis=1)
        wins = np.bincount(home, heard.counts * (owner[winner] == i), len(sizes))
        rivals = np.bincount(home, heard.counts * rows[winner, COUNT], len(sizes)) / sizes
        kept[word] = senses[word][(wins > 0) | (sizes >= MIN_SHARE * rivals) | (sizes >= sizes.max() / 4)]
    return kept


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
