"""Commands that label scenarios and learn from labels."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

import verbarm
from verbarm.cli.common import Jobs, Json, Language, SetFolder, report


def label(
    folder: SetFolder,
    language: Language = "english",
    word: Annotated[str | None, Option(help="Give them this label, and do not ask the informant.")] = None,
    where: Annotated[str | None, Option(help='Which scenarios get --word, as in "schema=shake".')] = None,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Have the model informant label a set's scenarios, or give them a word of your own."""
    counts = verbarm.label(folder, language, word=word, where=where, jobs=jobs, progress=True)
    unlabelled = counts.pop(None, 0)
    lines = [f"{counts.total()} scenarios are model-labelled; no word fits {unlabelled}."]
    lines += [f"{number:6} {words}" for words, number in counts.most_common()]
    report(json, {"source": "model", "labels": counts, "unlabelled": unlabelled}, "\n".join(lines))


def learn(
    folder: SetFolder,
    out: Annotated[Path, Option(help="The lexicon file to write.")],
    language: Language = "english",
    json: Json = False,
) -> None:
    """Learn word senses from a labelled set."""
    from verbarm.learning import learn_from_set

    lexicon, score = learn_from_set(verbarm.ScenarioSet(folder), language, out=out)
    summary = f"Learned from {lexicon.metadata['examples']} examples and saved as {out}."
    if score:
        summary += (
            f"\nLearning from four fifths and testing on the other {score.examples}:"
            f" {score.label:.1%} of whole labels right, and {score.verb:.1%} of verbs."
        )
    senses = [
        {"word": word, "examples": sense.count, "prototype": sense.prototype}
        for slot in lexicon.words
        for word in slot
        for sense in lexicon.senses(word)
    ]
    report(
        json,
        {"lexicon": out, "senses": senses, "held_out": score and asdict(score)},
        f"{lexicon.describe()}\n\n{summary}",
    )
