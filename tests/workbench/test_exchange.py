"""Responses out to a spreadsheet, and back."""

import csv
import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import verbarm
from verbarm.sets.labels import LabelStore, Response, put
from verbarm.sets.tidying import tidy
from verbarm.workbench import coding
from verbarm.workbench.bench import Bench

MORNING, NOON = "2026-05-01T09:00:00+00:00", "2026-05-01T12:00:00+00:00"
HEADER = "scenario,language,speaker,source,time,trial,said,label\n"


def say(client, link, turn, *words):
    client.post(f"{link}/answer", json={"turn": turn, "words": words}).raise_for_status()


def store(bench, *responses):
    with bench.labels.transaction(write=True) as database:
        put(database, responses)


@pytest.fixture
def take(bench, tmp_path):
    """Imports some text, and gives the responses in the language zuna."""

    def take(text, language=None):
        (tmp_path / "моя таблица.csv").write_text(text, "utf-8")
        verbarm.import_labels(bench.folder, tmp_path / "моя таблица.csv", language)
        return bench.labels.responses(language="zuna")

    return take


def test_awkward_labels_stay_text_and_survive_export_and_import(client, enrol, bench, small_set, tmp_path):
    labels = [
        '<script>alert("A");</script>',
        "=1+1",
        "-ka",
        "@Tu",
        "'=1",
        "''-a",
        "a,b|c",
        "NA",
        "pʰa⁵⁵",
        "ทำ",
    ]
    link = enrol("=ana")
    for turn, label in enumerate(labels):
        say(client, link, turn, label)
    say(client, link, 20)
    table = tmp_path / "labels.csv"
    verbarm.export_labels(bench.folder, table)
    assert client.get("/api/labels.csv").content == table.read_bytes()
    with table.open(encoding="utf-8-sig", newline="") as file:
        assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)

    other = Bench(shutil.copytree(small_set.folder, tmp_path / "other"))
    for _ in range(2):
        verbarm.import_labels(other.folder, table)
        assert other.labels.responses() == bench.labels.responses()
    assert [label for *_, label in other.labels.said("zuna")] == labels


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("sc999999,zuna,ana,person,tu", "row 3: The set has no scenario"),
        ("sc000001,english,informant,person,tu", "is a model"),
        ("sc000001,,ana,person,tu", "language needs a name"),
    ],
)
def test_a_table_with_a_bad_row_stores_nothing(client, bench, row, cause):
    table = f"scenario,language,speaker,source,said\nsc000000,zuna,ana,person,ka\n{row}\n"
    assert cause in client.post("/api/labels.csv", content=table).json()["error"]
    assert not bench.labels.responses(source="person")


def test_a_plain_table_may_name_clips_by_number(client, bench):
    reply = client.post("/api/labels.csv?language=Zuna", content="Scenario;Label\n3;Tu\n")
    assert reply.json() == {"labels": 1, "unlabelled": 0}
    assert bench.labels.said("zuna") == [("sc000003", "person", "tu")]


TYPED = st.text(" '=+-@\",;|\t\n#!?.1aNA\u0301\u200b\uff21ʰทำﬁש", max_size=8).map(
    lambda text: tidy(text, "It", 99)
)


@settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(TYPED, st.booleans()), min_size=1, max_size=8), st.sampled_from([".csv", ".tsv"]))
def test_whatever_was_typed_comes_back_unchanged(bench, tmp_path, answers, suffix):
    responses = [
        Response(f"sc{n:06}", "zuna", "ana", "person", NOON, n, said, said if coded and "a" in said else None)
        for n, (said, coded) in enumerate(answers)
    ]
    scenarios, table = verbarm.ScenarioSet(bench.folder), tmp_path / f"labels{suffix}"
    scenarios.labels.path.unlink()
    with scenarios.labels.transaction(write=True) as database:
        put(database, responses)
    verbarm.export_labels(scenarios, table)
    scenarios.labels.path.unlink()
    verbarm.import_labels(scenarios, table)
    assert scenarios.labels.responses() == responses


def test_a_rules_labels_come_back_as_a_models_and_only_once(bench, tmp_path):
    verbarm.ScenarioSet(bench.folder).add_labels({"sc000001": "tu"}, "Zuna", speaker="Rule One")
    before = bench.labels.responses()
    verbarm.export_labels(bench.folder, tmp_path / "all.csv")
    verbarm.import_labels(bench.folder, tmp_path / "all.csv", "zuna")
    assert bench.labels.responses() == before


def test_an_old_export_does_not_undo_a_later_answer(bench, take):
    store(bench, later := Response("sc000001", "zuna", "ana", "person", NOON, 4, "ka", "ka"))
    with pytest.raises(verbarm.InputError, match='row 2: "ana" has since said "ka"'):
        take(f"{HEADER}sc000001,zuna,ana,person,{MORNING},0,tu,tu")
    assert take(f"{HEADER}sc000001,zuna,ana,person,{NOON},4,kaa,kaa") == [
        later._replace(said="kaa", label="kaa")
    ]


def test_an_old_export_does_not_undo_coding(bench, take):
    store(bench, coded := Response("sc000001", "zuna", "ana", "person", NOON, 4, "she tus", "tu"))
    row = f"sc000001,zuna,ana,person,{NOON},4,she tus"
    with pytest.raises(verbarm.InputError, match='blank, but the set has "tu"'):
        take(f"{HEADER}{row},")
    assert take(HEADER.replace(",label", "") + row) == [coded]
    assert take(f"{HEADER}{row},?") == [coded._replace(label=None)]


def test_what_spreadsheets_and_r_do_to_an_export_changes_nothing(bench, take):
    uncoded = Response("sc000001", "zuna", "ana", "person", NOON, 4, "he did it", None)
    passed = Response("sc000002", "zuna", "ana", "person", NOON, 5, "", None)
    store(bench, uncoded, passed)
    rows = (
        "sc000001,zuna,ana,person,5/1/26 12:00,4.0,he did it,NA\nsc000002,zuna,ana,person,46143.5,5.0,NA,NA"
    )
    assert take(HEADER + rows) == [uncoded, passed]
    with pytest.raises(verbarm.InputError, match='The time "5/1/26" is not like'):
        take(f"{HEADER}sc000003,zuna,ana,person,5/1/26,6,tu,tu")


def test_an_answer_sheet_keeps_the_coding_done_since_and_may_give_several_labels(bench, take):
    sheet = "speaker,scenario,said,label\nana,1,she tus,\nana,2,both,tu; ka\n"
    take(sheet, "zuna")
    coding.code(bench, "zuna", "she tus", "tu")
    found = take(f"{sheet}bo,3,she tus,\n", "zuna")
    assert [(each.speaker, each.label) for each in found] == [
        ("ana", "tu"),
        ("ana", "tu"),
        ("ana", "ka"),
        ("bo", "tu"),
    ]


@pytest.mark.parametrize(
    ("text", "language", "cause"),
    [
        ("scenario,label\n1,tu", None, "which language"),
        ("scenario,lable\n1,tu", "zuna", 'Did you mean "lable"'),
        (
            "scenario,said,label\n1,x,she pushed it off the table again",
            "zuna",
            "row 2: A label has at most 6",
        ),
    ],
)
def test_a_table_that_could_not_be_learned_from_is_refused(take, text, language, cause):
    with pytest.raises(verbarm.InputError, match=cause):
        take(text, language)


def test_reading_writes_nothing_and_writing_is_synced(tmp_path):
    labels = LabelStore(tmp_path / "labels.sqlite")
    assert labels.counts() == [] and not labels.path.exists()
    with labels.transaction(write=True) as database:
        assert database.execute("PRAGMA synchronous").fetchone() == (3,)  # SQLite's EXTRA.
    with closing(sqlite3.connect(labels.path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(verbarm.InputError, match="Upgrade verbarm"):
        labels.counts()
