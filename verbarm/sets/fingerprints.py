"""Telling whether a user's schema is still the one that a set was begun with."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import partial
from numbers import Number
from types import CodeType, FunctionType

import numpy as np

from verbarm.schemas.schema import Schema

OUR_PACKAGES = ("verbarm", "verbarm_sim", "verbarm_xschemas")  # The manifest has their version.


def fingerprint(schema: Schema) -> str:
    """A digest of the net, phases and functions, with the constants and functions that those name.

    Comments, layout and the file's name do not count.
    """
    return hashlib.sha256(repr(_plain(schema, set())).encode()).hexdigest()[:16]


def _plain(value: object, seen: set[int]) -> object:
    """The value as nested lists whose text is the same in any process."""
    if isinstance(value, str | bytes | Number | None):
        return value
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
