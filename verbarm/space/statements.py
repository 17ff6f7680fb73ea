"""Material for the L0 task: random pictures, and model-labelled statements about them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np

import verbarm_assets
from verbarm.errors import choose
from verbarm.space.clips import SLACK, Body, Pair, body_round, random_place
from verbarm.space.labelling import facts_of
from verbarm.space.viewing import RING
from verbarm_lexicon.l0 import Figure
from verbarm_sim.rotations import Array

OUTLINES = {
    "circle": RING,
    "square": RING[2::4] * 1.2,
    "triangle": np.array([[-1, -0.87], [1, -0.87], [0, 0.87]]),
    "bar": RING[2::4] * [1.7, 0.55],
}
RELATIONS = ("top", "bottom", "left", "right", "inside", "touching")
KINDS = (("small", "large"), ("dark", "light"), tuple(OUTLINES))  # In the order in which they are said.
SMALL, LARGE = 0.8, 1.6  # Sizes run from 0.4 to 3, and those between these have no word.
DARK, LIGHT = 0.4, 0.6
MENTION = 0.45  # The chance that an adjective which fits is said.
NESTED = 0.15  # The share of pictures that start with one figure in another, which is rare by chance.
FRONTED = 0.3  # The chance that the landmark is named first, where the language allows it.


class Claim(NamedTuple):
    """That some figure of one description stands in a relation to some figure of another."""

    trajector: tuple[str, ...]  # One of each of KINDS, or "".
    relation: str
    landmark: tuple[str, ...]
    fronted: bool


class Picture(NamedTuple):
    """What the learner sees, and what only the labeller knows."""

    figures: list[Figure]
    kinds: list[tuple[str, ...]]
    relations: dict[str, list[tuple[int, int]]]

    def bears_out(self, claim: Claim) -> bool:
        """Whether a claim is true."""

        def fits(description: tuple[str, ...], number: int) -> bool:
            return set(description) <= {"", *self.kinds[number]}

        pairs = self.relations.get(claim.relation, ())
        return any(fits(claim.trajector, a) and fits(claim.landmark, b) for a, b in pairs)


def examples(language: str, count: int, seed: int = 0) -> list[tuple[list[Figure], str]]:
    """Pictures, each with a true sentence."""
    rng = np.random.default_rng([seed, 0])
    pictures = (random_picture(rng) for _ in range(count))
    return [(picture.figures, say(_true_claim(picture, rng), language)) for picture in pictures]


def minimal_pairs(language: str, change: str, seed: int = 0) -> Iterator[tuple[list[Figure], str, str]]:
    """Endless pictures, each with a true sentence and a false one that is just as grammatical.

    They differ in one "word", or in "order": phrases, nouns or adjectives change places, and still agree.
    """
    change, rng = choose("change", change, ("word", "order")), np.random.default_rng([seed, 1])
    while True:
        picture = random_picture(rng)
        claim = _true_claim(picture, rng)
        true = say(claim, language)
        others = _replaced(claim) if change == "word" else _reordered(claim)
        false = [say(other, language) for other in others if not picture.bears_out(other)]
        if change == "word":
            false = [each for each in false if _one_word_apart(true.split(), each.split())]
        if false:
            yield picture.figures, true, false[rng.integers(len(false))]


def say(claim: Claim, language: str) -> str:
    """A claim as a sentence."""
    languages = verbarm_assets.table("spatial/l0")
    table = languages[choose("language", language, languages)]

    def phrase(description: tuple[str, ...], case: str) -> str:
        noun, gender = table["nouns"][description[-1]]
        article, ending = (table.get(part, {}).get(case, [""])[gender] for part in ("articles", "endings"))
        return " ".join(
            [article, *(table["adjectives"][each] + ending for each in description[:-1] if each), noun]
        )

    clause: str = table["clauses"][claim.relation][-claim.fronted]
    landmark = {case: phrase(claim.landmark, case) for case in ("lm", "lm_acc")}
    return " ".join(clause.format(tr=phrase(claim.trajector, "tr"), **landmark).split())


def random_picture(rng: np.random.Generator) -> Picture:
    """Two to four figures, which may touch or hold each other but do not overlap."""
    placed: list[tuple[Body, Array]] = []
    picture, count = Picture([], [], defaultdict(list)), rng.integers(2, 5)
    nested = rng.random() < NESTED
    while len(placed) < count:
        shape, size, shade = str(rng.choice(KINDS[2])), 0.4 * 7.5 ** rng.random(), rng.random()
        if nested and len(placed) < 2:
            size = rng.uniform(0.4, 1.2) if placed else rng.uniform(1.4, 3)
        points = OUTLINES[shape] * size * rng.uniform(0.93, 1.07, 2)
        body = body_round(points[:, ::-1] if rng.random() < 0.3 else points)
        at: Array = np.zeros(2)
        if placed:
            anchor, where = placed[rng.integers(len(placed))]
            at = where + random_place(rng, Pair(body, anchor))
            if nested and len(placed) == 1:
                at, nested = anchor.half * rng.uniform(-0.4, 0.4, 2), False
        if all(
            _clear(body, other, at - where) or _within(body, other, at - where) for other, where in placed
        ):
            placed.append((body, at))
            picture.figures.append(Figure(body.points + at, shade))
            picture.kinds.append(
                (_word(size, SMALL, LARGE, KINDS[0]), _word(shade, DARK, LIGHT, KINDS[1]), shape)
            )
    for a, b in permutations(range(count), 2):
        (body, at), (other, where) = placed[a], placed[b]
        if not _within(other, body, where - at):
            for relation in facts_of(Pair(body, other), (at - where)[None]).intersection(RELATIONS):
                picture.relations[relation].append((a, b))
    return picture


def _clear(body: Body, other: Body, offset: Array) -> bool:
    pair = Pair(body, other)
    normals, offsets = pair.planes
    return bool((normals @ offset - offsets).max() >= -SLACK * pair.radius)


def _within(body: Body, other: Body, offset: Array) -> bool:
    return bool((other.normals @ offset + body.reach(other.normals) < other.reach(other.normals)).all())


def _word(value: float, low: float, high: float, words: tuple[str, ...]) -> str:
    return words[0] if value < low else words[1] if value > high else ""


def _true_claim(picture: Picture, rng: np.random.Generator) -> Claim:
    relation = str(rng.choice(sorted(picture.relations)))
    pair = picture.relations[relation][rng.integers(len(picture.relations[relation]))]
    trajector, landmark = (
        (*(each if rng.random() < MENTION else "" for each in picture.kinds[i][:-1]), picture.kinds[i][-1])
        for i in pair
    )
    return Claim(trajector, relation, landmark, rng.random() < FRONTED)


def _replaced(claim: Claim) -> Iterator[Claim]:
    yield from (claim._replace(relation=relation) for relation in RELATIONS)
    for at, kind in enumerate(KINDS):
        for word in kind:
            yield claim._replace(trajector=_with(claim.trajector, at, word))
            yield claim._replace(landmark=_with(claim.landmark, at, word))


def _reordered(claim: Claim) -> Iterator[Claim]:
    ours, theirs = claim.trajector, claim.landmark
    yield claim._replace(trajector=theirs, landmark=ours)
    for at in range(len(KINDS)):
        yield claim._replace(trajector=_with(ours, at, theirs[at]), landmark=_with(theirs, at, ours[at]))


def _with(description: tuple[str, ...], at: int, word: str) -> tuple[str, ...]:
    return (*description[:at], word, *description[at + 1 :])


def _one_word_apart(ours: list[str], theirs: list[str]) -> bool:
    return len(ours) == len(theirs) and sum(a != b for a, b in zip(ours, theirs, strict=True)) == 1
