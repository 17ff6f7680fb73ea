"""Short lists of the parts that a tile's rays may meet."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.render.compiled import Record, inlined, unsigned
from verbarm_sim.render.coverage import Mask

List = NDArray[np.uint32]  # How many parts, and then their numbers, in order.


class Lists(NamedTuple):
    """Room for the parts that are worth testing."""

    seen: List  # In the tile being drawn.
    shading: List
    spare: List
    marks: Mask  # (parts)


def empty_lists(parts: int) -> Lists:
    """Lists with room for so many parts."""
    seen, shading, spare = np.zeros((3, parts + 1), np.uint32)
    return Lists(seen, shading, spare, np.zeros(parts, bool))


@inlined
def append(numbers: List, number: int, wanted: bool) -> None:
    """Add a number to a list, if it is wanted."""
    numbers[numbers[0] + 1] = number
    numbers[0] += wanted


@inlined
def list_marked(marks: Mask, numbers: List) -> None:
    """Make a list of the parts that are marked."""
    count = unsigned(0)
    for number in range(len(marks)):
        numbers[count + 1] = number
        count = unsigned(count + marks[number])
    numbers[0] = count


@inlined
def top_of(part: Record) -> float:
    """A height that a part does not rise above."""
    top = part.corners[0, 2]
    for corner in range(1, 8):
        top = max(top, part.corners[corner, 2])
    return float(top)
