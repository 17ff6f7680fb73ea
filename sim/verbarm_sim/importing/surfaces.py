"""How a mesh looks: smooth between its creases, with its material or texture baked into vertex colours."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from trimesh import Trimesh
from trimesh.graph import connected_component_labels
from trimesh.remesh import subdivide
from trimesh.visual.texture import TextureVisuals

from verbarm_sim.mesh import Mesh
from verbarm_sim.rotations import Array, Vector, length, plain, unit
from verbarm_sim.shapes import GREY, Shape

CREASE = np.radians(40)  # Faces that meet more sharply keep their edge. An octagon does.
TEXTURE_DETAIL = 64  # Colour samples along a textured mesh: about one a pixel in the usual shot.
MOST_BAKED_FACES = 30_000  # Each recording stores them all.
LARGEST_TEXTURE = 512  # Pixels a side. A larger one is averaged down, or its samples would be noise.


def look_of(mesh: Trimesh) -> Shape:
    """The shape that draws a mesh."""
    visual: Any = mesh.visual
    material = visual.material if isinstance(visual, TextureVisuals) else None
    # trimesh makes up a texture for a mesh that has coordinates but no material.
    texture = material.image if material and material.image and "file_path" in material.image.info else None
    sources, faces, normals = _creased(mesh)
    vertices, colours = np.asarray(mesh.vertices)[sources], None
    if texture and visual.uv is not None:
        vertices, faces, carried = _refined(vertices, faces, np.hstack([normals, visual.uv[sources]]))
        normals, colours = unit(carried[:, :3]), _sampled(texture, carried[:, 3:])
    elif visual.kind in ("vertex", "face"):
        colours = np.array(visual.vertex_colors[sources, :3], np.uint8)
    drawn = Mesh(vertices, faces.astype(np.int32), colours, normals.astype(np.float16))
    return Shape.of_mesh("mesh", drawn, _diffuse(material))


def _diffuse(material: Any) -> Vector:
    stated = getattr(material, "kwargs", {}).get("kd")
    colour: Vector = GREY if stated is None else plain(np.clip(np.resize(stated, 3), 0, 1))
    return colour


def _creased(mesh: Trimesh) -> tuple[NDArray[np.intp], NDArray[np.intp], Array]:
    """Vertices split along creases: which vertex each came from, the new faces, and each one's normal."""
    size = mesh.extents.max()
    welded = Trimesh(mesh.vertices / size, mesh.faces)
    smooth = welded.face_adjacency_angles < CREASE
    pairs, ends = welded.face_adjacency[smooth], welded.face_adjacency_edges[smooth]
    # A corner is one vertex of one face. Corners that meet across a smooth edge share a normal.
    places = (welded.faces[pairs][:, None] == ends[:, :, None, None]).argmax(-1)
    links = (3 * pairs[:, None] + places).reshape(-1, 2)
    fans = connected_component_labels(links, welded.faces.size)  # type: ignore[no-untyped-call]
    sums = np.zeros((fans.max() + 1, 3))
    np.add.at(sums, fans, (welded.face_normals[:, None] * welded.face_angles[..., None]).reshape(-1, 3))
    corners = np.asarray(mesh.faces).ravel()
    _, firsts, faces = np.unique(corners * len(sums) + fans, return_index=True, return_inverse=True)
    return corners[firsts], faces.reshape(-1, 3), unit(sums[fans[firsts]])


def _refined(vertices: Array, faces: Any, carried: Array) -> tuple[Array, Any, Array]:
    """Long faces split until there is a vertex for each detail of a texture, with what vertices carry."""
    longest = np.ptp(vertices, axis=0).max() / TEXTURE_DETAIL
    while True:
        spans = length(vertices[faces] - vertices[np.roll(faces, 1, 1)]).max(1)
        coarse = np.flatnonzero(spans > max(longest, spans.max() / 2))
        if not len(coarse) or len(faces) + 3 * len(coarse) > MOST_BAKED_FACES:
            return vertices, faces, carried
        both, faces = subdivide(np.hstack([vertices, carried]), faces, coarse)[:2]  # type: ignore[no-untyped-call]
        vertices, carried = both[:, :3], both[:, 3:]


def _sampled(texture: Any, uv: Array) -> NDArray[np.uint8]:
    """The colours (N, 3) at texture coordinates, which repeat outside 0 to 1."""
    image = texture.convert("RGB")
    image.thumbnail((LARGEST_TEXTURE, LARGEST_TEXTURE))
    across, up = np.where((uv < 0) | (uv > 1), uv % 1, uv).T
    rows, columns = np.rint([(1 - up) * (image.height - 1), across * (image.width - 1)]).astype(int)
    colours: NDArray[np.uint8] = np.asarray(image)[rows, columns]
    return colours
