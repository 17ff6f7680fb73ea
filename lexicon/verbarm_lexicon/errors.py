"""The one error that bad input raises, and its wording."""

import json
from collections.abc import Iterable
from difflib import get_close_matches

MAX_CHOICES = 20  # Choices listed in a message. More would not read as one line.
MAX_QUOTED = 60  # Characters of a bad value that a message repeats.


class LexiconError(ValueError):
    """A command, f-struct, example or file that a lexicon cannot use. The message is one line."""


def quote(value: object) -> str:
    """`value` in double quotes, on one line, shortened if long."""
    text = str(value)
    return json.dumps(text if len(text) <= MAX_QUOTED else text[:MAX_QUOTED] + "...", ensure_ascii=False)


def unknown(kind: str, name: object, choices: Iterable[str], where: str = "") -> LexiconError:
    """An error that quotes `name` and offers the nearest choices, or all of them if none is near."""
    choices = list(choices)
    if near := get_close_matches(str(name).casefold(), choices, n=2):
        advice = f"Did you mean {' or '.join(map(quote, near))}?"
    elif choices:
        more = " and others" if len(choices) > MAX_CHOICES else ""
        advice = f"Choose from {', '.join(map(quote, choices[:MAX_CHOICES]))}{more}."
    else:
        advice = "This lexicon has none."
    return LexiconError(f"Unknown {kind} {quote(name)}{where}. {advice}")
