"""Commands for spatial terms and the L0 task."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from verbarm.cli.common import Json, Seed, SetFolder, report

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
    from verbarm.errors import InputError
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
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Learn spatial terms from movies that each have one true term."""
    from verbarm.errors import InputError
    from verbarm.space.files import read_movies
    from verbarm_lexicon.spatial import SpatialError, SpatialModel, learn_terms

    if out.suffix != ".json":
        raise InputError(f"A spatial model's file ends in .json, and {out} does not.")
    if out.exists():
        try:
            SpatialModel.load(out)
        except SpatialError:
            raise InputError(f"{out} exists and is not a spatial model. Choose another name.") from None
    model = learn_terms(read_movies(movies), seed=seed)
    model.save(out)
    report(json, {"file": out, "terms": model.terms}, f"Wrote {out}, with {', '.join(model.terms)}.")


def judge(
    examples: Annotated[Path, Argument(help="JSON Lines, each with a picture and a true sentence.")],
    cases: Annotated[Path, Argument(help="The same, with sentences that may be false.")],
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """The L0 task: learn a language from the examples, and say which of the cases are true."""
    from verbarm.space.files import read_statements
    from verbarm_lexicon.l0 import learn_l0

    asked = read_statements(cases)
    learned = learn_l0(read_statements(examples), seed=seed)
    answers = [learned.is_true(*case) for case in asked]
    lines = (f"{str(true).lower():6}{sentence}" for true, (_, sentence) in zip(answers, asked, strict=True))
    report(json, {"true": answers}, "\n".join(lines))


def _text(found: Mapping[str, float]) -> str:
    from verbarm.relations import APPLIES

    return (
        ", ".join(f"{term} ({fit:.2f})" for term, fit in found.items() if fit > APPLIES) or "No term applies."
    )
