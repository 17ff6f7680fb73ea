"""From a text to its readings, by the learned grammar; or to the reason why it has none."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import groupby

from verbarm.errors import LONGEST_QUOTE, InputError
from verbarm.sentences.clauses import Malformed, Reading, reading_of
from verbarm_lexicon.grammar import Grammar, GrammarError, Parse, Rule, words_of

MOST_CHARACTERS = 400
MOST_WORDS = 40
READINGS = 12  # Asked of the parser.
MARGIN = 9.0  # nats by which a reading may be less likely than the best. Less than passing over a word costs.
MOST_IDLE = 2  # Known words that may be passed over, and then only such as can be meaningless.
TYPO = 0.8  # How like a meaningful word an unknown one must be to be taken for a slip.
REFUSED = {  # Features that a word can have, and why a sentence with such a word moves nothing.
    "negated": "negates the command, and the arm takes only commands to do something",
    "conditional": "makes the command a condition or a choice, which the arm cannot weigh",
}


def readings(
    text: str, grammar: Grammar, verbs: Collection[str], own: Collection[str], names: Iterable[str]
) -> list[Reading]:
    """The likely readings, best first. There is at least one.

    `verbs` are the lexicon's. `own` are verbs defined by instruction, and `names` those of the objects.
    """
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"A sentence has at most {MOST_CHARACTERS} characters, and this has {len(text):,}.")
    try:
        words = words_of(text)
    except GrammarError:
        words = None
    if words is None or len(words) > MOST_WORDS:
        raise InputError(f"A sentence has at most {MOST_WORDS} words. Give it as several commands.")
    if not words:
        raise InputError("The command has no words. `verbarm words` lists the verbs.")
    names = [name for name in names if not grammar.words.issuperset(words_of(name))]
    words = _joined(words, [*names, *(verb for verb in verbs if not grammar.words.issuperset(verb.split()))])
    _refuse_what_is_no_command(words, grammar)
    new_verbs = [word for word in words if word in own or (word in verbs and not _has(grammar, word, "verb"))]
    unknown = [word for word in words if word not in grammar.words and word not in new_verbs]
    found = _parsed(words, _widened(grammar, words, new_verbs, unknown), unknown)
    if found:
        proper = {found[0].defines, *(word for name in names for word in (name, *name.split()))}
        _refuse_slips([word for word in unknown if word not in proper], grammar, verbs)
        return found
    if strange := [word for word in unknown if word not in names]:
        raise _unknown(strange, [*verbs, *own], grammar)
    quoted = " ".join(words)[:LONGEST_QUOTE]
    if not any(
        word in new_verbs or _has(grammar, word, "verb") or _has(grammar, word, "switch") for word in words
    ):
        raise InputError(f'"{quoted}" has no verb. `verbarm words` lists them.')
    raise InputError(f'Cannot make sense of "{quoted}": its words are known, but not in that order.')


def _joined(words: Sequence[str], phrases: Iterable[str]) -> tuple[str, ...]:
    """The words, with each of these phrases as one."""
    joined = list(words)
    for phrase in phrases:
        parts = list(words_of(phrase))
        for at in range(len(joined) if parts else 0):
            if joined[at : at + len(parts)] == parts:
                joined[at : at + len(parts)] = [phrase]
    return tuple(joined)


def _has(grammar: Grammar, word: str, feature: str) -> bool:
    return any(feature in sense for sense in grammar.senses(word))


def _refuse_what_is_no_command(words: Sequence[str], grammar: Grammar) -> None:
    for feature, reason in REFUSED.items():
        for word in words:
            if any(feature in sense for sense in grammar.senses(word)[:1]):
                raise InputError(f'"{word}" {reason}. Nothing was moved.')


def _widened(grammar: Grammar, words: Sequence[str], verbs: Sequence[str], unknown: Sequence[str]) -> Grammar:
    """The grammar with this sentence's new verbs. An unknown word may be a noun, and any be defined."""
    rules = [rule for rule in grammar.rules if rule.word not in verbs or "verb" not in dict(rule.features)]
    for feature, new in (("verb", verbs), ("kind", unknown), ("name", words)):
        homes: dict[
            str, float
        ] = {}  # The classes of words with just this feature, and how much each is used.
        for rule in grammar.rules:
            if rule.word and dict(rule.features).keys() == {feature}:
                homes[rule.lhs] = homes.get(rule.lhs, 0) + rule.uses
        rules += [
            Rule(home, word=word, features=frozenset({(feature, word)}), uses=uses / sum(homes.values()))
            for home, uses in homes.items()
            for word in dict.fromkeys(new)
        ]
    return Grammar(rules)


def _parsed(words: Sequence[str], grammar: Grammar, unknown: Sequence[str]) -> list[Reading]:
    """Passing over as few words as will do."""
    idle = [word for word in words if word in unknown or {} in grammar.senses(word)]
    found: list[tuple[float, Reading]] = []
    for skip in ((), idle):
        for parse in grammar.parses(words, top=READINGS, skip=skip):
            strange = sum(word in unknown for word in parse.skipped)
            few = len(parse.skipped) - strange <= MOST_IDLE and 2 * strange < len(words)
            if few and _in_one_piece(parse):
                with suppress(Malformed):
                    found.append(
                        (
                            parse.log_probability,
                            reading_of(parse.meaning | _texts(parse, words), parse.skipped),
                        )
                    )
        if found:
            break
    return [reading for log_p, reading in found if log_p > found[0][0] - MARGIN]


def _texts(parse: Parse, words: Sequence[str]) -> dict[str, str]:
    """The words of each description of an object, as its feature `text`."""
    roles = {name.rpartition(".")[0] for name in parse.sources}
    spans = {
        role: [at for name, at in parse.sources.items() if name.startswith(f"{role}.")]
        for role in roles
        if role.rpartition(".")[2] in ("obj", "to", "where")
    }
    return {f"{role}.text": " ".join(words[min(span) : max(span) + 1]) for role, span in spans.items()}


def _in_one_piece(parse: Parse) -> bool:
    """Whether no clause is interrupted by another, as the first of "lift it then push it left" could be."""
    spoken = sorted(parse.sources, key=parse.sources.__getitem__)
    clauses = [clause for clause, _ in groupby(name.split(".").count("then") for name in spoken)]
    return len(clauses) == len(set(clauses))


def _refuse_slips(words: Sequence[str], grammar: Grammar, verbs: Collection[str]) -> None:
    """To pass over "lefft" would be to push the wrong way."""
    meaningful = (
        sorted({*verbs, *(word for word in grammar.words if grammar.senses(word)[0])}) if words else []
    )
    for word in words:
        if near := get_close_matches(word, meaningful, n=1, cutoff=TYPO):
            raise InputError(f'Unknown word "{word}". Did you mean "{near[0]}"?')


def _unknown(words: Sequence[str], verbs: Sequence[str], grammar: Grammar) -> InputError:
    first = words[0][:LONGEST_QUOTE]
    near = get_close_matches(first, grammar.words, n=1, cutoff=TYPO) or get_close_matches(first, verbs, n=1)
    quoted = ", ".join(f'"{word[:LONGEST_QUOTE]}"' for word in dict.fromkeys(words))
    hint = f' Did you mean "{near[0]}"?' if near else ""
    return InputError(
        f"Unknown word{'s' * (len(set(words)) > 1)} {quoted}.{hint} `verbarm words` lists the verbs."
    )
