"""Keeping each mesh's rasters up to date."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.mesh import Mesh
from verbarm_sim.render.camera import Lens, Size
from verbarm_sim.render.compiled import Record
from verbarm_sim.render.coverage import Mask
from verbarm_sim.render.rasters import FACING, FINENESS, NEAR, SAMPLE, VIEW, Rasters, rasterise
from verbarm_sim.render.shading import TO_SUN
from verbarm_sim.render.stage import Pose, Stage
from verbarm_sim.rotations import Array, X, length, unit

SHADOW_FINENESS = 1.5  # Samples in the sun's raster, along what one pixel shows of the mesh.
LARGEST_SHADOW = 1024  # Samples a side.
_REMEMBERED = 256  # Meshes. An object comes up in many movies.
_SUN = np.array(TO_SUN, float)
_ACROSS = unit(np.cross(_SUN, X))
_SUN_AXES = np.array([_ACROSS, np.cross(_SUN, _ACROSS)])


class Meshes:
    """The rasters of one stage's meshes, through one camera."""

    def __init__(self, stage: Stage, size: Size) -> None:
        self._meshes = stage.meshes
        self._picture = np.array([(0, 0), size]) * FINENESS
        self._room = np.empty((max((len(mesh.vertices) for mesh in self._meshes.values()), default=0), 4))
        self._capacities: dict[tuple[int, int], int] = {}
        self._used = 0
        facings = np.concatenate([np.zeros(0, FACING), *map(_facings, self._meshes.values())])
        by_camera, by_sun = np.zeros((2, len(stage.casts_shadow)), VIEW)
        self.rasters = Rasters(np.zeros(0, SAMPLE), by_camera, by_sun, facings)

    def aim(self, lens: Lens) -> None:
        """Set the camera for later updates."""
        self._eye, self._focal = (
            lens.eye,
            float(
                length(lens.projection[0] - lens.projection[2] * (lens.projection[0] @ lens.projection[2]))
            ),
        )
        projection = np.column_stack([lens.projection, -lens.projection @ self._eye])
        self._by_camera = np.vstack([FINENESS * projection[:2], (0, 0, 0, 1), projection[2]])

    def update(self, pose: Pose, moved: Mask) -> None:
        """Rasterise the meshes that have moved."""
        for number, mesh in self._meshes.items():
            if not moved[number]:
                continue
            part, corners = pose.parts[number], np.column_stack([pose.boxes[number], np.ones(8)])
            to_world = np.eye(4)
            to_world[:3, :3], to_world[:3, 3] = part["to_local"].T, part["centre"]
            views = self.rasters.by_camera[number], self.rasters.by_sun[number]
            _frame(views[0], self._by_camera, corners, self._picture)
            _frame(views[1], self._by_sun(part), corners, None)
            for which, view in enumerate(views):
                samples = self._samples_for((number, which), view)
                rasterise(mesh.vertices, mesh.faces, view["projection"] @ to_world, self._room, view, samples)

    def _by_sun(self, part: Record) -> Array:
        pixel = length(part["centre"] - self._eye) / self._focal
        spacing = max(pixel / SHADOW_FINENESS, 2 * length(part["half"]) / LARGEST_SHADOW)
        projection = np.eye(4)
        projection[:2, :3], projection[2, :3] = _SUN_AXES / spacing, _SUN
        return projection

    def _samples_for(self, key: tuple[int, int], view: Record) -> NDArray[np.void]:
        """A view's place among the samples. If it has outgrown its old one, it gets a larger at the end."""
        needed, samples = view["width"] * view["height"], self.rasters.samples
        if needed > self._capacities.get(key, 0):
            view["start"], self._capacities[key] = self._used, 2 * needed
            self._used += 2 * needed
            if self._used > len(samples):
                samples = np.empty(2 * self._used, SAMPLE)
                samples[: view["start"]].view(np.uint8)[:] = self.rasters.samples[: view["start"]].view(
                    np.uint8
                )
                self.rasters = self.rasters._replace(samples=samples)
        return samples[view["start"] :]


def _frame(view: Record, projection: Array, corners: Array, limits: Array | None) -> None:
    """Make a view hold the box with these corners (8, 4), or as much of it as is within limits (2, 2)."""
    seen = corners @ projection.T
    places: Array = seen[:, :2] / np.maximum(seen[:, 3:], NEAR)
    if limits is not None:
        places = limits if seen[:, 3].min() < NEAR else places.clip(*limits)
    low, high = np.floor(places.min(0)), np.ceil(places.max(0))
    view["projection"], (view["left"], view["top"]) = projection, low
    view["width"], view["height"] = high - low + 1


@lru_cache(_REMEMBERED)
def _facings(mesh: Mesh) -> NDArray[np.void]:
    facings = np.zeros(len(mesh.faces), FACING)
    if mesh.vertex_normals is None:
        first, second, third = mesh.vertices[mesh.faces].swapaxes(0, 1)
        facings["normals"] = unit(np.cross(second - first, third - first))[:, None]
    else:
        facings["normals"] = mesh.vertex_normals[mesh.faces]
    if mesh.colours is not None:
        facings["colours"] = np.square(mesh.colours / 255)[mesh.faces]
    return facings
