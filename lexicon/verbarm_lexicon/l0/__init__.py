"""The L0 task, which joins the spatial model and the grammar learner (Feldman et al. 1996, §1)."""

from .judging import Judge, learn_l0
from .pictures import Figure

__all__ = ["Figure", "Judge", "learn_l0"]
