import itertools
import math

import pytest

from verbarm_lexicon import LexiconError, learn

BOX = {"size": "large", "depressible": False}
BEAD = {"size": "small", "depressible": False}
BUTTON = {"size": "small", "depressible": True}


@pytest.mark.parametrize("wrong", [0, 0.1])
def test_the_speaker_would_call_each_goal_by_its_command(language, wrong):
    lexicon = language.learn(language.examples(800, seed=0, wrong=wrong))
    for action, command in language.examples(100, seed=2):
        goal = lexicon.obey(command, {name: action[name] for name in language.world})
        assert language.say(goal) == command
        assert not set(goal) & set(language.world)


@pytest.mark.parametrize("wrong", [0, 0.1])
def test_the_sense_suits_the_object(language, wrong):
    lexicon = language.learn(language.examples(800, seed=0, wrong=wrong))
    pressed = lexicon.obey("push", BUTTON)
    assert (pressed["schema"], pressed["posture"]) == ("depress", "index")
    assert "dir" not in pressed
    assert lexicon.obey("push", BOX)["schema"] == "slide"


def test_a_verb_alone_is_the_plain_action_though_directions_are_commoner(lexicon):
    assert lexicon.obey("shove")["dir"] == lexicon.obey("push", BOX)["dir"] == "away"


def test_a_verb_only_heard_with_directions_works_alone(lexicon, language):
    assert language.say(lexicon.obey("slide")) in ("slide left", "slide right")


def test_a_modifier_overrides_a_verb_it_was_never_heard_with(lexicon):
    goal = lexicon.obey("pull left", BOX)
    assert (goal["schema"], goal["dir"]) == ("slide", "left")


def test_a_modifier_can_choose_a_number():
    speeds = {"push": 5.0, "push slowly": 2.0, "push fast": 8.0}
    lexicon = learn(
        [({"speed": v + step / 20}, label) for label, v in speeds.items() for step in range(-2, 3)]
    )
    assert float(lexicon.obey("push slowly")["speed"]) < 3
    assert float(lexicon.obey("push fast")["speed"]) > 7


def test_the_goal_is_unmistakable_rather_than_merely_commonest():
    examples = [({"force": "med"}, "shove")] * 30 + [({"force": "high"}, "shove")] * 20
    assert learn(examples).obey("shove") == {"force": "med"}
    assert learn(examples + [({"force": "med"}, "push")] * 40).obey("shove") == {"force": "high"}


def test_allow_gets_the_best_goal_it_accepts(lexicon, language):
    assert lexicon.obey("shove left", BOX)["posture"] == "palm"
    goal = lexicon.obey("shove left", BOX, allow=lambda goal: goal["posture"] != "palm")
    assert (goal["posture"], language.say(goal)) == ("grasp", "shove left")


def test_when_nothing_is_allowed_the_best_goal_stands_and_no_offer_mixed_senses(lexicon):
    offered = []
    assert lexicon.obey("push", BOX, allow=offered.append) == lexicon.obey("push", BOX)
    pairs = {(goal["schema"], goal["posture"]) for goal in offered}
    assert pairs == {("slide", "palm"), ("slide", "grasp"), ("depress", "index")}


def test_fit_picks_the_object_that_suits_the_command(lexicon):
    for command, suited in [("press", BUTTON), ("pick up", BEAD), ("lift", BOX)]:
        rivals = [world for world in (BOX, BEAD, BUTTON) if world != suited]
        assert all(lexicon.fit(command, suited) > lexicon.fit(command, rival) for rival in rivals)
    assert lexicon.fit("push left", BUTTON) < lexicon.fit("push", BUTTON) - 1


@pytest.mark.parametrize("command", ["push", "shove left"])
def test_fit_is_a_distribution_over_world_states(lexicon, command):
    worlds = itertools.product(["small", "large"], [True, False])
    total = sum(math.exp(lexicon.fit(command, {"size": s, "depressible": d})) for s, d in worlds)
    assert total == pytest.approx(1, abs=1e-4)


def test_a_motor_feature_is_not_a_world_state(lexicon):
    with pytest.raises(LexiconError, match='Unknown world-state feature "aspect"'):
        lexicon.obey("push", {"aspect": "once"})


def test_push_presses_a_button_even_if_most_speakers_call_that_press():
    sliding = {"depressible": False, "schema": "slide", "posture": "palm", "dir": "away"}
    pressing = {"depressible": True, "schema": "depress", "posture": "index"}
    examples = [(sliding, "push")] * 80 + [(pressing, "push")] * 15 + [(pressing, "press")] * 60
    assert learn(examples, world=["depressible"]).obey("push", {"depressible": True})["schema"] == "depress"


def test_a_command_says_what_its_modifiers_ask_for(lexicon):
    assert (lexicon.imposed("push left"), lexicon.imposed("push")) == ({"left": ("dir", "left")}, {})
