"""Commands of the connectionist level."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from verbarm.cli.common import Json, report


def reason(
    file: Annotated[Path, Argument(help="A knowledge base of rules, facts and is-a statements.")],
    query: Annotated[str, Argument(help='Such as "exists x:Book own(Mary, x)".')],
    plot: Annotated[Path | None, Option(help="Draw the activity to this .png, .svg or .pdf file.")] = None,
    prime: Annotated[
        list[str] | None, Option(metavar="ENTITY", help="Make its facts count for more. May be repeated.")
    ] = None,
    phases: Annotated[int, Option(help="How many entities can be active at once.")] = 7,
    instances: Annotated[int, Option(help="How many instances of a relation can be active at once.")] = 3,
    json: Json = False,
) -> None:
    """Answer a query with the SHRUTI network: yes, no or unknown."""
    from verbarm.neural.shruti import reasoner

    answer = reasoner.reason(file, query, plot=plot, prime=prime or (), phases=phases, instances=instances)
    report(json, answer.table() | {"plot": plot}, str(answer))
