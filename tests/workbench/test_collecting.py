"""The gallery, runs, free labelling, agreement and tables."""

import json
import time
from collections import Counter
from itertools import product

import numpy as np
import pytest

import verbarm
from verbarm.learning import recognition
from verbarm.workbench import gallery
from verbarm.workbench.agreement import agreement, alpha
from verbarm.workbench.choosing import STRATEGIES, next_clips
from verbarm.workbench.runs import Runs, Settings


def say(client, link, turn, *words):
    client.post(f"{link}/answer", json={"turn": turn, "words": words}).raise_for_status()


def test_the_gallery_filters_a_growing_set_as_a_plain_loop_does(bench, small_set, monkeypatch):
    assert gallery.page(bench, {})["total"] == 40
    index = bench.folder / "scenarios.jsonl"
    lines = [json.loads(line) for line in index.read_text().splitlines()]
    with index.open("a") as file:
        for number in range(40, 2000):
            failure = {"failure": "slipped"} if number % 7 == 0 else {}
            print(json.dumps(lines[number % 40] | {"id": f"sc{number:06}"} | failure), file=file)
    scenarios = list(verbarm.ScenarioSet(bench.folder))
    bench.labels.add("zuna", "ana", "person", {each.id: "tu" for each in scenarios[::3]})
    assert gallery.page(bench, {}, "zuna", "tu")["total"] == 667
    bench.labels.add("zuna", "ana", "person", {"sc000000": "ka", "sc000001": "tu"})
    said = bench.labels.of("zuna")
    monkeypatch.setattr(verbarm.ScenarioSet, "_parsed", None)  # No page may read the set again.
    for where, label, wanted in (
        ({}, None, lambda s: True),
        ({"failure": "(any)"}, None, lambda s: not s.succeeded),
        (
            {"schema": "slide", "failure": "(none)"},
            None,
            lambda s: s.goal["schema"] == "slide" and s.succeeded,
        ),
        ({"object": "box"}, "tu", lambda s: s.object == "box" and said.get(s.id) == ["tu"]),
        ({}, "(none)", lambda s: s.id not in said),
        ({"dir": "sideways"}, None, lambda s: False),
    ):
        expected, page = [s.id for s in scenarios if wanted(s)], gallery.page(bench, where, "zuna", label, 24)
        assert (page["total"], [clip["id"] for clip in page["clips"]]) == (len(expected), expected[24:48])


def test_a_cancelled_run_leaves_a_whole_set_with_its_own_settings(bench):
    runs = Runs(bench)
    runs.generate(20, Settings(seed=99))
    with pytest.raises(verbarm.InputError, match="under way"):
        runs.generate(1, Settings())
    while len(bench.catalogue) == 40 and runs.status["state"] == "running":
        time.sleep(0.01)
    runs.cancel()
    found = verbarm.info(bench.folder)
    assert runs.status["state"] == "cancelled"
    assert 40 < found.scenarios < 60 and not found.damaged and found.manifest["seed"] == 7


def test_a_speaker_is_told_only_their_own_words_and_can_skip_and_undo(client, enrol, bench):
    ana, bo = enrol("Ana"), enrol("bo")
    first = client.get(f"{ana}/state").json()["turn"]
    assert client.get(f"{bo}/state").json()["turn"] == first
    say(client, bo, first, "secret")
    say(client, ana, first, "தள்ளு")
    say(client, ana, first, "தள்ளு")  # Sent again.
    say(client, ana, second := client.get(f"{ana}/state").json()["turn"])
    reply = client.get(f"{ana}/state")
    assert (reply.json()["words"], reply.json()["done"], reply.json()["last"]) == ([["தள்ளு"]], 2, second)
    assert not any(text in reply.text for text in ("secret", "schema", "push", "sc0"))
    assert client.post(f"{ana}/undo", json={"turn": second}).json() == {"words": []}
    assert client.post(f"{ana}/undo", json={"turn": first}).json() == {"words": ["தள்ளு"]}
    assert client.get(f"{ana}/state").json()["turn"] == first
    assert [each.speaker for each in bench.labels.responses(language="zuna")] == ["bo"]
    assert enrol("ANA ") == enrol("Ana.") == ana
    assert client.post("/api/speakers", json={"language": "zuna", "name": "Informant"}).status_code == 400


def test_the_clip_after_this_one_is_always_known_in_time(client, enrol, small_set):
    link, shown, promised = enrol("ana"), [], []
    while (clip := client.get(f"{link}/state").json()["clip"]) is not None and len(shown) < 17:
        shown.append(clip)
        promised.append(client.get(f"{link}/after").json()["clip"])
        say(client, link, clip, small_set[clip].goal["schema"])
    assert promised[:-1] == shown[1:] and len(set(shown)) == 17


def test_doubt_teaches_rare_words_with_fewer_labels_than_chance():
    words = {(f"s{s}", f"d{d}"): f"w{s}{d if s < 2 else ''}" for s, d in product(range(6), range(4))}
    every = [({"kind": s, "way": d}, word) for (s, d), word in words.items()]

    def recognised(lexicon):
        return recognition(lexicon, [(lexicon.familiar(fstruct), word) for fstruct, word in every]).label

    def needed(strategy, seed):
        rng, weights = np.random.default_rng(seed), np.array([1] * 8 + [10] * 16)
        clips = [every[n] for n in rng.choice(24, 2000, p=weights / weights.sum())]
        clips = [(fstruct | {"tint": str(rng.integers(4))}, word) for fstruct, word in clips]
        unseen, heard = list(range(2000)), []
        while not heard or recognised(verbarm.learn(heard)) < 0.9:
            for number in next_clips(unseen, lambda n: clips[n][0], heard, strategy):
                unseen.remove(number)
                heard.append(clips[number])
        return len(heard)

    by_default, at_random = (sum(needed(strategy, seed) for seed in range(3)) for strategy in STRATEGIES)
    assert by_default < 0.75 * at_random


def test_alpha_is_what_counting_every_pair_gives():
    rng = np.random.default_rng(0)
    units = [
        [str(rng.choice([n % 4, rng.integers(4)])) for _ in range(rng.integers(1, 5))] for n in range(30)
    ]
    paired = [unit for unit in units if len(unit) > 1]
    values = [value for unit in paired for value in unit]
    observed = sum(sum(a != b for a in unit for b in unit) / (len(unit) - 1) for unit in paired) / len(values)
    expected = sum(a != b for a in values for b in values) / (len(values) * (len(values) - 1))
    assert alpha(map(Counter, units)) == pytest.approx(1 - observed / expected)
    assert alpha([Counter("aa"), Counter("b")]) is None


def test_agreement_is_among_people_and_ignores_letter_case(bench):
    bench.labels.add("english", "ana", "person", {"sc000000": "Jab", "sc000001": "tug", "sc000002": "tug"})
    bench.labels.add("english", "bo", "person", {"sc000000": "jab", "sc000001": "jab"})
    found = agreement(bench, "english")
    assert found["pairs"] == [{"speakers": ["ana", "bo"], "clips": 2, "same": 0.5}]
    assert found["disputed"] == [1]
