"""Nets as pictures and as text."""

import subprocess
import sys
from dataclasses import replace
from itertools import combinations, pairwise
from math import dist
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from verbarm import nets
from verbarm.schemas import SCHEMAS
from verbarm_xschemas import Call, Condition, Net, NetBuilder, Request, Transition, failed
from verbarm_xschemas.drawing import svg
from verbarm_xschemas.layers import untangled
from verbarm_xschemas.layout import lay_out
from verbarm_xschemas.listing import listing
from verbarm_xschemas.painting import INK, RUNNING, paint

NEAR, AGAIN = Condition("near"), Condition("again", setting=True)


@pytest.fixture
def net():
    net = NetBuilder("nudge", marking={"spare": 7})
    net.transition("notice", "start", to="moved", when=NEAR)
    net.transition("fork", "start", to={"ready": 2}, when=~NEAR)
    net.transition("move", {"ready": 2}, to="moved", does=Request("move arm"), until=[NEAR, "stop"])
    net.transition("repeat", ["moved", "spare"], to={"ready": 3}, when=AGAIN)
    net.transition("miss", "moved", to=failed("missed"), when=[~AGAIN, ~NEAR])
    net.transition("finish", "moved", to="done")
    return net.build()


def around(at, width, height):
    return Bbox.from_bounds(at[0] - width / 2, at[1] - height / 2, width, height)


def assert_readable(layout):
    """Nothing overlaps or leaves the page, and no arc runs through anything."""
    boxes = [around(box.at, box.width - 2 * box.point, box.height) for box in layout.boxes]
    # The corners of a circle's square are empty, and slanted arcs pass there.
    circles = [around(place.at, 1.4 * place.radius, 1.4 * place.radius) for place in layout.places]
    labels = [around(label.at, label.width, label.size) for label in layout.labels]
    outside = [
        label for label in labels if not any(box.count_contains(label.corners()) == 4 for box in boxes)
    ]
    page = Bbox.from_bounds(0, 0, layout.width, layout.height)
    for each in boxes + circles + labels:
        assert page.count_contains(each.corners()) == 4
    for a, b in (*combinations(boxes + circles + outside, 2), *combinations(labels, 2)):
        assert not a.overlaps(b)
    for arc in layout.arcs:
        path = Path(arc.points, [Path.MOVETO] + [Path.CURVE4] * (len(arc.points) - 1))
        points = np.concatenate([curve(np.linspace(0, 1, 30)) for curve, _ in path.iter_bezier()])
        assert not any(each.padded(-0.1).count_contains(points) for each in boxes + circles + outside)


def assert_faithful(layout, net):
    """Reading the arcs off the page, by what their ends touch, gives the net back."""

    def touched(point):
        (node,) = [p.holds for p in layout.places if abs(dist(p.at, point) - p.radius) < 0.01] + [
            ("box", box.transition.name)
            for box in layout.boxes
            if around(box.at, box.width, box.height).padded(0.01).contains(*point)
        ]
        return node

    drawn = [(touched(arc.points[0]), touched(arc.points[-1]), arc.kind == "abort") for arc in layout.arcs]
    expected = []
    for each in net.transitions:
        box = ("box", each.name)
        expected += [(source, box, False) for source in (*each.takes, *each.when)]
        expected += [(source, box, True) for source in each.until]
        expected += [(box, place, False) for place in (*each.gives, *each.otherwise)]
    assert sorted(drawn, key=repr) == sorted(expected, key=repr)


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_library_is_drawn_faithfully_and_readably(name):
    net = SCHEMAS[name].net
    layout = lay_out(net)
    assert_faithful(layout, net)
    assert_readable(layout)


places = st.sampled_from(["start", "a", "a place with a long name", "done", failed("oops")])
arcs = st.dictionaries(places, st.integers(1, 12), max_size=3)
conditions = st.sampled_from([NEAR, ~NEAR, AGAIN])
parts = st.tuples(
    arcs,
    arcs,
    st.lists(conditions, max_size=3).map(tuple),
    st.sampled_from([None, Request("move arm"), Call("get")]),
    st.lists(conditions | places, max_size=2, unique=True).map(tuple),
    st.just(1.0),
    st.just("timed out"),
    st.dictionaries(places, st.integers(1, 2), max_size=1),
)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(parts, max_size=4), st.sampled_from([{}, {"start": 1}]))
def test_any_net_is_drawn_faithfully_and_readably(parts, marking):
    drawn = (Transition(f"t{n}", *each) for n, each in enumerate(parts))
    net = Net("any", tuple(each if each.does else replace(each, otherwise={}) for each in drawn), marking)
    layout = lay_out(net)
    assert_faithful(layout, net)
    assert_readable(layout)


def test_only_the_repeat_runs_back_though_a_noticer_enters_its_loop(net):
    arcs = [arc for arc in lay_out(net).arcs if isinstance(arc.source, str)]
    rising = [(arc.source, arc.target, arc.kind) for arc in arcs if arc.points[-1][1] < arc.points[0][1]]
    assert rising == [("repeat", "ready", "back")]


def test_a_percept_is_repeated_beside_each_transition_that_reads_it(net):
    short = {arc.target for arc in lay_out(net).arcs if arc.source == NEAR and dist(*arc.points[::3]) < 30}
    assert short == {"notice", "move"}


def test_each_weight_above_one_is_written_at_its_transition(net):
    layout = lay_out(net)
    weights = {
        min(layout.boxes, key=lambda box: dist(box.at, label.at)).transition.name: label.text
        for label in layout.labels
        if label.text.isdigit()
    }
    assert weights == {"fork": "2", "move": "2", "repeat": "3"}


def test_crossings_that_can_be_undone_are():
    chains = [(0, 5, 7), (1, 4, 8), (2, 3, 6)]
    rows = untangled(
        [[0, 1, 2], [3, 4, 5], [6, 7, 8]], [edge for chain in chains for edge in pairwise(chain)]
    )
    assert sorted(zip(*rows, strict=True)) == chains


def colour_at(figure, point):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    x, y = figure.axes[0].transData.transform(point)
    return to_hex(np.asarray(canvas.buffer_rgba())[round(figure.bbox.height - y), round(x)] / 255)


def test_painting_shows_the_state_it_is_given(net):
    layout = lay_out(net)
    at = {place.holds: place.at for place in layout.places}
    move = next(box for box in layout.boxes if box.transition.name == "move")
    corner = move.at[0] - move.width / 2 + 3, move.at[1] - move.height / 2 + 3

    def shown(figure):
        tokens = {holds for holds in ("start", "moved", NEAR, ~NEAR) if colour_at(figure, at[holds]) == INK}
        return tokens, colour_at(figure, corner) == RUNNING

    assert shown(paint(layout)) == ({"start"}, False)
    assert shown(paint(layout, {"moved": 1}, running={"move"}, holding={~NEAR})) == ({"moved", ~NEAR}, True)
    assert shown(paint(layout, {})) == (set(), False)


def test_each_kind_of_place_looks_different(net):
    layout = lay_out(net)
    figure, at = paint(layout), {place.holds: place.at for place in layout.places}
    assert (
        len({colour_at(figure, at[each]) for each in ("moved", "done", failed("missed"), NEAR, AGAIN)}) == 5
    )


@pytest.mark.parametrize(("suffix", "magic"), [("svg", b"<?xml"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF")])
def test_the_suffix_chooses_the_format(net, tmp_path, suffix, magic):
    nets.show(net, f"{tmp_path}/net.{suffix}")
    assert (tmp_path / f"net.{suffix}").read_bytes().startswith(magic)


@pytest.mark.parametrize("name", ["net.jpg", "net"])
def test_another_suffix_is_refused_with_the_choices(net, tmp_path, name):
    with pytest.raises(ValueError, match=r"\.svg, \.png, \.pdf"):
        nets.show(net, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_names_stay_text():
    net = NetBuilder("$1 or $2", marking={"<a&b>": 7})
    net.transition(r"$\oops$", "start", to="$x_1$", when=Condition("$^$"), does=Request("pay $5$"))
    texts = set(ElementTree.fromstring(svg(net.build())).itertext())
    assert texts >= {"$1 OR $2", "<a&b>", "7", r"$\oops$", "$x_1$", "$^$", "PAY $5$"}


def test_matplotlib_is_imported_only_to_draw_and_pyplot_never(tmp_path):
    script = """
import sys
from verbarm_xschemas import Net, drawing, listing
assert "matplotlib" not in sys.modules
drawing.svg(Net("empty", ()))
assert "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_the_listing_has_one_transition_a_line(net):
    assert listing(net).splitlines() == [
        "NUDGE begins with (start) + (spare ×7)",
        "  (start) + near? ──[ notice ]──> (moved)",
        "  (start) + not near? ──[ fork ]──> (ready ×2)",
        "  (ready ×2) ──[ move: MOVE ARM ]──> (moved)   until near or (stop)",
        "  (moved) + (spare) + <again> ──[ repeat ]──> (ready ×3)",
        "  (moved) + <not again> + not near? ──[ miss ]──> (failed: missed)",
        "  (moved) ──[ finish ]──> (done)",
    ]


@pytest.fixture
def caller():
    net = NetBuilder("fetch")
    net.transition("take", "start", to="done", does=Call("get"), otherwise="lost")
    return net.build()


def test_a_call_is_a_hexagon_and_its_failure_has_an_arc_of_its_own(caller):
    layout = lay_out(caller)
    (box,) = layout.boxes
    corner = box.at[0] - box.width / 2 + 2, box.at[1] - box.height / 2 + 2
    assert colour_at(paint(layout, running={"take"}), corner) == "#ffffff"
    assert [arc.target for arc in layout.arcs if arc.kind == "otherwise"] == ["lost"]
    assert listing(caller).endswith("(start) ──⟨ take: GET ⟩──> (done)   otherwise (lost)")


def test_svg_is_an_element_to_show_inline(caller):
    assert svg(caller).startswith("<svg")
    assert "GET" in ElementTree.fromstring(svg(caller)).itertext()


def test_a_net_too_large_to_read_is_not_drawn():
    with pytest.raises(ValueError, match="too large to draw"):
        lay_out(Net("wide", tuple(Transition(str(n), {"start": 1}, {"done": 1}) for n in range(300))))
