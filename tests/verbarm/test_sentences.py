"""Obeying sentences, learning verbs by instruction, and describing episodes."""

import json
import random
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import verbarm
from verbarm.scenes import load_scene
from verbarm.sentences import grammars
from verbarm.sentences.listening import Listener

RED, BLUE, PINK, DRAWER, BUTTON = range(5)
SCENE = """
objects = [
    { name = "tea caddy", kind = "cube", colour = "yellow", size = 0.06, position = [0.5, 0.05] },
    { name = "die", kind = "cube", colour = "red", size = 0.045, on = "tea caddy" },
    { name = "lump", kind = "cube", colour = "red", size = 0.055, position = [0.5, -0.25] },
]
"""


def obeyed(agent, *sentences, scene="blocks"):
    with agent.open(scene) as world:
        episodes = [episode for each in sentences for episode in world.obey(each)]
    assert [each.failure for each in episodes] == [None] * len(episodes)
    return episodes


def shift(episodes, number):
    return (
        episodes[-1].recording.object_poses[-1, number, :3]
        - episodes[0].recording.object_poses[0, number, :3]
    )


def run(folder, *arguments):
    command = [sys.executable, "-m", "verbarm", "do", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("use", grammars.OPTIONS)
def test_the_shipped_grammars_are_fresh(use):
    """If not, run `python -m verbarm.sentences.grammars`."""
    assert grammars.shipped("english", use).metadata["inputs"] == grammars.inputs_hash("english", use)


@pytest.mark.parametrize(
    ("sentences", "upper", "lower"),
    [
        (["Put RED on blue!"], RED, BLUE),
        (["put blue on red"], BLUE, RED),
        (["take the pink block, then set it down onto the red block"], PINK, RED),
        (["pick up the pink block", "put it on the blue block"], PINK, BLUE),
    ],
)
def test_word_order_says_what_goes_on_what(agent, sentences, upper, lower):
    poses = obeyed(agent, *sentences)[-1].recording.object_poses[-1]
    assert poses[upper, :3] - poses[lower, :3] == pytest.approx([0, 0, 0.05], abs=0.02)


@pytest.mark.parametrize("use", grammars.OPTIONS)
def test_the_shipped_grammars_parse_what_they_were_learned_from(use):
    grammar = grammars.shipped("english", use)
    assert [words for words, _ in grammars.corpus("english", use)[::12] if not grammar.parse(words)] == []


@pytest.fixture(scope="module")
def plan(agent):
    """A sentence's actions in the scene `blocks`, which are not carried out."""
    listener = Listener(agent.understanding, agent.conditions.schemas, None)
    solids = load_scene("blocks", np.random.default_rng(0)).objects
    names = [solid.name for solid in solids]

    def planned(sentence):
        reading, actions = listener.planner.plan(listener.read(sentence, names), solids, None)
        things = [(each.target, each.destination, each.landmark) for each in actions]
        steps = [
            " ".join([each.clause.command, *(names[at].split()[0] for at in roles if at is not None)])
            for each, roles in zip(actions, things, strict=True)
        ]
        return ", ".join(steps) + "".join(f" [{words}]" for words in reading.passed_over)

    return planned


@pytest.mark.parametrize(
    ("sentence", "steps"),
    [
        ("Could you pick up the pink block for me?", "pick up pink [for me]"),
        ("put red block on top of blue block", "put down red blue"),
        ("push the block on the left to the right", "push right red"),
        ("move the red block closer to the blue block", "slide red blue"),
        ("lift the block farthest from the drawer", "lift pink"),
        ("lift the block closest to me", "lift red"),
        ("touch all the blocks", "touch red, touch blue, touch pink"),
        ("touch everything", "touch red, touch blue, touch pink"),
        ("touch the pink block, then the red block", "touch pink, touch red"),
        ("push the red and blue blocks left", "push left red, push left blue"),
        ("put the red and pink blocks in the drawer", "put down red drawer, put down pink drawer"),
        ("push the red block left and the blue block right", "push left red, push right blue"),
        ("gently push the red block left, then right", "push left gently red, push right gently red"),
        ("lift and drop the red block", "lift red, drop red"),
        ("before you lift the red block, open the drawer", "pull drawer, lift red"),
        ("after you open the drawer, lift the red block", "pull drawer, lift red"),
        ("open the drawer before you lift the red block", "pull drawer, lift red"),
        ("lift the red block, but first open the drawer", "pull drawer, lift red"),
        ("open the drawer first, then lift the red block", "pull drawer, lift red"),
        ("lift the red block after you touch it", "touch red, lift red"),
        ("keep tapping the red block", "tap repeatedly red"),
        ("rotate the red block by 90 degrees", "turn red [90 degrees]"),
        ("open the drawer a little", "pull drawer [a little]"),
        ("flip the red block", "turn red"),
        ("move the red block into the drawer", "put down red drawer"),
        ("let go", "drop"),
    ],
)
def test_a_sentence_is_read_as_it_is_meant(plan, sentence, steps):
    assert plan(sentence) == steps


def test_any_string_of_words_is_planned_or_refused_in_one_line(plan):
    rng, sentences = random.Random(0), [words for words, _ in grammars.corpus("english", "commands")]
    for _ in range(120):
        first, second = rng.sample(sentences, 2)
        try:
            plan(" ".join([*first[: rng.randrange(8)], *rng.choice([[], ["ünk"], ["7"]]), *second[-5:]]))
        except verbarm.InputError as error:
            assert "\n" not in str(error)


def test_a_list_of_objects_is_carried_out_one_by_one(agent):
    episodes = obeyed(agent, "slide the pink block and the red block to the right")
    assert max(shift(episodes, PINK)[1], shift(episodes, RED)[1]) < -0.04


def test_each_direction_goes_with_its_own_clause(agent):
    episodes = obeyed(agent, "slide the pink block right, then slowly slide the blue one to the left")
    assert shift(episodes, PINK)[1] < -0.04 < 0.04 < shift(episodes, BLUE)[1]
    assert episodes[1].goal["accel"] == "low"


def test_after_reverses_the_order(agent):
    episodes = obeyed(agent, "touch the red block after you touch the pink block")
    assert [each.target for each in episodes] == ["pink block", "red block"]


def test_taking_hold_is_part_of_the_turn_that_follows(agent):
    (episode,) = obeyed(agent, "grab the red cube and spin it anticlockwise")
    start, end = map(Rotation.from_quat, episode.recording.object_orientation[[0, -1]])
    assert np.degrees((end * start.inv()).as_rotvec()) == pytest.approx([0, 0, 75], abs=20)


def test_the_drawer_shuts_and_opens(agent):
    shut, opened = (
        each.recording.object_joints[-1, DRAWER] for each in obeyed(agent, "shut the drawer and open it")
    )
    assert shut < 0.01 < 0.04 < opened


def test_on_is_not_in(agent):
    assert "not in it" in agent.do("put the red block in the blue block").failure


def test_a_light_ends_as_it_is_wanted(agent):
    episodes = obeyed(agent, "switch the lamp on", "switch the lamp on", "turn it off")
    assert [each.recording.lights[-1, BUTTON] for each in episodes] == [True, True, False]
    assert len(episodes[1].recording) == 1


@pytest.mark.parametrize(
    ("description", "name"),
    [
        ("the yellow one", "tea caddy"),
        ("the tea caddy", "tea caddy"),
        ("the big red block", "lump"),
        ("the smallest cube", "die"),
        ("the red block on the yellow block", "die"),
        ("the red block on the table", "lump"),
        ("the block under the die", "tea caddy"),
        ("the block to the right of the tea caddy", "lump"),
        ("the rightmost block", "lump"),
    ],
)
def test_objects_go_by_name_colour_size_and_relation(agent, tmp_path, description, name):
    (tmp_path / "scene.toml").write_text(SCENE)
    with agent.open(tmp_path / "scene.toml") as world:
        assert world.do(f"touch {description}").target == name


def test_a_bare_table_gets_the_object_described(agent):
    episode = agent.do("pick up the green ball")
    assert (episode.target, episode.failure) == ("green ball", None)
    assert agent.do("put the red block on the blue block").succeeded


def test_unknown_words_that_were_passed_over_are_named(agent):
    assert obeyed(agent, "lift the wooden red block")[0].passed_over == ("wooden",)


def test_a_taught_verb_can_be_used_in_a_sentence(agent):
    goal = {"schema": "lift", "accel": "med", "aspect": "iterated"}
    pupil = agent.teach("hitch", [agent.perform(goal, "cube", seed=seed) for seed in range(3)])
    assert obeyed(pupil, "please hitch the pink block")[0].features["aspect"] == "iterated"


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("lift the block", "any of: red block, blue block, pink block"),
        ("put the block on the blue block", "any of: red block, pink block"),
        ("lift it", "any of"),
        ("Don't lift the red block", "negates"),
        ("lift the red block, then do not drop it", "negates"),
        ("lift the red block unless you can push it", "condition"),
        ("lift the green block", "Nothing here fits"),
        ("lift the red block and put it on the giraffe", "giraffe"),
        ("smash the red block", 'Unknown word "smash"'),
        ("push the red block lefft", 'Did you mean "left"'),
        ("the red block", "no verb"),
        ("red the lift block", "Cannot make sense"),
        ("put the red block on the red block", "itself"),
        ("put the red block next to the blue block", "only on or in"),
        ("push the red block next to the blue one", "slides a thing in a direction"),
        ("move the red block next to the blue one", "next to the blue one"),
        ("push the red block off the table", "off the table"),
        ("lift the block that isn't red", "negates"),
        ("lift the non-red block", "negates"),
        ("almost touch the red block", '"almost"'),
        ("pretend to lift the red block", '"pretend"'),
        ("did you lift the red block?", '"did"'),
        ("lift the red block and smash it", '"smash"'),
        ("rotate the red block 180 degrees", "amount"),
        ("tap the red block three times", "amount"),
        ("lift the cyan block", "any of.*cyan"),
        ("lift the wooden blocks", "wooden"),
        ("lift both blocks", "fits 3"),
        ("stack the blocks", "Say where"),
        ("lift the red and blue blocks, then drop it", "Say which"),
        ("touch red after you touch blue, then touch pink", "which step comes first"),
        ("to open the drawer, pull the handle", "Cannot make sense"),
        ("lift the table", "table itself"),
        ("?!", "no words"),
        ("lift it and " * 14, "at most 40 words"),
        pytest.param("lift " * 10**6, "at most 400 characters", id="huge"),
        ("to open, grab then pull", "obey"),
    ],
)
def test_what_is_not_understood_moves_nothing(agent, sentence, message):
    with agent.open("blocks") as world, pytest.raises(verbarm.InputError, match=message):
        world.do(sentence)
    assert not world.episodes


def test_a_bare_verb_loads_no_grammar():
    code = (
        "import sys, verbarm; verbarm.Agent().do('push'); print([m for m in sys.modules if 'grammar' in m])"
    )
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
        == "[]\n"
    )


def test_an_instruction_composes_a_net_of_calls(agent):
    (episode,) = obeyed(agent, "To open, grab then pull.", "open the drawer")
    calls = {each.does.schema for each in episode.net.transitions if isinstance(each.does, verbarm.Call)}
    assert calls >= {"get", "slide"}
    assert (episode.goal, episode.label) == ({"schema": "open"}, "open")
    assert np.ptp(episode.recording.object_joints[:, DRAWER]) > 0.03


def test_definitions_are_saved_and_build_on_each_other(agent, tmp_path):
    agent.instruct("to bob, lift it then put it down").definitions.save(tmp_path / "mine.json")
    pupil = verbarm.Agent(definitions=tmp_path / "mine.json").instruct("to rebob, bob then bob")
    (episode,) = obeyed(pupil, "rebob the red block")
    aloft = episode.recording.object_position[:, 2] > 0.055
    assert np.count_nonzero(np.diff(aloft)) == 4
    assert agent.definitions is None


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("to bob, rebob", "by itself"),
        ("to push, pull", "lexicon already"),
        ("to double tap, tap then tap", "one word"),
        ("to red, push", "another use"),
        ("to tidy, put the red block in the drawer", "no object"),
        ("to fuss, smash then lift", "smash"),
        ("to fuss, rebob then rebob then rebob then rebob", "12 steps"),
        ("lift the red block", "defines no word"),
    ],
)
def test_a_bad_definition_is_refused(agent, definition, message):
    pupil = agent.instruct("to bob, lift then drop").instruct("to rebob, bob then bob")
    with pytest.raises(verbarm.InputError, match=message):
        pupil.instruct(definition)


@pytest.mark.parametrize(
    "text",
    ["", "[]", '{"format": "verbarm-definitions", "version": 1, "words": [{"word": "a", "steps": [1]}]}'],
)
def test_a_damaged_file_of_definitions_is_refused_by_name(tmp_path, text):
    (tmp_path / "mine.json").write_text(text)
    with pytest.raises(verbarm.InputError, match=r"mine\.json"):
        verbarm.Agent(definitions=tmp_path / "mine.json")


def test_a_description_follows_the_action_through_time(agent):
    (episode,) = obeyed(agent, "slide the blue block to the left")
    recording = episode.recording
    gone = recording.object_position[:, 1] - recording.object_position[0, 1]
    said = [episode.describe(at) for at in (0, recording.time[np.argmax(gone > gone[-1] / 2)], None)]
    for sentence, form in zip(said, ("is about to ", "ing the", "has "), strict=True):
        assert form in sentence
        assert "the blue block to the left" in sentence
    with pytest.raises(verbarm.InputError, match="seconds"):
        episode.describe(-1)


def test_repetition_failure_and_destination_are_described(agent):
    assert agent.do("tap the blue box twice").describe() == "The arm keeps tapping the blue box."
    with agent.open("blocks") as world:
        assert world.do("lift", "button").describe() == "The arm tried to lift the button."
        world.do("open the drawer")
        assert world.do("put red in the drawer").describe() == "The arm has put the red block in the drawer."


def test_a_new_verb_is_inflected_like_those_that_end_like_it(agent):
    (episode,) = obeyed(agent, "to jab, touch", "jab the pink block")
    assert episode.describe() == "The arm has jabbed the pink block."


def test_the_command_line_takes_sentences_and_keeps_definitions(tmp_path):
    options = ("--scene", "blocks", "--definitions", "mine.json", "--describe", "--json")
    assert json.loads(run(tmp_path, "to bob, lift then put down", *options).stdout)["episodes"] == []
    done = run(tmp_path, "bob", "the", "wooden", "pink", "block", *options)
    result = json.loads(done.stdout)
    assert (done.returncode, result["target"], result["passed_over"]) == (0, "pink block", ["wooden"])
    assert result["description"] == "The arm has bobbed the pink block."
    refused = run(tmp_path, "lift the red block", "never drop it", "--scene", "blocks")
    assert (refused.returncode, refused.stdout, refused.stderr.count("\n")) == (2, "", 1)
