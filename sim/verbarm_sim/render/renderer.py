"""Frames of a recording."""

import math
from numbers import Integral

from verbarm_sim.recording import Recording
from verbarm_sim.render.arrows import draw_forces
from verbarm_sim.render.camera import DEFAULT_SIZE, Camera, Size
from verbarm_sim.render.canvas import Canvas
from verbarm_sim.render.shot import frame_shot
from verbarm_sim.render.stage import Stage
from verbarm_sim.render.tiles import Image


class Renderer:
    """Draws one recording through one fixed camera, which is `frame_shot`'s unless given.

    `size` is width and height in pixels. `show_force` draws the hand's force on the target as arrows.
    Frames may be asked for in any order, but are quickest when little has moved since the last.
    """

    def __init__(
        self,
        recording: Recording,
        *,
        camera: Camera | None = None,
        size: Size = DEFAULT_SIZE,
        show_force: bool = False,
    ) -> None:
        if len(size) != 2 or not all(
            isinstance(side, Integral) and side > 0 and side % 2 == 0 for side in size
        ):
            raise ValueError(
                f"The size must be a positive, even width and height such as (640, 480), not {size}."
            )
        self.camera = camera or frame_shot(recording, aspect=size[0] / size[1])
        self._recording, self._show_force = recording, show_force
        self._stage = Stage(recording)
        self._canvas = Canvas(self.camera, size, self._stage.pose(0))

    def frame(self, time: float) -> Image:
        """A new RGB array (height, width, 3) for a time in seconds. Times beyond the ends show the ends."""
        if not math.isfinite(time):
            raise ValueError(f"A frame's time must be a finite number of seconds, not {time}.")
        image = self._canvas.draw(self._stage.pose(time)).copy()
        if self._show_force:
            draw_forces(image, self._recording, time, self.camera)
        return image
