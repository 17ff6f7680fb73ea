"""Finding, analysing, drawing and exporting nets. Each takes a schema's name, a PNML file or a `Net`."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from verbarm.errors import InputError, choose
from verbarm.storage import atomically
from verbarm_xschemas import Net
from verbarm_xschemas.drawing import picture
from verbarm_xschemas.listing import listing

if TYPE_CHECKING:
    from verbarm.schemas import Schemas
    from verbarm_xschemas.analysis import Analysis

Source = Net | str | PathLike[str]

SIGNATURES = {".svg": b"<svg", ".png": b"\x89PNG", ".pdf": b"%PDF", ".pnml": b"<pnml"}
PROLOGUE = 2000  # bytes. An XML file's root comes after its declaration and comments.


def find(source: Source, schemas: "Schemas | None" = None) -> Net:
    """The net in a file, if `source` has a suffix, or else that of one of `schemas` (by default, ours)."""
    if isinstance(source, Net):
        return source
    if Path(source).suffix:
        from verbarm_xschemas.pnml import read_pnml

        return read_pnml(Path(source))
    from verbarm.schemas import SCHEMAS

    schemas = SCHEMAS if schemas is None else schemas
    return schemas[choose("net", source, schemas)].net


def show(source: Source, out: str | PathLike[str] | None = None, schemas: "Schemas | None" = None) -> str:
    """The net as text. With `out`, it is also drawn to that .svg, .png or .pdf file."""
    net = find(source, schemas)
    if out is not None:
        _write(Path(out), picture(net, Path(out).suffix))
    return listing(net)


def analyze(source: Source, schemas: "Schemas | None" = None, *, limit: int | None = None) -> "Analysis":
    """The net's states, bounds and deadlocks. One that is unbounded or past `limit` states is refused."""
    from verbarm_xschemas import analysis

    return analysis.analyze(find(source, schemas), limit=limit)


def export(source: Source, out: str | PathLike[str], schemas: "Schemas | None" = None) -> Path:
    """Write the net as PNML, and return the path."""
    from verbarm_xschemas.pnml import to_pnml

    path = Path(out)
    if path.suffix.lower() != ".pnml":
        raise InputError(f'Cannot export a net to "{path}": its name must end in .pnml.')
    _write(path, to_pnml(find(source, schemas)))
    return path


def _write(path: Path, contents: bytes) -> None:
    suffix = path.suffix.lower()
    if path.exists():
        with path.open("rb") as old:
            beginning = old.read(PROLOGUE)
        if beginning and SIGNATURES[suffix] not in beginning:
            raise InputError(f"{path} holds something that is not {suffix[1:].upper()}. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomically(path) as file:
        file.write(contents)
