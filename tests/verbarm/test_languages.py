"""Vocabulary files, the shipped languages, modifiers and teaching."""

import shutil

import numpy as np
import pytest

import verbarm
from verbarm.envs.tasks import pose
from verbarm.informant import Informant, languages
from verbarm.informant.checking import check, well_formed
from verbarm.informant.watching import watch
from verbarm.learning import learn_from_set
from verbarm_assets import table

NUDGE = """
extends = "english"

[notions]
"a little" = { driven = [0.01, 0.5] }

[[verbs]]
word = "Nudge"
also = ["nuj"]
applies = [["a little", "away", "not abrupt"]]
implies = ["away"]
things = [{ kind = "box", mass = [0.3, 0.6] }]
"""


def written(folder, text, name="mine.toml"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


@pytest.mark.parametrize("language", languages())
def test_a_shipped_vocabulary_passes_the_checks_and_all_its_words_are_learned(language):
    informant, lexicon = Informant(language), verbarm.Agent(language).lexicon
    assert well_formed(table(f"vocabularies/{language}")) == table(f"vocabularies/{language}")
    check(informant.vocabulary)
    assert sorted(lexicon.words[0]) == informant.verbs
    rng = np.random.default_rng(0)
    for verb in informant.verbs * 8:
        command, _ = pose(informant, verb, rng)
        assert lexicon.parse(command)[0] == verb
        assert lexicon.spell(lexicon.parse(command)) == command


def test_the_thesis_has_eighteen_verbs_and_english_has_them_all():
    thesis = Informant("thesis-english").verbs
    assert len(thesis) == 18
    assert {*thesis, "take", "seize", "snatch", "grasp", "grab", "clutch"} <= set(Informant().verbs)


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("farsi", ["هل دادن", "hol daadan", "hol_daadan"]),
        ("russian", ["от-толкнуть-уть", "Оттолкнуть", "ottolknut'", "ot-tolknut-ut"]),
        ("russian", ["под-нять-ать", "поднимать", "podnimat"]),
        ("korean", ["많이 찌르다", "maani gi ru da", "mani jjireuda"]),
        ("spanish", ["poner al revés", "Poner al reves"]),
        ("tamil", ["தள்ளு போ", "thallu-po"]),
        ("japanese", ["つつく", "tsutsuku"]),
    ],
)
def test_native_script_and_transliteration_are_one_command_and_are_obeyed(language, spellings):
    agent = verbarm.Agent(language)
    assert len({agent.understanding.parse(each) for each in spellings}) == 1
    episode = agent.do(spellings[-1], seed=5)
    assert episode.succeeded
    assert spellings[0] in Informant(language).judge(episode.recording).accepted


@pytest.mark.parametrize(
    ("goal", "kind", "labels"),
    [
        (
            "schema=slide dir=away accel=high",
            "box",
            {"farsi": "هل دادن", "russian": "от-толкнуть-уть", "tamil": "தள்ளு", "japanese": None},
        ),
        (
            "schema=slide dir=away accel=low dur=long",
            "box",
            {"farsi": None, "tamil": "தள்ளு போ", "thesis-english": "push"},
        ),
        ("schema=slide dir=left accel=low", "box", {"tamil": None, "thesis-english": "push left"}),
        ("schema=depress posture=index", "button", {"spanish": "pulsar", "farsi": "فشار دادن"}),
        ("schema=touch posture=palm force=med", "box", {"spanish": "presionar", "farsi": "فشار دادن"}),
        ("schema=lift accel=zero", "cube", {"korean": "움켜쥐다", "english": "hold"}),
        ("schema=lift accel=zero", "box", {"korean": "들다", "english": "hold"}),
        ("schema=touch posture=index accel=med", "box", {"japanese": "突く", "korean": "찌르다"}),
        (
            "schema=touch posture=index accel=med aspect=iterated",
            "box",
            {"japanese": "つつく", "korean": "많이 찌르다", "english": "tap repeatedly"},
        ),
        ("schema=get accel=high", "cube", {"english": "snatch"}),
        ("schema=get accel=high force=high security=high", "rod", {"english": "seize"}),
        ("schema=get accel=high force=high security=low", "rod", {"english": "clutch"}),
        ("schema=get accel=low precision=low", "cube", {"english": "grab", "thesis-english": "pick up"}),
        ("schema=get accel=low security=high", "cube", {"english": "grasp"}),
        ("schema=get accel=low", "cube", {"english": "take"}),
    ],
)
def test_informants_draw_the_papers_contrasts(agent, goal, kind, labels):
    episode = agent.perform(dict(term.split("=") for term in goal.split()), kind, seed=2)
    assert {language: Informant(language).judge(episode.recording).label for language in labels} == labels


def test_modifiers_override_the_verb(agent):
    box = verbarm.SceneObject("box", mass=0.6)
    gently, hard, left = (agent.do(f"push {how}", box, seed=4) for how in ("gently", "hard", "left"))
    assert watch(hard.recording).jolt > 2 * watch(gently.recording).jolt
    assert (gently.goal["force"], hard.goal["force"]) == ("low", "high")
    assert "push hard" in Informant().judge(hard.recording).accepted
    assert np.argmax(left.recording.object_position[-1] - left.recording.object_position[0]) == 1
    assert [watch(agent.do(each, "box").recording).times for each in ("tap", "tap repeatedly")] == [1, 2]
    assert agent.do("lift repeatedly", "cube").features["aspect"] == "iterated"  # Never heard together.


def test_a_false_modifier_is_not_accepted(agent):
    accepted = (
        Informant().judge(agent.perform({"schema": "slide", "accel": "high"}, "box").recording).accepted
    )
    assert {"push hard", "push away quickly"} <= accepted
    assert not {"push gently", "push slowly", "push repeatedly"} & accepted


def test_push_shuts_a_drawer_and_pull_opens_it(agent):
    push, pull = (agent.do(verb, "drawer").recording.object_joints[:, 0] for verb in ("push", "pull"))
    assert push[-1] < push[0] - 0.03
    assert pull[-1] > pull[0] + 0.03


def test_a_taught_verb_is_obeyed_on_another_object_and_the_teacher_is_unchanged(agent):
    goal = {"schema": "rotate", "axis": "vertical", "dir": "left"}
    pupil = agent.teach("Spin round", [agent.perform(goal, "cube", seed=seed) for seed in range(3)])
    episode = pupil.do("spin round", "bead", seed=9)  # Too small for the grasp that it was shown.
    assert episode.succeeded
    assert goal.items() <= episode.features.items()
    assert "cube" in pupil.do("spin round").target
    assert pupil.do("shove left").informant_label == "shove left"
    with pytest.raises(verbarm.InputError, match="spin"):
        agent.understanding.parse("spin round")


def test_teaching_refuses_what_cannot_be_learned(agent):
    done, failed = (agent.perform({"schema": "lift"}, kind) for kind in ("cube", "button"))
    for word, episodes, cause in [
        ("hoist", [], "no episodes"),
        ("hoist", [failed], "fixed to the table"),
        ("hoist", [{"schema": "lift"}], "not a dict"),
        ("?", [done], "letters"),
        ("gently", [done], "modifier"),
    ]:
        with pytest.raises(verbarm.InputError, match=cause):
            agent.teach(word, episodes)


def test_a_users_file_extends_ours_from_labels_to_obeying(small_set, tmp_path):
    path = written(tmp_path, NUDGE)
    scenarios = verbarm.ScenarioSet(shutil.copytree(small_set.folder, tmp_path / "set"))
    assert any(label.startswith("nudge") for label in verbarm.label(scenarios, str(path), jobs=1) if label)
    lexicon, _ = learn_from_set(scenarios, str(path))
    assert lexicon.metadata["language"] == "mine"
    assert verbarm.Agent(path, lexicon=lexicon).do("nuj", "box").informant_label.startswith("nudge")
    with pytest.raises(verbarm.InputError, match="verbarm learn"):
        verbarm.Agent(path)


def test_a_file_extends_another_beside_it_but_not_itself(tmp_path):
    written(tmp_path, NUDGE)
    assert "nudge" in Informant(written(tmp_path, 'extends = "mine.toml"', "dialect.toml")).verbs
    with pytest.raises(verbarm.InputError, match="extends itself"):
        Informant(written(tmp_path, 'extends = "dialect.toml"'))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"english"', '"englsh"', 'Did you mean "english"'),
        ('"english"', '"absent.toml"', "Cannot read"),
        ('"english"', "english", "not TOML"),
        ("applies", "aplies", 'number 1: Unknown key "aplies"'),
        ('[["a little", "away", "not abrupt"]]', '["away"]', "list of lists"),
        ("not abrupt", "not abrubt", '"nudge": Unknown notion "abrubt"'),
        ("driven", "drivn", 'Unknown quantity "drivn"'),
        ("[0.01, 0.5]", "[0.5, 0.01]", "least first"),
        ("[0.01, 0.5]", "0.01", "is a range"),
        ('implies = ["away"]', 'implies = "away"', "should be a list"),
        ('implies = ["away"]', 'takes = ["aside"]', 'Unknown modifier "aside"'),
        ('implies = ["away"]', 'needs = ["direction"]', "list in `takes`"),
        ('"Nudge"', '"left"', "only one slot"),
        ('"box"', '"crate"', "Unknown kind"),
        ("[0.3, 0.6]", "[-1, 0.6]", "mass must be"),
        ("[notions]", 'slots = ["verb"]\n[notions]', 'Unknown slot "manner"'),
        ("[notions]", 'slots = ["stem"]\n[notions]', '"verb" or "root"'),
    ],
)
def test_a_faulty_vocabulary_is_refused_with_its_name_and_the_cause(tmp_path, old, new, cause):
    with pytest.raises(verbarm.InputError, match=r"mine\.toml") as refusal:
        Informant(written(tmp_path, NUDGE.replace(old, new)))
    assert cause in str(refusal.value)
