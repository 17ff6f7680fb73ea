"""Writing a recording as an MP4 or a GIF."""

import math
import os
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image as Pillow

from verbarm_sim.recording import Recording
from verbarm_sim.render.camera import DEFAULT_SIZE, Camera, Size
from verbarm_sim.render.renderer import Renderer
from verbarm_sim.render.tiles import Image

# Under half the time of the `veryfast` preset, for a file under twice the size and no less faithful.
X264_OPTIONS = {"preset": "ultrafast", "qp": "23", "x264-params": "cabac=1:deblock=0,0:subme=1"}
BT601 = 6  # The colour matrix that the conversion uses. Unless told, players guess it from the size.
FASTEST_GIF = 50  # Frames a second. Browsers play a faster one at 10.
GIF_SAMPLES = 8  # Frames that the palette is chosen from.
FPS = (1, 240)
SPEED = (0.001, 1000)
MOST_FRAMES = 200_000  # Over two hours at 25 a second.
GIF_PIXELS = 10**9  # In all its frames, which Pillow holds in memory at a byte each.

Picture = Callable[[float], Image]  # For a time in the recording, in seconds.


def save_movie(
    recording: Recording,
    path: str | Path,
    *,
    camera: Camera | None = None,
    size: Size = DEFAULT_SIZE,
    fps: float = 25,
    speed: float = 1.0,
    show_force: bool = False,
    beside: Picture | None = None,
) -> Path:
    """Film a recording from start to end, as H.264 if `path` ends in .mp4 or as a looping .gif.

    A `speed` of 0.25 is slow motion. `beside` gives, for a frame's time, a picture of the same
    size to show on its right. The other options are `Renderer`'s. The file appears whole or not at all, and
    its folder is made if need be.
    """
    path = Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib raises for an unknown user)
    write = {".mp4": _write_mp4, ".gif": _write_gif}.get(path.suffix.lower())
    if write is None:
        raise ValueError(f'Cannot write a movie to "{path}": its name must end in .mp4 or .gif.')
    for name, value, (least, most) in (("fps", fps, FPS), ("speed", speed, SPEED)):
        if not least <= value <= most:
            raise ValueError(f"A movie's {name} must be from {least:g} to {most:g}, not {value}.")
    renderer = Renderer(recording, camera=camera, size=size, show_force=show_force)
    if write is _write_gif:
        fps = min(fps, FASTEST_GIF)
    elif size[0] % 2 or size[1] % 2:
        raise ValueError(f"An MP4's width and height must be even, such as (640, 480), not {size}.")
    size = size[0] * (2 if beside else 1), size[1]
    count = math.ceil(round(recording.time[-1] * fps / speed, 6)) + 1
    most = min(MOST_FRAMES, GIF_PIXELS // math.prod(size)) if write is _write_gif else MOST_FRAMES
    if count > most:
        raise ValueError(
            f"Its {count:,} frames are past the limit of {most:,} for a {path.suffix} of this size. "
            "Lower `fps` or raise `speed`."
        )

    def picture(time: float) -> Image:
        return np.hstack([renderer.frame(time), beside(time)]) if beside else renderer.frame(time)

    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        unfinished = Path(folder) / path.name
        write(picture, [step * speed / fps for step in range(count)], unfinished, size, fps)
        unfinished.replace(path)
    return path


def _write_mp4(picture: Picture, times: list[float], path: Path, size: Size, fps: float) -> None:
    import av
    from av.video.reformatter import VideoReformatter

    with av.open(path, "w", container_options={"movflags": "faststart"}) as container:
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), X264_OPTIONS)
        codec = stream.codec_context
        codec.width, codec.height = size
        codec.pix_fmt = "yuv420p"
        codec.thread_count = 1
        codec.colorspace = BT601
        converter = VideoReformatter()
        for frame in map(picture, times):
            rgb = av.VideoFrame.from_numpy_buffer(frame, "rgb24")
            yuv = converter.reformat(rgb, format="yuv420p", interpolation="POINT")
            container.mux(stream.encode(yuv))
        container.mux(stream.encode())


def _write_gif(picture: Picture, times: list[float], path: Path, size: Size, fps: float) -> None:
    # With one palette and no dithering, what stands still is stored only once.
    samples = np.vstack([picture(time)[::2, ::2] for time in times[:: math.ceil(len(times) / GIF_SAMPLES)]])
    palette = Pillow.fromarray(samples).quantize(255, Pillow.Quantize.MAXCOVERAGE, kmeans=1000)
    images = (
        Pillow.fromarray(picture(time)).quantize(palette=palette, dither=Pillow.Dither.NONE) for time in times
    )
    ends = 10 * np.round(np.arange(len(times) + 1) * 100 / fps)  # ms. A GIF counts in hundredths of a second.
    next(images).save(path, save_all=True, append_images=images, duration=np.diff(ends).tolist(), loop=0)
