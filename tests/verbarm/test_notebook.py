"""Inline displays, and the tour that uses them."""

import re
from base64 import b64decode
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree

import av
import nbformat
from nbclient import NotebookClient

import verbarm

TOUR = Path(__file__).parents[2] / "examples" / "tour.ipynb"
MARKUP = "<b>$x^$&"


def test_the_tour_runs_from_a_first_movie_to_a_new_verb(tmp_path):
    notebook = nbformat.read(TOUR, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", ())]
    assert "error" not in {each.output_type for each in outputs}  # A display that fails does not stop a cell.
    pages = [each.data["text/html"] for each in outputs if "text/html" in each.get("data", ())]
    assert len(pages) == 7
    movies = re.findall(r'video/mp4;base64,([^"]+)', "".join(pages))
    assert len(movies) == 3
    for movie in movies:
        with av.open(BytesIO(b64decode(movie))) as container:
            assert container.streams.video[0].frames > 20
    assert all(f">{text}<" in pages[-1] for text in ("succeeded", "jiggle"))


def test_users_text_stays_text(tmp_path):
    net = verbarm.NetBuilder(MARKUP)
    net.transition(MARKUP, "start", to=verbarm.parts.failed(MARKUP), when=verbarm.parts.SMALL)
    net.transition("finish", "start", to="done")
    schema = verbarm.Schema(net.build())
    with verbarm.Agent(schemas=[schema]).open() as world:
        episode = world.perform({"schema": MARKUP}, "cube")
    scenarios = verbarm.generate(1, tmp_path, where={"schema": MARKUP}, schemas=[schema], video=False)
    scenarios.add_labels({"sc000000": "go"}, MARKUP, speaker=MARKUP)
    lexicon = verbarm.learn([({"x": MARKUP}, "a<b>c"), ({"x": "plain"}, "d")] * 5)
    for thing in (schema, episode, world, scenarios, scenarios[0], lexicon):
        assert "&lt;b&gt;" in thing._repr_html_() and "<b>" not in thing._repr_html_()
    assert MARKUP in "".join(ElementTree.fromstring(schema.net._repr_svg_()).itertext())
