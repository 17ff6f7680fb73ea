"""Learning from whatever a user has: a scenario set, a table, or a VerbLearn directory."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from verbarm import verblearn
from verbarm.errors import InputError, choose
from verbarm.learning import Recognition, learn, learn_from_set
from verbarm.sets.scenario_set import ScenarioSet
from verbarm.tables import Table, labels_in, read_table
from verbarm.validating import MOST_FOLDS, Item, cross_validate, pairs, relearned, scored, trials
from verbarm.verblearn.dashes import slot_options
from verbarm_lexicon import Lexicon, LexiconError
from verbarm_lexicon.features import MAX_NUMBER, MAX_VALUES
from verbarm_lexicon.words import MAX_COMMAND, MAX_SLOTS

File = str | PathLike[str]
Names = str | Iterable[str]  # A list, or text with commas between the names.

LABEL_COLUMNS = ("label", "word", "verb")
MOST_LABELS = 2000  # Distinct ones. More than this is free text, or the wrong column.
MOST_CELLS = 100_000_000  # Of the learner's matrix, a row per example and a column per value: 800 MB.
FEW_ROWS = 20  # Up to this many may all differ in a real feature.
SPLIT = {"train", "test"}
BRITTLE = (
    "With several slots the thesis's method is brittle (§8.3). It needs MinExplain near 0.95, and leaves"
    " a slot empty only below MinLabel. --parameters sets them."
)
FIFTHS = "holding out a fifth at a time"


@dataclass(frozen=True)
class Learned:
    """A lexicon, and how it did on examples that `protocol` held out."""

    lexicon: Lexicon
    held_out: Recognition | None
    protocol: str
    obeyed: Recognition | None = None  # The thesis's test: obey a command, then label the goal (§8.1).
    notes: Sequence[str] = field(default=())


def learn_from(
    source: ScenarioSet | File,
    *,
    out: File | None = None,
    language: str | None = None,
    method: str | None = None,
    parameters: File | None = None,
    dataset: File | None = None,
    label: str | None = None,
    ignore: Names = (),
    hold_out: str | None = None,
    discrete: Names = (),
    world: Names = (),
    whole: bool = False,
) -> Learned:
    """Learn a lexicon, test it, and save it to `out` if given. `docs/tables.md` explains the options."""
    path = source.folder if isinstance(source, ScenarioSet) else Path(source)
    if out:
        _check_replaceable(Path(out))
    method = method and choose("method", method, ("default", "thesis"))
    if parameters and method == "default":
        raise InputError("A parameter file is for the thesis's method. The default has no parameters.")
    home = verblearn.Home(path)
    if dataset and not home.specs.is_file():
        raise InputError(f"A dataset file divides a VerbLearn directory, and {path} is not one.")
    if path.is_dir() and (label or discrete or world or whole):
        raise InputError(f"label, discrete, world and whole are options for a table, and {path} is a folder.")
    if home.specs.is_file():
        if hold_out:
            raise InputError("In a VerbLearn directory, a dataset file says what is held out.")
        options = _options(method, home.file("param", parameters))
        learned = _from_home(
            home, language or "english", home.file("dataset", dataset), _listed(ignore), options
        )
    elif path.is_dir():
        options = _options(method, parameters)
        learned = _from_set(ScenarioSet(path), language or "english", _listed(ignore), hold_out, options)
    else:
        named = [*_listed(ignore), *_listed(discrete), *_listed(world), *filter(None, [label, hold_out])]
        table = read_table(path, required=named, expected=() if label else LABEL_COLUMNS)
        items, notes = table_items(
            table,
            label=label,
            ignore=ignore,
            hold_out=hold_out,
            discrete=discrete,
            language=language,
            whole=whole,
        )
        options = _options(method, parameters)
        if world:
            options["world"] = [table.column(name) for name in _listed(world)]
        if whole:
            options["phrases"] = sorted({each for item in items for each in item.labels})
        learned = replace(_from_items(_only(items, (), options), hold_out, options), notes=notes)
    if learned.lexicon.settings.method == "thesis" and len(learned.lexicon.slots) > 1:
        learned = replace(learned, notes=[*learned.notes, BRITTLE])
    learned.lexicon.metadata["examples"] = len(learned.lexicon.examples)
    if language:
        learned.lexicon.metadata.setdefault("language", language.strip().casefold())
    if out:
        Path(out).parent.mkdir(parents=True, exist_ok=True)
        learned.lexicon.save(out)
    return learned


def table_items(
    table: Table,
    *,
    label: str | None = None,
    ignore: Names = (),
    hold_out: str | None = None,
    discrete: Names = (),
    language: str | None = None,
    whole: bool = False,
) -> tuple[list[Item], list[str]]:
    """A table's labelled rows, with every other column as a feature; and notes on what was passed over."""
    said, group = label_column(table, label), hold_out and table.column(hold_out)
    skipped = {said, group or said, *map(table.column, _listed(ignore))}
    if language and "language" in table.columns:
        spoken = table.text("language")
        wanted = choose("language", language, sorted(set(filter(None, spoken))))
        table = replace(
            table, rows=[row for row, each in zip(table.rows, spoken, strict=True) if each == wanted]
        )
        skipped.add("language")
    labels = {row.number: labels_in(row.cells.get(said, "")) for row in table.rows}
    unlabelled = [number for number, each in labels.items() if not each]
    table = replace(table, rows=[row for row in table.rows if labels[row.number]])
    if not table.rows:
        raise InputError(f'{table.path} has no words in column "{said}".')
    if len(distinct := {each for row in labels.values() for each in row}) > MOST_LABELS:
        raise InputError(
            f'Column "{said}" has {len(distinct):,} different labels, past the limit of {MOST_LABELS:,}.'
        )
    for row in table.rows:
        for each in labels[row.number]:
            if len(each) > MAX_COMMAND or (not whole and len(each.split()) > MAX_SLOTS):
                raise table.error(row, f"a label has at most {MAX_SLOTS} words and {MAX_COMMAND} characters")
        if group and group not in row.cells:
            raise table.error(row, f'column "{group}" is blank, so the row cannot be held out')

    textual = set(map(table.column, _listed(discrete)))
    features = sorted(set(table.columns) - skipped)  # So that the order of columns changes nothing.
    columns = {name: _feature(table, name, name in textual) for name in features}
    notes = [
        f"Rows with no label are left out: {len(unlabelled):,}, the first being row {n}."
        for n in unlabelled[:1]
    ]
    values = {name: {cell for cell in cells if isinstance(cell, str)} for name, cells in columns.items()}
    for name, seen in values.items():
        if len(seen) > MAX_VALUES:
            raise InputError(
                f'Column "{name}" has {len(seen):,} different values, past the limit of {MAX_VALUES:,}.'
                " If it only identifies rows, name it in --ignore."
            )
        if len(seen) == len(table.rows) > FEW_ROWS:
            notes.append(
                f'Column "{name}" differs in every row. If it only identifies them, name it in --ignore.'
            )
    if len(table.rows) * sum(len(each) or 3 for each in values.values()) > MOST_CELLS:
        raise InputError(
            f"{table.path} has more than {MOST_CELLS:,} rows × feature values. Ignore some columns."
        )
    items = [
        Item(
            {name: cells[number] for name, cells in columns.items() if cells[number] is not None},
            labels[row.number],
            row.cells[group].casefold() if group else None,
        )
        for number, row in enumerate(table.rows)
    ]
    return items, notes


def label_column(table: Table, label: str | None) -> str:
    """The column that is named, or else the first with a usual name."""
    if found := label or next((name for name in LABEL_COLUMNS if name in table.columns), None):
        return table.column(found)
    raise InputError(
        f"Say with --label which column of {table.path} has the words: {', '.join(table.columns)}."
    )


def _feature(table: Table, name: str, textual: bool) -> Sequence[str | float | None]:
    if textual or not table.is_numeric(name):
        return table.text(name)
    try:
        numbers = table.numbers(name)
    except InputError as error:
        raise InputError(f"{error} If the column is not one of quantities, name it in --discrete.") from error
    for row, number in zip(table.rows, numbers, strict=True):
        if number and abs(number) > MAX_NUMBER:
            raise table.error(row, f'column "{name}" is past the limit of {MAX_NUMBER:g}')
    return numbers


def _listed(names: Names) -> list[str]:
    parts = [names] if isinstance(names, str) else names
    return [name.strip().casefold() for part in parts for name in part.split(",") if name.strip()]


def _check_replaceable(out: Path) -> None:
    if out.exists():
        try:
            Lexicon.load(out)
        except (LexiconError, OSError):
            raise InputError(f"{out} exists and is not a lexicon. Choose another name.") from None


def _options(method: str | None, parameters: File | None) -> dict[str, Any]:
    """The options of `learn`. A parameter file implies the thesis's method, and may list the features."""
    options: dict[str, Any] = {"method": method or ("thesis" if parameters else "default")}
    if parameters:
        file = verblearn.read_parameters(parameters)
        if options["method"] == "thesis":
            options["parameters"] = file.parameters
        if file.motor or file.world:
            options |= {"values": {**file.world, **file.motor}, "world": list(file.world)}
    return options


def _only(items: Sequence[Item], ignore: Collection[str], options: Mapping[str, Any]) -> Sequence[Item]:
    """The items without the features that are ignored, or that a parameter file does not list."""
    if not ignore and "values" not in options:
        return items
    features = dict.fromkeys(name for item in items for name in item.fstruct)
    kept = set(options.get("values", features)) - {choose("feature", name, features) for name in ignore}
    return [item._replace(fstruct={f: v for f, v in item.fstruct.items() if f in kept}) for item in items]


def _from_items(items: Sequence[Item], hold_out: str | None, options: Mapping[str, Any]) -> Learned:
    if {item.group for item in items} == SPLIT:
        train, test = ([item for item in items if item.group == part] for part in ("train", "test"))
        lexicon = learn(pairs(train), **options)
        return Learned(lexicon, scored(trials(lexicon, lexicon, test)), 'holding out the rows marked "test"')
    return _tested(learn(pairs(items), **options), items, hold_out)


def _tested(lexicon: Lexicon, items: Sequence[Item], hold_out: str | None) -> Learned:
    groups, protocol = len({item.group for item in items}), FIFTHS
    if hold_out:
        if groups < 2:
            raise InputError(
                f'"{hold_out}" has only one value, so holding it out leaves nothing to learn from.'
            )
        folds = f", in {MOST_FOLDS} folds" if groups > MOST_FOLDS else " in turn"
        protocol = f'holding out each of the {groups} values of "{hold_out.strip().casefold()}"{folds}'
    return Learned(lexicon, scored(cross_validate(lexicon, items)), protocol)


def _from_set(
    scenarios: ScenarioSet,
    language: str,
    ignore: Collection[str],
    hold_out: str | None,
    options: dict[str, Any],
) -> Learned:
    lexicon, score = learn_from_set(scenarios, language, **options)
    if not (ignore or hold_out or "values" in options):
        return Learned(lexicon, score, "holding out a fifth")
    succeeded = {each.id: each for each in scenarios if each.succeeded}
    column = hold_out and choose(
        "column", hold_out, ("speaker", "scenario", "object", *lexicon.features.by_name)
    )
    items = []
    for name, speaker, label in scenarios.labels.heard(lexicon.metadata["language"]):
        if each := succeeded.get(name):
            facts = {"speaker": speaker, "scenario": name, "object": each.object} | each.features
            items.append(Item(each.features, [label], facts.get(column or "")))
    kept = _only(items, [*ignore, *(name for name in lexicon.features.by_name if name == column)], options)
    narrower = relearned(lexicon, kept)
    narrower.metadata = lexicon.metadata
    return _tested(narrower, kept, hold_out)


def _from_home(
    home: verblearn.Home,
    language: str,
    dataset: Path | None,
    ignore: Collection[str],
    options: dict[str, Any],
) -> Learned:
    known = sorted({path.name.removesuffix(".model") for path in home.folder.glob("label/*")})
    if not known:
        raise InputError(
            f"{home.folder} has no labels. List each scenario and its label in label/{language}."
        )
    name, finals = choose("language", language, known), home.finals()
    labels: dict[str, str] = {}
    for path in (home.folder / "label" / f"{name}.model", home.folder / "label" / name):
        labels |= verblearn.read_labels(path) if path.exists() else {}
    parts = verblearn.read_dataset(dataset) if dataset else verblearn.Dataset(list(finals))
    specs = verblearn.read_specs(home.specs)
    if stray := [
        each for each in (*labels, *parts.train, *parts.recognize, *parts.obey) if each not in specs
    ]:
        raise InputError(f'The labels or the dataset name "{stray[0]}", which is not in {home.specs}.')
    usable = [each for each in finals if each in labels]
    items = dict(
        zip(usable, _only([Item(finals[n], [labels[n]]) for n in usable], ignore, options), strict=True)
    )
    train, recognize, obey = ([items[n] for n in part if n in items] for part in vars(parts).values())
    if not train:
        raise InputError(f"No training scenario of {home.folder} has both a final f-struct and a label.")
    lexicon = learn(pairs(train), **options, **slot_options([labels[each] for each in usable]))
    notes = [f"Scenarios that are unlabelled or not performed are left out: {len(specs) - len(usable):,}."]
    learned = _tested(lexicon, train, None) if not dataset else _by_dataset(lexicon, recognize, obey)
    return replace(learned, notes=notes * (len(specs) > len(usable)))


def _by_dataset(lexicon: Lexicon, recognize: Sequence[Item], obey: Sequence[Item]) -> Learned:
    found = trials(lexicon, lexicon, recognize)
    return Learned(
        lexicon, scored(found), "testing on the dataset's scenarios", obey_then_label(lexicon, obey)
    )


def obey_then_label(lexicon: Lexicon, items: Sequence[Item]) -> Recognition | None:
    """The thesis's test (§8.1): obey each label in its item's world state, and label the goal."""
    found = []
    for item in items:
        state = {f: v for f, v in lexicon.familiar(item.fstruct).items() if f in lexicon.features.world}
        try:
            goal = state | lexicon.obey(item.labels[0], state)
        except LexiconError:  # A word that it never heard, or a command that it declines.
            goal = None
        (trial,) = trials(lexicon, lexicon, [item._replace(fstruct=goal or {})])
        found.append(trial if goal else trial._replace(said=None))
    return scored(found)
