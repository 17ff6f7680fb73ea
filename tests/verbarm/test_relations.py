import json
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from typer.testing import CliRunner

import verbarm
from verbarm import relations
from verbarm.cli.app import app
from verbarm.scenes import load_scene
from verbarm.space.files import read_movies
from verbarm.space.labelling import languages
from verbarm.space.shipping import inputs_hash
from verbarm.space.statements import minimal_pairs
from verbarm_lexicon.spatial import Movie

SQUARE = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])
TALL, WIDE = SQUARE * [1, 4], SQUARE * [4, 1]
CIRCLE = 3.5 * np.c_[np.cos(np.linspace(0, 6, 40)), np.sin(np.linspace(0, 6, 40))]


def true(found):
    return {term for term, fit in found.items() if fit > relations.APPLIES}


def moving(track, landmark):
    return Movie(SQUARE * 0.5 + np.reshape(track, (-1, 1, 2)), landmark)


@pytest.mark.parametrize(
    ("track", "landmark", "terms"),
    [
        ((0, 6), TALL, {"english": "above", "mixtec": "šini"}),  # The paper's Figure 2(a).
        ((0, 3), WIDE, {"english": "above", "mixtec": "siki"}),
        ((1, 1.5), WIDE, {"english": "above, on", "german": "auf"}),  # Figure 2(b).
        ((1.5, 1), TALL, {"english": "right, on", "german": "rechts, an"}),
        (
            np.linspace((0, -2), (8, -2), 30),
            WIDE,
            {"english": "right", "russian": "iz-pod, sprava"},
        ),  # Figure 3.
        (np.linspace((0, 0), (-8, 0), 30), WIDE, {"english": "out of, left"}),
        (np.linspace((-5, 0), (5, 0), 30), SQUARE * 2, {"english": "through, right"}),
        (CIRCLE, SQUARE, {"english": "around, right"}),
    ],
)
def test_languages_divide_flat_movies_as_the_paper_says(track, landmark, terms):
    for language, expected in terms.items():
        assert true(relations.of_movie(moving(track, landmark), language)) == set(expected.split(", "))


@pytest.mark.parametrize(
    ("shift", "terms"),
    [
        ((0, 0.08, 0), {"left"}),
        ((0, -0.05, 0), {"right"}),
        ((-0.2, 0, 0), {"front"}),
        ((0.1, 0.02, 0), {"behind"}),
        ((0.005, 0, 0.05), {"on", "above"}),
        ((0, 0, 0.1), {"above"}),
        ((0, 0, -0.05), {"below"}),
    ],
)
def test_sides_are_the_seated_arms(shift, terms):
    block = load_scene("blocks", np.random.default_rng(0)).objects[0]
    other = replace(block, position=tuple(np.add(block.position, shift)))
    assert true(relations.between(other, block)) - {"near"} == terms
    assert all(relations.holds(term, other, block) > relations.APPLIES for term in terms)


def test_a_block_in_the_open_drawer_is_in_it():
    block, _, _, drawer, *_ = load_scene("blocks", np.random.default_rng(0)).objects
    drawer = replace(drawer, slider=replace(drawer.slider, start=drawer.slider.travel))
    block = replace(block, position=(drawer.position[0] + 0.02, drawer.position[1], 0.04))
    assert true(relations.between(block, drawer)) == {"in"}


def test_a_block_that_the_arm_has_stacked_is_on_the_other_and_off_the_table():
    with verbarm.Agent().open(scene="blocks", seed=0) as world:
        world.perform({"schema": "lift"}, "red block")
        episode = world.perform({"schema": "place"}, "red block", on="blue block")
    assert episode.succeeded
    assert true(relations.during(episode.recording, "red block", "blue block")) == {"on", "above", "near"}
    assert "on" not in true(relations.during(episode.recording, "red block", "table"))
    assert "on" in true(relations.during(episode.recording, "blue block", "table"))


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("language", languages())
def test_shipped_models_are_fresh(language, dimensions):
    assert relations.model(language, dimensions).metadata["inputs"] == inputs_hash(language, dimensions)


def test_false_sentences_differ_in_one_word_or_only_in_order():
    for _, a, b in islice(minimal_pairs("german", "word"), 20):
        assert sum(x != y for x, y in zip(a.split(), b.split(), strict=True)) == 1
    for _, a, b in islice(minimal_pairs("japanese", "order"), 20):
        assert a != b and sorted(a.split()) == sorted(b.split())


def test_movies_are_read_whatever_their_case_spacing_and_encoding(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "мои movies.jsonl"
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        corners = SQUARE * rng.uniform(0.1, 9) + rng.normal(size=2)
        line = {"Trajector": corners.tolist(), "landmark": SQUARE.tolist(), "TERM": " U\u0308ber. ", "id": 1}
        path.write_text(f"\r\n{json.dumps(line, ensure_ascii=False)}\r\n", encoding)
        ((movie, term),) = read_movies(path)
        assert (movie.trajector.ravel().tolist(), term) == ((corners @ [1, 1j]).tolist(), "über")
    path.write_text(json.dumps({"trajector": SQUARE.tolist(), "landmark": SQUARE.tolist(), "terms": "on"}))
    with pytest.raises(verbarm.InputError, match='line 1: "terms" should be "term"'):
        read_movies(path)


def test_the_command_line_learns_and_uses_terms(tmp_path):
    def run(*words):
        result = CliRunner().invoke(app, ["spatial", *map(str, words), "--json"], catch_exceptions=False)
        return json.loads(result.stdout)

    movies, model = tmp_path / "movies.jsonl", tmp_path / "model.json"
    lines = [
        {"trajector": (SQUARE + x).tolist(), "landmark": SQUARE.tolist(), "term": t}
        for x, t in ((3, "ne"), (-3, "sw"))
    ]
    movies.write_text("\n".join(map(json.dumps, lines)))
    assert run("learn", movies, "--out", model)["terms"] == ["ne", "sw"]
    assert [true(each) for each in run("describe", movies, "--language", model)["movies"]] == [{"ne"}, {"sw"}]
    assert "auf" in true(run("scene", "Red block", "table", "--language", "german")["terms"])
    movies.write_text('{"trajector": []}')
    (tmp_path / "english.json").write_text("{}")
    for words, message in [
        (("learn", movies, "--out", tmp_path / "english.json"), "exists and is not a spatial model"),
        (("describe", movies), "line 1: it has no .landmark"),
        (("scene", "red blok", "table"), 'Did you mean "red block"'),
        (("scene", "table", "table"), "different"),
        (("scene", "drawer", "table", "--language", "klingon"), "mixtec"),
        (("scene", "drawer", "table", "--language", model), "1 view"),
    ]:
        with pytest.raises(verbarm.InputError, match=message):
            run(*words)
