"""Stochastic grammars with meanings, learned by Bayesian model merging (Feldman et al. 1996, §2)."""

from .grammar import Grammar, Parse
from .learning import learn_grammar
from .rules import GrammarError, Rule, words_of

__all__ = ["Grammar", "GrammarError", "Parse", "Rule", "learn_grammar", "words_of"]
