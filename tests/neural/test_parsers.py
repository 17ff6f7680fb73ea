"""The two languages: what is written is what is read, and damage is named and never crashes."""

import re
from pathlib import Path
from random import Random

from verbarm.errors import InputError
from verbarm.neural.schemas import language as xs
from verbarm.neural.schemas.circuits import Circuits
from verbarm.neural.schemas.library import SHIPPED
from verbarm.neural.schemas.mind import common_sense
from verbarm.neural.shruti.knowledge import Every, Fact, Literal, Rule
from verbarm.neural.shruti.language import parse
from verbarm.neural.shruti.reasoner import Reasoner

GIVE = Path(__file__).parents[2] / "examples" / "give.shruti"
GAPS = (" ", "  ", "\t", "\n", "\r\n", "\N{NO-BREAK SPACE}", " /* p(A); */ ", " // no; \n", " # }\n")
ENTITIES = ("Mary", "Book-17", "José", "Мария", "太郎", "किताब", "42")
ARITIES = {"rains": 0, "red": 1, "put-away": 1, "владеет": 2, "give": 3}


def laid_out(tokens, rng):
    return "".join(token + rng.choice(GAPS) for token in tokens)


def joined(groups, between):
    return [token for group in groups for token in (between, *group)][1:]


def damaged(text, rng):
    """With a few of its words and signs dropped, doubled or replaced by others."""
    tokens = re.findall(r"[\w-]+|\s+|.", text)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(tokens))
        tokens[at] = rng.choice(["", tokens[at] * 2, rng.choice(tokens), rng.choice("\0²½\"'\\-.9")])
    return "".join(tokens)


def literal(rng, terms):
    relation = rng.choice(list(ARITIES))
    return Literal(relation, tuple(rng.choices(terms, k=ARITIES[relation])), rng.random() < 0.7)


def conjunction(literals):
    return joined(
        (
            [*"~" * (not positive), relation, "(", *joined(([str(each)] for each in terms), ","), ")"]
            for relation, terms, positive in literals
        ),
        "&",
    )


def test_a_knowledge_base_is_read_as_written_in_any_layout():
    for seed in range(100):
        rng, terms = Random(seed), (*ENTITIES, Every("x", "Agent"), Every("y"))
        facts = [Fact(literal(rng, ENTITIES), rng.randint(0, 1000)) for _ in range(rng.randint(0, 4))]
        rules = [
            Rule(
                *(tuple(literal(rng, terms) for _ in range(rng.randint(1, 3))) for _ in "=>"),
                *rng.sample(range(1001), 2),
            )
            for _ in range(rng.randint(0, 3))
        ]
        tokens = []
        for rule in rules:
            tokens += ["forall", *"(x:", "Agent", *",y)", *conjunction(rule.antecedents), "=>"]
            tokens += [*conjunction(rule.consequents), "[", str(rule.backward), ",", str(rule.forward), *"];"]
        for fact in facts:
            tokens += [*conjunction([fact.literal]), "[", str(fact.strength), *"];"]
        found = parse(laid_out(tokens, rng), "text")
        assert (found.facts, found.rules) == (facts, rules), seed


def test_a_damaged_knowledge_base_is_answered_or_refused_with_its_place():
    refused = 0
    for seed in range(300):
        try:
            Reasoner(damaged(GIVE.read_text("utf-8"), Random(seed))).ask("exists x:Book own(Mary, x)")
        except InputError as error:
            assert re.fullmatch(r"The \w+, line \d+, column \d+: .+", str(error)), seed
            refused += 1
    assert 100 < refused < 290


def test_an_x_schema_is_read_as_written_in_any_layout():
    for seed in range(100):
        rng = Random(seed)
        clusters = {
            label: ("moveArm", [rng.choice("xy")], rng.choices(["m", 0.5, -90.0], k=rng.randint(0, 3)))
            for label in rng.sample(["a", "step-2", "шаг", "go"], rng.randint(1, 4))
        }
        nodes = [(sign, label) for sign in "?+-" for label in clusters]
        links = [(*rng.choices(nodes, k=2), rng.random() < 0.5) for _ in range(rng.randint(0, 6))]
        parts = [
            ["(", label, ":", name, "(", *roles, ";", *joined(([str(each)] for each in levels), ","), *"))"]
            for label, (name, roles, levels) in clusters.items()
        ]
        parts += [[a, ":", b, "->&" if both else "->|", c, ":", d] for (a, b), (c, d), both in links]
        text = laid_out([*"*S:", "mine", *"(x;)(y;m){", *joined(parts, ","), "}"], rng)
        found = xs.parse([(text, "text")], {})[0]["mine"]
        assert {label: each[:3] for label, each in found.clusters.items()} == clusters, seed
        assert [each[:3] for each in found.links] == links, seed


def test_a_damaged_x_schema_is_wired_or_refused_in_one_line():
    text, relations, refused = SHIPPED.read_text("utf-8"), common_sense().arities, 0
    for seed in range(150):
        try:
            Circuits(xs.parse([(damaged(text, Random(seed)), "text")], relations)[0])
        except InputError as error:
            assert re.fullmatch(r"(text, line \d+, column \d+:|An x-schema cannot call) .+", str(error)), seed
            refused += 1
    assert 50 < refused < 150
