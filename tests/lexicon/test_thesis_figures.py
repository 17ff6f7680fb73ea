"""The thesis's method against the figures printed in chapter 8, which are truncated, not rounded."""

import json
import math
import re
from dataclasses import replace
from pathlib import Path

import pytest

from verbarm_lexicon import Lexicon, learn
from verbarm_lexicon.history import printed, scientific
from verbarm_lexicon.slots import Slot

FIGURES = json.loads(Path(__file__).with_name("thesis_figures.json").read_text())
VALUES, SENSES = FIGURES["values"], FIGURES["senses"]
WORLD = ["size", "elongated", "depressible", "contact"]
UNPRINTED = {"roll3": 2, "feel5": 3}  # The examples of the two English senses that the thesis omits.
ADAPTED = {"size": 1.99, "elongated": 2.13, "depressible": 0.424, "contact": 0.516, "schema": 0.036}
ADAPTED |= {"posture": 0.48, "elbow": 2.58, "force": 1.07, "accel": 0.769, "dir": 1.27, "aspect": 1.63}
ADAPTED |= {"dur": 2.1}


def fstructs_of(name):
    """F-structs with the sense's counts. Which values went together is not printed, and does not matter."""
    if name in UNPRINTED:
        return [{}] * UNPRINTED[name]
    fstructs = [{} for _ in range(SENSES[name]["examples"])]
    for feature, counts in SENSES[name]["counts"].items():
        column = [value for value, count in zip(VALUES[feature], counts, strict=True) for _ in range(count)]
        for fstruct, value in zip(fstructs, column, strict=False):
            fstruct[feature] = value
    return fstructs


def merged(examples, **parameters):
    """A lexicon in which every word has merged down to one sense."""
    parameters = {"ModelPriorWeight": math.inf} | parameters
    return learn(examples, method="thesis", parameters=parameters, values=VALUES, world=WORLD)


def truncates_to(number, shown):
    unit = 0.001 if shown >= 0.001 else 10 ** (math.floor(math.log10(shown)) - 2)
    return shown * (1 - 1e-9) <= number < shown + unit


@pytest.fixture(scope="module")
def english():
    """The 21 senses of §8.2.2, each learned as a word of its own and then given to its verb."""
    names = list(FIGURES["sc186_table"])
    apart = merged([(fstruct, name) for name in names for fstruct in fstructs_of(name)])
    verb = {name: name.rstrip("0123456789") for name in names}
    together = merged([(fstruct, verb[name]) for name in names for fstruct in fstructs_of(name)])
    senses = [replace(sense, word=verb[sense.word], name=sense.word) for sense in apart.slots[0].senses]
    slot = Slot("verb", apart.features, senses, apart.slots[0].virtuals)
    return Lexicon(together._contents._replace(slots=[slot]))


@pytest.mark.parametrize("name", SENSES)
def test_every_printed_probability_and_capital(name):
    (sense,) = merged([(fstruct, "word") for fstruct in fstructs_of(name)]).senses("word")
    for feature, shown in SENSES[name]["printed"].items():
        found = sense.distributions[feature].probabilities.values()
        assert [math.floor(1000 * p + 1e-9) / 1000 for p in found] == shown
    capitals = re.findall(r"(\w+) \{.*?\b([A-Z]+)=", printed(sense))
    assert {feature: value.lower() for feature, value in capitals} == SENSES[name]["capitalised"]


def test_a_new_sense_prints_as_in_the_log():
    (sense,) = merged([(*fstructs_of("pull3"), "pull")]).senses("pull")
    lines = printed(sense).splitlines()
    assert lines[:2] == ["pull1 (1 ex) {", "   size {small=0.333 LARGE=0.666}"]
    assert lines[7] == "   elbow {FLEX=0.5 extend=0.25 fixed=0.25}"


def test_the_table_for_sc186(english):
    explanation = english.explain(FIGURES["sc186"])
    (choice,) = explanation.choices
    assert (explanation.label, choice.sense.name, choice.rival.name) == ("lift", "lift21", "heave7")
    assert len(choice.scores) == 21
    for score in choice.scores:
        prior, likelihood, posterior = FIGURES["sc186_table"][score.sense.name]
        assert truncates_to(math.exp(score.log_prior), prior)
        if score.sense.name not in UNPRINTED:
            assert truncates_to(math.exp(score.log_likelihood), likelihood)
            assert truncates_to(math.exp(score.log_posterior), posterior)


@pytest.mark.parametrize(
    ("size", "depressible", "goal"),
    [
        ("small", True, {"schema": "depress", "posture": "index", "accel": "med", "dur": "short"}),
        (
            "large",
            False,
            {"schema": "slide", "elbow": "extend", "accel": "med", "dir": "away", "aspect": "once"},
        ),
    ],
    ids=["sc41", "sc6"],
)
def test_both_examples_of_obeying(english, size, depressible, goal):
    world = {"size": size, "elongated": False, "depressible": depressible, "contact": False}
    assert english.obey("push", world) == goal


def test_the_adapted_virtuals_allow_the_printed_ones(english):
    # Here the 5 examples of the unprinted senses each count as MaxVirtual. In truth they gave 0 to that.
    for feature, shown in ADAPTED.items():
        most = english.slots[0].virtuals[feature]
        assert most - 5 * 10 / (161 + 50) < shown + (0.001 if shown < 1 else 0.01)
        assert shown < most


def test_the_logs_priors_and_numbering():
    # Any 41 examples that merge as far as the log's did will have its priors and its numbers.
    history = learn([({"schema": "slide"}, "push")] * 41, method="thesis", values=VALUES).history("push")
    first, last = history.merges[0], history.merges[38]
    assert (first.child.name, first.score, last.child.name) == ("push42", 1.0, "push80")
    priors = [scientific(fit.log_prior) for fit in (first.before, first.after, last.before, last.after)]
    assert priors == ["6.63e-79", "5.97e-77", "1.22e-4", "1.09e-2"]
    assert "Starting merging for push (prior=6.63e-79 likelihood=" in str(history)


def test_the_logs_last_merge_gives_push80():
    (sense,) = merged([(f, "push") for name in ("push79", "push78") for f in fstructs_of(name)]).senses(
        "push"
    )
    assert [list(d.counts.values()) for d in sense.distributions.values()] == [
        *SENSES["push80"]["counts"].values()
    ]
