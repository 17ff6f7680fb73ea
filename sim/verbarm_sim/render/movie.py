"""Writing a recording as an MP4 or a GIF."""

import math
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import av
from PIL import Image as Pillow

from verbarm_sim.recording import Recording
from verbarm_sim.render.camera import DEFAULT_SIZE, Camera, Size
from verbarm_sim.render.renderer import Renderer
from verbarm_sim.render.tiles import Image

X264_OPTIONS = {"preset": "superfast", "crf": "23"}


def save_movie(
    recording: Recording,
    path: str | Path,
    *,
    camera: Camera | None = None,
    size: Size = DEFAULT_SIZE,
    fps: float = 25,
    speed: float = 1.0,
    show_force: bool = False,
) -> Path:
    """Film a recording from start to end, as H.264 if `path` ends in .mp4 or as a looping .gif.

    A `speed` of 0.25 is slow motion. The other options are `Renderer`'s. The file appears whole or not at
    all, and its folder is made if need be.
    """
    path = Path(path)
    write = {".mp4": _write_mp4, ".gif": _write_gif}.get(path.suffix.lower())
    if write is None:
        raise ValueError(f'Cannot write a movie to "{path}": its name must end in .mp4 or .gif.')
    for name, value in (("fps", fps), ("speed", speed)):
        if not 0 < value < math.inf:
            raise ValueError(f"A movie's {name} must be a positive number, not {value}.")
    renderer = Renderer(recording, camera=camera, size=size, show_force=show_force)
    steps = math.ceil(round(recording.time[-1] * fps / speed, 6))
    frames = (renderer.frame(step * speed / fps) for step in range(steps + 1))
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        unfinished = Path(folder) / path.name
        write(frames, unfinished, size, fps)
        unfinished.replace(path)
    return path


def _write_mp4(frames: Iterator[Image], path: Path, size: Size, fps: float) -> None:
    with av.open(path, "w", container_options={"movflags": "faststart"}) as container:
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), X264_OPTIONS)
        stream.width, stream.height = size
        stream.pix_fmt = "yuv420p"
        stream.thread_count = 1
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_numpy_buffer(frame, "rgb24")))
        container.mux(stream.encode())


def _write_gif(frames: Iterator[Image], path: Path, size: Size, fps: float) -> None:
    images = [Pillow.fromarray(frame) for frame in frames]
    # With one palette and no dithering, what stands still is stored only once.
    palette = images[len(images) // 2].quantize(255)
    first, *rest = (image.quantize(palette=palette, dither=Pillow.Dither.NONE) for image in images)
    first.save(path, save_all=True, append_images=rest, duration=1000 / fps, loop=0)
