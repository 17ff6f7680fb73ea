"""Meshes that recordings share, kept once under their hashes. A scanned object is fifty times a recording."""

from collections.abc import Iterable
from functools import lru_cache
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.lib.npyio import NpzFile

from verbarm_sim.mesh import Mesh

FOLDER = "meshes"  # Beside the folder of the recordings.
REMEMBERED = 128  # Meshes, so that a run through a set reads each once.


def lacking(meshes: Iterable[Mesh], folder: Path | None) -> dict[str, bytes]:
    """The files, by name, of those that the folder does not have. Without a folder, of them all."""
    files = {}
    for mesh in meshes:
        if not (folder and filled(folder / _name(mesh.digest))):
            file = BytesIO()
            np.savez_compressed(file, **mesh.arrays)  # type: ignore[arg-type]
            files[_name(mesh.digest)] = file.getvalue()
    return files


def read(folder: Path, digest: str) -> Mesh:
    """The mesh with this hash."""
    path = folder.absolute() / _name(digest)
    try:
        return _remembered(path, path.stat().st_mtime_ns)
    except Exception:  # Damage surfaces as anything that zipfile, zlib or NumPy can raise.
        raise OSError(f"its mesh {path} is missing or damaged") from None


def filled(path: Path) -> bool:
    """Whether a file has been written. A power cut can leave the newest ones empty."""
    return path.exists() and path.stat().st_size > 0


@lru_cache(REMEMBERED)
def _remembered(path: Path, changed: int) -> Mesh:
    with path.open("rb") as file, NpzFile(file) as archive:
        return Mesh(**archive)


def _name(digest: str) -> str:
    return f"{digest}.npz"
