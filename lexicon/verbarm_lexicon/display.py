"""A lexicon as HTML, for notebooks."""

from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .lexicon import Lexicon


def html(lexicon: "Lexicon") -> str:
    """A table with a row for each sense: its word, its number of examples and its prototype."""
    rows = [_row("th", "Word", "Examples", "Prototype")]
    for word in dict.fromkeys(word for slot in lexicon.words for word in slot):
        for number, sense in enumerate(lexicon.senses(word)):
            peaks = ", ".join(f"{name}={sense.distributions[name]}" for name in sense.prototype)
            rows.append(_row("td", "" if number else word, str(sense.count), peaks or "no peaked feature"))
    return f"<table><caption>{escape(repr(lexicon).strip('<>'))}</caption>{''.join(rows)}</table>"


def _row(tag: str, *cells: str) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(c)}</{tag}>' for c in cells) + "</tr>"
