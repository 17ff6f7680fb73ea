"""Nets as data: building, checking and editing them."""

import pickle

import pytest

from verbarm_xschemas import Condition, NetBuilder, Parameter, Request, failed
from verbarm_xschemas.net import failure_in

NEAR = Condition("near")


@pytest.fixture
def net():
    net = NetBuilder("nudge", marking={"tries": 3})
    net.transition("fork", "start", to=["left", "right"], when=NEAR)
    push = Request("push", {"force": Parameter("force")})
    net.transition("push", ["left", "tries"], to={"right": 2}, does=push, until=~NEAR)
    net.transition("join", {"right": 3}, to="done")
    return net.build()


def test_places_may_be_one_name_several_names_or_weights(net):
    assert [(each.takes, each.gives) for each in net.transitions] == [
        ({"start": 1}, {"left": 1, "right": 1}),
        ({"left": 1, "tries": 1}, {"right": 2}),
        ({"right": 3}, {"done": 1}),
    ]


def test_places_exist_by_being_mentioned(net):
    assert net.places == ("start", "tries", "left", "right", "done")
    assert net.marking == {"start": 1, "tries": 3}


def test_a_condition_has_a_true_and_a_false_side():
    still = Condition("still", setting=True)
    assert (str(still), str(~still)) == ("still", "not still")
    assert ~still == Condition("still", side=False, setting=True)
    assert ~~still == still


def test_a_failure_place_carries_its_reason():
    assert failure_in(failed("too heavy")) == "too heavy"
    assert failure_in("too heavy") is None


def test_two_transitions_cannot_share_a_name():
    net = NetBuilder("twins")
    net.transition("go", "start", to="on")
    net.transition("go", "on", to="done")
    with pytest.raises(ValueError, match='two transitions called "go"'):
        net.build()


@pytest.mark.parametrize(("takes", "gives"), [(0, 1), (1, 0), (1, -2), (1, 1.5)])
def test_an_arc_weighs_at_least_one(takes, gives):
    net = NetBuilder("weightless")
    net.transition("go", {"start": takes}, to={"done": gives})
    with pytest.raises(ValueError, match=r'"go".*less than 1'):
        net.build()


def test_a_place_that_is_listed_twice_gets_two_tokens():
    net = NetBuilder("fork")
    net.transition("split", "start", to=["ready", "ready"])
    assert net.build().transitions[0].gives == {"ready": 2}


@pytest.mark.parametrize(
    ("marking", "step", "message"),
    [
        ({"spare": -1}, {}, '-1 tokens for "spare"'),
        ({}, {"timeout": 0}, "more than 0 s"),
        ({}, {"to": ["done", Condition("near")]}, "percepts go in `when`"),
    ],
)
def test_a_net_that_could_not_run_as_written_is_refused(marking, step, message):
    net = NetBuilder("odd", marking)
    net.transition("go", "start", **{"to": "done"} | step)
    with pytest.raises(ValueError, match=message):
        net.build()


def test_without_drops_only_the_named_transitions(net):
    assert [each.name for each in net.without("push").transitions] == ["fork", "join"]


def test_silencing_drops_the_synergy_and_keeps_the_arcs(net):
    push = net.silencing("push").transitions[1]
    assert (push.does, push.takes, push.gives) == (None, {"left": 1, "tries": 1}, {"right": 2})


@pytest.mark.parametrize("edit", ["without", "silencing"])
def test_editing_an_unknown_transition_lists_the_known_ones(net, edit):
    with pytest.raises(ValueError, match=r'"shove".*fork, push, join'):
        getattr(net, edit)("shove")


def test_a_net_can_be_sent_to_a_worker(net):
    assert pickle.loads(pickle.dumps(net)) == net


@pytest.mark.parametrize(
    ("does", "weight", "message"), [(Request("push"), 0, "less than 1"), (None, 1, "nothing that could fail")]
)
def test_otherwise_needs_a_weight_and_something_that_can_fail(does, weight, message):
    net = NetBuilder("careful")
    net.transition("go", "start", to="done", does=does, otherwise={"lost": weight})
    with pytest.raises(ValueError, match=message):
        net.build()


def test_a_silenced_transition_cannot_fail():
    net = NetBuilder("careful")
    net.transition("go", "start", to="done", does=Request("push"), otherwise="lost")
    assert net.build().silencing("go").places == ("start", "done")
