import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from typer.testing import CliRunner

import verbarm
from verbarm.cli.app import app
from verbarm.tables import read_table

ROWS = [
    (speaker, way, speed + number / 8, word)
    for number, speaker in enumerate(["anna", "ben", "cy"])
    for way, speed, word in [("away", 1, "push"), ("away", 9, "shove"), ("in", 1, "pull"), ("in", 9, "yank")]
    * 2
]
CLEAN = "speaker,way,speed,label\n" + "".join(",".join(map(str, row)) + "\n" for row in ROWS)


@pytest.fixture
def file(tmp_path):
    def file(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return file


@pytest.fixture
def scenarios(small_set, tmp_path):
    return verbarm.ScenarioSet(shutil.copytree(small_set.folder, tmp_path / "set"))


def run(*arguments):
    return json.loads(
        CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False).stdout
    )


def test_a_spreadsheets_table_gives_the_same_lexicon_file(file, tmp_path):
    saved = "\ufeffNaming study;;;\n;;;\n" + CLEAN.upper().replace(",", ";").replace(".", ",").replace(
        "\n", "\r\n\r\n"
    )
    for name, text in {"clean": CLEAN, "saved": saved}.items():
        result = run("learn", file(text), "--out", tmp_path / name, "--hold-out", "Speaker")
    assert (tmp_path / "clean").read_bytes() == (tmp_path / "saved").read_bytes()
    assert result["features"] == {"discrete": ["way"], "continuous": ["speed"]}
    assert result["held_out"] == {"examples": 24, "label": 1, "verb": 1}


def test_a_tables_lexicon_understands_the_tables_own_capitals(file):
    lexicon = verbarm.learn_from(file(CLEAN.upper()), ignore="speaker").lexicon
    assert lexicon.label(lexicon.familiar({"WAY": "IN", "SPEED": 9, "SPEAKER": "ANNA"})) == "yank"


def test_columns_that_only_identify_are_no_features_unless_they_are_named(file):
    lines = (f"{line},{n % 4},take {n}\n" for n, line in enumerate(CLEAN.splitlines()[1:]))
    path = file("".join(["speaker,way,speed,label,Clip,note\n", *lines]))
    learned = verbarm.learn_from(path)
    assert list(learned.lexicon.features.by_name) == ["speed", "way"]
    assert "clip, note, speaker" in learned.notes[0]
    assert list(verbarm.learn_from(path, features="Speaker, way").lexicon.features.by_name) == [
        "speaker",
        "way",
    ]


def test_a_linguists_na_and_null_are_words_and_rs_is_not(file):
    text = "subject,label\nnull,na\novert,'Pod'\nNA,pod.\novert,NA\n"
    assert list(verbarm.learn_from(file(text)).lexicon.examples) == [
        ({"subject": "null"}, "na"),
        ({"subject": "overt"}, "'pod'"),
        ({}, "pod."),
    ]


def test_a_column_named_like_a_linking_feature_keeps_its_own_values(file):
    lexicon = verbarm.learn_from(file("size,force,label\nbig,low,heave\nlittle,low,lift\n")).lexicon
    values = {each.name: each.values for each in lexicon.features.discrete}
    assert values == {"size": ("big", "little"), "force": ("low", "med", "high")}


def test_predictions_say_what_they_could_not_use(file, tmp_path, caplog):
    lexicon, out = verbarm.learn_from(file(CLEAN)).lexicon, tmp_path / "out.csv"
    clips = file("way,speed,tilt\nsideways,9,-4.5\nsideways,,1\nin,9,2\n", "clips.csv")
    for _ in range(2):
        assert verbarm.predict(lexicon, clips, out)[1:] == [None, "yank"]
    assert read_table(out).text("unknown values") == ["way=sideways", "way=sideways", None]
    assert ",-4.5," in out.read_text()
    verbarm.predict(lexicon, file("way,sped\nin,9\n", "clips.csv"), out)
    assert "such as way=sideways" in caplog.text
    assert "no column for these features: speed" in caplog.text
    with pytest.raises(verbarm.InputError, match="Choose another name"):
        verbarm.predict(lexicon, clips, tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text() == CLEAN


def test_a_held_out_speaker_is_really_unheard(file):
    own = "".join(f"dee,up,{speed},lift\n" for speed in range(8))
    assert verbarm.learn_from(file(CLEAN + own), hold_out="speaker").held_out.label == 24 / 32


def test_rows_marked_test_are_never_learned(file):
    text = CLEAN.replace("anna", "Train").replace("ben", "train").replace("cy", "test") + "test,up,1,lift\n"
    learned = verbarm.learn_from(file(text), hold_out="speaker")
    assert (learned.lexicon.words, learned.held_out.label) == ((("pull", "push", "shove", "yank"),), 8 / 9)


def test_options_choose_rows_columns_and_words(file):
    rows = "en,1,1,on top of;above\nen,2,2,under\nfr,3,1,sur\nen,4,2,?\n"
    path = file(f"Language,id,place,said\n{rows}")
    learned = verbarm.learn_from(
        path, language="EN", label="said", ignore="id", discrete=["place"], whole=True
    )
    assert learned.lexicon.words == (("above", "on top of", "under"),)
    assert learned.lexicon.obey("under") == {"place": "2"}
    assert "row 5" in learned.notes[0]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN.replace("label", "said"), {}, "--label"),
        (CLEAN, {"ignore": "speker"}, 'Did you mean "speaker"'),
        (CLEAN.replace("9.125", "fast"), {}, "row 11.*--discrete"),
        (CLEAN.replace("cy,", ",", 1), {"hold_out": "speaker"}, "row 18.*blank"),
        (CLEAN + "cy,in,1,I did not see what it did\n", {}, "row 26.*6 words"),
        ("who,way,label\nme,in,pull\n", {"hold_out": "who"}, "only one value"),
        ("note,label\n" + "".join(f"x{n // 2},push\n" for n in range(2002)), {}, "1,001 .*--ignore"),
        ("clip,label\n1,push\n", {}, "no column of features.*clip"),
        ("language,way,label\nen,in,pull\nfr,in,tirer\n", {}, "2 languages.*--language"),
        ("language,way,label\nen,in,pull\n,out,push\n", {"language": "en"}, "row 3.*blank"),
        ("way,label\nin,t'aqa\nout,taqa\n", {}, 'row 3: "taqa" and "t\'aqa"'),
        ("way,label\nin,ta:k up\nout,tak\n", {}, "row 3.*punctuation"),
        (CLEAN, {"method": "tesis"}, '"thesis"'),
    ],
)
def test_bad_tables_and_options_name_the_cause(file, text, options, message):
    with pytest.raises(verbarm.InputError, match=message):
        verbarm.learn_from(file(text), **options)


def test_the_lexicon_never_replaces_the_table(file):
    path = file(CLEAN)
    with pytest.raises(verbarm.InputError, match="not a lexicon"):
        verbarm.learn_from(path, out=path)
    assert path.read_text() == CLEAN


def test_a_set_can_leave_out_features_and_hold_out_objects(small_set):
    learned = verbarm.learn_from(small_set, method="thesis", ignore="elbow, dur", hold_out="object")
    assert learned.lexicon.settings.method == "thesis"
    assert not {"elbow", "dur"} & set(learned.lexicon.features.by_name)
    assert learned.held_out.examples == len(small_set.examples())


def test_explain_and_predict_use_a_learned_lexicon(file, tmp_path):
    lexicon = tmp_path / "lexicon.json"
    run("learn", file(CLEAN), "--out", lexicon, "--ignore", "speaker")
    why = run("explain", "Way=AWAY", "speed", "=", "8", "--lexicon", lexicon, "--top", 2)
    assert (why["label"], why["ranked"][0]["label"], len(why["ranked"])) == ("shove", "shove", 2)
    assert set(why["choices"][0]["evidence"]) == {"way", "speed"}
    assert "Merging" in run("explain", "push", "--log", "--lexicon", lexicon)["text"]
    run(
        "predict",
        file("Note;WAY;Speed\n=A1;in;8,5\nb;away;1,5\n"),
        "--lexicon",
        lexicon,
        "--out",
        tmp_path / "out.csv",
    )
    assert read_table(tmp_path / "out.csv").text("predicted") == ["yank", "push"]
    assert "'=A1,in,8.5,yank" in (tmp_path / "out.csv").read_text()


def test_explain_takes_a_stored_scenario_or_does_a_command(small_set, agent):
    scenario = next(each for each in small_set if each.succeeded)
    why = run("explain", scenario.id, "--set", small_set.folder)
    assert why["features"] == agent.lexicon.familiar(scenario.features)
    assert run("explain", "shove", "left", "--do")["label"] == agent.do("shove left").label


def stored(scenarios):
    with closing(sqlite3.connect(scenarios.labels.path)) as database:
        query = (
            "SELECT scenario, speaker, source, trial, said, label FROM responses WHERE language = 'german'"
        )
        return database.execute(f"{query} ORDER BY rowid").fetchall()


def test_peoples_labels_are_stored_once_however_often_they_are_imported(scenarios, file):
    path = file(
        "Day 1;;\nScenario;Label;Speaker\n"
        "SC000001;Schieben;Anna\n2;;Anna\nsc000001.mp4;ziehen;ben\n3;heben;anna\n"
    )
    for _ in range(2):
        result = run("label", scenarios.folder, "--language", "German", "--from", path)
    assert (result["source"], result["unlabelled"]) == ("person", 1)
    assert stored(scenarios) == [
        ("sc000001", "anna", "person", 0, "Schieben", "schieben"),
        ("sc000001", "ben", "person", 0, "ziehen", "ziehen"),
        ("sc000003", "anna", "person", 1, "heben", "heben"),
    ]


@pytest.mark.parametrize(
    "row", ["sc000040,heben,ben", ",heben,ben", "sc000002,heben,", "sc000002,heben,Informant"]
)
def test_one_bad_row_stores_nothing(scenarios, file, row):
    with pytest.raises(verbarm.InputError, match=r"row 3.*Nothing was stored"):
        verbarm.import_labels(
            scenarios, file(f"scenario,label,speaker\nsc000001,schieben,anna\n{row}\n"), "german"
        )
    assert stored(scenarios) == []


def test_where_people_have_labelled_the_informant_is_never_mixed_in(scenarios, file, tmp_path):
    names = [each.id for each in scenarios if each.succeeded]
    scenarios.labels.replace_informants("german", [(name, "modell") for name in names])
    rows = zip(names, ["heben,anna", "ziehen,anna", "heben,ben", "ziehen,ben"], strict=False)
    verbarm.import_labels(
        scenarios, file("\n".join(["scenario,label,speaker", *map(",".join, rows)])), "german"
    )
    for options in ({}, {"hold_out": "speaker"}, {"ignore": ["size"]}):
        learned = verbarm.learn_from(scenarios.folder, language="german", **options)
        assert learned.lexicon.labels == {("heben",): 2, ("ziehen",): 2}
    home = verbarm.verblearn.export(scenarios, tmp_path / "home")
    assert (home.folder / "label" / "german").read_text().startswith("// People's labels\n")


def test_a_designs_clips_are_labelled_by_their_names_or_movies(file, tmp_path):
    design = file("name,schema\n1,touch\nLight,touch\n")
    stimuli = verbarm.generate_design(design, tmp_path / "stimuli", video=False, jobs=1)
    verbarm.import_labels(stimuli, file("scenario,label\n1,tippen\nmovies/Light.mp4,tasten\n"), "german")
    assert stimuli.labels.of("german") == {"1": ["tippen"], "Light": ["tasten"]}


def test_a_sets_words_that_only_punctuation_tells_apart_are_refused(scenarios):
    first, second, *_ = (each.id for each in scenarios if each.succeeded)
    scenarios.add_labels({first: "t'aqa", second: "taqa"}, "quechua", speaker="anna", source="person")
    with pytest.raises(verbarm.InputError, match="differ only in punctuation"):
        verbarm.learn_from(scenarios, language="quechua")


def test_a_sense_torn_between_schemas_is_told_from_a_lexicon_without_any():
    torn = verbarm.learn([({"schema": "slide"}, "push"), ({"schema": "touch"}, "push")], method="thesis")
    with pytest.raises(verbarm.InputError, match='"push" favours no one schema'):
        verbarm.Agent(lexicon=torn).do("push", "box")
    with pytest.raises(verbarm.InputError, match="not learned from the arm's actions"):
        verbarm.Agent(lexicon=verbarm.learn([({"way": "in"}, "push")])).do("push", "box")
