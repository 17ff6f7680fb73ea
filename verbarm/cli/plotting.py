"""Commands that draw lexicons, and compare languages or speakers."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import verbarm
from verbarm.cli.common import AnyLanguage, Json, LexiconFile, Seed, report
from verbarm.cli.learning import LabelColumn, Source, chosen_lexicon


def _picture(path: Path) -> Path:
    """Refuses a bad name before any work is done."""
    from verbarm.pictures.paper import format_of

    format_of(path)
    return path


Picture = Annotated[Path, Option(metavar="FILE", help="The .png, .svg or .pdf to write.", callback=_picture)]
Whole = Annotated[bool, Option("--whole", help="Take whole labels, not their verbs alone.")]


def senses(
    out: Picture,
    words: Annotated[list[str] | None, Argument(help="[default: every verb]", show_default=False)] = None,
    language: AnyLanguage = None,
    lexicon: LexiconFile = None,
    json: Json = False,
) -> None:
    """Each sense of some words, as a distribution for each feature."""
    verbarm.pictures.save(verbarm.pictures.senses(chosen_lexicon(language, lexicon), *words or ()), out)
    report(json, {"picture": out}, f"Wrote {out}.")


def tree(
    word: Annotated[list[str], Argument(metavar="WORD", help="The word.")],
    out: Picture,
    slot: Annotated[str | None, Option(help="Its slot, if it is in several.")] = None,
    language: AnyLanguage = None,
    lexicon: LexiconFile = None,
    json: Json = False,
) -> None:
    """How a word's examples were merged into senses."""
    figure = verbarm.pictures.merge_tree(chosen_lexicon(language, lexicon), " ".join(word), slot)
    report(json, {"picture": verbarm.pictures.save(figure, out)}, f"Wrote {out}.")


def confusion(
    out: Picture,
    whole: Whole = False,
    language: AnyLanguage = None,
    lexicon: LexiconFile = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Which words are mistaken for which, when the lexicon's examples are held out a fifth at a time."""
    from verbarm.pictures.scores import confusions
    from verbarm.validating import cross_validate

    known = chosen_lexicon(language, lexicon)
    trials = cross_validate(known, seed=seed)
    verbarm.pictures.save(verbarm.pictures.confusion(known, trials, whole=whole), out)
    cells = [
        {"label": a, "said": b, "count": n} for (a, b), n in confusions(known, trials, whole).most_common()
    ]
    report(json, {"picture": out, "counts": cells}, f"Wrote {out}.")


def curve(
    out: Picture,
    methods: Annotated[
        list[str] | None,
        Option("--method", help="default or thesis. May be repeated. [default: the lexicon's]"),
    ] = None,
    splits: Annotated[int, Option(help="How many random splits to average.")] = 5,
    language: AnyLanguage = None,
    lexicon: LexiconFile = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """How recognition grows with the number of training examples."""
    from verbarm.validating import learning_curve

    known = chosen_lexicon(language, lexicon)
    curves = [
        learning_curve(known, method=each, splits=splits, seed=seed)
        for each in methods or [known.settings.method]
    ]
    verbarm.pictures.save(verbarm.pictures.learning_curves(*curves), out)
    report(json, {"picture": out, "curves": [*map(asdict, curves)]}, f"Wrote {out}.")


def compare(
    source: Source,
    first: Annotated[str, Argument(help='A language, a speaker, "language:speaker", or a column.')],
    second: Annotated[str, Argument(help="Another.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="A folder for the pictures and CSV files.")
    ] = None,
    whole: Whole = False,
    label: LabelColumn = None,
    clip: Annotated[
        str | None, Option(metavar="COLUMN", help="A table's column of clips. [default: scenario or clip]")
    ] = None,
    by: Annotated[
        str | None,
        Option(metavar="COLUMN", help="The column that names the two. [default: language or speaker]"),
    ] = None,
    clips: Annotated[int, Option(help="The most clips in the similarity matrices.")] = 200,
    json: Json = False,
) -> None:
    """Show how two languages or speakers carve up the same scenarios."""
    found = verbarm.compare(source, first, second, whole=whole, label=label, clip=clip, by=by)
    files = found.save(out, clips=clips) if out else []
    (one, other), (words, others) = found.sides, found.words
    lines = [
        f"{one.title} has {len(words)} words for {len(found.clips)} clips; {other.title} has {len(others)}."
    ]
    matches = {}
    for word, row in zip(words, found.overlap, strict=True):
        matches[word] = {others[i]: float(row[i]) for i in (-row).argsort(kind="stable") if row[i]}
        best = (f"{each} {count / row.sum():.0%}" for each, count in list(matches[word].items())[:3])
        lines += [f"{row.sum():7.4g} {word}: {', '.join(best)}"]
    lines += [f"Agreement per clip is {found.agreement.mean():.2f} on average."]
    if (same := float(found.same_word.mean())) > 0.001:
        lines += [f"They say the very same word for {same:.1%}."]
    if (r := found.correlation) is not None:
        lines += [f"Their similarity matrices correlate at r = {r:.2f}."]
    lines += [
        f"The pictures and CSV files are in {out}." if out else "--out DIR writes pictures and CSV files."
    ]
    scores = {"agreement": float(found.agreement.mean()), "same_word": same, "correlation": r}
    report(json, {"clips": len(found.clips), **scores, "overlap": matches, "files": files}, "\n".join(lines))
