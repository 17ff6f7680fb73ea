"""Convex pieces: what a mesh collides as."""

import hashlib
import logging
import zipfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import ConvexHull, QhullError
from trimesh import Trimesh
from trimesh.graph import connected_component_labels

from verbarm_sim.caching import cache_folder
from verbarm_sim.mesh import Mesh
from verbarm_sim.rotations import Array, length
from verbarm_sim.shapes import Shape

MOST_PIECES = 64  # Of one object. Planning and physics slow down with each.
MOST_CORNERS = 96  # Of one hull. A ball with so many is within 2% of round.
HULL_ERROR = 0.004  # Of the object's size. Corners that stand out by less are dropped.
CONVEX_WITHIN = 0.02  # A surface whose area and volume are this near its hull's is taken as convex.
CACHE_VERSION = 1  # Part of each cached file's name. Raise it when `_coacd` gives other pieces.
# A shallower search than CoACD's own, which takes minutes. Sixteen pieces leave a mug hollow.
COACD = {
    "threshold": 0.06,
    "max_convex_hull": 16,
    "preprocess_resolution": 40,
    "resolution": 1000,
    "mcts_nodes": 8,
    "mcts_iterations": 30,
    "mcts_max_depth": 2,
    "seed": 0,
}


def hull_of(points: ArrayLike, size: float) -> Shape:
    """The convex hull of points (N, 3), with only the corners that matter to an object of this size."""
    cloud = np.asarray(points, float)
    try:
        whole = ConvexHull(cloud)
    except QhullError as error:
        raise ValueError("it is flat, and an object needs some thickness") from error
    corners = cloud[whole.vertices]
    kept = corners[sorted(_tetrahedron(corners) | {*corners.argmin(0), *corners.argmax(0)})]
    tolerance = HULL_ERROR * min(size, 2 * float(np.ptp(corners, axis=0).max()))
    while True:
        hull = ConvexHull(kept)
        outside = (hull.equations[:, :3] @ corners.T + hull.equations[:, 3:]).max(0)
        if outside.max() < tolerance or len(kept) >= MOST_CORNERS:
            break
        kept, corners = np.vstack([kept, corners[outside.argmax()]]), corners[outside >= tolerance]
    faces = hull.simplices.astype(np.int32)
    first, second, third = hull.points[faces].swapaxes(0, 1)
    inward = (np.cross(second - first, third - first) * hull.equations[:, :3]).sum(1) < 0
    faces[inward] = faces[inward, ::-1]
    return Shape.of_mesh("hull", Mesh(hull.points, faces))


def _tetrahedron(corners: Array) -> set[int]:
    """Four corners that span a volume: each is the farthest from the span of those before it."""
    chosen, offsets = {0}, corners - corners[0]
    for _ in range(3):
        farthest = int(length(offsets).argmax())
        chosen.add(farthest)
        way = offsets[farthest]
        offsets = offsets - np.outer(offsets @ way, way) / (way @ way)
    return chosen


def decomposed(mesh: Trimesh) -> list[Shape]:
    """Hulls that together fill a mesh: its own parts if they are convex, and otherwise CoACD's."""
    size = float(mesh.extents.max())
    whole = hull_of(mesh.vertices, size)
    welded = Trimesh((mesh.vertices - whole.position) / size, mesh.faces)
    if _is_convex(welded.triangles):
        return [whole]
    apart = Trimesh((mesh.vertices - whole.position) / size, mesh.faces, process=False)
    pieces = _convex_parts(apart) or _convex_parts(welded) or _remembered(welded)
    return [hull_of(piece * size + whole.position, size) for piece in pieces]


def _is_convex(triangles: Array) -> bool:
    centred = triangles - triangles.mean((0, 1))
    try:
        hull = ConvexHull(centred.reshape(-1, 3))
    except QhullError:
        return False
    area = length(np.cross(centred[:, 1] - centred[:, 0], centred[:, 2] - centred[:, 0])).sum() / 2
    volume = np.abs(np.linalg.det(centred)).sum() / 6  # Whichever way the faces are wound.
    return bool(np.allclose([area / hull.area, volume / hull.volume], 1, atol=CONVEX_WITHIN))


def _convex_parts(mesh: Trimesh) -> list[Array]:
    """The points of each connected part, or nothing unless they are few and all convex."""
    labels = connected_component_labels(mesh.edges, len(mesh.vertices))[mesh.faces[:, 0]]  # type: ignore[no-untyped-call]
    if len(distinct := np.unique(labels)) > MOST_PIECES:
        return []
    parts = [mesh.triangles[labels == label] for label in distinct]
    return [part.reshape(-1, 3) for part in parts] if all(map(_is_convex, parts)) else []


def _remembered(mesh: Trimesh) -> list[Array]:
    """CoACD's pieces, which are kept on disk under a hash of the mesh and the settings."""
    # Rounded, so that the same mesh at another scale is the same work. Adding zero drops the sign of -0.
    vertices, faces = np.round(np.asarray(mesh.vertices), 5) + 0.0, np.asarray(mesh.faces, np.int32)
    path = _cache_path(vertices.tobytes() + faces.tobytes())
    with suppress(OSError, EOFError, ValueError, zipfile.BadZipFile), np.load(path) as archive:
        return list(archive.values())
    logging.getLogger(__name__).warning(
        "Splitting a mesh into convex pieces, which can take a minute. They are kept for later runs."
    )
    pieces = _coacd(vertices, faces)
    with suppress(OSError):  # A cache that cannot be written only costs time.
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as scratch:
            np.savez(Path(scratch, path.name), *pieces)
            Path(scratch, path.name).replace(path)
    return pieces


def _cache_path(mesh: bytes) -> Path:
    digest = hashlib.sha256(mesh + f"{COACD}{version('coacd')}".encode()).hexdigest()
    return cache_folder() / "hulls" / f"{digest}.v{CACHE_VERSION}.npz"


def _coacd(vertices: Array, faces: ArrayLike) -> list[Array]:
    import coacd

    coacd.set_log_level("off")
    pieces = [points for points, _ in coacd.run_coacd(coacd.Mesh(vertices, faces), **COACD)]
    # CoACD thickens a leaky mesh to close it, which would leave the object hovering over the table.
    low, high = vertices.min(0), vertices.max(0)
    points = np.vstack(pieces)
    fitted = [low + (piece - points.min(0)) * (high - low) / np.ptp(points, axis=0) for piece in pieces]
    return [piece for piece in fitted if np.linalg.matrix_rank(piece - piece[0], tol=1e-4) == 3]
