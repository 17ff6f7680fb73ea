"""Labelling a scenario set: by the informant, by a rule, or from people's table."""

import logging
import re
from collections import Counter
from collections.abc import Mapping
from functools import partial
from os import PathLike
from pathlib import Path

from verbarm.display import fstruct_text
from verbarm.errors import LONGEST_QUOTE, InputError
from verbarm.informant import Informant
from verbarm.linking.features import VALUES
from verbarm.parallel import mapped
from verbarm.sets.labels import INFORMANT
from verbarm.sets.sampling import terms_of
from verbarm.sets.scenario_set import DamagedRecording, ScenarioSet, load_recording, recording_path
from verbarm.tables import labels_in, read_table
from verbarm_lexicon.words import MAX_COMMAND

ANONYMOUS = "person"  # The speaker of a table that names none.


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


def import_labels(
    scenarios: ScenarioSet | str | PathLike[str], table: str | PathLike[str], language: str = "english"
) -> Counter[str | None]:
    """Store and count people's labels, from a table with the columns scenario, label and perhaps speaker.

    They replace what the same speakers said of the same scenarios. Rows with no label are counted under None.
    If any row is bad, nothing is stored.
    """
    scenarios = scenarios if isinstance(scenarios, ScenarioSet) else ScenarioSet(scenarios)
    sheet = read_table(table, required=("scenario", "label"), expected=("speaker",))
    language, known = language.strip().casefold(), {each.id.casefold(): each.id for each in scenarios}
    if not language:
        raise InputError("The language needs a name.")
    responses, counts = [], Counter[str | None]()
    for row in sheet.rows:
        given = row.cells.get("scenario", "")
        name = _scenario_named(given, known)
        speaker = row.cells.get("speaker", "" if "speaker" in sheet.columns else ANONYMOUS).casefold()
        labels = labels_in(said := row.cells.get("label", ""))
        if name is None:
            example = next(iter(known.values()), "sc000000")
            cause = (
                f'{scenarios.folder} has no scenario "{given[:LONGEST_QUOTE]}". An id looks like "{example}"'
            )
        elif labels and not speaker:
            cause = "the speaker is blank"
        elif speaker == INFORMANT:
            cause = f'the speaker "{INFORMANT}" is verbarm\'s own model. Choose another name'
        elif len(said) > MAX_COMMAND:
            cause = f"the label has more than {MAX_COMMAND} characters"
        elif row.cells.get("language", language).casefold() != language:
            cause = (
                f'its language is not "{language}". Give one language at a time, and name it in --language'
            )
        else:
            responses += [(name, speaker, said, each) for each in labels]
            counts.update([*labels] if labels else {None: 1})
            continue
        raise sheet.error(row, f"{cause}. Nothing was stored")
    if not responses:
        raise InputError(f'{sheet.path} has no words in column "label".')
    scenarios.labels.add_peoples(language, responses)
    return counts


def _scenario_named(given: str, known: Mapping[str, str]) -> str | None:
    """The id that a cell names: by itself, by its movie or by its number. `known` is keyed in lower case."""
    name = re.split(r"[/\\]", given.casefold())[-1].removesuffix(".mp4")
    number = re.fullmatch(r"(?:sc)?0*(\d{1,9})", name)
    return known.get(name) or (known.get(f"sc{int(number[1]):06}") if number else None)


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


def _label(informant: Informant, path: Path) -> str | None:
    try:
        return informant.judge(load_recording(path)).label
    except DamagedRecording as error:
        logging.getLogger(__name__).warning("%s It gets no label.", error)
        return None
