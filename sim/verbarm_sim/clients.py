"""Connections to PyBullet. Each world has its own, and hands it on when it is done."""

import os
import weakref
from importlib import import_module
from typing import Any


def _import_quietly() -> Any:
    """PyBullet writes its build time to standard error, from C, when it is imported."""
    saved, silence = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 2)
    try:
        return import_module("pybullet")
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(silence)


bullet = _import_quietly()
_idle_clients: list[int] = []  # Connecting takes 30 ms; emptying a client takes 1 and repeats as exactly.


class Client:
    """An empty simulation. One that is dropped is closed."""

    def __init__(self) -> None:
        try:
            self.number = _idle_clients.pop()
        except IndexError:
            self.number = bullet.connect(bullet.DIRECT)
        if self.number < 0:
            raise OSError("PyBullet has no room for another world. Close some, or use more processes.")
        self._give_back = weakref.finalize(self, _give_back, self.number)
        self._give_back.atexit = False

    def call(self, function: Any, *arguments: Any, **options: Any) -> Any:
        """Apply one of PyBullet's functions to this simulation."""
        return function(*arguments, **options, physicsClientId=self.number)

    def close(self) -> None:
        """Empty it and hand it on. Nothing may be called afterwards."""
        self._give_back()
        self.number = -1


def _give_back(number: int) -> None:
    bullet.resetSimulation(physicsClientId=number)
    _idle_clients.append(number)
