"""A set with a study, slots, a training and a verdict, in version 1. Its speakers are invented."""

import shutil
from pathlib import Path

import pytest

from verbarm.sets.wording import Slots, slots_of
from verbarm.workbench.bench import Bench
from verbarm.workbench.fieldwork import export_trials
from verbarm.workbench.obeying import retract
from verbarm.workbench.speakers import enrolled
from verbarm.workbench.studies import study_named
from verbarm.workbench.teaching import attempts
from verbarm.workbench.training import trained

TIME = "2027-01-04T14:52:26+00:00"


@pytest.fixture
def bench(tmp_path):
    return Bench(shutil.copytree(Path(__file__).parent / "samples" / "workbench", tmp_path / "set"))


def test_the_responses(bench):
    english = ["pull slowly", "push right slowly", "push", "push", "push left"]
    assert bench.labels.responses() == [
        *((f"sc{n:06}", "english", "informant", "model", TIME, n, w, w) for n, w in enumerate(english)),
        ("sc000002", "zuna", "ana", "person", TIME, 1, "Ona džúk.", "džúk"),
        ("sc000004", "zuna", "ana", "person", TIME, 2, "=1+1", None),
        ("sc000000", "zuna", "bo", "person", TIME, 0, "| мирá", "мирá"),
        ("sc000001", "zuna", "bo", "person", TIME, 1, "| džúk", "džúk"),
        ("sc000002", "zuna", "bo", "person", TIME, 2, "ot | džúk", "otdžúk"),
        ("sc000003", "zuna", "bo", "person", TIME, 3, "ot | džúk", "otdžúk"),
        ("sc000004", "zuna", "bo", "person", TIME, 4, "", None),
    ]
    assert slots_of(bench.labels, "zuna") == Slots(("prefix", "root"), "")


def test_the_study(bench, tmp_path):
    assert [each[1:] for each in enrolled(bench)] == [
        ("zuna", "ana", "pilot", 0, "uncertainty"),
        ("zuna", "bo", "", 0, "random"),
    ]
    study = study_named(bench, "pilot")
    assert (study.language, study.seed, study.view) == ("zuna", 0, "corner")
    assert (len(study.texts), study.texts["next"], study.texts["skip"]) == (10, "Dalej", "Skip")
    # Orders are not stored, so a study that is under way depends on their staying the same.
    assert study.order(0) == ["sc000003", "sc000002", "sc000004"]
    assert study.order(1) == ["sc000003", "sc000004", "sc000002"]
    assert export_trials(bench, "pilot", tmp_path / "trials.csv").read_text("utf-8-sig").splitlines() == [
        "speaker,trial,warm_up,scenario,said,label,seconds,time",
        f"ana,0,1,sc000003,hm,,1.5,{TIME}",
        f"ana,1,0,sc000002,Ona  džúk.,džúk,1.5,{TIME}",
        f"ana,2,0,sc000004,'=1+1,,1.5,{TIME}",
    ]


def test_the_training_and_its_verdict(bench):
    training, (attempt,) = trained(bench, "zuna"), attempts(bench, "zuna")
    assert training.outcomes == [
        ("sc000001", "bo", "džúk", "džúk", "мирá", "мирá"),
        ("sc000002", "ana", "džúk", "džúk", "otdžúk", "džúk"),
        ("sc000002", "bo", "otdžúk", "džúk", "otdžúk", "džúk"),
        ("sc000000", "bo", "мирá", "мирá", "džúk", "džúk"),
        ("sc000003", "bo", "otdžúk", "džúk", "džúk", "džúk"),
    ]
    assert (attempt.episode["command"], attempt.verdict, attempt.label) == ("džúk", "wrong", "ทำ")
    heard = {("džúk", ""): 2, ("džúk", "ot"): 2, ("мирá", ""): 1}
    assert training.lexicon.labels == heard | {("ทำ", ""): 1}
    assert training.lexicon.metadata["wrong"] == [["džúk", attempt.episode["goal"]]]
    retract(bench, "zuna", attempt.id)
    assert trained(bench, "zuna").lexicon.labels == heard
