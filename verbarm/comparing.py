"""How two languages, or two speakers, carve up the same clips."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from verbarm.errors import InputError, choose
from verbarm.informant import languages
from verbarm.learning import shipped_path
from verbarm.sets.scenario_set import ScenarioSet
from verbarm.sets.wording import verbs
from verbarm.storage import claim
from verbarm.tables import Table, read_table, write_table
from verbarm.tables.cells import heading
from verbarm.tables.responses import CLIP_COLUMNS, LABEL_COLUMNS, SPEAKER_COLUMNS, column_of, labels_of
from verbarm_lexicon import Lexicon, LexiconError
from verbarm_lexicon.layout import MAX_LABELS
from verbarm_lexicon.words import key

Array = NDArray[np.float64]
CLIPS = 200  # In a similarity matrix, unless more are asked for. Each then has a few pixels.
MOST_CLIPS = 2000


@dataclass(frozen=True)
class Side:
    """What a language or a speaker called each clip, and how often."""

    name: str
    labels: Mapping[str, Counter[str]]
    model_labelled: bool = False
    aliases: Mapping[str, str] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return f"{self.name} (model-labelled)" if self.model_labelled else self.name

    def commonest(self, clip: str) -> str:
        """The clip's commonest word."""
        return min(self.labels[clip], key=lambda word: (-self.labels[clip][word], word))


class Comparison:
    """Two sides over the clips that both have named.

    On one side, the similarity of two clips is the chance that a response to each is the same word.

    Attributes:
        words: Each side's words, commonest first.
        overlap: How many clips get the first side's word (row) and the second's (column).
        agreement: For each clip, the cosine of its two rows of similarities. It is 1 if both sides group it
            with the same clips, whatever their words are.
    """

    def __init__(self, first: Side, second: Side) -> None:
        self.sides = first, second
        self.clips = sorted(first.labels.keys() & second.labels.keys())
        if len(self.clips) < 2:
            raise InputError(f"{first.name} and {second.name} have named fewer than two of the same clips.")
        self.words, self._shares = zip(*(_shares(side, self.clips) for side in self.sides), strict=True)
        a, b = self._shares
        self.overlap: Array = (a.T @ b).toarray()
        self._products = _products(a, b), _products(a, a), _products(b, b)
        ab, aa, bb = self._products
        self.agreement: Array = ab / np.sqrt(aa * bb)

    @cached_property
    def same_word(self) -> Array:
        """For each clip, the chance that the two sides say the very same word."""
        _, rows, columns = np.intersect1d(*self.words, return_indices=True)
        a, b = self._shares
        return np.asarray(a[:, rows].multiply(b[:, columns]).sum(axis=1), dtype=np.float64)

    @cached_property
    def correlation(self) -> float | None:
        """Pearson's r between the sides' similarities over all pairs of clips, if both vary."""
        pairs = len(self.clips) * (len(self.clips) - 1)
        da, db = (each.multiply(each).sum(axis=1) for each in self._shares)
        a, b = (
            ((each.sum(axis=0) ** 2).sum() - own.sum()) / pairs
            for each, own in zip(self._shares, (da, db), strict=True)
        )
        diagonals = da @ db, da @ da, db @ db
        ab, aa, bb = ((each.sum() - own) / pairs for each, own in zip(self._products, diagonals, strict=True))
        variances = aa - a * a, bb - b * b
        return float((ab - a * b) / np.sqrt(np.prod(variances))) if min(variances) > 1e-12 else None

    def sample(self, most: int = CLIPS) -> list[int]:
        """The places of at most so many clips, evenly spread, with those of one word together."""
        if not 2 <= most <= MOST_CLIPS:
            raise InputError(f"A similarity matrix has from 2 to {MOST_CLIPS:,} clips, not {most}.")
        a, b = (
            [words.index(side.commonest(clip)) for clip in self.clips]
            for side, words in zip(self.sides, self.words, strict=True)
        )
        kept = np.linspace(0, len(self.clips) - 1, min(most, len(self.clips))).round().astype(int)
        return [int(place) for place in np.lexsort((b, a))[kept]]

    def similarity(self, side: int, places: list[int]) -> Array:
        """The clip-by-clip matrix of side 0 or 1."""
        rows: Array = self._shares[side][places].toarray()
        return rows @ rows.T

    def save(self, out: str | PathLike[str], *, clips: int = CLIPS) -> list[Path]:
        """Write each result into a folder, as CSV and as a picture."""
        from verbarm import pictures

        folder, places, (first, second) = Path(out), self.sample(clips), self.sides
        claim(folder, "overlap.csv", "a comparison")
        names = [self.clips[place] for place in places]
        matrices = {
            "overlap": (f"{first.title} by {second.title}", *self.words, self.overlap),
            "similarity-first": (first.title, names, names, self.similarity(0, places)),
            "similarity-second": (second.title, names, names, self.similarity(1, places)),
        }
        written = [
            write_table(
                folder / f"{name}.csv",
                [corner, *columns],
                ([r, *v] for r, v in zip(rows, values.round(4).tolist(), strict=True)),
            )
            for name, (corner, rows, columns, values) in matrices.items()
        ]
        header = ["clip", first.title, second.title, "agreement", "same word"]
        lines = (
            [
                clip,
                first.commonest(clip),
                second.commonest(clip),
                round(float(agreed), 4),
                round(float(same), 4),
            ]
            for clip, agreed, same in zip(self.clips, self.agreement, self.same_word, strict=True)
        )
        return [
            *written,
            write_table(folder / "agreement.csv", header, lines),
            pictures.save(pictures.overlap(self), folder / "overlap.png"),
            pictures.save(pictures.agreement(self), folder / "agreement.png"),
            pictures.save(pictures.similarity(self, clips), folder / "similarity.png"),
        ]


def compare(
    source: ScenarioSet | str | PathLike[str],
    first: str,
    second: str,
    *,
    whole: bool = False,
    label: str | None = None,
    clip: str | None = None,
    by: str | None = None,
) -> Comparison:
    """Compare two sides of a set or a table. Each is a language, a speaker, or "language:speaker".

    In a set, labels are cut down to their verbs unless `whole`. In a table, `label` and `clip` name columns,
    and `by` names the one that tells the sides apart, if that is not "language" or "speaker". A table with a
    row for each clip may instead have a column for each side.
    """
    if isinstance(source, ScenarioSet) or Path(source).is_dir():
        if label or clip or by:
            raise InputError("label, clip and by name the columns of a table, and this is a scenario set.")
        scenarios = source if isinstance(source, ScenarioSet) else ScenarioSet(source)
        return Comparison(*(_of_set(scenarios, name, whole) for name in (first, second)))
    return Comparison(*_of_table(Path(source), (first, second), label, clip, by))


def _of_set(scenarios: ScenarioSet, name: str, whole: bool) -> Side:
    voices = {(language, speaker): source for language, speaker, source, n in scenarios.labels.counts() if n}
    if not voices:
        raise InputError(f"{scenarios.folder} has no labels. `verbarm label` adds them.")
    sides: dict[str, tuple[str, str | None]] = {language: (language, None) for language, _ in voices}
    sides |= {f"{language}:{speaker}".casefold(): (language, speaker) for language, speaker in voices}
    spoken = Counter(speaker for _, speaker in voices)
    sides = {voice[1].casefold(): voice for voice in voices if spoken[voice[1]] == 1} | sides
    name = choose("language or speaker", name, sorted(sides))
    language, speaker = sides[name]
    rows = scenarios.labels.said(language) if speaker else scenarios.labels.heard(language)
    succeeded = {each.id for each in scenarios if each.succeeded}
    rows = [row for row in rows if row[0] in succeeded and speaker in (None, row[1])]
    shipped = language in languages() and shipped_path(language).exists()
    lexicon = Lexicon.load(shipped_path(language)) if shipped else None
    verb_of = {} if whole else verbs(scenarios.labels, language)

    @cache
    def word(label: str) -> str:
        with suppress(LexiconError):  # The label has a word that we do not ship.
            if lexicon:
                return lexicon.spell(lexicon.parse(label)) if whole else lexicon.parse(label)[0]
        return verb_of.get(label, label.lower())

    return Side(
        name,
        _counted((clip, word(label)) for clip, _, label in rows),
        any(voices[language, who] == "model" for _, who, _ in rows),
        lexicon.settings.aliases if lexicon else {},
    )


def _of_table(
    path: Path, names: Sequence[str], label: str | None, clip: str | None, by: str | None
) -> list[Side]:
    names = [*map(heading, names)]
    usual = (*CLIP_COLUMNS, *SPEAKER_COLUMNS, *LABEL_COLUMNS, "language")
    table = read_table(path, required=[*filter(None, (label, clip, by))], expected=(*usual, *names))
    clip = column_of(table, clip, (*CLIP_COLUMNS, "item"), "--clip", "names the clips")
    if set(names) <= set(table.columns) and not (label or by):
        sides = [_responses(table, clip, name) for name in names]
    else:
        said = column_of(table, label, LABEL_COLUMNS, "--label", "has the words")
        sides = [_responses(_rows_of(table, name, by), clip, said) for name in names]
    spellings: dict[str, str] = {}  # As in a lexicon, "pick-up" and "Pick up." are one word.
    words = Counter(word for side in sides for _, word in side)
    spelt = {word: spellings.setdefault(key(word), word) for word, _ in words.most_common()}
    return [
        Side(name, _counted((clip, spelt[word]) for clip, word in side))
        for name, side in zip(names, sides, strict=True)
    ]


def _rows_of(table: Table, name: str, by: str | None) -> Table:
    """The rows of one language, speaker, or "language:speaker"."""
    columns = [column_of(table, by, (*SPEAKER_COLUMNS, "language"), "--by", "tells the two apart")]
    if not by and "language" in set(table.columns) - set(columns):
        columns.insert(0, "language")
    voices = [tuple(row.cells.get(column, "").casefold() for column in columns) for row in table.rows]
    sides: dict[str, set[tuple[str, ...]]] = {}
    for naming in (lambda v: v[-1], lambda v: v[0], ":".join):  # A language outranks a speaker of its name.
        named = defaultdict(set)
        for voice in dict.fromkeys(voices):
            named[naming(voice)].add(voice)
        sides |= named
    chosen = sides[choose(" or ".join(columns), name, sides)]
    if len(spoken := sorted({voice[0] for voice in chosen})) > 1:
        raise InputError(f'Several languages have a speaker "{name}". Say which, as in "{spoken[0]}:{name}".')
    return replace(
        table, rows=[row for row, voice in zip(table.rows, voices, strict=True) if voice in chosen]
    )


def _responses(table: Table, clip: str, said: str) -> list[tuple[str, str]]:
    """Each label in the column `said`, with its clip."""
    responses = []
    for row, labels in zip(table.rows, labels_of(table, said), strict=True):
        if labels and clip not in row.cells:
            raise table.error(row, f'column "{clip}" is blank')
        responses += [(row.cells[clip].casefold(), label) for label in labels]
    return responses


def _counted(responses: Iterable[tuple[str, str]]) -> dict[str, Counter[str]]:
    labels = defaultdict[str, Counter[str]](Counter)
    for clip, word in responses:
        labels[clip][word] += 1
    return dict(labels)


def _shares(side: Side, clips: list[str]) -> tuple[list[str], csr_array]:
    """The side's words, and each one's share of each clip's responses."""
    cells = [
        (row, word, count / side.labels[clip].total())
        for row, clip in enumerate(clips)
        for word, count in side.labels[clip].items()
    ]
    totals = defaultdict[str, float](float)
    for _, word, share in cells:
        totals[word] += share
    if len(totals) > MAX_LABELS:
        raise InputError(
            f"{side.name} has {len(totals):,} different labels, past the limit of {MAX_LABELS:,}."
        )
    places = {
        word: place for place, word in enumerate(sorted(totals, key=lambda word: (-totals[word], word)))
    }
    rows, words, shares = zip(*cells, strict=True)
    return list(places), coo_array((shares, (rows, [places[word] for word in words]))).tocsr()


def _products(a: csr_array, b: csr_array) -> Array:
    """The dot product of each row of a aᵀ with the same row of b bᵀ, without making either."""
    return np.asarray((a @ (a.T @ b)).multiply(b).sum(axis=1), dtype=np.float64)
