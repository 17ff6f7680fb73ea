"""An object from a file, at a size that a hand can deal with."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from verbarm_sim.importing.mesh_files import joined, read_meshes
from verbarm_sim.importing.resting import points_of
from verbarm_sim.importing.solids import Model, assembled
from verbarm_sim.importing.surfaces import look_of
from verbarm_sim.importing.urdf import read_urdf
from verbarm_sim.objects import LIMITS
from verbarm_sim.scene import Solid
from verbarm_sim.shapes import scaled

THINNEST = 0.0005  # m. Anything thinner falls through the solver's tolerances.
_REMEMBERED = 64  # Files, so that a run of episodes reads each once.


def load(path: Path, *, size: float | None = None, up: str | None = None) -> Solid:
    """The object in a URDF, OBJ or STL file, not yet placed. Whatever is wrong with it raises ValueError.

    `size` is the longest side in metres, in place of the file's own. `up` is the file's upward axis.
    """
    try:
        status = path.stat()
        return _load(path.absolute(), (status.st_mtime_ns, status.st_size), size, up)
    except FileNotFoundError as error:
        raise ValueError(f"Cannot use the object {path}: there is no such file.") from error
    except OSError as error:
        raise ValueError(f"Cannot use the object {path}: {error.strerror or error}.") from error
    except ValueError as error:
        raise ValueError(f"Cannot use the object {path}: {error}.") from error


@lru_cache(_REMEMBERED)
def _load(path: Path, version: tuple[int, int], size: float | None, up: str | None) -> Solid:
    suffix = path.suffix.lower()
    model = read_urdf(path) if suffix == ".urdf" else _read_mesh(path)
    for name in ("mass", "friction"):
        value, (least, most) = getattr(model, name), LIMITS[name]
        if value is not None and not least <= value <= most:
            raise ValueError(f"its {name} is {value:g}, and must be from {least:g} to {most:g} (SI units)")
    name = " ".join(path.stem.casefold().split())
    return assembled(_sized(model, size), name, up or (None if suffix == ".obj" else "z"))


def _read_mesh(path: Path) -> Model:
    meshes = read_meshes(path)
    return Model((joined(meshes),), tuple(map(look_of, meshes)))


def _sized(model: Model, size: float | None) -> Model:
    points = np.vstack(list(map(points_of, model.shapes)))
    longest, (least, most) = float(np.ptp(points, axis=0).max()), LIMITS["size"]
    if size is None and not least <= longest <= most:
        raise ValueError(_wrong_size(longest))
    factor = (size or longest) / longest
    centred = points - points.mean(0)
    if np.ptp(centred @ np.linalg.eigh(centred.T @ centred)[1][:, 0]) * factor < THINNEST:
        raise ValueError(f"it is flat, and an object must be at least {THINNEST * 1000:g} mm thick")
    return replace(
        model,
        shapes=tuple(scaled(shape, factor) for shape in model.shapes),
        looks=tuple(scaled(shape, factor) for shape in model.looks),
        centre=None if model.centre is None else model.centre * factor,
    )


def _wrong_size(longest: float) -> str:
    least, most = LIMITS["size"]
    problem = f"it is {longest:.4g} m long, and an object must be from {least:g} to {most:g} m"
    remedy = "give its longest side in metres, in a SceneObject or a scene file"
    for unit, metres in (("millimetres", 0.001), ("centimetres", 0.01)):
        if longest > 2 * most and least <= longest * metres <= most:
            return f"{problem}. If the file is in {unit}, {remedy}: size={longest * metres:.4g}"
    return f"{problem}. Lengths are read as metres, not millimetres or inches. To rescale it, {remedy}: size=0.08"
