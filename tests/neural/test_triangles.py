"""Word senses as triangle units, checked against the learner's algorithms and against plain arithmetic."""

import numpy as np
import pytest

import verbarm
from verbarm.errors import InputError
from verbarm.learning import recognition, shipped_path
from verbarm.linking.features import VALUES
from verbarm.neural.competition import winners
from verbarm.neural.place_code import PlaceCode
from verbarm.neural.recruitment import Pool, recruit
from verbarm.neural.words import TriangleLexicon
from verbarm_lexicon import Lexicon, LexiconError, learn
from verbarm_lexicon.features import Discrete, Features

# Figure 5.2's two senses of "push", and a rival.
PUSH = [
    *[({"size": "large", "schema": "slide", "posture": "palm", "dir": "away"}, "push")] * 6,
    *[({"size": "small", "schema": "depress", "posture": "index", "dir": "down"}, "push")] * 6,
    *[({"size": "small", "schema": "slide", "posture": "grasp", "dir": "toward"}, "pull")] * 6,
]


@pytest.fixture(scope="module")
def english():
    return Lexicon.load(shipped_path("english"))


def jumbled(lexicon, count=150):
    """F-structs that were heard, their halves, and ones with random values."""
    rng, heard = np.random.default_rng(0), [fstruct for fstruct, _ in lexicon.examples][:count]
    halves = [{name: v for name, v in each.items() if rng.random() < 0.5} for each in heard]
    random = [{name: str(rng.choice(VALUES[name])) for name in each} for each in heard]
    return [lexicon.familiar(each) for each in heard + halves + random]


def test_the_strongest_unit_wins_and_a_tie_ends():
    potentials = np.random.default_rng(0).normal(0, 0.01, (40, 200))
    assert np.array_equal(winners(potentials), potentials == potentials.max(axis=0))
    assert winners(np.zeros((5, 1))).sum() == 1


@pytest.mark.parametrize("forced", [False, True])
@pytest.mark.parametrize("language", ["english", "russian"])
def test_units_say_what_the_algorithm_says(language, forced):
    lexicon = Lexicon.load(shipped_path(language))
    fstructs = jumbled(lexicon)
    expected = lexicon.label_all(fstructs, forced=forced)
    assert TriangleLexicon(lexicon).label_all(fstructs, forced=forced) == expected
    assert (None in expected) != forced


@pytest.mark.parametrize("forced", [False, True])
def test_units_say_what_the_thesis_says(english, forced):
    lexicon = verbarm.learn(list(english.examples)[:120], method="thesis", parameters={"MinExplain": 0.8})
    fstructs = jumbled(lexicon)
    for fstruct, said in zip(
        fstructs, TriangleLexicon(lexicon).label_all(fstructs, forced=forced), strict=True
    ):
        if said != lexicon.label(fstruct, forced=forced):  # Rounding may break an exact tie either way.
            ranked = lexicon.rank(fstruct)
            assert dict(ranked)[said] == pytest.approx(ranked[0][1], abs=1e-12)


def test_numbers_are_place_coded():
    rng = np.random.default_rng(0)
    means = {"nudge": 3, "push": 10, "shove": 30}
    lexicon = learn(
        [({"newtons": rng.normal(m, m / 6)}, word) for word, m in means.items() for _ in range(30)]
    )
    units, fstructs = TriangleLexicon(lexicon), [{"newtons": force} for force in np.linspace(0, 45, 200)]
    assert np.mean(np.equal(units.label_all(fstructs), lexicon.label_all(fstructs))) >= 0.99
    assert float(units.obey("push")["newtons"]) == pytest.approx(10, abs=1.5)


def test_the_links_decide_the_label():
    units = TriangleLexicon(learn(PUSH, world=["size"]))
    assert units.label({"dir": "toward"}) == "pull"
    units.units[0].plain.from_values.data[:] = 0
    assert units.label({"dir": "toward"}, forced=True) == "push"  # Only the commoner word's bias is left.


@pytest.mark.parametrize("method", ["default", "thesis"])
def test_the_world_state_chooses_the_sense_to_obey(method):
    units = TriangleLexicon(learn(PUSH, world=["size"], method=method))
    assert units.obey("push", {"size": "large"}) == {"schema": "slide", "posture": "palm", "dir": "away"}
    assert units.obey("push", {"size": "small"}) == {"schema": "depress", "posture": "index", "dir": "down"}
    assert units.obey("push", {"size": "small"}, allow=lambda goal: goal["dir"] != "down")["dir"] == "away"
    with pytest.raises(LexiconError, match="world-state"):
        units.obey("push", {"dir": "away"})


def test_a_modifier_imposes_its_value(english):
    units = TriangleLexicon(english)
    assert [units.obey(command)["dir"] for command in ("push", "push left", "pull")] == [
        "away",
        "left",
        "toward",
    ]
    assert units.obey("push gently")["force"] == "low"


def test_the_agent_obeys_and_learns_with_units():
    agent = verbarm.Agent(engine="neural")
    episode = agent.do("shove left", "box", seed=3)
    assert (episode.succeeded, episode.label) == (True, "shove left")
    assert isinstance(agent.teach("barge", [episode]).lexicon, TriangleLexicon)


def test_recruitment_has_the_three_cases():
    features = Features([Discrete(name, ("a", "b", "c")) for name in "uvwxyz"], ())
    code = PlaceCode(features)
    pool = Pool(code, None, np.random.default_rng(0))

    def hear(text):
        before = pool.cases.copy()
        pool.hear(0, code.activate(features.encode([dict(zip("uvwxyz", text, strict=True))]))[:, 0])
        return next(iter(pool.cases - before))

    assert [hear(text) for text in ("aaaaaa", "aaaaaa", "aabbbb", "aabbbb", "aaaabb")] == [2, 1, 2, 1, 3]
    (merged,) = pool.slot("verb", ["push"]).senses
    assert (merged.count, merged.distributions["w"].counts) == (5, {"a": 3, "b": 2, "c": 0})


def test_recruitment_learns_nearly_as_well_as_merging(english, tmp_path):
    examples = list(english.examples)
    train, test = examples[:1000], examples[1000:2000]
    merged = verbarm.learn(train, **verbarm.Informant().spelling)
    recruited = recruit(train, like=merged)
    assert recognition(recruited, test).label > recognition(merged, test).label - 0.05
    recruited.save(tmp_path / "recruited.json")
    assert recognition(Lexicon.load(tmp_path / "recruited.json"), test) == recognition(recruited, test)


def test_recruitment_refuses_numbers():
    with pytest.raises(InputError, match="newtons"):
        recruit([({"newtons": 3.0}, "nudge")])
