"""A picture that is kept up to date by redrawing only what has changed."""

import math

import numpy as np

from verbarm_sim.render import tiles
from verbarm_sim.render.camera import Lens, Size
from verbarm_sim.render.compiled import aligned_record, entry_point, vector
from verbarm_sim.render.coverage import Grid, Mask, empty_grid, place
from verbarm_sim.render.lists import empty_lists
from verbarm_sim.render.meshes import Meshes
from verbarm_sim.render.parts import Parts
from verbarm_sim.render.pixels import TILE
from verbarm_sim.render.shadows import FOOTPRINT, SUN_CELLS, TO_SUN_GRID
from verbarm_sim.render.stage import Pose, Stage

_TILE_SCALE = np.array([[1 / TILE], [1 / TILE], [1]])


class Canvas:
    """Draws poses of one stage into its `layers`. What it drew before never shows in them.

    `colour` asks for the pixels, and `geometry` for the depth and the segmentation.
    """

    def __init__(
        self, stage: Stage, lens: Lens, size: Size, *, colour: bool = True, geometry: bool = False
    ) -> None:
        (width, height), count = size, len(stage.parts)
        rows, columns = math.ceil(height / TILE), math.ceil(width / TILE)
        self._whole_tiles = tiles.Layers(
            np.empty((rows * TILE * colour, columns * TILE * 3), np.uint8),
            np.empty((rows * TILE * geometry, columns * TILE, 1), np.float32),
            np.empty((rows * TILE * geometry, columns * TILE, 1), np.uint8),
        )
        pixels, depth, segmentation = self._whole_tiles
        pixels = pixels.reshape(-1, columns * TILE, 3)
        self.layers = tiles.Layers._make(layer[:height, :width] for layer in (pixels, depth, segmentation))
        self._by_camera, self._by_sun = (
            empty_grid(rows, columns, count),
            empty_grid(SUN_CELLS, SUN_CELLS, count),
        )
        self._by_sun.projection[:] = TO_SUN_GRID
        self._footprints = np.zeros((rows, columns), FOOTPRINT)
        self._work = aligned_record(tiles.WORKSPACE)
        self._lists = empty_lists(count)
        self._meshes, self._moved = Meshes(stage, size), np.zeros(count, bool)
        self._shown = stage.parts  # Any will do, until something is drawn.
        self._blank = True
        self.aim(lens)

    def aim(self, lens: Lens) -> None:
        """Move the camera."""
        self._lens, self._aimed = lens, True

    def draw(self, pose: Pose) -> None:
        """Bring `layers` up to date with a pose."""
        if self._aimed:
            np.multiply(self._lens.projection, _TILE_SCALE, self._by_camera.projection)
            self._work["lens"] = self._lens.rays
            self._by_camera.stale.fill(True)
        _place_parts(
            pose.parts, self._shown, self._blank, self._aimed, self._by_camera, self._by_sun, self._moved
        )
        self._meshes.update(pose, self._lens, self._moved, aimed=self._aimed)
        tiles.draw_tiles(
            self._whole_tiles,
            self._work,
            pose.parts,
            self._meshes.rasters,
            self._by_camera,
            self._by_sun,
            self._footprints,
            self._lists,
        )
        self._by_camera.stale.fill(False)
        self._by_sun.stale.fill(False)
        self._shown, self._blank, self._aimed = pose.parts, False, False


@entry_point
def _place_parts(
    parts: Parts, shown: Parts, blank: bool, aimed: bool, by_camera: Grid, by_sun: Grid, moved: Mask
) -> None:
    """Update the grids for the parts that differ from those shown, and note which have moved."""
    for number in range(len(parts)):
        part, before = parts[number], shown[number]
        moved[number] = blank
        for corner in range(8):
            for axis in range(3):
                moved[number] |= part.corners[corner, axis] != before.corners[corner, axis]
        if moved[number] or aimed or vector(part.colour) != vector(before.colour):
            place(by_camera, number, part.corners)
        if moved[number] and part.casts_shadow:
            place(by_sun, number, part.corners)
