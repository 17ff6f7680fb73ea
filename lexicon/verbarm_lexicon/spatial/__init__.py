"""Regier's model of spatial terms, learned from outlines and positive examples (Feldman et al. 1996, §3)."""

from .model import SpatialModel, learn_terms
from .outlines import Movie, SpatialError

__all__ = ["Movie", "SpatialError", "SpatialModel", "learn_terms"]
