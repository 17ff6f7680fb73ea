"""Coding what people said into labels."""

from collections import Counter
from typing import Any

from verbarm.errors import InputError
from verbarm.sets.wording import label_of
from verbarm.workbench.bench import Bench
from verbarm_lexicon.words import key


def utterances(bench: Bench, language: str) -> list[dict[str, Any]]:
    """Each thing that people have said, with its label and a clip. Those that await coding come first."""
    responses = [each for each in bench.labels.responses(language=language, source="person") if each.said]
    counts = Counter((each.said, each.label) for each in responses)
    clips = {(each.said, each.label): each.scenario for each in responses}
    return [
        {"said": said, "label": label, "count": count, "clips": bench.catalogue.numbers({clips[said, label]})}
        for (said, label), count in sorted(
            counts.items(), key=lambda e: (e[0][1] is not None, -e[1], e[0][0])
        )
    ]


def uncoded(bench: Bench, language: str) -> int:
    """How many of people's answers have no label."""
    query = "SELECT count(*) FROM responses WHERE language = ? AND label IS NULL AND said != ''"
    with bench.labels.transaction() as database:
        return int(database.execute(query, (language,)).fetchone()[0])


def code(bench: Bench, language: str, said: str, label: str) -> int:
    """Give a label, or none if it is blank, to every person's response that said this. Counts them."""
    if {";", "|"} & set(label) and key(label) != key(said):
        raise InputError('Give one label here. In an imported table, ";" separates several.')
    values = label_of(label) if label.strip() else None, language, said
    with bench.labels.transaction(write=True) as database:
        query = "UPDATE responses SET label = ? WHERE language = ? AND said = ? AND source = 'person'"
        return database.execute(f"{query} AND said != ''", values).rowcount
