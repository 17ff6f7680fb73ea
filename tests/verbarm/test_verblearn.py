from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verbarm
from verbarm import verblearn
from verbarm.verblearn import Dataset, Grounded, Ungrounded

# The samples printed in §A.1.
SPECS = """// Grounded scenarios:
gsc1 cube_hand_off slideflex
gsc2 cube_hand_touching slideflexslow
gsc3 button_hand_off depress
// Ungrounded scenarios:
usc1 {size=large} {size=large schema=slide posture=palm force=med}
usc2 {size=large} {size=large schema=slide posture=palm force=high}
usc5 {size=small}
     {size=small schema=slide posture=grasp force=med}
"""
GOALS = """// Goals
slideflex {schema=slide elbow=flex}
slideflexslow {schema=slide elbow=flex force=low}
depress {schema=depress}
"""
PARAMETERS = """// Default parameters
MinLabel 0.01
MinExplain 0.5
MinInterpret 0.5
MinSetFeature 2.0
MinMerge 0
ModelPriorWeight 1.0
BatchSize 10
TrainingPasses 1
AdaptVirtuals true
VirtualInertia 50
MaxVirtual 10
TestRecognition false
MotorFeatures {
    schema 0.05 {slide lift depress}
    posture 1 {grasp palm wrap}
    aspect 1.5 {once twice many}
}
WorldFeatures {
    size 1 {small med large}
}
"""
DATASET = "// Dataset\ntrain {sc1 sc2 sc3}\nrecognize {sc11 sc12}\nobey {sc15}\n"


@pytest.fixture
def put(tmp_path):
    def put(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return put


def test_the_appendixs_samples_are_read(put):
    specs = verblearn.read_specs(put("specs", SPECS))
    assert specs["gsc2"] == Grounded("cube_hand_touching", "slideflexslow")
    final = {"size": "small", "schema": "slide", "posture": "grasp", "force": "med"}
    assert specs["usc5"] == Ungrounded({"size": "small"}, final)
    assert verblearn.read_dataset(put("dataset", DATASET)) == Dataset(
        ["sc1", "sc2", "sc3"], ["sc11", "sc12"], ["sc15"]
    )
    file = verblearn.read_parameters(put("parameters", PARAMETERS))
    assert (file.parameters.min_obey, file.parameters.batch_size, file.parameters.virt["aspect"]) == (
        0.5,
        10,
        1.5,
    )
    assert (list(file.motor), file.world) == (
        ["schema", "posture", "aspect"],
        {"size": ["small", "med", "large"]},
    )


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("specs", SPECS),
        ("fstructs", GOALS),
        ("parameters", PARAMETERS),
        ("parameters", "BatchSize Infinity"),
        ("dataset", DATASET),
        ("labels", "sc1 pick_up-\nsc2 -трогать-ать"),
    ],
)
def test_what_is_written_reads_back(put, tmp_path, kind, text):
    read, write = getattr(verblearn, f"read_{kind}"), getattr(verblearn, f"write_{kind}")
    write(tmp_path / "again", read(put("first", text)))
    assert read(tmp_path / "again") == read(put("windows", "\ufeff" + text.upper().replace("\n", "\r\n")))


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("specs", SPECS.replace("high}", "high"), 'line 8: expected "=" after "usc5"'),
        ("specs", SPECS.replace("usc2", "usc1"), 'line 7: "usc1" is given twice'),
        ("fstructs", GOALS[:-3], "line 4: expected .* but the file ends"),
        ("parameters", PARAMETERS.replace("MinMerge 0", "MinMerge 7"), "line 6: MinMerge"),
        ("parameters", PARAMETERS.replace("BatchSize", "BachSize"), "line 8: Unknown parameter"),
        ("parameters", PARAMETERS.replace("posture 1", "posture"), "line 16: expected the virtual samples"),
        ("parameters", "\n", "is empty"),
        ("dataset", DATASET.replace("recognize", "recognise"), 'line 3: .*"recognize"'),
    ],
)
def test_a_bad_file_is_refused_with_its_line(put, kind, text, message):
    with pytest.raises(verbarm.InputError, match=message):
        getattr(verblearn, f"read_{kind}")(put("file", text))


WORDS = st.text("ab1-.é_ж", min_size=1, max_size=4)
FSTRUCTS = st.dictionaries(WORDS, WORDS, max_size=3)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.dictionaries(WORDS, st.builds(Grounded, WORDS, WORDS) | st.builds(Ungrounded, FSTRUCTS, FSTRUCTS)))
def test_any_specs_read_back(tmp_path_factory, specs):
    path = tmp_path_factory.getbasetemp() / "specs"
    verblearn.write_specs(path, specs)
    assert verblearn.read_specs(path) == specs


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from(
            ["{", "}", "=", "//", "a", "1", "-1", "nan", "virt", "BatchSize", "MotorFeatures", "train", "\n"]
        )
    )
)
def test_any_tokens_are_read_or_refused(tmp_path_factory, tokens):
    path = tmp_path_factory.getbasetemp() / "tokens"
    path.write_text(" ".join(tokens))
    for kind in ("specs", "fstructs", "labels", "dataset", "parameters"):
        with suppress(verbarm.InputError):
            getattr(verblearn, f"read_{kind}")(path)


def test_grounded_specs_run_in_physics_and_are_learned_from(put, tmp_path):
    put("scenario/specs", SPECS), put("scenario/goals", GOALS)
    put("label/english", "usc1 push\nusc2 shove\ngsc1 pull\ngsc3 press\n")
    assert verblearn.run(tmp_path, video=False) == {"gsc1": None, "gsc2": None, "gsc3": None}
    initial, final = (verblearn.read_fstructs(tmp_path / "scenario" / name) for name in ("initial", "final"))
    assert [each["contact"] for each in initial.values()] == ["false", "true", "false"]
    assert (final["gsc1"]["elbow"], final["gsc1"]["dir"], final["gsc3"]["schema"]) == (
        "flex",
        "toward",
        "depress",
    )
    learned = verbarm.learn_from(tmp_path)
    assert learned.lexicon.obey("pull")["dir"] == "toward"
    assert learned.notes[0].endswith("2.")


@pytest.mark.parametrize("line", ["a cub_hand_off depress", "a cube_hand_off slid", "../a cube depress"])
def test_a_bad_spec_stops_the_run_before_it_starts(put, tmp_path, line):
    put("scenario/specs", SPECS + line), put("scenario/goals", GOALS)
    with pytest.raises(verbarm.InputError, match=f"scenario {line.split()[0]}:"):
        verblearn.run(tmp_path)
    assert sorted(path.name for path in tmp_path.glob("scenario/*")) == ["goals", "specs"]


def test_dashes_divide_labels_among_slots(put, tmp_path):
    labels = {"a": "ot-dvinut-ut", "b": "-trogat-at", "c": "ot-katit-at", "d": "-tknut-ut"}
    put("scenario/specs", "\n".join(f"{name} {{}} {{way={name}}}" for name in labels))
    verblearn.write_labels(tmp_path / "label" / "russian", labels)
    lexicon = verbarm.learn_from(tmp_path, language="russian").lexicon
    assert lexicon.words == (("dvinut", "katit", "tknut", "trogat"), ("ot",), ("at", "ut"))


def test_an_exported_set_teaches_what_the_set_does(small_set, tmp_path):
    home = verblearn.export(small_set, tmp_path / "home")
    assert home.finals() == {each.id: each.features for each in small_set if each.succeeded}
    learned = verbarm.learn_from(home.folder)
    assert learned.lexicon.settings.method == "thesis"
    assert len(learned.lexicon.examples) + learned.held_out.examples == len(small_set.examples())
    assert learned.obeyed.examples == learned.held_out.examples
    (home.folder / "dataset" / "default").unlink()
    ours, theirs = (verbarm.learn_from(each, method="default").lexicon for each in (small_set, home.folder))
    assert ours.words[0] == theirs.words[0]
    with pytest.raises(verbarm.InputError, match="already"):
        verblearn.export(small_set, home.folder)
