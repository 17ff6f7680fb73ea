"""The grammar file: versioned JSON with one line per rule."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..files import write_atomically
from .rules import GrammarError, Rule

FORMAT = "verbarm-grammar"
VERSION = 1


def write(path: Path, rules: Sequence[Rule], metadata: Mapping[str, Any]) -> None:
    try:
        header = json.dumps({"format": FORMAT, "version": VERSION, "metadata": metadata}, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise GrammarError(f"A grammar's metadata must be JSON: {error}.") from None
    lines = ",\n".join(json.dumps(_record(rule), ensure_ascii=False) for rule in rules)
    try:
        write_atomically(path, f'{header[:-1]}, "rules": [\n{lines}\n]}}\n')
    except OSError as error:
        raise GrammarError(f'Cannot write the grammar "{path}": {error.strerror}.') from error


def read(path: Path) -> tuple[list[Rule], dict[str, Any]]:
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise GrammarError(f'Cannot read the grammar "{path}": {error.strerror}.') from error
    except (ValueError, RecursionError) as error:
        raise GrammarError(f'"{path}" is truncated or is not a grammar file: it is not JSON.') from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise GrammarError(f'"{path}" is not a grammar file.')
    if (version := document.get("version")) != VERSION:
        raise GrammarError(
            f'"{path}" is a version {version!r} grammar, and this verbarm reads version {VERSION}.'
        )
    try:
        return [_rule(record) for record in document["rules"]], dict(document["metadata"])
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise GrammarError(f'The grammar "{path}" is damaged: {type(error).__name__}: {error}.') from error


def _record(rule: Rule) -> dict[str, Any]:
    record = rule._asdict() | {
        "links": any(rule.links) and rule.links,
        "features": dict(sorted(rule.features)),
    }
    return {name: value for name, value in record.items() if value}


def _rule(record: Mapping[str, Any]) -> Rule:
    rhs = tuple(map(str, record.get("rhs", ())))
    links = tuple(map(str, record.get("links", [""] * len(rhs))))
    features = frozenset((name, str(value)) for name, value in record.get("features", {}).items())
    return Rule(str(record["lhs"]), rhs, links, str(record.get("word", "")), features, float(record["uses"]))
