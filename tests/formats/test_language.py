"""Version 1 of the grammar, definitions, spatial model and judge files. Never write the samples again."""

from itertools import product
from pathlib import Path

import numpy as np

from verbarm.sentences.clauses import Clause
from verbarm.sentences.instruction import Definitions
from verbarm_lexicon.grammar import Grammar
from verbarm_lexicon.l0 import Figure, Judge
from verbarm_lexicon.spatial import Movie, SpatialModel

SAMPLES = Path(__file__).with_name("samples")
SQUARE, TRIANGLE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]), np.array([[-1, -1], [1, -1], [0, 1]])


def test_a_grammar_keeps_its_rules_links_and_counts():
    grammar = Grammar.load(SAMPLES / "grammar.json")
    assert grammar.metadata == {"language": "russian"}
    assert str(grammar).splitlines() == [
        "S --> A3:who A1 [mood=plain]  (12)",
        "A1 --> спит [act=sleep]  (6)",
        "A1 --> ест [act=eat]  (6)",
        "A3 --> пёс [kind=dog]  (6)",
        "A3 --> кот [kind=cat]  (6)",
    ]


def test_definitions_keep_their_steps():
    assert dict(Definitions.load(SAMPLES / "definitions.json")) == {
        "bob": (Clause("lift", ("gently",)), Clause("put down", ("down",))),
        "twirl": (Clause("bob"), Clause("turn", ("left",), "vertical")),
    }


def test_a_spatial_model_still_names_what_it_was_taught():
    """It fails too if the fixed cells change, since the stored weights then mean something else."""
    model = SpatialModel.load(SAMPLES / "spatial-model.json")
    assert (model.terms, model.metadata) == (("in", "links", "über"), {"language": "german"})
    movies = [Movie(SQUARE * 0.3 + place, SQUARE) for place in ((0, 0), (-3, 0), (0, 3))]
    assert np.array_equal(model.activations(movies) > 0.5, np.eye(3))


def test_a_judge_still_knows_its_invented_language():
    judge = Judge.load(SAMPLES / "judge.json")
    picture = [Figure(SQUARE + np.array([0, 5]), 0.1), Figure(TRIANGLE, 0.9)]
    nouns, shades = ("kwa", "tiri"), ("mu", "li")
    sentences = map(" ".join, product(("hopa", "dun", "sida"), nouns, shades, nouns, shades))
    assert [each for each in sentences if judge.is_true(picture, each)] == [
        "hopa kwa mu tiri li",
        "dun tiri li kwa mu",
    ]
    assert not judge.is_true(picture, "hopa mu kwa tiri li")  # Only its grammar knows the order of words.
