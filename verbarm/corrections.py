"""Goals that a person has marked wrong for a command (Bailey 1997, §8.1.1)."""

from collections.abc import Sequence

from verbarm.linking.features import FStruct
from verbarm_lexicon import Lexicon
from verbarm_lexicon.words import key

WRONG = "wrong"  # In a lexicon's metadata, the list of [command, goal] pairs.
DIFFERENT = 2  # Features in which a goal must differ from a wrong one. With one, it often looks the same.


def corrected(lexicon: Lexicon, command: str, goals: Sequence[FStruct]) -> list[FStruct]:
    """The goals, with those that are like a wrong one for this command moved to the end."""
    asked = key(lexicon.spell(lexicon.parse(command)))
    wrong = [goal for said, goal in lexicon.metadata.get(WRONG, ()) if key(said) == asked]
    return sorted(goals, key=lambda goal: any(_distance(goal, each) < DIFFERENT for each in wrong))


def _distance(first: FStruct, second: FStruct) -> int:
    return sum(first.get(name) != second.get(name) for name in {*first, *second})
