"""Commands that inspect nets."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from verbarm import nets
from verbarm.cli.common import Json, SchemaFiles, report

if TYPE_CHECKING:
    from verbarm_xschemas.analysis import Analysis

Name = Annotated[str, Argument(metavar="NAME|FILE", help="A schema, such as slide, or a .pnml or .py file.")]


def show(
    name: Name,
    out: Annotated[Path | None, Option(help="Also draw it to this .svg, .png or .pdf file.")] = None,
    schemas: SchemaFiles = None,
    json: Json = False,
) -> None:
    """List a net's transitions, or draw it."""
    net = nets.find(name, schemas or ())
    report(json, asdict(net) | {"places": net.places, "drawing": out}, nets.show(net, out))


def analyze(
    name: Name,
    limit: Annotated[
        int | None, Option(min=1, help="The most states to visit. [default: 500000, fewer for a large net]")
    ] = None,
    schemas: SchemaFiles = None,
    json: Json = False,
) -> None:
    """Find a net's reachable states, bounds and deadlocks."""
    analysis = nets.analyze(name, schemas or (), limit=limit)
    report(json, asdict(analysis), _text(analysis))


def export(
    name: Name,
    out: Annotated[Path, Option(help="The .pnml file to write.")],
    schemas: SchemaFiles = None,
    json: Json = False,
) -> None:
    """Write a net as PNML, for other Petri net tools."""
    path = nets.export(name, out, schemas or ())
    report(json, {"file": path}, f"Wrote {path}.")


def _text(analysis: "Analysis") -> str:
    lines = [
        f"{analysis.net.upper()} has {analysis.states:,} states and {analysis.edges:,} edges.",
        f"Bounded: at most {analysis.max_tokens_in_place} tokens in a place, "
        f"and {analysis.max_tokens_per_marking} in all.",
        f"Deadlock {_after(analysis.deadlock_witness)}." if analysis.deadlock else "No deadlock.",
    ]
    if analysis.can_finish:
        lines.append("It can finish from every reachable marking.")
    if analysis.trap_witness is not None:
        lines.append(f"Only a timeout or a failing step can end it {_after(analysis.trap_witness)}.")
    if analysis.can_succeed is False:
        lines.append("No run reaches done.")
    for title, names in (("Failures", analysis.failures), ("Never fired", analysis.dead_transitions)):
        if names:
            lines.append(f"{title}: {', '.join(names)}.")
    return "\n".join(lines)


def _after(witness: tuple[str, ...] | None) -> str:
    return f"after: {', '.join(witness)}" if witness else "from the start"
