"""Free labelling: which clip a speaker sees next, and what they answer."""

import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from verbarm.errors import InputError
from verbarm.sets.labels import Response, next_trial, put, timestamp
from verbarm.sets.wording import Slots, slots_of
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
        self.views = [OWN_VIEW, "above"]

    def state(self) -> dict[str, Any]:
        """The clip to show, the one after it, and the speaker's words for each slot, commonest first."""
        bench, speaker = self._bench, self._speaker
        catalogue, slots = bench.catalogue, slots_of(bench.labels, speaker.language)
        own = bench.labels.responses(language=speaker.language, speaker=speaker.name)
        own.sort(key=lambda each: (each.time, each.trial))  # An imported table may be in any order.
        done = set(catalogue.numbers({each.scenario for each in own}))
        self._queue = [number for number in self._queue if number not in done] or self._chosen(
            own, done, slots
        )
        clip, after, *_ = (*self._queue, None, None)
        typed = [words for each in own if (words := slots.boxes(each))]
        counts = [
            Counter(words[place] for words in typed if words[place]) for place in range(len(slots.names))
        ]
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
            "after": after,
            "last": next(iter(catalogue.numbers({each.scenario for each in own[-1:]})), None),
            "done": len(done),
            "total": len(catalogue.select({"failure": NONE})),
        }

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
        self._queue = [turn, *(number for number in self._queue if number != turn)]
        return slots_of(bench.labels, language).boxes(given[-1]) or []

    def _changeable(self, turn: int) -> str:
        scenario, speaker = self._bench.catalogue.name(turn), self._speaker
        query = """
            SELECT 1 FROM speakers s JOIN trials t ON t.study = s.study AND t.speaker = s.name
            JOIN responses r USING (scenario, speaker, language, time)
            WHERE (language, name, scenario) = (?, ?, ?)
        """
        with self._bench.labels.transaction() as database:
            if database.execute(query, (speaker.language, speaker.name, scenario)).fetchone():
                raise InputError("That answer was given in a study, so it cannot be changed here.")
        return scenario

    def _chosen(self, own: Sequence[Response], done: set[int], slots: Slots) -> list[int]:
        catalogue = self._bench.catalogue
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
