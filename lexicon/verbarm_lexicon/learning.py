"""From labelled f-structs to a lexicon."""

from collections.abc import Iterable, Mapping
from typing import Any

from .corpus import Corpus, Example
from .errors import LexiconError
from .lexicon import Lexicon
from .parameters import Parameters
from .settings import Settings


def learn(
    examples: Iterable[Example],
    *,
    method: str = "default",
    parameters: Parameters | Mapping[str, Any] | None = None,
    world: Iterable[str] = (),
    measured: Iterable[str] = (),
    values: Mapping[str, Iterable[str]] | None = None,
    anchor: str | None = "schema",
    phrases: Iterable[str] = (),
    slots: Mapping[str, Iterable[str]] | None = None,
    aliases: Mapping[str, str] | None = None,
    separator: str = " ",
) -> Lexicon:
    """Learn the senses of every word in the examples' labels. The same input gives the same lexicon.

    Args:
        examples: Pairs of an f-struct and its label. Text and booleans are discrete, numbers are
            continuous, and None is unset. A label is text, or one filler per slot in the order spoken.
        method: "default", or "thesis" for the algorithms of Bailey (1997) as published.
        parameters: Those of Figure 6.3, for the thesis's method.
        world: The features that describe the world state, and so are never part of a goal.
        measured: Quantities to label with only where they clearly help. No goal contains them.
        values: All the values of some discrete features, including those that no example has.
        anchor: The discrete feature that a sense rarely varies in. The examples need not have it.
        phrases: Runs of words, such as "pick up", that fill one slot.
        slots: Each slot's name and words, in the order spoken. One is named "verb" or "root", and
            takes any word that no slot lists. Without this, the verb comes first and slots are found.
        aliases: Other spellings, such as transliterations, each with the word or words that it means.
        separator: What a label has between its words: " ", "-" or "".

    >>> lexicon = learn([({"dir": "away"}, "push"), ({"dir": "toward"}, "pull")])
    >>> lexicon.label({"dir": "away"}), lexicon.obey("pull")
    ('push', {'dir': 'toward'})
    """
    from .training import train  # This imports SciPy, which takes longer than loading a lexicon and obeying.

    if parameters and method == "default":
        raise LexiconError('The parameters of Figure 6.3 belong to method="thesis". The default has none.')
    settings = Settings(method, Parameters.of(parameters or {}), anchor, separator)
    settings = settings.extended(
        world=world, measured=measured, values=values, phrases=phrases, slots=slots, aliases=aliases
    )
    return Lexicon(train(Corpus().extended(examples), settings))
