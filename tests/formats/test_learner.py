"""Version 1 of the lexicon file, by each method, and a VerbLearn directory. Never write the samples again."""

import json
from pathlib import Path

import pytest

from verbarm import verblearn
from verbarm.verblearn import Dataset, Ungrounded
from verbarm_lexicon import Lexicon, Parameters

SAMPLES = Path(__file__).with_name("samples")
ACTIONS = [
    ({"size": "large", "schema": "slide", "dir": "away"}, "push"),
    ({"size": "large", "schema": "slide", "dir": "left"}, "push left"),
    ({"size": "small", "schema": "lift", "dir": "up"}, "pick up"),
] * 6
LATER = [({"size": "small", "schema": "depress"}, "жать")] * 3
MASSES = {"large": 2.5, "small": 0.25}


def examples(method):
    """What each sample was learned from. Only the default method takes numbers."""
    weighed = [(fstruct | {"mass": MASSES[fstruct["size"]]}, label) for fstruct, label in ACTIONS + LATER]
    return weighed if method == "default" else ACTIONS + LATER


@pytest.mark.parametrize("method", ["default", "thesis"])
def test_a_lexicon_holds_what_it_was_taught(method):
    lexicon = Lexicon.load(SAMPLES / f"lexicon-{method}.json")
    assert list(lexicon.examples) == examples(method)
    assert [len(lesson) for lesson in lexicon.examples.lessons] == [18, 3]
    assert lexicon.metadata == {"language": "mixed"}
    settings = lexicon.settings
    assert (settings.method, settings.phrases, settings.aliases) == (method, ["pick up"], {"zhat": "жать"})
    assert (settings.world, settings.parameters.min_explain) == (
        ["size", "mass"],
        0.5 if method == "default" else 0.95,
    )
    assert lexicon.words == (("pick up", "push", "жать"), ("left",))
    assert [sense.count for sense in lexicon.slots[0].senses] == [6, 12, 3]
    assert lexicon.senses("push")[0].distributions["dir"].counts == {"away": 6, "left": 6, "up": 0}
    assert lexicon.label(examples(method)[1][0]) == "push left"
    assert lexicon.obey("push left") == {"schema": "slide", "dir": "left"}
    assert lexicon.obey("zhat") == {"schema": "depress"}
    assert lexicon.updated(LATER).labels["жать", ""] == 6


@pytest.mark.parametrize("method", ["default", "thesis"])
def test_every_stored_number_of_a_sense_is_loaded(method):
    path = SAMPLES / f"lexicon-{method}.json"
    stored, slots = json.loads(path.read_bytes()), Lexicon.load(path).slots
    assert [slot.virtuals for slot in slots] == [slot["virtuals"] for slot in stored["slots"]]
    for sense, record in zip((each for slot in slots for each in slot.senses), stored["senses"], strict=True):
        assert (sense.word, sense.name, sense.count) == (record["word"], record["name"], record["count"])
        assert json.loads(json.dumps(sense.contrast and vars(sense.contrast))) == record["contrast"]
        for name, numbers in record["distributions"].items():
            loaded = sense.distributions[name]
            if "p" in numbers:
                assert [[*loaded.counts.values()], [*loaded.probabilities.values()]] == [*numbers.values()]
            else:
                assert [loaded.count, loaded.mean, loaded.deviation] == [*numbers.values()]


def test_a_verblearn_directory_holds_what_was_written():
    home = SAMPLES / "verblearn"
    assert verblearn.read_specs(home / "scenario" / "specs") == {
        f"sc{n}": Ungrounded({"size": fstruct["size"]}, fstruct) for n, (fstruct, _) in enumerate(ACTIONS[:3])
    }
    labels = {"sc0": "push-", "sc1": "push-left", "sc2": "pick up-"}
    assert verblearn.read_labels(home / "label" / "english") == labels
    assert verblearn.read_dataset(home / "dataset" / "default") == Dataset([*labels], ["sc1"], ["sc2"])
    file = verblearn.read_parameters(home / "param" / "default")
    assert file.motor == {"schema": ["slide", "lift"], "dir": ["away", "left", "up"]}
    assert file.world == {"size": ["small", "large"]}
    assert file.parameters == Parameters(min_explain=0.95, virt={"schema": 0.05, "dir": 1, "size": 1})
