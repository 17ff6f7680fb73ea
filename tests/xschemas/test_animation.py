"""Frames of a running net."""

import numpy as np

from verbarm_xschemas import Firing, NetBuilder, Request
from verbarm_xschemas.animation import GLIDE, Animation
from verbarm_xschemas.replay import Replay


def chain(length):
    """A net of steps in a row, and a run in which each takes a second."""
    net = NetBuilder("chain")
    places = ["start", *map(str, range(1, length)), "done"]
    for n in range(length):
        net.transition(f"step {n}", places[n], to=places[n + 1], does=Request("work"))
    return Replay(net.build(), [Firing(f"step {n}", "work", n, n + 1) for n in range(length)])


def rows(frame, least_green, most_green):
    """The row of each orange pixel. A lit transition is paler than a moving token."""
    red, green, blue = np.moveaxis(frame.astype(int), 2, 0)
    return np.nonzero((red - blue > 90) & (least_green < green) & (green < most_green))[0]


def test_the_light_and_the_tokens_move_down_the_net():
    replay = chain(2)
    animation = Animation(replay.net, (320, 320))
    early, late = (rows(animation.frame(replay, share * GLIDE), 80, 100) for share in (0.2, 0.7))
    first, second, over = (rows(animation.frame(replay, time), 190, 220) for time in (0.5, 1.5, 2.5))
    assert early.mean() < late.mean() < first.min()
    assert first.max() < second.min()
    assert not over.size


def test_the_view_follows_a_net_that_is_too_long_for_it():
    replay = chain(10)
    animation = Animation(replay.net, (160, 160))
    assert all(rows(animation.frame(replay, n + 0.5), 190, 220).size > 500 for n in range(10))
