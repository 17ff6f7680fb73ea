import json

import pytest
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from PIL import Image
from typer.testing import CliRunner

import verbarm
from verbarm import pictures
from verbarm.cli.app import app
from verbarm.pictures import lettering
from verbarm.validating import Trial, learning_curve

pytestmark = pytest.mark.filterwarnings("error:Glyph")
WORDS = ["толкнуть", "هل دادن", "밀다", "தள்ளு", "押す", "a$_$b"]


@pytest.fixture(scope="module")
def lexicon():
    examples = [({"way": word, "speed": i + j / 4}, word) for i, word in enumerate(WORDS) for j in range(5)]
    return verbarm.learn(examples, phrases=WORDS, aliases={"おす": "押す", "osu": "押す", "thallu": "தள்ளு"})


def test_every_letter_is_in_a_font_that_its_text_names(lexicon, tmp_path):
    trees = (pictures.merge_tree(lexicon, word) for word in ("밀다", "a$_$b"))
    for figure in (pictures.senses(lexicon), pictures.confusion(lexicon), *trees):
        pictures.save(figure, tmp_path / "picture.png")
        for text in figure.findobj(Text):
            fonts = [FT2Font(findfont(FontProperties(family=[name]))) for name in text.get_fontfamily()]
            assert all(any(font.get_char_index(ord(c)) for font in fonts) for c in text.get_text())


def test_without_a_font_words_are_transliterated(lexicon, monkeypatch):
    monkeypatch.setattr(lettering, "_family", lambda text: lettering.FONT if text.isascii() else None)
    letter = lettering.Lettering(lexicon.settings.aliases)
    assert [*map(letter, ["押す", "தள்ளு", "밀다", "push"])] == ["osu", "thallu", "milda", "push"]


def test_bars_are_as_tall_as_the_probabilities():
    lexicon = verbarm.learn([({"way": way}, "push") for way in "aaab"], method="thesis")
    (sense,) = lexicon.senses("push")
    (low, high), (_, other) = (
        bar[:, 1] for bar in pictures.senses(lexicon).axes[0].collections[0].get_segments()
    )
    assert (high - low) / (other - low) == pytest.approx((3 + 1) / (1 + 1), rel=1e-3)
    assert sense.count == 4


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "thesis"}, {"method": "thesis", "parameters": {"BatchSize": 2, "TrainingPasses": 2}}],
)
def test_the_tree_has_a_fork_for_each_merge(small_set, options):
    lexicon = verbarm.learn([(fstruct, "move") for fstruct, _ in small_set.examples()], **options)
    forks = pictures.merge_tree(lexicon, "move").axes[0].collections[0]
    assert len(forks.get_segments()) == len(lexicon.history("move").merges) > 1


def test_the_confusion_matrix_counts_the_trials(lexicon):
    trials = [Trial(("a",), ("a",))] * 3 + [Trial(("a",), ("b",)), Trial(("b",), None)]
    axes = pictures.confusion(lexicon, trials).axes[0]
    assert {text.get_position(): text.get_text() for text in axes.texts} == {
        (0, 0): "3",
        (1, 0): "1",
        (2, 1): "1",
    }
    assert axes.get_title().startswith("60.0%")


def test_a_learning_curve_rises(lexicon):
    curve = learning_curve(lexicon, splits=3, points=2)
    assert curve.sizes == [5, 24]
    assert sum(curve.label[0]) < sum(curve.label[1])


@pytest.mark.parametrize(
    "command", [["senses", "osu"], ["tree", "osu"], ["confusion"], ["curve", "--splits", "1"]]
)
def test_each_picture_has_a_command(lexicon, tmp_path, command):
    lexicon.save(tmp_path / "lexicon.json")
    arguments = ["plot", *command, "--lexicon", str(tmp_path / "lexicon.json"), "--json", "--out"]
    done = CliRunner().invoke(app, [*arguments, str(tmp_path / "a.png")], catch_exceptions=False)
    with Image.open(json.loads(done.stdout)["picture"]) as image:
        assert image.convert("L").getextrema() == (0, 255)
    with pytest.raises(verbarm.InputError, match=r"\.svg"):
        CliRunner().invoke(app, [*arguments, str(tmp_path / "a.doc")], catch_exceptions=False)
