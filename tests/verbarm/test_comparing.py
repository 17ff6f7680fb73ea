import csv
import json
import shutil
from collections import Counter

import numpy as np
import pytest
from typer.testing import CliRunner

import verbarm
from verbarm.cli.app import app
from verbarm.comparing import Comparison, Side


def test_the_measures_equal_those_of_counting_every_pair_of_responses():
    rng = np.random.default_rng(3)
    said = [
        [rng.choice(list(words), rng.integers(1, 4)).tolist() for _ in range(12)] for words in ("abc", "bcde")
    ]
    found = Comparison(
        *(Side("x", {f"{n:02}": Counter(each) for n, each in enumerate(side)}) for side in said)
    )

    def same(one, other):
        return np.mean([x == y for x in one for y in other])

    a, b = (np.array([[same(one, other) for one in side] for other in side]) for side in said)
    pairs = np.triu_indices(12, 1)
    assert found.similarity(1, list(range(12))) == pytest.approx(b)
    assert found.correlation == pytest.approx(np.corrcoef(a[pairs], b[pairs])[0, 1])
    assert found.agreement == pytest.approx(
        (a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
    )
    assert found.same_word == pytest.approx([same(*each) for each in zip(*said, strict=True)])
    assert found.overlap.sum() == pytest.approx(12)


def test_two_speakers_of_a_table_are_compared_in_files(tmp_path):
    rows = [
        "1,Anna,=push",
        "2,Anna,=push",
        "3,Anna,pull",
        "1,Ben,밀다",
        "2,Ben,밀다",
        "3,Ben,당기다",
        "4,Ben,들다",
    ]
    (tmp_path / "t.csv").write_text("\n".join(["clip,speaker,word", *rows]), encoding="utf-8")
    arguments = ["compare", str(tmp_path / "t.csv"), "anna", "BEN", "--out", str(tmp_path / "out"), "--json"]
    result = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)
    assert [result[key] for key in ("clips", "agreement", "same_word", "correlation")] == pytest.approx(
        [3, 1, 0, 1]
    )
    with (tmp_path / "out" / "overlap.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [
            ["anna by ben", "밀다", "당기다"],
            ["'=push", "2.0", "0.0"],
            ["pull", "0.0", "1.0"],
        ]
    assert Counter(path.suffix for path in (tmp_path / "out").iterdir()) == {".csv": 4, ".png": 3}


def test_a_column_for_each_language_compares_as_a_row_for_each_response_does(tmp_path):
    said = [("push", "empujar"), ("Push.", "apretar;empujar"), ("pull", "tirar"), ("push", "tirar")]
    wide = ["clip,English,Español", *(f"{n},{a},{b}" for n, (a, b) in enumerate(said))]
    long = ["clip,language,speaker,word"]
    long += [line for n, (a, b) in enumerate(said) for line in (f"{n},english,1,{a}", f"{n},español,1,{b}")]
    for lines in (wide, long):
        (tmp_path / "t.csv").write_text("\n".join(lines), encoding="utf-8")
        found = verbarm.compare(tmp_path / "t.csv", "english", "ESPAÑOL")
        assert found.words == (["push", "pull"], ["tirar", "empujar", "apretar"])
        assert found.overlap.tolist() == [[1, 1.5, 0.5], [1, 0, 0]]
    with pytest.raises(verbarm.InputError, match='Say which, as in "english:1"'):
        verbarm.compare(tmp_path / "t.csv", "1", "español")


def test_a_new_languages_labels_are_cut_down_to_their_verbs_too(small_set, tmp_path):
    scenarios = verbarm.ScenarioSet(shutil.copytree(small_set.folder, tmp_path / "set"))
    scenarios.add_labels({each.id: "zu na" for each in scenarios}, "zuna", speaker="anna", source="person")
    assert verbarm.compare(scenarios, "zuna", "english").words[0] == ["zu"]
    assert verbarm.compare(scenarios, "zuna", "english", whole=True).words[0] == ["zu na"]


def test_a_set_compares_the_informant_with_a_person(small_set, tmp_path):
    scenarios = verbarm.ScenarioSet(shutil.copytree(small_set.folder, tmp_path / "set"))
    scenarios.add_labels({each.id: "move" for each in scenarios}, speaker="anna", source="person")
    found = verbarm.compare(scenarios, "informant", "english:anna")
    assert [side.model_labelled for side in found.sides] == [True, False]
    assert set(found.words[0]) <= set(verbarm.Informant().verbs)
    assert (found.words[1], found.correlation) == (["move"], None)
    with pytest.raises(verbarm.InputError, match='Did you mean "anna"'):
        verbarm.compare(scenarios, "english", "ana")
