"""What can be told about an object by looking at it."""

from dataclasses import replace

import numpy as np

from verbarm_sim.hulls import extent, sides
from verbarm_sim.rotations import X, Z, about, matrix
from verbarm_sim.scene import Solid

HAND_WIDTH = 0.09  # m. An object is large if its middle side is longer, and it is wider all round.
BRANCHED_WIDTH = 0.12  # m. The same for an object of several hulls, which has narrower parts to take.
FINGERTIP_WIDTH = 0.035  # m. An object whose longest side is shorter is tiny.
ELONGATION = 2.5  # Longest side over middle side.
HANDLE_HEIGHT = 0.12  # m. Anything lower leaves a wrapped hand no room above the table.
WIDEST_WRAP = 0.06  # m
_LEVEL = about(Z, np.radians(np.arange(0, 180, 10))) @ X


def is_button(solid: Solid) -> bool:
    """Whether it has a part that springs back."""
    return bool(solid.slider and solid.slider.spring)


def is_drawer(solid: Solid) -> bool:
    """Whether it has a part that slides by a handle."""
    return bool(solid.slider and solid.slider.handle)


def handled(solid: Solid) -> Solid:
    """The object as a hand deals with it: a drawer is its handle."""
    return replace(solid, shapes=solid.slider.handle) if solid.slider and solid.slider.handle else solid


def is_small(solid: Solid) -> bool:
    """Whether the hand can get round it."""
    part = handled(solid)
    branched = len(part.shapes) > 1 and part.shapes[0].mesh
    if sides(part)[1] < (BRANCHED_WIDTH if branched else HAND_WIDTH):
        return True
    across = _LEVEL @ matrix(solid.orientation)  # A mug is tall and has a handle, but is narrow one way.
    return bool((extent(part.shapes, across) + extent(part.shapes, -across)).min() < HAND_WIDTH)


def is_tiny(solid: Solid) -> bool:
    """Whether it has room for no more than a thumb and one finger."""
    return bool(sides(handled(solid))[2] < FINGERTIP_WIDTH)


def is_elongated(solid: Solid) -> bool:
    """Whether it is long and thin."""
    _, middle, longest = sides(handled(solid))
    return bool(longest > ELONGATION * middle)


def is_upright(solid: Solid) -> bool:
    """Whether it stands tall and thin enough to wrap the fingers round."""
    axes, shapes = matrix(solid.orientation), handled(solid).shapes
    depth, width, height = extent(shapes, axes) + extent(shapes, -axes)
    return bool(height > HANDLE_HEIGHT and np.maximum(depth, width) < WIDEST_WRAP * np.sqrt(2))


def usual_grip(solid: Solid) -> str | None:
    """The grip that the nets choose for it, or None if it is too large for any."""
    if not is_small(solid):
        return None
    return "pinch" if is_tiny(solid) else "wrap" if is_upright(solid) else "grasp"
