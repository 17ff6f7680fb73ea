"""Dividing labels among slots, which the thesis did by hand (§7.2). Slots are stated, or else found."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from .corpus import Label
from .errors import LexiconError, quote
from .settings import VERB_SLOTS, Settings
from .words import EMPTY, MAX_COMMAND, MAX_SLOTS, Fillers, Vocabulary, group, key, trim

MAX_LABELS = 2000  # Different ones. Every word is compared with every other.

Mention = tuple[str, int]  # A modifier, and how many times its label has already said it.
FeatureOf = Callable[[Mapping[Label, Fillers], str], str | None]


@dataclass(frozen=True)
class Layout:
    """The slots' names, verb first; the same names in the order spoken; and each label's fillers."""

    names: Sequence[str]
    spoken: Sequence[str]
    fillers: Mapping[Label, Fillers]


def lay_out(labels: Mapping[Label, int], settings: Settings, feature_of: FeatureOf) -> Layout:
    """Give each label one filler per slot.

    `labels` says how often each was heard. `feature_of(words of each label, modifier)` names the
    feature that a modifier codes for, if any.
    """
    if len(labels) > MAX_LABELS:
        raise LexiconError(
            f"There are {len(labels)} different labels, and the limit is {MAX_LABELS}. Are they really words?"
        )
    for label in labels:
        if not key(_text(label)):
            raise LexiconError(f"The label {quote(_text(label))} has no words.")
        if len(_text(label)) > MAX_COMMAND:
            raise LexiconError(f"The label {quote(_text(label))} has more than {MAX_COMMAND} characters.")
    speller = _Speller(labels, settings)
    if settings.slots:
        return _stated(labels, settings, speller)
    if all(_parts(label, settings) for label in labels):
        size = max(len(_parts(label, settings) or ()) for label in labels)
        names = _numbered(_checked(size))
        return Layout(
            names, names, {label: _by_position(label, settings, speller, names) for label in labels}
        )
    return _found(labels, speller, feature_of)


class _Speller:
    """Gives each word one spelling: the stated one, or else its commonest."""

    def __init__(self, labels: Mapping[Label, int], settings: Settings) -> None:
        stated = [*settings.phrases, *(word for words in settings.slots.values() for word in words)]
        self._separator = settings.separator.strip()
        self._canonical = {key(word): trim(word) for word in stated if key(word)}
        self._aliases = {
            key(a): word for a, word in settings.aliases.items() if key(a) not in self._canonical
        }
        self._known = {*self._canonical, *self._aliases}
        spellings: Counter[str] = Counter()
        for label, count in labels.items():
            for word in self._split(label):
                spellings[trim(word)] += count
        for spelling, _ in spellings.most_common():
            self._canonical.setdefault(key(spelling), spelling)

    def word(self, text: str) -> str:
        text = self._aliases.get(key(text), text)
        return self._canonical.setdefault(key(text), trim(text)) if key(text) else EMPTY

    def words(self, label: Label) -> Fillers:
        return tuple(map(self.word, self._split(label)))

    def _split(self, label: Label) -> list[str]:
        if not isinstance(label, str):
            return [filler for filler in label if key(filler)]
        meant = [self._aliases.get(key(part), part) for part in self._group(label, self._known)]
        return self._group(" ".join(meant), self._canonical.keys() & self._known)

    def _group(self, text: str, known: Collection[str]) -> list[str]:
        parts = (text.replace(self._separator, " ") if self._separator else text).split()
        return group([part for part in parts if key(part)], known)


def _stated(labels: Collection[Label], settings: Settings, speller: _Speller) -> Layout:
    spoken = list(settings.slots)
    names = sorted(spoken, key=lambda name: name not in VERB_SLOTS)
    words = [
        dict.fromkeys(speller.word(word) for word in settings.slots[name] if key(word)) for name in names
    ]
    stated = Vocabulary(words, settings.aliases)
    fillers: dict[Label, Fillers] = {}
    for label in labels:
        if isinstance(label, str) and (read := stated.read(label)):
            fillers[label] = read
        elif isinstance(label, tuple) or len(_parts(label, settings) or ()) == len(names):
            fillers[label] = _by_position(label, settings, speller, spoken)
    for each in fillers.values():
        for slot, word in zip(words, each, strict=True):
            slot.update({word: None} if word else {})

    heard = Vocabulary(words, settings.aliases)
    for label in labels:
        if label not in fillers:
            fillers[label] = heard.read(_text(label)) or _with_new_verb(label, speller.words(label), words)
    return Layout(names, spoken, {label: fillers[label] for label in labels})


def _with_new_verb(label: Label, said: Fillers, words: Sequence[Collection[str]]) -> Fillers:
    """The fillers of a label whose one unlisted word must be its verb."""
    unlisted = [word for word in said if not any(word in slot for slot in words)]
    if len(unlisted) == 1 and (fillers := Vocabulary([unlisted, *words[1:]], {}).place(said)):
        return fillers
    if len(unlisted) > 1 or (unlisted and any(word in words[0] for word in said)):
        cause = f"no slot lists {' or '.join(map(quote, unlisted))}"
    else:
        cause = "it needs a verb, and at most one word for each other slot"
    raise LexiconError(f"The label {quote(_text(label))} does not fit the slots: {cause}.")


def _parts(label: Label, settings: Settings) -> Sequence[str] | None:
    """The label's fillers by position, if it is a tuple or is written as Appendix A writes "-trogat-at"."""
    if not isinstance(label, str):
        return label
    return label.split(settings.separator) if settings.slots and settings.separator.strip() else None


def _by_position(label: Label, settings: Settings, speller: _Speller, spoken: Sequence[str]) -> Fillers:
    parts = [speller.word(part) for part in _parts(label, settings) or ()]
    if len(parts) > len(spoken):
        raise LexiconError(f"The label {quote(_text(label))} has more words than there are slots.")
    parts += [EMPTY] * (len(spoken) - len(parts))
    verb = parts.pop(next(i for i, name in enumerate(spoken) if name in VERB_SLOTS))
    if not verb:
        raise LexiconError(f"The label {quote(_text(label))} has no verb.")
    return (verb, *parts)


def _found(labels: Mapping[Label, int], speller: _Speller, feature_of: FeatureOf) -> Layout:
    """The first word is the verb. Modifiers share a slot unless they occur together or differ in kind."""
    words = {label: speller.words(label) for label in labels}
    mentions: dict[Label, list[Mention]] = {}
    heard: Counter[Mention] = Counter()
    before: Counter[tuple[Mention, Mention]] = Counter()
    for label, (_, *modifiers) in words.items():
        if len(modifiers) >= MAX_SLOTS:
            raise LexiconError(f"The label {quote(_text(label))} has more than {MAX_SLOTS} words.")
        mentions[label] = [(word, modifiers[:i].count(word)) for i, word in enumerate(modifiers)]
        heard.update(dict.fromkeys(mentions[label], labels[label]))
        before.update(dict.fromkeys(combinations(mentions[label], 2), labels[label]))

    slots: list[dict[Mention, str | None]] = []  # Each modifier, with the feature that it codes for.
    for mention, _ in heard.most_common():
        feature = feature_of(words, mention[0])
        free = [s for s in slots if not any(before[mention, other] or before[other, mention] for other in s)]
        alike = [slot for slot in free if feature is None or feature in slot.values()]
        if not alike and (not free or len(slots) + 1 < MAX_SLOTS):
            slots.append({})
            alike = slots[-1:]
        (alike or free)[0][mention] = feature
    slots.sort(key=lambda s: sum(n * ((b in s) - (a in s)) for (a, b), n in before.items()))

    names = _numbered(_checked(1 + len(slots)))
    fillers = {
        label: (words[label][0], *(next((m[0] for m in own if m in slot), EMPTY) for slot in slots))
        for label, own in mentions.items()
    }
    return Layout(names, names, fillers)


def _checked(size: int) -> int:
    if size > MAX_SLOTS:
        raise LexiconError(f"These labels need {size} slots, and the limit is {MAX_SLOTS}.")
    return size


def _numbered(size: int) -> list[str]:
    return ["verb", *(f"slot {number}" for number in range(2, size + 1))]


def _text(label: Label) -> str:
    return label if isinstance(label, str) else " ".join(label)
