"""Reading and writing PNML."""

import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verbarm_xschemas import Call, Condition, Net, NetBuilder, Parameter, Request, Transition, pnml
from verbarm_xschemas.analysis import analyze
from verbarm_xschemas.plain import PlainNet
from verbarm_xschemas.pnml import GRAMMAR, read_pnml, to_pnml

NODES = '<place id="p"/><transition id="t"/>'
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


def document(page, kind="ptnet"):
    return f'<pnml xmlns="{GRAMMAR}pnml"><net id="n" type="{GRAMMAR}{kind}"><page>{page}</page></net></pnml>'


def arc(inside):
    return document(f'{NODES}<arc id="a" source="p" target="t">{inside}</arc>')


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "net.pnml").write_text(text, "utf-8")
        return read_pnml(tmp_path / "net.pnml")

    return read


@pytest.fixture
def schema():
    net = NetBuilder("<a & b>", marking={"spare": 2})
    move = Request("move", {"by": (0.0, 1.5), "how": Parameter("how"), "fast": True, "to": "1", "via": None})
    near, again = Condition("near"), Condition("again", setting=True)
    net.transition("move", "start", to={"moved": 2}, when=~again, does=move, until=[near, "stop"], timeout=2)
    get = Call("get", {"force": "high"}, {"object": "topmost"})
    net.transition("get", {"moved": 2}, to="done", does=get, otherwise="lost")
    return net.build()


def test_pages_references_and_weights_are_resolved(read):
    page = """
    <place id="p"><name><text>pool</text></name><initialMarking><text> 3 </text></initialMarking></place>
    <place id="q"/><transition id="t"/>
    <toolspecific tool="other"><place id="not one"/></toolspecific>
    <page><page>
      <referencePlace id="far" ref="near"/><referencePlace id="near" ref="p"/>
      <referenceTransition id="u" ref="t"/>
      <arc source="far" target="u"><inscription><text>2</text></inscription></arc>
    </page></page>
    <arc source="p" target="t"/><arc source="t" target="q"/>"""
    expected = PlainNet("n", (Transition("t", {"pool": 3}, {"q": 1}),), {"pool": 3, "q": 0})
    assert read(document(page)) == expected
    assert read(re.sub(r"<(/?)(?=\w)", r"<\1x:", document(page)).replace("xmlns", "xmlns:x")) == expected


def test_places_that_share_a_name_stay_apart(read):
    page = "".join(f'<place id="{key}"><name><text>same</text></name></place>' for key in "ab")
    assert read(document(page)).places == ("a", "b")


def test_a_net_is_read_back_equal(read, schema):
    for net in (schema, PlainNet("plain", (Transition("t", {"start": 2}, {"done": 1}),))):
        assert read(to_pnml(net).decode()) == net


names = st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=4)
tokens = st.dictionaries(names, st.integers(1, 9), max_size=2)
conditions = st.builds(Condition, names, st.booleans(), st.booleans())
numbers = st.floats(allow_nan=False, allow_infinity=False)
values = (
    st.none() | st.booleans() | names | numbers | st.tuples(numbers, numbers) | st.builds(Parameter, names)
)
arguments = st.dictionaries(names, values, max_size=2)
durative = st.builds(
    Transition,
    *(names, tokens, tokens, st.tuples(conditions)),
    st.builds(Request, names, arguments) | st.builds(Call, names, arguments),
    *(st.tuples(conditions | names), st.floats(0.1, 60), names, tokens),
)
transitions = st.lists(
    durative | st.builds(Transition, names, tokens, tokens), max_size=3, unique_by=lambda t: t.name
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(net=st.builds(Net, names, transitions.map(tuple), tokens))
def test_any_net_is_read_back_equal(tmp_path_factory, net):
    path = tmp_path_factory.getbasetemp() / "any net é.pnml"
    path.write_bytes(to_pnml(net))
    assert read_pnml(path) == net


def test_a_damaged_file_is_read_or_refused_in_one_line(read, schema):
    whole, refused = re.findall(r"\w+|\W", to_pnml(schema).decode()), 0
    for seed in range(150):
        rng, parts = Random(seed), list(whole)
        words = [at for at, part in enumerate(parts) if part.isalnum()]
        parts[rng.choice(words)] = rng.choice(["", "0", parts[rng.choice(words)]])
        try:
            read("".join(parts))
        except ValueError as error:
            assert re.fullmatch(r"Cannot read the net in .+", str(error)), seed
            refused += 1
    assert 50 < refused < 150


def test_other_tools_find_the_starts_and_ends_of_an_x_schema(read, schema):
    net = read(re.sub("<toolspecific.*</toolspecific>", "", to_pnml(schema).decode(), flags=re.DOTALL))
    assert Transition("get (fails)", {"running: get": 1}, {"lost": 1}) in net.transitions
    assert analyze(net).states == 7  # start, moving, moved, timed out, getting, done, lost


def test_an_edit_made_in_another_tool_is_not_ignored(read, schema):
    with pytest.raises(ValueError, match="has been edited"):
        read(to_pnml(schema).decode().replace("<text>2</text>", "<text>5</text>"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not well-formed"),
        ('<?xml version="1.0" encoding="klingon"?><pnml/>', "not well-formed"),
        (f'<!DOCTYPE pnml [<!ENTITY e0 "ha">{LAUGHS}]><pnml>&e9;</pnml>', "entities"),
        ('<!DOCTYPE pnml [<!ENTITY e SYSTEM "net.pnml">]><pnml>&e;</pnml>', "entities"),
        ("<svg/>", "<svg>"),
        ("<pnml/>", "0 nets"),
        (document(NODES, "symmetricnet"), "symmetricnet"),
        (document(NODES * 2), 'repeated id "p"'),
        (document('<referencePlace id="r" ref="r"/>'), 'reference "r"'),
        (document(NODES + '<arc source="p" target="p"/>'), "does not join"),
        (document(NODES + '<arc source="p" target="nowhere"/>'), "nowhere"),
        (arc("<inscription><text>0</text></inscription>"), '"0"'),
        (arc("<inscription><text>1.5\nor so</text></inscription>"), "whole number"),
        (arc('<type value="inhibitor"/>'), "inhibitor"),
        (
            document('</page><toolspecific tool="verbarm" version="1"><plain/></toolspecific><page>'),
            "damaged",
        ),
        (
            document('</page><toolspecific tool="verbarm" version="2"><plain/></toolspecific><page>'),
            "upgrade",
        ),
    ],
)
def test_a_bad_file_gets_one_line_that_names_the_cause(read, text, cause):
    with pytest.raises(ValueError, match=rf"\A.*net\.pnml.*{cause}.*\Z"):
        read(text)


@pytest.mark.parametrize("limit", ["LARGEST_FILE", "MOST_NODES"])
def test_an_oversized_file_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(pnml, limit, 1)
    with pytest.raises(ValueError, match="the limit of"):
        read(document(NODES))
