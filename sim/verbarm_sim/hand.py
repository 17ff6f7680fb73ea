"""Shapes of the hand, as the eleven finger angles: three of the thumb, then two of each finger.

Positions here are in the hand's frame: the fingers lie along x, the thumb is on +y, the palm faces -z.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from verbarm_sim.kinematics import FINGERS, LOWER, PALM, UPPER
from verbarm_sim.rotations import Array, length, turn
from verbarm_sim.skeleton import DIGITS, capsule_ends, human

Fingers = tuple[float, ...]

_LINKS, _INDEX = human().links, human().index
JOINTS = {
    digit: slice(_INDEX[digit] - PALM - 1 - (digit == "thumb"), _INDEX[digit] - PALM + 1) for digit in DIGITS
}
KNUCKLES = {digit: _LINKS[_INDEX["thumb_base" if digit == "thumb" else digit]].origin for digit in DIGITS}
_TIPS = {digit: tip for digit in DIGITS if (tip := _LINKS[_INDEX[f"{digit}_tip"]].shape)}
RADII = {digit: tip.size[0] / 2 for digit, tip in _TIPS.items()}
_BONES = {
    digit: (float(length(_LINKS[_INDEX[f"{digit}_tip"]].origin)), tip.size[2] - tip.size[0])
    for digit, tip in _TIPS.items()
}
SKIN = 0.012  # m from the hand's middle plane to the surface of the palm.


def shape(thumb: Sequence[float], *fingers: Sequence[float]) -> Fingers:
    """A hand shape from the thumb's angles and the fingers'. The last finger given stands for the rest."""
    four = (*fingers, *[fingers[-1]] * (4 - len(fingers)))
    return (*thumb, *(angle for finger in four for angle in finger))


RELAXED = shape((0.85, 0.75, 0.35), (0.55, 0.75), (0.5, 0.7), (0.5, 0.7), (0.5, 0.7))
POINTING = shape((0.75, 0.95, 0.65), (0.35, 0.1), (1.45, 1.8))
WRAP_OPEN = shape((1.5, -0.2, 0.15), (0.1, 0.25))
WRAP_CLOSED = shape((1.5, 0.6, 1.1), (1.25, 1.85))


def flat(bend: float) -> Fingers:
    """Straight fingers, bent together at the knuckles, with the thumb alongside."""
    return shape((-0.25, 1.25, 0.15), (bend, 0.0))


def _two_bones(digit: str, forward: float, inward: float) -> tuple[float, float]:
    near, far = _BONES[digit]
    cosine = (forward**2 + inward**2 - near**2 - far**2) / (2 * near * far)
    bend = math.acos(max(-0.3, min(1.0, cosine)))
    return math.atan2(inward, forward) - math.atan2(far * math.sin(bend), near + far * math.cos(bend)), bend


def reaching(digit: str, tip: Sequence[float]) -> tuple[float, ...]:
    """The digit's angles that bring the centre of its tip nearest to `tip`."""
    x, y, z = (tip[i] - KNUCKLES[digit][i] for i in range(3))
    if digit == "thumb":
        return (math.atan2(-z, y), *_two_bones(digit, math.hypot(y, z), x))
    return _two_bones(digit, x, -z)


def opposed(digit: str, centre: Array, axis: Array, gap: float) -> tuple[float, ...]:
    """The digit's angles when its pad is `gap` from `centre` along `axis`, which runs thumb to fingers."""
    side = -1 if digit == "thumb" else 1
    return reaching(digit, (centre + axis * side * (gap + RADII[digit])).tolist())


def opposition(rest: Fingers, digits: Sequence[str], centre: Array, axis: Array, gap: float) -> Fingers:
    """`rest`, with these digits `opposed`."""
    angles = np.array(rest)
    for digit in digits:
        angles[JOINTS[digit]] = opposed(digit, centre, axis, gap)
    return tuple(np.clip(angles, LOWER[FINGERS], UPPER[FINGERS]).tolist())


def _beads() -> tuple[list[int], Array, Array]:
    """Spheres that fill the forearm and hand: their links, centres in those links, and radii."""
    beads = [(PALM, (x, y, 0.0), SKIN) for x in (0.017, 0.05, 0.083) for y in (-0.03, 0.0, 0.03)]
    for number, link in enumerate(_LINKS[_INDEX["forearm"] :], _INDEX["forearm"]):
        if link.shape and link.shape.kind == "capsule":
            start, end = capsule_ends(link.shape)
            shares = (0.0, 0.3, 0.55, 0.8, 1.0) if link.name == "forearm" else (0.4, 1.0)
            beads += [(number, start + share * (end - start), link.shape.size[0] / 2) for share in shares]
    links, centres, radii = zip(*sorted(beads, key=lambda bead: bead[0]), strict=True)
    return list(links), np.array(centres), np.array(radii)


_BEAD_LINKS, _BEAD_CENTRES, BEAD_RADII = _beads()
OF_HAND = slice(_BEAD_LINKS.index(_INDEX["wrist"]), None)


def beads(positions: Array, rotations: Array) -> Array:
    """The centres (..., B, 3) of the spheres that fill the forearm and hand, from the links' frames."""
    return positions[..., _BEAD_LINKS, :] + turn(rotations[..., _BEAD_LINKS, :, :], _BEAD_CENTRES)


@lru_cache(maxsize=256)
def beads_in_hand(fingers: Fingers) -> Array:
    """The hand's spheres in its own frame."""
    positions, rotations = human().frames(np.array([0.0] * (PALM + 1) + list(fingers)))
    return np.asarray(beads(positions, rotations)[OF_HAND] - positions[PALM])


def fingertip(fingers: Fingers, digit: str) -> tuple[Array, Array]:
    """The centre of a finger's tip, and the way that it points."""
    knuckle, bend = fingers[JOINTS[digit]]
    near, far = (np.array([math.cos(angle), 0.0, -math.sin(angle)]) for angle in (knuckle, knuckle + bend))
    return KNUCKLES[digit] + _BONES[digit][0] * near + _BONES[digit][1] * far, far


def thumb_tip(fingers: Array) -> Array:
    """The centre of the thumb's tip."""
    swing, knuckle, bend = fingers[JOINTS["thumb"]]
    angles = np.array([knuckle, knuckle + bend])
    outward, forward = np.cos(angles) @ _BONES["thumb"], np.sin(angles) @ _BONES["thumb"]
    return np.add(KNUCKLES["thumb"], (forward, outward * math.cos(swing), -outward * math.sin(swing)))
