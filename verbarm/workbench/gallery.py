"""Browsing a set a page at a time."""

from collections.abc import Mapping
from typing import Any

from verbarm.sets.labels import Response
from verbarm.workbench.bench import Bench

PAGE = 24  # Clips. They fill two, three, four or six columns.


def page(
    bench: Bench, where: Mapping[str, str], language: str = "", label: str | None = None, start: int = 0
) -> dict[str, Any]:
    """How many scenarios pass the filter, and a page of them."""
    numbers = bench.catalogue.select(where, language, label)
    return {"total": len(numbers), "clips": cards(bench, numbers[start : start + PAGE].tolist())}


def cards(bench: Bench, numbers: list[int]) -> list[dict[str, Any]]:
    """Each scenario's id, features and responses."""
    catalogue, found = bench.catalogue, []
    names = [catalogue.name(number) for number in numbers]
    with bench.labels.transaction() as database:
        query = "SELECT * FROM responses WHERE scenario = ? AND said != '' ORDER BY rowid"
        responses = [database.execute(query, (name,)).fetchall() for name in names]
    for number, name, rows in zip(numbers, names, responses, strict=True):
        facts = catalogue.row(number)
        found.append(
            {
                "number": number,
                "id": name,
                "object": facts.pop("object"),
                "failure": facts.pop("failure", None),
            }
            | {"features": facts, "responses": [Response(*row)._asdict() for row in rows]}
        )
    return found
