"""Commands that make scenario sets and learn from them."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import verbarm
from verbarm.cli.common import Jobs, Json, Language, SchemaFiles, Seed, SetFolder, report


def demo(
    out: Annotated[Path, Option(help="The folder to write.")] = Path("verbarm-demo"),
    scenarios: Annotated[int, Option(help="How many executions to learn from.")] = 800,
    json: Json = False,
) -> None:
    """Generate, label, learn and obey, and write a page of movies and learned senses."""
    page = verbarm.demo(out, scenarios=scenarios, progress=True)
    report(json, {"page": page}, f"Open {page.resolve()} in a browser.")


def generate(
    count: Annotated[int, Argument(metavar="N", help="How many scenarios.")],
    out: Annotated[Path, Option(help="The folder of the set.")],
    seed: Seed = 0,
    where: Annotated[str | None, Option(help='Constraints, as in "schema=slide force=high".')] = None,
    video: Annotated[bool, Option(help="Film each scenario.")] = True,
    noise: Annotated[float, Option(help="The error of perception, in metres.")] = 0.0,
    clutter: Annotated[int, Option(help="How many other objects stand about.")] = 0,
    schemas: SchemaFiles = None,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Perform sampled goals and store them as a scenario set."""
    scenarios = verbarm.generate(
        count,
        out,
        seed=seed,
        where=where,
        video=video,
        noise=noise,
        clutter=clutter,
        schemas=schemas or (),
        jobs=jobs,
        progress=True,
    )
    failures = Counter(scenario.failure for scenario in scenarios)
    succeeded = failures.pop(None, 0)
    lines = [f"{out} holds {len(scenarios)} scenarios, of which {succeeded} succeeded."]
    lines += [f"{number:6} failed: {reason}" for reason, number in failures.most_common()]
    report(
        json,
        {"set": out, "scenarios": len(scenarios), "succeeded": succeeded, "failures": failures},
        "\n".join(lines),
    )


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
