"""Train, Inspect, Recognize, Obey and Compare."""

from collections import Counter
from itertools import chain, product

import pytest

import verbarm
from verbarm.episode import Episode
from verbarm.workbench import inspecting
from verbarm.workbench.obeying import judge, obey, retract
from verbarm.workbench.training import lexicon_path, summary, train, trained


@pytest.fixture
def successes(small_set):
    return [each for each in small_set if each.succeeded]


@pytest.fixture
def zuna(bench, successes):
    """A language with a word for each schema."""
    bench.labels.add("zuna", "ana", "person", {each.id: f"{each.goal['schema']}ka" for each in successes})
    return train(bench, "zuna")


def test_people_and_models_are_mixed_only_when_asked(bench, successes):
    assert summary(train(bench, "english", split="none"))["sources"] == ["model"]
    bench.labels.add("english", "ana", "person", {each.id: "frob" for each in successes[:6]})
    assert train(bench, "english", split="none").lexicon.words == (("frob",),)
    assert "frob" not in train(bench, "english", ["informant"], split="none").lexicon.words[0]
    with pytest.raises(verbarm.InputError, match="ask to mix"):
        train(bench, "english", ["ana", "informant"])
    assert summary(train(bench, "english", mix=True, split="none"))["sources"] == ["model", "person"]
    with pytest.raises(verbarm.InputError, match="each speaker"):
        train(bench, "english", split="speaker")


@pytest.mark.parametrize("method", ["default", "thesis"])
def test_a_clip_is_never_tested_on_a_lexicon_that_heard_of_it(bench, successes, method):
    for speaker in ("ana", "bo"):
        bench.labels.add("zuna", speaker, "person", {each.id: each.id for each in successes[:10]})
    assert summary(train(bench, "zuna", method=method))["label"] == 0
    assert summary(train(bench, "zuna", method=method, split="speaker"))["label"] > 0.5


def test_words_that_only_an_apostrophe_tells_apart_are_not_merged(bench, successes):
    bench.labels.add("zuna", "ana", "person", {successes[0].id: "t'aqa", successes[1].id: "taqa"})
    with pytest.raises(verbarm.InputError, match="differ only in punctuation"):
        train(bench, "zuna")


def test_slots_are_learned_as_they_were_typed(client, enrol, bench, successes):
    slots = {"language": "zuna", "slots": ["prefix", "root"], "separator": ""}
    client.post("/api/slots", json=slots).raise_for_status()
    link = enrol("ana")
    for each in successes:
        words = ["ot" if each.features.get("dir") == "away" else "", each.goal["schema"]]
        client.post(f"{link}/answer", json={"turn": int(each.id[2:]), "words": words}).raise_for_status()
    assert client.get(f"{link}/state").json()["words"][0] == ["ot"]
    lexicon = train(bench, "zuna").lexicon
    assert lexicon.parse("otslide") == ("slide", "ot")
    assert lexicon.obey("otslide")["dir"] == "away"
    assert verbarm.learn_from(bench.folder, language="zuna").lexicon.describe() == lexicon.describe()
    assert "otslide" not in client.get("/api/overlap?first=zuna&second=english").json()["rows"]


def test_two_languages_overlap_as_a_plain_count_says(client, bench, zuna, successes):
    english = bench.labels.of("english")
    pairs = {s.id: (f"{s.goal['schema']}ka", english[s.id][0]) for s in successes if s.id in english}
    sides = {"first": "zuna", "second": "english", "whole": True}
    found = client.get("/api/overlap", params=sides).json()
    cells = zip(product(found["rows"], found["columns"]), chain(*found["counts"]), strict=True)
    assert {words: count for words, count in cells if count} == Counter(pairs.values())
    assert [side["model"] for side in found["sides"]] == [False, True]
    ((row, column), _) = Counter(pairs.values()).most_common(1)[0]
    clips = client.get("/api/overlapping", params=sides | {"row": row, "column": column}).json()["clips"]
    assert [clip["id"] for clip in clips] == [name for name in pairs if pairs[name] == (row, column)]


def test_the_matrix_and_the_senses_lead_to_their_own_clips(bench, zuna, successes):
    matrix = inspecting.confusion(zuna)
    totals = dict(zip(matrix["rows"], map(sum, matrix["counts"]), strict=True))
    assert totals == Counter(f"{each.goal['schema']}ka" for each in successes)
    cell = inspecting.confused(bench, trained(bench, "zuna"), "slideka", "slideka")
    assert (
        cell["total"] == matrix["counts"][matrix["rows"].index("slideka")][matrix["columns"].index("slideka")]
    )
    typical = [clip for sense in inspecting.senses(bench, zuna, "verb", "slideka") for clip in sense["clips"]]
    assert typical and {clip["features"]["schema"] for clip in (*cell["clips"], *typical)} == {"slide"}


def test_verdicts_teach_the_lexicon_and_outlast_training(bench, zuna, monkeypatch):
    monkeypatch.setattr(Episode, "save_movie", lambda _, path, **__: path.touch() or path)
    first = obey(bench, "zuna", "slideka", "box", seed=1)
    judge(bench, "zuna", first.id, "wrong")
    second = obey(bench, "zuna", "SLIDEKA", "box", seed=1)
    assert second.episode["goal"]["schema"] == "slide" and second.episode["goal"] != first.episode["goal"]
    elsewhere = verbarm.Agent(lexicon=lexicon_path(bench, "zuna")).do("slideka", "box", seed=1)
    assert elsewhere.goal == second.episode["goal"]
    judge(bench, "zuna", second.id, "wrong", "tirak")
    with pytest.raises(verbarm.InputError, match="waiting for a verdict"):
        judge(bench, "zuna", second.id, "right")
    third = obey(bench, "zuna", "tirak", "box", seed=2)
    assert third.episode["features"]["dir"] == second.episode["features"]["dir"]
    judge(bench, "zuna", third.id, "right")
    for lexicon in (verbarm.Lexicon.load(lexicon_path(bench, "zuna")), train(bench, "zuna").lexicon):
        assert lexicon.labels["tirak",] == 2
        assert len(lexicon.metadata["wrong"]) == 2
    for attempt in (first, second, third):
        retract(bench, "zuna", attempt.id)
    lexicon = trained(bench, "zuna").lexicon
    assert (lexicon.describe(), lexicon.metadata["wrong"]) == (zuna.lexicon.describe(), [])
