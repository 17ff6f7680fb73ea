"""The analyser against nets whose answers are known in closed form, and against broken x-schemas."""

from collections import Counter
from math import comb

import pytest

from verbarm_xschemas import Call, Condition, NetBuilder, Request, Transition, failed
from verbarm_xschemas.analysis import analyze
from verbarm_xschemas.plain import PlainNet
from verbarm_xschemas.reachability import MOST_TOKENS, Unbounded

NEAR, HEAVY, WORK = Condition("near"), Condition("heavy"), Request("work")


def plain(marking, *arcs):
    """Each transition is "inputs > outputs". Repeat a place to weight its arc."""
    sides = {arc: [Counter(side.split()) for side in arc.split(">")] for arc in arcs}
    return PlainNet("test", tuple(Transition(arc, *sides[arc]) for arc in arcs), marking)


def schema(*transitions, marking=None):
    net = NetBuilder("test", marking)
    for name, takes, to, *options in transitions:
        net.transition(name, takes, to=to, **dict(*options))
    return net.build()


@pytest.mark.parametrize(("places", "tokens"), [(2, 1), (4, 5), (3, 300)])
def test_tokens_on_a_ring_reach_every_way_of_sharing_them(places, tokens):
    found = analyze(plain({"0": tokens}, *(f"{n} > {(n + 1) % places}" for n in range(places))))
    assert found.states == comb(tokens + places - 1, tokens)
    assert found.edges == places * comb(tokens + places - 2, tokens - 1)
    assert (found.max_tokens_in_place, found.max_tokens_per_marking) == (tokens, tokens)
    assert (found.deadlock, found.can_finish) == (False, None)


def test_five_philosophers_starve_with_a_fork_each():
    seats = range(5)
    rules = ["think{0} fork{0} > left{0}", "think{0} fork{1} > right{0}", "left{0} fork{1} > eat{0}"]
    rules += ["right{0} fork{0} > eat{0}", "eat{0} > think{0} fork{0} fork{1}"]
    marking = {f"{place}{n}": 1 for n in seats for place in ("think", "fork")}
    found = analyze(plain(marking, *(rule.format(n, (n + 1) % 5) for n in seats for rule in rules)))
    assert (found.states, found.edges) == (3**5, 7 * 5 * 3**3)
    assert sorted(name.split()[0] for name in found.deadlock_witness) == [f"think{n}" for n in seats]


def test_in_a_plain_net_every_firing_is_an_edge_and_done_is_just_a_name():
    found = analyze(plain({"a": 7}, "a a > done done done", "a a  > done done done", "b > a"))
    assert (found.states, found.edges, found.max_tokens_in_place) == (4, 6, 9)
    assert (found.deadlock, found.dead_transitions) == (True, ("b > a",))


def test_an_empty_net_is_dead_from_the_start():
    assert analyze(plain({})).deadlock_witness == ()


@pytest.mark.parametrize("arcs", [["> heap"], ["a > b", "b > c heap", "c > a", "heap heap heap >"]])
def test_an_unbounded_net_is_refused_with_the_place(arcs):
    with pytest.raises(Unbounded, match='fills "heap"'):
        analyze(plain({"a": 1}, *arcs))


def test_limits_are_stated():
    net = plain({"a": 9}, "a > b")
    assert analyze(net, limit=10).states == 10
    with pytest.raises(ValueError, match="more than 9 states"):
        analyze(net, limit=9)
    with pytest.raises(ValueError, match="tokens in a place"):
        analyze(plain({"a": 1, "b": MOST_TOKENS}, "a > b"))


def test_a_durative_transition_starts_then_completes_is_aborted_or_fails():
    found = analyze(schema(("go", "start", "done", {"does": WORK, "until": NEAR, "or_fail": "missed"})))
    assert (found.states, found.edges, found.failures) == (4, 4, ("missed",))
    assert (found.deadlock, found.can_finish, found.can_succeed) == (False, True, True)


def test_a_deadlock_that_only_some_percepts_lead_to_is_found():
    net = schema(
        ("arrive", "start", "done", {"when": NEAR}),
        ("reach", "start", "ready", {"when": ~NEAR, "does": WORK}),
        ("join", {"ready": 2}, "done"),
    )
    found = analyze(net)
    assert (found.deadlock_witness, found.can_finish) == (("reach", "reach (completes)"), False)


def test_percepts_may_change_between_guards_but_not_within_one():
    first = "first", "start", "next", {"when": NEAR}
    assert not analyze(schema(first, ("last", "next", "done", {"when": ~NEAR}))).deadlock
    assert analyze(schema(first, ("last", "next", "done", {"when": [NEAR, ~NEAR]}))).deadlock


@pytest.mark.parametrize("otherwise", [(), "done"])
def test_a_loop_with_no_way_out_but_a_timeout_cannot_finish(otherwise):
    net = schema(
        ("skip", "start", "done", {"when": NEAR}),
        ("enter", "start", "loop"),
        ("spin", "loop", "loop", {"does": WORK, "otherwise": otherwise}),
    )
    found = analyze(net)
    assert (found.deadlock, found.can_finish, found.trap_witness) == (False, False, ("enter",))


def test_an_exit_that_an_earlier_transition_always_beats_is_no_exit():
    spin = "spin", "start", "start", {"when": NEAR, "does": WORK}
    leave = "leave", "start", "done", {"when": [NEAR, HEAVY]}
    assert analyze(schema(leave, spin)).can_finish
    found = analyze(schema(spin, leave))
    assert (found.can_finish, found.can_succeed, found.dead_transitions) == (False, False, ("leave",))


def test_a_retry_loop_is_bounded_only_if_its_count_is_read_in_time():
    attempt = "try", "start", "done", {"does": Call("get"), "otherwise": ["start", "tried"]}
    give_up = "give up", ["start"], failed("gave up")
    counted = "give up", {"start": 1, "tried": 3}, failed("gave up")
    found = analyze(schema(counted, attempt))
    assert (found.max_tokens_in_place, found.failures, found.can_finish) == (3, ("gave up",), True)
    with pytest.raises(Unbounded, match='"tried"'):
        analyze(schema(attempt, give_up))


def test_an_abort_arc_from_a_place_may_take_its_token():
    work = "work", "start", "over", {"does": WORK, "until": "stop"}
    net = schema(work, ("finish", ["over", "stop"], "done"), marking={"stop": 1})
    assert analyze(net).deadlock_witness == ("work", "work (is aborted by stop)")
