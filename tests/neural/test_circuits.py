"""Nets as threshold units, checked against the Petri engine, first with a scripted body and then the arm."""

from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest

import verbarm
from verbarm.errors import InputError
from verbarm.neural.circuit import Unit
from verbarm.neural.compiling import MOST_ROOM, circuit_of, compile_net
from verbarm.neural.running import NeuralExecution
from verbarm.performing import Conditions, enact
from verbarm.schemas import SCHEMAS
from verbarm.sets.sampling import generator_for, problem
from verbarm_xschemas import (
    REPEAT,
    Call,
    Condition,
    Execution,
    Net,
    Request,
    SynergyFailure,
    Transition,
    failed,
)

TICK = 0.25  # s. Exact in binary, so both engines time out in the same tick.
NEURAL = Conditions(engine="neural")


class ScriptedBody:
    """A synergy lasts `ticks` ticks and may then fail. Percepts are a fixed random function of time."""

    def __init__(self, seed=0):
        self.seed, self.time, self.work = seed, 0.0, []

    def start(self, synergy, arguments):
        for tick in range(arguments.get("ticks", 1)):
            self.work.append((self.time, synergy, tick))
            yield
        if arguments.get("failure") is not None:
            raise SynergyFailure(arguments["failure"])

    def perceive(self, percept):
        return Random(f"{self.seed} {percept} {self.time}").choice([True, False, None])


def run(engine, net, parameters=None, seed=0, ticks=300, **options):
    body = ScriptedBody(seed)
    execution = engine(net, body, parameters or {}, **options)
    for tick in range(ticks):
        body.time = tick * TICK
        execution.advance(body.time)
        if execution.finished:
            break
    return execution, body


def random_net(rng, name, calls=()):
    places = ["start", "a", "b", "c"]
    arcs = [Condition("p"), ~Condition("p"), Condition("q"), Condition("s", setting=True), REPEAT, ~REPEAT]

    def some(choices, most):
        return Counter(rng.choices(choices, k=rng.randint(1, most)))

    transitions = []
    for number in range(rng.randint(3, 8)):
        arguments = {"ticks": rng.randint(1, 5), "failure": rng.choice([None] * 6 + ["slipped", ""])}
        does = rng.choice([Request(f"{name}{number}", arguments)] * 4 + [None, *map(Call, calls)])
        takes = some(places, 2)
        gives = some(places * 6 + ["done", failed("lost")], 2 if does else takes.total())
        when = tuple(rng.sample(arcs, rng.choice([0, 0, 1, 2])))
        until = tuple(rng.sample(arcs + places, rng.choice([0, 0, 1, 2])))
        otherwise = some(places, 2) if does and rng.random() < 0.8 else {}
        timeout = rng.choice([0.5, 5, 5])
        transitions.append(
            Transition(f"t{number}", takes, gives, when, does, until, timeout, "late", otherwise)
        )
    return Net(name, tuple(transitions), {"start": rng.randint(1, 3), "a": 1, "b": rng.randint(0, 2)})


def ending(execution):
    """The places of a stalled net may be listed in any order."""
    words = (execution.failure or "").replace(",", "").split()
    return execution.finished, execution.stopped, sorted(words)


def test_random_nets_run_as_the_petri_engine_runs_them():
    outcomes = Counter()
    for seed in range(120):
        rng = Random(seed)
        inner, net = random_net(rng, "inner"), random_net(rng, "outer", ["inner"])
        parameters = {"s": rng.random() < 0.5, "repeats": rng.randint(0, 3)}
        options = {
            "subschemas": lambda *_, called=(inner, parameters): nullcontext(called),
            "stop_before": rng.choice([(), (), (), ("t2", "t0/t1")]),
        }
        petri, expected = run(Execution, net, parameters, seed, 16, **options)
        neural, body = run(NeuralExecution, net, parameters, seed, 16, **options)
        assert ending(neural) == ending(petri), seed
        assert body.work == expected.work, seed
        if petri.finished and petri.failure != "endless loop":
            assert neural.trace == petri.trace, seed
            outcomes.update(firing.outcome for firing in petri.trace)
            outcomes["called"] += any("/" in firing.transition for firing in petri.trace)
    assert min(outcomes[each] for each in ("done", "aborted", "failed", "called")) >= 10


def test_a_run_that_never_ends_times_out():
    net = Net("wave", (Transition("wave", {"start": 1}, {"start": 1}, does=Request("wave", {"ticks": 3})),))
    neural, petri = run(NeuralExecution, net)[0], run(Execution, net)[0]
    assert (neural.failure, neural.trace) == ("timed out", petri.trace)


def test_a_net_that_calls_itself_ends():
    net = Net("self", (Transition("again", {"start": 1}, {"done": 1}, does=Call("self")),))
    execution, _ = run(NeuralExecution, net, subschemas=lambda *_: nullcontext((net, {})))
    assert execution.failure == "schemas nested too deeply"


def test_a_place_has_a_limit():
    pump = Net("pump", (Transition("pump", {"start": 1}, {"start": 1, "heap": 100}),))
    assert run(NeuralExecution, pump)[0].failure == "too many tokens in heap"
    with pytest.raises(InputError, match="too large"):
        compile_net(replace(pump, marking={"start": MOST_ROOM + 1}))


def test_the_links_decide_what_fires():
    """Without the inhibition between rivals, both fire: the race that §3.3.1 warns of."""
    net = Net("race", tuple(Transition(name, {"start": 1}, {name: 1}) for name in ("first", "second")))
    assert [each.transition for each in run(NeuralExecution, net)[0].trace] == ["first"]
    circuit = circuit_of(net)
    circuit.weights[circuit.index[Unit("fire", "second")], circuit.index[Unit("enabled", "first")]] = 0
    assert [each.transition for each in run(NeuralExecution, net)[0].trace] == ["first", "second"]


def test_a_run_ends_whichever_unit_is_silenced():
    move = Transition("move", {"start": 1}, {"done": 1}, does=Request("move"), until=(Condition("p"),))
    net = Net("one", (move,))
    for unit in circuit_of(net).units:
        assert run(NeuralExecution, net, silenced=[str(unit)])[0].finished, unit


def episode(schema, conditions):
    rng = generator_for(5)
    return enact(*problem(rng, {"schema": schema}), rng, conditions)


@pytest.mark.parametrize("schema", [name for name, schema in SCHEMAS.items() if schema.weight])
def test_the_arm_moves_alike_without_the_petri_engine(schema, monkeypatch):
    expected = episode(schema, Conditions())
    monkeypatch.delattr(Execution, "__init__")
    neural = episode(schema, NEURAL)
    assert (neural.trace, neural.features, neural.failure) == (
        expected.trace,
        expected.features,
        expected.failure,
    )
    assert np.array_equal(neural.recording.wrist_position, expected.recording.wrist_position)


def test_silencing_a_motor_unit_removes_that_step():
    whole = episode("depress", NEURAL)
    lesioned = episode("depress", replace(NEURAL, silenced=("let up",)))
    height = lesioned.recording.wrist_position[-1, 2]
    assert height < whole.recording.wrist_position[-1, 2] - 0.01
    assert height == pytest.approx(lesioned.recording.wrist_position[:, 2].min(), abs=0.005)


def test_a_silenced_interrupt_handler_does_not_hold_up_the_rest():
    tighten = Transition("tighten", {"guard": 1}, {"guard": 1}, does=Request("tighten"))
    move = Transition("move", {"start": 1}, {"done": 1}, does=Request("move", {"ticks": 3}))
    execution, body = run(
        NeuralExecution, Net("guarded", (tighten, move), {"start": 1, "guard": 1}), silenced=["tighten"]
    )
    assert (execution.failure, [synergy for _, synergy, _ in body.work]) == (None, ["move"] * 3)


def test_a_users_schema_runs_as_units():
    shake = Path(__file__).parents[2] / "examples" / "shake.py"
    petri, neural = (
        verbarm.Agent(schemas=[shake], engine=engine).perform({"schema": "shake"}, "cube")
        for engine in ("petri", "neural")
    )
    assert neural.succeeded
    assert neural.trace == petri.trace


def test_silencing_a_transition_stalls_the_net():
    assert episode("depress", replace(NEURAL, silenced=("enabled press",))).failure.startswith("stalled in")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"engine": "nueral"}, 'Did you mean "neural"'),
        ({"silenced": ("reach",)}, "Only the engine"),
        ({"engine": "neural", "silenced": ("raech",)}, 'Did you mean "reach"'),
        ({"engine": "neural", "silenced": ("fork",)}, "enabled fork"),
    ],
)
def test_bad_names_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        Conditions(**options)
