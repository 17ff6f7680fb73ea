"""The thesis's method against a plain transcription of its pseudo-code, and each parameter's effect."""

import math
from collections import Counter
from itertools import combinations

import pytest

from verbarm_lexicon import Lexicon, LexiconError, Parameters, learn


def transcription(examples, values, p):
    """§6.2.4 and §6.2.6 with dictionaries. A sense is its examples and its virt table."""
    virt = {f: p.virt.get(f, 0.05 if f == "schema" else 1.0) for f in values}
    model, data, waiting = {}, {}, Counter()

    def distribution(sense, f):
        seen = Counter(link[f] for link in sense[0] if f in link)
        return {v: (seen[v] + sense[1][f]) / (seen.total() + len(values[f]) * sense[1][f]) for v in values[f]}

    def similarity(pair):
        chi = [(distribution(pair[0], f), distribution(pair[1], f)) for f in values]
        return math.exp(-round(sum((r[v] - s[v]) ** 2 / (r[v] + s[v]) for r, s in chi for v in r), 9))

    def posterior(senses, links):
        tables = [(len(s[0]) / len(links), {f: distribution(s, f) for f in values}) for s in senses]
        fits = [max(n * math.prod(d[f][v] for f, v in link.items()) for n, d in tables) for link in links]
        return sum(map(math.log, fits)) - p.model_prior_weight * len(senses)

    def merge(word):
        waiting[word] = 0
        while len(senses := model[word]) > 1:
            a, b = max(combinations(senses, 2), key=similarity)
            after = [s for s in senses if s is not a and s is not b] + [(a[0] + b[0], dict(virt))]
            if similarity((a, b)) <= p.min_merge or posterior(after, data[word]) < posterior(
                senses, data[word]
            ):
                return
            model[word] = after

    def adapt():
        senses = [sense for own in model.values() for sense in own]
        for f in values if p.adapt_virtuals else ():
            wsum = virt[f] * p.virtual_inertia
            for sense in senses:
                mode = max(distribution(sense, f).values())
                excess = len(values[f]) * mode - 1
                wsum += len(sense[0]) * min((1 - mode) / excess if excess > 0 else math.inf, p.max_virtual)
            virt[f] = wsum / (sum(len(sense[0]) for sense in senses) + p.virtual_inertia)

    for link, word in examples * p.training_passes:
        model.setdefault(word, []).append(([link], dict(virt)))
        data.setdefault(word, []).append(link)
        waiting[word] += 1
        if waiting[word] >= p.batch_size:
            merge(word)
            adapt()
    if +waiting:
        for word in +waiting:
            merge(word)
        adapt()
    table = {w: [[x for f in values for x in distribution(s, f).values()] for s in model[w]] for w in model}
    return table, virt


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"BatchSize": 1},
        {"BatchSize": 5, "VirtualInertia": 5, "MaxVirtual": 2},
        {"BatchSize": 4, "AdaptVirtuals": False, "TrainingPasses": 2},
        {"ModelPriorWeight": 0.5},
        {"MinMerge": 0.5},
        {"virt": {"schema": 2, "force": 0.1}},
    ],
    ids=str,
)
def test_learning_equals_the_pseudo_code(language, parameters):
    examples = [
        ({name: str(value) for name, value in action.items()}, label.split()[0])
        for action, label in language.examples(50, seed=3, wrong=0.1)
    ]
    lexicon = learn(examples, method="thesis", parameters=parameters)
    values = {feature.name: feature.values for feature in lexicon.features.discrete}
    expected, virt = transcription(examples, values, Parameters.of(parameters))
    assert lexicon.slots[0].virtuals == pytest.approx(virt)
    for word, senses in expected.items():
        found = [
            [round(p, 9) for d in sense.distributions.values() for p in d.probabilities.values()]
            for sense in lexicon.senses(word)
        ]
        assert sorted(found) == sorted([round(p, 9) for p in sense] for sense in senses)
        assert {s.name for s in lexicon.history(word).roots} == {s.name for s in lexicon.senses(word)}


def thesis(examples, **parameters):
    return learn(examples, method="thesis", parameters=parameters, world=["size"])


PUSH = {"size": "large", "schema": "slide", "dir": "away"}
LIFT = {"size": "small", "schema": "lift", "dir": "up"}
PLAIN = [(PUSH, "push")] * 3 + [(LIFT, "lift")]


def test_min_label_leaves_an_action_unlabelled():
    posterior = 3 / 4 * 4 / 5  # The prior of "push", times P(dir=away).
    assert thesis(PLAIN, MinLabel=posterior - 0.01).label({"dir": "away"}) == "push"
    strict = thesis(PLAIN, MinLabel=posterior + 0.01)
    assert strict.label({"dir": "away"}) is None
    assert strict.label({"dir": "away"}, forced=True) == "push"
    assert strict.rank({"dir": "away"})[0] == ("push", pytest.approx(posterior / (posterior + 1 / 4 / 3)))


def test_min_obey_refuses_an_unsuitable_object():
    assert thesis(PLAIN, MinObey=0.19).obey("push", {"size": "small"})["schema"] == "slide"
    with pytest.raises(LexiconError, match='No sense of "push" fits'):
        thesis(PLAIN, MinObey=0.21).obey("push", {"size": "small"})


def test_min_set_feature_leaves_a_weak_feature_unset():
    assert thesis(PLAIN, MinSetFeature=3.9).obey("push") == {"schema": "slide", "dir": "away"}
    assert thesis(PLAIN, MinSetFeature=4.1).obey("push") == {"schema": "slide"}


def test_the_more_peaked_word_sets_a_feature():
    examples = [(PUSH, "push")] * 9 + [(PUSH | {"dir": "left"}, "push left")] * 4
    assert thesis(examples).obey("push")["dir"] == "away"
    assert thesis(examples).obey("push left")["dir"] == "left"


def test_an_explained_feature_cannot_choose_the_next_word():
    examples = [({"dir": "left"}, "nudge left")] * 20 + [({"dir": "right"}, "shift right")] * 3
    examples += [({"dir": "right"}, "shift")] * 17
    assert thesis(examples, MinExplain=1).label({"dir": "right"}) == "shift right"
    assert thesis(examples, MinExplain=0.5).label({"dir": "right"}) == "shift left"  # The commoner modifier.


def test_a_later_lesson_uses_the_adapted_virtuals(tmp_path):
    thesis(PLAIN * 5 + [(PUSH | {"size": "small"}, "push")] * 12).save(tmp_path / "lexicon.json")
    before = Lexicon.load(tmp_path / "lexicon.json")
    after = before.updated([(LIFT | {"size": "large"}, "heave")])
    virtual = before.slots[0].virtuals["size"]
    assert virtual != 1
    (heave,) = after.senses("heave")
    assert heave.distributions["size"].probabilities["large"] == pytest.approx(
        (1 + virtual) / (1 + 2 * virtual)
    )
    assert after.senses("push") == before.senses("push")


@pytest.mark.parametrize(
    "parameters",
    [{"ModelPriorWeight": 0}, {"virt": {"dir": 0}}, {"MaxVirtual": 0, "VirtualInertia": 0, "BatchSize": 1}],
    ids=str,
)
def test_the_ends_of_the_ranges_work(parameters):
    lexicon = thesis(PLAIN, **parameters)
    assert lexicon.label(PUSH) == "push"
    assert "Merging push1 and push2 (similarity" in str(lexicon.history("push"))


def test_appendix_a_spells_parameters_its_own_way():
    given = {"MinInterpret": "0.5", "AdaptVirtuals": "false", "batch_size": "inf"}
    assert Parameters.of(given) == Parameters(min_obey=0.5, adapt_virtuals=False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "theses"}, 'Unknown method "theses". Did you mean "thesis"?'),
        ({"method": "default", "parameters": {"MinLabel": 0}}, 'belong to method="thesis"'),
        ({"parameters": {"MinLable": 0}}, 'Unknown parameter "MinLable". Did you mean "min_label"'),
        ({"parameters": {"MinLabel": 2}}, 'MinLabel must be a number from 0 to 1, not "2"'),
        ({"parameters": {"MinMerge": math.nan}}, "MinMerge must be a number"),
        ({"parameters": {"BatchSize": 2.5}}, "BatchSize must be a whole number"),
        ({"parameters": {"AdaptVirtuals": "maybe"}}, "must be true or false"),
        ({"parameters": {"virt": {"shema": 1}}}, 'Unknown feature "shema" in virt'),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(LexiconError, match=message):
        learn(PLAIN, **{"method": "thesis"} | options)


def test_numbers_and_intractable_batches_are_refused_with_a_way_out():
    with pytest.raises(LexiconError, match='"speed" is a number'):
        thesis([({"speed": 1.5}, "push")])
    with pytest.raises(LexiconError, match="Set BatchSize"):
        thesis([(PUSH, "push")] * 2001)
    assert len(thesis([(PUSH, "push")] * 2001, BatchSize=10).senses("push")) == 1
