"""The researcher's routes for what labels mean: Train, Inspect, Recognize, Obey and Compare."""

from io import BytesIO
from typing import Any

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel

from verbarm.workbench import inspecting, obeying, overlaps, training
from verbarm.workbench.bench import Bench
from verbarm.workbench.routes.common import Studio, Whole
from verbarm.workbench.teaching import attempts
from verbarm.workbench.training import trained

RECENT = 20  # Attempts that the Obey window lists.
TREE_DOTS = 150  # Per inch, so that the tree's small print is sharp on a dense screen.


class Lesson(BaseModel):
    language: str
    speakers: list[str] = []
    method: str = "default"
    split: str = "clips"
    mix: bool = False
    seed: Whole = 0


class Command(BaseModel):
    language: str
    command: str
    object: str | None = None
    seed: Whole = 0


class Judged(BaseModel):
    language: str
    attempt: Whole


class Verdict(Judged):
    verdict: str
    word: str = ""


def routes(bench: Bench, studio: Studio) -> APIRouter:
    """Routes under /api."""
    router = APIRouter()

    @router.post("/train")
    def train(asked: Lesson) -> Any:
        return training.summary(training.train(bench, **asked.model_dump()))

    @router.get("/lexicon")
    def summary(language: str) -> Any:
        return training.summary(trained(bench, language))

    @router.get("/lexicon.json")
    def lexicon(language: str) -> Any:
        trained(bench, language)
        path = training.lexicon_path(bench, language)
        return FileResponse(path, filename=path.name)

    @router.get("/senses")
    def senses(language: str, slot: str, word: str) -> Any:
        return inspecting.senses(bench, trained(bench, language), slot, word)

    @router.get("/merges")
    def merges(language: str, slot: str, word: str) -> Any:
        return {"log": str(trained(bench, language).lexicon.history(word, slot))}

    @router.get("/tree.png")
    async def tree(language: str, slot: str, word: str) -> Any:
        def drawn() -> bytes:
            from verbarm.pictures import merge_tree

            figure, file = merge_tree(trained(bench, language).lexicon, word, slot), BytesIO()
            figure.savefig(file, format="png", dpi=TREE_DOTS)
            return file.getvalue()

        return Response(await studio.run(drawn), media_type="image/png")

    @router.get("/confusion")
    def confusion(language: str, whole: bool = False) -> Any:
        return inspecting.confusion(trained(bench, language), whole)

    @router.get("/confused")
    def confused(language: str, truth: str, said: str = "", whole: bool = False, start: Whole = 0) -> Any:
        return inspecting.confused(bench, trained(bench, language), truth, said, whole, start)

    @router.get("/explanation")
    def explanation(language: str, clip: str) -> Any:
        features = bench.catalogue.features(bench.catalogue.number(clip))
        return inspecting.explanation(trained(bench, language).lexicon, features)

    @router.post("/obey")
    async def obey(asked: Command) -> Any:
        attempt = await studio.run(
            obeying.obey, bench, asked.language, asked.command, asked.object, asked.seed
        )
        return attempt._asdict()

    @router.get("/attempts")
    def recent(language: str) -> Any:
        return [each._asdict() for each in reversed(attempts(bench, language)[-RECENT:])]

    @router.get("/attempts/{number}.mp4")
    def movie(number: Whole) -> Any:
        if not (path := obeying.attempt_movie(bench, number)).exists():
            raise HTTPException(404, f"There is no movie of attempt {number}.")
        return FileResponse(path)

    @router.post("/judge")
    def judge(asked: Verdict) -> Any:
        return obeying.judge(bench, asked.language, asked.attempt, asked.verdict, asked.word)._asdict()

    @router.post("/retract")
    def retract(asked: Judged) -> None:
        obeying.retract(bench, asked.language, asked.attempt)

    @router.get("/overlap")
    def overlap(first: str, second: str, whole: bool = False) -> Any:
        return overlaps.overlap(bench, first, second, whole)

    @router.get("/overlapping")
    def overlapping(
        first: str, second: str, row: str, column: str, whole: bool = False, start: Whole = 0
    ) -> Any:
        return overlaps.overlapping(bench, first, second, row, column, whole, start)

    return router
