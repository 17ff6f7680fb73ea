"""verbarm's data: the body, objects, feature thresholds, vocabularies and learned lexicons."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


@cache
def table(name: str) -> dict[str, Any]:
    """The contents of one TOML file here, such as `table("objects")`. Shared: do not modify it."""
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
