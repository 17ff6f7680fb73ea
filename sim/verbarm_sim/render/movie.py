"""Writing a recording as an MP4 or a GIF."""

import math
from collections.abc import Callable, Iterator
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


def save_movie(
    recording: Recording,
    path: str | Path,
    *,
    camera: Camera | None = None,
    size: Size = DEFAULT_SIZE,
    fps: float = 25,
    speed: float = 1.0,
    show_force: bool = False,
    beside: Callable[[float], Image] | None = None,
) -> Path:
    """Film a recording from start to end, as H.264 if `path` ends in .mp4 or as a looping .gif.

    A `speed` of 0.25 is slow motion. `beside` gives, for each frame's time in turn, a picture of the same
    size to show on its right. The other options are `Renderer`'s. The file appears whole or not at all, and
    its folder is made if need be.
    """
    path = Path(path)
    write = {".mp4": _write_mp4, ".gif": _write_gif}.get(path.suffix.lower())
    if write is None:
        raise ValueError(f'Cannot write a movie to "{path}": its name must end in .mp4 or .gif.')
    for name, value in (("fps", fps), ("speed", speed)):
        if not 0 < value < math.inf:
            raise ValueError(f"A movie's {name} must be a positive number, not {value}.")
    if write is _write_gif:
        fps = min(fps, FASTEST_GIF)
    renderer = Renderer(recording, camera=camera, size=size, show_force=show_force)
    steps = math.ceil(round(recording.time[-1] * fps / speed, 6))
    times = [step * speed / fps for step in range(steps + 1)]
    frames: Iterator[Image] = map(renderer.frame, times)
    if beside:
        frames = (np.hstack([renderer.frame(time), beside(time)]) for time in times)
        size = 2 * size[0], size[1]
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        unfinished = Path(folder) / path.name
        write(frames, unfinished, size, fps)
        unfinished.replace(path)
    return path


def _write_mp4(frames: Iterator[Image], path: Path, size: Size, fps: float) -> None:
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
        for frame in frames:
            rgb = av.VideoFrame.from_numpy_buffer(frame, "rgb24")
            yuv = converter.reformat(rgb, format="yuv420p", interpolation="POINT")
            container.mux(stream.encode(yuv))
        container.mux(stream.encode())


def _write_gif(frames: Iterator[Image], path: Path, size: Size, fps: float) -> None:
    images = [Pillow.fromarray(frame) for frame in frames]
    # With one palette and no dithering, what stands still is stored only once.
    samples = np.vstack([np.asarray(image) for image in images[:: math.ceil(len(images) / GIF_SAMPLES)]])
    palette = Pillow.fromarray(samples[::2, ::2]).quantize(255, Pillow.Quantize.MAXCOVERAGE, kmeans=1000)
    first, *rest = (image.quantize(palette=palette, dither=Pillow.Dither.NONE) for image in images)
    ends = 10 * np.round(
        np.arange(len(images) + 1) * 100 / fps
    )  # ms. A GIF counts in hundredths of a second.
    first.save(path, save_all=True, append_images=rest, duration=np.diff(ends).tolist(), loop=0)
