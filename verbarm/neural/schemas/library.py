"""The shipped x-schemas, with a user's own, as one network."""

from functools import cache
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from verbarm.neural.schemas.circuits import Circuits
from verbarm.neural.schemas.language import parse
from verbarm.neural.schemas.mind import common_sense
from verbarm.neural.shruti import language
from verbarm.neural.shruti.knowledge import Knowledge
from verbarm.neural.shruti.scanning import read

SHIPPED = Path(__file__).with_name("library.xs")


class Library(NamedTuple):
    """X-schemas, what they may ask about, and the arities of the relations that they assert."""

    circuits: Circuits
    knowledge: Knowledge
    deeds: dict[str, int]


def load(schemas: str | PathLike[str] | None = None, knowledge: str | PathLike[str] | None = None) -> Library:
    """The library, with the x-schemas of one file and the rules and facts of another."""
    if not schemas and not knowledge:
        return _shipped()
    known = language.parse(read(knowledge), str(knowledge), common_sense()) if knowledge else common_sense()
    return _library([SHIPPED, schemas] if schemas else [SHIPPED], known)


@cache
def _shipped() -> Library:
    return _library([SHIPPED], common_sense())


def _library(files: list[str | PathLike[str]], knowledge: Knowledge) -> Library:
    schemas, deeds = parse([(read(file), str(file)) for file in files], knowledge.arities)
    return Library(Circuits(schemas), knowledge, deeds)
