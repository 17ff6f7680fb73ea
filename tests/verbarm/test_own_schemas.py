"""Users' own schemas, through the public names alone."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import verbarm
from verbarm import Call, Feature, NetBuilder, Phases, Schema, parts
from verbarm.parts import Condition, MoveArm, MoveArmTo, Parameter, Release, Wait
from verbarm_xschemas import Request

SHAKE = Path(__file__).parents[2] / "examples" / "shake.py"
HEIGHT = Feature(
    "height", lambda recording: np.ptp(recording.object_position[:, 2]), {"low": 0.04, "high": 0.14}
)


def one_step(to="done", name="mine", **step):
    net = NetBuilder(name)
    net.transition("go", "start", to=to, **step)
    return net.build()


@pytest.fixture(scope="module")
def shakes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shakes")
    return verbarm.generate(4, folder, where="schema=shake", schemas=SHAKE, video=False, jobs=2)


def test_a_net_alone_is_a_schema(tmp_path):
    mine = Schema(one_step(does=Call("lift")))
    (scenario,) = verbarm.generate(1, tmp_path, where="schema=mine", schemas=[mine], video=False)
    assert (scenario.succeeded, scenario.features["schema"]) == (True, "mine")
    assert np.ptp(scenario.recording.object_position[:, 2]) > 0.03


def test_a_schema_is_built_from_the_shipped_parts():
    net = parts.persistent("squeeze")
    parts.free_the_hand(net)
    parts.take_hold(net)
    parts.reach_and_preshape(net, parts.GRIPS)
    net.transition("squeeze", "in hand", to="squeezed", does=parts.TightenGrip())
    parts.let_go(net, "squeezed")
    parts.try_again(net, "missed")
    parts.repeat_or_finish(net)
    episode = verbarm.Agent(schemas=[Schema(net.build())]).perform({"schema": "squeeze"}, "cube")
    assert (episode.failure, episode.features["posture"], episode.label) == (None, "grasp", None)
    assert episode.recording.contact_force.max() > 1


def test_workers_get_the_schema_and_nobody_else_does(shakes, tmp_path):
    alone = verbarm.generate(4, tmp_path, where="schema=shake", schemas=SHAKE, video=False, jobs=1)
    assert list(alone) == list(shakes)
    assert "shake" not in verbarm.SCHEMAS
    with pytest.raises(verbarm.InputError, match="shake"):
        verbarm.Agent().perform({"schema": "shake"})


def test_a_verb_is_learned_for_it_beside_the_others(shakes, small_set):
    verbarm.label(shakes, word="rattle", where="schema=shake")
    lexicon = verbarm.learn([*small_set.examples(), *shakes.examples()])
    agent = verbarm.Agent(lexicon=lexicon, schemas=[SHAKE])
    episode = agent.do("rattle", "cube", seed=5)
    assert (episode.failure, episode.label) == (None, "rattle")
    sideways = episode.recording.object_position[:, 1]
    assert np.count_nonzero(np.diff(sideways > sideways[0] + 0.03)) == 6  # Three times out and back.
    assert agent.do("push", "box").goal["schema"] == "slide"


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("import numpy", "# A remark.\nimport numpy", True),
        ('"to do": 3', '"to do": 4', False),
        ('"high": 0.22', '"high": 0.25', False),
        ("3 * SWING", "4 * SWING", False),
        ("mass=0.1", "mass=0.2", False),
    ],
)
def test_a_set_is_continued_only_with_the_same_schema(shakes, tmp_path, old, new, same):
    assert old in SHAKE.read_text()
    (tmp_path / "edited.py").write_text(SHAKE.read_text().replace(old, new))
    folder = shutil.copytree(shakes.folder, tmp_path / "set")
    options = {"where": "schema=shake", "schemas": tmp_path / "edited.py", "video": False}
    if same:
        assert len(verbarm.generate(5, folder, **options)) == 5
    else:
        with pytest.raises(verbarm.InputError, match="set with schemas"):
            verbarm.generate(5, folder, **options)


def raising(feature=HEIGHT):
    """Picks a cube up, and then raises it to the height that the goal asks for."""
    net = NetBuilder("raise")
    net.transition("pick up", "start", to="held", does=Call("lift", {"accel": "zero", "dur": "short"}))
    net.transition("up", "held", to="done", does=MoveArm(travel=Parameter("travel"), duration=0.6))
    return Schema(
        net.build(),
        parameters=lambda goal, solid, rng: {"travel": (0, 0, 0.08 * (goal.get("height") == "high"))},
        sample=lambda rng: ({"height": rng.choice(["low", "high"])}, verbarm.SceneObject("cube")),
        features=[feature],
    )


def test_a_feature_is_stored_learned_and_obeyed(tmp_path):
    schemas = [raising()]
    scenarios = verbarm.generate(8, tmp_path, where="schema=raise", schemas=schemas, video=False, jobs=1)
    for each in scenarios:
        heights = each.recording.object_position[:, 2]
        assert each.measurements["height"] == pytest.approx(heights.max() - heights.min())
        assert each.features["height"] == each.goal["height"]
    verbarm.label(scenarios, word="hoist", where="height=high")
    verbarm.label(scenarios, word="hitch", where="height=low")
    agent = verbarm.Agent(lexicon=verbarm.learn(scenarios.examples()), schemas=schemas)
    high, low = (agent.do(word, "cube", seed=1) for word in ("hoist", "hitch"))
    assert (high.label, low.label) == ("hoist", "hitch")
    assert high.recording.object_position[-1, 2] > low.recording.object_position[-1, 2] + 0.06


def test_a_feature_says_what_happened_and_not_what_was_asked():
    agent = verbarm.Agent(schemas=[replace(raising(), parameters=lambda *_: {"travel": (0, 0, 0)})])
    assert agent.perform({"schema": "raise", "height": "high"}, "cube").features["height"] == "low"
    assert "height" not in agent.perform({"schema": "lift"}, "cube").features


@pytest.mark.parametrize("quantity", [np.nan, np.zeros(3), "high"])
def test_a_measure_must_give_a_number(quantity):
    agent = verbarm.Agent(schemas=[raising(replace(HEIGHT, measure=lambda _: quantity))])
    with pytest.raises(verbarm.InputError, match="measure of height must give one number"):
        agent.perform({"schema": "raise"}, "cube")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"name": "force"}, "already uses"),
        ({"name": "How high"}, "one word in lower case"),
        ({"measure": 0.1}, "function of a recording"),
        ({"levels": ["low", "high"]}, "each with a different number"),
        ({"levels": {"low": 1, "high": 1}}, "each with a different number"),
        ({"levels": {"Low": 1, "high": 2}}, "one word in lower case"),
    ],
)
def test_a_malformed_feature_is_refused(fields, message):
    with pytest.raises(verbarm.InputError, match=message):
        replace(HEIGHT, **fields)


def test_a_file_may_leave_its_schemas_in_a_list(tmp_path):
    text = "from dataclasses import replace\nimport verbarm\n"
    (tmp_path / "all.py").write_text(text + "ALL = [replace(s, weight=1) for s in verbarm.SCHEMAS.values()]")
    assert [each.name for each in verbarm.load_schemas(tmp_path / "all.py")] == list(verbarm.SCHEMAS)


def test_every_shipped_schema_passes_the_checks():
    verbarm.Agent(schemas=verbarm.SCHEMAS.values())


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"does": Request("move arms")}, 'synergy "move arms". Did you mean "move arm"'),
        ({"does": Release}, r"as in Release\(\)"),
        ({"does": Wait(duraton=1)}, 'Did you mean "duration"'),
        ({"does": Wait()}, "needs the argument `duration`"),
        ({"does": Wait(duration=-1)}, "zero or more"),
        ({"does": Wait(duration=Parameter("pause"))}, 'parameter "pause"'),
        ({"does": MoveArm(duration=1, travel=(0, 1))}, "three numbers"),
        ({"does": MoveArmTo(dest="objet")}, 'Did you mean "object"'),
        ({"does": MoveArmTo(dest="clear", duration=1)}, 'MOVE ARM TO CLEAR "duration"'),
        ({"does": MoveArmTo()}, "needs the argument `dest`"),
        ({"when": Condition("griping")}, 'percept "griping". Did you mean "gripping"'),
        ({"when": "gripping"}, "takes percepts"),
        ({"does": Release(), "until": "stop"}, 'place "stop"'),
        ({"does": Call("lfit")}, 'subschema "lfit". Did you mean "lift"'),
        ({"does": Call("lift", {"accel": "hi"})}, 'Did you mean "high"'),
        ({"does": Call("lift", roles={"object": "top"})}, "topmost"),
        ({"to": "finished"}, 'No transition leads to the place "done"'),
        ({"when": [parts.SMALL, ~parts.SMALL]}, "never fire: go"),
    ],
)
def test_a_malformed_net_is_refused_before_anything_is_written(tmp_path, step, message):
    with pytest.raises(verbarm.InputError, match=f"In the schema mine.*{message}"):
        verbarm.generate(1, tmp_path / "set", schemas=[Schema(one_step(**step))])
    assert not (tmp_path / "set").exists()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"net": NetBuilder("mine")}, "build"),
        ({"net": one_step(name="My Own")}, "lower case"),
        ({"weight": 0}, "positive"),
        ({"phases": Phases(("og",), ())}, 'transition "og"'),
        ({"phases": Phases("go", ())}, "tuple"),
        ({"phases": Phases(("go/mvoe",), ())}, 'subschema "mvoe". Did you mean "move"'),
        ({"features": HEIGHT}, "a list of verbarm.Feature"),
        ({"features": [HEIGHT, replace(HEIGHT, measure=len)]}, 'different features are called "height"'),
        ({"sample": lambda rng: ({}, verbarm.SceneObject("cub"))}, '`sample`.*"cube"'),
        ({"parameters": lambda goal, solid, rng: goal["dir"]}, "`parameters`: KeyError: 'dir'"),
    ],
)
def test_a_malformed_bundle_is_refused(fields, message):
    with pytest.raises(verbarm.InputError, match=message):
        verbarm.Agent(schemas=[replace(Schema(one_step()), **fields)])


def test_two_schemas_cannot_share_a_name():
    with pytest.raises(verbarm.InputError, match='called "mine"'):
        verbarm.Agent(schemas=[Schema(one_step()), Schema(one_step())])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("import verbarm\nnet = (", "line 2: SyntaxError"),
        ("x = 1\n\nfrom verbarm.parts import Jump", "line 3: ImportError.*Jump"),
        ("import verbarm\nlift = verbarm.SCHEMAS['lift']\nprint('hello')", "defines no schema"),
        ("raise SystemExit(0)", "SystemExit"),
    ],
)
def test_a_malformed_file_is_refused_with_its_line(tmp_path, text, message, capsys):
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(verbarm.InputError, match=rf"mine\.py.*{message}"):
        verbarm.load_schemas(tmp_path / "mine.py")
    assert capsys.readouterr().out == ""


def test_a_net_that_cannot_succeed_can_still_be_analysed():
    found = verbarm.analyze("mine", [Schema(one_step(to="nowhere"))])
    assert (found.can_succeed, found.deadlock_witness) == (False, ("go",))


def test_a_file_of_one_schema_stands_for_its_net():
    assert verbarm.nets.show(SHAKE) == verbarm.nets.show("shake", schemas=[SHAKE])
