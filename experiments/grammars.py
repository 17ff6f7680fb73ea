"""Whether the grammar learner recovers six target grammars from their samples.

python experiments/grammars.py [--samples 500] [--seeds 101 102 103] [--noise 0.05] [--show] [NAME ...]

Sentences are drawn and judged here by code that shares nothing with the learner. "Unseen" sentences are those
of fresh draws that were not among the samples, each counted once.
"""

import argparse
import random
import time
from functools import cache

from verbarm_lexicon.grammar import learn_grammar

# Alternatives are equally likely, so one that is written twice is twice as likely.
TARGETS = {
    "l0": """
        S: NP VP
        VP: Vt NP | is P NP | Vi
        NP: Det N | Det Size N | Det Shade N | Det Size Shade N
        Det: a | the
        N: circle | square | triangle
        Size: small | medium | large
        Shade: light | dark
        Vt: touches | covers
        Vi: rolls | bounces
        P: above | below | Side | far Side
        Side: to the left of | to the right of""",
    "german": """
        S: Nom Vt Acc | Nom liegt P Dat | Nom Vi
        Nom: der M | der Ae M | die F | die Ae F | das N | das Ae N
        Acc: den M | den Aen M | die F | die Ae F | das N | das Ae N
        Dat: dem M | dem Aen M | der F | der Aen F | dem N | dem Aen N
        M: kreis | punkt | stern
        F: linie | raute | ellipse
        N: dreieck | quadrat | kreuz
        Ae: kleine | große | dunkle
        Aen: kleinen | großen | dunklen
        Vt: berührt | verdeckt
        Vi: rollt | springt
        P: über | unter | neben""",
    "adjectives": """
        S: NP Vt NP | NP Vi
        NP: Det Nbar
        Nbar: N | N | A Nbar
        Det: a | the
        A: big | old | red | shiny | heavy
        N: circle | square | triangle | star
        Vt: touches | covers
        Vi: rolls | bounces""",
    "relatives": """
        S: NP VP
        VP: V NP
        NP: Det N | Det N | Det N | Det N | Det N that VP | Det N that NP V
        Det: a | the
        N: cat | dog | mouse
        V: saw | chased | heard""",
    "anbn": "S: a b | a S b | a S b | a S b",
    "arithmetic": """
        S: T | T | T Op S
        T: X | X | X | open S close
        X: x | y | z
        Op: plus | times""",
}
TESTS = 500  # Sentences of each kind.
LONGEST = 60  # words


class Target:
    """A grammar that is known."""

    def __init__(self, text: str) -> None:
        lines = (line.split(":") for line in text.strip().splitlines())
        self.rules = {lhs.strip(): [tuple(each.split()) for each in rhs.split("|")] for lhs, rhs in lines}

    def draw(self, rng: random.Random) -> tuple[str, ...]:
        """A sentence of at most LONGEST words."""
        words, pending = [], ["S"]
        while pending:
            symbol = pending.pop()
            if symbol in self.rules:
                pending += reversed(rng.choice(self.rules[symbol]))
            else:
                words.append(symbol)
            if len(words) > LONGEST:
                words, pending = [], ["S"]
        return tuple(words)

    def accepts(self, words: tuple[str, ...]) -> bool:
        """By recursive descent: no target is left-recursive."""

        @cache
        def ends(symbols: tuple[str, ...], start: int) -> set[int]:
            if not symbols:
                return {start}
            if symbols[0] in self.rules:
                middles = {end for rhs in self.rules[symbols[0]] for end in ends(rhs, start)}
            else:
                middles = {start + 1} if words[start : start + 1] == symbols[:1] else set()
            return {end for middle in middles for end in ends(symbols[1:], middle)}

        return len(words) in ends(("S",), 0)


def garbled(words: tuple[str, ...], vocabulary: list[str], rng: random.Random) -> tuple[str, ...]:
    """With one word dropped, replaced or added."""
    at, other = rng.randrange(len(words)), rng.choice(vocabulary)
    return (*words[:at], *rng.choice([(), (other,), (other, words[at])]), *words[at + 1 :])[:LONGEST] or words


def trial(name: str, samples: int, seed: int, noise: float, show: bool) -> str:
    target, rng = Target(TARGETS[name]), random.Random(seed)
    heard = [target.draw(rng) for _ in range(samples)]
    vocabulary = sorted({word for words in heard for word in words})
    heard = [garbled(words, vocabulary, rng) if rng.random() < noise else words for words in heard]
    start = time.process_time()
    grammar = learn_grammar(heard, noise=2 * noise)
    seconds = time.process_time() - start
    seen = set(heard)
    fresh = dict.fromkeys(target.draw(rng) for _ in range(20 * TESTS))
    if name == "anbn":  # Its long sentences are too rare to be drawn, so all are tried.
        fresh = dict.fromkeys(("a",) * n + ("b",) * n for n in range(1, LONGEST // 2 + 1))
    unseen = [words for words in fresh if words not in seen][:TESTS]
    parsed = sum(grammar.parse(words) is not None for words in unseen) / len(unseen)
    good = sum(target.accepts(tuple(text.split())) for text, _ in grammar.sample(TESTS, seed=seed)) / TESTS
    return (
        f"{name:11} seed {seed}: {parsed:6.1%} of {len(unseen):3} unseen parse, {good:6.1%}"
        f" of {TESTS} generated are grammatical; {len(grammar.rules)} rules, {seconds:.1f} s"
        + (f"\n{grammar}" if show else "")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(TARGETS))
    parser.add_argument("--samples", type=int, default=500)
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    parser.add_argument("--noise", type=float, default=0.0, help="the share of samples that are garbled")
    parser.add_argument("--show", action="store_true", help="print the learned rules")
    options = parser.parse_args()
    for name in options.names:
        for seed in options.seeds:
            print(trial(name, options.samples, seed, options.noise, options.show), flush=True)


if __name__ == "__main__":
    main()
