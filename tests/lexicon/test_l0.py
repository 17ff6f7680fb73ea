from itertools import product

import numpy as np
import pytest

from verbarm_lexicon.l0 import Figure, Judge, learn_l0
from verbarm_lexicon.spatial import SpatialError

# An invented language: the verb is first, and the adjective follows its noun.
NOUNS = {"kwa": np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]), "tiri": np.array([[-1, -1], [1, -1], [0, 1]])}
SHADES = {"mu": 0.1, "li": 0.9}
VERBS = {"hopa": (0, 5), "dun": (0, -5), "sida": (5, 0)}


def picture(noun, shade, verb, other, its_shade, jitter=0.0):
    return [
        Figure(NOUNS[noun] + VERBS[verb] + jitter, SHADES[shade]),
        Figure(NOUNS[other], SHADES[its_shade]),
    ]


@pytest.fixture(scope="module")
def judge():
    rng, examples = np.random.default_rng(0), []
    while len(examples) < 300:
        a, b, verb, c, d = (rng.choice(list(kind)) for kind in (NOUNS, SHADES, VERBS, NOUNS, SHADES))
        if (a, b, verb, c, d) != ("kwa", "mu", "hopa", "tiri", "li"):
            figures = picture(a, b, verb, c, d, rng.uniform(-1, 1, 2))
            examples.append((figures[:: rng.choice([1, -1])], f"{verb} {a} {b} {c} {d}"))
    return learn_l0(examples)


@pytest.mark.parametrize(
    ("sentence", "true"),
    [
        ("Hopa kwa mu, tiri li.", True),
        ("dun tiri li kwa mu", True),
        ("dun kwa mu tiri li", False),
        ("sida kwa mu tiri li", False),
        ("hopa tiri li kwa mu", False),
        ("hopa kwa li tiri mu", False),
        ("hopa kwa mu kwa li", False),
        ("hopa mu kwa tiri li", False),
    ],
)
def test_an_unheard_sentence_is_judged_against_a_new_picture(judge, sentence, true):
    assert judge.is_true(picture("kwa", "mu", "hopa", "tiri", "li"), sentence) is true


def test_a_saved_judge_gives_the_same_verdicts(judge, tmp_path):
    judge.save(tmp_path / "судья 1.json")
    loaded, seen = Judge.load(tmp_path / "судья 1.json"), picture("tiri", "li", "sida", "kwa", "mu")
    sentences = [" ".join(words) for words in product(VERBS, NOUNS, SHADES, NOUNS, SHADES)]
    assert loaded.grammar.rules == judge.grammar.rules
    true = [each for each in sentences if loaded.is_true(seen, each)]
    assert true == [each for each in sentences if judge.is_true(seen, each)]
    assert "sida tiri li kwa mu" in true


def test_bad_input_is_named(judge):
    good = picture("kwa", "mu", "hopa", "tiri", "li")
    for figures, sentence, message in [
        (good, "hopa kwa mu blick li", "blick"),
        (good, "", "three words"),
        (good, "kwa " * 1000, "at most"),
        (good[:1], "hopa kwa mu tiri li", "2 to 12 figures"),
        ([good[0], Figure(NOUNS["kwa"], 7)], "hopa kwa mu tiri li", "shade"),
    ]:
        with pytest.raises(SpatialError, match=message):
            judge.is_true(figures, sentence)
    with pytest.raises(SpatialError, match="examples"):
        learn_l0([(good, "hopa kwa mu tiri li")])
