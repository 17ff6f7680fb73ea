"""The data files of VerbLearn, the thesis's own program (Bailey 1997, Appendix A)."""

from verbarm.verblearn.files import (
    Dataset,
    Grounded,
    ParameterFile,
    Ungrounded,
    read_dataset,
    read_fstructs,
    read_labels,
    read_parameters,
    read_specs,
    write_dataset,
    write_fstructs,
    write_labels,
    write_parameters,
    write_specs,
)
from verbarm.verblearn.home import Home, export, run

__all__ = [
    "Dataset",
    "Grounded",
    "Home",
    "ParameterFile",
    "Ungrounded",
    "export",
    "read_dataset",
    "read_fstructs",
    "read_labels",
    "read_parameters",
    "read_specs",
    "run",
    "write_dataset",
    "write_fstructs",
    "write_labels",
    "write_parameters",
    "write_specs",
]
