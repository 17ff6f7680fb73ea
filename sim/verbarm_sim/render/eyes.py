"""What a policy sees: colour, depth and segmentation, from a fixed camera and from one on the hand."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.render.camera import Camera, Lens, Size, check_size
from verbarm_sim.render.canvas import Canvas
from verbarm_sim.render.stage import BACKGROUND, BODY, FIRST_OBJECT, TABLE, Stage, State
from verbarm_sim.render.tiles import FARTHEST as FAR
from verbarm_sim.rotations import Array
from verbarm_sim.scene import SWITCHES_AT, Scene
from verbarm_sim.skeleton import human

__all__ = ["BACKGROUND", "BODY", "FAR", "FIRST_OBJECT", "TABLE", "VIEWS", "Eyes"]

VIEWS = ("pixels", "depth", "segmentation", "wrist_pixels", "wrist_depth", "wrist_segmentation")
# From the thumb's side, where a grip is open, and high enough to see the hand behind a box.
FIXED_CAMERA = Camera(eye=(0.82, 0.66, 0.85), at=(0.5, -0.11, 0.1), fov=40)
# In the palm's frame, beside the wrist. From under it, the thumb hides what is grasped.
WRIST_CAMERA = Camera(eye=(0.0, 0.11, 0.02), at=(0.12, 0.0, -0.045), fov=80)
MOST_OBJECTS = 256 - FIRST_OBJECT  # That a segmentation's bytes can tell apart.
_PALM = human().index["palm"]


class Eyes:
    """Draws some of `VIEWS` of one scene, each `size` (width, height) pixels.

    Colour is uint8 (H, W, 3). Depth is float32 (H, W, 1), in metres along the camera's axis and at most
    `FAR`. Segmentation is uint8 (H, W, 1): 0 background, 1 table, 2 the body, and 3 + n for object n.
    """

    def __init__(self, scene: Scene, views: Sequence[str], size: Size) -> None:
        if unknown := [view for view in views if view not in VIEWS]:
            raise ValueError(f'Unknown view "{unknown[0]}". Use any of {", ".join(VIEWS)}.')
        check_size(size)
        if len(scene.objects) > MOST_OBJECTS and any(view.endswith("segmentation") for view in views):
            raise ValueError(
                f"A segmentation holds at most {MOST_OBJECTS} objects, not {len(scene.objects)}."
            )
        self._stage = Stage(scene, human())
        self._lit_at = np.array(
            [SWITCHES_AT * s.slider.travel if s.slider else np.inf for s in scene.objects]
        )
        self._wrist_lens = WRIST_CAMERA.lens(size)
        self._layers: dict[str, NDArray[Any]] = dict.fromkeys(views, np.empty(0))
        self._fixed = self._canvas(VIEWS[:3], FIXED_CAMERA.lens(size), size)
        self._wrist = self._canvas(VIEWS[3:], self._wrist_lens, size)

    def see(self, joint_angles: Array, object_poses: Array, object_joints: Array) -> dict[str, NDArray[Any]]:
        """A new array for each view, from angles (J), poses (N, 7) and sliders' travels (N) alone.

        So a lamp cannot remember presses: it glows while its button is held down.
        """
        pose = self._stage.pose(
            State(joint_angles, object_poses, object_joints, object_joints > self._lit_at)
        )
        if self._fixed:
            self._fixed.draw(pose)
        if self._wrist:
            self._wrist.aim(self._wrist_lens.carried(pose.frames[_PALM]))
            self._wrist.draw(pose)
        return {view: layer.copy() for view, layer in self._layers.items()}

    def _canvas(self, offered: Sequence[str], lens: Lens, size: Size) -> Canvas | None:
        """A canvas for one camera's three views, if any is wanted."""
        colour, *geometry = (view in self._layers for view in offered)
        if not (colour or any(geometry)):
            return None
        canvas = Canvas(self._stage, lens, size, colour=colour, geometry=any(geometry))
        for view, name in zip(offered, canvas.layers._fields, strict=True):
            if view in self._layers:
                self._layers[view] = getattr(canvas.layers, name)
        return canvas
