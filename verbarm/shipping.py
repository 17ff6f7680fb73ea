"""The shipped lexicons: what they are learned from, and how to tell when they are stale.

`python -m verbarm.shipping` learns them again.
"""

import hashlib
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import verbarm_assets
from verbarm.informant import languages
from verbarm.learning import learn_from_set, shipped_path
from verbarm.schemas import SCHEMAS
from verbarm.sets.generating import generate
from verbarm.sets.labelling import label
from verbarm.sets.sampling import generator_for, problem
from verbarm_xschemas.listing import listing

SEED = 1997
SCENARIOS = 2000
HASHED_SCENARIOS = 200


def inputs_hash(language: str) -> str:
    """A digest of the body, objects, thresholds, vocabulary, nets and sampled goals behind a lexicon."""
    names = ("body/skeleton", "objects", "features", f"vocabularies/{language}")
    inputs = [
        SCENARIOS,
        *map(verbarm_assets.table, names),
        *(listing(schema.net) for schema in SCHEMAS.values()),
        *(problem(generator_for(SEED, number), {})[0] for number in range(HASHED_SCENARIOS)),
    ]
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()


def relearn() -> None:
    """Generate the training set, and learn and save each language's lexicon."""
    with TemporaryDirectory() as folder:
        scenarios = generate(SCENARIOS, Path(folder), seed=SEED, video=False, progress=True)
        for language in languages():
            label(scenarios, language, progress=True)
            lexicon, score = learn_from_set(scenarios, language)
            lexicon.metadata |= {"labels": "model-labelled", "seed": SEED, "inputs": inputs_hash(language)}
            lexicon.save(shipped_path(language))
            print(language, lexicon, score)


if __name__ == "__main__":
    relearn()
