"""Elicitation studies: the same clips for every speaker, in counterbalanced orders."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from verbarm.errors import InputError, choose, unknown
from verbarm.sets.labels import Response, codes, insert, timestamp
from verbarm.sets.sampling import generator_for, terms_of
from verbarm.sets.tidying import name_of, tidy
from verbarm.sets.wording import LONGEST_ANSWER
from verbarm.workbench.bench import Bench
from verbarm.workbench.catalogue import NONE, Catalogue
from verbarm.workbench.films import OWN_VIEW, VIEWS
from verbarm.workbench.speakers import Speaker

MOST_CLIPS = 1000
LONGEST_TEXT = 5000  # characters
CONSIDERED = 20_000  # Scenarios among which a study's clips are chosen.
TINY = "bead"  # From a camera that takes in the whole table, the fingers hide it.

TEXTS = {
    "instructions": "You will see short movies of a person's hand. After each, say in your own words what the"
    " person did. There are no right or wrong answers. You may stop at any time and go on later.",
    "start": "Start",
    "question": "What did the person do?",
    "practice": "Practice",
    "next": "Next",
    "skip": "Skip",
    "undo": "Undo",
    "slow": "Slow",
    "angle": "Other angle",
    "thanks": "That was the last one. Thank you!",
}


@dataclass(frozen=True)
class Study:
    """A design, which never changes once it is made. `texts` are all the words on a speaker's page."""

    name: str
    language: str
    clips: list[str]
    warm_ups: list[str]
    seed: int
    view: str
    texts: dict[str, str]

    def order(self, place: int) -> list[str]:
        """What the speaker in this place sees: the warm-ups, then the clips."""
        return self.warm_ups + [self.clips[i] for i in counterbalanced(len(self.clips), place, self.seed)]


def counterbalanced(count: int, place: int, seed: int) -> list[int]:
    """A row of a Williams square, shuffled by the seed. Each odd place reverses the one before it.

    So any even number of speakers gives every clip the same mean position. Over `count` speakers, or twice as
    many if it is odd, each clip is equally often in each position and equally often after each other clip.
    """
    rng, steps = generator_for(seed), np.arange(count)
    symbols, shifts = rng.permutation(count), rng.permutation(count if count % 2 else count // 2)
    first = np.where(steps % 2, (steps + 1) // 2, -(steps // 2))  # 0, 1, -1, 2, -2...
    row: list[int] = symbols[(first + shifts[place // 2 % len(shifts)]) % count].tolist()
    return row[::-1] if place % 2 else row


def create_study(
    bench: Bench,
    name: str,
    language: str,
    clips: int | Sequence[str] = 40,
    *,
    warm_ups: int = 3,
    where: str | None = None,
    seed: int = 0,
    view: str = "corner",
    texts: Mapping[str, str] | None = None,
) -> Study:
    """Store a study of these scenarios, or of so many varied ones that meet `where`.

    `texts` replace any of `TEXTS`. A fixed `view` keeps the camera from hinting at the action.
    """
    name, language, catalogue = name_of("study", name), name_of("language", language), bench.catalogue
    count = clips if isinstance(clips, int) else len(clips)
    if not (1 <= count <= MOST_CLIPS and 0 <= warm_ups <= MOST_CLIPS):
        raise InputError(f"A study has from 1 to {MOST_CLIPS:,} clips, and up to as many warm-ups.")
    named = [] if isinstance(clips, int) else [catalogue.name(catalogue.number(each)) for each in clips]
    if len(set(named)) < len(named):
        raise InputError("A clip is listed twice.")
    terms, view = terms_of(where, catalogue.values()) | {"failure": NONE}, choose("view", view, VIEWS)
    hidden = set() if view == OWN_VIEW else set(map(catalogue.name, catalogue.select({"object": TINY})))
    spare = sorted(
        (each for each in _varied(catalogue, terms, seed) if each not in named),
        key=lambda each: each in hidden,
    )
    if len(named) + len(spare) < count + warm_ups:
        raise InputError(
            f"The study needs {count + warm_ups} clips with its warm-ups, and only"
            f" {len(named) + len(spare)} successful scenarios qualify. Ask for fewer clips or warm-ups."
        )
    chosen = named + spare
    wording = TEXTS | {
        choose("text", part, TEXTS): text for part, text in (texts or {}).items() if text.strip()
    }
    for part, text in wording.items():
        tidy(text, f'The text "{part}"', LONGEST_TEXT)
    study = Study(name, language, chosen[:count], chosen[count : count + warm_ups], seed, view, wording)
    with bench.labels.transaction(write=True) as database:
        if database.execute("SELECT 1 FROM studies WHERE name = ?", (name,)).fetchone():
            raise InputError(f'There is already a study called "{name}".')
        database.execute("INSERT INTO studies VALUES (?, ?)", (name, json.dumps(asdict(study))))
    return study


def _varied(catalogue: Catalogue, where: Mapping[str, str], seed: int) -> list[str]:
    """The schemas take turns, and features that have been shown come again only when the others run out."""
    repeats: dict[frozenset[tuple[str, str]], int] = defaultdict(int)
    schemas = defaultdict(list)
    for number in generator_for(seed).permutation(catalogue.select(where))[:CONSIDERED].tolist():
        features = catalogue.features(number)
        repeats[kind := frozenset(features.items())] += 1
        schemas[features["schema"]].append((repeats[kind], catalogue.name(number)))
    turns = zip_longest(*(sorted(each, key=lambda clip: clip[0]) for each in schemas.values()))
    return [name for _, name in sorted(filter(None, chain(*turns)), key=lambda clip: clip[0])]


def studies(bench: Bench) -> dict[str, Study]:
    """The set's studies, by name."""
    with bench.labels.transaction() as database:
        rows = database.execute("SELECT name, design FROM studies ORDER BY rowid").fetchall()
    return {name: Study(**json.loads(design)) for name, design in rows}


def study_named(bench: Bench, name: str) -> Study:
    """One study."""
    known = studies(bench)
    if not known:
        raise InputError(f"{bench.folder} has no studies. `verbarm study create` makes one.")
    if name_of("study", name) not in known:
        raise unknown("study", name, known)
    return known[name_of("study", name)]


def progress(bench: Bench, speaker: Speaker) -> int:
    """How many trials a study's speaker has answered."""
    with bench.labels.transaction() as database:
        query = "SELECT count(*) FROM trials WHERE study = ? AND speaker = ?"
        return int(database.execute(query, (speaker.study, speaker.name)).fetchone()[0])


class StudySitting:
    """Like `sittings.Sitting`, but a turn is a trial, there is no completion, and answers wait for coding."""

    def __init__(self, bench: Bench, speaker: Speaker) -> None:
        self._bench, self._speaker, self._study = bench, speaker, study_named(bench, speaker.study)
        self._order = self._study.order(speaker.place)
        self._numbers = [bench.catalogue.number(name) for name in self._order]
        self.views = [self._study.view, "side" if self._study.view == "above" else "above"]

    def state(self) -> dict[str, Any]:
        """Where the speaker has got to."""
        done = progress(self._bench, self._speaker)
        clip, *_ = (*self._numbers[done:], None)
        return {
            "speaker": self._speaker.name,
            "language": self._speaker.language,
            "study": True,
            "texts": self._study.texts,
            "views": self.views,
            "slots": [""],
            "words": [[]],
            "turn": done,
            "clip": clip,
            "last": done - 1 if done else None,
            "practice": done < len(self._study.warm_ups),
            "done": done,
            "total": len(self._order),
        }

    def after(self) -> int | None:
        """The clip after this one."""
        return next(iter(self._numbers[progress(self._bench, self._speaker) + 1 :]), None)

    def shows(self, clip: int) -> bool:
        """Whether the speaker may see this clip."""
        return clip in self._numbers

    def answer(self, turn: int, words: Sequence[str], seconds: float | None = None) -> None:
        """Store a trial exactly as it was typed. What has been coded before is coded in the same way.

        The speaker's answers elsewhere, such as in a pilot with the same clips, stay.
        """
        verbatim, (_, language, name, study, *_) = " ".join(words), self._speaker
        said, now = tidy(verbatim, "The answer", LONGEST_ANSWER), timestamp()
        with self._bench.labels.transaction(write=True) as database:
            query = "SELECT said FROM trials WHERE study = ? AND speaker = ? ORDER BY trial"
            earlier = [text for (text,) in database.execute(query, (study, name))]
            if earlier[turn : turn + 1] == [verbatim]:  # Sent again, because our reply was lost.
                return
            if not turn == len(earlier) < len(self._order):
                raise InputError("This is not the clip that is waiting for an answer. Load the page again.")
            scenario = self._order[turn]
            trial = study, name, turn, scenario, verbatim, seconds, now
            database.execute("INSERT INTO trials VALUES (?, ?, ?, ?, ?, ?, ?)", trial)
            if turn >= len(self._study.warm_ups):
                label = codes(database, language).get(said)
                insert(database, [Response(scenario, language, name, "person", now, turn, said, label)])

    def undo(self, turn: int) -> list[str]:
        """Take back the last answer, and give it."""
        _, language, name, study, *_ = self._speaker
        with self._bench.labels.transaction(write=True) as database:
            own = "FROM trials WHERE study = ? AND speaker = ?"
            query = f"SELECT trial, said, time {own} ORDER BY trial DESC"
            last = database.execute(query, (study, name)).fetchone()
            if not last or last[0] != turn:
                raise InputError("Only the last answer can be taken back.")
            database.execute(f"DELETE {own} AND trial = ?", (study, name, turn))
            query = "DELETE FROM responses WHERE (scenario, language, speaker, trial, time) = (?, ?, ?, ?, ?)"
            database.execute(query, (self._order[turn], language, name, turn, last[2]))
        return [last[1]]
