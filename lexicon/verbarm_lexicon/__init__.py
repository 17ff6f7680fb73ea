"""Word senses learned from labelled f-structs, for labelling and obeying (Bailey 1997, chapters 5 to 7)."""

from .errors import LexiconError
from .explaining import Choice, Explanation, Score
from .features import FStruct
from .history import Fit, History, Merge
from .learning import learn
from .lexicon import Lexicon
from .parameters import Parameters
from .senses import Contrast, Gaussian, Multinomial, Sense

__all__ = [
    "Choice",
    "Contrast",
    "Explanation",
    "FStruct",
    "Fit",
    "Gaussian",
    "History",
    "Lexicon",
    "LexiconError",
    "Merge",
    "Multinomial",
    "Parameters",
    "Score",
    "Sense",
    "learn",
]
