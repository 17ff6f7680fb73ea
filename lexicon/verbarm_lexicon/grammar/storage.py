"""The grammar file: versioned JSON with one line per rule."""

from collections.abc import Mapping
from typing import Any

from ..files import Format
from .rules import GrammarError, Rule

FORMAT = Format("verbarm-grammar", 1, "grammar", GrammarError)


def record_of(rule: Rule) -> dict[str, Any]:
    """A rule as JSON, without its empty parts."""
    record = rule._asdict() | {
        "links": any(rule.links) and rule.links,
        "features": dict(sorted(rule.features)),
    }
    return {name: value for name, value in record.items() if value}


def rule_of(record: Mapping[str, Any]) -> Rule:
    """The reverse."""
    rhs = tuple(map(str, record.get("rhs", ())))
    links = tuple(map(str, record.get("links", [""] * len(rhs))))
    features = frozenset((name, str(value)) for name, value in record.get("features", {}).items())
    return Rule(str(record["lhs"]), rhs, links, str(record.get("word", "")), features, float(record["uses"]))
