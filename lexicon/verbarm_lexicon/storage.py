"""The lexicon file: versioned JSON with one line per feature, label and sense."""

import json
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from .errors import LexiconError
from .features import Continuous, Discrete, Feature, Features
from .senses import Gaussian, Multinomial, Sense
from .slots import Slot
from .words import EMPTY, Fillers

FORMAT = "verbarm-lexicon"
VERSION = 1


class Contents(NamedTuple):
    features: Features
    slots: Sequence[Slot]
    labels: Mapping[Fillers, int]
    metadata: Mapping[str, Any]


def write(path: Path, contents: Contents) -> None:
    features, slots, labels, metadata = contents
    header = {"format": FORMAT, "version": VERSION, "metadata": metadata, "world": features.world}
    tables = {
        "features": [asdict(feature) for feature in features.by_name.values()],
        "labels": [{"fillers": fillers, "count": count} for fillers, count in labels.items()],
        "senses": [_sense_record(i, sense) for i, slot in enumerate(slots) for sense in slot.senses],
    }
    entries = [f'"{name}":{_json(value)}' for name, value in header.items()]
    entries += [f'"{name}":[\n' + ",\n".join(map(_json, rows)) + "\n]" for name, rows in tables.items()]
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_text("{\n" + ",\n".join(entries) + "\n}\n", encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        raise LexiconError(f'Cannot write the lexicon "{path}": {error.strerror}.') from error
    finally:
        draft.unlink(missing_ok=True)


def read(path: Path) -> Contents:
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise LexiconError(f'Cannot read the lexicon "{path}": {error.strerror}.') from error
    except ValueError as error:
        raise LexiconError(f'"{path}" is truncated or is not a lexicon file: it is not JSON.') from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise LexiconError(f'"{path}" is not a lexicon file.')
    if (version := document.get("version")) != VERSION:
        raise LexiconError(
            f'"{path}" is a version {version!r} lexicon, and this verbarm reads version {VERSION}. '
            "Upgrade verbarm, or learn the lexicon again."
        )
    try:
        return _contents(document)
    except (LookupError, TypeError, ValueError) as error:
        raise LexiconError(f'The lexicon "{path}" is damaged ({error!r}). Learn it again.') from error


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def _sense_record(slot: int, sense: Sense) -> dict[str, Any]:
    distributions = {
        name: {"counts": list(d.counts.values()), "p": list(d.probabilities.values())}
        if isinstance(d, Multinomial)
        else {"count": d.count, "mean": d.mean, "deviation": d.deviation}
        for name, d in sense.distributions.items()
    }
    return {"slot": slot, "word": sense.word, "count": sense.count, "distributions": distributions}


def _contents(document: Mapping[str, Any]) -> Contents:
    features = Features(map(_feature, document["features"]), document["world"])
    senses: dict[int, list[Sense]] = {}
    for record in document["senses"]:
        stored = record["distributions"]
        distributions = {name: _distribution(f, stored[name]) for name, f in features.by_name.items()}
        senses.setdefault(record["slot"], []).append(Sense(record["word"], record["count"], distributions))
    slots = [Slot(features, senses[i]) for i in range(len(senses))]
    labels = {tuple(record["fillers"]): int(record["count"]) for record in document["labels"]}
    heard = [set(column) for column in zip(*labels, strict=True)]
    if heard != [set(slot.fillers) for slot in slots] or EMPTY in heard[0]:
        raise ValueError("the labels and the senses have different words")
    return Contents(features, slots, labels, dict(document["metadata"]))


def _feature(record: Mapping[str, Any]) -> Feature:
    return Discrete(record["name"], tuple(record["values"])) if "values" in record else Continuous(**record)


def _distribution(feature: Feature, record: Mapping[str, Any]) -> Multinomial | Gaussian:
    if isinstance(feature, Continuous):
        return Gaussian(feature, **record)
    return Multinomial(
        dict(zip(feature.values, record["counts"], strict=True)),
        dict(zip(feature.values, record["p"], strict=True)),
    )
