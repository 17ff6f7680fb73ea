"""Episodes' colour images as H.264, encoded apart and then joined without encoding them again."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from io import BytesIO
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from verbarm_sim.render.movie import BT601

CODEC, PIXEL_FORMAT = "h264", "yuv420p"
# Training reads frames at random, so every second one is a key frame, as in LeRobot's own data sets.
X264_OPTIONS = {"preset": "veryfast", "crf": "18", "g": "2", "bf": "0"}


def encode(frames: Sequence[NDArray[np.uint8]], rate: int) -> bytes:
    """An MP4 file of these RGB images."""
    file = BytesIO()
    with av.open(file, "w", "mp4") as container:
        stream = container.add_stream("libx264", rate, X264_OPTIONS)
        codec = stream.codec_context
        codec.height, codec.width = frames[0].shape[:2]
        codec.pix_fmt, codec.colorspace, codec.thread_count = PIXEL_FORMAT, BT601, 1
        for frame in frames:
            rgb = av.VideoFrame.from_ndarray(frame, "rgb24")
            container.mux(stream.encode(rgb.reformat(format=PIXEL_FORMAT)))
        container.mux(stream.encode())
    return file.getvalue()


def join(clips: Iterable[bytes], path: Path, rate: int) -> None:
    """Write clips that `encode` made, one after another. Frame n is shown at exactly n / rate."""
    with av.open(path, "w", container_options={"movflags": "faststart"}) as joined:
        stream, number = None, 0
        for clip in clips:
            with av.open(BytesIO(clip), "r") as container:
                stream = stream or joined.add_stream_from_template(container.streams.video[0], opaque=True)
                for packet in container.demux(video=0):
                    if packet.size:
                        packet.stream, packet.time_base = stream, Fraction(1, rate)
                        packet.pts, packet.dts, packet.duration = number, number, 1
                        joined.mux(packet)
                        number += 1
