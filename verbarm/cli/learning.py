"""Commands that label scenarios, learn from labels, and ask a lexicon."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import verbarm
from verbarm.cli.common import AnyLanguage, Jobs, Json, LexiconFile, Seed, SetFolder, report
from verbarm.errors import InputError

if TYPE_CHECKING:
    from verbarm_lexicon import Explanation, Lexicon

Source = Annotated[
    Path, Argument(metavar="SET|TABLE", help="A scenario set, or a CSV, TSV or JSON Lines file.")
]
LabelColumn = Annotated[
    str | None, Option(metavar="COLUMN", help="A table's column of words. [default: label, word or verb]")
]


def _columns(help: str) -> Any:
    return Option(metavar="COLUMNS", help=f"{help} Put commas between them.")


def label(
    folder: SetFolder,
    language: Annotated[
        str | None, Option(help="The language, or a vocabulary file. [default: english, or the table's own]")
    ] = None,
    table: Annotated[
        Path | None,
        Option("--from", metavar="FILE", help="People's labels: scenario, label and perhaps speaker."),
    ] = None,
    word: Annotated[str | None, Option(help="Give them this label, and do not ask the informant.")] = None,
    where: Annotated[str | None, Option(help='Which scenarios get --word, as in "schema=shake".')] = None,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Label a set's scenarios: by the model informant, from people's table, or with a word of your own."""
    if table and (word or where):
        raise InputError("The labels come either --from a table or from --word and --where. Give one.")
    if table:
        counts = verbarm.import_labels(folder, table, language)
        unlabelled = counts.pop(None, 0)
        heading = f"{counts.total()} labels are stored; {unlabelled} rows have no label."
    else:
        counts = verbarm.label(
            folder, language or "english", word=word, where=where, jobs=jobs, progress=True
        )
        unlabelled = counts.pop(None, 0)
        heading = f"{counts.total()} scenarios are model-labelled; no word fits {unlabelled}."
    lines = [heading, *(f"{number:6} {words}" for words, number in counts.most_common())]
    result = {"source": "person" if table else "model", "labels": counts, "unlabelled": unlabelled}
    report(json, result, "\n".join(lines))


def learn(
    source: Source,
    out: Annotated[Path, Option(help="The lexicon file to write.")],
    language: Annotated[str | None, Option(help="The language of the words. [default: english]")] = None,
    method: Annotated[str | None, Option(help="default, or thesis for the published algorithms.")] = None,
    label: LabelColumn = None,
    features: Annotated[list[str] | None, _columns("The only columns to learn from.")] = None,
    ignore: Annotated[list[str] | None, _columns("Columns, or a set's features, to leave out.")] = None,
    hold_out: Annotated[
        str | None, Option(metavar="COLUMN", help="Test on each of its values, such as speakers, in turn.")
    ] = None,
    discrete: Annotated[list[str] | None, _columns("Columns whose numbers are only names.")] = None,
    world: Annotated[list[str] | None, _columns("Columns that describe the world, not the action.")] = None,
    whole: Annotated[bool, Option("--whole", help="Take each of a table's labels as one word.")] = False,
    parameters: Annotated[Path | None, Option(metavar="FILE", help="A VerbLearn parameter file.")] = None,
    dataset: Annotated[Path | None, Option(metavar="FILE", help="A VerbLearn dataset file.")] = None,
    json: Json = False,
) -> None:
    """Learn word senses from a labelled set, a table, or a VerbLearn directory."""
    learned = verbarm.learn_from(
        source,
        out=out,
        language=language,
        method=method,
        parameters=parameters,
        dataset=dataset,
        label=label,
        features=features or (),
        ignore=ignore or (),
        hold_out=hold_out,
        discrete=discrete or (),
        world=world or (),
        whole=whole,
    )
    lexicon, score, obeyed = learned.lexicon, learned.held_out, learned.obeyed
    used = {
        kind: [each.name for each in getattr(lexicon.features, kind)] for kind in ("discrete", "continuous")
    }
    lines = [lexicon.describe(), "", *learned.notes]
    lines += [f"{kind.capitalize()} features: {', '.join(names)}." for kind, names in used.items() if names]
    lines += [f"Learned from {lexicon.metadata['examples']} examples and saved as {out}."]
    if score:
        verbs = f", and {score.verb:.1%} of verbs" if len(lexicon.slots) > 1 else ""
        protocol = learned.protocol[0].upper() + learned.protocol[1:]
        lines += [f"{protocol}: {score.label:.1%} of {score.examples} labels right{verbs}."]
    if obeyed:
        lines += [f"Obeying and then labelling gives back {obeyed.label:.1%} of {obeyed.examples} commands."]
    senses = [
        {"word": sense.word, "examples": sense.count, "prototype": sense.prototype}
        for slot in lexicon.slots
        for sense in slot.senses
        if sense.word
    ]
    result = {
        "lexicon": out,
        "examples": lexicon.metadata["examples"],
        "features": used,
        "senses": senses,
    }
    scores = {
        "held_out": score and asdict(score),
        "protocol": learned.protocol,
        "obeyed": obeyed and asdict(obeyed),
    }
    report(json, result | scores | {"notes": learned.notes}, "\n".join(lines))


def chosen_lexicon(language: str | None, file: Path | None) -> "Lexicon":
    """The lexicon in a file, or else a shipped one."""
    from verbarm.learning import shipped_path

    if language and file:
        raise InputError("Give either --language, for a shipped lexicon, or --lexicon.")
    return verbarm.Lexicon.load(file or shipped_path(language or "english"))


def explain(
    terms: Annotated[
        list[str],
        Argument(metavar="WHAT...", help='Features, as in "schema=slide force=high"; a word; or a scenario.'),
    ],
    folder: Annotated[
        Path | None, Option("--set", metavar="SET", help="The set that has the scenario.")
    ] = None,
    do: Annotated[bool, Option("--do", help="Obey WHAT, and explain the label of what was done.")] = False,
    language: AnyLanguage = None,
    lexicon: LexiconFile = None,
    seed: Seed = 0,
    top: Annotated[int, Option(min=1, help="How many labels to rank.")] = 5,
    log: Annotated[bool, Option("--log", help="Print a word's merge log, as in the thesis.")] = False,
    json: Json = False,
) -> None:
    """Rank the labels for some features and say what decided, or print a word's senses in full."""
    from verbarm.predicting import typed_fstruct
    from verbarm_lexicon.history import printed

    known, text = chosen_lexicon(language, lexicon), " ".join(terms)
    if not (folder or do or "=" in text):
        senses = known.senses(text)
        full = str(known.history(text)) if log else "\n".join(map(printed, senses))
        found = [{"name": each.name, "examples": each.count, "prototype": each.prototype} for each in senses]
        return report(json, {"senses": found, "text": full}, full)
    if log:
        raise InputError("--log prints the merges of a word. Give one, as in `verbarm explain push --log`.")
    if do:
        episode = verbarm.Agent(lexicon=known).do(text, seed=seed)
        if not episode.succeeded:
            report(json, {"failure": episode.failure}, f"It failed, so it has no label: {episode.failure}.")
            raise Exit(1)
        fstruct = known.familiar(episode.features)
    elif not folder:
        fstruct = typed_fstruct(known, text)
    elif scenario := next((each for each in verbarm.ScenarioSet(folder) if each.id == text.casefold()), None):
        fstruct = known.familiar(scenario.features)
    else:
        raise InputError(f'{folder} has no scenario "{text}". An id looks like "sc000000".')
    ranked, why = known.rank(fstruct, top=top), known.explain(fstruct)
    report(json, _explained_json(why, ranked), _explained(why, ranked))


def _explained(why: "Explanation", ranked: list[tuple[str, float]]) -> str:
    """An explanation and the ranked labels, for a person."""
    return "\n".join([str(why), "Likeliest labels:", *(f"{p:8.1%}  {words}" for words, p in ranked)])


def _explained_json(why: "Explanation", ranked: list[tuple[str, float]]) -> dict[str, Any]:
    """The same, for a program."""
    choices = [
        {name: getattr(each, name) for name in ("slot", "probability", "evidence", "prior")}
        | {"word": each.sense.word, "sense": each.sense.name, "rival": each.rival and each.rival.name}
        for each in why.choices
    ]
    labels = [{"label": words, "probability": p} for words, p in ranked]
    return {"features": why.fstruct, "label": why.label, "ranked": labels, "choices": choices}


def predict(
    table: Annotated[Path, Argument(metavar="TABLE", help="A CSV, TSV or JSON Lines file of features.")],
    out: Annotated[Path, Option(help="The CSV or TSV file to write.")],
    language: AnyLanguage = None,
    lexicon: LexiconFile = None,
    json: Json = False,
) -> None:
    """Label each row of a table with a lexicon."""
    counts = Counter(verbarm.predict(chosen_lexicon(language, lexicon), table, out))
    unlabelled = counts.pop(None, 0)
    text = f"{counts.total()} rows are model-labelled in {out}; no word fits {unlabelled}."
    report(json, {"table": out, "labels": counts, "unlabelled": unlabelled}, text)


def run(
    home: Annotated[Path, Argument(metavar="DIR", help="A folder with scenario/specs and scenario/goals.")],
    language: Annotated[
        str | None, Option(help="Have the model informant label them in this language.")
    ] = None,
    seed: Seed = 0,
    video: Annotated[bool, Option(help="Film each scenario.")] = True,
    json: Json = False,
) -> None:
    """Perform the grounded scenarios, and write their f-structs and movies."""
    failures = verbarm.verblearn.run(home, language=language, seed=seed, video=video)
    failed = {name: reason for name, reason in failures.items() if reason}
    lines = [
        f"{len(failures) - len(failed)} of {len(failures)} scenarios succeeded. See {home / 'scenario'}."
    ]
    lines += [f"{name} failed: {reason}" for name, reason in failed.items()]
    report(json, {"scenarios": len(failures), "failures": failed}, "\n".join(lines))


def export(
    folder: SetFolder, out: Annotated[Path, Option(help="The folder to write.")], json: Json = False
) -> None:
    """Write a set as specs, labels, a parameter file and a dataset file."""
    home = verbarm.verblearn.export(folder, out)
    report(json, {"folder": home.folder}, f"Wrote {home.folder}. `verbarm learn {home.folder}` reads it.")
