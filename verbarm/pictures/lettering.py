"""Showing words of any script: in their own letters if a font has them, and otherwise in Latin ones."""

import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import Any

from anyascii import anyascii
from matplotlib import font_manager, ft2font

FONT = "DejaVu Sans"  # matplotlib's own. It has Latin, Greek, Cyrillic and Arabic.
LONGEST = 28  # Characters.
# Before 3.11, matplotlib neither joins nor reorders letters.
SHAPES = hasattr(ft2font, "__libraqm_version__")


class Lettering:
    """Chooses how to write each word, and collects the fonts that this needs.

    `aliases` map transliterations to words, as a lexicon's do.
    """

    def __init__(self, *aliases: Mapping[str, str]) -> None:
        self._latin: dict[str, str] = {}
        for alias, word in (pair for each in aliases for pair in each.items()):
            if _family(alias) == FONT and "LATIN" in unicodedata.name(
                next(filter(str.isalpha, alias), " "), ""
            ):
                self._latin.setdefault(word, alias)
        self._families = [FONT]

    def __call__(self, word: str) -> str:
        text = word if _family(word) else self._latin.get(word) or " ".join(map(self._part, word.split()))
        if (family := _family(text)) and family not in self._families:
            self._families.append(family)
        return text if len(text) <= LONGEST else f"{text[: LONGEST - 1]}…"

    def _part(self, word: str) -> str:
        return self._latin.get(word) or anyascii(word).lower() or "?"

    @property
    def style(self) -> dict[str, Any]:
        """Text properties for the words so far. A "$" in a user's word is not mathematics."""
        return {"fontfamily": list(self._families), "parse_math": False}


@cache
def _family(text: str) -> str | None:
    """An installed font in which matplotlib can write the text."""
    if not SHAPES and any(
        unicodedata.bidirectional(c) in ("R", "AL") or unicodedata.category(c) == "Mc" for c in text
    ):
        return None
    missing = {ord(c) for c in text if unicodedata.category(c) != "Cf"} - _characters(
        font_manager.findfont(FONT)
    )
    if not missing:
        return FONT
    regular = (f for f in font_manager.fontManager.ttflist if f.style == "normal" and f.weight == 400)
    # The "Last Resort" font has every character, as a box.
    usable = sorted(
        (f for f in regular if "last" not in f.name.lower()), key=lambda f: ("Sans" not in f.name, f.name)
    )
    return next((font.name for font in usable if missing <= _characters(font.fname)), None)


@cache
def _characters(path: str) -> frozenset[int]:
    try:
        return frozenset(ft2font.FT2Font(path).get_charmap())
    except (OSError, RuntimeError):  # matplotlib's list of fonts outlives the fonts.
        return frozenset()
