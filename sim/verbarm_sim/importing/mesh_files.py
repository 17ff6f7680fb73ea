"""Reading OBJ and STL files."""

import io
import re
import struct
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from trimesh import Trimesh
from trimesh.resolvers import FilePathResolver

from verbarm_sim.importing.sources import Sources
from verbarm_sim.mesh import Mesh
from verbarm_sim.shapes import Shape

MESH_TYPES = (".obj", ".stl")
MOST_TRIANGLES = 200_000  # Of one file. It is more than a picture has pixels for.
MOST_SURFACES = 100  # Of one object, one for each material. Each is rasterised on its own.
_FARTHEST = 1e30  # In a file's units. Areas of more would overflow.
_MAP_OPTIONS = re.compile(r"^(?:-[a-z]+(?: +(?:on|off|[-+.\d]+))+ +)+")  # As in `map_Kd -s 1 1 1 wood.png`.
_STL_HEADER, _STL_FACE = 84, 50  # bytes


def read_meshes(path: Path, sources: Sources) -> list[Trimesh]:
    """A file's surfaces, one for each material, in the file's own units."""
    kind = path.suffix.lower().lstrip(".")
    if path.suffix.lower() not in MESH_TYPES:
        raise ValueError("only OBJ and STL meshes can be read, so convert it")
    data = sources.read(path)
    data, triangles = _obj(data) if kind == "obj" else _stl(data)
    _check_count(triangles)
    try:
        with np.errstate(all="ignore"):
            scene = trimesh.load_scene(io.BytesIO(data), kind, _Beside(path, sources), process=False)
    except Exception as error:  # trimesh's parsers fail with whatever the bad line happens to cause.
        cause = "a face names a vertex that is not there" if isinstance(error, IndexError) else error
        raise ValueError(f"it is not a valid {kind.upper()} file ({cause})") from error
    meshes = [each for each in scene.geometry.values() if isinstance(each, Trimesh) and len(each.faces)]
    if not meshes:
        raise ValueError(f"it has no faces, so it is not a whole {kind.upper()} mesh")
    _check_count(sum(len(mesh.faces) for mesh in meshes))
    if not all(mesh.vertices.shape[1] == 3 and (abs(mesh.vertices) < _FARTHEST).all() for mesh in meshes):
        raise ValueError("a vertex is not three finite numbers")
    if not (meshes := [mesh for mesh in meshes if mesh.area > 0]):
        raise ValueError("its faces have no area")
    return meshes


def joined(meshes: list[Trimesh]) -> Shape:
    """The surfaces as one shape, without their colours."""
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    faces = np.vstack([mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)])
    return Shape.of_mesh("mesh", Mesh(np.vstack([mesh.vertices for mesh in meshes]), faces.astype(np.int32)))


def _check_count(triangles: int) -> None:
    if triangles > MOST_TRIANGLES:
        raise ValueError(f"its {triangles:,} faces are past the limit of {MOST_TRIANGLES:,}, so decimate it")


def _text(data: bytes) -> str:
    """Only names and comments are ever outside ASCII, so an unknown encoding does no harm."""
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "replace").read()


def _obj(data: bytes) -> tuple[bytes, int]:
    """The file without comments, indents and tabs, which make trimesh skip lines; and its face count."""
    text = _text(data).replace("\t", " ")
    _check_count(text.count("\nf "))
    text = re.sub(r"^ +|(?:^| )#.*", "", text, flags=re.MULTILINE)
    if (materials := len(set(re.findall(r"^usemtl .*", text, re.MULTILINE)))) > MOST_SURFACES:
        raise ValueError(f"its {materials:,} materials are past the limit of {MOST_SURFACES}")
    if re.search(r"^f (?:.* )?0\b", text, re.MULTILINE):
        raise ValueError("a face names vertex 0, and they are numbered from 1")
    if re.search(r"^f .*-", text, re.MULTILINE):
        text = "\n".join(_counted_from_the_start(text))
    return text.encode(), text.count("\nf ")


def _counted_from_the_start(text: str) -> Iterator[str]:
    """An OBJ's lines. A negative index counts back from its face, which trimesh takes for the file's end."""
    seen: Counter[str] = Counter()

    def corner(indices: str) -> str:
        return "/".join(
            str(seen[kind] + 1 + int(index)) if re.fullmatch(r"-\d+", index) else index
            for kind, index in zip(("v", "vt", "vn"), indices.split("/"), strict=False)
        )

    for line in text.replace("\\\n", " ").split("\n"):
        keyword, _, rest = line.partition(" ")
        seen[keyword] += 1
        yield " ".join(["f", *map(corner, rest.split())]) if keyword == "f" else line


def _stl(data: bytes) -> tuple[bytes, int]:
    """The file as trimesh can read it, and its count of faces."""
    if b"\0" not in data[: _STL_HEADER + _STL_FACE]:
        return _text(data).encode(), data.lower().count(b"endfacet")
    (count,) = struct.unpack_from("<I", data.ljust(_STL_HEADER), _STL_HEADER - 4)
    if len(data) < (end := _STL_HEADER + count * _STL_FACE):
        raise ValueError(f"it is cut short or is not STL: its header promises {count:,} faces")
    return data[:end], count


class _Beside(FilePathResolver):
    """Finds materials and textures near a mesh, whichever system's slashes name them."""

    def __init__(self, path: Path, sources: Sources) -> None:
        super().__init__(str(path))
        self._sources = sources

    def get(self, name: str) -> Any:
        relative = Path(_MAP_OPTIONS.sub("", name.strip()).replace("\\", "/"))
        places = (Path(self.parent, relative), Path(self.parent, relative.name))
        data = self._sources.read(next(filter(Path.is_file, places), places[0]))
        return _text(data).encode() if relative.suffix.lower() == ".mtl" else data
