"""Pictures of lexicons and comparisons. Each function returns a matplotlib `Figure`, which `save` writes."""

from verbarm.pictures.comparison import agreement, overlap, similarity
from verbarm.pictures.distributions import senses
from verbarm.pictures.paper import save
from verbarm.pictures.scores import confusion, learning_curves
from verbarm.pictures.tree import merge_tree

__all__ = [
    "agreement",
    "confusion",
    "learning_curves",
    "merge_tree",
    "overlap",
    "save",
    "senses",
    "similarity",
]
