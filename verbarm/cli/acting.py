"""Commands that list and evaluate what the arm obeys."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

import verbarm
from verbarm.cli.common import AnyLanguage, Jobs, Json, Language, LexiconFile, Seed, report


def words(language: AnyLanguage = None, lexicon: LexiconFile = None, json: Json = False) -> None:
    """List the words that the arm knows."""
    verbs, *others = verbarm.Agent(language, lexicon=lexicon).lexicon.words
    lines = [f"Verbs: {', '.join(verbs)}", *(f"Then, if you like: {', '.join(slot)}" for slot in others)]
    report(json, {"verbs": verbs, "slots": [verbs, *others]}, "\n".join(lines))


def evaluate(
    policy: Annotated[str, Option(help="expert, nothing, or MODULE:NAME.")] = "expert",
    env: Annotated[str, Option(help="The environment's id.")] = "verbarm/Obey-v0",
    episodes: Annotated[int, Option(help="How many episodes, taking the verbs in turn.")] = 180,
    seed: Seed = 0,
    language: Language = "english",
    lexicon: LexiconFile = None,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Run a policy's episodes and report its success for each verb."""
    if ":" in policy:
        sys.path.insert(
            0, str(Path.cwd())
        )  # As `python -m` would, so that a module beside the user is found.
    chosen = verbarm.Agent(language, lexicon=lexicon) if policy == "expert" else policy
    result = verbarm.evaluate(
        chosen, env=env, episodes=episodes, seed=seed, language=language, jobs=jobs, progress=True
    )
    lines = [f"{verb:10} {rate:6.1%}" for verb, rate in result.per_verb.items()]
    lines += [
        f"{'mean':10} {result.success_rate:6.1%} of {episodes} episodes, as judged by the model informant"
    ]
    rates = {name: getattr(result, name) for name in ("success_rate", "first_choice_rate", "per_verb")}
    report(json, rates | asdict(result), "\n".join(lines))
