"""Everything that a speaker's link can do."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from verbarm.workbench.bench import Bench
from verbarm.workbench.routes.common import STATIC, Studio, Whole
from verbarm.workbench.sittings import Sitting
from verbarm.workbench.speakers import Speaker, holder
from verbarm.workbench.studies import StudySitting


class Answer(BaseModel):
    """A word for each slot, or none for a pass."""

    turn: Whole
    words: list[str] = []
    seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None


def routes(bench: Bench, studio: Studio) -> APIRouter:
    """The routes under /speak/KEY."""
    router, sittings = APIRouter(), dict[Speaker, Sitting | StudySitting]()

    def sitting_of(key: str) -> Sitting | StudySitting:
        if not (speaker := holder(bench, key)):
            raise HTTPException(403, "This link is not valid. Ask for a new one.")
        if speaker not in sittings:
            sittings[speaker] = (StudySitting if speaker.study else Sitting)(bench, speaker)
        return sittings[speaker]

    own = Depends(sitting_of)

    @router.get("", dependencies=[own])
    def page() -> FileResponse:
        return FileResponse(STATIC / "speak.html")

    @router.get("/state")
    def state(sitting: Sitting | StudySitting = own) -> Any:
        return sitting.state()

    @router.get("/after")
    def after(sitting: Sitting | StudySitting = own) -> Any:
        return {"clip": sitting.after()}

    @router.post("/answer")
    def answer(given: Answer, sitting: Sitting | StudySitting = own) -> Any:
        sitting.answer(given.turn, given.words, given.seconds)
        return {"stored": given.turn}

    @router.post("/undo")
    def undo(given: Answer, sitting: Sitting | StudySitting = own) -> Any:
        return {"words": sitting.undo(given.turn)}

    @router.get("/clips/{number}.mp4")
    async def movie(number: int, view: str, slow: bool = False, sitting: Sitting | StudySitting = own) -> Any:
        if view not in sitting.views or not sitting.shows(number):
            raise HTTPException(403, "This link does not show that movie.")
        return await studio.movie(number, view, slow)

    return router
