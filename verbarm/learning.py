"""Learning a lexicon over the linking features, and finding the lexicons that verbarm ships."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import verbarm_assets
import verbarm_lexicon
from verbarm.errors import InputError, choose
from verbarm.informant import Informant, languages
from verbarm.linking.features import VALUES, WORLD
from verbarm.sets.scenario_set import ScenarioSet
from verbarm_lexicon import Lexicon, LexiconError

Example = tuple[Mapping[str, Any], str]
HELD_OUT = 0.2


def learn(examples: Iterable[Example]) -> Lexicon:
    """Learn word senses from (f-struct, label) pairs by Bayesian model merging.

    >>> lexicon = learn([({"dir": "away"}, "push"), ({"dir": "toward"}, "pull")])
    >>> lexicon.label({"dir": "toward"})
    'pull'
    """
    pairs = list(examples)
    present = {feature for fstruct, _ in pairs for feature in fstruct}
    ours = {  # A user's table may use one of our names for a feature of its own.
        feature: values
        for feature, values in VALUES.items()
        if feature in present
        and all(isinstance(fstruct.get(feature, ""), str | bool | None) for fstruct, _ in pairs)
    }
    phrases = [verb for language in languages() for verb in Informant(language).verbs if " " in verb]
    world = [feature for feature in WORLD if feature in present]
    return verbarm_lexicon.learn(pairs, world=world, phrases=phrases, values=ours)


@dataclass(frozen=True)
class Recognition:
    """The shares of examples whose whole label, and whose verb, a lexicon gets right."""

    examples: int
    label: float
    verb: float


def recognition(lexicon: Lexicon, examples: Sequence[Example]) -> Recognition:
    """Test a lexicon on labelled examples."""
    given = lexicon.label_all([fstruct for fstruct, _ in examples])
    pairs = [(said, lexicon.parse(said)[0], label) for said, (_, label) in zip(given, examples, strict=True)]
    whole = np.mean([said == label for said, _, label in pairs])
    verbs = np.mean([f"{label} ".startswith(f"{verb} ") for _, verb, label in pairs])
    return Recognition(len(examples), float(whole), float(verbs))


def held_out_recognition(examples: Sequence[Example], seed: int = 0) -> Recognition | None:
    """Learn from four fifths of the examples and test on the rest. None if there are too few to split."""
    order = np.random.default_rng(seed).permutation(len(examples))
    test, train = (
        [examples[number] for number in part] for part in np.split(order, [int(HELD_OUT * len(order))])
    )
    return recognition(learn(train), test) if test else None


def learn_from_set(
    scenarios: ScenarioSet, language: str = "english", *, out: Path | None = None
) -> tuple[Lexicon, Recognition | None]:
    """The lexicon of all a set's labels, saved to `out` if given, and the recognition of held-out ones."""
    if out and out.exists():
        try:
            Lexicon.load(out)
        except LexiconError:
            raise InputError(f"{out} exists and is not a lexicon. Choose another name.") from None
    examples = scenarios.examples(language)
    lexicon = learn(examples)
    lexicon.metadata |= {
        "language": language.strip().casefold(),
        "examples": len(examples),
        "objects": _objects(scenarios, language),
    }
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        lexicon.save(out)
    return lexicon, held_out_recognition(examples)


def _objects(scenarios: ScenarioSet, language: str) -> dict[str, Counter[str]]:
    """The kinds of object that each label was heard with."""
    labels, counts = scenarios.labels.of(language), defaultdict[str, Counter[str]](Counter)
    for scenario in scenarios:
        for label in labels.get(scenario.id, ()) if scenario.succeeded else ():
            counts[label][scenario.object] += 1
    return dict(sorted(counts.items()))


def shipped_path(language: str) -> Path:
    """The file of the lexicon that verbarm ships for a language."""
    return verbarm_assets.FOLDER / "lexicons" / f"{choose('language', language, languages())}.json"
