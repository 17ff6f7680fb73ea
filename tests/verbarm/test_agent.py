import doctest
import importlib

import pytest

import verbarm
from verbarm.informant import languages
from verbarm.learning import recognition
from verbarm.shipping import inputs_hash

VERBS = [
    *("push", "pull", "shove", "yank", "slide", "press", "lift", "heave", "pick up"),
    *("hold", "turn", "roll", "hit", "slap", "touch", "poke", "tap", "feel", "put down", "drop"),
]


@pytest.mark.parametrize(
    "command", [*VERBS, "shove left", "push right", "turn left", "roll toward", "yank up"]
)
def test_the_informant_accepts_what_the_agent_does(agent, command):
    episode = agent.do(command, seed=11)
    assert episode.succeeded
    assert command in verbarm.Informant().judge(episode.recording).accepted


def test_a_shove_is_also_a_push_but_a_gentle_push_is_no_shove(agent):
    shove, push = (
        verbarm.Informant().judge(agent.perform({"schema": "slide", "accel": accel}, "box", seed=0).recording)
        for accel in ("high", "low")
    )
    assert (shove.label, push.label) == ("shove", "push gently")
    assert "push" in shove.accepted
    assert not {"shove", "pull", "push left"} & push.accepted


def test_push_presses_a_button_and_slides_a_box(agent):
    assert [agent.do("push", kind).goal["schema"] for kind in ("button", "box")] == ["depress", "slide"]


def test_spellings_are_one_command(agent):
    assert (
        len({agent.do(text).recording.commands.tobytes() for text in ("pick up", "pickup", "Pick-Up")}) == 1
    )


def test_a_command_that_cannot_apply_fails_with_the_reason(agent):
    assert agent.do("pick up", "button").failure == "the button is fixed to the table"


def test_the_arm_obeys_whatever_lexicon_it_is_given():
    """No table maps a verb to a schema: taught the words the wrong way round, it obeys them that way."""
    examples = [({"schema": "lift"}, "push"), ({"schema": "slide"}, "lift")] * 3
    assert verbarm.Agent(lexicon=verbarm.learn(examples)).do("push", "cube").features["schema"] == "lift"


@pytest.mark.parametrize("language", languages())
def test_the_shipped_lexicon_is_current(language):
    stored = verbarm.Agent(language).lexicon.metadata["inputs"]
    assert stored == inputs_hash(language), "Run: python -m verbarm.shipping"


def test_the_shipped_lexicon_recognises_fresh_scenarios(agent, small_set):
    assert set(VERBS) <= set(agent.lexicon.words[0])
    assert recognition(agent.lexicon, small_set.examples()).label > 0.85


@pytest.mark.parametrize(
    "obj", ["cub", verbarm.SceneObject("cube", mass=-1), verbarm.SceneObject("cube", size=float("nan"))]
)
def test_a_bad_object_is_refused(agent, obj):
    with pytest.raises(verbarm.InputError, match="object"):
        agent.do("push", obj)


@pytest.mark.parametrize("module", ["verbarm.agent", "verbarm.learning", "verbarm_xschemas.net"])
def test_examples_in_docstrings(module):
    results = doctest.testmod(importlib.import_module(module))
    assert results.attempted and not results.failed
