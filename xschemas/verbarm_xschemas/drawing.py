"""Drawing a net to a file."""

from pathlib import Path

from verbarm_xschemas.net import Net

SUFFIXES = (".svg", ".png", ".pdf")
DPI = 110  # The smallest labels are then 14 pixels high.


def draw(net: Net, path: str | Path) -> Path:
    """Draw `net` in the format that the suffix of `path` names, and return the path."""
    path = Path(path)
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError(f'Cannot draw a net to "{path}". End the name in one of: {", ".join(SUFFIXES)}.')

    from matplotlib import rc_context

    from verbarm_xschemas.layout import lay_out
    from verbarm_xschemas.painting import paint

    with rc_context({"svg.fonttype": "none"}):  # Labels stay text that can be searched and edited.
        paint(lay_out(net)).savefig(path, dpi=DPI)
    return path
