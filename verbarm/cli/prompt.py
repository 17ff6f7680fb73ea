"""The prompt of `verbarm do`: commands from standard input, one a line."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

import verbarm
from verbarm.errors import InputError, choose

if TYPE_CHECKING:
    from verbarm.describing import Thing

HELP = """Give one command a line, such as:
  pick up the red block
  put it on the blue block
  to open, grab then pull
  pull --object drawer
A bare verb acts on the object last used. `words` and `objects` list them. `quit` or Ctrl-D ends."""


def converse(
    agent: "verbarm.Agent", world: "verbarm.Session", obj: "Thing | None", errors: list[str]
) -> Iterator[tuple[str, list["verbarm.Episode"]]]:
    """Each command on standard input and its episodes. Bad ones are reported and added to `errors`."""
    for line in _lines():
        answers = {
            "help": HELP,
            "words": "\n".join(", ".join(slot) for slot in agent.lexicon.words),
            "objects": ", ".join(world.objects) or "None yet. The first command's --object sets the table.",
        }
        if line.casefold() in answers:
            print(answers[line.casefold()], file=sys.stderr)
            continue
        try:
            command, names = _read(line)
            target = names.get("--object", None if world.episodes else obj)
            episodes = world.obey(command, target, on=names.get("--on"))
        except (ValueError, OSError) as error:
            print(error, file=sys.stderr)
            errors.append(str(error))
        except KeyboardInterrupt:  # The world is left in mid-action, so only what came before is kept.
            return
        else:
            yield command, episodes


def _lines() -> Iterator[str]:
    """The lines of standard input up to `quit`, without blank ones and comments."""
    prompt = "verbarm> " if sys.stdin.isatty() else ""
    if prompt:
        print(HELP, file=sys.stderr)
    editable = sys.stdin.isatty() and sys.stdout.isatty()
    if editable:
        with suppress(ImportError):
            import_module("readline")  # Gives `input` a history.
    while True:
        try:
            print("" if editable else prompt, end="", file=sys.stderr, flush=True)
            line = input(prompt if editable else "").strip()
        except (EOFError, KeyboardInterrupt):
            print(end="\n" if prompt else "", file=sys.stderr)
            return
        if line.casefold() in ("quit", "exit"):
            return
        if line and not line.startswith("#"):
            yield line


def _read(line: str) -> tuple[str, dict[str, str]]:
    """A line's command, and the name that follows each option. Quotes are allowed and never needed."""
    command, *rest = (part.strip().strip("\"'") for part in re.split(r"(?<!\S)(--\w+)=?", line))
    names = {
        choose("option", option, ("--object", "--on")): name
        for option, name in zip(rest[::2], rest[1::2], strict=True)
    }
    for option, name in names.items():
        if not name:
            raise InputError(f"{option} needs the name of an object. `objects` lists them.")
    return command, names
