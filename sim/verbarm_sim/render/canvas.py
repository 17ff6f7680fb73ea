"""A picture that is kept up to date by redrawing only what has changed."""

import math

import numpy as np

from verbarm_sim.render import tiles
from verbarm_sim.render.camera import Lens, Size
from verbarm_sim.render.coverage import any_coverage, coverage
from verbarm_sim.render.meshes import Meshes
from verbarm_sim.render.parts import MESH
from verbarm_sim.render.stage import Pose, Stage
from verbarm_sim.render.tiles import SUN_CELLS, TILE
from verbarm_sim.rotations import Array

_SUN_GRID = (SUN_CELLS, SUN_CELLS)


class Canvas:
    """Draws poses of one stage through one camera. What it drew before never shows in the result."""

    def __init__(
        self, stage: Stage, lens: Lens, size: Size, *, colour: bool = True, geometry: bool = False
    ) -> None:
        width, height = size
        self._stage = stage
        self._tile_grid = (math.ceil(height / TILE), math.ceil(width / TILE))
        self._footprints = np.zeros(self._tile_grid, tiles.FOOTPRINT)
        self._work = np.zeros(1, tiles.WORKSPACE)[0]
        self.layers = tiles.Layers(
            np.empty((height * colour, width, 3), np.uint8),
            np.empty((height * geometry, width, 1), np.float32),
            np.empty((height * geometry, width, 1), np.uint8),
        )
        self._meshes = Meshes(stage, size)
        self.aim(lens)

    def aim(self, lens: Lens) -> None:
        """Move the camera."""
        self._eye, self._to_tiles = lens.eye, lens.projection / [[TILE], [TILE], [1]]
        self._work["eye"], self._work["to_direction"] = lens.eye, np.linalg.inv(lens.projection)
        self._work["forward"] = lens.projection[2]
        self._meshes.aim(lens)
        self._shown: Pose | None = None

    def draw(self, pose: Pose) -> None:
        """Bring `layers` up to date with a pose."""
        if self._shown is None:
            moved = np.ones(len(pose.parts), bool)
            stale_tiles, stale_sun_cells = np.ones(self._tile_grid, bool), np.ones(_SUN_GRID, bool)
        else:
            moved = (pose.boxes != self._shown.boxes).any((1, 2))
            changed = moved | (pose.parts["colour"] != self._shown.parts["colour"]).any(1)
            shadow_moved = moved & self._stage.casts_shadow
            boxes = np.stack([self._shown.boxes, pose.boxes], 1)
            stale_tiles = any_coverage(
                self._seen_by_camera(boxes[changed]).reshape(-1, 8, 3), self._tile_grid
            )
            stale_sun_cells = any_coverage(_seen_by_sun(boxes[shadow_moved]).reshape(-1, 8, 3), _SUN_GRID)
        self._meshes.update(pose, moved)
        candidates = tiles.Candidates(
            by_tile=coverage(
                self._seen_by_camera(pose.boxes), self._tile_grid, np.ones(len(pose.parts), bool)
            ),
            by_sun_cell=coverage(_seen_by_sun(pose.boxes), _SUN_GRID, self._stage.casts_shadow).reshape(
                SUN_CELLS**2, -1
            ),
            heights=pose.boxes[..., 2].max(1),
            seen=np.empty(len(pose.parts), bool),
            shading=np.empty(len(pose.parts), bool),
            spare=np.empty(len(pose.parts), bool),
            concave=pose.parts["kind"] == MESH,
        )
        tiles.draw_tiles(
            self.layers,
            self._work,
            pose.parts,
            self._meshes.rasters,
            candidates,
            self._footprints,
            stale_tiles,
            stale_sun_cells.ravel(),
        )
        self._shown = pose

    def _seen_by_camera(self, points: Array) -> Array:
        seen: Array = (points - self._eye) @ self._to_tiles.T
        return seen


def _seen_by_sun(points: Array) -> Array:
    seen: Array = points @ tiles.TO_SUN_GRID.T + tiles.SUN_GRID_ORIGIN
    return seen
