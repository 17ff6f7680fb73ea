"""SHRUTI against SQLite on random knowledge bases, and its speed on large ones.

python experiments/reasoning.py agreement [--count 1000] [--seed 3]
python experiments/reasoning.py scaling [--sizes 5000 500000] [--seed 3]
"""

import argparse
import gc
import random
import sqlite3
import time
from collections import Counter
from statistics import median

from verbarm.neural.shruti.knowledge import Every, Fact, Knowledge, Literal, Rule
from verbarm.neural.shruti.reasoner import Reasoner

ENTITIES, TYPES = ("Ann", "Bob", "Cy", "Di"), ("Thing", "T1", "T2", "T3")
DEPTH = 5


def draw(rng: random.Random):
    """A small knowledge base as plain tuples. An atom is (sign, relation, arguments).

    Rules have joins, negation, constants, repeated variables, two consequents and cycles.
    """
    arities = [rng.choice((1, 1, 2, 2, 3)) for _ in range(rng.randint(4, 8))]
    is_a = [(entity, rng.choice(TYPES[1:])) for entity in ENTITIES]
    is_a += [("T3", "T2"), ("T2", rng.choice(("T1", "Thing"))), ("T1", "Thing")]

    def atom(relation, names):
        return rng.random() < 0.65, relation, tuple(rng.choice(names) for _ in range(arities[relation]))

    def weight():
        return rng.choice((1000, 1000, 900, 800, 430))

    facts = [(atom(rng.randrange(len(arities)), ENTITIES), weight()) for _ in range(rng.randint(8, 24))]
    rules = []
    for _ in range(rng.randint(3, 7)):
        variables = {name: rng.choice(TYPES + ("Thing",) * 4) for name in "xyz"[: rng.randint(1, 3)]}
        names = [*variables] * 6 + [rng.choice(ENTITIES)]
        top = rng.randrange(len(arities) - 1)
        below = range(len(arities)) if rng.random() < 0.15 else range(top + 1, len(arities))
        body = [atom(rng.choice(below), names) for _ in range(rng.choice((0, 1, 1, 1, 1, 1, 2, 2, 2, 3)))]
        heads = [atom(top, names), *([atom(rng.randint(0, top), names)] if rng.random() < 0.2 else [])]
        rules.append((variables, body, heads, weight()))
    return arities, is_a, facts, rules


def written(atom) -> str:
    return f"{'' if atom[0] else '~'}r{atom[1]}({', '.join(atom[2])})"


def text_of(base) -> str:
    _, is_a, facts, rules = base
    lines = [f"is-a({a}, {b});" for a, b in is_a] + [f"{written(a)} [{w}];" for a, w in facts]
    for variables, body, heads, weight in rules:
        declared = ", ".join(f"{name}:{kind}" for name, kind in variables.items())
        start = " & ".join(map(written, body)) + " => " if body else ""
        lines.append(f"forall({declared}) {start}{' & '.join(map(written, heads))} [{weight}];")
    return "\n".join(lines)


def closure(base):
    """Forward chaining in SQLite: the strength of everything that follows, and of what is believed.

    It shares no code with the network. Nothing is believed, or built on, whose denial is half as strong.
    """
    _, is_a, facts, rules = base
    db = sqlite3.connect(":memory:")
    db.executescript("""
        CREATE TABLE is_a (a, b); CREATE TABLE doubted (sign, r, a0, a1, a2);
        CREATE TABLE holds (sign, r, a0, a1, a2, s, PRIMARY KEY (sign, r, a0, a1, a2));""")
    db.executemany("INSERT INTO is_a VALUES (?, ?)", is_a)
    db.execute(f"""CREATE TABLE member AS WITH RECURSIVE up(e, t) AS (
        SELECT a, b FROM is_a WHERE a IN {ENTITIES}
        UNION SELECT e, b FROM up JOIN is_a ON a = t) SELECT * FROM up""")
    statements = []
    for variables, body, heads, weight in [*(({}, [], [a], w) for a, w in facts), *rules]:
        for head in heads:
            used = {name for each in (*body, head) for name in each[2] if name in variables}

            def row(atom, used=used):
                terms = [f"{name}.e" if name in used else repr(name) for name in (*atom[2], "", "")[:3]]
                return f"{int(atom[0])}, {atom[1]}, {', '.join(terms)}"

            tables = [
                "(SELECT 1)",
                *(f"member {n}" for n in used),
                *(f"holds b{n}" for n in range(len(body))),
            ]
            tests = [f"{name}.t = '{variables[name]}'" for name in used]
            tests += [
                f"(b{n}.sign, b{n}.r, b{n}.a0, b{n}.a1, b{n}.a2) = ({row(a)})" for n, a in enumerate(body)
            ]
            tests.append(f"({row(head)}) NOT IN doubted")
            weakest = ", ".join(["1.0", "1.0", *(f"b{n}.s" for n in range(len(body)))])
            statements.append(
                f"INSERT INTO holds SELECT {row(head)}, min({weakest}) * {weight / 1000} "
                f"FROM {', '.join(tables)} "
                f"WHERE {' AND '.join(tests)} ON CONFLICT DO UPDATE SET s = excluded.s WHERE excluded.s > s"
            )

    def fixpoint():
        while sum(db.execute(each).rowcount for each in statements):
            pass
        return {
            (bool(s), r, tuple(filter(None, a))): level
            for s, r, *a, level in db.execute("SELECT * FROM holds")
        }

    follows = fixpoint()
    db.executescript("""INSERT INTO doubted SELECT p.sign, r, a0, a1, a2 FROM holds p JOIN holds q
        USING (r, a0, a1, a2) WHERE p.sign != q.sign AND q.s >= 0.5 * p.s; DELETE FROM holds;""")
    return follows, fixpoint(), set(db.execute("SELECT * FROM member"))


def case(rng: random.Random, wanted: str):
    """A knowledge base and a query that SQLite answers as wanted: text, query, strength and witnesses.

    No yes or no is a stored fact. Half of the unknowns are contradictions, or rest on one.
    """
    contradicted = rng.random() < 0.5
    while True:
        base = draw(rng)
        follows, believed, members = closure(base)
        stored = {atom for atom, _ in base[2]}
        if wanted != "unknown":
            pool = [atom for atom in believed if atom not in stored]
        elif contradicted:
            pool = [*follows]
        else:
            heads = [head[1] for rule in base[3] for head in rule[2]]
            pool = [(True, r, tuple(rng.choices(ENTITIES, k=base[0][r]))) for r in heads]
        if wanted == "unknown":
            pool = [a for a in pool if a not in believed and (not a[0], *a[1:]) not in believed]
        if not pool:
            continue
        sign, relation, names = atom = rng.choice(sorted(pool))
        if wanted != "yes" or rng.random() < 0.6:
            query = written((sign != (wanted == "no"), relation, names))
            return text_of(base), query, believed.get(atom, 0.0), None
        place = rng.randrange(len(names))
        kind = rng.choice(sorted(t for e, t in members if e == names[place]))
        before, after = names[:place], names[place + 1 :]
        levels = {e: believed.get((sign, relation, (*before, e, *after)), 0) for e, t in members if t == kind}
        best = max(levels.values())
        query = f"exists v:{kind} {written((sign, relation, (*before, 'v', *after)))}"
        return text_of(base), query, best, [e for e in levels if levels[e] == best]


def agreement(count: int, seed: int) -> Counter:
    """Draw until `count` cases have stayed within the limits. Those past a limit are counted apart."""
    rng, tally = random.Random(seed), Counter()
    while tally["within"] < count:
        wanted = ("yes", "no", "unknown")[tally["within"] % 3]
        text, query, strength, witnesses = case(rng, wanted)
        found = Reasoner(text).ask(query)
        if found.answer == "unknown" and "limit" in found.reason:
            tally[f"past a limit, where SQLite says {wanted}"] += 1
            continue
        tally["within"] += 1
        tally[f"SQLite {wanted}, network {found.answer}"] += 1
        tally["wrong"] += found.answer != wanted
        tally["contradictions named"] += "contradiction" in (found.reason or "")
        limited = "limit" in (found.reason or "")
        tally["other strength" + ", with a limit named" * limited] += (
            abs(found.strength - 1000 * strength) > 0.01
        )
        tally["too strong"] += found.strength > 1000 * strength + 0.01
        if witnesses:
            tally["with a variable"] += 1
            tally["other binding"] += found.bindings.get("v") not in witnesses
    return tally


def large(size: int, rng: random.Random) -> tuple[Knowledge, list[list[Literal]]]:
    """`size` rules and facts, half of each, in six layers; and chains of queries from depth 0 to 5.

    Each relation above the lowest layer has two rules, with antecedents from anywhere in the layer below.
    A quarter of them have two antecedents. So it is one graph, through which a query fans out.
    """
    knowledge, width, x, y = Knowledge(), size // (4 * DEPTH), Every("x", "Agent"), Every("y")
    entities = [f"e{n}" for n in range(size // 10)]
    kinds = [f"Kind{n}" for n in range(size // 200)]
    for kind in kinds:
        knowledge.types[kind] = None
        knowledge.classify(kind, "Agent")
    for number, entity in enumerate(entities):
        knowledge.classify(entity, kinds[number % len(kinds)])
    below = {}
    for layer in range(1, DEPTH + 1):
        for number in range(width):
            for rule in range(2):
                names = [f"r{layer - 1}-{rng.randrange(width)}" for _ in range(1 + (rule and number % 2))]
                body = tuple(Literal(name, rng.choice(((x, y), (y, x)))) for name in names)
                knowledge.add(Rule(body, (Literal(f"r{layer}-{number}", (x, y)),), 900, 900))
                below.setdefault(f"r{layer}-{number}", body[0])
    chains = []
    for number in rng.sample(range(width), 30):
        chain = [Literal(f"r{DEPTH}-{number}", tuple(rng.sample(entities, 2)))]
        while step := below.get(chain[0].relation):
            chain.insert(0, Literal(step.relation, chain[0].terms[:: 1 if step.terms[0] == x else -1]))
        knowledge.add(Fact(chain[0]))
        chains.append(chain)
    relations = list(knowledge.arities)
    while len(knowledge.rules) + len(knowledge.facts) < size:
        knowledge.add(Fact(Literal(rng.choice(relations), tuple(rng.sample(entities, 2)))))
    return knowledge, chains


def connected_share(knowledge: Knowledge) -> float:
    """The share of the relations that rules join into the largest component."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    number = {name: n for n, name in enumerate(knowledge.arities)}
    pairs = [
        (number[a.relation], number[r.consequents[0].relation])
        for r in knowledge.rules
        for a in r.antecedents
    ]
    graph = coo_array(([1] * len(pairs), tuple(zip(*pairs, strict=True))), shape=(len(number),) * 2)
    return max(Counter(connected_components(graph, directed=False)[1]).values()) / len(number)


def scaling(sizes: list[int], seed: int) -> None:
    """The sizes take turns, so that a busy machine slows them alike. No query is asked twice."""
    reasoners = {}
    gc.disable()  # Else building spends most of its time looking for garbage.
    for size in sizes:
        knowledge, chains = large(size, random.Random(seed))
        reasoner, start = Reasoner(knowledge), time.process_time()
        net = reasoner.circuits.network
        print(
            f"{size:,}: {len(net.kinds):,} nodes, {len(net.targets):,} links, wired in "
            f"{time.process_time() - start:.1f} s; {connected_share(knowledge):.1%} in one component"
        )
        reasoners[size] = reasoner, chains
    gc.freeze()
    gc.enable()
    for depth, variable in [(DEPTH, False), *((depth, False) for depth in range(DEPTH)), (DEPTH, True)]:
        results = {size: [] for size in sizes}
        for number in range(30):
            for size, (reasoner, chains) in reasoners.items():
                relation, (first, second), _ = chains[number][depth]
                kind = f"Kind{int(second[1:]) % (size // 200)}"
                query = f"exists v:{kind} {relation}({first}, v)" if variable else str(chains[number][depth])
                start = time.process_time()
                answer = reasoner.ask(query)
                spent = time.process_time() - start
                assert answer.answer == "yes", (query, answer)
                results[size].append((1000 * spent, answer.cycles, len(answer.reflex.enabled)))
        for size, rows in results.items():
            spent, cycles, rules = map(median, zip(*rows, strict=True))
            what = f"depth {depth}{', exists' * variable}"
            print(
                f"{what:16}{size:9,}{spent:7.1f} ms{cycles:5.0f} cycles{rules:5.0f} rules enabled (medians)"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("agreement", "scaling"))
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--sizes", type=int, nargs="+", default=[5000, 500_000])
    parser.add_argument("--seed", type=int, default=3)
    options = parser.parse_args()
    if options.what == "scaling":
        scaling(options.sizes, options.seed)
    else:
        for name, count in sorted(agreement(options.count, options.seed).items()):
            print(f"{count:6} {name}")


if __name__ == "__main__":
    main()
