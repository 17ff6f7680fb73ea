"""Drawing a net, for a file or for a notebook."""

from io import BytesIO

from verbarm_xschemas.net import Net

SUFFIXES = (".svg", ".png", ".pdf")
DPI = 110  # The smallest labels are then 14 pixels high.


def svg(net: Net) -> str:
    """The drawing as an `<svg>` element, to show inline."""
    document = picture(net, ".svg").decode()
    return document[document.index("<svg") :]


def picture(net: Net, suffix: str) -> bytes:
    """The drawing, as the contents of a file with this suffix."""
    if suffix.lower() not in SUFFIXES:
        raise ValueError(f'Cannot draw a net as "{suffix}". End the name in one of: {", ".join(SUFFIXES)}.')

    from matplotlib import rc_context

    from verbarm_xschemas.layout import lay_out
    from verbarm_xschemas.painting import paint

    file = BytesIO()
    with rc_context({"svg.fonttype": "none"}):  # Labels stay text that can be searched and edited.
        paint(lay_out(net)).savefig(file, format=suffix[1:].lower(), dpi=DPI)
    return file.getvalue()
