import unicodedata
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verbarm_lexicon import LexiconError, learn


def lexicon_of(*labels, **options):
    return learn([({"x": str(i)}, label) for i, label in enumerate(labels)], **options)


def test_words_are_listed_by_slot(lexicon):
    assert lexicon.words == (
        ("lift", "pick up", "press", "pull", "push", "shove", "slide"),
        ("left", "right"),
    )


@pytest.mark.parametrize("command", ["pick up", "pickup", "Pick-Up", " PICK_UP! ", "pick\n\tup"])
def test_spelling_does_not_matter(lexicon, command):
    assert lexicon.parse(command) == ("pick up", "")


@pytest.mark.parametrize("command", ["push left", "Left, push.", "push-left", "PushLeft"])
def test_order_and_spacing_do_not_matter(lexicon, command):
    assert lexicon.parse(command) == ("push", "left")


def test_spellings_in_labels_are_one_word():
    lexicon = lexicon_of("Pick-Up", "pickup left", "pick  up", "Push!", "push up", phrases=["pick up"])
    assert lexicon.words == (("pick up", "push"), ("left", "up"))
    assert lexicon.parse("up pick up") == ("pick up", "up")


def test_other_scripts_keep_their_marks_and_lose_their_case():
    lexicon = lexicon_of("толкай", "stoßen", "தள்ளு", "தள்ளி", "밀다")
    assert len(lexicon.words[0]) == 5
    assert lexicon.parse("ТОЛКАЙ") == ("толкай",)
    assert lexicon.parse("STOSSEN") == ("stoßen",)
    assert lexicon.parse(unicodedata.normalize("NFD", "밀다")) == ("밀다",)


def test_a_word_of_two_slots_takes_the_free_one():
    lexicon = lexicon_of("back", "push back")
    assert lexicon.parse("back") == ("back", "")
    assert lexicon.parse("back push") == ("push", "back")
    with pytest.raises(LexiconError, match="too many words"):
        lexicon.parse("back push back")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("shuv left", 'Unknown word "shuv". Did you mean "shove"?'),
        ("xyzzy", 'Unknown word "xyzzy". Choose from "lift", "pick up",'),
        (" ?\n", "The command is empty."),
        ("push\npull", '"push" and "pull" are both verbs.'),
        ("push left right", '"left" and "right" are both modifiers'),
        ("left", '"left" needs a verb'),
        ("push " * 1000, "The command is too long"),
    ],
)
def test_bad_commands_get_one_clear_line(lexicon, command, message):
    with pytest.raises(LexiconError) as error:
        lexicon.parse(command)
    assert str(error.value).startswith(message)
    assert "\n" not in str(error.value)


def test_aspiration_and_tone_marks_keep_words_apart():
    words = ("pʰa⁵⁵", "pha55", "pʰa²¹")
    lexicon = learn([({"which": word}, word) for word in words] * 3)
    assert [lexicon.parse(word)[0] for word in words] == list(words)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(["push", "Left", "pick", "up", "-", " "]) | st.text(max_size=2), max_size=6))
def test_any_command_is_refused_or_spells_what_it_parses_to(lexicon, parts):
    with suppress(LexiconError):
        fillers = lexicon.parse("".join(parts))
        assert lexicon.parse(lexicon.spell(fillers)) == fillers
