"""What a user of the workbench waits for, in CPU seconds of the server and of a bare HTTP client.

python experiments/time_workbench.py SET...

A set is only read. It should have no movies, so that filming is timed. The browser's own time is left out.
"""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

import psutil

import verbarm

ANSWERS = 40  # Of each speaker. The system counts a process's time in hundredths of a second.
REPEATS = 10


class Server:
    """A running `verbarm serve`."""

    def __init__(self, process: subprocess.Popen) -> None:
        self.process, self.url = psutil.Process(process.pid), json.loads(process.stdout.readline())["url"]

    def ask(self, path: str, body: object = None) -> Any:
        """The reply to a GET, or with a body to a POST."""
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body))
        with closing(HTTPConnection(urlsplit(self.url).netloc, timeout=120)) as connection:
            connection.request(method, path, data, {"Content-Type": "application/json"})
            reply = connection.getresponse()
            content = reply.read()
        if reply.status != 200:
            raise RuntimeError(f"{path}: {reply.status} {content[:200]!r}")
        return json.loads(content) if reply.headers["Content-Type"] == "application/json" else content

    def cpu(self) -> float:
        """The CPU seconds of the server and of this process, so far."""
        return sum(self.process.cpu_times()[:2]) + time.process_time()


@contextmanager
def served(folder: Path) -> Iterator[Server]:
    """A server on a free port of loopback, which is killed at the end."""
    command = [sys.executable, "-m", "verbarm", "serve", str(folder), "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield Server(process)
        finally:
            process.kill()


def timings(scenario_set: Path) -> dict[str, float]:
    """CPU seconds for each step, with every scenario labelled by the English informant."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in ("manifest.json", "scenarios.jsonl", "labels.sqlite"):
            shutil.copy(scenario_set / name, folder)
        (folder / "recordings").symlink_to(scenario_set.resolve() / "recordings")
        if (scenario_set / "meshes").is_dir():
            shutil.copytree(scenario_set / "meshes", folder / "meshes")
        scenarios = verbarm.ScenarioSet(folder)
        if not scenarios.labels.of("english"):
            verbarm.label(scenarios, jobs=1)
        with served(folder) as server:
            return _steps(server, scenarios)


def _steps(server: Server, scenarios: verbarm.ScenarioSet) -> dict[str, float]:
    ask, english, said = server.ask, {"language": "english"}, scenarios.labels.of("english")
    ask("/")
    found = {"start the server": sum(server.process.cpu_times()[:2])}

    def timed(name: str, step: Callable[[int], object], repeats: int = 1) -> None:
        began = server.cpu()
        for number in range(repeats):
            step(number)
        found[name] = (server.cpu() - began) / repeats

    def window(*paths: str) -> list[object]:
        return [ask(f"/api/{path}") for path in ("set", *paths)]

    def gallery(_: int) -> None:
        window("run", "language?language=english")
        ask("/api/gallery", english)

    def word(clip: int) -> list[str]:
        return said.get(scenarios[clip].id, [])

    timed("open the gallery", gallery, REPEATS)
    timed("draw the first picture", lambda _: ask("/api/clips/24.jpg"))
    timed("draw a page of 24 pictures", lambda _: [ask(f"/api/clips/{n}.jpg") for n in range(24)])
    timed("open Label", lambda _: window("language?language=english", "agreement?language=english"), REPEATS)
    ana, bo = (
        f"/speak/{ask('/api/speakers', {'language': 'zuna', 'name': n})['key']}" for n in ("ana", "bo")
    )
    timed("save a label", lambda n: ask(f"{ana}/answer", {"turn": n, "words": word(n)}), ANSWERS)

    shown = ahead = 0.0
    for _ in range(ANSWERS):
        began = server.cpu()
        clip = ask(f"{bo}/state")["clip"]
        middle = server.cpu()
        ask(f"{bo}/after")
        shown, ahead = shown + middle - began, ahead + server.cpu() - middle
        ask(f"{bo}/answer", {"turn": clip, "words": word(clip)})
    found |= {
        "get the next clip": shown / ANSWERS,
        "choose ahead, while the speaker watches": ahead / ANSWERS,
    }
    timed("film a clip", lambda n: ask(f"/api/clips/{n}.mp4"), 5)
    timed("train and test", lambda _: ask("/api/train", english))
    verb = ask("/api/lexicon?language=english")["slots"][0]["words"][0]["word"].replace(" ", "+")
    query = f"language=english&slot=verb&word={verb}"
    timed("open Inspect", lambda _: window("lexicon?language=english", f"senses?{query}"), REPEATS)
    timed("draw the first merge tree", lambda _: ask(f"/api/tree.png?{query}"))
    timed(
        "open Recognize", lambda _: window("lexicon?language=english", "confusion?language=english"), REPEATS
    )
    timed("obey and film", lambda n: ask("/api/obey", english | {"command": "push", "seed": n}), 3)
    return found


if __name__ == "__main__":
    columns = [timings(Path(name)) for name in sys.argv[1:]]
    for step in next(iter(columns), ()):
        print(f"{step:40}", *(f"{each[step]:8.3f}" for each in columns))
