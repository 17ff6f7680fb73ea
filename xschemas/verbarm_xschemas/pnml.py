"""Nets in the Petri Net Markup Language (ISO/IEC 15909-2), as place/transition nets."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring
from pydantic import TypeAdapter, ValidationError

from verbarm_xschemas.net import Net, Transition
from verbarm_xschemas.plain import PlainNet, unfolded

GRAMMAR = "http://www.pnml.org/version-2009/grammar/"
# How the address of a net's type ends: the standard's, and what pm4py and WoPeD call the same thing.
PT_TYPES = ("ptnet", "pnmlcoremodel", "ptNetb")
NODES = ("place", "transition", "referencePlace", "referenceTransition")
TOOL = {"tool": "verbarm", "version": "1"}
NOT_XML = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
)  # ElementTree would write these as they are.
LARGEST_FILE = 20_000_000  # bytes. About a second to parse.
MOST_NODES = 10_000  # With more, the limit on an analysis would allow only a few thousand states.


def to_pnml(net: Net) -> bytes:
    """A document in which other tools find `unfolded(net)`, and `read_pnml` finds `net`."""
    plain = unfolded(net)
    root = Element("pnml", xmlns=GRAMMAR + "pnml")
    top = _labelled(SubElement(root, "net", id="net", type=GRAMMAR + "ptnet"), name=net.name)
    page = SubElement(top, "page", id="page")
    ids = {place: f"p{number}" for number, place in enumerate(plain.places)}
    for place, key in ids.items():
        _labelled(SubElement(page, "place", id=key), name=place, initialMarking=plain.marking[place])
    for number, transition in enumerate(plain.transitions):
        key = f"t{number}"
        _labelled(SubElement(page, "transition", id=key), name=transition.name)
        arcs = [(ids[place], key, weight) for place, weight in transition.takes.items()]
        arcs += [(key, ids[place], weight) for place, weight in transition.gives.items()]
        for source, target, weight in arcs:
            arc = SubElement(page, "arc", id=f"{source}-{target}", source=source, target=target)
            _labelled(arc, inscription=weight)
    kind = "plain" if isinstance(net, PlainNet) else "xschema"
    SubElement(SubElement(top, "toolspecific", TOOL), kind).text = json.dumps(net, default=_fields)
    indent(root)
    document: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return document


def read_pnml(path: str | Path) -> Net:
    """The x-schema that `to_pnml` wrote, or else the file's plain net. Entities are never expanded."""
    with Path(path).open("rb") as file:
        document = file.read(LARGEST_FILE + 1)
    try:
        net = _net_element(document)
        return _restored(net, _plain(net))
    except ValueError as error:
        raise ValueError(" ".join(f'Cannot read the net in "{path}": {error}'.split())) from None


def _labelled(element: Element, **labels: object) -> Element:
    for tag, value in labels.items():
        SubElement(SubElement(element, tag), "text").text = NOT_XML.sub(
            "\N{REPLACEMENT CHARACTER}", str(value)
        )
    return element


def _fields(part: Any) -> dict[str, Any]:
    return dict(vars(part) if is_dataclass(part) else part)


def _net_element(document: bytes) -> Element:
    if len(document) > LARGEST_FILE:
        raise ValueError(f"it is larger than the limit of {LARGEST_FILE // 10**6} MB.")
    try:
        root = fromstring(document)
    except DefusedXmlException:
        raise ValueError("it declares XML entities, which are never expanded.") from None
    except (ParseError, LookupError) as error:
        raise ValueError(f"it is not well-formed XML ({error}).") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != "pnml":
        raise ValueError(f"its root is <{root.tag}>, not <pnml>.")
    nets = root.findall("net")
    if len(nets) != 1:
        raise ValueError(f"it holds {len(nets)} nets, not one.")
    if not nets[0].get("type", "").endswith(PT_TYPES):
        raise ValueError(f'its type is "{nets[0].get("type", "")}", not a place/transition net\'s.')
    return nets[0]


def _contents(net: Element) -> Iterator[Element]:
    """What lies on the net's pages, however deeply they nest."""
    pages = [net]
    for page in pages:
        pages += page.findall("page")
        yield from page


def _plain(net: Element) -> PlainNet:
    nodes: dict[str, Element] = {}
    for node in (each for each in _contents(net) if each.tag in NODES):
        if not node.get("id") or nodes.setdefault(node.attrib["id"], node) is not node:
            raise ValueError(f'a {node.tag} has the missing or repeated id "{node.get("id", "")}".')
    if len(nodes) > MOST_NODES:
        raise ValueError(f"it has more than the limit of {MOST_NODES:,} places and transitions.")
    nodes = _dereferenced(nodes)
    places, transitions = _names(nodes, "place"), _names(nodes, "transition")

    takes, gives = ({node: Counter[str]() for node in transitions} for _ in range(2))
    for arc in (each for each in _contents(net) if each.tag == "arc"):
        _refuse_special(arc)
        source, target = (nodes.get(arc.get(end, "")) for end in ("source", "target"))
        weight = _number(arc, "inscription", least=1)
        if source in places and target in transitions:
            takes[target][places[source]] += weight
        elif source in transitions and target in places:
            gives[source][places[target]] += weight
        else:
            raise ValueError(
                f'the arc from "{arc.get("source")}" to "{arc.get("target")}" '
                "does not join a place and a transition."
            )
    return PlainNet(
        _name(net),
        tuple(Transition(name, dict(takes[node]), dict(gives[node])) for node, name in transitions.items()),
        {name: _number(node, "initialMarking", least=0) for node, name in places.items()},
    )


def _dereferenced(nodes: Mapping[str, Element]) -> dict[str, Element]:
    """The place or transition that each id stands for."""
    known = {key: node for key, node in nodes.items() if not node.tag.startswith("reference")}
    for start in nodes:
        key, chain = start, set[str]()
        while key not in known:
            if key in chain or key not in nodes:
                raise ValueError(f'the reference "{start}" leads to no place or transition.')
            chain.add(key)
            key = nodes[key].get("ref", "")
        known |= dict.fromkeys(chain, known[key])
    return known


def _names(nodes: Mapping[str, Element], tag: str) -> dict[Element, str]:
    """The nodes of one kind, with their names, or with their ids if names would not tell them apart."""
    names = {node: _name(node) for node in nodes.values() if node.tag == tag}
    return names if len(set(names.values())) == len(names) else {node: node.attrib["id"] for node in names}


def _name(element: Element) -> str:
    return " ".join(element.findtext("name/text", "").split()) or element.get("id", "")


def _refuse_special(arc: Element) -> None:
    """Tools add inhibitor and reset arcs to files that still claim to be place/transition nets."""
    kinds = [arc.get("type"), arc.findtext("arctype/text")]
    kinds += [each.get("value") or each.findtext("text") for each in arc.findall("type")]
    for kind in filter(None, kinds):
        if kind.strip() != "normal":
            raise ValueError(f'the arc "{arc.get("id")}" is of type "{kind}", which no plain net has.')


def _number(element: Element, tag: str, *, least: int) -> int:
    """A label's whole number. Without the label, it is the least allowed."""
    label = element.find(tag)
    if label is None:
        return least
    text = label.findtext("text", "").strip()
    if not re.fullmatch(r"[0-9]{1,18}", text) or int(text) < least:
        raise ValueError(
            f'the {tag} of "{element.get("id")}" is "{text[:20]}", not a whole number of {least} or more.'
        )
    return int(text)


def _restored(net: Element, plain: PlainNet) -> Net:
    """The net that our own element describes, provided that the rest of the file still agrees."""
    element = net.find(f"toolspecific[@tool='{TOOL['tool']}']")
    if element is None or not len(element):
        return plain
    ours, way_out = element[0], "Delete that <toolspecific> element to read it as a plain net."
    if (version := element.get("version")) != TOOL["version"]:
        raise ValueError(f'verbarm\'s element has the version "{version}", so upgrade verbarm. {way_out}')
    try:
        restored: Net = TypeAdapter(PlainNet if ours.tag == "plain" else Net).validate_json(ours.text or "")
    except ValidationError as error:
        raise ValueError(f"verbarm's element is damaged ({error.errors()[0]['msg']}). {way_out}") from None
    expected = _plain(_net_element(to_pnml(restored)))
    if _structure(expected) != _structure(plain):
        raise ValueError(f"it has been edited, and verbarm's element no longer describes it. {way_out}")
    return restored


def _structure(net: PlainNet) -> object:
    return net.marking, {transition.name: transition for transition in net.transitions}
