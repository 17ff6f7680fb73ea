"""Labelling a scenario set: by the informant, by a rule, or from people's table."""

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
from verbarm.sets.scenario_set import ScenarioSet, recording_path
from verbarm_sim.recording import Recording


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
    task = partial(_label, informant.language)
    paths = [recording_path(scenarios.folder.resolve(), name) for name in names]
    labels = list(mapped(task, paths, jobs, "Labelling" if progress else None))
    scenarios.labels.replace_informants(informant.language, zip(names, labels, strict=True))
    return Counter(labels)


def _name(
    scenarios: ScenarioSet, language: str, word: str, where: str | Mapping[str, object] | None
) -> Counter[str | None]:
    names = [*dict.fromkeys((*VALUES["schema"], *scenarios.manifest.get("schemas", ())))]
    terms = terms_of(where, {**VALUES, "schema": names}).items()
    labels = {
        each.id: word for each in scenarios if terms <= (each.features | {"object": each.object}).items()
    }
    if not labels:
        raise InputError(f"No scenario in {scenarios.folder} has {fstruct_text(dict(terms))}.")
    scenarios.add_labels(labels, language)
    return Counter(labels.values())


def _label(language: str, path: Path) -> str | None:
    return Informant(language).judge(Recording.load(path)).label
