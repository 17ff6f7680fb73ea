"""Commands of the connectionist level."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from verbarm.cli.common import Json, Seed, report
from verbarm.errors import InputError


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


def xschema(
    name: Annotated[str, Argument(help="push, clear, or one from --schemas.")],
    objects: Annotated[
        list[str] | None, Argument(help='The fillers of its roles, such as "red block".')
    ] = None,
    scene: Annotated[str, Option(help="A shipped scene, or a scene file.")] = "blocks",
    settings: Annotated[
        list[str] | None,
        Option(
            "--set", metavar="NAME=VALUE", help="A parameter, such as force=0.8 or dir=left. May be repeated."
        ),
    ] = None,
    interrupt: Annotated[
        float | None, Option(metavar="SECONDS", help="Halt it then, and invoke it again on a silent network.")
    ] = None,
    ask: Annotated[
        list[str] | None, Option(metavar="QUESTION", help="Ask the reasoner afterwards. May be repeated.")
    ] = None,
    schemas: Annotated[Path | None, Option(help="A file of x-schemas of your own.")] = None,
    knowledge: Annotated[Path | None, Option(help="A file of rules and facts for them to ask about.")] = None,
    plot: Annotated[Path | None, Option(help="Draw the timing to this .png, .svg or .pdf file.")] = None,
    video: Annotated[Path | None, Option(help="Film the last invocation to this .mp4 or .gif file.")] = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Drive the arm with a connectionist x-schema."""
    from verbarm.connectionist import ConnectionistArm

    parameters: dict[str, Any] = {}
    for setting in settings or ():
        key, equals, value = setting.partition("=")
        if not equals or key.strip() == "interrupt":
            raise InputError(f'--set takes a parameter as NAME=VALUE, such as force=0.8, not "{setting}".')
        parameters[key.strip()] = value
    with ConnectionistArm(scene, seed=seed, schemas=schemas, knowledge=knowledge) as arm:
        outcomes = [arm.run(name, *objects or (), interrupt=interrupt, **parameters)]
        if outcomes[0].node == "halted":
            outcomes.append(arm.run(name, *objects or (), **parameters))
        answers = {question: arm.ask(question) for question in ask or ()}
    last = outcomes[-1]
    files = {"plot": plot and last.plot(plot), "video": video and last.save_movie(video)}
    result = last.table() | files | {"invocations": [each.table() for each in outcomes]}
    result["answers"] = {question: answer.table() for question, answer in answers.items()}
    lines = [
        f"{each.invocation}: {each.failure or 'succeeded'}. "
        f"Asserted: {', '.join(each.asserted) or 'nothing'}."
        for each in outcomes
    ]
    report(json, result, "\n".join(lines + [f"{question} {answer}" for question, answer in answers.items()]))
    raise Exit(0 if last.succeeded else 1)
