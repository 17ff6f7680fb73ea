"""Connectionist x-schemas: their control on a scripted body, and PUSH and CLEAR on the simulated one."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from verbarm.connectionist import ConnectionistArm
from verbarm.errors import InputError
from verbarm.neural.schemas import library
from verbarm.neural.schemas.mind import Mind
from verbarm.neural.schemas.primitives import Means
from verbarm.neural.schemas.running import Run
from verbarm.neural.shruti.knowledge import Literal
from verbarm.neural.shruti.network import ALWAYS
from verbarm.scenes import load_scene
from verbarm_sim.scene import Disturbance

TOWER = Path(__file__).parents[2] / "examples" / "tower.toml"
IDLE = "*S:idle(;) { }"


class Dummy:
    """A body and eyes whose every synergy takes ten ticks, and is logged."""

    def __init__(self):
        self.log, self.subject = [], None

    def start(self, synergy, arguments):
        subject = self.subject
        self.log.append(("start", synergy, subject))
        try:
            yield from [None] * 10
        except GeneratorExit:
            self.log.append(("abort", synergy, subject))
            raise
        self.log.append(("end", synergy, subject))

    def perceive(self, percept):
        return percept in ("landed", "at goal")

    def facts(self):
        return [Literal("at", ("a", "here")), Literal("loose", ("a",)), Literal("bare", ("b",))]

    def attend(self, filler):
        self.subject = filler

    def mass(self):
        return 0.5


@pytest.fixture
def invoke(tmp_path):
    def invoke(text, schema="s", halt_at=None, **given):
        (tmp_path / "own.xs").write_text(text)
        found, dummy = library.load(tmp_path / "own.xs"), Dummy()
        means = Means(dummy, Mind(dummy, found.knowledge, found.deeds.items()))
        run = Run(found.circuits, means, schema, given)
        while not run.outcome:
            if len(run.activity.history) == halt_at:
                run.halt()
            run.advance()
        return run, dummy.log

    return invoke


def test_push_keeps_the_order_of_figure_6(invoke):
    run, log = invoke(IDLE, "push", x="a")
    times = {label: [run.pulses(n) for n in each] for label, each in run.circuits.clusters["push"].items()}
    assert run.outcome == "+" and {subject for *_, subject in log} == {"here"}
    assert times["push"][0] < times["lo"][0] < times["em"][0] < times["ready"][0] < times["sh"][0]
    assert times["sh"][0] == times["ro"][0]
    assert max(times["sh"][1], times["ro"][1]) < times["af"][0] < times["af"][1] < times["push"][1]


def test_the_papers_listing_runs_as_printed(invoke):
    listing = """*S:push(x;f) (y;m) <1> { /* x is a role */
        (lo: locateObject(x,y;) ), (em: estimateMass(y;m) ), (ready: (y;f,m)), (sh: preshapeHand(y;) ),
        (ro: reachObj(y;) ), (af: applyForce(y;f,m) ),
        ?:push ->| ?:lo, -:lo ->| -:push, +:lo ->| +:em, +:em ->| ?:ready, ?:ready ->| ?:sh, ?:ready ->| ?:ro,
        +:sh ->& ?:af, +:ro ->& ?:af, -:ro ->| -:push, -:af ->| -:push, +:af ->| +:push }"""
    assert invoke(listing, "push", x="a", f=0.9)[0].outcome == "+"
    assert invoke(listing, "push", x="b", f=0.9)[0].outcome == "-"


def test_the_switch_serves_one_caller_at_a_time_with_its_own_binding(invoke):
    text = """*S:s(x,z;) { (p: letGo(x;)), (q: letGo(z;)),
        ?:s ->| ?:p, ?:s ->| ?:q, +:p ->& +:s, +:q ->& +:s }"""
    run, log = invoke(text, x="a", z="b")
    assert run.outcome == "+"
    assert [subject for *_, subject in log] == ["a"] * 4 + ["b"] * 4


def test_an_ending_caller_halts_what_it_called(invoke):
    text = """*S:race(x;) { (p: letGo(x;)), (t: sense small(x)),
        ?:race ->| ?:p, ?:race ->| ?:t, -:t ->| +:race }
        *S:s(x;) { (r: race(x;)), (p: letGo(x;)), ?:s ->| ?:r, +:r ->| ?:p, +:p ->| +:s }"""
    run, log = invoke(text, x="a")
    assert run.outcome == "+"
    assert [event for event, *_ in log] == ["start", "abort", "start", "end", "start", "end"]


def test_a_halt_in_any_cycle_silences_the_network(invoke):
    for cycle in range(1, 110):
        run, log = invoke(IDLE, "push", halt_at=cycle, x="a")
        assert run.outcome == "halted"
        assert run.activity.history[-1].nodes.tolist() == [ALWAYS]
        assert 2 * sum(event == "start" for event, *_ in log) == len(log)


@pytest.mark.parametrize(("limit", "outcome"), [(0.4, "+"), (0.6, "-"), (0.0, "+")])
def test_parameters_travel_as_levels(invoke, limit, outcome):
    text = """*S:s(x;limit) (;m) { (e: estimateMass(x;m)), (c: m > limit),
        ?:s ->| ?:e, +:e ->| ?:c, +:c ->| +:s, -:c ->| -:s }"""
    assert invoke(text, x="a", limit=limit)[0].outcome == outcome


def test_dead_ends_and_endless_loops_reach_the_minus_node(invoke):
    assert invoke("*S:s(;) { }")[0].failure.startswith("stalled")
    for loop in ("(a: (;)), ?:s ->| ?:a, +:a ->| ?:s", "?:s ->| ?:s"):
        assert invoke(f"*S:s(;) {{ {loop} }}")[0].outcome == "-"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("*S:s(x;) {\n  ?:s -> +:s }", "line 2, column 7: Expected ->"),
        ("/* Nothing. */", r"Expected \*S:"),
        ("*S:s(x;) { ?:s ->| ?:lo }", 'Unknown cluster "lo"'),
        ("*S:s(x;) { (a: psh(x;)) }", 'Unknown x-schema "psh". Did you mean "push"'),
        ("*S:s(x;) { (a: push(x,x;)) }", '"push" takes'),
        ("*S:s(x;) { (a: push(y;)) }", "one of the roles"),
        ("*S:s(x;) { (a: ask bar(x)) }", 'Unknown relation "bar"'),
        ("*S:s(x;) { (a: ask top(x)) }", '"top" takes 2 arguments, not 1'),
        ("*S:s(x;) { (a: s(x;)) }", "cannot call itself"),
    ],
)
def test_bad_specifications_are_named(invoke, text, message):
    with pytest.raises(InputError, match=message):
        invoke(text)


def test_push_moves_the_block_and_is_remembered():
    with ConnectionistArm("blocks") as arm:
        outcome = arm.run("push", "red block", dir="left")
        shift = outcome.recording.object_position[-1] - outcome.recording.object_position[0]
        assert outcome.succeeded and shift[1] > 0.03 > abs(shift[0])
        assert arm.ask("Did you push the red block?").answer == "yes"
        assert arm.ask("did you push the blue block?").answer == "no"
        assert arm.ask("exists x push(x)").bindings == {"x": "red-block"}


def test_more_force_is_a_faster_push():
    speeds = []
    for force in (0.0, 1.0):
        with ConnectionistArm("blocks") as arm:
            path = arm.run("push", "red block", dir="left", force=force).recording.object_position
        speeds.append(np.diff(path[:, 1]).max())
    assert speeds[1] > 2 * speeds[0]


def test_failure_reaches_the_minus_node_and_is_not_remembered():
    scene = load_scene("blocks", np.random.default_rng(0))
    laden = replace(scene, disturbances=(Disturbance(0, load=500.0),))
    for each, name in ((scene, "button"), (laden, "red block")):
        with ConnectionistArm(each) as arm:
            outcome = arm.run("push", name, dir="left")
            assert (outcome.node, outcome.asserted) == ("-", [])


@pytest.mark.parametrize(("topples", "outcome", "memory"), [(False, "+", 1), (True, "-", 0)])
def test_a_push_after_which_the_object_topples_is_not_remembered(topples, outcome, memory):
    found, dummy = library.load(), Dummy()
    dummy.perceive = lambda percept: (
        not (topples and ("end", "release", "here") in dummy.log)
        if percept == "upright"
        else percept in ("landed", "at goal")
    )
    mind = Mind(dummy, found.knowledge, found.deeds.items())
    run = Run(found.circuits, Means(dummy, mind), "push", {"x": "a"})
    while not run.outcome:
        run.advance()
    assert (run.outcome, len(mind.memory)) == (outcome, memory)


def test_push_aims_again_at_an_object_that_moves():
    scene = load_scene("blocks", np.random.default_rng(0))
    with ConnectionistArm(replace(scene, disturbances=(Disturbance(0, 1.2, shift=(0, 0.03, 0)),))) as arm:
        outcome = arm.run("push", "red block", dir="left")
    assert (
        outcome.succeeded and len(outcome.run.pulses(outcome.run.circuits.clusters["push"]["lo"].start)) == 2
    )


def test_clear_resumes_with_a_block_in_the_hand():
    with ConnectionistArm(TOWER) as arm:
        assert arm.run("clear", "red block", interrupt=4.0).node == "halted"
        assert arm.ask("exists x holding(x)").bindings == {"x": "green-block"}
        outcome = arm.run("clear", "red block")
    assert outcome.asserted == ["put-away(green-block)", "put-away(blue-block)", "clear(red-block)"]
    assert outcome.succeeded and (outcome.recording.object_poses[-1, :, 2] < 0.035).all()


def test_bad_invocations_are_named():
    with ConnectionistArm() as arm:
        for arguments, options, message in (
            (("shove", "red block"), {}, "Unknown x-schema"),
            (("push", "mauve block"), {}, "Unknown object"),
            (("push",), {}, "takes 1 object, not 0"),
            (("push", "red block"), {"force": 9}, "from 0 to 1"),
            (("push", "red block"), {"dir": "up"}, "Unknown direction"),
            (("clear", "red block"), {"force": 1}, "no parameter"),
        ):
            with pytest.raises(InputError, match=message):
                arm.run(*arguments, **options)


def test_the_command_runs_asks_and_plots(tmp_path):
    options = ["--set", "dir=left", "--ask", "push(red-block)", "--plot", tmp_path / "timing.svg", "--json"]
    command = [sys.executable, "-m", "verbarm", "xschema", "push", "red block", *options]
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert result["succeeded"] and result["answers"]["push(red-block)"]["answer"] == "yes"
    assert (tmp_path / "timing.svg").stat().st_size
