"""Bad input, and how it is reported."""

from collections.abc import Iterable
from difflib import get_close_matches

LONGEST_QUOTE = 60  # characters


class InputError(ValueError):
    """Something that the user gave cannot be used. The message is one line that names the cause."""


def unknown(what: str, given: object, choices: Iterable[str]) -> InputError:
    """An error that quotes the bad name, the nearest good one, and all the choices."""
    text, names = " ".join(str(given).split())[:LONGEST_QUOTE], list(choices)
    nearest = get_close_matches(text.casefold(), names, n=1)
    hint = f' Did you mean "{nearest[0]}"?' if nearest else ""
    return InputError(f'Unknown {what} "{text}".{hint} The choices are: {", ".join(names)}.')


def choose(what: str, given: object, choices: Iterable[str]) -> str:
    """The choice that `given` names, in any letter case."""
    names = list(choices)
    name = str(given).strip().casefold()
    if name not in names:
        raise unknown(what, given, names)
    return name
