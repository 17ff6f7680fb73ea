"""Saying what happened: the lexicon's words, the aspect that the trace shows, and the learned grammar."""

from collections import Counter
from functools import cache
from itertools import takewhile
from numbers import Real
from typing import TYPE_CHECKING

from verbarm.errors import InputError
from verbarm.sentences.clauses import MODIFIERS
from verbarm.sentences.grammars import shipped, table
from verbarm.sentences.places import delivered
from verbarm_lexicon.grammar import Grammar

if TYPE_CHECKING:
    from verbarm.episode import Episode

STEM = "stem"  # The first column of a language's inflections. The others are named after their endings.


def describe(episode: "Episode", at: float | None) -> str:
    """A sentence about the whole episode, or about how things stand `at` seconds into it."""
    if at is not None and not (isinstance(at, Real) and at >= 0):
        raise InputError(f"`at` is a time in seconds from the start of the episode, not {at!r:.60}.")
    if not episode.language:
        raise InputError("Only an episode that an Agent carried out has words to be described in.")
    grammar, meaning = shipped(episode.language, "descriptions"), {"aspect": aspect(episode, at)}
    if meaning["aspect"] != "none":
        if not episode.words:
            raise InputError(f"The lexicon has no word for the schema {episode.goal['schema']}.")
        meaning |= _gist(episode, grammar)
        if meaning["aspect"] in ("iterative", "progressive"):
            meaning.pop("repetition", None)
    new = [
        (value, name.rpartition(".")[2]) for name, value in meaning.items() if name.endswith(("verb", "kind"))
    ]
    grammar = grammar.with_words(
        (f"<{word}>", _typical(grammar, feature), {feature: word}) for word, feature in new
    )
    sentence = grammar.express(meaning)
    if sentence is None:
        raise InputError(f"The grammar of descriptions has no sentence for {meaning}.")
    return _spelt(sentence.replace("<", "").replace(">", "").split(), episode.language)


def aspect(episode: "Episode", at: float | None) -> str:
    """Where the net's run stands, relative to the transitions that do the work."""
    work = [
        each for each in episode.trace if each.transition in episode.phases.effort and each.end > each.start
    ]
    rounds = [each.end for each in episode.trace if each.transition in episode.phases.rounds]
    repeated = episode.features.get("aspect") == "iterated"
    if at is None or at >= episode.recording.time[-1]:
        if not episode.succeeded:
            return "attempted"
        return "none" if not episode.trace else "iterative" if repeated and at is None else "perfect"
    if work and at < work[0].start:
        return "prospective"
    if episode.phases.effort and not work:  # It failed before the work began.
        return "prospective"
    if work and at >= work[-1].end and episode.succeeded:
        return "perfect"
    return "iterative" if repeated and rounds and at >= rounds[0] else "progressive"


def _gist(episode: "Episode", grammar: Grammar) -> dict[str, str]:
    """The features of the verb, its modifiers and its objects. A verb's particle counts as its direction."""
    verb, *modifiers = (word for each in episode.words for word in each.split())
    features = {value: name for rule in grammar.rules for name, value in rule.features if name in MODIFIERS}
    meaning = {"verb": verb, "obj.kind": episode.target}
    meaning |= {features[word]: word for word in modifiers if word in features}
    if episode.destination is not None:
        meaning.pop("dir", None)
        place = episode.recording.scene.objects[episode.destination].name
        meaning |= {
            "to.rel": episode.aimed or delivered(episode.recording, episode.destination),
            "to.kind": place,
        }
    return meaning


def _typical(grammar: Grammar, feature: str) -> str:
    return max(
        (rule for rule in grammar.rules if feature in dict(rule.features)), key=lambda rule: rule.uses
    ).word


def _spelt(words: list[str], language: str) -> str:
    """The sentence with each ending joined to its stem."""
    spelt: list[str] = []
    for word in words:
        is_ending = spelt and word != STEM and word in _inflections(language)[0]
        spelt.append(_inflected(spelt.pop(), word, language) if is_ending else word)
    text = " ".join(spelt)
    return f"{text[0].upper()}{text[1:]}."


def _inflected(stem: str, ending: str, language: str) -> str:
    """A listed verb's form; another changes as most of the verbs do that end most like it."""
    rows = _inflections(language)
    if listed := [row[ending] for row in rows if row[STEM] == stem]:
        return listed[0]
    votes = Counter[str]()
    for row in rows:
        kept = _shared(row[STEM], row[ending])
        cut, shared = len(row[STEM]) - kept, _shared(row[STEM][::-1], stem[::-1])
        if shared >= cut and (shared or row[ending] == row[STEM] + ending.lstrip("-")):
            votes[stem[: len(stem) - cut] + row[ending][kept:]] += 100**shared
    return votes.most_common(1)[0][0]


def _shared(first: str, second: str) -> int:
    """The number of letters that both begin with."""
    return len(list(takewhile(bool, map(str.__eq__, first, second))))


@cache
def _inflections(language: str) -> list[dict[str, str]]:
    return table(language, "inflections")
