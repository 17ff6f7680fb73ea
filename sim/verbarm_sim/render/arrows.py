"""The hand's force on the target, drawn over the picture so that neither of them can hide it."""

import math

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw

from verbarm_sim.recording import TICK, Recording
from verbarm_sim.render.camera import Camera
from verbarm_sim.render.tiles import Image
from verbarm_sim.rotations import Array, length, unit

ONE_NEWTON = 0.025  # m of arrow. Length goes with the root of force, so a touch and a heave both fit.
LONGEST = 0.3  # m
WEAKEST = 0.05  # N. Less is a graze.
LINGER = 5  # Ticks. A hit can last just one, and would fall between two frames.
FILL, OUTLINE = (255, 120, 0), (40, 20, 0)
SHAFT, HEAD = 0.006, 0.018  # Half widths, as shares of the picture's height.
OVERSAMPLING = 3  # Pillow draws without anti-aliasing.


def forces(recording: Recording, time: float) -> list[tuple[Array, Array]]:
    """The point and the vector of the hand's normal force on the target, at its recent strongest.

    The two sides of a grip would cancel, so contacts that oppose the strongest make a second force.
    """
    now = min(max(round(time / TICK), 0), len(recording) - 1)
    first = max(now - LINGER + 1, 0)
    tick = first + recording.contact_force[first : now + 1].argmax()
    touches = recording.touches[recording.touches["tick"] == tick]
    if not len(touches):
        return []
    carried = recording.object_position[now] - recording.object_position[tick]
    agrees = touches["normal"] @ touches["normal"][touches["force"].argmax()] > 0
    return [
        (np.average(side["point"], 0, side["force"]) + carried, side["force"] @ side["normal"])
        for side in (touches[agrees], touches[~agrees])
        if side["force"].sum() >= WEAKEST
    ]


def draw_forces(image: Image, recording: Recording, time: float, camera: Camera) -> None:
    """Draw an arrow onto each point of contact, the way that the hand pushes."""
    height, width, _ = image.shape
    for point, force in forces(recording, time):
        reach = unit(force) * min(ONE_NEWTON * math.sqrt(length(force)), LONGEST)
        ends = (np.array([point - reach, point]) - camera.eye) @ camera.projection((width, height)).T
        if (ends[:, 2] > 0).all():
            tail, tip = ends[:, :2] / ends[:, 2:]
            _draw_polygon(image, _arrow(tail, tip, height))


def _arrow(tail: Array, tip: Array, height: int) -> Array:
    """An arrow's outline in pixels. A short one shrinks all over, to keep its shape."""
    forward = unit(tip - tail) * min(height, float(length(tip - tail)) / (3 * HEAD))
    side, neck = np.array([-forward[1], forward[0]]), tip - 2 * HEAD * forward
    half = [(tail, SHAFT), (neck, SHAFT), (neck, HEAD)]
    return np.array([*(at + side * by for at, by in half), tip, *(at - side * by for at, by in half[::-1])])


def _draw_polygon(image: Image, outline: Array) -> None:
    limits = image.shape[1::-1]
    left, top = np.clip(np.floor(outline.min(0)), 0, limits).astype(int)
    right, bottom = np.clip(np.ceil(outline.max(0)), 0, limits).astype(int)
    if left == right or top == bottom:
        return
    patch = Pillow.fromarray(image[top:bottom, left:right].repeat(OVERSAMPLING, 0).repeat(OVERSAMPLING, 1))
    points = (outline - (left, top)) * OVERSAMPLING
    ImageDraw.Draw(patch).polygon(points.ravel().tolist(), FILL, OUTLINE, width=OVERSAMPLING)
    image[top:bottom, left:right] = np.asarray(patch.reduce(OVERSAMPLING))
