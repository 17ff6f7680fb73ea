"""What the routes share."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, TypeVar

from fastapi import Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from pydantic import Field

from verbarm.workbench import films
from verbarm.workbench.bench import Bench

STATIC = Path(__file__).parent.parent / "static"
T = TypeVar("T")
Whole = Annotated[int, Field(ge=0, lt=2**31)]


class Studio:
    """Drawing and simulating wait in queues of their own, so that answers are stored meanwhile."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._queues = {name: ThreadPoolExecutor(1) for name in ("stills", "movies", "work")}

    async def run(self, work: Callable[..., T], *arguments: Any, queue: str = "work") -> T:
        """The result of some work, once its turn has come."""
        return await asyncio.wrap_future(self._queues[queue].submit(work, *arguments))

    async def movie(self, number: int, view: str, slow: bool) -> FileResponse:
        """A clip's movie, at once if it has been filmed."""
        path = await run_in_threadpool(films.movie_file, self._bench, number, view, slow)
        if not path.exists():
            await self.run(films.movie, self._bench, number, view, slow, queue="movies")
        return FileResponse(path)

    async def still(self, number: int) -> FileResponse:
        """A clip's still picture."""
        path = await run_in_threadpool(films.still_file, self._bench, number)
        if not path.exists():
            await self.run(films.still, self._bench, number, queue="stills")
        return FileResponse(path)

    def close(self) -> None:
        """Drop the work that has not begun."""
        for queue in self._queues.values():
            queue.shutdown(wait=False, cancel_futures=True)


def download(name: str, media_type: str, write: Callable[[Path], object]) -> Response:
    """The file that `write` makes, for the browser to save."""
    with TemporaryDirectory() as scratch:
        write(path := Path(scratch, name))
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(path.read_bytes(), media_type=media_type, headers=headers)
