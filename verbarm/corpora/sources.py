"""Telling which kind of source a user has given, and which options go with it."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from verbarm import verblearn
from verbarm.corpora.folders import from_home, from_set
from verbarm.corpora.learned import Learned
from verbarm.corpora.spreadsheets import Columns, from_table
from verbarm.errors import InputError, choose
from verbarm.learning import check_replaceable
from verbarm.sets.scenario_set import ScenarioSet
from verbarm_lexicon.settings import METHODS

File = str | PathLike[str]
Names = str | Iterable[str]  # A list, or text with commas between the names.

BRITTLE = (
    "With several slots the thesis's method is brittle (§8.3). It needs MinExplain near 0.95, and leaves"
    " a slot empty only below MinLabel. --parameters sets them."
)


def learn_from(
    source: ScenarioSet | File,
    *,
    out: File | None = None,
    language: str | None = None,
    method: str | None = None,
    parameters: File | None = None,
    dataset: File | None = None,
    label: str | None = None,
    features: Names = (),
    ignore: Names = (),
    hold_out: str | None = None,
    discrete: Names = (),
    world: Names = (),
    whole: bool = False,
) -> Learned:
    """Learn a lexicon, test it, and save it to `out` if given. `docs/tables.md` explains the options."""
    path = source.folder if isinstance(source, ScenarioSet) else Path(source)
    if out:
        check_replaceable(Path(out))
    method = method and choose("method", method, METHODS)
    if parameters and method == "default":
        raise InputError("A parameter file is for the thesis's method. The default has no parameters.")
    home, ignored = verblearn.Home(path), _listed(ignore)
    if dataset and not home.specs.is_file():
        raise InputError(f"A dataset file divides a VerbLearn directory, and {path} is not one.")
    if path.is_dir() and (label or features or discrete or world or whole):
        raise InputError(
            f"label, features, discrete, world and whole are options for a table, and {path} is a folder."
        )
    if home.specs.is_file():
        if hold_out:
            raise InputError("In a VerbLearn directory, a dataset file says what is held out.")
        options = _options(method, home.file("param", parameters))
        learned = from_home(home, language or "english", home.file("dataset", dataset), ignored, options)
    elif path.is_dir():
        options = _options(method, parameters)
        learned = from_set(ScenarioSet(path), language or "english", ignored, hold_out, options)
    else:
        columns = Columns(label, hold_out, _listed(features), ignored, _listed(discrete), _listed(world))
        learned = from_table(path, columns, language, whole, _options(method, parameters))
    if learned.lexicon.settings.method == "thesis" and len(learned.lexicon.slots) > 1:
        learned = replace(learned, notes=[*learned.notes, BRITTLE])
    learned.lexicon.metadata["examples"] = len(learned.lexicon.examples)
    if language:
        learned.lexicon.metadata.setdefault("language", language.strip().casefold())
    if out:
        Path(out).parent.mkdir(parents=True, exist_ok=True)
        learned.lexicon.save(out)
    return learned


def _listed(names: Names) -> list[str]:
    parts = [names] if isinstance(names, str) else names
    return [name.strip().casefold() for part in parts for name in part.split(",") if name.strip()]


def _options(method: str | None, parameters: File | None) -> dict[str, Any]:
    """The options of `learn`. A parameter file implies the thesis's method, and may list the features."""
    options: dict[str, Any] = {"method": method or ("thesis" if parameters else "default")}
    if parameters:
        file = verblearn.read_parameters(parameters)
        if options["method"] == "thesis":
            options["parameters"] = file.parameters
        if file.motor or file.world:
            options |= {"values": {**file.world, **file.motor}, "world": list(file.world)}
    return options
