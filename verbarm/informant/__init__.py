"""The informant stands in for a person who watches. It sees the recording and nothing else."""

from verbarm.informant.judging import Informant, Verdict
from verbarm.informant.reading import languages, names_a_file

__all__ = ["Informant", "Verdict", "languages", "names_a_file"]
