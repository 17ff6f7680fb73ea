"""Learning a grammar: samples are incorporated as rules of their own, and the rules are then merged (§2)."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle, islice
from typing import NamedTuple

from .attribution import Sample, Token, attributed
from .classes import word_classes
from .grammar import Grammar
from .model import ROOT, Alphabet, Link, Model
from .parsing import Leaf, Parser
from .rules import NO_FEATURES, START, Features, GrammarError, Rule, Sentence, words_of
from .search import LEAST_GAIN, improved
from .splitting import Production, split

MAX_SAMPLES = 20_000
MAX_VOCABULARY = 2_000  # Finding classes is quadratic in it.
SHORTEST_FIRST = (0.15, 0.3, 0.45, 0.6, 0.75, 0.9, 1.0)  # Shares of a batch.
RARE = 0.01  # An exception's rule serves at most this share of the samples.
MOST_ROUNDS = 4  # Of searching and parsing again, after each batch.


class Course(NamedTuple):
    """How one try goes. A merge cannot be undone, and no one course avoids every bad one."""

    first: int  # Samples in the first batch. Every later batch doubles the total.
    shortest_first: bool  # The first batch is itself heard in parts, by length.
    boldness: float  # The prior's weight until the last search, relative to its true weight.
    chunks_first: bool = False
    by_context: bool = True  # Words start in the classes that their neighbours suggest.


COURSES = (
    Course(MAX_SAMPLES, False, 1.0),
    Course(MAX_SAMPLES, False, 0.6, chunks_first=True),
    Course(60, True, 0.6),
    Course(MAX_SAMPLES, False, 2.0, chunks_first=True),
    Course(200, False, 0.6, chunks_first=True),
    Course(200, True, 0.6),
    Course(200, False, 0.6),
    Course(30, True, 0.6),
    Course(60, False, 1.0, by_context=False),
)


def learn_grammar(
    samples: Iterable[Sentence | tuple[Sentence, Mapping[str, object]]],
    *,
    prior_weight: float = 0.5,
    beam: int = 3,
    lookahead: int = 4,
    tries: int = len(COURSES),
    noise: float = 0.0,
    seed: int = 0,
) -> Grammar:
    """Learn from sentences, or from pairs of a sentence and its meaning. `docs/grammar.md` has the options.

    >>> grammar = learn_grammar(["a b"] * 8 + ["a a b b"] * 4 + ["a a a b b b"] * 2 + ["a a a a b b b b"])
    >>> bool(grammar.parse("a a a a a b b b b b")), bool(grammar.parse("a a b"))
    (True, False)
    """
    if not (0 < prior_weight < math.inf and 0 <= noise < 1 and min(beam, tries) >= 1 and lookahead >= 0):
        raise GrammarError(
            "`prior_weight` is above 0, `noise` from 0 to below 1, `beam` and `tries` at least 1,"
            " and `lookahead` at least 0."
        )
    checked = _checked(samples)
    vocabulary = len({word for words, _ in checked for word in words})
    if vocabulary > MAX_VOCABULARY:
        raise GrammarError(f"The samples may have {MAX_VOCABULARY:,} different words, not {vocabulary:,}.")
    symbol_cost = prior_weight * math.log(2 * vocabulary + 1)  # About as many nonterminals as words.
    learner = _Learner(attributed(checked, 2 * symbol_cost), Alphabet(symbol_cost), beam, lookahead)
    rng = random.Random(seed)
    models = (learner.learned(course, rng) for course in islice(cycle(COURSES), tries))
    model = max(models, key=lambda each: each.score)
    return learner.grammar(learner.refined(model, noise))


def _checked(samples: Iterable[Sentence | tuple[Sentence, Mapping[str, object]]]) -> list[Sample]:
    if isinstance(samples, str):
        raise GrammarError("The samples are a list of sentences, not one text.")
    checked: list[Sample] = []
    for number, sample in enumerate(samples, start=1):
        if number > MAX_SAMPLES:
            raise GrammarError(f"A grammar is learned from at most {MAX_SAMPLES:,} samples.")
        paired = isinstance(sample, tuple | list) and len(sample) == 2 and isinstance(sample[1], Mapping)
        sentence, meaning = sample if paired else (sample, {})
        try:
            words = words_of(sentence)  # type: ignore[arg-type]
        except GrammarError as error:
            raise GrammarError(f"Sample {number}: {error}") from None
        if not words:
            raise GrammarError(f"Sample {number} has no words.")
        features = {str(name): str(value) for name, value in dict(meaning).items() if value is not None}  # type: ignore[arg-type]
        if not all(all(name.split(".")) for name in features):
            raise GrammarError(f"Sample {number} has a feature with an empty name.")
        checked.append((words, features))
    if not checked:
        raise GrammarError("There are no samples to learn from.")
    return checked


class _Learner:
    """The samples, spelled in an alphabet, and what is done with them. Word number i is the symbol ~i."""

    def __init__(
        self, samples: Sequence[Sequence[Token]], alphabet: Alphabet, beam: int, lookahead: int
    ) -> None:
        self.alphabet, self.beam, self.lookahead = alphabet, beam, lookahead
        self.words = list(dict.fromkeys((token.word, token.features) for each in samples for token in each))
        numbers = {word: number for number, word in enumerate(self.words)}
        numbered = [[numbers[token.word, token.features] for token in each] for each in samples]
        self.sentences = [
            alphabet.spelled((~number, token.link) for number, token in zip(*each, strict=True))
            for each in zip(numbered, samples, strict=True)
        ]
        links = {token.link for each in samples for token in each if token.link is not None}
        self.roles = sorted({link[:cut] for link in links for cut in range(len(link) + 1)})
        self.preterminals = [alphabet.fresh() for _ in self.words]
        alphabet.silent = {self.preterminals[number] for (word, _), number in numbers.items() if not word}
        kinds = [frozenset(dict(features)) if word else features for word, features in self.words]
        self.classes = word_classes(numbered, kinds)

    def learned(self, course: Course, rng: random.Random) -> Model:
        """The model after hearing the samples in batches."""
        order = rng.sample(self.sentences, len(self.sentences))
        first = min(course.first, len(order))
        order[:first] = sorted(order[:first], key=len)
        sizes = [math.ceil(share * first) for share in SHORTEST_FIRST] if course.shortest_first else [first]
        while sizes[-1] < len(order):
            sizes.append(2 * sizes[-1])
        model = Model(self.alphabet, {}, course.boldness)
        for size in sizes:
            heard = Counter(order[:size])
            model = self._incorporated(model, heard, course.by_context)
            model = self._settled(model, heard, course.chunks_first)
        return self._settled(model.weighted(1.0), Counter(order))

    def refined(self, model: Model, noise: float) -> Model:
        """The model without its exceptions, if `noise` allows any, and with the splits that pay."""
        heard = Counter(self.sentences)
        if noise:
            model, heard = self._pruned(model, heard, noise)
        derivations = [(rules, heard[each]) for each, rules in self._derived(model, heard).items()]
        counts = Counter[Production]()
        for rules, times in derivations:
            for rule in rules:
                counts[rule] += times
        divided = split(Model.of(self.alphabet, counts), derivations)
        return self._settled(divided, heard) if divided.score > model.score else model

    def _pruned(self, model: Model, heard: Counter[str], noise: float) -> tuple[Model, Counter[str]]:
        """The model without its rarest rules, and the samples that it still parses."""
        total = heard.total()
        for most in range(1, max(1, int(RARE * total)) + 1):
            common = Model.of(self.alphabet, {rule: n for rule, n in model.counts().items() if n > most})
            kept = Counter(
                {each: heard[each] for each, rules in self._derived(common, heard).items() if rules}
            )
            if kept.total() < (1 - noise) * total:
                break
            if kept != heard:
                model, heard = self._settled(self._incorporated(common, kept), kept), kept
        return model, heard

    def grammar(self, model: Model) -> Grammar:
        """The model with names for its symbols, and with each rule's own values in their place."""
        items = self.alphabet.items
        names = {symbol: f"A{at}" if at else START for at, symbol in enumerate(sorted(model.rules))}
        rules = []
        for (lhs, body), uses in sorted(model.counts().items(), key=lambda each: (each[0][0], -each[1])):
            parts = [items[letter] for letter in body]
            word, features = self.words[~parts[0][0]] if parts[0][0] < 0 else ("", NO_FEATURES)
            if word:
                rules.append(Rule(names[lhs], word=word, features=features, uses=uses))
            elif lhs not in self.alphabet.silent:
                if parts[-1][0] in self.alphabet.silent:
                    features = self._values(parts.pop()[0])
                links = tuple(".".join(link or ()) for _, link in parts)
                rules.append(
                    Rule(names[lhs], tuple(names[each] for each, _ in parts), links, "", features, uses)
                )
        return Grammar(rules)

    def _values(self, silent: int) -> Features:
        return self.words[self.preterminals.index(silent)][1]

    def _settled(self, model: Model, heard: Counter[str], chunks_first: bool = False) -> Model:
        """Search, and parse the samples again, which drops the rules that others have made needless."""
        for _ in range(MOST_ROUNDS):
            model = improved(model, self.beam, self.lookahead, chunks_first)
            again = self._incorporated(model, heard)
            if again.score <= model.score + LEAST_GAIN:
                break
            model = again
        return model

    def _incorporated(self, model: Model, heard: Counter[str], by_context: bool = False) -> Model:
        """The rules that the samples use. One that the model cannot parse becomes a rule of its own."""
        alphabet, counts = self.alphabet, Counter[Production]()
        homes = self._homes(model)
        groups = self.classes if by_context else range(len(self.words))
        shared = {groups[~word]: lhs for word, lhs in homes.items()}
        for sentence, derivation in self._derived(model, heard).items():
            if not derivation:
                items = [alphabet.items[letter] for letter in sentence]
                for word, link in items:
                    if word not in homes:
                        unused = self.preterminals[~word]
                        homes[word] = shared.setdefault(groups[~word], unused)
                    derivation.append((homes[word], alphabet.letter(word, link and ())))
                derivation.append((ROOT, alphabet.spelled((homes[word], link) for word, link in items)))
            for rule in derivation:
                counts[rule] += heard[sentence]
        return Model.of(alphabet, counts).weighted(model.weight)

    def _homes(self, model: Model) -> dict[int, int]:
        """The nonterminal that expands to each word."""
        firsts = ((self.alphabet.items[body[0]][0], lhs) for lhs, body in model.counts())
        return {symbol: lhs for symbol, lhs in firsts if symbol < 0}

    def _derived(self, model: Model, sentences: Iterable[str]) -> dict[str, list[Production]]:
        """The rules of each sentence's likeliest derivation that gives its meaning; none if there is none.

        Each use of a rule bears its share of its description length, so that rare rules fall out of use.
        """
        alphabet, counts = self.alphabet, model.counts()
        rules = list(counts)
        totals = {lhs: sum(each.counts) for lhs, each in model.rules.items()}
        lexical: dict[int, int] = {}
        grounded = []  # A copy of each rule for each role, so that the parser need not follow meanings.
        for number, (lhs, body) in enumerate(rules):
            if (word := alphabet.items[body[0]][0]) < 0:
                lexical[word] = number
                continue
            roles: Sequence[Link] = [None] if alphabet.pattern(body)[1] is None else self.roles
            share = model.weight * alphabet.symbol_cost * (len(body) + 1) / counts[lhs, body]
            log_p = math.log(counts[lhs, body] / totals[lhs]) - share
            for role in roles:
                links = (alphabet.items[letter][1] for letter in body)
                if not role or all(link is None or role + link in self.roles for link in links):
                    rule = Rule(
                        alphabet.letter(lhs, role), tuple(alphabet.within(body, role)), ("",) * len(body)
                    )
                    grounded.append((rule, log_p, number))
        parser, parsed, derivations = Parser(grounded), dict[str, tuple[int, ...]](), {}
        for sentence in sentences:
            items = [alphabet.items[letter] for letter in sentence]
            derivations[sentence] = list[Production]()
            if all(word in lexical for word, _ in items):
                tags = alphabet.spelled((rules[lexical[word]][0], link) for word, link in items)
                if tags not in parsed:
                    leaves = (
                        Leaf(at, at + 1, tag, NO_FEATURES, (0.0, (~at,))) for at, tag in enumerate(tags)
                    )
                    goal = alphabet.letter(ROOT, None if alphabet.pattern(tags)[1] is None else ())
                    readings = parser.parse(leaves, len(tags)).get(goal)
                    parsed[tags] = readings[NO_FEATURES][1] if readings else ()
                numbers = (each if each >= 0 else lexical[items[~each][0]] for each in parsed[tags])
                derivations[sentence] = [rules[number] for number in numbers]
        return derivations
