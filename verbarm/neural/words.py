"""A lexicon that labels and obeys with triangle units."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np

from verbarm.neural.labelling import ExplainingLabeller, SummingLabeller
from verbarm.neural.obeying import Obeyer
from verbarm.neural.place_code import PlaceCode
from verbarm.neural.triangles import SlotUnits
from verbarm_lexicon import FStruct, Lexicon
from verbarm_lexicon.corpus import Example
from verbarm_lexicon.modifiers import borne_out, codings
from verbarm_lexicon.obeying import Goal, encode_world
from verbarm_lexicon.slots import blocks


class TriangleLexicon(Lexicon):
    """Any lexicon, wired as in Figure 5.8. `label`, `label_all` and `obey` run the units.

    >>> from verbarm_lexicon import learn
    >>> units = TriangleLexicon(learn([({"dir": "away"}, "push"), ({"dir": "toward"}, "pull")]))
    >>> units.label({"dir": "away"}), units.obey("pull")
    ('push', {'dir': 'toward'})
    """

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__(lexicon._contents, lexicon.metadata)
        self.code = PlaceCode(self.features, [sense for slot in self.slots for sense in slot.senses])
        self.units = [SlotUnits(slot, self.code) for slot in self.slots]

    def label_all(self, fstructs: Iterable[FStruct], *, forced: bool = False) -> list[str | None]:
        """The words whose units win for each f-struct. None if no verb's does, unless `forced`."""
        rows = self.features.encode(list(fstructs))
        trials = (self.code.activate(rows[block]) for block in blocks(len(rows)))
        said = (words for values in trials for words in self._wiring.label(values, forced=forced))
        return [self.spell(words) if words[0] else None for words in said]

    def obey(
        self, command: str, world: FStruct | None = None, *, allow: Callable[[Goal], bool] | None = None
    ) -> Goal:
        """The motor values that win. If `allow` refuses them, those that win next; failing all, the first."""
        values = self.code.activate(encode_world(world or {}, self.features)[None])
        goals = self._obeyer.goals(self.parse(command), values)
        best = next(goals)
        if allow is None or allow(dict(best)):
            return best
        return next((goal for goal in goals if allow(dict(goal))), best)

    def updated(self, examples: Iterable[Example], **options: Any) -> "TriangleLexicon":
        """`Lexicon.updated`, wired again."""
        return TriangleLexicon(super().updated(examples, **options))

    @cached_property
    def _wiring(self) -> ExplainingLabeller | SummingLabeller:
        if self.settings.method == "thesis":
            return ExplainingLabeller(self.code, self.units, self.settings.parameters)
        return SummingLabeller(self.code, self.units, self.labels, self._heard, self.settings.anchor)

    @cached_property
    def _obeyer(self) -> Obeyer:
        fillers, bindings = np.array(self._fillers), {}
        for slot, word in ((i, word) for i, words in enumerate(self.words) if i for word in words):
            said = fillers[:, slot] == word
            found = codings(self._heard, fillers[:, 0].tolist(), said, self.features, self.settings.anchor)
            for verb in self.words[0]:
                if kept := borne_out(found, self._heard[said & (fillers[:, 0] == verb)], self.features):
                    bindings[verb, slot, word] = kept[0]
        return Obeyer(self.code, self.units, self.labels, bindings)
