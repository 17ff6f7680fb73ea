"""SHRUTI against the paper's example, SQLite, and what its limits promise."""

import json
import random
import runpy
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import verbarm
from verbarm.errors import InputError
from verbarm.neural.shruti.network import Activity, Kind, Wiring
from verbarm.neural.shruti.reasoner import Reasoner
from verbarm.neural.shruti.reflex import Reflex

ROOT = Path(__file__).parents[2]
GIVE = ROOT / "examples" / "give.shruti"
EXPERIMENT = runpy.run_path(str(ROOT / "experiments" / "reasoning.py"))
BIRDS = "is-a(Tweety, Bird); is-a(Pingu, Bird); is-a(Rex, Dog);"


def test_nodes_treat_time_as_their_kinds_say():
    wiring = Wiring()
    source, gate, rho, gated = (wiring.node(Kind.RHO) for _ in range(4))
    tau_and, tau_or = wiring.node(Kind.TAU_AND), wiring.node(Kind.TAU_OR)
    for target in (rho, tau_and, tau_or):
        wiring.link(source, target)
    wiring.link(source, gated, gate=gate)
    activity = Activity(wiring.build(), phases=3)
    activity.drive(source, 0b011)
    activity.drive(gate, 0b110)
    activity.step()
    assert not activity.spikes[rho]
    activity.step()
    assert activity.spikes[[rho, gated, tau_and, tau_or]].tolist() == [0b011, 0b010, 0, 0b111]


def test_the_papers_example_binds_three_entities_in_three_phases():
    answer = verbarm.reason(GIVE, "exists x:Book own(Mary, x)")
    assert (answer.answer, answer.strength, answer.bindings) == ("yes", 800, {"x": "Book-17"})
    circuits, (nodes, spikes, _) = answer.reflex.circuits, answer.reflex.history[-1]
    firing = dict(zip(nodes.tolist(), spikes.tolist(), strict=True))
    roles = [firing[circuits.relations["give"].role(place)] for place in range(3)]
    assert roles == [firing[circuits.entities[name].affirmed] for name in ("John", "Mary", "Book-17")]
    assert sorted(roles) == [1, 2, 4]
    assert verbarm.reason(GIVE, "own(John, Book-17)").answer == "unknown"


def test_the_answer_comes_from_the_nodes():
    reasoner = Reasoner.load(GIVE)
    query, circuits = reasoner.knowledge.rules[0].consequents[0], reasoner.circuits
    query = query._replace(terms=("Mary", "Book-17"))
    assert Reflex(circuits, Activity(circuits.network, 7), query, {}).readings[True].level == 0.8
    thresholds = circuits.network.thresholds.copy()
    thresholds[circuits.types["Human"].all_sought] = 99
    lesioned = Activity(replace(circuits.network, thresholds=thresholds), 7)
    assert Reflex(circuits, lesioned, query, {}).readings[True].level == 0


def test_answers_strengths_and_bindings_equal_sqlites():
    tally = EXPERIMENT["agreement"](150, seed=7)
    assert tally["wrong"] == tally["too strong"] == tally["other strength"] == tally["other binding"] == 0
    assert tally["contradictions named"] and tally["with a variable"]


@pytest.mark.parametrize("limits", [{"phases": 2}, {"phases": 3, "instances": 1}])
def test_tight_limits_never_give_a_wrong_answer(limits):
    rng, stopped = random.Random(8), 0
    for wanted in ("yes", "no", "unknown") * 30:
        text, query, *_ = EXPERIMENT["case"](rng, wanted)
        found = Reasoner(text, **limits).ask(query)
        if found.answer != wanted:
            assert found.answer == "unknown" and "limit" in found.reason
            stopped += 1
    assert stopped


def test_cycles_grow_linearly_with_depth():
    reasoner = Reasoner("p0(A);" + "".join(f"forall(x) p{n}(x) => p{n + 1}(x);" for n in range(30)))
    assert len(set(np.diff([reasoner.ask(f"p{n}(A)").cycles for n in range(1, 31)]))) == 1


def test_a_shared_variable_needs_one_filler():
    reasoner = Reasoner("forall(x,y,z) parent(x,y) & parent(y,z) => grand(x,z); parent(A,B); parent(C,D);")
    assert reasoner.ask("grand(A,D)").answer == "unknown"
    reasoner.tell("parent(B,D);")
    assert reasoner.ask("exists v grand(v,D)").bindings == {"v": "A"}


def test_cyclic_rules_and_types_terminate():
    text = "forall(x,y) near(x,y) => near(y,x); near(A,B); is-a(C,T); is-a(T,U); is-a(U,T);"
    assert [Reasoner(text).ask(q).answer for q in ("near(B,A)", "near(A,C)")] == ["yes", "unknown"]
    assert "contradiction" in Reasoner("forall(x) p(x) => ~p(x); p(A);").ask("p(A)").reason
    chain = "".join(f"in({a},{b});" for a, b in pairwise("ABCDEFGHIJ"))
    transitive = Reasoner("forall(x,y,z) in(x,y) & in(y,z) => in(x,z);" + chain)
    assert transitive.ask("in(A,C)").answer == "yes"
    assert "limit" in transitive.ask("in(A,J)").reason


def test_nothing_is_built_on_a_contradiction_unless_one_side_is_weak():
    text = "forall(x) p(x) => q(x); p(A); ~p(A) [{}];"
    assert "contradiction: p(A)" in Reasoner(text.format(800)).ask("q(A)").reason
    assert Reasoner(text.format(100)).ask("q(A)").answer == "yes"


def test_a_limit_that_could_hide_a_contradiction_is_unknown():
    text = "p(A); forall(x) q(x,B,C) => ~p(x); q(A,B,C);"
    assert "limit of 2 phases" in Reasoner(text, phases=2).ask("p(A)").reason


def test_taxon_facts_yield_to_episodic_ones():
    reasoner = Reasoner(BIRDS + "fly(a-Bird) [900]; fly(x:Dog) [50]; ~fly(Pingu);")
    answers = [reasoner.ask(f"fly({name})") for name in ("Tweety", "Pingu", "Rex")]
    assert [(each.answer, each.strength) for each in answers] == [("yes", 900), ("no", 1000), ("unknown", 50)]


def test_quantified_facts_and_queries():
    reasoner = Reasoner(BIRDS + "forall(x:Bird) ~bark(x); bark(Rex); exists x:Bird chase(Rex, x);")
    expected = {
        "exists x:Bird bark(x)": "no",
        "forall x:Bird ~bark(x)": "yes",
        "forall x bark(x)": "no",
        "forall x:Dog bark(x)": "unknown",
        "chase(Rex, a-Bird)": "yes",
        "chase(Rex, Tweety)": "unknown",
        "is-a(rex, dog)": "yes",
        "is-a(Rex, Bird)": "unknown",
        "bark(Nobody)": "unknown",
    }
    assert {query: reasoner.ask(query).answer for query in expected} == expected


def test_priming_tips_a_choice_and_then_fades():
    reasoner = Reasoner("saw(Ann, Bank) [800]; saw(Ann, Shore) [700];")
    found = [reasoner.ask("exists x saw(Ann, x)", prime=prime) for prime in ([], ["Shore"], [])]
    assert [(each.bindings["x"], each.strength) for each in found] == [
        ("Bank", 800),
        ("Shore", 850),
        ("Bank", 800),
    ]


@pytest.mark.parametrize(
    ("text", "query", "message"),
    [
        ("p(A);\np(A B);", "p(A)", r'line 2, column 5: Expected "\)"'),
        ("p(A)\np(B);", "p(A)", 'line 1, column 5: Expected ";"'),
        ("p(A);\n p(A, B);", "p(A)", 'line 2, column 2: "p" takes 1 argument, not 2'),
        ("p(A) [1001];", "p(A)", "column 7: Expected a weight"),
        ("p(A) [0.8];", "p(A)", "column 7: Expected a weight"),
        ("/* p(A);", "p(A)", "never closed"),
        ("p(x) => q(x);", "q(A)", 'Declare "x"'),
        ("p(X) => q(X);", "q(A)", 'Declare "X"'),
        ("forall(x) p(x) => q(x) [1,000];", "q(A)", "column 27: Expected a weight"),
        ("p(Mary);\nq(mary);", "q(Mary)", 'line 2, column 3: "mary" and "Mary" differ only in letter case'),
        ("is-a(Mary, human);\nis-a(Human, Agent);", "is-a(Mary, Agent)", "line 2.*letter case"),
        ("own(A);", "onw(A)", 'Unknown relation "onw". Did you mean "own"'),
        ("p(A);", "p(A, A)", '"p" takes 1 argument, not 2'),
        ("p(A);", "exists x:Book p(x)", 'Unknown type "Book"'),
        ("p(A);", "", "Expected a relation"),
        ("p(A);", "p(A) & p(A)", "one relation"),
    ],
)
def test_bad_input_is_named(text, query, message):
    with pytest.raises(InputError, match=message):
        Reasoner(text).ask(query)


def test_an_entity_may_be_named_after_its_type():
    assert Reasoner("is-a(book, Book); red(book);").ask("exists x:Book red(x)").bindings == {"x": "book"}


def test_the_command_reads_a_windows_file_and_plots(tmp_path):
    file, plot = tmp_path / "give.txt", tmp_path / "activity.png"
    file.write_text(GIVE.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    command = [
        sys.executable,
        "-m",
        "verbarm",
        "reason",
        file,
        "own(Mary, Book-17)?",
        "--json",
        "--plot",
        plot,
    ]
    assert json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["answer"] == "yes"
    assert plot.read_bytes().startswith(b"\x89PNG")
