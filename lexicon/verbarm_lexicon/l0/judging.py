"""The L0 task (Feldman et al. 1996, §1): from pictures with true sentences, learn what is true of others.

It assumes that a sentence describes one figure, then another, and says how they stand. It learns which
words do which job, what they mean, where the descriptions divide, and what a word's position implies.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import numpy as np
from scipy.special import softmax

from ..files import Format
from ..grammar import Grammar, GrammarError, learn_grammar, words_of
from ..grammar.storage import record_of, rule_of
from ..spatial.network import Network, train
from ..spatial.outlines import Floats, SpatialError
from .phrases import Cue, Words, fit_divides, gap_scores
from .pictures import Figure, Seen, see

FORMAT = Format("verbarm-judge", 1, "judge", SpatialError)
ROUNDS = 5  # Of guessing which figures were meant, and learning the words again from the guesses.
SURE_ROUNDS = 3
ROUND_STEPS, SURE_STEPS = 300, 1500
DECAY, RELATION_DECAY = 0.3, 2.0  # Of weights. A pair has six times a figure's cells, and overfits sooner.
SURE = 0.7  # Relations are learned from the sentences whose two figures are at least this certain.
TELLING = 0.2  # nats. A word that tells less than this about a figure is not checked against it.
PHRASE = 0.5  # nats. Words that together tell this much about figures hold a description.
FITS = 0.25  # A word is true where it is at least this share as likely as where it is usually heard.
FLOOR = 1e-4  # On a word's probability, so that one early mistake cannot rule a figure out.
GRAMMAR_SAMPLES, GRAMMAR_TRIES = 1000, 2
COVERAGE = 0.98  # Of held-out sentences, which the grammar must parse to be trusted.
MIN_EXAMPLES, MAX_EXAMPLES, MAX_VOCABULARY = 50, 20_000, 500

Key = TypeVar("Key", bound=Hashable)
Placed = tuple[str, int]  # A word, before (0), between (1) or after (2) the descriptions.


@dataclass(frozen=True)
class Meanings(Generic[Key]):
    """How likely each word is to be said of what is seen."""

    numbers: dict[Key, int]
    network: Network
    usual: Floats  # Each word's mean probability where it was heard.
    information: dict[Key, float]  # nats by which that exceeds its probability anywhere.

    def fit(self, keys: Sequence[Key], cells: Floats) -> Floats:
        """The words' probabilities (things seen, words), as shares of the usual."""
        columns = [self.numbers[key] for key in keys]
        return np.asarray((self.network(cells)[:, columns] + FLOOR) / self.usual[columns])

    def stored(self) -> dict[str, Any]:
        """As JSON."""
        words = [
            (key, float(self.usual[at]), float(self.information[key])) for key, at in self.numbers.items()
        ]
        return {"words": words, "layers": self.network.stored()}

    @classmethod
    def restored(cls, record: Mapping[str, Any]) -> Self:
        """The reverse."""
        names, usual, information = zip(*record["words"], strict=True)
        keys: list[Any] = [tuple(name) if isinstance(name, list) else name for name in names]
        return cls(
            {key: at for at, key in enumerate(keys)},
            Network.restored(record["layers"], len(keys)),
            np.array(usual, float),
            dict(zip(keys, map(float, information), strict=True)),
        )


@dataclass(frozen=True, repr=False)
class Judge:
    """Tells whether sentences are true of pictures. `learn_l0` makes one."""

    descriptions: Meanings[str]
    relations: Meanings[Placed]
    divides: dict[Cue, float]
    grammar: Grammar | None

    def __repr__(self) -> str:
        return f"<Judge of {len(self.descriptions.numbers)} words>"

    def is_true(self, picture: Sequence[Figure], sentence: str) -> bool:
        """Whether some two figures are as the sentence says. What is not a sentence is not true."""
        words, seen = sentence_of(sentence), see(picture)
        if strange := [word for word in words if word not in self.descriptions.numbers]:
            raise SpatialError(f'The word "{strange[0][:60]}" was in none of the examples.')
        if self.grammar and not self.grammar.parse(words):
            return False
        if not (relation := _relation(words, self.descriptions, self.relations)):
            return False
        checked = [word != relation[0] and self.descriptions.information[word] > TELLING for word in words]
        fits = (self.descriptions.fit(words, seen.looks) > FITS) | np.logical_not(checked)
        divide = _divide(words, self.divides)
        first, second = np.transpose(seen.pairs)
        related = self.relations.fit([relation], seen.relations)[:, 0] > FITS
        return bool((fits[first, :divide].all(1) & fits[second, divide:].all(1) & related).any())

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as JSON, atomically."""
        meanings = {"descriptions": self.descriptions.stored(), "relations": self.relations.stored()}
        divides = ((*cue, weight) for cue, weight in self.divides.items())
        rules = map(record_of, self.grammar.rules if self.grammar else ())
        FORMAT.write(Path(path), meanings, {"divides": divides, "rules": rules})

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Judge":
        """Read a file that `save` wrote."""

        def build(document: dict[str, Any]) -> "Judge":
            return cls(
                Meanings.restored(document["descriptions"]),
                Meanings.restored(document["relations"]),
                {(before, after): float(weight) for before, after, weight in document["divides"]},
                Grammar(map(rule_of, document["rules"])) if document["rules"] else None,
            )

        return FORMAT.read(Path(path), build)


def learn_l0(examples: Iterable[tuple[Sequence[Figure], str]], *, seed: int = 0) -> Judge:
    """Learn from pairs of a picture and a sentence that is true of it, in any one language."""
    pairs = list(islice(examples, MAX_EXAMPLES + 1))
    if not MIN_EXAMPLES <= len(pairs) <= MAX_EXAMPLES:
        raise SpatialError(f"Learning takes {MIN_EXAMPLES} to {MAX_EXAMPLES:,} examples.")
    sentences = [sentence_of(sentence) for _, sentence in pairs]
    if (vocabulary := len(set().union(*sentences))) > MAX_VOCABULARY:
        raise SpatialError(f"The examples may have {MAX_VOCABULARY} different words, not {vocabulary:,}.")
    pictures, rng = [see(picture) for picture, _ in pairs], np.random.default_rng(seed)
    # At first, every word of a sentence is taken to be about every figure in its picture.
    heard = [(look, words) for seen, words in zip(pictures, sentences, strict=True) for look in seen.looks]
    descriptions, divides = _learned(heard, ROUND_STEPS, seed), dict[Cue, float]()
    for _ in range(ROUNDS):
        beliefs = [_belief(*each, descriptions, divides) for each in zip(pictures, sentences, strict=True)]
        divides, heard = fit_divides(sentences, [belief.sum(0) for belief in beliefs]), []
        for seen, words, belief in zip(pictures, sentences, beliefs, strict=True):
            pair, gap = divmod(rng.choice(belief.size, p=belief.ravel()), belief.shape[1])
            first, second = seen.pairs[pair]
            heard += [(seen.looks[first], words[: gap + 1]), (seen.looks[second], words[gap + 1 :])]
        descriptions = _learned(heard, ROUND_STEPS, seed)
    # Then only sure guesses are kept, which sharpens the words. Once known, relations help to make them.
    relations = None
    for _ in range(SURE_ROUNDS):
        heard, related = [], []
        for seen, words in zip(pictures, sentences, strict=True):
            meant = _belief(seen, words, descriptions, divides).sum(1)
            if relations and (relation := _relation(words, descriptions, relations)):
                meant *= relations.fit([relation], seen.relations)[:, 0]
            if meant.max() > SURE * meant.sum():
                (first, second), divide = seen.pairs[meant.argmax()], _divide(words, divides)
                heard += [(seen.looks[first], words[:divide]), (seen.looks[second], words[divide:])]
                related.append((seen.relations[meant.argmax()], _placed(words, descriptions)))
        if not related:
            raise SpatialError("No sentence could be matched to two figures. Give more examples.")
        descriptions = _learned(heard, SURE_STEPS, seed, known=descriptions.numbers)
        relations = _learned(related, SURE_STEPS, seed, decay=RELATION_DECAY)
    assert relations
    return Judge(descriptions, relations, divides, _grammar(sentences, seed))


def _divide(words: Words, divides: dict[Cue, float]) -> int:
    return 1 + int(gap_scores(divides, words).argmax())


def _relation(words: Words, descriptions: Meanings[str], relations: Meanings[Placed]) -> Placed | None:
    """The word that tells most about the pair, beyond what it tells about one figure."""
    told = {
        placed: relations.information[placed] - descriptions.information[placed[0]]
        for placed in _placed(words, descriptions)
        if placed in relations.numbers
    }
    return max(told, key=told.__getitem__, default=None)


def _belief(seen: Seen, words: Words, descriptions: Meanings[str], divides: dict[Cue, float]) -> Floats:
    """The probability (pairs, gaps) that the words up to a gap are about one figure, and the rest another."""
    running = np.log(descriptions.fit(words, seen.looks)).cumsum(1)
    first, second = np.transpose(seen.pairs)
    scores = running[first, :-1] + running[second, -1:] - running[second, :-1]
    return np.asarray(softmax(scores + gap_scores(divides, words)))


def _learned(
    heard: Sequence[tuple[Floats, Sequence[Key]]],
    steps: int,
    seed: int,
    *,
    decay: float = DECAY,
    known: Iterable[Key] = (),
) -> Meanings[Key]:
    numbers = {key: i for i, key in enumerate(dict.fromkeys(chain(known, *(keys for _, keys in heard))))}
    said = np.zeros((len(heard), len(numbers)), np.float32)
    for row, (_, keys) in zip(said, heard, strict=True):
        row[[numbers[key] for key in keys]] = 1
    cells = [each for each, _ in heard]
    network = train(cells, said, attenuation=1, steps=steps, decay=decay, seed=seed)
    likely = network(np.array(cells)) + FLOOR
    usual = ((likely * said).sum(0) + likely.mean(0)) / (said.sum(0) + 1)  # A word seldom heard tells little.
    return Meanings(numbers, network, usual, dict(zip(numbers, np.log(usual / likely.mean(0)), strict=True)))


def _placed(words: Words, descriptions: Meanings[str]) -> list[Placed]:
    told = [descriptions.information[word] for word in words]
    return [
        (word, int(sum(told[:at]) > PHRASE) + int(sum(told[at + 1 :]) < PHRASE))
        for at, word in enumerate(words)
    ]


def _grammar(sentences: Sequence[Words], seed: int) -> Grammar | None:
    """A grammar of the sentences, unless it would turn away good ones that it has not heard."""
    cut = min(len(sentences) * 4 // 5, GRAMMAR_SAMPLES)
    grammar = learn_grammar(sentences[:cut], tries=GRAMMAR_TRIES, seed=seed)
    parsed = [grammar.parse(words) is not None for words in sentences[cut : cut + GRAMMAR_SAMPLES // 4]]
    return grammar if np.mean(parsed) >= COVERAGE else None


def sentence_of(sentence: str) -> Words:
    """A sentence's words, checked."""
    try:
        words = words_of(sentence)
    except GrammarError as error:
        raise SpatialError(str(error)) from None
    if len(words) < 3:
        raise SpatialError(f"A sentence needs three words or more, for two figures and a relation: {words}.")
    return words
