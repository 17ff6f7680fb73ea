"""Slots, stated or found; aliases; and modifiers that are optional and sparse."""

import itertools
import random
import unicodedata

import pytest

from verbarm_lexicon import Lexicon, LexiconError, learn

BOX = {"size": "large", "depressible": False}
STATED = {"verb": ["pick up"], "direction": ["left", "right"], "manner": ["gently", "repeatedly"]}
# ruff: noqa: RUF001
PREFIXES, ROOTS = {"away": "от", "toward": "при", "left": ""}, {"high": "толк", "low": "дви"}
SUFFIXES = {"once": "нуть", "iterated": "ать"}
RUSSIAN = {"prefix": ["от", "при"], "root": [*ROOTS.values()], "suffix": [*SUFFIXES.values()]}
ALIASES = {"ot": "от", "pri": "при", "tolk": "толк", "nut": "нуть", "pihnut": "толкнуть", "pod": "под"}


def with_manner(language, count, rate):
    """Speakers sometimes mention manner, and never with every verb."""
    rng = random.Random(0)
    for action, label in language.examples(count, seed=0):
        if rng.random() < rate and label.split()[0] in ("push", "press", "pull"):
            if action["aspect"] == "iterated":
                label += " repeatedly"
            elif action["force"] == "low":
                label += " gently"
        yield action, label


def russian(write):
    return [
        (
            {"dir": way, "force": force, "aspect": aspect},
            write((PREFIXES[way], ROOTS[force], SUFFIXES[aspect])),
        )
        for way, force, aspect in itertools.product(PREFIXES, ROOTS, SUFFIXES)
    ] * 5


@pytest.mark.parametrize("slots", [None, STATED], ids=["found", "stated"])
@pytest.mark.parametrize("rate", [0.25, 1])
def test_modifiers_override_verbs_that_they_were_never_heard_with(language, slots, rate):
    lexicon = language.learn(with_manner(language, 1000, rate), slots=slots)
    assert lexicon.words[1] == ("left", "right")
    for verb, schema in [("push", "slide"), ("pull", "slide"), ("shove", "slide"), ("lift", "lift")]:
        assert lexicon.obey(f"{verb} gently", BOX).items() >= {("force", "low"), ("schema", schema)}
        assert lexicon.obey(f"{verb} repeatedly", BOX).items() >= {("aspect", "iterated"), ("schema", schema)}
        assert lexicon.obey(verb, BOX)["aspect"] == "once"
    goal = lexicon.obey("gently push left", BOX)
    assert (goal["force"], goal["dir"]) == ("low", "left")


def test_a_modifier_keeps_the_meaning_that_it_has_with_one_verb():
    examples = [
        ({"schema": "slide", "dir": "away"}, "push"),
        ({"schema": "slide", "dir": "up"}, "push up"),
    ] * 40
    examples += [
        ({"schema": "lift", "dir": "left"}, "take"),
        ({"schema": "place", "dir": "down"}, "give up"),
    ] * 5
    lexicon = learn(examples)
    assert (lexicon.obey("take up")["dir"], lexicon.obey("give up")["dir"]) == ("up", "down")


def test_an_unfamiliar_object_does_not_favour_a_verbs_vaguest_sense():
    turning = {"size": "small", "schema": "rotate", "posture": "grasp"}
    sliding = {"size": "large", "schema": "slide", "posture": "palm"}
    examples = [(turning, "turn")] * 60 + [
        ({"size": "small", "schema": "slide", "posture": "pinch"}, "turn")
    ] * 6
    assert learn(examples + [(sliding, "push")] * 60, world=["size"]).obey("turn", {"size": "large"}) == {
        "schema": "rotate",
        "posture": "grasp",
    }


def test_found_slots_keep_the_spoken_order_though_manner_is_commoner():
    lexicon = learn(
        [({"x": "a"}, "push gently")] * 5 + [({"x": "b"}, "push left gently"), ({"x": "c"}, "push up")]
    )
    assert lexicon.spell(lexicon.parse("gently left push")) == "push left gently"


def test_a_word_may_be_said_twice():
    assert learn([({"x": "a"}, "tap very very fast")]).label({"x": "a"}) == "tap very very fast"


@pytest.mark.parametrize(
    ("write", "slots", "separator"),
    [
        ("".join, RUSSIAN, ""),
        (lambda parts: unicodedata.normalize("NFD", " ".join(parts).upper()), RUSSIAN, ""),
        ("-".join, {"prefix": [], "root": [], "suffix": []}, "-"),
        (tuple, {"prefix": [], "root": [], "suffix": []}, ""),
    ],
    ids=["glued", "spaced", "appendix A", "tuples"],
)
def test_three_slots_however_they_are_written(write, slots, separator, tmp_path):
    learn(russian(write), slots=slots, separator=separator, aliases=ALIASES).save(tmp_path / "russian.json")
    lexicon = Lexicon.load(tmp_path / "russian.json")
    assert [slot.name for slot in lexicon.slots] == ["root", "prefix", "suffix"]
    for action, label in russian(lambda parts: separator.join(filter(None, parts)))[:12]:
        assert (lexicon.label(action), lexicon.obey(label)) == (label, action)
    for command in ("Оттолкнуть!", "от-толк-нуть", "ottolknut'", "ot tolk нуть", "otpihnut"):
        assert lexicon.parse(command) == ("толк", "от", "нуть")
    assert lexicon.senses("TOLK") == lexicon.senses("толк")
    with pytest.raises(LexiconError, match=r'Unknown word "talk"\. Did you mean "tolk"'):
        lexicon.parse("ot talk")
    with pytest.raises(LexiconError, match='Unknown word "pod"'):  # Its word was never heard.
        lexicon.parse("pod tolk")


def test_a_combination_never_heard_can_be_said():
    *heard, (action, label) = russian("".join)[:12]
    assert learn(heard * 10, slots=RUSSIAN, separator="").label(action) == label


def test_glued_words_are_cut_where_they_fit_the_slots():
    slots = {"prefix": ["по", "под"], "root": ["двинуть", "нять"], "suffix": ["винуть"]}
    labels = ["подвинуть", "поднять", "нять винуть"]
    lexicon = learn([({"x": label}, label) for label in labels], slots=slots, separator="")
    assert lexicon.parse("подвинуть") == ("двинуть", "по", "")


def test_labels_may_use_aliases_and_other_joiners():
    labels = ["هل دادن", "هل\u200cدادن", "Hol-daadan"]
    lexicon = learn([({"x": "a"}, y) for y in labels], phrases=["هل دادن"], aliases={"hol daadan": "هل دادن"})
    assert lexicon.labels == {("هل دادن",): 3}


def test_the_verb_slot_takes_unlisted_words_wherever_they_stand():
    lexicon = learn([({"x": "a"}, "gently nudge left"), ({"x": "b"}, "pick up")], slots=STATED)
    assert lexicon.words == (("nudge", "pick up"), ("left",), ("gently",))


@pytest.mark.parametrize("method", ["default", "thesis"])
def test_a_stated_slot_may_go_unused(method, tmp_path):
    learn([({"x": "a"}, "push"), ({"x": "b"}, "pull")], slots=STATED, method=method).save(tmp_path / "a.json")
    lexicon = Lexicon.load(tmp_path / "a.json")
    assert (lexicon.label({"x": "b"}), lexicon.obey("push")) == ("pull", {"x": "a"})


@pytest.mark.parametrize(
    ("label", "options", "message"),
    [
        ("push softly", {"slots": STATED}, 'no slot lists "push" or "softly"'),
        ("push left right", {"slots": STATED}, "at most one word for each other slot"),
        ("left", {"slots": STATED}, "needs a verb"),
        (("от", "", "ать"), {"slots": RUSSIAN}, "has no verb"),
        (("a", "b", "c", "d"), {"slots": RUSSIAN}, "more words than there are slots"),
        ("push", {"slots": {"first": []}}, 'must be named "verb" or "root"'),
        ("push", {"slots": {"verb": "push"}}, "slots needs a list"),
        ("push", {"slots": ["verb"]}, "slots must map each name to a list"),
        ("push", {"aliases": {"push": ["pousser"]}}, "Aliases must map"),
    ],
)
def test_labels_and_slots_that_do_not_fit_are_named(label, options, message):
    with pytest.raises(LexiconError, match=message):
        learn([({"x": "a"}, label)], **options)
