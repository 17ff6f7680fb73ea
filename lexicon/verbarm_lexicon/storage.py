"""The lexicon file: versioned JSON with one line per feature, label, sense and example."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import chain
from operator import index
from pathlib import Path
from typing import Any, NamedTuple

from .corpus import Corpus, Label
from .errors import LexiconError
from .features import Continuous, Discrete, Feature, Features
from .files import Format
from .layout import Layout
from .parameters import Parameters
from .senses import Contrast, Gaussian, Multinomial, Sense
from .settings import Settings
from .slots import Slot
from .words import EMPTY

FORMAT = Format("verbarm-lexicon", 1, "lexicon", LexiconError)


class Contents(NamedTuple):
    """All that a lexicon holds, apart from the caller's notes."""

    settings: Settings
    corpus: Corpus
    features: Features
    layout: Layout
    slots: Sequence[Slot]


def write(path: Path, contents: Contents, metadata: Mapping[str, Any]) -> None:
    settings, corpus, features, layout, slots = contents
    options = asdict(settings)
    options["parameters"] = {name: "inf" if v == math.inf else v for name, v in options["parameters"].items()}
    fields = {"metadata": metadata, "settings": options, "spoken": layout.spoken, "columns": corpus.names}
    tables: dict[str, Sequence[Any]] = {
        "features": [asdict(feature) for feature in features.by_name.values()],
        "slots": [{"name": slot.name, "virtuals": slot.virtuals} for slot in slots],
        "labels": [{"label": label, "fillers": fillers} for label, fillers in layout.fillers.items()],
        "senses": [_sense_record(i, sense) for i, slot in enumerate(slots) for sense in slot.senses],
        "examples": corpus.records,
        "lessons": corpus.lessons,
    }
    FORMAT.write(path, fields, tables)


def read(path: Path) -> tuple[Contents, dict[str, Any]]:
    return FORMAT.read(path, lambda document: (_contents(document), dict(document["metadata"])))


def _sense_record(slot: int, sense: Sense) -> dict[str, Any]:
    distributions = {
        name: {"counts": list(d.counts.values()), "p": list(d.probabilities.values())}
        if isinstance(d, Multinomial)
        else {"count": d.count, "mean": d.mean, "deviation": d.deviation}
        for name, d in sense.distributions.items()
    }
    record = {"slot": slot, "word": sense.word, "name": sense.name, "count": sense.count}
    return record | {"distributions": distributions, "contrast": sense.contrast and vars(sense.contrast)}


def _contents(document: Mapping[str, Any]) -> Contents:
    options = document["settings"]
    settings = Settings(**options | {"parameters": Parameters.of(options["parameters"])})
    features = Features(map(_feature, document["features"]), settings.world, settings.measured)
    senses: list[list[Sense]] = [[] for _ in document["slots"]]
    for record in document["senses"]:
        senses[record["slot"]].append(_sense(record, features))
    slots = [
        Slot(record["name"], features, own, record["virtuals"])
        for record, own in zip(document["slots"], senses, strict=True)
    ]
    fillers = {_label(record["label"]): tuple(record["fillers"]) for record in document["labels"]}
    layout = Layout([slot.name for slot in slots], document["spoken"], fillers)
    records = [(_label(label), *values) for label, *values in document["examples"]]
    corpus = Corpus(document["columns"], records, document["lessons"])

    unfilled = {EMPTY} if settings.method == "thesis" else set()
    heard = [set(column) - unfilled for column in zip(*fillers.values(), strict=True)]
    if heard != [set(slot.fillers) for slot in slots] or EMPTY in heard[0]:
        raise ValueError("the labels and the senses have different words")
    heard_records = set(map(index, chain.from_iterable(corpus.lessons)))
    if set(corpus.labels) != set(fillers) or heard_records != set(range(len(records))):
        raise ValueError("the examples do not match the labels and the lessons")
    if sorted(layout.spoken) != sorted(layout.names):
        raise ValueError("the slots have two sets of names")
    features.encode_columns(corpus.columns, len(records))
    return Contents(settings, corpus, features, layout, slots)


def _label(stored: str | list[str]) -> Label:
    return stored if isinstance(stored, str) else tuple(stored)


def _sense(record: Mapping[str, Any], features: Features) -> Sense:
    distributions = {
        name: _distribution(f, record["distributions"][name]) for name, f in features.by_name.items()
    }
    contrast = None
    if stored := record["contrast"]:
        contrast = Contrast(
            stored["bias"], {name: tuple(stored["weights"][name]) for name in features.by_name}
        )
    return Sense(record["word"], record["name"], record["count"], distributions, contrast)


def _feature(record: Mapping[str, Any]) -> Feature:
    return Discrete(record["name"], tuple(record["values"])) if "values" in record else Continuous(**record)


def _distribution(feature: Feature, record: Mapping[str, Any]) -> Multinomial | Gaussian:
    if isinstance(feature, Continuous):
        return Gaussian(feature, **record)
    return Multinomial(
        dict(zip(feature.values, record["counts"], strict=True)),
        dict(zip(feature.values, record["p"], strict=True)),
    )
