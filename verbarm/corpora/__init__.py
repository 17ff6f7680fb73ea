"""Learning from whatever a user has: a scenario set, a table, or a VerbLearn directory."""

from verbarm.corpora.learned import Learned
from verbarm.corpora.sources import learn_from

__all__ = ["Learned", "learn_from"]
