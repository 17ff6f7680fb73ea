"""Adding a word to a lexicon from a few executions."""

from collections import Counter
from collections.abc import Iterable

from verbarm.episode import Episode
from verbarm.errors import InputError
from verbarm.sets.scenario_set import Scenario
from verbarm_lexicon import Lexicon, LexiconError

Demonstration = Episode | Scenario


def taught(lexicon: Lexicon, word: str, episodes: Iterable[Demonstration]) -> Lexicon:
    """A copy of the lexicon that has heard the word for those of the episodes that succeeded.

    Words that it can already parse, such as "push left", gain examples. Anything else becomes one new verb.
    """
    if not isinstance(word, str) or not any(map(str.isalnum, word)):
        raise InputError(f"The word to teach must be some letters, not {word!r:.60}.")
    shown = list(episodes) if isinstance(episodes, Iterable) else [episodes]
    if wrong := [each for each in shown if not isinstance(each, Demonstration)]:
        raise InputError(f"Teach with episodes or scenarios, not a {type(wrong[0]).__name__}.")
    good = [each for each in shown if each.succeeded]
    if not good:
        cause = (
            f"every episode failed, the first with: {shown[0].failure}" if shown else "there are no episodes"
        )
        raise InputError(f'Cannot teach "{word}": {cause}.')
    try:
        copy = _updated(lexicon, word, good)
    except LexiconError as error:
        raise InputError(f'Cannot teach "{word:.60}". {error}') from None
    kinds = Counter(
        each.object
        if isinstance(each, Scenario)
        else each.recording.scene.objects[each.recording.target].kind
        for each in good
    )
    objects, label = copy.metadata.setdefault("objects", {}), copy.spell(copy.parse(word))
    objects[label] = dict(kinds + Counter(objects.get(label, {})))
    copy.metadata["examples"] = len(copy.examples)
    copy.metadata.pop("inputs", None)  # It is no longer what a shipped lexicon's inputs give.
    return copy


def _updated(lexicon: Lexicon, word: str, episodes: list[Demonstration]) -> Lexicon:
    try:
        label = lexicon.spell(lexicon.parse(word))
    except LexiconError:
        if any(word.strip().casefold() in slot for slot in lexicon.words[1:]):
            raise InputError(f'"{word}" is already a modifier, so it cannot also be a verb.') from None
        slots = {lexicon.slots[0].name: [word]} if lexicon.settings.slots else None
        return lexicon.updated([(each.features, word) for each in episodes], phrases=[word], slots=slots)
    return lexicon.updated([(each.features, label) for each in episodes])
