import json

import numpy as np
import pytest

from verbarm_lexicon.spatial import Movie, SpatialError, SpatialModel, learn_terms
from verbarm_lexicon.spatial.features import perceive
from verbarm_lexicon.spatial.network import BUFFERS, Network

SQUARE = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])


def at(*place):
    return Movie(SQUARE * 0.3 + place, SQUARE)


@pytest.fixture(scope="module")
def heard():
    """Everything outside is also to one side, so "outside" is only ever said half the time."""
    rng = np.random.default_rng(0)
    examples = [(at(*rng.uniform(-0.6, 0.6, 2)), "in") for _ in range(60)]
    for x, y in rng.uniform((1.5, -2), (5, 2), (300, 2)):
        side = rng.choice([-1, 1])
        examples.append(
            (at(side * x, y), "outside" if rng.random() < 0.4 else "left" if side < 0 else "right")
        )
    return examples


@pytest.fixture(scope="module")
def model(heard):
    return learn_terms(heard, steps=150)


def test_weak_negatives_let_true_terms_overlap_and_full_ones_do_not(heard, model):
    def applying(learned, movie):
        return {term for term, fit in learned.describe(movie).items() if fit > 0.5}

    assert applying(model, at(-3, 0)) == {"left", "outside"}
    assert applying(model, at(0, 0)) == {"in"}
    assert len(applying(learn_terms(heard, steps=150, attenuation=1), at(-3, 0))) == 1


@pytest.mark.parametrize("frames", [1, 4])
@pytest.mark.parametrize("attenuation", [0.3, 1])
def test_the_gradient_matches_finite_differences(frames, attenuation):
    rng = np.random.default_rng(1)
    network = Network(*(rng.normal(0, 0.4, shape) for shape in ((4, 3), (BUFFERS * 3 + 1, 4), (5, 2))))
    cells, heard = rng.normal(size=(6, frames, 3)), rng.integers(2, size=(6, 2))

    def loss():
        said = attenuation * network(cells)
        return -np.log(np.where(heard, said, 1 - said)).sum()

    for layer, gradient in zip(network, network.gradient(cells, heard, attenuation), strict=True):
        for index in np.ndindex(layer.shape):
            before = loss()
            layer[index] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[index], abs=1e-3)
            layer[index] -= 1e-7


def test_cells_ignore_place_and_unit_of_length():
    trajector = SQUARE * [0.5, 0.2] + [0.7, 1.9]
    near, far = perceive([Movie(trajector, SQUARE), Movie(trajector * 1e3 + 5e4, SQUARE * 1e3 + 5e4)])
    assert near == pytest.approx(far, abs=1e-3)


def test_a_pause_does_not_change_a_movie():
    path = SQUARE + np.linspace((-5, 3), (5, 3), 101)[:, None]
    paused = np.concatenate([path[:30], np.repeat(path[30:31], 500, 0), path[30:]])
    assert Movie(paused, SQUARE).trajector == pytest.approx(Movie(path, SQUARE).trajector)


def test_a_saved_model_answers_alike_and_a_damaged_one_is_refused(model, tmp_path):
    path = tmp_path / "model.json"
    model.save(path)
    assert SpatialModel.load(path).describe(at(2, 1)) == pytest.approx(model.describe(at(2, 1)), abs=0.02)
    good = json.loads(path.read_text())
    for text in ("", "[]", json.dumps(good | {"version": 9}), json.dumps(good | {"terms": ["a"]})):
        path.write_text(text)
        with pytest.raises(SpatialError, match=r"model\.json"):
            SpatialModel.load(path)


@pytest.mark.parametrize(
    ("trajector", "message"),
    [
        (SQUARE[:2], "three or more"),
        ("square", "must be numbers"),
        (SQUARE * np.nan, "finite"),
        (SQUARE * 0, "no size"),
        (np.ones((300, 2)), "at most"),
        (np.tile(SQUARE, (1, 3, 1, 1)), "views"),
    ],
)
def test_bad_outlines_are_refused(trajector, message):
    with pytest.raises(SpatialError, match=message):
        Movie(trajector, SQUARE)


@pytest.mark.parametrize("terms", [[], ["in", "in"], ["in", 3]])
def test_examples_must_contrast_terms(terms):
    with pytest.raises(SpatialError, match="term"):
        learn_terms((at(0, 0), term) for term in terms)
