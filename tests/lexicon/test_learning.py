import itertools
import math
import random
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from verbarm_lexicon import LexiconError, learn
from verbarm_lexicon.features import infer_features
from verbarm_lexicon.merging import merge
from verbarm_lexicon.priors import MEAN_SAMPLES, VARIANCE_RATE, VARIANCE_SHAPE, Prior


def accuracy(lexicon, examples):
    labels = lexicon.label_all(fstruct for fstruct, _ in examples)
    return np.mean([label == truth for label, (_, truth) in zip(labels, examples, strict=True)])


def features_of(fstructs):
    return infer_features(
        {name: [f.get(name) for f in fstructs] for each in fstructs for name in each}, {}, ()
    )


def test_unseen_actions_get_the_whole_label_right(lexicon, language):
    assert accuracy(lexicon, language.examples(500, seed=1)) > 0.97


def test_wrong_training_labels_are_outvoted(language):
    noisy = language.learn(language.examples(800, seed=0, wrong=0.1))
    assert accuracy(noisy, language.examples(500, seed=1)) > 0.93


@pytest.mark.parametrize("anchor", [None, "absent"])
def test_learning_needs_no_anchor(language, anchor):
    lexicon = language.learn(language.examples(800, seed=0), anchor=anchor)
    assert accuracy(lexicon, language.examples(500, seed=1)) > 0.95


def test_push_has_a_pressing_sense_made_of_exactly_its_presses(lexicon, language):
    examples = language.examples(800, seed=0)
    presses = sum(label == "push" and action["schema"] == "depress" for action, label in examples)
    (pressing,) = [sense for sense in lexicon.senses("push") if sense.prototype["schema"] == "depress"]
    assert pressing.count == presses
    assert pressing.prototype["posture"] == "index"
    assert pressing.distributions["dir"].count == 0
    assert "dir" not in pressing.prototype


def test_evidence_is_the_product_of_sequential_predictions():
    fstructs = [{"schema": "a", "x": 0.3}, {"schema": "a", "dir": "p", "x": 2.0}, {"schema": "b", "dir": "p"}]
    fstructs += [{"dir": "q", "x": -1.0}]
    features = features_of(fstructs)
    prior = Prior(features, "schema", len(fstructs))
    expected = math.log(math.factorial(3))  # The Chinese restaurant seats four at one table.
    for name, virtuals in [("schema", 0.05), ("dir", 1.0)]:
        urn = Counter()
        for value in [f[name] for f in fstructs if name in f]:
            expected += math.log((urn[value] + virtuals) / (urn.total() + 2 * virtuals))
            urn[value] += 1
    z = stats.zscore([0.3, 2.0, -1.0])
    spread = VARIANCE_RATE / VARIANCE_SHAPE * (np.eye(3) + 1 / MEAN_SAMPLES)
    expected += stats.multivariate_t(shape=spread, df=2 * VARIANCE_SHAPE).logpdf(z)
    expected += 3 / 2 * math.log(2 * math.pi)  # No merge changes this term, so `evidence` omits it.
    sense = features.encode(fstructs).sum(axis=0, keepdims=True)
    assert prior.evidence(prior.with_totals(sense))[0] == pytest.approx(expected)


def test_merging_recovers_planted_groups():
    rng = random.Random(0)
    groups = [
        [dict.fromkeys("abcdef", name) | {"noise": rng.choice("01")} for _ in range(size)]
        for name, size in [("x", 6), ("y", 9), ("z", 14)]
    ]
    fstructs = [fstruct for group in groups for fstruct in group]
    features = features_of(fstructs)
    senses = merge(features.encode(fstructs), Prior(features, None, len(fstructs)))
    assert sorted(senses.tolist()) == sorted(features.encode(group).sum(axis=0).tolist() for group in groups)


def test_labels_follow_bayes_rule_over_the_published_distributions(language):
    rng = random.Random(0)
    examples = [(a | {"mass": rng.gauss(len(y), 2)}, y) for a, y in language.examples(200, 0, wrong=0.3)]
    lexicon = language.learn(examples)

    def joint(sense, fstruct):
        mass = sense.distributions["mass"]
        factors = [sense.distributions[name].probabilities[fstruct[name]] for name in ("force", "posture")]
        return sense.count * math.prod(factors) * stats.norm.pdf(fstruct["mass"], mass.mean, mass.deviation)

    for action, _ in examples[:30]:
        partial = {name: action[name] for name in ("force", "posture", "mass")} | {"dir": None}
        best = max(lexicon.words[0], key=lambda word: sum(joint(s, partial) for s in lexicon.senses(word)))
        assert lexicon.parse(lexicon.label(partial))[0] == best


def test_a_number_can_have_two_senses_on_either_side_of_another_word():
    rng = random.Random(0)
    planted = [(1000, "odd"), (1010, "usual"), (1020, "odd")] * 200
    lexicon = learn(({"speed": rng.gauss(mean, 1)}, word) for mean, word in planted)
    speeds = [sense.distributions["speed"] for sense in lexicon.senses("odd")]
    assert sorted(speed.mean for speed in speeds) == pytest.approx([1000, 1020], abs=0.3)
    assert [speed.deviation for speed in speeds] == pytest.approx([1, 1], abs=0.25)
    assert lexicon.label_all({"speed": speed} for speed in (999, 1010, 1022)) == ["odd", "usual", "odd"]
    assert lexicon.label(lexicon.obey("usual")) == "usual"


def test_a_rare_word_survives_among_more_examples_than_contrast_looks_at():
    rng = random.Random(0)
    planted = [(0, "low"), (4, "high")] * 3000 + [(12, "huge")] * 3
    lexicon = learn(({"x": rng.gauss(mean, 1), "y": rng.random()}, word) for mean, word in planted)
    assert lexicon.label_all({"x": x, "y": 0.5} for x in (1.5, 2.5, 12)) == ["low", "high", "huge"]


def test_one_example_is_enough_for_a_new_word(language):
    twist = {"schema": "rotate", "posture": "wrap", "force": "low"}
    lexicon = language.learn([*language.examples(100, seed=0), (twist, "twist")])
    assert lexicon.label(twist) == "twist"
    assert lexicon.obey("twist") == twist


def test_booleans_are_the_text_true_and_false(lexicon):
    for true in (True, np.True_, "true"):
        assert lexicon.label({"depressible": true, "force": "high"}) == "press"


def test_declared_values_are_valid_though_never_seen():
    examples = [({"dir": "away"}, "push")] * 2 + [({"dir": "toward"}, "pull")]
    lexicon = learn(examples, values={"dir": ["away", "toward", "up"], "force": ["low", "high"]})
    assert lexicon.label({"dir": "up", "force": "low"}) == "push"
    assert lexicon.obey("pull") == {"dir": "toward"}
    with pytest.raises(LexiconError, match='Unknown value "toward" of "dir"'):
        learn(examples, values={"dir": ["away"]})


@pytest.mark.parametrize(
    ("fstruct", "message"),
    [
        ({"shema": "slide"}, 'Unknown feature "shema". Did you mean "schema"?'),
        ({"dir": "lefft"}, 'Unknown value "lefft" of "dir". Did you mean "left"?'),
        ({"force": 3}, 'Unknown value "3" of "force". Choose from "high", "low", "med".'),
        ({"force": ["low"]}, 'Feature "force" must be text or a number, not list.'),
    ],
)
def test_bad_fstructs_are_named(lexicon, fstruct, message):
    with pytest.raises(LexiconError) as error:
        lexicon.label(fstruct)
    assert str(error.value) == message


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ([], "no examples"),
        ([({"x": None}, "push")], "No example sets"),
        ([({"x": "a"}, "push"), ({"x": "a"}, None)], "Example 2"),
        ([({"x": "a"}, " ? ")], "no words"),
        ([({"x": "a"}, "a b c d e f g")], "more than 6 words"),
        ([({"x": "a"}, "push"), ({"x": 1}, "pull")], "mixes numbers and text"),
        ([({"x": math.nan}, "push")], "finite"),
        ([({"x": 1.0}, "push"), ({"x": 1e200}, "push")], "finite"),
        ([({"x": "a"}, "push", "extra")], "Example 1"),
        ([({3: "a"}, "push")], "must be text"),
        ([({"id": str(i)}, "push") for i in range(1001)], '"id" has 1001 values'),
        ([({"x": "a"}, f"w{i}") for i in range(2001)], "2001 different labels"),
    ],
)
def test_bad_examples_are_refused(examples, message):
    with pytest.raises(LexiconError, match=message):
        learn(examples)


def test_description_shows_each_sense_with_its_count_and_peaks():
    examples = [({"schema": "slide"}, "push left")] * 3 + [({"schema": "lift"}, "lift")]
    assert learn(examples).describe().splitlines()[:8] == [
        "Verbs",
        "  lift",
        f"       1 example:  schema=lift {1.05 / 1.1:.0%}",
        "  push",
        f"       3 examples: schema=slide {3.05 / 3.1:.0%}",
        "",
        "Slot 2",
        "  (no word)",
    ]


def test_a_word_is_split_where_it_is_confused_with_another():
    # Merging, which sees one word at a time, gets only 85% of these right.
    grid = itertools.product("abc", repeat=3)
    examples = [
        ({"x": x, "y": y, "z": z}, "shove" if x == y == "a" or y == z == "b" else "push") for x, y, z in grid
    ]
    assert accuracy(learn(examples * 2), examples) == 1
