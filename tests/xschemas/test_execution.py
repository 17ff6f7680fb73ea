"""The engine against a fake body, checked against Bailey (1997), §3.2.2-3.2.7."""

from collections import Counter, defaultdict
from contextlib import contextmanager, nullcontext
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verbarm.schemas import SCHEMAS
from verbarm_xschemas import (
    REPEAT,
    Call,
    Condition,
    Execution,
    Net,
    Parameter,
    Request,
    SynergyFailure,
    Transition,
    failed,
)
from verbarm_xschemas.replay import Replay
from verbarm_xschemas.runs import DEEPEST_CALL, PATIENCE, TIME_LIMIT

TICK = 0.25  # s. Exact in binary, so times can be compared with ==.
NEAR, SLIPPING = Condition("near"), Condition("slipping")
FOREVER = 10**9  # ticks


class FakeBody:
    """A synergy lasts `ticks` ticks, then gives up if it has a `failure`. A percept is a value or a function
    of time, and unknown if not given."""

    def __init__(self, **percepts):
        self.percepts = percepts
        self.time = 0.0
        self.requests = []
        self.worked = defaultdict(list)
        self.active = Counter()

    def start(self, synergy, arguments):
        self.requests.append((synergy, arguments))
        return self.work(synergy, arguments.get("ticks", 1), arguments.get("failure"))

    def work(self, synergy, ticks, failure):
        self.active[synergy] += 1
        try:
            for _ in range(ticks):
                self.worked[synergy].append(self.time)
                yield
            if failure is not None:
                raise SynergyFailure(failure)
        finally:
            self.active[synergy] -= 1

    def perceive(self, percept):
        value = self.percepts.get(percept)
        return value(self.time) if callable(value) else value


def step(name, takes, gives, *, ticks=None, failure=None, **rest):
    """A transition; with `ticks`, it runs a synergy of its own name. Repeat a place to weight its arc."""
    does = None if ticks is None else Request(name, {"ticks": ticks, "failure": failure})
    return Transition(name, Counter(takes.split()), Counter(gives.split()), does=does, **rest)


def run(*transitions, body=None, parameters=None, until=TIME_LIMIT + TICK, marking=None, **options):
    net = Net("test", transitions, marking or {"start": 1})
    body = body or FakeBody()
    execution = Execution(net, body, parameters or {}, **options)
    while not execution.finished and body.time <= until:
        execution.advance(body.time)
        body.time += TICK
    return execution


def fired(execution):
    return [firing.transition for firing in execution.trace]


def spans(execution):
    return {each.transition: (each.start, each.end, each.outcome) for each in execution.trace}


def succeeded(execution):
    return execution.finished and execution.failure is None and execution.marking["done"] == 1


def test_a_sequence_fires_in_order_with_no_delay():
    execution = run(step("c", "q", "done"), step("b", "p", "q"), step("a", "start", "p"), until=0)
    assert fired(execution) == ["a", "b", "c"]
    assert succeeded(execution)


@pytest.mark.parametrize(("tokens", "left"), [(2, {"p": 2}), (3, {"q": 2}), (7, {"p": 1, "q": 4})])
def test_weighted_arcs_need_take_and_give_that_many_tokens(tokens, left):
    assert +run(step("t", "p p p", "q q"), marking={"p": tokens}, until=0).marking == left


def test_a_transition_needs_all_its_input_places():
    assert fired(run(step("t", "start other", "done"))) == []


def test_of_two_rivals_for_a_token_only_the_first_listed_fires():
    assert fired(run(step("z", "start", "p"), step("a", "start", "q"))) == ["z"]


def test_concurrent_synergies_overlap_and_the_join_waits_for_both():
    body = FakeBody()
    execution = run(
        step("fork", "start", "hand arm"),
        step("preshape", "hand", "ready", ticks=2),
        step("reach", "arm", "ready", ticks=4),
        step("join", "ready ready", "done"),
        body=body,
    )
    assert body.worked == {"preshape": [0, 0.25], "reach": [0, 0.25, 0.5, 0.75]}
    assert spans(execution)["join"] == (1, 1, "done")
    assert succeeded(execution)


def test_a_durative_transition_takes_at_once_and_gives_when_it_ends():
    move = step("move", "start", "moved", ticks=4)
    assert +run(move, until=0).marking == +run(move, until=0.75).marking == {}
    assert +run(move, until=1).marking == {"moved": 1}


def test_no_tick_is_lost_between_one_synergy_and_the_next():
    body = FakeBody()
    run(step("a", "start", "p", ticks=2), step("b", "p", "done", ticks=1), body=body)
    assert body.worked == {"a": [0, 0.25], "b": [0.5]}


@pytest.mark.parametrize(("arc", "turns"), [(NEAR, True), (~NEAR, False)])
def test_an_abort_arc_from_a_percept_stops_the_synergy_and_passes_the_token_on(arc, turns):
    body = FakeBody(near=lambda time: turns if time >= 0.5 else not turns)
    execution = run(step("move", "start", "done", ticks=8, until=(SLIPPING, arc)), body=body)
    assert spans(execution) == {"move": (0, 0.5, "aborted")}
    assert body.worked["move"] == [0, 0.25]
    assert not +body.active
    assert succeeded(execution)


def test_an_abort_arc_from_an_ordinary_place_takes_one_token():  # Figure 3.3
    execution = run(
        step("timer", "clock", "stop stop", ticks=3),
        step("move", "start", "done", ticks=8, until=("stop",)),
        marking={"start": 1, "clock": 1},
    )
    assert spans(execution)["move"] == (0, 0.75, "aborted")
    assert +execution.marking == {"stop": 1, "done": 1}


def test_an_abort_that_comes_too_late_keeps_its_token():
    execution = run(
        step("timer", "clock", "stop", ticks=3),
        step("move", "start", "moved", ticks=1, until=("stop",)),
        marking={"start": 1, "clock": 1},
        until=1,
    )
    assert spans(execution)["move"] == (0, 0.25, "done")
    assert +execution.marking == {"stop": 1, "moved": 1}


BRANCH = step("yes", "start", "done", when=(NEAR,)), step("no", "start", "done", when=(~NEAR,))


@pytest.mark.parametrize(("near", "taken"), [(True, ["yes"]), (False, ["no"]), (None, [])])
def test_a_percept_is_true_false_or_unknown(near, taken):
    assert fired(run(*BRANCH, body=FakeBody(near=near))) == taken


def test_a_net_suspends_until_a_condition_becomes_true():
    execution = run(*BRANCH, body=FakeBody(near=lambda time: False if time >= PATIENCE else None))
    assert spans(execution) == {"no": (PATIENCE, PATIENCE, "done")}


def test_firing_never_depletes_a_percept():
    steps = step("a", "start", "p", when=(NEAR,)), step("b", "p", "done", when=(NEAR,))
    assert succeeded(run(*steps, body=FakeBody(near=True), until=0))


def test_every_guard_must_hold():
    both = step("t", "start", "done", when=(NEAR, SLIPPING))
    assert fired(run(both, body=FakeBody(near=True, slipping=False))) == []


@pytest.mark.parametrize(("parameters", "taken"), [({"still": True}, "hold"), ({"still": False}, "raise")])
def test_a_setting_comes_from_the_parameters_and_not_the_body(parameters, taken):
    still = Condition("still", setting=True)
    steps = step("hold", "start", "done", when=(still,)), step("raise", "start", "done", when=(~still,))
    assert fired(run(*steps, parameters=parameters, body=FakeBody(still=not parameters["still"]))) == [taken]


def test_an_interrupt_handler_runs_beside_the_movement_and_no_longer():  # Figure 3.4
    body = FakeBody(slipping=lambda time: time in (0.25, 1, 2))
    execution = run(
        step("apply", "start", "go e"),
        step("move", "go", "moved", ticks=6),
        step("tighten", "e", "e", ticks=1, when=(SLIPPING,)),
        step("disable", "moved e", "over"),
        step("rest", "over", "done", ticks=4),
        body=body,
    )
    assert body.worked["tighten"] == [0.25, 1]
    assert spans(execution)["move"] == (0, 1.5, "done")


@pytest.mark.parametrize(("parameters", "presses"), [({}, 1), ({"repeats": 0}, 1), ({"repeats": 3}, 4)])
def test_a_net_repeats_as_often_as_asked(parameters, presses):
    execution = run(
        step("press", "start", "up", ticks=1),
        step("finish", "up", "done", when=(~REPEAT,)),
        step("repeat", "up", "start", when=(REPEAT,)),
        parameters=parameters,
    )
    assert fired(execution).count("press") == presses
    assert succeeded(execution)


PUSH = Transition("push", {"start": 1}, {"done": 1}, does=Request("move", {"force": Parameter("f"), "x": 2}))


def test_parameters_are_passed_to_the_synergy():
    body = FakeBody()
    execution = run(PUSH, body=body, parameters={"f": 9.5, "unused": 1})
    assert body.requests == [("move", {"force": 9.5, "x": 2})]
    assert execution.trace[0].synergy == "move"


def test_a_missing_parameter_is_named():
    with pytest.raises(ValueError, match='parameter "f"'):
        run(PUSH)


def test_a_synergy_that_outlasts_its_timeout_fails_by_name():
    body = FakeBody()
    execution = run(step("reach", "start", "done", ticks=FOREVER, timeout=1, or_fail="too far"), body=body)
    assert execution.failure == "too far"
    assert spans(execution) == {"reach": (0, 1 + TICK, "failed")}
    assert +execution.marking == {failed("too far"): 1}
    assert not +body.active


def test_a_synergy_that_gives_up_fails_the_run_and_stops_the_others():
    body = FakeBody()
    execution = run(
        step("fork", "start", "hand arm"),
        step("preshape", "hand", "ready", ticks=8),
        step("reach", "arm", "ready", ticks=2, failure="out of reach"),
        body=body,
    )
    assert execution.failure == "out of reach"
    assert [spans(execution)[name] for name in ("reach", "preshape")] == [
        (0, 0.5, "failed"),
        (0, 0.5, "aborted"),
    ]
    assert not +body.active


@pytest.mark.parametrize(("place", "failure"), [("done", None), (failed("slipped"), "slipped")])
def test_nothing_fires_after_done_or_a_failure(place, failure):
    execution = run(Transition("end", {"start": 1}, {place: 1, "p": 1}), step("more", "p", "q"))
    execution.advance(2 * TIME_LIMIT)
    assert (execution.finished, execution.failure, fired(execution)) == (True, failure, ["end"])


def test_a_stall_fails_once_patience_runs_out_and_says_where():
    steps = step("move", "start", "waiting", ticks=12), step("go", "waiting", "done", when=(NEAR,))
    assert not run(*steps, until=3 + PATIENCE).finished
    assert run(*steps, until=3 + PATIENCE + TICK).failure == "stalled in waiting"


def test_a_net_that_loses_its_tokens_fails():
    assert run(step("sink", "start", "")).failure == "stalled in an empty net"


@pytest.mark.parametrize("ticks", [None, 0])
def test_a_loop_that_takes_no_time_fails_within_the_tick(ticks):
    assert run(step("spin", "start", "start", ticks=ticks), until=0).failure == "endless loop"


def test_a_loop_that_takes_time_fails_at_the_time_limit():
    spin = step("spin", "start", "start", ticks=3)
    assert not run(spin, until=TIME_LIMIT).finished
    assert run(spin).failure == "timed out"


def test_stop_before_ends_the_run_short_of_that_transition():
    execution = run(step("a", "start", "p", ticks=1), step("b", "p", "done"), stop_before=["b"])
    assert (execution.finished, execution.failure, fired(execution)) == (True, None, ["a"])
    assert +execution.marking == {"p": 1}


PLACES = "abcd"
weights = st.lists(st.integers(0, 2), min_size=len(PLACES), max_size=len(PLACES))


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    first=weights,
    arcs=st.lists(
        st.tuples(weights.filter(any), weights, st.none() | st.integers(1, 3)), min_size=1, max_size=4
    ),
    ticks=st.integers(0, 4),
)
def test_the_marking_obeys_the_state_equation(first, arcs, ticks):
    """M = M0 + Post·ended − Pre·begun (Murata 1989), and all that could fire has."""
    pre, post = (np.array([arc[side] for arc in arcs]) for side in (0, 1))

    def spelled(row):
        return " ".join(np.repeat(list(PLACES), row))

    steps = [
        step(str(n), spelled(takes), spelled(gives), ticks=t) for n, (takes, gives, t) in enumerate(arcs)
    ]
    body = FakeBody()
    execution = run(*steps, marking=dict(zip(PLACES, first, strict=True)), body=body, until=ticks * TICK)

    begun, ended = np.zeros((2, len(arcs)), int)
    for firing in execution.trace:
        begun[int(firing.transition)] += 1
        ended[int(firing.transition)] += firing.outcome == "done"
    ended -= [body.active[each.name] for each in steps]
    marking = np.array([execution.marking[place] for place in PLACES])
    assert marking.tolist() == (first + ended @ post - begun @ pre).tolist()
    assert marking.min() >= 0
    assert execution.failure == "endless loop" or not (marking >= pre).all(axis=1).any()


class FickleBody(FakeBody):
    """Percepts change at random from tick to tick, and a few synergies give up or never end."""

    def __init__(self, seed, answers, mishaps):
        super().__init__()
        self.seed, self.answers, self.mishaps = seed, answers, mishaps
        self.random = Random(seed)

    def start(self, synergy, arguments):
        ticks = FOREVER if self.random.random() < self.mishaps else self.random.randint(1, 3)
        return self.work(synergy, ticks, "gave up" if self.random.random() < self.mishaps else None)

    def perceive(self, percept):
        return Random(f"{self.seed} {percept} {self.time}").choice(self.answers)


@pytest.mark.parametrize("name", SCHEMAS)
@settings(derandomize=True, deadline=None, max_examples=20)
@given(
    seed=st.integers(0, 2**32),
    answers=st.sampled_from([(True, False), (True, False, None), (True,), (False,), (None,)]),
    mishaps=st.sampled_from([0, 0.05]),
    repeats=st.integers(0, 2),
)
def test_a_library_net_ends_in_done_or_a_named_failure(name, seed, answers, mishaps, repeats):
    net, coin = SCHEMAS[name].net, Random(seed)

    def drawn(net):
        parameters = {}
        for transition in net.transitions:
            does = transition.does
            arguments = does.goal if isinstance(does, Call) else does.arguments if does else {}
            parameters |= {each.name: 1.0 for each in arguments.values() if isinstance(each, Parameter)}
            parameters |= {each.name: coin.random() < 0.3 for each in transition.when if each.setting}
        return parameters | {"repeats": repeats}

    def subschemas(schema, goal, roles):
        return nullcontext((SCHEMAS[schema].net, drawn(SCHEMAS[schema].net)))

    body = FickleBody(seed, answers, mishaps)
    execution = run(
        *net.transitions, marking=net.marking, body=body, parameters=drawn(net), subschemas=subschemas
    )

    ends = [place for place in +execution.marking if place == "done" or place.startswith(failed(""))]
    assert execution.finished
    assert ends == ["done" if execution.failure is None else failed(execution.failure)]
    assert execution.failure not in ("", "endless loop", "stalled in an empty net")
    assert set(execution.marking - Replay(net, execution.trace).marking(body.time)) <= set(ends) - {"done"}
    assert Replay(net, execution.trace).marking(body.time) <= execution.marking
    assert not +body.active


class Subschemas:
    """Nets by name, whose parameters are the goal. `bound` holds the roles of the calls in progress."""

    def __init__(self, **nets):
        self.nets, self.bound = nets, []

    @contextmanager
    def __call__(self, schema, goal, roles):
        self.bound.append(roles)
        try:
            yield Net(schema, tuple(self.nets[schema])), goal
        finally:
            self.bound.pop()


def call(name, takes, gives, goal=None, roles=None, **rest):
    """A transition that calls the schema of its own name."""
    does = Call(name, goal or {}, roles or {})
    return Transition(name, Counter(takes.split()), Counter(gives.split()), does=does, **rest)


@pytest.mark.parametrize("how", [{"ticks": 1, "failure": "slipped"}, {"ticks": FOREVER, "timeout": 1}])
def test_a_failure_or_timeout_gives_the_tokens_of_otherwise(how):
    execution = run(
        step("try", "start", "fine", otherwise={"lost": 2}, **how), step("cope", "lost lost", "done")
    )
    assert succeeded(execution)
    assert (spans(execution)["try"][2], +execution.marking) == ("failed", {"done": 1})


def test_success_gives_none_of_the_tokens_of_otherwise():
    assert +run(step("try", "start", "done", ticks=1, otherwise={"lost": 1})).marking == {"done": 1}


def test_a_call_lasts_as_long_as_its_subschema_and_names_its_firings():
    nets = Subschemas(get=[call("grip", "start", "done")], grip=[step("close", "start", "done", ticks=2)])
    execution = run(step("wait", "start", "p", ticks=1), call("get", "p", "done"), subschemas=nets)
    assert succeeded(execution)
    inner = dict.fromkeys(["get", "get/grip", "get/grip/close"], (TICK, 3 * TICK, "done"))
    assert spans(execution) == {"wait": (0, TICK, "done"), **inner}


def test_a_call_passes_parameters_and_binds_roles_while_it_runs():
    body = FakeBody()
    reach = Request("reach", {"force": Parameter("force"), "speed": Parameter("speed")})
    nets = Subschemas(get=[Transition("reach", {"start": 1}, {"done": 1}, does=reach)])
    get = call("get", "start", "done", {"force": Parameter("effort"), "speed": "low"}, {"object": "topmost"})
    execution = run(get, body=body, parameters={"effort": 9.0}, subschemas=nets, until=0)
    assert (body.requests, nets.bound) == (
        [("reach", {"force": 9.0, "speed": "low"})],
        [{"object": "topmost"}],
    )
    execution.advance(TICK)
    assert (succeeded(execution), nets.bound) == (True, [])


@pytest.mark.parametrize(("otherwise", "failure"), [({}, "slipped"), ({"done": 1}, None)])
def test_a_subschemas_failure_is_the_callers_unless_otherwise_takes_it(otherwise, failure):
    nets = Subschemas(get=[step("grip", "start", "done", ticks=1, failure="slipped")])
    execution = run(call("get", "start", "got", otherwise=otherwise), subschemas=nets)
    assert (execution.failure, spans(execution)["get"][2], nets.bound) == (failure, "failed", [])


@pytest.mark.parametrize(("end", "outcome"), [({"until": (NEAR,)}, "aborted"), ({"timeout": 0.9}, "failed")])
def test_ending_a_call_stops_its_synergies_and_unbinds_its_roles(end, outcome):
    body = FakeBody(near=lambda time: time >= 1)
    nets = Subschemas(get=[step("reach", "start", "done", ticks=FOREVER)])
    execution = run(call("get", "start", "done", **end), body=body, subschemas=nets)
    assert (spans(execution)["get"], spans(execution)["get/reach"][2]) == ((0, 1, outcome), "aborted")
    assert (body.active["reach"], nets.bound) == (0, [])


def test_a_schema_that_calls_itself_for_ever_fails():
    nets = Subschemas(again=[call("again", "start", "done")])
    execution = run(call("again", "start", "done"), subschemas=nets)
    assert (execution.failure, nets.bound) == ("schemas nested too deeply", [])
    assert len(execution.trace) == DEEPEST_CALL + 1


def test_stop_before_reaches_inside_a_call():
    nets = Subschemas(get=[step("reach", "start", "p", ticks=1), step("lift", "p", "done", ticks=1)])
    transitions = call("get", "start", "p"), step("lift", "p", "done")
    execution = run(*transitions, subschemas=nets, stop_before={"get/lift"})
    assert (execution.stopped, execution.failure, fired(execution)) == (True, None, ["get", "get/reach"])


def test_a_call_without_subschemas_says_so():
    with pytest.raises(ValueError, match='calls "get"'):
        run(call("get", "start", "done"))


@pytest.mark.parametrize("last", ["end", "done"])
def test_a_replay_has_the_engines_marking_at_every_tick(last):
    transitions = (
        step("fork", "start", "a b c"),
        step("long", "a", "over", ticks=FOREVER, until=("stop",)),
        call("get", "b", "got", otherwise={"stop": 2}),
        step("cut short", "c", "never", ticks=FOREVER, until=(SLIPPING,)),
        step("last", "over", last, ticks=FOREVER, until=(NEAR,)),
        step("finish", "end", "done"),
    )
    nets = Subschemas(get=[step("grip", "start", "done", ticks=2, failure="slipped")])
    body, markings = FakeBody(near=lambda time: time >= 2), {}
    execution = Execution(Net("test", transitions), body, {}, subschemas=nets)
    while not execution.finished:
        execution.advance(body.time)
        markings[body.time] = +execution.marking
        body.time += TICK
    replay = Replay(execution.net, execution.trace)
    assert {time: replay.marking(time) for time in markings} == markings
    assert set(replay.running(TICK)) == {"long", "get", "get/grip", "cut short"}


def test_a_late_call_waits_for_a_percept_as_patiently_as_an_early_one():
    begins = 2 * PATIENCE
    body = FakeBody(near=lambda time: time >= begins + PATIENCE / 2)
    nets = Subschemas(get=[step("notice", "start", "done", when=(NEAR,))])
    dawdle = step("dawdle", "start", "p", ticks=round(begins / TICK))
    assert succeeded(run(dawdle, call("get", "p", "done"), body=body, subschemas=nets))


def test_what_runs_inside_an_aborted_call_ends_when_the_call_does():
    nets = Subschemas(get=[step("reach", "start", "done", ticks=FOREVER)])
    body = FakeBody(near=lambda time: time >= 1)
    execution = run(call("get", "start", "done", until=(NEAR,)), body=body, subschemas=nets)
    assert spans(execution)["get/reach"] == spans(execution)["get"] == (0, 1, "aborted")
