"""What the compiled code shares: its decorators, and vectors held in registers.

A frame is fast because the loops over rays run 8 or 16 rays at a time. They do so only while they stay
in single precision, so wrap every literal in `f32`, and while all that they call is `@inlined`. They
avoid writing only on a condition, which on some processors costs more than all their arithmetic.
"""

import logging
import warnings
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from verbarm_sim.rotations import Array, Vector

Function = TypeVar("Function", bound=Callable[..., Any])
Matrix = tuple[Vector, Vector, Vector]
Record = Any  # One row of a structured array. Compiled code reads its fields as attributes.

f32 = cast(Callable[[Any], float], np.float32)
# As an index, this is spared the test for counting from the end.
unsigned = cast(Callable[[Any], int], np.uint32)
whole = cast(Callable[[Any], int], np.int64)  # numba compiles a callee afresh for each bare literal.
CACHE_LINE = 64  # Bytes.

# numba's cache notices edits to an entry point's own file and to its arguments' types, but not to the
# files that it calls into. Naming a field after this makes it notice those too.
SOURCE_STAMP = (
    f"source_{zlib.crc32(b''.join(map(Path.read_bytes, sorted(Path(__file__).parent.glob('*.py')))))}"
)

_NO_CACHE = (
    "verbarm has nowhere to keep its compiled renderer, so every run will compile it. "
    "Set NUMBA_CACHE_DIR to a folder that you can write to."
)

_njit: Any = numba.njit  # Its type stubs leave out the options that shorten compilation.
_OPTIONS: dict[str, Any] = {
    "fastmath": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,  # Nothing allocates, and counting references would cost more than the arithmetic.
}
_entry_points: list[Any] = []


class _Notice(event.Listener):
    """Says why the first picture is slow. numba sends no event for code that it loads from its cache."""

    given = False

    def on_start(self, event: Any) -> None:
        if not self.given and event.data["dispatcher"] in _entry_points:
            self.given = True
            logging.getLogger(__name__).warning("Compiling the renderer, which takes about ten seconds.")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Notice())


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code on disk."""
    dispatcher = _njit(**_OPTIONS)(function)
    _entry_points.append(dispatcher)
    try:
        dispatcher.enable_caching()
    except RuntimeError:  # Neither the installation nor the user's cache folder can be written to.
        warnings.warn(_NO_CACHE, stacklevel=1)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Compile a function that only compiled code calls into each of its callers.

    A call that was left standing would reach one of two copies: the function as first compiled or, after
    loading from the cache, as optimised again with its caller. Under `fastmath` they round differently.
    """
    return cast(Function, _njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def spliced(function: Function) -> Function:
    """Copy a function's source into its caller's. numba optimises all that a function calls once more, so
    each layer of calls that is spliced away saves seconds of compiling.
    """
    return cast(Function, _njit(inline="always", **_OPTIONS)(function))


def aligned_record(dtype: np.dtype[np.void]) -> Record:
    """A zeroed record that starts on a cache line, so that no vector of rays lies across two."""
    room = np.zeros(dtype.itemsize + CACHE_LINE, np.uint8)
    return np.frombuffer(room.data, dtype, 1, -room.ctypes.data % CACHE_LINE)[0]


def constant(values: Any) -> Vector:
    """A single-precision vector for compiled code to use as a global."""
    return cast(Vector, tuple(np.asarray(values, np.float32)))


@inlined
def vector(values: Array) -> Vector:
    return values[0], values[1], values[2]


@inlined
def rows(matrix: Array) -> Matrix:
    return (
        (matrix[0, 0], matrix[0, 1], matrix[0, 2]),
        (matrix[1, 0], matrix[1, 1], matrix[1, 2]),
        (matrix[2, 0], matrix[2, 1], matrix[2, 2]),
    )


@inlined
def get(vectors: Array, ray: int) -> Vector:
    """One ray's vector from an array (3, rays)."""
    return vectors[0, ray], vectors[1, ray], vectors[2, ray]


@inlined
def put(vectors: Array, ray: int, value: Vector) -> None:
    vectors[0, ray], vectors[1, ray], vectors[2, ray] = value


@inlined
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inlined
def along(start: Vector, direction: Vector, distance: float) -> Vector:
    """start + direction × distance"""
    return (
        start[0] + direction[0] * distance,
        start[1] + direction[1] * distance,
        start[2] + direction[2] * distance,
    )


@inlined
def mix(a: Vector, b: Vector, share_of_b: float) -> Vector:
    return along(a, minus(b, a), share_of_b)


@inlined
def normalised(a: Vector) -> Vector:
    return scaled(a, f32(1) / np.sqrt(dot(a, a) + f32(1e-20)))


@inlined
def transformed(matrix: Matrix, a: Vector) -> Vector:
    return dot(matrix[0], a), dot(matrix[1], a), dot(matrix[2], a)


@inlined
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inlined
def ramp(value: float, start: float, end: float) -> float:
    """0 up to `start`, 1 from `end` on, and linear between."""
    return clamp((f32(value) - f32(start)) / (f32(end) - f32(start)), f32(0), f32(1))
