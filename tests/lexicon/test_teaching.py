"""Going on learning, and the record of merges."""

import pytest

from verbarm_lexicon import Lexicon, LexiconError, learn

TWISTS = [
    (
        {"size": "small", "schema": "rotate", "force": force, "posture": "wrap", "axis": "vertical"},
        "twist off",
    )
    for force in ("low", "med", "low")
]


@pytest.mark.parametrize("method", ["default", "thesis"])
def test_three_examples_teach_a_loaded_lexicon_a_word_a_schema_and_a_feature(language, method, tmp_path):
    examples = [(action, label.split()[0]) for action, label in language.examples(2000, seed=0)]
    options = {"method": method, "parameters": {"BatchSize": 50} if method == "thesis" else None}
    language.learn(examples, values={"schema": ["slide", "lift", "depress"]}, **options).save(
        tmp_path / "a.json"
    )
    before = Lexicon.load(tmp_path / "a.json")
    after = before.updated(TWISTS, phrases=["twist off"])
    assert after.label(TWISTS[0][0] | {"force": "high"}) == "twist off"
    assert after.obey("twist off", {"size": "small"}).items() >= {("schema", "rotate"), ("axis", "vertical")}
    actions = [action for action, _ in language.examples(200, seed=1)]
    assert after.label_all(actions) == before.label_all(actions)
    assert "twist off" not in before.words[0]


def test_a_word_can_be_taught_inside_the_ground_of_a_common_one(lexicon):
    nudge = {"size": "small", "depressible": False, "schema": "slide", "force": "low", "aspect": "once"}
    nudge |= {"dir": "away", "elbow": "extend", "posture": "index"}
    taught = lexicon.updated([(nudge, "nudge")] * 3)
    assert (taught.label(nudge), taught.label(nudge | {"posture": "palm"})) == ("nudge", "push")
    assert taught.obey("nudge").items() <= nudge.items()
    assert taught.obey("nudge left")["dir"] == "left"


def test_lessons_add_up_to_learning_at_once(language):
    examples = language.examples(300, seed=0, wrong=0.1)
    stepwise = language.learn(examples[:3]).updated(examples[3:100]).updated(examples[100:])
    assert stepwise.describe() == language.learn(examples).describe()
    assert [label for _, label in stepwise.examples] == [label for _, label in examples]


def test_the_copy_has_its_own_notes():
    lexicon = learn(TWISTS)
    lexicon.metadata["objects"] = {"twist": 1}
    lexicon.updated(TWISTS).metadata["objects"]["twist"] += 1
    assert lexicon.metadata == {"objects": {"twist": 1}}


def test_a_bad_lesson_is_refused(lexicon):
    with pytest.raises(LexiconError, match="no examples"):
        lexicon.updated([])
    with pytest.raises(LexiconError, match='"force" mixes numbers and text'):
        lexicon.updated([({"force": 3.0}, "push")])


@pytest.mark.parametrize("method", ["default", "thesis"])
def test_the_history_is_a_tree_over_the_words_examples(language, method, tmp_path):
    examples = language.examples(200, seed=0)
    language.learn(examples, method=method).save(tmp_path / "lexicon.json")
    history = Lexicon.load(tmp_path / "lexicon.json").history("Push")
    live = {leaf.name: leaf for leaf in history.leaves}
    assert sum(leaf.count for leaf in history.leaves) == sum(y.startswith("push") for _, y in examples)
    for merge in history.merges:
        assert merge.child.count == sum(live.pop(parent.name).count for parent in merge.parents)
        live[merge.child.name] = merge.child
    assert {root.prototype["schema"] for root in history.roots} == {"slide", "depress"}
    assert not history.merges[-1].kept
    assert "Posterior decreased" in str(history).splitlines()[-1]


def test_a_default_merges_gain_is_its_change_in_log_posterior(language):
    examples = [
        (action | {"mass": i % 5}, label) for i, (action, label) in enumerate(language.examples(80, 0))
    ]
    for merge in language.learn(examples).history("", slot="slot 2").merges:
        assert merge.score == pytest.approx(merge.after.log_posterior - merge.before.log_posterior)
