"""A stand-in for a speaker: which spatial terms are true of a clip. Its labels are model-labelled.

It works from the bodies' faces, bounding boxes and track. The model is given none of these.
"""

import numpy as np

import verbarm_assets
from verbarm.space.clips import UP, Pair
from verbarm_sim.rotations import Array

SIDES = (("left", "right"), ("bottom", "top"), ("front", "back"))
TOUCH = 0.08  # Radii of the smaller body.
NEAR = 4.0  # Radii: 10 cm for a 5 cm block.
DIAGONAL = 0.3  # A second side counts when its gap is within this share of the widest: about 10° either way.
CIRCUIT = 1.5 * np.pi  # rad about the landmark, to have gone round it.


def languages() -> list[str]:
    """Those that have spatial terms."""
    return list(verbarm_assets.table("spatial/terms"))


def true_terms(facts: set[str], language: str) -> list[str]:
    """The language's terms that these facts make true."""
    return [
        term
        for term, senses in verbarm_assets.table("spatial/terms")[language].items()
        if any(all((fact.lstrip("!") in facts) != fact.startswith("!") for fact in s.split()) for s in senses)
    ]


def facts_of(pair: Pair, track: Array) -> set[str]:
    """What happened, in the words of `spatial/terms.toml`."""
    landmark, (normals, offsets) = pair.landmark, pair.planes
    inside = np.asarray((track @ landmark.normals.T < landmark.reach(landmark.normals)).all(1))
    gaps = (track @ normals.T - offsets).max(1) / pair.radius
    clear = np.abs(track) - landmark.half - pair.trajector.half  # Between bounding boxes, along each axis.
    widest = clear.max(1, keepdims=True)
    beyond = (clear >= widest - DIAGONAL * np.abs(widest)) & ~inside[:, None]
    first, last = (
        {SIDES[axis][int(track[at, axis] > 0)] for axis in np.flatnonzero(beyond[at])} for at in (0, -1)
    )
    overhead = (track[:, UP] > 0) & (np.delete(clear, UP, 1) < 0).all(1) & (gaps > TOUCH)
    turned = max(np.ptp(np.unwrap(np.arctan2(track[:, axis], track[:, 0]))) for axis in {UP, -1})
    holding = {
        "flat": track.shape[1] == 2,
        "upright": landmark.half[UP] > np.delete(landmark.half, UP).max() * 1.2,
        "inside": inside[-1],
        "touching": gaps[-1] < TOUCH and not inside[-1],
        "near": gaps[-1] < NEAR and not inside[-1],
        "was-inside": inside[0],
        "entered": inside.any(),
        "overflew": overhead.any(),
        "circled": turned > CIRCUIT,
    }
    return {fact for fact, holds in holding.items() if holds} | last | {f"was-{side}" for side in first}
