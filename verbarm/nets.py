"""Finding, analysing, drawing and exporting nets. Each takes a schema, its name, a net, or a file."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from verbarm.errors import InputError, choose
from verbarm.storage import atomically
from verbarm_xschemas import Net, NetBuilder
from verbarm_xschemas.drawing import picture
from verbarm_xschemas.listing import listing

if TYPE_CHECKING:
    from verbarm.own_schemas import Own
    from verbarm.schemas.schema import Schema
    from verbarm_xschemas.analysis import Analysis

Source: TypeAlias = "Schema | Net | NetBuilder | str | PathLike[str]"

SIGNATURES = {".svg": b"<svg", ".png": b"\x89PNG", ".pdf": b"%PDF", ".pnml": b"<pnml"}
PROLOGUE = 2000  # bytes. An XML file's root comes after its declaration and comments.


def find(source: Source, schemas: "Own" = ()) -> Net:
    """The net of a schema, ours or one of `schemas`, or the net in a PNML file or a file of one schema."""
    if isinstance(source, Net):
        return source
    if isinstance(source, NetBuilder):
        return source.build()
    if not isinstance(source, str | PathLike):
        return source.net
    if Path(source).suffix not in ("", ".py"):
        from verbarm_xschemas.pnml import read_pnml

        return read_pnml(Path(source))
    from verbarm.own_schemas import listed, load_schemas, with_own

    own = listed(schemas)
    if Path(source).suffix:
        first, *others = load_schemas(source)
        if others:
            raise InputError(f"{source} defines several schemas. Name one, and give the file with --schema.")
        source, own = first.name, [*own, first]
    known = with_own(own, to_run=False)
    return known[choose("net", source, known)].net


def show(source: Source, out: str | PathLike[str] | None = None, schemas: "Own" = ()) -> str:
    """The net as text. With `out`, it is also drawn to that .svg, .png or .pdf file."""
    net = find(source, schemas)
    if out is not None:
        _write(Path(out), picture(net, Path(out).suffix))
    return listing(net)


def analyze(source: Source, schemas: "Own" = (), *, limit: int | None = None) -> "Analysis":
    """The net's states, bounds and deadlocks. One that is unbounded or past `limit` states is refused."""
    from verbarm_xschemas import analysis

    return analysis.analyze(find(source, schemas), limit=limit)


def export(source: Source, out: str | PathLike[str], schemas: "Own" = ()) -> Path:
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
