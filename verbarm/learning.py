"""Learning a lexicon over the linking features, and finding the lexicons that verbarm ships."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import verbarm_assets
import verbarm_lexicon
from verbarm.errors import InputError, choose
from verbarm.informant import Informant, languages, names_a_file
from verbarm.linking.features import VALUES, WORLD
from verbarm.sets.labels import INFORMANT
from verbarm.sets.scenario_set import ScenarioSet
from verbarm.sets.wording import spelling
from verbarm.validating import Item, Recognition, on_a_fifth, scored, trials
from verbarm_lexicon import Lexicon, LexiconError
from verbarm_lexicon.features import as_text
from verbarm_lexicon.words import clashes

Example = tuple[Mapping[str, Any], str]


def learn(examples: Iterable[Example], **options: Any) -> Lexicon:
    """Learn word senses from (f-struct, label) pairs by Bayesian model merging.

    The options are those of `verbarm_lexicon.learn`, such as `method="thesis"`, `slots` and `aliases`.
    Unless they say otherwise, linking features get their values and their place in the world state.

    >>> lexicon = learn([({"dir": "away"}, "push"), ({"dir": "toward"}, "pull")])
    >>> lexicon.label({"dir": "toward"})
    'pull'
    """
    pairs = list(examples)
    fstructs = [
        f for pair in pairs if isinstance(pair, tuple | list) for f in pair[:1] if isinstance(f, Mapping)
    ]
    ours, world = {}, []
    for feature, values in VALUES.items():
        column = [fstruct[feature] for fstruct in fstructs if fstruct.get(feature) is not None]
        world += [feature] if column and feature in WORLD else []
        # A user's table may use one of our names for a number, or with only values of its own.
        if all(issubclass(kind, str | bool) for kind in set(map(type, column))) and (
            (column and feature == "schema") or {as_text(value) for value in set(column)} & set(values)
        ):
            ours[feature] = [*values, *sorted(set(column), key=str)]
    phrases = [verb for language in languages() for verb in Informant(language).verbs if " " in verb]
    defaults: dict[str, Any] = {"world": world, "phrases": phrases}
    options["values"] = ours | dict(options.get("values") or {})
    return verbarm_lexicon.learn(pairs, **defaults | options)


def recognition(lexicon: Lexicon, examples: Sequence[Example]) -> Recognition:
    """Test a lexicon on labelled examples. Features and values that it does not know are passed over."""
    if score := scored(trials(lexicon, lexicon, [Item(fstruct, [label]) for fstruct, label in examples])):
        return score
    raise InputError("There are no examples to test on.")


def check_replaceable(out: Path) -> None:
    """Refuse a name under which something other than a lexicon is stored."""
    if out.exists():
        try:
            Lexicon.load(out)
        except LexiconError:
            raise InputError(f"{out} exists and is not a lexicon. Choose another name.") from None


def learn_from_set(
    scenarios: ScenarioSet, language: str = "english", *, out: Path | None = None, **options: Any
) -> tuple[Lexicon, Recognition | None]:
    """The lexicon of all a set's labels, saved to `out` if given, and the recognition of held-out ones."""
    if out:
        check_replaceable(out)
    if names_a_file(language) or language.strip().casefold() in languages():
        informant = Informant(language)
        language = informant.language
        speakers = {speaker for spoken, speaker, *_ in scenarios.labels.counts() if spoken == language}
        if speakers == {INFORMANT}:  # Anyone else may use words that its slots have no place for.
            options = informant.spelling | options
    options = spelling(scenarios.labels, language) | options
    examples = scenarios.examples(language)
    for _, message in clashes(label for _, label in examples):
        raise InputError(f"{scenarios.folder}: {message}")
    lexicon = learn(examples, **options)
    lexicon.metadata |= {
        "language": language.strip().casefold(),
        "examples": len(examples),
        "objects": _objects(scenarios, language),
    }
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        lexicon.save(out)
    return lexicon, on_a_fifth(lexicon)


def measured_examples(scenarios: ScenarioSet, language: str = "english") -> tuple[list[Example], list[str]]:
    """A set's examples with their quantities, named like "measured force"; and those names."""
    labels = scenarios.labels.of(language)
    quantities = {
        each.id: {f"measured {name}": v for name, v in each.measurements.items()} for each in scenarios
    }
    examples: list[Example] = [
        ({**each.features, **quantities[each.id]}, label)
        for each in scenarios
        if each.succeeded
        for label in labels.get(each.id, ())
    ]
    return examples, sorted({name for each in quantities.values() for name in each})


def _objects(scenarios: ScenarioSet, language: str) -> dict[str, Counter[str]]:
    """The kinds of object that each label was heard with."""
    labels, counts = scenarios.labels.of(language), defaultdict[str, Counter[str]](Counter)
    for scenario in scenarios:
        for label in labels.get(scenario.id, ()) if scenario.succeeded else ():
            counts[label][scenario.object] += 1
    return dict(sorted(counts.items()))


def shipped_path(language: str | PathLike[str]) -> Path:
    """The file of the lexicon that verbarm ships for a language."""
    if names_a_file(language):
        raise InputError(
            f"{language} is a vocabulary file, and the arm obeys only what it has learned. Run"
            " `verbarm label` and `verbarm learn` with it as --language, then give the result as --lexicon."
        )
    return verbarm_assets.FOLDER / "lexicons" / f"{choose('language', language, languages())}.json"
