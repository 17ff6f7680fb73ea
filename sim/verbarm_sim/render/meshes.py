"""Keeping each mesh's rasters up to date."""

import math
import operator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from verbarm_sim.mesh import Mesh
from verbarm_sim.render.camera import Lens, Size
from verbarm_sim.render.compiled import Record
from verbarm_sim.render.coverage import Mask
from verbarm_sim.render.rasters import FACING, FINENESS, NEAR, SAMPLE, VIEW, Rasters, Room, rasterise
from verbarm_sim.render.shading import TO_SUN
from verbarm_sim.render.stage import Pose, Stage
from verbarm_sim.rotations import Array, X, unit

SHADOW_FINENESS = 1.5  # Samples in the sun's raster, along what one pixel shows of the mesh.
LARGEST_SHADOW = 1024  # Samples a side.
SPACING_STEP = 1.25  # Their spacing goes in steps of this ratio, so that a moving camera seldom alters it.
_UNLIMITED = np.array([(-math.inf,) * 2, (math.inf,) * 2])
_REMEMBERED = 256  # Meshes. An object comes up in many movies.
_SUN = np.array(TO_SUN, float)
_ACROSS = unit(np.cross(_SUN, X))
_SUN_AXES = np.array([_ACROSS, np.cross(_SUN, _ACROSS)])


class Meshes:
    """The rasters of one stage's meshes, through one camera."""

    def __init__(self, stage: Stage, size: Size) -> None:
        self._meshes = stage.meshes
        self._by_camera = np.zeros((4, 4))
        self._by_camera[2, 3] = 1
        self._picture = np.array([(0, 0), size]) * FINENESS
        vertices = max((len(mesh.vertices) for mesh in self._meshes.values()), default=0)
        faces = max((len(mesh.faces) for mesh in self._meshes.values()), default=0)
        self._room = Room(np.empty((vertices, 4)), np.empty(faces, np.int32))
        self._spacings: dict[int, float] = {}
        self._capacities: dict[tuple[int, int], int] = {}
        self._used = 0
        facings = _all_facings(tuple(self._meshes.values()))
        by_camera, by_sun = np.zeros((2, len(stage.parts)), VIEW)
        self.rasters = Rasters(np.zeros(0, SAMPLE), by_camera, by_sun, facings)

    def update(self, pose: Pose, lens: Lens, moved: Mask, *, aimed: bool) -> None:
        """Rasterise the meshes that have moved, or all of them if the camera has."""
        if aimed and self._meshes:
            self._by_camera[:2], self._by_camera[3] = FINENESS * lens.projection[:2], lens.projection[2]
        for number in self._meshes:
            if not (moved[number] or aimed):
                continue
            part = pose.parts[number]
            self._draw(number, part, self.rasters.by_camera, self._by_camera, self._picture)
            spacing = _shadow_spacing(part, lens)
            if moved[number] or spacing != self._spacings[number]:
                self._spacings[number], by_sun = spacing, np.eye(4)
                by_sun[:2, :3], by_sun[2, :3] = _SUN_AXES / spacing, _SUN
                self._draw(number, part, self.rasters.by_sun, by_sun, _UNLIMITED)

    def _draw(
        self, number: int, part: Record, views: NDArray[np.void], projection: Array, limits: Array
    ) -> None:
        mesh, view, to_world = self._meshes[number], views[number], np.eye(4)
        _frame(view, projection, part["corners"], limits)
        samples = self._samples_for((number, views is self.rasters.by_sun), view)
        to_world[:3, :3], to_world[:3, 3] = part["to_local"].T, part["centre"]
        rasterise(mesh.vertices, mesh.faces, projection @ to_world, self._room, view, samples)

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


def _shadow_spacing(part: Record, lens: Lens) -> float:
    """Metres between samples in the sun's raster."""
    pixel = math.dist(part["centre"].tolist(), lens.rays[:, 3].tolist()) * math.hypot(
        *lens.rays[:, 0].tolist()
    )
    spacing = max(pixel / SHADOW_FINENESS, 2 * math.hypot(*part["half"].tolist()) / LARGEST_SHADOW)
    return math.pow(SPACING_STEP, round(math.log(spacing, SPACING_STEP)))


def _frame(view: Record, projection: Array, corners: Array, limits: Array) -> None:
    """Make a view hold the box with these corners (8, 3), or as much of it as is within limits (2, 2)."""
    columns, rows, _, depths = (corners @ projection[:, :3].T + projection[:, 3]).T.tolist()
    view["projection"] = projection
    for start, extent, places, (low, high) in zip(
        ("left", "top"), ("width", "height"), (columns, rows), limits.T.tolist(), strict=True
    ):
        first, last = (low, high) if max(depths) >= NEAR else (low, low)
        if min(depths) >= NEAR:
            seen = list(map(operator.truediv, places, depths))
            first, last = (min(max(end, low), high) for end in (min(seen), max(seen)))
        view[start], view[extent] = math.floor(first), math.ceil(last) - math.floor(first) + 1


@lru_cache(2)  # Both of a scene's cameras need them, and often the next scene's do.
def _all_facings(meshes: tuple[Mesh, ...]) -> NDArray[np.void]:
    return np.frombuffer(bytearray().join(_facings(mesh).data for mesh in meshes), FACING)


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
