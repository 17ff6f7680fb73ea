"""Labelling a scenario set: by the informant, or by a rule."""

import logging
from collections import Counter
from collections.abc import Mapping
from functools import partial
from os import PathLike
from pathlib import Path

from verbarm.display import fstruct_text
from verbarm.errors import InputError
from verbarm.informant import Informant
from verbarm.linking.features import VALUES
from verbarm.parallel import mapped
from verbarm.sets.sampling import terms_of
from verbarm.sets.scenario_set import DamagedRecording, ScenarioSet, load_recording, recording_path


def label(
    scenarios: ScenarioSet | str | PathLike[str],
    language: str = "english",
    *,
    word: str | None = None,
    where: str | Mapping[str, object] | None = None,
    jobs: int | None = None,
    progress: bool = False,
) -> Counter[str | None]:
    """Have the informant label every scenario, and count the labels. They are stored as model-labelled.

    With `word`, that is instead the label of each scenario whose measured features meet `where`.
    """
    scenarios = scenarios if isinstance(scenarios, ScenarioSet) else ScenarioSet(scenarios)
    if word is not None:
        return _name(scenarios, language, word, where)
    if where is not None:
        raise InputError("`where` chooses the scenarios that get `word`. Give both, or neither.")
    informant, names = Informant(language), [scenario.id for scenario in scenarios]
    task = partial(_label, informant)
    paths = [recording_path(scenarios.folder.resolve(), name) for name in names]
    labels = list(mapped(task, paths, jobs, "Labelling" if progress else None))
    scenarios.labels.replace_informants(informant.language, zip(names, labels, strict=True))
    return Counter(labels)


def _name(
    scenarios: ScenarioSet, language: str, word: str, where: str | Mapping[str, object] | None
) -> Counter[str | None]:
    facts = {each.id: each.features | {"object": each.object} for each in scenarios}
    values = {name: list(each) for name, each in VALUES.items()}
    for name, value in sorted({pair for each in facts.values() for pair in each.items()}):
        if value not in values.setdefault(name, []):  # Of a user's own schemas and features.
            values[name].append(value)
    terms = terms_of(where, values).items()
    labels = {name: word for name, each in facts.items() if terms <= each.items()}
    if not labels:
        raise InputError(f"No scenario in {scenarios.folder} has {fstruct_text(dict(terms))}.")
    scenarios.add_labels(labels, language)
    return Counter(labels.values())


def _label(informant: Informant, path: Path) -> str | None:
    try:
        return informant.judge(load_recording(path)).label
    except DamagedRecording as error:
        logging.getLogger(__name__).warning("%s It gets no label.", error)
        return None
