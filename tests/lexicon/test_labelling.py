import math
import random

import numpy as np
import pytest

from verbarm_lexicon import Lexicon, contrast, learn


def test_ranked_labels_are_a_distribution_led_by_the_label(lexicon, language):
    for action, _ in language.examples(30, seed=1):
        for fstruct in (action, {"force": action["force"]}):
            labels, probabilities = zip(*lexicon.rank(fstruct), strict=True)
            assert labels[0] == lexicon.label(fstruct)
            assert list(probabilities) == sorted(probabilities, reverse=True)
            assert 0.99 < sum(probabilities) <= 1 + 1e-9
    assert len(lexicon.rank({}, top=2)) == 2


def test_probabilities_match_how_often_speakers_say_each_word():
    examples = [({"force": "high"}, "shove")] * 210 + [({"force": "high"}, "push")] * 90
    examples += [({"force": "low"}, "shove")] * 90 + [({"force": "low"}, "push")] * 210
    assert dict(learn(examples).rank({"force": "high"})) == pytest.approx(
        {"shove": 0.7, "push": 0.3}, abs=0.02
    )


def test_no_word_fits_a_schema_that_no_word_was_heard_with(language):
    schemas = ["slide", "lift", "depress", "wave"]
    lexicon = language.learn(language.examples(300, seed=0), values={"schema": schemas})
    actions = [action for action, _ in language.examples(200, seed=1)]
    assert None not in lexicon.label_all(actions)
    waving = actions[0] | {"schema": "wave"}
    assert lexicon.label(waving) is None
    assert lexicon.label(waving, forced=True) == lexicon.rank(waving)[0][0]
    assert str(lexicon.explain(waving)).startswith("No word fits.")


def test_no_word_fits_a_jumble_of_known_values_or_a_far_number(lexicon):
    jumble = {"schema": "lift", "depressible": True, "posture": "palm", "dir": "toward", "elbow": "extend"}
    assert lexicon.label(jumble | {"size": "small"}) is None
    speeds = learn(
        ({"speed": mean + i / 20}, word) for mean, word in [(1, "slow"), (5, "fast")] for i in range(20)
    )
    assert speeds.label_all({"speed": speed} for speed in (1.4, 5.4, 40)) == ["slow", "fast", None]
    assert speeds.label_all([]) == []


def test_the_explanation_names_the_feature_that_defines_the_word(lexicon):
    action = {"size": "large", "depressible": False, "schema": "slide", "force": "high", "aspect": "once"}
    action |= {"dir": "left", "elbow": "fixed", "posture": "palm"}
    explanation = lexicon.explain(action)
    verb, direction = explanation.choices
    assert (explanation.label, verb.sense.word, direction.sense.word) == ("shove left", "shove", "left")
    assert (next(iter(verb.evidence)), next(iter(direction.evidence))) == ("force", "dir")
    assert "force=high" in str(explanation).splitlines()[2]


def test_evidence_adds_up_to_the_log_odds():
    examples = [({"force": "high", "dur": "short"}, "shove")] * 3 + [
        ({"force": "low", "dur": "long"}, "push")
    ] * 5
    for fstruct in ({"force": "high", "dur": "long"}, {"dur": "short"}):
        (choice,) = learn(examples).explain(fstruct).choices
        odds = choice.probability / (1 - choice.probability)
        assert choice.prior + sum(choice.evidence.values()) == pytest.approx(math.log(odds))


def test_contrast_discounts_features_that_repeat_each_other():
    def examples(count, seed):
        rng = random.Random(seed)
        for word in rng.choices("ab", k=count):
            weak, strong = (word if rng.random() < p else "ba"[word == "b"] for p in (0.7, 0.95))
            yield {"strong": strong} | dict.fromkeys("uvwxyz", weak), word

    lexicon, test = learn(examples(60, seed=0)), list(examples(500, seed=1))
    said = lexicon.label_all(fstruct for fstruct, _ in test)
    assert np.mean([label == word for label, (_, word) in zip(said, test, strict=True)]) > 0.92


def test_the_gradient_of_contrast_is_that_of_its_loss(language, monkeypatch):
    def checked(loss, start, arguments, **options):
        z, way = np.random.default_rng(0).normal(size=(2, len(start))) / 5
        ahead, behind = (loss(z + step * way, *arguments)[0] for step in (0.01, -0.01))
        assert loss(z, *arguments)[1] @ way == pytest.approx((ahead - behind) / 0.02, rel=0.01)
        checks.append(arguments)
        return minimize(loss, start, arguments, **options)

    minimize, checks = contrast.minimize, []
    monkeypatch.setattr(contrast, "minimize", checked)
    language.learn((a | {"mass": i % 7}, y) for i, (a, y) in enumerate(language.examples(60, 0, wrong=0.2)))
    assert len(checks) == 4


def test_wrong_labels_make_few_senses(language):
    clean, noisy = (language.learn(language.examples(1500, seed=0, wrong=wrong)) for wrong in (0, 0.05))
    assert len(noisy.slots[0].senses) <= 2 * len(clean.slots[0].senses)
    assert {"slide", "depress"} <= {sense.prototype["schema"] for sense in noisy.senses("push")}


@pytest.mark.parametrize(("border", "used"), [(10, set()), (15, {"newtons"})])
def test_a_quantity_is_used_only_if_a_border_lies_inside_a_level(border, used, tmp_path):
    rng = random.Random(0)
    forces = [rng.uniform(0, 20) for _ in range(300)]
    examples = [
        (
            {"force": "high" if f > 10 else "low", "newtons": f, "mass": rng.random()},
            "heave" if f > border else "lift",
        )
        for f in forces
    ]
    learn(examples, measured=["newtons", "mass"]).save(tmp_path / "lexicon.json")
    lexicon = Lexicon.load(tmp_path / "lexicon.json")
    assert set(lexicon.features.by_name) == {"force"} | used
    assert lexicon.label({"force": "high", "newtons": 12, "mass": 0.5}) == ("lift" if used else "heave")
    assert lexicon.obey("heave") == {"force": "high"}
