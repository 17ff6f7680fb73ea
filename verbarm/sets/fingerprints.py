"""Telling whether a user's schema, object or lexicon is still the one that a set was begun with."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import partial
from numbers import Number
from pathlib import Path
from tempfile import TemporaryDirectory
from types import CodeType, FunctionType

import numpy as np

from verbarm.schemas.schema import Schema
from verbarm_lexicon import Lexicon
from verbarm_sim.mesh import Mesh
from verbarm_sim.objects import SceneObject, make

OUR_PACKAGES = ("verbarm", "verbarm_sim", "verbarm_xschemas")  # The manifest has their version.


def fingerprint(schema: Schema) -> str:
    """A digest of the net, phases and functions, with the constants and functions that those name.

    Comments, layout and the file's name do not count.
    """
    return digest(schema)


def object_fingerprint(wanted: SceneObject) -> str:
    """A digest of the shapes, looks and physics that a description, or the file that it names, leads to."""
    return digest(make(wanted, np.random.default_rng(0)))


def lexicon_fingerprint(lexicon: Lexicon) -> str:
    """A digest of the file that the lexicon would be saved as."""
    with TemporaryDirectory() as folder:
        lexicon.save(Path(folder, "lexicon.json"))
        return digest(Path(folder, "lexicon.json").read_bytes())


def digest(value: object) -> str:
    """Sixteen digits that stand for a value, and are the same in any process."""
    return hashlib.sha256(repr(_plain(value, set())).encode()).hexdigest()[:16]


def _plain(value: object, seen: set[int]) -> object:
    """The value as nested lists whose text is the same in any process."""
    if isinstance(value, str | bytes | Number | None):
        return value
    if isinstance(value, Mesh):
        return value.digest
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(repr(_plain(each, seen)) for each in value)
    if isinstance(value, FunctionType) and str(value.__module__).partition(".")[0] in OUR_PACKAGES:
        return value.__qualname__
    if id(value) in seen:  # It contains itself, as a recursive function does.
        return None
    return [type(value).__name__, *(_plain(part, seen | {id(value)}) for part in _parts(value))]


def _parts(value: object) -> list[object]:
    if isinstance(value, FunctionType):
        scope = value.__globals__
        named = [scope[name] for name in _names(value.__code__) if name in scope]
        # A library's functions go by their own code alone.
        named = [
            each.__code__ if isinstance(each, FunctionType) and each.__globals__ is not scope else each
            for each in named
        ]
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, named, enclosed]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if is_dataclass(value) and not isinstance(value, type):
        return [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, Mapping):
        return list(value.items())
    return list(value) if isinstance(value, list | tuple) else []


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)
