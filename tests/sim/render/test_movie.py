import av
import numpy as np
import pytest
from PIL import Image

from verbarm_sim.render import Camera, Renderer, save_movie

VIEW = {"camera": Camera(eye=(1.9, 0, 0.2), at=(0.9, 0, 0.2)), "size": (160, 120)}


@pytest.fixture
def falling(record, solid):
    """A red ball that sinks to the table over one second."""
    recording = record(solid("sphere", (0.1,) * 3, (0.9, 0.2, 0.35)), ticks=61)
    recording.object_poses[:, 0, 2] = np.linspace(0.35, 0.05, 61)
    return recording


def decode(path):
    with av.open(path) as container:
        return [frame.to_ndarray(format="rgb24").astype(int) for frame in container.decode(video=0)]


def ball(frame):
    """The ball's row and column."""
    return np.argwhere(frame[..., 0] > 3 * frame[..., 1] + 20).mean(0)


def test_mp4_suits_browsers_and_is_written_silently(falling, tmp_path, capfd):
    path = save_movie(falling, str(tmp_path / "new" / "fall.mp4"), **VIEW)
    assert capfd.readouterr() == ("", "")
    assert list(path.parent.iterdir()) == [tmp_path / "new" / "fall.mp4"]
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")
    with av.open(path) as container:
        stream = container.streams.video[0]
        codec = stream.codec_context
        assert (codec.name, codec.pix_fmt, stream.average_rate) == ("h264", "yuv420p", 25)


@pytest.mark.parametrize("name", ["fall.mp4", "fall.gif"])
def test_movie_shows_the_whole_recording_the_right_way_up(falling, tmp_path, name):
    frames = decode(save_movie(falling, tmp_path / name, **VIEW))
    focal = 60 / np.tan(np.radians(15))
    assert len(frames) == 26
    assert ball(frames[0]) == pytest.approx((60 - 0.15 * focal, 80 + 0.2 * focal), abs=1.5)
    assert ball(frames[-1]) == pytest.approx((60 + 0.15 * focal, 80 + 0.2 * focal), abs=1.5)
    assert abs(frames[10] - Renderer(falling, **VIEW).frame(0.4)).mean() < 4


def test_mp4_holds_the_colours_that_its_tags_declare(falling, tmp_path):
    green = np.full((120, 160, 3), (0, 255, 0), np.uint8)
    with av.open(save_movie(falling, tmp_path / "fall.mp4", beside=lambda _: green, **VIEW)) as container:
        frame = next(container.decode(video=0))
    assert (frame.colorspace, frame.color_range) == (6, 1)  # BT.601, from 16 to 235.
    assert frame.to_ndarray()[60, 240] == pytest.approx(16 + 219 * 0.587, abs=2)


def test_a_gif_may_have_an_odd_size_and_go_in_the_home_folder(falling, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    save_movie(falling, "~/доклад 1/fall.gif", size=(81, 61), fps=5)
    assert decode(tmp_path / "доклад 1" / "fall.gif")[0].shape == (61, 81, 3)


@pytest.mark.parametrize(("fps", "speed", "count"), [(10, 0.25, 41), (30, 2, 16), (12.5, 1, 14)])
def test_rate_and_speed_set_the_number_of_frames(falling, tmp_path, fps, speed, count):
    assert len(decode(save_movie(falling, tmp_path / "fall.mp4", fps=fps, speed=speed, **VIEW))) == count


@pytest.mark.parametrize("fps", [25, 30, 120])
def test_gif_loops_and_keeps_time(falling, tmp_path, fps):
    with Image.open(save_movie(falling, tmp_path / "fall.gif", fps=fps, **VIEW)) as gif:
        assert gif.info["loop"] == 0
        delays = [gif.seek(number) or gif.info["duration"] for number in range(gif.n_frames)]
    assert sum(delays) == pytest.approx(1020, abs=25)
    assert min(delays) >= 20


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("fall.avi", {}, r"fall\.avi.*\.mp4 or \.gif"),
        ("fall.mp4", {"size": (161, 120)}, r"even.*161"),
        ("fall.mp4", {"size": (0, 120)}, "positive"),
        ("fall.mp4", {"size": 640}, "width and height"),
        ("fall.mp4", {"size": (64_000, 48_000)}, "up to 8192"),
        ("fall.mp4", {"camera": (1, 0, 1)}, "verbarm.Camera"),
        ("fall.mp4", {"fps": 240, "speed": 0.001}, "240,001 frames are past the limit of 200,000"),
        ("fall.gif", {"speed": 0.005}, "5,001 frames are past the limit of 3,255"),
        ("fall.mp4", {"fps": 0}, "fps"),
        ("fall.gif", {"speed": float("nan")}, "speed"),
    ],
)
def test_bad_options_are_named_and_nothing_is_written(falling, tmp_path, name, options, cause):
    with pytest.raises(ValueError, match=cause):
        save_movie(falling, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_an_interrupted_movie_leaves_the_old_file_alone(falling, tmp_path, monkeypatch):
    path, draw = tmp_path / "fall.mp4", Renderer.frame
    path.write_text("old")

    def interrupt_midway(renderer, time):
        if time > 0.5:
            raise KeyboardInterrupt
        return draw(renderer, time)

    monkeypatch.setattr(Renderer, "frame", interrupt_midway)
    with pytest.raises(KeyboardInterrupt):
        save_movie(falling, path, **VIEW)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"
