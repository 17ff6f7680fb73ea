"""Word senses learned from labelled f-structs, for labelling and obeying (Bailey 1997, chapters 5 to 7)."""

from .errors import LexiconError
from .features import FStruct
from .learning import learn
from .lexicon import Lexicon
from .senses import Gaussian, Multinomial, Sense

__all__ = ["FStruct", "Gaussian", "Lexicon", "LexiconError", "Multinomial", "Sense", "learn"]
