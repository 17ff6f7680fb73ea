"""A scenario as one flat row, and what each column means."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from operator import attrgetter

from verbarm.linking import features
from verbarm.linking.features import VALUES, Scale
from verbarm.sets.scenario_set import Scenario

HEADER = ("column", "type", "unit", "values", "description")


@dataclass(frozen=True)
class Column:
    """One entry of a codebook. `read` gives its cell for a scenario, or None for a blank."""

    name: str
    type: str
    description: str
    unit: str = ""
    values: Iterable[str] = ()
    read: Callable[[Scenario], object] = field(default=lambda _: None, repr=False)

    @property
    def entry(self) -> tuple[str, ...]:
        """Its cells under `HEADER`."""
        return self.name, self.type, self.unit, "; ".join(self.values), self.description


RESPONSE = (
    Column("language", "text", "The language of the response. Blank if the scenario has none."),
    Column("speaker", "text", 'Who responded. "informant" is a program that watches the recording.'),
    Column("source", "category", 'A "model" response is model-labelled.', values=("person", "model")),
    Column("time", "text", "When the response was stored, in ISO 8601."),
    Column("trial", "integer", "Its place among the speaker's responses, from 0."),
    Column("said", "text", "What was said."),
    Column("label", "text", "The label that it is coded as. Blank if no word fits."),
)
_ALWAYS = (
    Column("scenario", "text", "The scenario's id in its set.", read=attrgetter("id")),
    Column("object", "text", "The kind of object that was acted on.", read=attrgetter("object")),
    Column(
        "succeeded", "boolean", "Whether the net finished and had its effect.", read=attrgetter("succeeded")
    ),
    Column("failure", "text", "Why it did not. Blank for a success.", read=attrgetter("failure")),
)
_SOMETIMES = (
    Column("command", "text", "What the arm was told.", read=attrgetter("command")),
    Column(
        "obeyed", "boolean", "Whether the informant accepts that; model-labelled.", read=attrgetter("obeyed")
    ),
    Column("seed", "integer", "At which the environments pose this task.", read=attrgetter("seed")),
    Column(
        "flags",
        "text",
        "How it failed or missed its design.",
        read=lambda each: "; ".join(each.flags) or None,
    ),
)
_FEATURES = {
    "size": "Whether the object is small or large.",
    "elongated": "Whether the object is elongated.",
    "depressible": "Whether the object is a button.",
    "contact": "Whether the hand was on the object at the start.",
    "schema": "The x-schema that ran.",
    "posture": "The shape of the hand.",
    "elbow": "How the elbow moved.",
    "force": "The force of the effort.",
    "accel": "The acceleration of the wrist.",
    "dir": "The direction of the motion, as the body sees it.",
    "aspect": "Whether the action was repeated.",
    "dur": "How long the contact lasted.",
    "axis": "The axis about which the object turned.",
    "security": "How much harder than necessary the hand squeezed.",
    "precision": "How closely the hand's opening fitted the object.",
}
_MEASUREMENTS = {
    "size": ("m", "The object's longest side."),
    "mass": ("kg", "The object's mass."),
    "elbow": ("rad", "The elbow's extension during the motion. Flexion is negative."),
    "force": (
        "N",
        "The largest force of the effort, as a mean over 0.1 s. Of a strike, that of its approach.",
    ),
    "accel": ("m/s^2", "The wrist's largest gain of speed, as a mean over 0.1 s."),
    "dur": ("s", "The longest contact during an effort. Of strikes, the mean."),
    "turn": ("rad", "The angle through which the object turned."),
    "security": ("N", "The squeeze beyond that of an easy grip."),
    "precision": ("m", "How much wider than its final grip the hand opened."),
}
_SCALES = {
    "elbow": features.ELBOW,
    "force": features.FORCE,
    "accel": features.ACCEL,
    "dur": features.DUR,
    "security": features.SECURITY,
    "precision": features.PRECISION,
}
_OWN = "Defined by one of the set's own schemas."
_PARTS = ("features", "measurements", "goal", "design")
MOST_VALUES = 100  # That a codebook lists for one column.


def columns(scenarios: Iterable[Scenario]) -> list[Column]:
    """The columns that these scenarios fill. No two share a name, nor does one share a response's."""
    seen: dict[str, dict[str, dict[str, None]]] = {part: {} for part in _PARTS}
    filled: set[str] = set()
    for scenario in scenarios:
        filled.update(column.name for column in _SOMETIMES if column.read(scenario) is not None)
        for part, names in seen.items():
            for name, value in (getattr(scenario, part) or {}).items():
                values = names.setdefault(name, {})
                if part != "measurements" and len(values) < MOST_VALUES:
                    values[value] = None
    found = [*_ALWAYS, *(column for column in _SOMETIMES if column.name in filled)]
    taken = {"file_name", "video", *(column.name for column in (*_ALWAYS, *_SOMETIMES, *RESPONSE))}
    order = {name: place for place, name in enumerate(VALUES)}
    for part, names in seen.items():
        for name in sorted(names, key=lambda name: order.get(name, len(order))):
            title, kind, description, unit = _described(part, name)
            while title in taken:
                title += "_"
            taken.add(title)
            levels = dict.fromkeys(VALUES.get(name, ()) if kind == "category" else ()) | names[name]
            found.append(
                Column(title, kind, description, unit, [*map(str, levels)], partial(_cell, part, name))
            )
    return found


def _cell(part: str, name: str, scenario: Scenario) -> object:
    return (getattr(scenario, part) or {}).get(name)


def _described(part: str, name: str) -> tuple[str, str, str, str]:
    """A column's name, type, description and unit."""
    if part == "goal":
        return f"goal_{name}", "category", f"The {name} that was aimed at. Blank if it was left open.", ""
    if part == "design":
        return f"design_{name}", "text", f"The design's column {name}, as it was given.", ""
    if part == "features":
        return name, "category", f"Measured. {_FEATURES.get(name, _OWN)}{_thresholds(name)}", ""
    if name not in _MEASUREMENTS:
        return f"measured_{name}", "number", _OWN, ""
    unit, description = _MEASUREMENTS[name]
    return f"{name}_{unit.replace('/', '_per_').replace('^', '')}", "number", description, unit


def _thresholds(name: str) -> str:
    if name not in _SCALES:
        return ""
    unit = _MEASUREMENTS[name][0]
    strikes = f" For a strike: {_edges(features.STRIKE, unit)}." if name == "force" else ""
    return f" Levels: {_edges(_SCALES[name], unit)}.{strikes}"


def _edges(scale: Scale, unit: str) -> str:
    steps = zip(pairwise(scale.levels), scale.edges[1:-1], strict=True)
    return scale.levels[0] + "".join(f" < {edge:g} {unit} <= {level}" for (_, level), edge in steps)
