"""A LeRobot data set of version 3.0: Parquet and MP4, written without LeRobot's package."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas
import pyarrow
from numpy.typing import NDArray
from PIL import Image
from pyarrow import parquet

from verbarm.envs.observing import PARTS
from verbarm.envs.rollout import Rollout
from verbarm.envs.setup import Setup
from verbarm.errors import InputError
from verbarm.exporting import clips, demonstrations
from verbarm.exporting.demonstrations import Demonstration
from verbarm.exporting.job import Job
from verbarm.exporting.statistics import Statistics
from verbarm.linking.features import WORLD
from verbarm_sim import gestures
from verbarm_sim.objects import kinds
from verbarm_sim.skeleton import human

FILE = "chunk-{chunk_index:03d}/file-{file_index:03d}"
DATA, VIDEOS, EPISODES = (
    f"data/{FILE}.parquet",
    f"videos/{{video_key}}/{FILE}.mp4",
    f"meta/episodes/{FILE}.parquet",
)
PER_CHUNK = 1000  # Files.
LARGEST_FILE = 100  # MB. One file's episodes are held until it is written.
LONGEST_FILE = 500  # s. LeRobot finds a frame to within 0.1 ms in float32, which fails in much longer movies.
SAMPLED_PIXELS = 20_000  # Of each episode and camera, for the statistics.
IMAGE = pyarrow.struct([("bytes", pyarrow.binary()), ("path", pyarrow.string())])
CARD = """\
{shared}

```python
from lerobot.datasets.lerobot_dataset import LeRobotDataset

dataset = LeRobotDataset("local/verbarm", root=".")
```

A frame's `task` is the command. `observation.state` is the environment's `agent_pos`, a camera is
`observation.images.NAME`, and any other observation is `observation.NAME`. Colour is H.264, and so is near to
what the camera gave but not equal to it. All else is exact."""


@dataclass(frozen=True)
class Frames:
    """An episode, by LeRobot's names. Frame t holds observation t and the action taken on it."""

    numbers: dict[str, NDArray[Any]]
    videos: dict[str, bytes]
    images: dict[str, list[bytes]]
    pixels: dict[str, NDArray[Any]]  # A sample of each camera's, on the scale that LeRobot reads them.

    @property
    def size(self) -> int:
        """Its bytes."""
        files = (*self.videos.values(), *(image for each in self.images.values() for image in each))
        return sum(map(len, files)) + sum(
            each.nbytes for each in (*self.numbers.values(), *self.pixels.values())
        )


def write(job: Job) -> str:
    """Write the episodes a file at a time, and give their part of the data card."""
    demonstrations.environment(job).close()
    if any(map(_is_colour, job.setup.cameras)) and any(side % 2 for side in job.setup.size):
        raise InputError(f"LeRobot's movies need an even width and height, not {job.setup.size}.")
    writer = _Writer(job.folder, job.setup)
    with closing(demonstrations.demonstrations(job, partial(_encode, job.setup.rate))) as results:
        for number, episodes in enumerate(_by_file(results, job.setup.rate)):
            writer.add(episodes, *divmod(number, PER_CHUNK))
    if job.exported:
        writer.finish()
    return CARD.format(shared=demonstrations.card(job))


def _is_colour(view: str) -> bool:
    return view.endswith("pixels")


def _encode(rate: int, rollout: Rollout) -> Frames:
    steps, frames = len(rollout.actions), Frames({}, {}, {}, {})
    for name in sorted(rollout.observations[0].keys() - {"command"}):
        values = [each[name] for each in rollout.observations[:-1]]
        if values[0].ndim == 1:
            key = "observation.state" if name == "agent_pos" else f"observation.{name}"
            frames.numbers[key] = np.array(values, np.float32)
            continue
        key = f"observation.images.{name}"
        if _is_colour(name):
            frames.videos[key] = clips.encode(values, rate)
        else:
            frames.images[key] = [_lossless(each) for each in values]
        frames.pixels[key] = _some_pixels(values)
    last = np.arange(steps) == steps - 1
    frames.numbers.update(
        {
            "action": np.array(rollout.actions, np.float32),
            "next.reward": np.array(rollout.rewards, np.float32),
            "next.done": last,
            "next.success": last & rollout.info["is_success"],
            "timestamp": (np.arange(steps) / rate).astype(np.float32),
            "frame_index": np.arange(steps, dtype=np.int64),
        }
    )
    return frames


def _lossless(image: NDArray[Any]) -> bytes:
    """A segmentation as PNG, or a depth image as TIFF."""
    file, picture = BytesIO(), Image.fromarray(image[..., 0])
    if image.dtype == np.uint8:
        picture.save(file, "PNG")
    else:
        picture.save(file, "TIFF", compression="tiff_adobe_deflate")
    return file.getvalue()


def _some_pixels(images: Sequence[NDArray[Any]]) -> NDArray[Any]:
    height, width, _ = images[0].shape
    places = np.random.default_rng(0).integers(
        (height, width), size=(len(images), SAMPLED_PIXELS // len(images), 2)
    )
    pixels = np.vstack([image[*each.T] for image, each in zip(images, places, strict=True)])
    return (pixels / 255 if pixels.dtype == np.uint8 else pixels).astype(np.float32)


def _by_file(episodes: Iterable[Demonstration[Frames]], rate: int) -> Iterator[list[Demonstration[Frames]]]:
    held: list[Demonstration[Frames]] = []
    size = steps = 0
    for episode in episodes:
        held.append(episode)
        size, steps = size + episode.encoded.size, steps + episode.facts.steps
        if size >= LARGEST_FILE * 1e6 or steps >= LONGEST_FILE * rate:
            yield held
            held, size, steps = [], 0, 0
    if held:
        yield held


class _Writer:
    """A file of data, a movie for each camera and a file of episodes share each number."""

    def __init__(self, folder: Path, setup: Setup) -> None:
        self._folder, self._setup = folder, setup
        self._episodes = self._frames = 0
        self._tasks: dict[str, int] = {}
        self._features: dict[str, dict[str, Any]] = {}
        self._statistics: dict[str, Statistics] = defaultdict(Statistics)

    def add(self, episodes: Sequence[Demonstration[Frames]], chunk: int, file: int) -> None:
        place, first = {"chunk_index": chunk, "file_index": file}, self._frames
        rows, tables = zip(*(self._episode(each, place, first) for each in episodes), strict=True)
        with parquet.ParquetWriter(self._path(DATA, **place), tables[0].schema) as data:
            for table in tables:  # A row group for each episode, so that one can be read alone.
                data.write_table(table)
        parquet.write_table(pyarrow.Table.from_pylist(rows), self._path(EPISODES, **place))
        for key in episodes[0].encoded.videos:
            path = self._path(VIDEOS, video_key=key, **place)
            clips.join((each.encoded.videos[key] for each in episodes), path, self._setup.rate)

    def _episode(
        self, episode: Demonstration[Frames], place: dict[str, int], first: int
    ) -> tuple[dict[str, Any], pyarrow.Table]:
        """Its row among the episodes, and its frames. `first` is the index of its file's first frame."""
        facts, frames, start = episode.facts, episode.encoded, self._frames
        end, task = start + facts.steps, self._tasks.setdefault(facts.command, len(self._tasks))
        numbers = frames.numbers | {
            "episode_index": np.full(facts.steps, self._episodes, np.int64),
            "index": np.arange(start, end, dtype=np.int64),
            "task_index": np.full(facts.steps, task, np.int64),
        }
        row: dict[str, Any] = {
            "episode_index": self._episodes,
            "tasks": [facts.command],
            "length": facts.steps,
            "seed": facts.seed,
            "dataset_from_index": start,
            "dataset_to_index": end,
        }
        for part in ("data", "meta/episodes", *(f"videos/{key}" for key in frames.videos)):
            row |= {f"{part}/{name}": number for name, number in place.items()}
        for key in frames.videos:
            row[f"videos/{key}/from_timestamp"] = (start - first) / self._setup.rate
            row[f"videos/{key}/to_timestamp"] = (end - first) / self._setup.rate
        for key, values in (numbers | frames.pixels).items():
            self._statistics[key].add(values, facts.steps)
            own = Statistics().add(values, facts.steps).table(image=key in frames.pixels)
            row |= {f"stats/{key}/{name}": value for name, value in own.items()}
        self._features = self._features or _features(self._setup, numbers, frames.pixels)
        self._episodes, self._frames = self._episodes + 1, end
        images = {
            key: pyarrow.array([{"bytes": image} for image in each], IMAGE)
            for key, each in frames.images.items()
        }
        return row, pyarrow.table({key: _column(values) for key, values in numbers.items()} | images)

    def finish(self) -> None:
        features = self._features
        info = {
            "codebase_version": "v3.0",
            "robot_type": "verbarm",
            "total_episodes": self._episodes,
            "total_frames": self._frames,
            "total_tasks": len(self._tasks),
            "chunks_size": PER_CHUNK,
            "data_files_size_in_mb": LARGEST_FILE,
            "video_files_size_in_mb": LARGEST_FILE,
            "fps": self._setup.rate,
            "splits": {"train": f"0:{self._episodes}"},
            "data_path": DATA,
            "video_path": VIDEOS if any(each["dtype"] == "video" for each in features.values()) else None,
            "features": features,
        }
        stats = {
            key: each.table(image=len(features[key]["shape"]) > 1) for key, each in self._statistics.items()
        }
        self._path("meta/info.json").write_text(json.dumps(info, indent=2))
        self._path("meta/stats.json").write_text(json.dumps(stats))
        tasks = pandas.Index(list(self._tasks), name="task")
        pandas.DataFrame({"task_index": range(len(tasks))}, tasks).to_parquet(
            self._path("meta/tasks.parquet")
        )

    def _path(self, pattern: str, **parts: object) -> Path:
        path = self._folder / pattern.format(**parts)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def _column(values: NDArray[Any]) -> pyarrow.Array:
    """LeRobot stores a feature of one number as a scalar."""
    flat, width = pyarrow.array(values.ravel()), values[0].size
    return flat if width == 1 else pyarrow.FixedSizeListArray.from_arrays(flat, width)


def _features(
    setup: Setup, numbers: dict[str, NDArray[Any]], pixels: dict[str, NDArray[Any]]
) -> dict[str, dict[str, Any]]:
    names, (width, height) = _names(setup), setup.size
    features: dict[str, dict[str, Any]] = {
        key: {"dtype": values.dtype.name, "shape": [values[0].size], "names": names.get(key)}
        for key, values in numbers.items()
    }
    for key, sample in pixels.items():
        info: dict[str, Any] = {"is_depth_map": key.endswith("depth")}
        if key.endswith("depth"):
            info["depth_unit"] = "m"
        if _is_colour(key):
            video = {"height": height, "width": width, "codec": clips.CODEC, "pix_fmt": clips.PIXEL_FORMAT}
            video |= {"fps": setup.rate, "channels": sample.shape[1]}
            info |= {f"video.{name}": value for name, value in video.items()} | {"has_audio": False}
        features[key] = {
            "dtype": "video" if _is_colour(key) else "image",
            "shape": [height, width, sample.shape[1]],
            "names": ["height", "width", "channels"],
            "info": info,
        }
    return features


def _names(setup: Setup) -> dict[str, list[str]]:
    """What each number of a feature is."""
    joints, pose = [link.name for link in human().links], ["x", "y", "z", "qx", "qy", "qz", "qw"]
    motors = [f"{joint} {part}" for part in ("target", "torque") for joint in joints]
    return {
        "action": [*(gestures.NAMES if setup.actions == "wrist" else motors), "done"],
        "observation.state": joints,
        "observation.agent_vel": joints,
        "observation.hand": pose,
        "observation.touch": list(PARTS),
        "observation.kind": list(kinds()),
        "observation.world": list(WORLD),
        "observation.object": ["shortest side", "middle side", "longest side", "mass", "friction"],
        "observation.environment_state": [*pose, "vx", "vy", "vz", "wx", "wy", "wz", "slider"],
    }
