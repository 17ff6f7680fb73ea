"""The shipped grammars: what they are learned from, and how to tell when they are stale.

`python -m verbarm.sentences.grammars` learns again those that are.
"""

import csv
import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import verbarm_assets
from verbarm.errors import InputError
from verbarm_lexicon.grammar import Grammar, learn_grammar

FOLDER = verbarm_assets.FOLDER / "grammars"
# A listener gains by a grammar that takes in too much; a speaker would say what is ungrammatical.
OPTIONS: dict[str, dict[str, Any]] = {
    "commands": {"prior_weight": 3.0, "tries": 1, "beam": 1, "lookahead": 0},
    "descriptions": {},
}


class Asides(NamedTuple):
    """Words that may be passed over, and some that may not. A phrase counts as a word."""

    idle: tuple[str, ...]  # They change no command: "please", "thank you", and the articles.
    articles: tuple[str, ...]  # An unknown word after one may be an adjective.
    extents: tuple[str, ...]  # "A little", "over". They are reported wherever they give no feature.
    amounts: tuple[str, ...]  # "Three", "cm". They are refused.


def has_grammar(language: str) -> bool:
    """Whether sentences of this language can be understood and spoken."""
    return language in _languages()


@cache
def shipped(language: str, use: str) -> Grammar:
    """A language's grammar of "commands" or of "descriptions"."""
    if not has_grammar(language):
        raise InputError(f"Sentences are known only in {', '.join(_languages())}, not in {language}.")
    return Grammar.load(FOLDER / f"{language}-{use}.json")


@cache
def asides_of(language: str) -> Asides:
    """Those of a language that has a grammar."""
    rows = table(language, "asides")
    uses = (("aside", "article"), ("article",), ("extent",), ("amount",))
    return Asides(*(tuple(row["words"] for row in rows if row["use"] in each) for each in uses))


def table(language: str, name: str) -> list[dict[str, str]]:
    """The rows of one of a language's data files."""
    with _path(language, name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def corpus(language: str, use: str) -> list[tuple[list[str], dict[str, str]]]:
    """The words of each sentence, with its meaning."""
    from verbarm.sentences.samples import read_samples

    return [(sentence.split(), meaning) for sentence, meaning in read_samples(_path(language, use))]


def inputs_hash(language: str, use: str) -> str:
    """A digest of the corpus and the options behind a grammar."""
    return hashlib.sha256(json.dumps([corpus(language, use), OPTIONS[use]]).encode()).hexdigest()


def relearn() -> None:
    """Learn and save each grammar that is missing or stale."""
    for language in _languages():
        for use, options in OPTIONS.items():
            path, inputs = _path(language, use).with_suffix(".json"), inputs_hash(language, use)
            if not path.exists() or Grammar.load(path).metadata.get("inputs") != inputs:
                grammar = learn_grammar(corpus(language, use), **options)
                grammar.metadata |= {"meanings": "model-labelled", "inputs": inputs}
                grammar.save(path)
                print(language, use, repr(grammar))


def _path(language: str, name: str) -> Path:
    return FOLDER / f"{language}-{name}.tsv"


@cache
def _languages() -> list[str]:
    return sorted(path.stem.removesuffix("-commands") for path in FOLDER.glob("*-commands.tsv"))


if __name__ == "__main__":
    relearn()
