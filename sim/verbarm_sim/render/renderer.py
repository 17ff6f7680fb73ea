"""Frames of a recording."""

import math

from verbarm_sim.recording import Recording
from verbarm_sim.render.arrows import draw_forces
from verbarm_sim.render.camera import DEFAULT_SIZE, Camera, Size, check_size
from verbarm_sim.render.canvas import Canvas
from verbarm_sim.render.playback import state_at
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
        check_size(size)
        if not isinstance(camera, Camera | None):
            raise ValueError(f"A camera is a verbarm.Camera(eye=..., at=...), not {camera!r:.60}.")
        self.camera = camera or frame_shot(recording, aspect=size[0] / size[1])
        self._recording, self._show_force = recording, show_force
        self._stage = Stage(recording.scene, recording.skeleton)
        self._canvas = Canvas(self._stage, self.camera.lens(size), size)

    def frame(self, time: float) -> Image:
        """A new RGB array (height, width, 3) for a time in seconds. Times beyond the ends show the ends."""
        if not math.isfinite(time):
            raise ValueError(f"A frame's time must be a finite number of seconds, not {time}.")
        self._canvas.draw(self._stage.pose(state_at(self._recording, time)))
        image = self._canvas.layers.pixels.copy()
        if self._show_force:
            draw_forces(image, self._recording, time, self.camera)
        return image
