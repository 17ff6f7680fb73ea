"""A linking feature of the user's own."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np

from verbarm.errors import InputError
from verbarm.linking.features import VALUES
from verbarm_sim.recording import Recording

TAKEN = (*VALUES, "object", "mass", "turn")  # The last three share a name space with the features.
MOST_LEVELS = 100


@dataclass(frozen=True)
class Feature:
    """A quantity that `measure` takes from a recording, and the names of its levels.

    `levels` has a typical quantity for each, and serves both directions of linking: a measurement gets the
    nearest level, and a goal's level says what to aim at. Where `measure` gives None, the feature is unset.

    >>> height = Feature("height", lambda r: np.ptp(r.object_position[:, 2]), {"low": 0.05, "high": 0.15})
    >>> height.level(0.12)
    'high'
    """

    name: str
    measure: Callable[[Recording], float | None]
    levels: Mapping[str, float]

    def __post_init__(self) -> None:
        check_word("A feature's name", self.name)
        if self.name in TAKEN:
            raise InputError(f'verbarm already uses the name "{self.name}". Call the feature something else.')
        if not callable(self.measure):
            raise InputError(
                f"The measure of {self.name} is a function of a recording, not {self.measure!r}."
            )
        if not (
            isinstance(self.levels, Mapping)
            and all(map(is_number, self.levels.values()))
            and 2 <= len(set(self.levels.values())) == len(self.levels) <= MOST_LEVELS
        ):
            raise InputError(
                f"The levels of {self.name} are 2 to {MOST_LEVELS} names, each with a different number,"
                f' as in {{"low": 0.05, "high": 0.15}}, not {self.levels!r:.80}.'
            )
        for level in self.levels:
            check_word(f"A level of {self.name}", level)

    def quantity(self, recording: Recording) -> float | None:
        """What `measure` gives, as a plain number."""
        found = self.measure(recording)
        if found is not None and not is_number(found):
            raise InputError(f"The measure of {self.name} must give one number or None, not {found!r:.60}.")
        return None if found is None else float(found)

    def level(self, quantity: float) -> str:
        """The level nearest to a measurement. Midway between two, it is the one listed first."""
        return min(self.levels, key=lambda level: abs(self.levels[level] - quantity))


def is_number(value: object) -> bool:
    """Whether it is one finite number, or a truth value."""
    return isinstance(value, Real | np.bool_) and math.isfinite(value)


def check_word(what: str, name: object) -> None:
    """Raise InputError unless the name would survive being typed as in `--where "name=name"`."""
    if not isinstance(name, str) or not re.fullmatch(r"[^\s=,]+", name) or name != name.casefold():
        raise InputError(f"{what} is one word in lower case, not {name!r:.60}.")
