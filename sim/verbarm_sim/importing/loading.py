"""An object from a file, at a size that a hand can deal with."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from verbarm_sim.importing.mesh_files import joined, read_meshes
from verbarm_sim.importing.resting import points_of
from verbarm_sim.importing.solids import Model, assembled
from verbarm_sim.importing.sources import Sources
from verbarm_sim.importing.surfaces import look_of
from verbarm_sim.importing.urdf import read_urdf
from verbarm_sim.objects import LIMITS, standard_name
from verbarm_sim.scene import Solid
from verbarm_sim.shapes import scaled

THINNEST = 0.0005  # m. Anything thinner falls through the solver's tolerances.
MOST_MISMATCH = 5.0  # Between the sizes of what is drawn and what collides. More is a slip in `scale`.
_REMEMBERED = 1000  # Objects, so that a run of episodes reads each file once.
_loaded: dict[tuple[Path, float | None, str | None], tuple[Solid, Sources]] = {}


def load(path: Path, *, size: float | None = None, up: str | None = None) -> Solid:
    """The object in a URDF, OBJ or STL file, not yet placed. Whatever is wrong with it raises ValueError.

    `size` is the longest side in metres, in place of the file's own. `up` is the file's upward axis.
    """
    key = path.absolute(), size, up
    try:
        if key not in _loaded or not _loaded[key][1].unchanged():
            if len(_loaded) >= _REMEMBERED:
                del _loaded[next(iter(_loaded))]
            sources = Sources()
            _loaded[key] = _read(*key, sources), sources
        return _loaded[key][0]
    except OSError as error:
        raise ValueError(f"Cannot use the object {path}: {error.strerror or error}.") from error
    except ValueError as error:
        raise ValueError(f"Cannot use the object {path}: {error}.") from error


def _read(path: Path, size: float | None, up: str | None, sources: Sources) -> Solid:
    suffix = path.suffix.lower()
    model = read_urdf(path, sources) if suffix == ".urdf" else _read_mesh(path, sources)
    for name in ("mass", "friction"):
        value, (least, most) = getattr(model, name), LIMITS[name]
        if value is not None and not least <= value <= most:
            raise ValueError(f"its {name} is {value:g}, and must be from {least:g} to {most:g} (SI units)")
    return assembled(_sized(model, size), standard_name(path.stem), up or (None if suffix == ".obj" else "z"))


def _read_mesh(path: Path, sources: Sources) -> Model:
    meshes = read_meshes(path, sources)
    return Model((joined(meshes),), tuple(map(look_of, meshes)))


def _sized(model: Model, size: float | None) -> Model:
    points = np.vstack(list(map(points_of, model.shapes)))
    longest, (least, most) = float(np.ptp(points, axis=0).max()), LIMITS["size"]
    if size is None and not least <= longest <= most:
        raise ValueError(_wrong_size(longest))
    drawn = float(np.ptp(np.vstack(list(map(points_of, model.looks))), axis=0).max())
    if drawn > MOST_MISMATCH * longest or longest > MOST_MISMATCH * drawn:
        raise ValueError(
            f"it is drawn {drawn:.4g} m long but collides as {longest:.4g} m. Is one mesh in millimetres? "
            "Check each `scale`"
        )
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
    if least <= (size := longest / 1000) <= most:
        return f"{problem}. If the file is in millimetres, give size={size:.4g}, or --size {size:.4g}"
    return (
        f"{problem}. Files are read in metres, not millimetres or inches. "
        "To rescale it, give its longest side in metres as `size`, or with --size"
    )
