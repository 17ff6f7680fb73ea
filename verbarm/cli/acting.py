"""Commands that list and evaluate what the arm obeys."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

import verbarm
from verbarm.cli.common import AnyLanguage, Jobs, Json, LexiconFile, Seed, report


def words(language: AnyLanguage = None, lexicon: LexiconFile = None, json: Json = False) -> None:
    """List the words that the arm knows."""
    verbs, *others = verbarm.Agent(language, lexicon=lexicon).lexicon.words
    lines = [f"Verbs: {', '.join(verbs)}", *(f"Then, if you like: {', '.join(slot)}" for slot in others)]
    report(json, {"verbs": verbs, "slots": [verbs, *others]}, "\n".join(lines))


def evaluate(
    policy: Annotated[str, Option(help="expert, nothing, blind, or MODULE:NAME.")] = "expert",
    env: Annotated[str | None, Option(help="verbarm/Obey-v0, the default, or verbarm/Control-v0.")] = None,
    setup: Annotated[Path | None, Option(help="An export or a setup file, for Control-v0.")] = None,
    suite: Annotated[str, Option(help="all, seen, unseen-objects, unseen-pairs or manner.")] = "all",
    episodes: Annotated[int, Option(help="How many episodes, taking the verbs in turn.")] = 200,
    seed: Seed = 0,
    language: Annotated[
        str | None, Option(help="The commands' language. [default: the setup's, or english]")
    ] = None,
    lexicon: LexiconFile = None,
    verbs: Annotated[list[str] | None, Option("--verb", help="Only this verb or command.")] = None,
    objects: Annotated[list[str] | None, Option("--object", help="Only this kind, file or folder.")] = None,
    noise: Annotated[float, Option(help="The error of perception, in metres.")] = 0.0,
    out: Annotated[Path | None, Option(help="A folder for the rows, the matrix and movies.")] = None,
    movies: Annotated[int, Option(help="How many failures to film into --out.")] = 20,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Run a policy's episodes and report its success for each verb."""
    if ":" in policy:  # As `python -m` would, so that a module beside the user is found.
        sys.path.insert(0, str(Path.cwd()))
    if lexicon and policy != "expert":
        raise verbarm.InputError("Only the expert uses a --lexicon.")
    result = verbarm.evaluate(
        verbarm.Agent(language, lexicon=lexicon) if lexicon else policy,
        env=env,
        setup=setup,
        suite=suite,
        episodes=episodes,
        seed=seed,
        language=language,
        verbs=verbs or (),
        objects=objects or (),
        noise=noise,
        out=out,
        movies=movies,
        jobs=jobs,
        progress=True,
    )
    report(json, result.summary | {"trials": list(map(asdict, result.trials))}, str(result))
