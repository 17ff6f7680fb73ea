"""Scenario sets in other tools' formats. `docs/exports.md` describes each."""

from verbarm.exporting.demonstrations import reset_arguments
from verbarm.exporting.formats import FORMATS, Export, export

__all__ = ["FORMATS", "Export", "export", "reset_arguments"]
