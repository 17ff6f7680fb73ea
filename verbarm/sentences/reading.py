"""From a text to its readings, by the learned grammar; or to the reason why it has none."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import groupby

from verbarm.errors import LONGEST_QUOTE, InputError
from verbarm.sentences.clauses import Malformed, Reading, reading_of
from verbarm.sentences.grammars import Asides, asides_of, shipped
from verbarm_lexicon.grammar import Grammar, GrammarError, Parse, Rule, words_of

MOST_CHARACTERS = 400
MOST_WORDS = 40
READINGS = 12  # Asked of the parser.
MARGIN = 9.0  # nats by which a reading may be less likely than the best. Less than passing over a word costs.
TYPO = 0.8  # How like a meaningful word an unknown one must be to be taken for a slip.
DESCRIBING = ("colour", "size", "side", "kind", "part")  # Features whose words an adjective may precede.
ONE_WORD = 'A new verb is one word, and its steps are commands about "it".'
REFUSED = {  # Features that a word can have, and why a sentence with such a word moves nothing.
    "negated": "negates the command, and the arm takes only commands to do something",
    "conditional": "makes the command a condition or a choice, which the arm cannot weigh",
}


def readings(
    text: str, language: str, verbs: Collection[str], own: Collection[str], names: Iterable[str]
) -> list[Reading]:
    """The likely readings, best first. There is at least one.

    `verbs` are the lexicon's. `own` are verbs defined by instruction, and `names` those of the objects.
    """
    grammar, asides = shipped(language, "commands"), asides_of(language)
    names = [name for name in names if not grammar.words.issuperset(words_of(name))]
    phrases = (verb for verb in verbs if not grammar.words.issuperset(verb.split()))
    words = _joined(_words(text), [*names, *phrases, *asides.idle])
    _refuse_what_is_no_command(words, grammar)
    new_verbs = [word for word in words if word in own or (word in verbs and not _has(grammar, word, "verb"))]
    known = {*grammar.words, *new_verbs, *asides.idle} - {*names}
    unknown = [word for word in words if word not in known]
    widened = _widened(grammar, words, new_verbs, unknown)
    found = _parsed(words, widened, unknown, asides)
    proper = {word for name in names for word in (name, *name.split())}
    strange = [word for word in unknown if word not in proper and not (found and word == found[0].defines)]
    if amounts := [word for word in strange if word[0].isdigit() or word in asides.amounts]:
        raise InputError(
            f'"{amounts[0]:.{LONGEST_QUOTE}}" gives an amount, and the arm obeys no count, distance, angle or'
            " time. Nothing was moved."
        )
    has_verb = any(
        word in new_verbs or _has(grammar, word, "verb") or _has(grammar, word, "switch") for word in words
    )
    if not found:
        if begun := widened.parse([*words[:2], min(verbs)]):
            name = begun.meaning.get("name")
            if name and set(strange) <= {name}:
                raise InputError(f'Cannot make sense of the definition of "{name}". {ONE_WORD}')
            strange = [word for word in strange if word != name]
        raise _not_understood(words, strange, grammar, () if has_verb else (*verbs, *own))
    _refuse_slips(strange, grammar, verbs)
    if found[0].defines:
        _refuse_a_name_of_several_words(text, found[0])
    return found


def _words(text: str) -> tuple[str, ...]:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"A sentence has at most {MOST_CHARACTERS} characters, and this has {len(text):,}.")
    with suppress(GrammarError):
        words = words_of(text)
        if not words:
            raise InputError("The command has no words. `verbarm words` lists the verbs.")
        if len(words) <= MOST_WORDS:
            return words
    raise InputError(f"A sentence has at most {MOST_WORDS} words. Give it as several commands.")


def _places(words: Sequence[str], phrase: str) -> Iterator[range]:
    """Where a phrase is said."""
    parts = words_of(phrase)
    spans = (range(at, at + len(parts)) for at in range(len(words) if parts else 0))
    return (span for span in spans if tuple(words[span.start : span.stop]) == parts)


def _joined(words: Sequence[str], phrases: Iterable[str]) -> tuple[str, ...]:
    """The words, with each of these phrases as one."""
    joined = list(words)
    for phrase in phrases:
        for span in _places(joined, phrase):
            joined[span.start : span.stop] = [phrase]
    return tuple(joined)


def _has(grammar: Grammar, word: str, feature: str) -> bool:
    return any(feature in sense for sense in grammar.senses(word))


def _widened(grammar: Grammar, words: Sequence[str], verbs: Sequence[str], unknown: Sequence[str]) -> Grammar:
    """The grammar with this sentence's new verbs. An unknown word may be a noun, and any be defined."""
    rules = [rule for rule in grammar.rules if rule.word not in verbs or "verb" not in dict(rule.features)]
    uses = defaultdict[str, Counter[str]](Counter)  # For a feature, the classes of words with just that one.
    for rule in grammar.rules:
        if rule.word and len(rule.features) == 1:
            uses[min(rule.features)[0]][rule.lhs] += round(rule.uses)
    for feature, new in (("verb", verbs), ("kind", unknown), ("name", words)):
        rules += [
            Rule(home, word=word, features=frozenset({(feature, word)}), uses=count / uses[feature].total())
            for home, count in uses[feature].items()
            for word in dict.fromkeys(new)
        ]
    return Grammar(rules)


def _parsed(words: Sequence[str], grammar: Grammar, unknown: Sequence[str], asides: Asides) -> list[Reading]:
    """Passing over as few words as will do."""
    extents = [span for phrase in asides.extents for span in _places(words, phrase)]
    found: list[tuple[float, Reading]] = []
    for skip in ((), {*unknown, *asides.idle}):
        for parse in grammar.parses(words, top=READINGS, skip=skip):
            doubtful = {at for at in parse.skipped_at if words[at] not in asides.idle}
            if not (_in_one_piece(parse) and all(_is_adjective(at, parse, words, asides) for at in doubtful)):
                continue
            unheeded = [span for span in extents if not {*span} & {*parse.sources.values()}]
            ignored = _phrases(words, {*parse.skipped_at}.union(*unheeded))
            try:
                reading = reading_of(parse.meaning | _texts(parse, words), ignored)
            except Malformed as fault:
                if fault.args and not found:
                    raise InputError(*fault.args) from None
                continue
            # Without an adjective, a description of one object fits that one or is ambiguous.
            if not (doubtful and any(each.several or each.any for each in reading.references)):
                found.append((parse.log_probability, reading))
        if found:
            break
    return [reading for log_p, reading in found if log_p > found[0][0] - MARGIN]


def _is_adjective(at: int, parse: Parse, words: Sequence[str], asides: Asides) -> bool:
    """Whether a skipped word is inside a description. Elsewhere it could be "almost", or another verb."""
    heard = [each for each in range(len(words)) if each not in parse.skipped_at or words[each] in asides.idle]
    before = max((each for each in heard if each < at), default=None)
    after = min((each for each in heard if each > at), default=None)
    describing = {each for name, each in parse.sources.items() if name.rpartition(".")[2] in DESCRIBING}
    opening = {each for name, each in parse.sources.items() if name.endswith((".any", ".other"))}
    opening |= {each for each in heard if words[each] in asides.articles}
    return after in describing and before in describing | opening


def _phrases(words: Sequence[str], positions: Collection[int]) -> tuple[str, ...]:
    """The words at these positions, with neighbours together."""
    runs = groupby(enumerate(words), key=lambda each: each[0] in positions)
    return tuple(" ".join(word for _, word in run) for chosen, run in runs if chosen)


def _texts(parse: Parse, words: Sequence[str]) -> dict[str, str]:
    """The words of each description of an object, as its feature `text`."""
    roles = {name.rpartition(".")[0] for name in parse.sources}
    spans = {
        role: [
            at
            for name, at in parse.sources.items()
            if name.startswith(f"{role}.") and not name.startswith(f"{role}.also.")
        ]
        for role in roles
        if _is_a_thing(role)
    }
    return {f"{role}.text": " ".join(words[min(span) : max(span) + 1]) for role, span in spans.items()}


def _in_one_piece(parse: Parse) -> bool:
    """Whether the clauses come one by one, and no description is interrupted.

    In "push the block on the left to the right", "left" could be the direction, and "right" tell which block.
    """
    spoken = sorted(parse.sources, key=parse.sources.__getitem__)
    clauses = [name.split(".").count("then") for name in spoken]
    # A word such as "into" gives features to the clause and to a role. It counts as the role's.
    owners = {
        parse.sources[name]: name.rpartition(".")[0] for name in sorted(spoken, key=lambda n: n.count("."))
    }
    roles = [role for role, _ in groupby(owners[at] for at in sorted(owners)) if _is_a_thing(role)]
    return clauses == sorted(clauses) and len(roles) == len(set(roles))


def _is_a_thing(role: str) -> bool:
    return role.rpartition(".")[2] in ("obj", "to", "where", "also")


def _refuse_what_is_no_command(words: Sequence[str], grammar: Grammar) -> None:
    for feature, reason in REFUSED.items():
        for word in words:
            if any(feature in sense for sense in grammar.senses(word)[:1]):
                raise InputError(f'"{word}" {reason}. Nothing was moved.')


def _refuse_slips(words: Sequence[str], grammar: Grammar, verbs: Collection[str]) -> None:
    """To pass over "blu" could be to take the wrong block."""
    for word in words:
        meaningful = sorted({*verbs, *(each for each in grammar.words if grammar.senses(each)[0])})
        if near := get_close_matches(word, meaningful, n=1, cutoff=TYPO):
            raise InputError(f'Unknown word "{word}". Did you mean "{near[0]}"?')


def _refuse_a_name_of_several_words(text: str, reading: Reading) -> None:
    """Without its comma, "to double tap, tap then tap" would define "double" as three taps."""
    head, *rest = map(words_of, text.split(","))
    if rest and head[-2:-1] == (reading.defines,) and rest[0][:1] and len(reading.clauses) > 1:
        first, second = (clause.verb.split()[:1] for clause in reading.clauses[:2])
        if [head[-1]] == first and [rest[0][0]] == second:
            raise InputError(ONE_WORD)


def _not_understood(
    words: Sequence[str], strange: Sequence[str], grammar: Grammar, verbs: Sequence[str]
) -> InputError:
    """`verbs` are given if the sentence lacks one."""
    listing = " `verbarm words` lists the verbs." * bool(verbs)
    if not strange:
        quoted = " ".join(words)[:LONGEST_QUOTE]
        if verbs:
            return InputError(f'"{quoted}" has no verb.{listing}')
        return InputError(f'Cannot make sense of "{quoted}": its words are known, but not in that order.')
    quoted = ", ".join(f'"{word[:LONGEST_QUOTE]}"' for word in dict.fromkeys(strange))
    first = strange[0][:LONGEST_QUOTE]
    alike = (word for word in grammar.words if word[0] == first[0])
    near = get_close_matches(first, alike, n=1, cutoff=TYPO) or get_close_matches(first, verbs, n=1)
    hint = f' Did you mean "{near[0]}"?' if near else ""
    return InputError(f"Unknown word{'s' * (len(set(strange)) > 1)} {quoted}.{hint}{listing}")
