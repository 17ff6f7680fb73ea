"""What a lexicon learns from people's verdicts on the arm's obedience (Bailey 1997, §8.1.1)."""

import json
from collections.abc import Sequence
from copy import copy
from typing import Any, NamedTuple

from verbarm.corrections import WRONG
from verbarm.workbench.bench import Bench
from verbarm_lexicon import Lexicon
from verbarm_lexicon.words import key


class Attempt(NamedTuple):
    """A command that the arm carried out. `label` is what a person calls the action, if they have said."""

    id: int
    language: str
    episode: dict[str, Any]
    verdict: str | None
    label: str | None
    time: str


def attempts(bench: Bench, language: str) -> list[Attempt]:
    """Every command that has been given in a language, oldest first."""
    with bench.labels.transaction() as database:
        rows = database.execute(
            "SELECT * FROM attempts WHERE language = ? ORDER BY id", (language,)
        ).fetchall()
    return [Attempt(number, spoken, json.loads(episode), *rest) for number, spoken, episode, *rest in rows]


def taught(lexicon: Lexicon, verdicts: Sequence[Attempt]) -> Lexicon:
    """A copy that has heard each action's right label, and notes the goals that were wrong for a command."""
    judged = [each for each in verdicts if each.verdict]
    if examples := [(each.episode["features"], each.label) for each in judged if each.label]:
        # With stated slots, the words of a label that none of them lists are its verb.
        stated = lexicon.settings.slots
        known = {key(part) for words in lexicon.words for word in words for part in (word, *word.split())}
        new = {" ".join(w for w in label.split() if key(w) not in known) for _, label in examples}
        slots = {lexicon.slots[0].name: sorted(each for each in new if " " in each)} if stated else None
        lexicon = lexicon.updated(examples, slots=slots)
    wrong = [[each.episode["command"], each.episode["goal"]] for each in judged if each.verdict == "wrong"]
    lexicon = copy(lexicon)
    lexicon.metadata = lexicon.metadata | {
        "verdicts": [*lexicon.metadata.get("verdicts", ()), *(each.id for each in judged)],
        WRONG: [*lexicon.metadata.get(WRONG, ()), *wrong],
    }
    return lexicon
