"""Commands that inspect nets."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from verbarm.cli.common import Json, report
from verbarm.errors import choose


def show(
    name: Annotated[str, Argument(help="slide, lift, rotate, depress or touch.")],
    out: Annotated[Path | None, Option(help="Also draw it to this .svg, .png or .pdf file.")] = None,
    json: Json = False,
) -> None:
    """Draw an x-schema."""
    from verbarm.schemas import SCHEMAS
    from verbarm_xschemas.listing import listing

    net = SCHEMAS[choose("net", name, SCHEMAS)].net
    if out:
        from verbarm_xschemas.drawing import draw

        draw(net, out)
    report(json, asdict(net) | {"places": net.places, "drawing": out}, listing(net))
