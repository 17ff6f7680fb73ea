"""Long work, done by the command line in a process of its own so that it can be watched and cancelled."""

import subprocess
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from verbarm.display import fstruct_text
from verbarm.errors import InputError, choose
from verbarm.informant import languages
from verbarm.workbench.bench import Bench


@dataclass(frozen=True)
class Settings:
    """The options of `generate` that the page offers. A set keeps those that it began with."""

    where: dict[str, str] = field(default_factory=dict)
    seed: int = 0
    noise: float = 0.0
    clutter: int = 0
    video: bool = False


def settings_of(manifest: Mapping[str, Any]) -> Settings | None:
    """What a set was made with, or None if that took options that only the command line has."""
    stored = manifest.get("settings", {})
    if manifest.get("schemas") or "curriculum" in manifest or not stored.keys() <= vars(Settings()).keys():
        return None
    return Settings(seed=manifest["seed"], **stored)


class Runs:
    """One run at a time."""

    def __init__(self, bench: Bench) -> None:
        self._bench, self._lock = bench, threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self._watcher: threading.Thread | None = None
        self._cancelled = False
        self.status: dict[str, Any] = {"state": "idle"}  # Then running; and done, cancelled or failed.

    def generate(self, more: int, settings: Settings) -> None:
        """Start adding scenarios. `settings` count only if the folder is not yet a set."""
        held = 0
        if self._bench.is_set:
            scenarios = self._bench.catalogue.scenarios
            if not (kept := settings_of(scenarios.manifest)):
                raise InputError(
                    "This set was made with options that the page lacks. Use `verbarm generate`."
                )
            held, settings = len(scenarios), kept
        options = [f"--{name}={getattr(settings, name)}" for name in ("seed", "noise", "clutter")]
        options += [f"--where={fstruct_text(settings.where)}", "--video" if settings.video else "--no-video"]
        arguments = ["generate", str(held + more), f"--out={self._bench.folder}", *options]
        self._start(arguments, first=held, last=held + more)

    def label(self, language: str) -> None:
        """Start the model informant on every scenario."""
        language = choose("language", language, languages())
        self._start(["label", str(self._bench.labels.path.parent), f"--language={language}"])

    def cancel(self) -> None:
        """Stop the run. A set is whole wherever its writing stops."""
        with self._lock:
            if self._process and self._watcher:
                self._cancelled = True
                self._process.terminate()
                self._watcher.join()

    def _start(self, arguments: list[str], **facts: int) -> None:
        with self._lock:
            if self.status["state"] == "running":
                raise InputError("Another run is under way. Wait for it, or cancel it.")
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "verbarm", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                errors="replace",
            )
            self._cancelled = False
            self.status = {"state": "running", "job": arguments[0], **facts}
            self._watcher = threading.Thread(target=self._watch, args=(self._process,), daemon=True)
            self._watcher.start()

    def _watch(self, process: "subprocess.Popen[str]") -> None:
        last_words = process.communicate()[1].strip().rpartition("\n")[2]
        state = "done" if process.returncode == 0 else "cancelled" if self._cancelled else "failed"
        error = last_words or f"The run ended with status {process.returncode}."
        self.status = self.status | {"state": state, "error": error if state == "failed" else None}
