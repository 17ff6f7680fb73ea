"""The informant stands in for a person who watches. It sees the recording and nothing else."""

from verbarm.informant.vocabulary import Informant, languages

__all__ = ["Informant", "languages"]
