"""The `verbarm` command."""

import sys

from typer import Typer

from verbarm.cli import acting, data, doing, learning, nets

BAD_INPUT = 2


def _group(help: str) -> Typer:
    return Typer(
        help=help,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


app = _group("A simulated arm and hand that learns what action verbs mean by doing them.")
for command in (
    data.demo,
    doing.do,
    acting.words,
    data.generate,
    learning.label,
    learning.learn,
    acting.evaluate,
):
    app.command()(command)
net = _group("Inspect the Petri nets that control the arm.")
net.command()(nets.show)
net.command()(nets.analyze)
net.command()(nets.export)
app.add_typer(net, name="net")


def main() -> None:
    """Run the command line. Bad input gets one line on standard error."""
    try:
        app()
    except (ValueError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(BAD_INPUT)
