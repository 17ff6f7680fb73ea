"""A live window on a world, at the pace of real time.

`mirror` draws it in a process of its own, which is sent only poses. So the physics is the same with or
without it, and Bullet's viewer, which prints freely and exits when it has no display, cannot end the run.
"""

import os
import pickle
import subprocess
import sys
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from verbarm_sim.recording import TICK
from verbarm_sim.scene import Scene
from verbarm_sim.world import Observation

LONGEST_LAG = 0.1  # s behind the clock that are caught up. A longer wait was a pause between commands.
LAST_LOOK = 1.0  # s for which the end stays in view.
CLOSING_TIME = 5.0  # s that the viewer is given to close itself.

Pose = tuple[Sequence[float], Sequence[Sequence[float]]]  # An observation's joint angles and objects.


class NoWindow(RuntimeError):
    """The window cannot be opened."""


class Window:
    """PyBullet's viewer. If the user closes it, the world goes on unseen."""

    def __init__(self) -> None:
        display = os.environ.get("DISPLAY")
        if sys.platform == "linux" and not display:
            raise NoWindow("There is no display for a window: DISPLAY is not set.")
        self._viewer = subprocess.Popen(
            [sys.executable, "-P", "-m", "verbarm_sim.mirror"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for the program that opened it.
        )
        self._sender = ThreadPoolExecutor(1)
        self._unsent: deque[Pose] = deque(maxlen=1)  # A slow display skips ticks, and never slows the world.
        self._scene: Scene | None = None
        self._due = 0.0
        self._open = True
        self._send(None)
        if not self._open:
            self.close()
            where = f' on the display "{display}"' if display else ""
            raise NoWindow(f"Cannot open a window{where}. It needs a running display with OpenGL.")

    def watch(self, scene: Scene, observation: Observation) -> None:
        """Show the world after a tick, no sooner than a tick after the last."""
        if not self._open:
            return
        pose = observation.joint_angles, observation.objects
        if scene is not self._scene:
            self._scene = scene
            self._sender.submit(self._send, (scene, *pose)).result()
        now = time.monotonic()
        self._due = now if now > self._due + LONGEST_LAG else self._due + TICK
        time.sleep(max(0.0, self._due - now))
        self._unsent.append(pose)
        self._sender.submit(self._send_latest)

    def close(self) -> None:
        """Close the window."""
        self._sender.shutdown()
        if self._open and self._scene:
            time.sleep(LAST_LOOK)
        self._open = False
        if self._viewer.returncode is None:
            try:
                self._viewer.communicate(timeout=CLOSING_TIME)  # It leaves when its input ends.
            except subprocess.TimeoutExpired:
                self._viewer.kill()
                self._viewer.communicate()

    def _send_latest(self) -> None:
        if self._unsent:
            self._send((None, *self._unsent.pop()))

    def _send(self, message: object) -> None:
        """The viewer answers each message with one byte, once it has been shown."""
        assert self._viewer.stdin and self._viewer.stdout
        with suppress(OSError):
            pickle.dump(message, self._viewer.stdin)
            self._viewer.stdin.flush()
            if self._viewer.stdout.read(1):
                return
        self._open = False
