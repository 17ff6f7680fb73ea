"""Commands for spatial terms and the L0 task."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from verbarm.cli.common import Json, Seed, SetFolder, report
from verbarm.cli.models import check_out
from verbarm.errors import InputError

Trajector = Annotated[str, Argument(help='The object that is located, such as "red block".')]
Landmark = Annotated[str, Argument(help='The object that it is located by, or "table".')]
Terms = Annotated[str, Option(help="english, german, mixtec, russian, or a .json file from `spatial learn`.")]
Movies = Annotated[Path, Argument(help="JSON Lines, each with a trajector and a landmark as outlines.")]


def scene(
    trajector: Trajector,
    landmark: Landmark,
    scene: Annotated[str, Option(metavar="NAME|FILE", help="The scene.")] = "blocks",
    language: Terms = "english",
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Say where one object of a scene stands from another."""
    from verbarm import relations

    found = relations.in_scene(scene, trajector, landmark, language, seed=seed)
    report(json, {"terms": found}, _text(found))


def scenario(
    folder: SetFolder,
    scenario: Annotated[str, Argument(help="A scenario's id.")],
    trajector: Trajector,
    landmark: Landmark,
    language: Terms = "english",
    json: Json = False,
) -> None:
    """Say how one object moved about another in a recorded scenario."""
    from verbarm import relations
    from verbarm.sets.scenario_set import ScenarioSet

    chosen = next((each for each in ScenarioSet(folder) if each.id == scenario), None)
    if chosen is None:
        raise InputError(f'{folder} has no scenario "{scenario:.60}". Its scenarios.jsonl lists their ids.')
    found = relations.during(chosen.recording, trajector, landmark, language)
    report(json, {"terms": found}, _text(found))


def describe(movies: Movies, language: Terms = "english", json: Json = False) -> None:
    """Name your own movies of outlines."""
    from verbarm import relations
    from verbarm.space.files import read_movies

    found = [relations.of_movie(movie, language) for movie, _ in read_movies(movies)]
    report(json, {"movies": found}, "\n".join(map(_text, found)))


def learn(
    movies: Movies,
    out: Annotated[Path, Option(help="The .json file to write.")],
    attenuation: Annotated[
        float | None, Option(help="How often a true term is the one said, up to 1. [default: 0.3]")
    ] = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Learn spatial terms from movies that each have one true term."""
    from verbarm.space.files import read_movies
    from verbarm_lexicon.spatial import SpatialModel, learn_terms
    from verbarm_lexicon.spatial.model import ATTENUATION

    check_out(out, "spatial model", SpatialModel.load)
    examples = read_movies(movies)
    model = learn_terms(examples, seed=seed, attenuation=ATTENUATION if attenuation is None else attenuation)
    model.save(out)
    counts = Counter(term or "" for _, term in examples)
    listed = ", ".join(f"{term or 'no term'} ({count})" for term, count in counts.most_common())
    report(json, {"file": out, "terms": model.terms, "examples": counts}, f"Wrote {out}, from {listed}.")


def judge(
    examples: Annotated[
        Path, Argument(help="JSON Lines, each with a picture and a true sentence; or a saved .json judge.")
    ],
    cases: Annotated[Path | None, Argument(help="JSON Lines, with sentences that may be false.")] = None,
    out: Annotated[Path | None, Option(help="A .json file to save the judge in.")] = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """The L0 task: learn a language from the examples, and say which of the cases are true."""
    from verbarm.space.files import read_statements
    from verbarm_lexicon.l0 import Judge, learn_l0
    from verbarm_lexicon.spatial import SpatialError

    if not (cases or out):
        raise InputError("Give a file of cases to judge, or --out to save the judge, or both.")
    if out:
        check_out(out, "judge", Judge.load)
    asked, answers, lines = read_statements(cases) if cases else [], [], []
    saved = examples.suffix.casefold() == ".json"
    learned = Judge.load(examples) if saved else learn_l0(read_statements(examples), seed=seed)
    if out:
        learned.save(out)
    for number, (picture, sentence) in enumerate(asked, start=1):
        try:
            answers.append(learned.is_true(picture, sentence))
        except SpatialError as error:
            raise InputError(f"{cases}, case {number}: {error}") from None
        lines.append(f"{str(answers[-1]).lower():6}{sentence}")
    report(json, {"true": answers, "file": out}, "\n".join(lines) or f"Wrote {out}.")


def _text(found: Mapping[str, float]) -> str:
    from verbarm.relations import APPLIES

    return (
        ", ".join(f"{term} ({fit:.2f})" for term, fit in found.items() if fit > APPLIES) or "No term applies."
    )
