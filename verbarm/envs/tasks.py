"""Tasks for the environments: a command, and an object of which a speaker could mean it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from verbarm.errors import choose
from verbarm.informant import Informant
from verbarm.informant.vocabulary import Usage
from verbarm_sim.objects import SceneObject, draw

WITH_MODIFIER = 0.5  # How often a verb that can do without its modifiers is given them.
ANYTHING = {"kind": "cube"}  # For a verb whose vocabulary names no things.
MIDDLE = ((0.48, -0.27), (0.56, -0.03))  # The part of the workspace with room to move in every direction.


def uses(informant: Informant, verb: str) -> list[tuple[Usage, Mapping[str, Any]]]:
    """Each of the verb's entries in the vocabulary, with each thing that it is done to."""
    usages = [usage for usage in informant.vocabulary.verbs if usage.word == verb]
    return [(usage, thing) for usage in usages for thing in usage.things] or [(usages[0], ANYTHING)]


def pose(informant: Informant, verb: str, rng: np.random.Generator) -> tuple[str, SceneObject]:
    """A command with this verb, spelt as the informant spells it, and a thing that it is done to."""
    verb = choose("verb", verb, informant.verbs)
    ways = uses(informant, verb)
    usage, thing = ways[rng.integers(len(ways))]
    modified = usage.takes and (usage.needs or rng.random() < WITH_MODIFIER)
    modifiers = usage.phrases[rng.integers(len(usage.takes))] if modified else ()
    details: dict[str, Any] = {
        name: draw(value, rng) if isinstance(value, list) else value for name, value in thing.items()
    }
    wanted = SceneObject(**details, position=tuple(rng.uniform(*MIDDLE).tolist()))
    return informant.vocabulary.spell(verb, modifiers), wanted
