"""Training a language's lexicon on chosen speakers, testing it, and keeping both in the set."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from anyascii import anyascii

from verbarm.errors import InputError, choose, unknown
from verbarm.informant import Informant, languages
from verbarm.learning import learn
from verbarm.sets.labels import INFORMANT, Response, timestamp
from verbarm.sets.sampling import generator_for
from verbarm.sets.tidying import name_of
from verbarm.sets.wording import slots_of
from verbarm.validating import FOLDS, MOST_FOLDS, Item, pairs, relearned, trials
from verbarm.workbench.bench import Bench
from verbarm.workbench.teaching import attempts, taught
from verbarm_lexicon import Lexicon
from verbarm_lexicon.files import Format
from verbarm_lexicon.words import clashes

TEST = Format("verbarm-test", 1, "recognition test", InputError)
SPLITS = {
    "clips": "holding out each fifth of the clips in turn",
    "speaker": "holding out each speaker in turn",
    "object": "holding out each kind of object in turn",
    "none": "on the very labels that it learned from",
}


class Outcome(NamedTuple):
    """One label, and what a lexicon that was tested on it said. `said` is None if no word fitted."""

    scenario: str
    speaker: str
    label: str
    verb: str
    said: str | None
    said_verb: str | None


@dataclass(frozen=True)
class Training:
    """A lexicon and its test. The lexicon's metadata say whose labels it has heard."""

    lexicon: Lexicon
    outcomes: list[Outcome]


def train(
    bench: Bench,
    language: str,
    speakers: Collection[str] = (),
    *,
    method: str = "default",
    split: str = "clips",
    mix: bool = False,
    seed: int = 0,
) -> Training:
    """Learn from these speakers: by default all the people, or the models if there are no people.

    People and models go together only with `mix`. Verdicts from the Obey window count as people's.
    """
    language, split = name_of("language", language), choose("split", split, SPLITS)
    catalogue, responses = bench.catalogue, _chosen(bench, language, speakers, mix)
    numbers = sorted(catalogue.numbers({each.scenario for each in responses}))
    facts = {catalogue.name(n): row for n in numbers if "failure" not in (row := catalogue.row(n))}
    responses = [each for each in responses if each.scenario in facts]
    if not responses:
        raise InputError(f"Only actions that failed have {language} labels, and those teach nothing.")
    for _, clash in clashes(sorted({each.label for each in responses if each.label})):
        raise InputError(f"{clash.rstrip('.')}. The Data window can recode them.")
    items = [Item(catalogue.features(catalogue.number(each.scenario)), [each.label]) for each in responses]
    names, sources = sorted({each.speaker for each in responses}), {each.source for each in responses}
    if names == [INFORMANT] and language in languages():
        options = Informant(language).spelling
    else:
        options = slots_of(bench.labels, language).options(responses)
    lexicon = learn(pairs(items), method=method, **options)

    if split == "clips":
        folds = dict(zip(facts, generator_for(seed).permutation(len(facts)) % FOLDS, strict=True))
        groups = [str(folds[each.scenario]) for each in responses]
    else:
        groups = [
            each.speaker if split == "speaker" else facts[each.scenario]["object"] for each in responses
        ]
    if split != "none" and len(set(groups)) < 2:
        raise InputError(
            f"There are too few labels for {SPLITS[split]}: nothing would be left to learn from."
        )
    outcomes = _tested(lexicon, items, responses, None if split == "none" else groups)

    objects = defaultdict[str, Counter[str]](Counter)
    for each in responses:
        objects[str(each.label).lower()][facts[each.scenario]["object"]] += 1
    lexicon.metadata |= {
        "language": language,
        "examples": len(items),
        "objects": objects,
        "time": timestamp(),
        "speakers": names,
        "sources": sorted(sources),
        "protocol": SPLITS[split],
    }
    with bench.teaching:
        untaught = lexicon
        if "person" in sources or mix:
            lexicon = taught(lexicon, attempts(bench, language))
        path = lexicon_path(bench, language)
        path.parent.mkdir(parents=True, exist_ok=True)
        TEST.write(_test_path(path), {}, {"outcomes": outcomes})
        untaught.save(untaught_path(bench, language))
        lexicon.save(path)
    return Training(lexicon, outcomes)


def _chosen(bench: Bench, language: str, speakers: Collection[str], mix: bool) -> list[Response]:
    responses = [each for each in bench.labels.responses(language=language) if each.label]
    if not responses:
        raise InputError(f"There are no {language} labels yet. Label some clips, or code what was said.")
    known = {each.speaker for each in responses}
    if strangers := set(speakers) - known:
        raise unknown("speaker", min(strangers), sorted(known))
    if speakers:
        responses = [each for each in responses if each.speaker in speakers]
    elif not mix:
        responses = [each for each in responses if each.source == "person"] or responses
    if len({each.source for each in responses}) > 1 and not mix:
        raise InputError("These speakers are both people and models. Choose one kind, or ask to mix them.")
    return responses


def _tested(
    lexicon: Lexicon, items: Sequence[Item], responses: Sequence[Response], groups: Sequence[str] | None
) -> list[Outcome]:
    places = {group: place % MOST_FOLDS for place, group in enumerate(sorted(set(groups or ())))}
    folds = [places[group] for group in groups] if groups else [0] * len(items)

    def spelt(fillers: Sequence[str]) -> str:
        return lexicon.spell(fillers) if len(fillers) == len(lexicon.slots) else fillers[0]

    outcomes = []
    for held in sorted(set(folds)):
        rest = [item for item, fold in zip(items, folds, strict=True) if fold != held]
        test = [number for number, fold in enumerate(folds) if fold == held]
        found = trials(lexicon, relearned(lexicon, rest) if groups else lexicon, [items[n] for n in test])
        for number, (truth, said) in zip(test, found, strict=True):
            ours = (spelt(said), said[0]) if said else (None, None)
            outcomes.append(
                Outcome(responses[number].scenario, responses[number].speaker, spelt(truth), truth[0], *ours)
            )
    return outcomes


def lexicon_path(bench: Bench, language: str) -> Path:
    """Where a language's lexicon is kept. Any name is safe, and no two share a file."""
    stem = re.sub("[^a-z0-9]+", "-", anyascii(language).lower())[:40].strip("-")
    digest = hashlib.sha256(language.encode()).hexdigest()[:8]
    return bench.own("lexicons", f"{stem}.json" if stem == language else f"{stem}_{digest}.json")


def untaught_path(bench: Bench, language: str) -> Path:
    """Where it is kept as it was before any verdict, so that one can be taken back."""
    return lexicon_path(bench, language).with_suffix(".untaught.json")


def _test_path(lexicon: Path) -> Path:
    return lexicon.with_suffix(".test.json")


def trained(bench: Bench, language: str) -> Training:
    """What `train` last gave, with whatever it has been taught since."""
    with bench.teaching:
        path = lexicon_path(bench, language)
        if not path.exists():
            raise InputError(f"Nothing has been trained for {language} yet. The Train window does that.")
        return _loaded(path, path.stat().st_mtime_ns, path.stat().st_ino)


@lru_cache(maxsize=4)
def _loaded(path: Path, *_version: int) -> Training:
    outcomes = TEST.read(_test_path(path), lambda document: [Outcome(*row) for row in document["outcomes"]])
    return Training(Lexicon.load(path), outcomes)


def summary(training: Training) -> dict[str, Any]:
    """The words, where they came from, and how well they were recognised."""
    lexicon, outcomes = training.lexicon, training.outcomes
    facts = {name: lexicon.metadata[name] for name in ("language", "speakers", "sources", "protocol", "time")}
    slots = [
        {
            "name": slot.name,
            "words": [
                {"word": word, "senses": len(senses), "examples": sum(each.count for each in senses)}
                for word in words
                for senses in [slot.senses_of(word)]
            ],
        }
        for slot, words in zip(lexicon.slots, lexicon.words, strict=True)
    ]
    return facts | {
        "method": lexicon.settings.method,
        "examples": len(outcomes),
        "verdicts": len(lexicon.metadata.get("verdicts", ())),
        "slots": slots,
        "labels": [lexicon.spell(each) for each in sorted(lexicon.labels, key=lambda e: -lexicon.labels[e])],
        "label": sum(each.label == each.said for each in outcomes) / len(outcomes),
        "verb": sum(each.verb == each.said_verb for each in outcomes) / len(outcomes),
    }
