"""The grammar learner, its parser and its generator."""

import json
import math
import random
import re
from collections import Counter
from itertools import product

import pytest

from verbarm_lexicon.grammar import Grammar, GrammarError, Rule, learn_grammar, words_of
from verbarm_lexicon.grammar.model import ROOT, Alphabet, Model
from verbarm_lexicon.grammar.splitting import split

SHAPES, SHADES = ("circle", "square", "triangle"), ("dark", "light")


def rule(lhs, rhs, uses=1):
    return Rule(lhs, tuple(rhs.split()), ("",) * len(rhs.split()), uses=uses)


def anbn(rng):
    count = 1 + int(rng.expovariate(0.4))
    return ["a"] * count + ["b"] * count


def noun_phrase(rng):
    shape, shade = rng.choice(SHAPES), rng.choice([None, *SHADES])
    return " ".join(filter(None, ("a", shade, shape))), {"shape": shape} | ({"shade": shade} if shade else {})


def statement(rng):
    (first, tr), (second, lm), rel = noun_phrase(rng), noun_phrase(rng), rng.choice(["above", "below"])
    roles = {f"tr.{name}": value for name, value in tr.items()} | {
        f"lm.{name}": value for name, value in lm.items()
    }
    return f"{first} is {rel} {second}", roles | {"rel": rel}


@pytest.fixture(scope="module")
def l0():
    rng = random.Random(0)
    return learn_grammar([statement(rng) for _ in range(60)], tries=2)


def test_a_parse_has_the_product_of_its_rules_probabilities():
    grammar = Grammar([rule("S", "A B", 3), rule("S", "A S B", 1), Rule("A", word="a"), Rule("B", word="b")])
    parse = grammar.parse("a a a b b b")
    assert parse.log_probability == pytest.approx(math.log(0.25 * 0.25 * 0.75))
    assert parse.tree == "(S (A a) (S (A a) (S (A a) (B b)) (B b)) (B b))"
    lengths = [len(text.split()) for text, _ in grammar.sample(2000)]
    assert sum(lengths) / 2000 == pytest.approx(2 / 0.75, rel=0.05)  # Twice a geometric variable.


def test_centre_embedding_is_learned_exactly():
    rng = random.Random(1)
    grammar = learn_grammar([anbn(rng) for _ in range(150)], tries=3)
    for words in (each for length in range(1, 9) for each in product("ab", repeat=length)):
        half = len(words) // 2
        assert bool(grammar.parse(words)) == (words == ("a",) * half + ("b",) * half)
    assert grammar.parse(["a"] * 25 + ["b"] * 25)


def test_exceptions_are_dropped_as_noise():
    rng = random.Random(2)
    samples = [statement(rng)[0] for _ in range(300)]
    slips = ["a is circle above a square", "dark a square is below", "a circle a circle is above light"]
    grammar = learn_grammar(samples + slips, noise=0.05, tries=2)
    assert not any(map(grammar.parse, slips))
    phrase = "a (dark |light )?(circle|square|triangle)"
    assert all(re.fullmatch(f"{phrase} is (above|below) {phrase}", text) for text, _ in grammar.sample(200))


def test_unseen_sentences_get_their_meanings_and_back(l0):
    rng = random.Random(3)
    for text, meaning in (statement(rng) for _ in range(50)):
        assert l0.parse(text).meaning == meaning
        assert l0.express(meaning) == text
    assert l0.express({"rel": "beside"}) is None
    assert all(l0.parse(text).meaning == meaning for text, meaning in l0.sample(20))


def test_features_merge_so_that_one_noun_serves_both_roles():
    """The paper's example in §2.2. No shape is ever heard in both roles at once."""
    pairs = [(tr, lm) for tr in SHAPES for lm in SHAPES if tr != lm] * 2
    verbs = {"touches": "touch", "covers": "cover"}
    grammar = learn_grammar(
        (f"a {tr} {verb} a {lm}", {"tr": tr, "rel": rel, "lm": lm})
        for tr, lm in pairs
        for verb, rel in verbs.items()
    )
    assert grammar.senses("circle") == [{"": "circle"}]
    assert grammar.parse("a triangle touches a triangle").meaning == {
        "tr": "triangle",
        "rel": "touch",
        "lm": "triangle",
    }


def test_a_value_that_no_word_gives_stays_with_the_sentence():
    grammar = learn_grammar([(f"the {shape}", {"shape": shape, "mood": "plain"}) for shape in SHAPES * 4])
    assert grammar.senses("the") == [{}]
    assert grammar.parse("the circle").meaning == {"shape": "circle", "mood": "plain"}


def test_only_words_without_meaning_are_skipped(l0):
    assert l0.parse("well, a circle is far above a square!") is None
    parse = l0.parse("well, a circle is far above a square!", skip=True)
    assert (parse.skipped, parse.sources) == (("well", "far"), {"tr.shape": 2, "rel": 5, "lm.shape": 7})
    assert l0.parse("a circle is above below a square", skip=True) is None


def test_a_new_word_takes_a_known_ones_place(l0):
    wider = l0.with_words([("star", "circle", {"shape": "star"})])
    assert wider.parse("a dark star is above a circle").meaning["tr.shape"] == "star"
    assert "star" not in l0.words


def test_case_punctuation_and_unicode_form_do_not_matter():
    assert words_of("Don\u2019t, GRU\u0308N-ish!") == ("dont", "grün", "ish")


def test_the_seed_fixes_the_grammar():
    rng = random.Random(4)
    samples = [statement(rng) for _ in range(40)]
    assert learn_grammar(samples, tries=3).rules == learn_grammar(samples, tries=3).rules


@pytest.mark.parametrize("seed", range(6))
def test_every_sample_parses_before_and_after_saving(seed, tmp_path):
    rng = random.Random(seed)
    words = ["a", "b", "ü", "猫", '"', "and"]
    samples = [rng.choices(words, k=rng.randint(1, 4)) for _ in range(15)]
    samples += [[*rng.choice(samples), "and", *rng.choice(samples)] for _ in range(25)]
    grammar = learn_grammar(samples, tries=1, prior_weight=rng.choice([0.5, 3]), lookahead=1)
    grammar.save(tmp_path / "g.json")
    assert Grammar.load(tmp_path / "g.json").rules == grammar.rules
    assert all(map(grammar.parse, samples))


def test_splitting_keeps_every_kind_of_whole_sentence():
    """Only "a" is ever embedded, and "b" is used only as a whole sentence, where it fills no slot."""
    alphabet = Alphabet(symbol_cost=1.0)
    words = [(alphabet.fresh(), alphabet.letter(~number, None)) for number in range(3)]
    a, b, said = (alphabet.letter(symbol, None) for symbol, _ in words)
    plain, other, embedding = (ROOT, a), (ROOT, b), (ROOT, said + alphabet.letter(ROOT, None))
    derivations = [([words[2], words[0], plain, embedding], 200), ([words[1], other], 200)]
    counts = Counter()
    for rules, times in derivations:
        counts.update(dict.fromkeys(rules, times))
    assert split(Model.of(alphabet, counts), derivations).counts() == counts


def test_a_file_keeps_everything(l0, tmp_path):
    Grammar(l0.rules, {"note": "é"}).save(tmp_path / "l0.json")
    loaded = Grammar.load(tmp_path / "l0.json")
    assert (loaded.rules, loaded.metadata) == (l0.rules, {"note": "é"})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:100], "truncated"),
        (lambda text: "[]", "not a grammar"),
        (lambda text: text.replace('"version":1', '"version":9'), "version 9"),
        (lambda text: text.replace('"uses"', '"used"'), "damaged"),
        (
            lambda text: json.dumps(json.loads(text) | {"rules": json.loads(text)["rules"][:1]}),
            "No rule expands",
        ),
    ],
)
def test_a_bad_file_is_refused_by_name(l0, tmp_path, damage, message):
    path = tmp_path / "l0.json"
    l0.save(path)
    path.write_text(damage(path.read_text()))
    with pytest.raises(GrammarError, match=message) as caught:
        Grammar.load(path)
    assert "l0.json" in str(caught.value)


@pytest.mark.parametrize(
    ("samples", "options", "message"),
    [
        ([], {}, "no samples"),
        ("a b", {}, "not one text"),
        (["a", "?"], {}, "Sample 2 has no words"),
        (["a", 7], {}, "Sample 2"),
        (["a " * 61], {}, "at most 60 words"),
        ([("a", {"x.": "1"})], {}, "empty name"),
        ([f"w{number}" for number in range(2001)], {}, "2,000"),
        (["a"], {"noise": 1}, "noise"),
    ],
)
def test_bad_samples_are_refused(samples, options, message):
    with pytest.raises(GrammarError, match=message):
        learn_grammar(samples, **options)
