"""A movie with the controlling net beside it."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from verbarm.errors import InputError
from verbarm_sim.recording import Recording
from verbarm_sim.render import save_movie
from verbarm_sim.render.camera import DEFAULT_SIZE
from verbarm_sim.render.tiles import Image
from verbarm_xschemas import Firing, Net
from verbarm_xschemas.animation import Animation
from verbarm_xschemas.replay import Replay

# When a command began in the recording, in seconds; its net; and its trace, whose times count from then.
Run = tuple[float, Net, Sequence[Firing]]


def save_with_net(
    recording: Recording, runs: Sequence[Run], path: str | PathLike[str], **movie_options: Any
) -> Path:
    """Film a recording with each command's net and tokens on its right, which doubles the width.

    `runs` are in order of time. The options are `save_movie`'s.
    """
    if not runs:
        raise InputError("There is no net to show: no command was run.")
    replays = [(start, Replay(net, trace)) for start, net, trace in runs]
    animations: dict[int, Animation] = {}

    def beside(time: float) -> Image:
        start, replay = next((run for run in reversed(replays) if run[0] <= time), replays[0])
        if id(replay.net) not in animations:
            animations[id(replay.net)] = Animation(replay.net, movie_options.get("size", DEFAULT_SIZE))
        # Rounding must not keep the last frame from showing how the last run ended.
        elapsed = time - start if time < recording.time[-1] - 1e-6 else max(time - start, replay.end)
        return animations[id(replay.net)].frame(replay, elapsed)

    return save_movie(recording, Path(path), beside=beside, **movie_options)
