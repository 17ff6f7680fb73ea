"""What learning from any source gives, and the steps that the sources share."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from verbarm.errors import InputError, choose
from verbarm.validating import MOST_FOLDS, Item, Recognition, cross_validate, scored
from verbarm_lexicon import Lexicon


@dataclass(frozen=True)
class Learned:
    """A lexicon, and how it did on examples that `protocol` held out."""

    lexicon: Lexicon
    held_out: Recognition | None
    protocol: str
    obeyed: Recognition | None = None  # The thesis's test: obey a command, then label the goal (§8.1).
    notes: Sequence[str] = ()


def narrowed(items: Sequence[Item], ignore: Collection[str], options: Mapping[str, Any]) -> Sequence[Item]:
    """The items without the features that are ignored, or that a parameter file does not list."""
    if not ignore and "values" not in options:
        return items
    features = dict.fromkeys(name for item in items for name in item.fstruct)
    kept = set(options.get("values", features)) - {choose("feature", name, features) for name in ignore}
    return [item._replace(fstruct={f: v for f, v in item.fstruct.items() if f in kept}) for item in items]


def cross_validated(lexicon: Lexicon, items: Sequence[Item], hold_out: str | None) -> Learned:
    """The lexicon of all the items, and its score on each fold. `hold_out` names what groups them."""
    groups, protocol = len({item.group for item in items}), "holding out a fifth at a time"
    if hold_out:
        if groups < 2:
            raise InputError(
                f'"{hold_out}" has only one value, so holding it out leaves nothing to learn from.'
            )
        folds = f", in {MOST_FOLDS} folds" if groups > MOST_FOLDS else " in turn"
        protocol = f'holding out each of the {groups} values of "{hold_out.strip().casefold()}"{folds}'
    return Learned(lexicon, scored(cross_validate(lexicon, items)), protocol)
