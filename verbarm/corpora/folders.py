"""Learning from a scenario set, or from a VerbLearn directory."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from verbarm import verblearn
from verbarm.corpora.learned import Learned, cross_validated, narrowed
from verbarm.errors import InputError, choose
from verbarm.learning import learn, learn_from_set
from verbarm.sets.scenario_set import ScenarioSet
from verbarm.validating import Item, obey_then_label, pairs, relearned, scored, trials
from verbarm.verblearn.dashes import slot_options


def from_set(
    scenarios: ScenarioSet,
    language: str,
    ignore: Collection[str],
    hold_out: str | None,
    options: dict[str, Any],
) -> Learned:
    """Learn from the labels that a set has in one language."""
    lexicon, score = learn_from_set(scenarios, language, **options)
    if not (ignore or hold_out or "values" in options):
        return Learned(lexicon, score, "holding out a fifth")
    succeeded = {each.id: each for each in scenarios if each.succeeded}
    column = hold_out and choose(
        "column", hold_out, ("speaker", "scenario", "object", *lexicon.features.by_name)
    )
    items = []
    for name, speaker, label in scenarios.labels.heard(lexicon.metadata["language"]):
        if each := succeeded.get(name):
            facts = {"speaker": speaker, "scenario": name, "object": each.object} | each.features
            items.append(Item(each.features, [label], facts.get(column or "")))
    kept = narrowed(items, [*ignore, *(name for name in lexicon.features.by_name if name == column)], options)
    narrower = relearned(lexicon, kept)
    narrower.metadata = lexicon.metadata
    return cross_validated(narrower, kept, hold_out)


def from_home(
    home: verblearn.Home,
    language: str,
    dataset: Path | None,
    ignore: Collection[str],
    options: dict[str, Any],
) -> Learned:
    """Learn from a VerbLearn directory. With a dataset file, make both tests of §8.1."""
    known = sorted({path.name.removesuffix(".model") for path in home.folder.glob("label/*")})
    if not known:
        raise InputError(
            f"{home.folder} has no labels. List each scenario and its label in label/{language}."
        )
    name, finals = choose("language", language, known), home.finals()
    labels: dict[str, str] = {}
    for path in (home.folder / "label" / f"{name}.model", home.folder / "label" / name):
        labels |= verblearn.read_labels(path) if path.exists() else {}
    parts = verblearn.read_dataset(dataset) if dataset else verblearn.Dataset(list(finals))
    specs = verblearn.read_specs(home.specs)
    if stray := [
        each for each in (*labels, *parts.train, *parts.recognize, *parts.obey) if each not in specs
    ]:
        raise InputError(f'The labels or the dataset name "{stray[0]}", which is not in {home.specs}.')
    usable = [each for each in finals if each in labels]
    items = dict(
        zip(usable, narrowed([Item(finals[n], [labels[n]]) for n in usable], ignore, options), strict=True)
    )
    train, recognize, obey = ([items[n] for n in part if n in items] for part in vars(parts).values())
    if not train:
        raise InputError(f"No training scenario of {home.folder} has both a final f-struct and a label.")
    lexicon = learn(pairs(train), **options, **slot_options([labels[each] for each in usable]))
    left_out = len(specs) - len(usable)
    notes = (
        [f"Scenarios that are unlabelled or not performed are left out: {left_out:,}."] if left_out else []
    )
    if not dataset:
        return replace(cross_validated(lexicon, train, None), notes=notes)
    score, obeyed = scored(trials(lexicon, lexicon, recognize)), obey_then_label(lexicon, obey)
    return Learned(lexicon, score, "testing on the dataset's scenarios", obeyed, notes)
