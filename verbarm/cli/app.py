"""The `verbarm` command."""

import io
import sys

from typer import Typer

from verbarm.cli import acting, data, doing, exporting, learning, nets, plotting, reasoning, serving, spatial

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
    data.info,
    data.render,
    learning.label,
    learning.learn,
    learning.explain,
    learning.predict,
    plotting.compare,
    acting.evaluate,
    exporting.export,
    serving.serve,
    reasoning.reason,
    reasoning.xschema,
):
    app.command()(command)
net = _group("Inspect the Petri nets that control the arm.")
net.command()(nets.show)
net.command()(nets.analyze)
net.command()(nets.export)
app.add_typer(net, name="net")
plot = _group("Draw what a lexicon has learned.")
for picture in (plotting.senses, plotting.tree, plotting.confusion, plotting.curve):
    plot.command()(picture)
app.add_typer(plot, name="plot")
verblearn = _group("Use the data files of VerbLearn, the thesis's own program.")
verblearn.command()(learning.run)
verblearn.command()(learning.export)
app.add_typer(verblearn, name="verblearn")
labels = _group("Exchange a set's responses as tables.")
labels.command("export")(serving.export_labels)
labels.command("import")(serving.import_labels)
app.add_typer(labels, name="labels")
study = _group("Design elicitation studies, and export them.")
for step in (serving.create, serving.links, serving.clips, serving.trials):
    study.command()(step)
app.add_typer(study, name="study")
space = _group("Use and learn spatial terms, and judge sentences about pictures.")
for use in (spatial.scene, spatial.scenario, spatial.describe, spatial.learn, spatial.judge):
    space.command()(use)
app.add_typer(space, name="spatial")


def main() -> None:
    """Run the command line. Bad input gets one line on standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A console need not have every word's script.
    try:
        app()
    except (ValueError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(BAD_INPUT)
