import csv
import json
from collections import Counter
from itertools import pairwise
from zipfile import ZipFile

import numpy as np
import pytest
from typer.testing import CliRunner

import verbarm
from verbarm.cli.app import app
from verbarm.workbench import coding, studies
from verbarm.workbench.fieldwork import export_trials
from verbarm.workbench.studies import counterbalanced, create_study


@pytest.mark.parametrize("count", [1, 2, 5, 8, 9])
def test_orders_balance_position_and_what_comes_before(count):
    rounds = 1 + count % 2
    orders = [counterbalanced(count, place, seed=3) for place in range(rounds * count)]
    assert all(sorted(order) == list(range(count)) for order in orders)
    positions = Counter(pair for order in orders for pair in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert list(positions.values()) == [rounds] * count**2
    assert list(neighbours.values()) == [rounds] * (count * (count - 1))
    assert set(np.argsort(orders[:2]).mean(axis=0)) == {(count - 1) / 2}


def test_a_seed_fixes_the_clips_and_their_orders(bench):
    a, b, c = (
        create_study(bench, name, "zuna", 10, seed=seed) for name, seed in zip("abc", (1, 1, 2), strict=True)
    )
    assert a.order(3) == b.order(3) != c.order(3)
    assert len({*a.clips, *a.warm_ups}) == 13
    with pytest.raises(verbarm.InputError, match="already a study"):
        create_study(bench, "A", "zuna", 5)
    with pytest.raises(verbarm.InputError, match="needs 43 clips"):
        create_study(bench, "d", "zuna", 40)


def test_answers_are_kept_verbatim_and_coded_later(client, enrol, bench):
    study = create_study(bench, "pilot", "zuna", 3, warm_ups=1, texts={"next": "Dalej"})
    ana, bo = (enrol(name, study="pilot") for name in ("ana", "bo"))

    def say(link, turn, said):
        return client.post(f"{link}/answer", json={"turn": turn, "words": [said], "seconds": 1.5})

    seen, sentence = [], "Um,  she PUSHED it; hard, I think, yes?"
    for turn, said in enumerate(["practice", sentence, "oops"]):
        seen.append(state := client.get(f"{ana}/state").json())
        assert say(ana, turn, said).is_success and say(ana, turn, said).is_success
    assert [bench.catalogue.name(each["clip"]) for each in seen] == study.order(0)[:3]
    assert [each["practice"] for each in seen] == [True, False, False]
    assert (state["words"], state["texts"]["next"]) == ([[]], "Dalej")
    assert say(ana, 1, "a stale page").status_code == say(ana, 4, "too soon").status_code == 400
    assert client.post(f"{ana}/undo", json={"turn": 2}).json() == {"words": ["oops"]}
    assert client.get(f"{ana}/state").json()["turn"] == 2
    outside = next(n for n in range(40) if bench.catalogue.name(n) not in study.order(0))
    assert client.get(f"{ana}/clips/{outside}.mp4?view=corner").status_code == 403

    assert "in a study" in client.post(f"{enrol('ana')}/undo", json={"turn": seen[1]["clip"]}).text
    assert not bench.labels.said("zuna")
    (waiting,) = coding.utterances(bench, "zuna")
    coding.code(bench, "zuna", waiting["said"], "push hard")
    say(bo, 0, "practice"), say(bo, 1, sentence)
    assert bench.labels.said("zuna") == [
        (study.order(0)[1], "ana", "push hard"),
        (study.order(0)[-1], "bo", "push hard"),
    ]
    rows = list(csv.DictReader(client.get("/api/trials.csv?name=pilot").text.splitlines()))
    assert [(row["warm_up"], row["said"], row["label"]) for row in rows[:2]] == [
        ("1", "practice", ""),
        ("0", sentence, "push hard"),
    ]


def test_a_study_goes_offline_and_its_answer_sheet_comes_back(bench, tmp_path):
    def run(group, command, *arguments):
        words = [group, command, bench.folder, *arguments, "--json"]
        return json.loads(CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout)

    options = "--language", "zuna", "--clips", 2, "--warm-ups", 1, "--speaker", "ana", "--speaker", "bo"
    study = run("study", "create", "pilot", *options)
    run("study", "clips", "pilot", "--out", tmp_path / "pilot.zip")
    with ZipFile(tmp_path / "pilot.zip") as archive:
        assert {"clips/warm-up-01.mp4", "clips/001.mp4", "clips/002.mp4"} < set(archive.namelist())
        key, sheet = (archive.read(name).decode() for name in ("key.csv", "answers.csv"))
    assert [row["clip"][:3] for row in csv.DictReader(sheet.splitlines())] == ["001", "002", "002", "001"]
    scenario = {row["clip"]: row["scenario"] for row in csv.DictReader(key.splitlines())}["002.mp4"]
    assert scenario in study["clips"]

    (filled := tmp_path / "answers.csv").write_text(
        sheet.replace("bo,1,002.mp4,,", "bo,1,002.mp4,He Shoves,tu")
    )
    assert run("labels", "import", filled) == {"labels": {"tu": 1}, "unlabelled": 3}
    assert bench.labels.said("zuna") == [(scenario, "bo", "tu")]
    assert run("labels", "export", "--out", tmp_path / "out.csv", "--source", "person")["responses"] == 1


def test_a_second_study_of_the_same_clips_keeps_the_firsts_answers(
    client, enrol, bench, tmp_path, monkeypatch
):
    for day, (name, said) in enumerate((("pilot", "tu"), ("main", "ka")), 1):
        monkeypatch.setattr(studies, "timestamp", lambda day=day: f"2026-05-0{day}T09:00:00+00:00")
        create_study(bench, name, "zuna", 1, warm_ups=1)
        link = enrol("ana", study=name)
        for turn in (0, 1):
            client.post(f"{link}/answer", json={"turn": turn, "words": [said]}).raise_for_status()
        assert client.get("/api/language?language=zuna").json()["uncoded"] == 1
        coding.code(bench, "zuna", said, said)
    rows = csv.DictReader(client.get("/api/trials.csv?name=pilot").text.splitlines())
    assert [row["label"] for row in rows] == ["", "tu"]
    client.post(f"{link}/undo", json={"turn": 1}).raise_for_status()
    assert [each.label for each in bench.labels.responses(language="zuna")] == ["tu"]
    assert client.get(f"{enrol('ana')}/state").json()["last"] is None

    # The trials may be coded in a spreadsheet too, and a warm-up is still not learned from.
    table = export_trials(bench, "pilot", tmp_path / "trials.csv")
    table.write_text(table.read_text().replace("tu,,", "tu,tuk,").replace("tu,tu,", "tu,tuk,"))
    verbarm.import_labels(bench.folder, table, "zuna")
    assert [(each.trial, each.label) for each in bench.labels.responses(language="zuna")] == [(1, "tuk")]


def test_a_fixed_camera_shows_beads_only_when_nothing_else_is_left(bench, small_set):
    beads = {each.id for each in small_set if each.object == "bead" and each.succeeded}
    others = sum(each.succeeded for each in small_set) - len(beads)
    study = create_study(bench, "all", "zuna", others, warm_ups=len(beads))
    assert beads and set(study.warm_ups) == beads
