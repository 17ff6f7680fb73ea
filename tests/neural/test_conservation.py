"""Tokens are conserved, on both engines: the state equation and place invariants (Murata 1989)."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from scipy.linalg import null_space

from verbarm.neural.running import NeuralExecution
from verbarm_xschemas import Condition, Execution, Net, Request, SynergyFailure, Transition

PLACES = "abcde"
TICK = 0.25  # s


class Body:
    """Counts the synergies that are running. Percepts change at random."""

    def __init__(self):
        self.running, self.holds = Counter(), False

    def start(self, synergy, arguments):
        self.running[synergy] += 1
        try:
            yield from [None] * arguments["ticks"]
        finally:
            self.running[synergy] -= 1
        if arguments["fails"]:
            raise SynergyFailure("slipped")

    def perceive(self, percept):
        return self.holds


def random_net(rng):
    """Places weigh 1 or 2, and a transition gives as much weight as it takes. So an invariant exists."""
    weights = dict(zip(PLACES, (1, 1, 1, 2, 2), strict=True))

    def tokens(weight):
        chosen = Counter()
        while weight:
            place = rng.choice([each for each in PLACES if weights[each] <= weight])
            chosen[place] += 1
            weight -= weights[place]
        return dict(chosen)

    transitions = []
    for number in range(rng.randint(2, 6)):
        weight, name = rng.randint(1, 3), f"t{number}"
        takes, gives = tokens(weight), tokens(weight)
        if rng.random() < 0.3:  # To an earlier place it could loop for ever within a tick.
            if min(gives) > max(takes):
                transitions.append(Transition(name, takes, gives))
            continue
        does = Request(name, {"ticks": rng.randint(1, 3), "fails": rng.random() < 0.3})
        until = (Condition("stop"),) * rng.randint(0, 1)
        transitions.append(Transition(name, takes, gives, (), does, until, otherwise=tokens(weight)))
    return Net("random", tuple(transitions), {place: rng.randint(1, 3) for place in PLACES})


def vector(tokens):
    return np.array([tokens.get(place, 0) for place in PLACES])


@pytest.mark.parametrize("engine", [Execution, NeuralExecution])
def test_each_firing_moves_exactly_its_arcs_and_invariants_hold(engine):
    outcomes = Counter()
    for seed in range(40):
        rng = Random(seed)
        net, body = random_net(rng), Body()
        if not net.transitions:
            continue
        named = {each.name: each for each in net.transitions}
        incidence = [
            vector(given) - vector(each.takes)
            for each in net.transitions
            for given in (each.gives, each.otherwise)
            if given
        ]
        invariants = null_space(np.array(incidence))
        assert invariants.size
        run = engine(net, body, {})
        for tick in range(8):
            body.holds = rng.random() < 0.3
            run.advance(tick * TICK)
            assert not run.finished, seed
            # The body, not the engine, says what is still running and so holds its tokens.
            held = sum(count * vector(named[name].takes) for name, count in body.running.items())
            expected = vector(net.marking)
            for firing in run.trace:
                transition = named[firing.transition]
                given = transition.otherwise if firing.outcome == "failed" else transition.gives
                expected += vector(given) - vector(transition.takes)
            expected -= sum(count * vector(named[name].gives) for name, count in body.running.items())
            assert vector(run.marking).tolist() == expected.tolist(), seed
            assert (vector(run.marking) + held) @ invariants == pytest.approx(
                vector(net.marking) @ invariants
            )
        outcomes.update(firing.outcome if firing.synergy else "instant" for firing in run.trace)
    assert min(outcomes[each] for each in ("instant", "done", "aborted", "failed")) >= 10
