"""The web application: its pages, its errors, and the routes of speakers and of the researcher."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from verbarm.errors import InputError
from verbarm.workbench.bench import Bench
from verbarm.workbench.guard import Access, Guard, refusal
from verbarm.workbench.routes import collecting, modelling, speaking
from verbarm.workbench.routes.common import STATIC, Studio
from verbarm.workbench.runs import Runs
from verbarm_lexicon import LexiconError


def application(bench: Bench, access: Access | None = None, shared_at: str | None = None) -> FastAPI:
    """The workbench as an ASGI application. `shared_at` is its address for speakers on other machines."""
    runs, studio = Runs(bench), Studio(bench)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        runs.cancel()
        studio.close()

    app = FastAPI(lifespan=lifespan, openapi_url=None, redirect_slashes=False)
    app.add_middleware(Guard, access or Access())
    for kind in (InputError, LexiconError, UnicodeError, OSError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refused)
    app.include_router(speaking.routes(bench, studio), prefix="/speak/{key}")
    app.include_router(collecting.routes(bench, studio, runs, shared_at), prefix="/api")
    app.include_router(modelling.routes(bench, studio), prefix="/api")
    mimetypes.add_type("text/javascript", ".js")  # Windows's registry may say otherwise.
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/")
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    return app


def _refused(_: Request, error: Any) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return refusal(400, f"{str(first['loc'][-1]).capitalize()}: {first['msg']}.")
    return refusal(500 if isinstance(error, OSError) else 400, error)
