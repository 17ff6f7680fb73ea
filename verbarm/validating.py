"""Testing a lexicon's way of learning on examples that it has not heard."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

import verbarm_lexicon
from verbarm.errors import InputError
from verbarm_lexicon import Lexicon, LexiconError
from verbarm_lexicon.words import Fillers, tokens

FOLDS = 5
MOST_FOLDS = 50  # More groups than this share folds, which bounds the time taken.
PLENTY = 5000  # Test examples that pin a rate down to a point or so. Random folds stop there.
FEWEST = 5  # Examples with which a learning curve starts.
MOST_SPLITS = 1000


class Item(NamedTuple):
    """An f-struct with every label that it was given, and the group with which it is held out."""

    fstruct: Mapping[str, Any]
    labels: Sequence[Any]
    group: Hashable = None


class Trial(NamedTuple):
    """The fillers of the true label and of the lexicon's, which is None if no word fitted."""

    truth: Fillers
    said: Fillers | None


@dataclass(frozen=True)
class Recognition:
    """The shares of examples whose whole label, and whose verb, a lexicon gets right."""

    examples: int
    label: float
    verb: float


@dataclass(frozen=True)
class Curve:
    """Recognition by number of examples. `label` and `verb` have a row per size and a column per split."""

    method: str
    sizes: list[int]
    label: list[list[float]]
    verb: list[list[float]]


def items_of(lexicon: Lexicon) -> list[Item]:
    """The examples that a lexicon has heard."""
    return [Item(fstruct, [label]) for fstruct, label in lexicon.examples]


def pairs(items: Iterable[Item]) -> list[tuple[Mapping[str, Any], Any]]:
    """One example for each label."""
    return [(item.fstruct, label) for item in items for label in item.labels]


def relearned(lexicon: Lexicon, items: Sequence[Item], **changes: Any) -> Lexicon:
    """A lexicon that has the settings of this one, and has heard only these items."""
    options, used = vars(lexicon.settings) | changes, {name for item in items for name in item.fstruct}
    options["values"] = {name: values for name, values in options["values"].items() if name in used}
    if options["method"] != "thesis":
        del options["parameters"]
    return verbarm_lexicon.learn(pairs(items), **options)


def trials(whole: Lexicon, tested: Lexicon, items: Sequence[Item]) -> list[Trial]:
    """What `tested` calls each item. `whole` knows every word, and so divides the labels among slots.

    Of an item's several labels, the truth is the nearest to what was said.
    """
    said = tested.label_all(tested.familiar(item.fstruct) for item in items)
    labels = {*filter(None, said), *(label for item in items for label in item.labels)}
    fillers = {label: _fillers(whole, label) for label in labels}
    found = []
    for item, label in zip(items, said, strict=True):
        ours, truths = fillers.get(label), [fillers[each] for each in item.labels]
        nearest = max(
            (each == ours, ours is not None and each[0] == ours[0], -i) for i, each in enumerate(truths)
        )
        found.append(Trial(truths[-nearest[-1]], ours))
    return found


def scored(found: Sequence[Trial]) -> Recognition | None:
    """The shares of whole labels and of verbs that are right. None if there are no trials."""
    if not found:
        return None
    labels = sum(said == truth for truth, said in found)
    verbs = sum(said is not None and said[0] == truth[0] for truth, said in found)
    return Recognition(len(found), labels / len(found), verbs / len(found))


def on_a_fifth(lexicon: Lexicon, *, seed: int = 0) -> Recognition | None:
    """Learn again from four fifths of its examples, and test on the rest. None if there are too few."""
    items, held = items_of(lexicon), len(lexicon.examples) // FOLDS
    order = [items[number] for number in np.random.default_rng(seed).permutation(len(items))]
    return scored(trials(lexicon, relearned(lexicon, order[held:]), order[:held])) if held else None


def obey_then_label(lexicon: Lexicon, items: Sequence[Item]) -> Recognition | None:
    """The thesis's test (§8.1): obey each label in its item's world state, and label the goal."""
    found = []
    for item in items:
        state = {f: v for f, v in lexicon.familiar(item.fstruct).items() if f in lexicon.features.world}
        try:
            goal = state | lexicon.obey(item.labels[0], state)
        except LexiconError:  # A word that it never heard, or a command that it declines.
            goal = None
        (trial,) = trials(lexicon, lexicon, [item._replace(fstruct=goal or {})])
        found.append(trial if goal else trial._replace(said=None))
    return scored(found)


def cross_validate(lexicon: Lexicon, items: Sequence[Item] | None = None, *, seed: int = 0) -> list[Trial]:
    """Label each item, by default the lexicon's own examples, after learning again without its fold.

    Items of one group share a fold. Without groups, there are five folds at random.
    """
    items = items_of(lexicon) if items is None else items
    groups = sorted({item.group for item in items}, key=str)
    if len(groups) > 1:
        places = {group: place % MOST_FOLDS for place, group in enumerate(groups)}
        folds = [places[item.group] for item in items]
    elif len(items) < FOLDS:
        return []
    else:
        folds = (np.random.default_rng(seed).permutation(len(items)) % FOLDS).tolist()
    found: list[Trial] = []
    for held in sorted(set(folds)):
        train = [item for item, fold in zip(items, folds, strict=True) if fold != held]
        test = [item for item, fold in zip(items, folds, strict=True) if fold == held]
        found += trials(lexicon, relearned(lexicon, train), test)
        if len(groups) == 1 and len(found) >= PLENTY:
            break
    return found


def learning_curve(
    lexicon: Lexicon, *, method: str | None = None, splits: int = 5, points: int = 8, seed: int = 0
) -> Curve:
    """Learn from more and more of the lexicon's examples, and test on a fifth that is held out."""
    items, method = items_of(lexicon), method or lexicon.settings.method
    held = min(len(items) // FOLDS, PLENTY)
    if len(items) < 2 * FEWEST:
        raise InputError(f"A learning curve needs {2 * FEWEST} examples, and this lexicon has {len(items)}.")
    if not 1 <= splits <= MOST_SPLITS:
        raise InputError(f"The number of splits is from 1 to {MOST_SPLITS}, not {splits}.")
    sizes = sorted({round(size) for size in np.geomspace(FEWEST, len(items) - held, points)})
    curve = Curve(method, sizes, [[] for _ in sizes], [[] for _ in sizes])
    rng = np.random.default_rng(seed)
    for _ in range(splits):
        order = [items[number] for number in rng.permutation(len(items))]
        for size, labels, verbs in zip(sizes, curve.label, curve.verb, strict=True):
            learner = relearned(lexicon, order[held : held + size], method=method)
            if score := scored(trials(lexicon, learner, order[:held])):
                labels.append(score.label)
                verbs.append(score.verb)
    return curve


def _fillers(lexicon: Lexicon, label: Any) -> Fillers:
    text = label if isinstance(label, str) else " ".join(label)
    try:
        return lexicon.parse(text)
    except LexiconError:  # It has a word that was never learned, but its verb may still be right.
        words = f" {' '.join(tokens(text))} "
        return max((verb for verb in lexicon.words[0] if f" {verb} " in words), key=len, default=text), text
