import json
import os
import random
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verbarm_lexicon import Lexicon, LexiconError, files, learn


@pytest.fixture
def saved(lexicon, tmp_path):
    lexicon.save(tmp_path / "english.json")
    return tmp_path / "english.json"


def test_a_loaded_lexicon_behaves_like_the_learned_one(language, tmp_path):
    examples = [(a | {"mass": i / 7}, y) for i, (a, y) in enumerate(language.examples(200, 0, wrong=0.2))]
    learned = language.learn(examples)
    learned.metadata["language"] = "русский"
    learned.save(tmp_path / "lexicon.json")
    loaded = Lexicon.load(str(tmp_path / "lexicon.json"))
    assert loaded.metadata == {"language": "русский"}
    for word in learned.words[0]:
        assert loaded.senses(word) == learned.senses(word)
        assert loaded.obey(word, {"size": "small"}) == learned.obey(word, {"size": "small"})
    assert loaded.label_all(a for a, _ in examples) == learned.label_all(a for a, _ in examples)


FSTRUCTS = st.fixed_dictionaries(
    {"way": st.text('a"\\\né밀', max_size=2)}, optional={"fast": st.booleans(), "mass": st.floats(-1e6, 1e6)}
)
LABELS = st.sampled_from(["push", "Push left", "밀다", "t'aqa left"])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(FSTRUCTS, LABELS), min_size=1, max_size=8), st.sampled_from(["default", "thesis"]))
def test_any_lexicon_is_saved_and_loaded_whole(tmp_path_factory, examples, method):
    if method == "thesis":
        examples = [(fstruct | {"mass": None}, label) for fstruct, label in examples]
    learned, path = learn(examples, method=method), tmp_path_factory.getbasetemp() / "any.json"
    learned.save(path)
    loaded = Lexicon.load(path)
    assert [slot.senses for slot in loaded.slots] == [slot.senses for slot in learned.slots]
    assert (list(loaded.examples), loaded.settings) == (list(learned.examples), learned.settings)
    assert loaded.rank(examples[0][0]) == learned.rank(examples[0][0])


def test_a_file_with_any_value_replaced_is_refused_or_works(tmp_path):
    path, rng = tmp_path / "lexicon.json", random.Random(0)
    learn([({"way": "in", "mass": 1}, "pull"), ({"way": "out", "mass": 2}, "push left")]).save(path)
    text = path.read_text()
    for _ in range(400):
        node = document = json.loads(text)
        while True:
            place = rng.choice([*node] if isinstance(node, dict) else range(len(node)))
            if not (isinstance(node[place], dict | list) and node[place]) or rng.random() < 0.2:
                break
            node = node[place]
        node[place] = rng.choice([None, "x", -1, 0, 1.5, [], {}, [[]], 10**12])
        path.write_text(json.dumps(document))
        with suppress(LexiconError):
            lexicon = Lexicon.load(path)
            lexicon.describe(), lexicon.label(lexicon.obey("push left"))


def test_a_file_past_the_limit_is_not_read(saved, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 100)
    with pytest.raises(LexiconError, match="limit"):
        Lexicon.load(saved)


def test_another_process_learns_the_same_bytes(language, tmp_path):
    examples = [(a | {"mass": i % 17}, y) for i, (a, y) in enumerate(language.examples(800, 0, wrong=0.2))]
    language.learn(examples).save(tmp_path / "here.json")
    script = f"""
import json, sys
from verbarm_lexicon import learn
learn(json.load(sys.stdin), world={language.world}, phrases={language.phrases}).save("there.json")
"""
    subprocess.run(
        [sys.executable, "-c", script],
        input=json.dumps(examples).encode(),
        cwd=tmp_path,
        env=os.environ | {"PYTHONHASHSEED": "1"},
        check=True,
    )
    assert (tmp_path / "there.json").read_bytes() == (tmp_path / "here.json").read_bytes()


def test_loading_labelling_and_obeying_do_not_import_scipy(saved):
    script = """
import sys, verbarm_lexicon
lexicon = verbarm_lexicon.Lexicon.load(sys.argv[1])
print(lexicon.label(lexicon.obey("shove left")), "scipy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script, saved], text=True) == "shove left False\n"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda data: b"", "truncated"),
        (lambda data: b"\x89PNG\r\n\xff", "not a lexicon"),
        (lambda data: b"[1, 2]", "not a lexicon"),
        (lambda data: b'{"version": 1}', "not a lexicon"),
        (lambda data: data.replace(b'"version":1', b'"version":2'), "version 2 .* Upgrade verbarm.$"),
        (lambda data: data.replace(b'"version":1', b'"version":"one"'), "damaged"),
        (lambda data: data.replace(b'"senses"', b'"other"'), "damaged"),
        (lambda data: data.replace(b'"p":[', b'"p":[0.5,'), "damaged"),
        (lambda data: data.replace(b'"p":[', b'"p":[-'), "damaged"),
        (lambda data: data.replace(b'"word":"pull"', b'"word":"tug"'), "damaged"),
        (lambda data: data.replace(b'"lessons":[\n[0,', b'"lessons":[\n[9999,'), "damaged"),
        (lambda data: data.replace(b'"default"', b'"newer"'), "damaged"),
    ],
)
def test_bad_files_are_refused_by_name(saved, damage, message):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(LexiconError, match=message) as error:
        Lexicon.load(saved)
    assert "english.json" in str(error.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(LexiconError, match=r"absent\.json"):
        Lexicon.load(tmp_path / "absent.json")


def test_a_failed_save_leaves_the_old_file_and_nothing_else(saved):
    before = saved.read_bytes()
    lexicon = Lexicon.load(saved)
    lexicon.metadata["note"] = "\ud800"  # Valid in JSON text, but UTF-8 fails once the file is open.
    with pytest.raises(LexiconError, match="metadata"):
        lexicon.save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]
