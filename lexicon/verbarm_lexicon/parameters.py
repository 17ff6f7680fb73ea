"""The parameters of the thesis's algorithms (Bailey 1997, Figure 6.3)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from .errors import LexiconError, quote, unknown
from .words import key

RANGES = {
    "min_label": (0, 1),
    "min_explain": (0, 1),
    "min_obey": (0, 1),
    "min_set_feature": (1, math.inf),
    "min_merge": (0, 1),
    "model_prior_weight": (0, math.inf),
    "batch_size": (1, math.inf),
    "training_passes": (1, 100),
    "virtual_inertia": (0, 1e12),
    "max_virtual": (0, 1e12),
}
WHOLE = ("batch_size", "training_passes")
OTHER_NAMES = {"mininterpret": "min_obey", "maxvirtuals": "max_virtual"}  # In Appendix A and §6.2.6.


@dataclass(frozen=True)
class Parameters:
    """Figure 6.3, with its "Typical" column as the defaults.

    `virt` gives some features' virtual samples per value. The anchor otherwise has 0.05, and the rest 1.
    """

    min_label: float = 1e-7
    min_explain: float = 0.5
    min_obey: float = 1e-7
    min_set_feature: float = 1.5
    min_merge: float = 0.0
    model_prior_weight: float = 4.5
    batch_size: float = math.inf
    training_passes: int = 1
    adapt_virtuals: bool = True
    virtual_inertia: float = 50.0
    max_virtual: float = 10.0
    virt: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        checked: dict[str, Any] = {}
        for name, (least, most) in RANGES.items():
            number = checked[name] = _within(_printed(name), getattr(self, name), least, most)
            if name in WHOLE and number < math.inf:
                if not number.is_integer():
                    raise LexiconError(f"{_printed(name)} must be a whole number, not {number}.")
                checked[name] = int(number)
        if (adapt := str(self.adapt_virtuals).casefold()) not in ("true", "false"):
            raise LexiconError(f"AdaptVirtuals must be true or false, not {quote(self.adapt_virtuals)}.")
        if not isinstance(self.virt, Mapping):
            raise LexiconError(f"virt must map features to numbers, not be {quote(self.virt)}.")
        virt = {name: _within(f"virt of {quote(name)}", v, 0, 1e12) for name, v in self.virt.items()}
        vars(self).update(checked, adapt_virtuals=adapt == "true", virt=virt)

    @classmethod
    def of(cls, given: "Parameters | Mapping[str, Any]") -> "Parameters":
        """From a mapping whose names are the thesis's or ours, and whose numbers may be text.

        >>> Parameters.of({"BatchSize": "10"}).batch_size
        10
        """
        if isinstance(given, Parameters):
            return given
        names = {key(each.name): each.name for each in fields(cls)} | OTHER_NAMES
        for name in given:
            if key(name) not in names:
                raise unknown("parameter", name, (each.name for each in fields(cls)))
        return cls(**{names[key(name)]: value for name, value in given.items()})


def _printed(name: str) -> str:
    return name.title().replace("_", "")


def _within(name: str, value: Any, least: float, most: float) -> float:
    try:
        if least <= (number := float(value)) <= most:
            return number
    except (TypeError, ValueError):
        pass
    raise LexiconError(f"{name} must be a number from {least:g} to {most:g}, not {quote(value)}.")
