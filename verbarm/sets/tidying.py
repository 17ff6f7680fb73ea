"""The one form in which a set stores typed text and names."""

import unicodedata

from verbarm.errors import InputError

LONGEST_NAME = 60  # characters
_UNSEEN = " \u200b\u200e\u200f"  # Phones and pasting leave these around a word.


def tidy(text: str, what: str, longest: int) -> str:
    """The text composed, on one line, and with single spaces."""
    if len(text) > longest:
        raise InputError(f"{what} has {len(text):,} characters, past the limit of {longest:,}.")
    text = " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split()).strip(_UNSEEN)
    if any(unicodedata.category(each) in ("Cc", "Cs") for each in text):
        raise InputError(f"{what} has a character that is not text.")
    return text


def name_of(what: str, text: str) -> str:
    """The name of a language, speaker, slot or study, whatever its letter case or final stop."""
    name = tidy(text.casefold(), f"The name of the {what}", LONGEST_NAME).rstrip(". ")
    if not name:
        raise InputError(f"The {what} needs a name.")
    return name
