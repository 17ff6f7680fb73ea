"""The shipped lexicons: what they are learned from, and how to tell when they are stale.

`python -m verbarm.shipping` learns them again.
"""

import hashlib
import json
from dataclasses import asdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import verbarm_assets
from verbarm.informant import Informant, languages
from verbarm.informant.watching import watch
from verbarm.learning import learn_from_set, shipped_path
from verbarm.schemas import SCHEMAS
from verbarm.sets.generating import generate
from verbarm.sets.sampling import generator_for, problem
from verbarm.sets.scenario_set import ScenarioSet
from verbarm_xschemas.listing import listing

SEED = 1997
SCENARIOS = 4000  # Enough for the rarest verb to be heard a dozen times.
NOISE = 0.003  # m
HASHED_SCENARIOS = 200


def inputs_hash(language: str) -> str:
    """A digest of the body, objects, thresholds, vocabulary, nets and sampled goals behind a lexicon."""
    inputs = [_common_inputs(), asdict(Informant(language).vocabulary)]
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()


@cache
def _common_inputs() -> list[object]:
    return [
        (SCENARIOS, NOISE),
        *map(verbarm_assets.table, ("body/skeleton", "objects", "features")),
        *(listing(schema.net) for schema in SCHEMAS.values()),
        *(problem(generator_for(SEED, number), {})[0] for number in range(HASHED_SCENARIOS)),
    ]


def relearn(folder: Path, jobs: int | None = None) -> None:
    """Generate the training set in this folder, and learn and save each language's lexicon from it."""
    generate(SCENARIOS, folder, seed=SEED, noise=NOISE, video=False, jobs=jobs, progress=True)
    scenarios = ScenarioSet(folder)
    seen = {scenario.id: watch(scenario.recording) for scenario in scenarios if scenario.succeeded}
    for language in languages():
        informant = Informant(language)
        labels = ((name, informant.verdict(impression).label) for name, impression in seen.items())
        scenarios.labels.replace_informants(language, labels)
        lexicon, score = learn_from_set(scenarios, language)
        lexicon.metadata |= {"labels": "model-labelled", "seed": SEED, "inputs": inputs_hash(language)}
        lexicon.save(shipped_path(language))
        print(language, lexicon, score)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        relearn(Path(temporary))
