"""Showing things to people: f-structs as text, and pieces of HTML for notebooks. All text is escaped."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from verbarm_xschemas import Net
from verbarm_xschemas.drawing import picture
from verbarm_xschemas.listing import listing


def fstruct_text(fstruct: Mapping[str, object]) -> str:
    """An f-struct as `--where` would take it."""
    return " ".join(f"{name}={value}" for name, value in fstruct.items())


def outcome(failure: str | None) -> str:
    """How an episode ended."""
    return f"failed: {failure}" if failure else "succeeded"


def facts(values: Mapping[str, object]) -> str:
    """A table of names and values, without the empty ones."""
    shown = {name: value for name, value in values.items() if value not in (None, "")}
    rows = (f"<tr>{_cell('th', name)}{_cell('td', value)}</tr>" for name, value in shown.items())
    return f"<table>{''.join(rows)}</table>"


def table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """A table with a row of headings."""
    lines = [[_cell("th", each) for each in headings], *([_cell("td", each) for each in row] for row in rows)]
    return "<table>" + "".join(f"<tr>{''.join(line)}</tr>" for line in lines) + "</table>"


def _cell(tag: str, value: object) -> str:
    text = fstruct_text(value) if isinstance(value, Mapping) else "" if value is None else str(value)
    return f'<{tag} style="text-align:left">{escape(text)}</{tag}>'


def video(path: Path) -> str:
    """A player that holds the whole MP4 file, so that a saved notebook still plays it."""
    source = f"data:video/mp4;base64,{b64encode(path.read_bytes()).decode()}"
    return f'<video controls autoplay loop muted playsinline style="max-width:100%" src="{source}"></video>'


def filmed(save_movie: Callable[[Path], Path]) -> str:
    """A player for the movie that `save_movie` writes."""
    with TemporaryDirectory() as folder:
        return video(save_movie(Path(folder, "movie.mp4")))


def drawing(net: Net) -> str:
    """The net's picture, or its listing if it is too large to draw."""
    try:
        source = f"data:image/svg+xml;base64,{b64encode(picture(net, '.svg')).decode()}"
    except ValueError:
        return f"<pre>{escape(listing(net))}</pre>"
    return f'<img alt="The net {escape(net.name)}" style="max-width:100%" src="{source}">'
