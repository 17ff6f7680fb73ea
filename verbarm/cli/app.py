"""The `verbarm` command."""

import io
import sys
from collections.abc import Callable, Mapping
from typing import Annotated

from typer import Exit, Option, Typer

from verbarm.cli import (
    acting,
    data,
    doing,
    exporting,
    grammar,
    learning,
    nets,
    plotting,
    reasoning,
    serving,
    spatial,
)

BAD_INPUT = 2
Command = Callable[..., None]


def _group(help: str, *commands: Command, named: Mapping[str, Command] | None = None) -> Typer:
    group = Typer(
        help=help,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, command in {**{each.__name__: each for each in commands}, **(named or {})}.items():
        group.command(name, short_help=(command.__doc__ or "").partition("\n")[0])(command)
    return group


app = _group(
    "A simulated arm and hand that learns what action verbs mean by doing them.",
    *(data.demo, doing.do, acting.words),
    *(data.generate, data.info, data.render),
    *(learning.label, learning.learn, learning.explain, learning.predict, plotting.compare),
    *(acting.evaluate, exporting.export, serving.serve, reasoning.reason, reasoning.xschema),
)
for name, group in {
    "net": _group("Inspect the Petri nets that control the arm.", nets.show, nets.analyze, nets.export),
    "plot": _group(
        "Draw what a lexicon has learned.", plotting.senses, plotting.tree, plotting.confusion, plotting.curve
    ),
    "verblearn": _group(
        "Use the data files of VerbLearn, the thesis's own program.", learning.run, learning.export
    ),
    "labels": _group(
        "Exchange a set's responses as tables.",
        named={"export": serving.export_labels, "import": serving.import_labels},
    ),
    "study": _group(
        "Design elicitation studies, and export them.",
        *(serving.create, serving.links, serving.clips, serving.trials),
    ),
    "grammar": _group(
        "Learn a grammar from a table of sentences, and use it.",
        *(grammar.learn, grammar.show, grammar.parse, grammar.sample),
    ),
    "spatial": _group(
        "Use and learn spatial terms, and judge sentences about pictures.",
        *(spatial.scene, spatial.scenario, spatial.describe, spatial.learn, spatial.judge),
    ),
}.items():
    app.add_typer(group, name=name, short_help=group.info.help)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"verbarm {version('verbarm')}")
        raise Exit


@app.callback()
def _options(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Typer takes the options that come before a command from here."""


def main() -> None:
    """Run the command line. Bad input gets one line on standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A console need not have every word's script.
    try:
        app()
    except (ValueError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(BAD_INPUT)
