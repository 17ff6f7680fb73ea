"""Frames of a running net. The net is painted once, and each frame adds to the part that is in view."""

from math import dist, exp

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.bezier import BezierSegment
from matplotlib.font_manager import findfont
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageDraw, ImageFont

from verbarm_xschemas.layout import lay_out
from verbarm_xschemas.net import Net
from verbarm_xschemas.page import FONT, NAME_SIZE, Arc, Place, Point
from verbarm_xschemas.painting import HEADER, INK, MOST_DOTS, POINTS_PER_INCH, paint, token_spots
from verbarm_xschemas.replay import Move, Replay

SCALES = (1.0, 1.6)  # Pixels a point. Any smaller and labels cannot be read, so a large net scrolls instead.
CAPTION = 24  # px, for a line that names the net and what is running.
TOKEN = 9  # px across. Larger than in print, to survive compression.
GLIDE = 0.24  # s for a token to run along an arc: six frames, and shorter than most movements.
LAG = 0.12  # s for the view to go 63% of the way to the tokens. It sets off this much ahead of them.
MOVING = "#e8590c"
LIT, FAILED = "#ffd77a", "#ff9c90"  # Multiplied into the painting, so that labels stay dark.


class Animation:
    """A net in a window of `size` pixels, which follows the action if the net is larger."""

    def __init__(self, net: Net, size: tuple[int, int]) -> None:
        self._layout, self._size = lay_out(net), size
        self._view = np.array([size[0], size[1] - CAPTION])
        fit = min(self._view / (self._layout.width, self._layout.height))
        self._scale = float(np.clip(fit, *SCALES))
        self._page = np.array([self._layout.width, self._layout.height]) * self._scale
        figure = paint(self._layout, marking={})
        figure.set_dpi(self._scale * POINTS_PER_INCH)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()  # type: ignore[no-untyped-call]
        pixels = np.asarray(canvas.buffer_rgba())  # type: ignore[no-untyped-call]
        self._painting = Image.fromarray(pixels[round(HEADER * self._scale) :, :, :3])
        self._font = ImageFont.truetype(findfont(FONT), 1.3 * NAME_SIZE)
        self._boxes = {box.transition.name: box for box in self._layout.boxes}
        self._dot = Image.radial_gradient("L").point(lambda r: 255 * (r < 180)).resize((TOKEN, TOKEN))
        self._centre, self._time = self._page / 2, np.inf

    def frame(self, replay: Replay, time: float) -> NDArray[np.uint8]:
        """The run at `time`, as an RGB array. The view glides on from the last frame, if that was earlier."""
        running = replay.running(time)
        self._follow(replay, time + LAG)
        image = Image.new("RGB", self._size, "white")
        image.paste(self._painting, self._pixel((0, 0)))
        image = ImageChops.multiply(image, self._lights(replay, time))
        pen = ImageDraw.Draw(image)
        for move in replay.moves:
            if move.time <= time < move.time + GLIDE:
                self._token(pen, _along(self._arc(move), (time - move.time) / GLIDE), MOVING)
        for name, count in replay.marking(time).items():
            place = self._place(name, replay)
            if count > MOST_DOTS:
                pen.text(self._pixel(place.at), str(count), INK, self._font, anchor="mm")
            else:
                for spot in token_spots(place, count):
                    self._token(pen, spot, INK)

        innermost = [name for name in running if not any(each.startswith(f"{name}/") for each in running)]
        pen.rectangle((0, 0, self._size[0], CAPTION), INK)
        caption = f"{replay.net.name.upper()}   {',  '.join(innermost)}"
        pen.text((CAPTION / 3, CAPTION / 2), caption, "white", self._font, anchor="lm")
        return np.asarray(image)

    def _lights(self, replay: Replay, time: float) -> Image.Image:
        """White, but for the transitions that are running or have just failed."""
        colours = dict.fromkeys(replay.running(time), LIT)
        for firing in replay.trace:
            if firing.outcome == "failed" and firing.end <= time < firing.end + 2 * GLIDE:
                colours.setdefault(firing.transition, FAILED)
        lights = Image.new("RGB", self._size, "white")
        for name in colours.keys() & self._boxes.keys():
            corners = [self._pixel(corner) for corner in self._boxes[name].corners]
            ImageDraw.Draw(lights).polygon(corners, colours[name])
        return lights

    def _follow(self, replay: Replay, time: float) -> None:
        """Move the view towards what is running, or else to what happened last."""
        spots = [self._boxes[name].at for name in replay.running(time) if name in self._boxes]
        past = [move for move in replay.moves if move.time <= time]
        if not spots and past:
            last = max(reversed(past), key=lambda move: (move.time, move.count > 0))
            spots = [self._arc(last).points[-1]]
        points = np.array(spots or [(self._layout.width / 2, 0)]) * self._scale
        wanted = (points.min(axis=0) + points.max(axis=0)) / 2
        if (np.ptp(points, axis=0) > self._view).any():  # Midway, the view would show neither.
            wanted = points[-1]
        slack = np.maximum(self._page - self._view, 0) / 2
        wanted = np.clip(wanted, self._page / 2 - slack, self._page / 2 + slack)
        behind = exp((self._time - time) / LAG) if time >= self._time else 0.0
        self._centre, self._time = wanted + behind * (self._centre - wanted), time

    def _pixel(self, point: Point) -> tuple[int, int]:
        left, top = np.round(self._centre - self._view / 2)
        return round(point[0] * self._scale - left), round(point[1] * self._scale - top) + CAPTION

    def _token(self, pen: ImageDraw.ImageDraw, at: Point, colour: str) -> None:
        x, y = self._pixel(at)
        pen.bitmap((x - TOKEN // 2, y - TOKEN // 2), self._dot, colour)

    def _arc(self, move: Move) -> Arc:
        output = move.count > 0
        ends = (move.transition, move.place) if output else (move.place, move.transition)
        return next(
            arc for arc in self._layout.arcs if (arc.source, arc.target, arc.output) == (*ends, output)
        )

    def _place(self, name: str, replay: Replay) -> Place:
        """A failure is drawn once for each way in, and its token lies in the one that was taken."""
        ways_in = (self._arc(move) for move in replay.moves if move.place == name and move.count > 0)
        near = next((arc.points[-1] for arc in ways_in), (0, 0))
        circles = (place for place in self._layout.places if place.holds == name)
        return min(circles, key=lambda place: dist(place.at, near))


def _along(arc: Arc, share: float) -> Point:
    """The point that is a share of the way along an arc's curves."""
    number, within = divmod(share * (len(arc.points) // 3), 1)
    x, y = BezierSegment(arc.points[3 * int(number) :][:4])(within)
    return x, y
