"""Free labelling: which clip a speaker sees next, and what they answer."""

import threading
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from verbarm.errors import InputError
from verbarm.sets.labels import Response, next_trial, put, timestamp
from verbarm.sets.wording import slots_of
from verbarm.workbench.bench import Bench
from verbarm.workbench.catalogue import NONE
from verbarm.workbench.choosing import next_clips
from verbarm.workbench.films import OWN_VIEW
from verbarm.workbench.speakers import Speaker
from verbarm.workbench.studies import TEXTS


class Sitting:
    """All that one speaker is told: clips' numbers and their own words. Only the queue is not stored."""

    def __init__(self, bench: Bench, speaker: Speaker) -> None:
        self._bench, self._speaker = bench, speaker
        self._queue: list[int] = []
        self._choosing = threading.Lock()
        self.views = [OWN_VIEW, "above"]

    def state(self) -> dict[str, Any]:
        """The clip to show, and the speaker's words for each slot, commonest first."""
        speaker, catalogue = self._speaker, self._bench.catalogue
        own, slots = self._responses(), slots_of(self._bench.labels, speaker.language)
        clip, *_ = (*self._waiting(own, 1), None)
        counts = [Counter[str]() for _ in slots.names]
        for (said, label), times in Counter((each.said, each.label) for each in own).items():
            for words, word in zip(counts, slots.boxes(said, label) or (), strict=False):
                words.update({word: times} if word else {})
        last = {each.scenario for each in own[-1:] if not self._is_of_a_study(each.scenario)}
        return {
            "speaker": speaker.name,
            "language": speaker.language,
            "study": False,
            "texts": TEXTS,
            "views": self.views,
            "slots": slots.names,
            "words": [[word for word, _ in each.most_common()] for each in counts],
            "turn": clip,
            "clip": clip,
            "last": next(iter(catalogue.numbers(last)), None),
            "done": len({each.scenario for each in own}),
            "total": len(catalogue.select({"failure": NONE})),
        }

    def after(self) -> int | None:
        """The clip after this one. The page asks while the speaker watches, so learning is no wait."""
        return next(iter(self._waiting(self._responses(), 2)[1:]), None)

    def shows(self, clip: int) -> bool:
        """Whether the speaker may see this clip."""
        return True

    def answer(self, turn: int, words: Sequence[str], seconds: float | None = None) -> None:
        """Store the words for a clip, or a pass if there are none. Sending them twice does no harm."""
        bench, (_, language, name, *_) = self._bench, self._speaker
        scenario = self._changeable(turn)
        said, label = slots_of(bench.labels, language).written(words) if words else ("", None)
        with bench.labels.transaction(write=True) as database:
            trial = next_trial(database, language, name)
            put(database, [Response(scenario, language, name, "person", timestamp(), trial, said, label)])

    def undo(self, turn: int) -> list[str]:
        """Take back the answer for a clip, which then comes next, and give its words."""
        bench, (_, language, name, *_) = self._bench, self._speaker
        scenario = self._changeable(turn)
        given = bench.labels.responses(scenario=scenario, language=language, speaker=name)
        if not given:
            raise InputError("That answer has already been taken back.")
        with bench.labels.transaction(write=True) as database:
            query = "DELETE FROM responses WHERE scenario = ? AND language = ? AND speaker = ?"
            database.execute(query, (scenario, language, name))
        with self._choosing:
            self._queue = [turn, *(number for number in self._queue if number != turn)]
        return slots_of(bench.labels, language).boxes(given[-1].said, given[-1].label) or []

    def _changeable(self, turn: int) -> str:
        if self._is_of_a_study(scenario := self._bench.catalogue.name(turn)):
            raise InputError("That answer was given in a study, so it cannot be changed here.")
        return scenario

    def _is_of_a_study(self, scenario: str) -> bool:
        query = """
            SELECT 1 FROM speakers s JOIN trials t ON t.study = s.study AND t.speaker = s.name
            JOIN responses r USING (scenario, speaker, language, time)
            WHERE (language, name, scenario) = (?, ?, ?)
        """
        with self._bench.labels.transaction() as database:
            return bool(
                database.execute(query, (self._speaker.language, self._speaker.name, scenario)).fetchone()
            )

    def _responses(self) -> list[Response]:
        own = self._bench.labels.responses(language=self._speaker.language, speaker=self._speaker.name)
        return sorted(own, key=lambda each: (each.time, each.trial))  # An imported table may be in any order.

    def _waiting(self, own: Sequence[Response], least: int) -> list[int]:
        """The clips that come next: at least so many, if the set has them."""
        done = set(self._bench.catalogue.numbers({each.scenario for each in own}))
        with self._choosing:
            self._queue = [number for number in self._queue if number not in done]
            if len(self._queue) < least:
                self._queue += self._chosen(own, done | {*self._queue})
            return list(self._queue)

    def _chosen(self, own: Sequence[Response], done: set[int]) -> list[int]:
        catalogue, slots = self._bench.catalogue, slots_of(self._bench.labels, self._speaker.language)
        # One order for the whole language, which a growing set does not upset, so that speakers share clips.
        usable = catalogue.select({"failure": NONE})
        lots = np.random.default_rng(zlib.crc32(self._speaker.language.encode())).random(len(catalogue))
        unseen = np.setdiff1d(usable, list(done), assume_unique=True)
        heard = [
            (catalogue.features(number), each.label)
            for each in own
            if each.label
            for number in catalogue.numbers({each.scenario})
        ]
        order = unseen[np.argsort(lots[unseen])].tolist()
        return next_clips(order, catalogue.features, heard, self._speaker.strategy, **slots.options(own))
