"""Speakers, and the keys in their links."""

import secrets
from typing import NamedTuple

from verbarm.errors import InputError, choose
from verbarm.sets.labels import INFORMANT
from verbarm.sets.tidying import name_of
from verbarm.workbench.bench import Bench
from verbarm.workbench.choosing import STRATEGIES

KEY_BYTES = 16


class Speaker(NamedTuple):
    """Whoever has `key` may label under this name, and do nothing else."""

    key: str
    language: str
    name: str
    study: str  # Or "" for free labelling.
    place: int  # Among the study's speakers, which decides the order of the clips.
    strategy: str


def enrol(
    bench: Bench, language: str, name: str, *, study: str = "", strategy: str = STRATEGIES[0]
) -> Speaker:
    """The speaker of this name, who keeps their key and place if they have been enrolled before."""
    language, name = name_of("language", language), name_of("speaker", name)
    strategy = choose("way to choose clips", strategy, STRATEGIES)
    with bench.labels.transaction(write=True) as database:
        model = "SELECT 1 FROM responses WHERE language = ? AND speaker = ? AND source = 'model'"
        if name == INFORMANT or database.execute(model, (language, name)).fetchone():
            raise InputError(f'"{name}" is the name of a model speaker. Choose another.')
        among = "FROM speakers WHERE language = ? AND study = ?"
        (place,) = database.execute(f"SELECT count(*) {among}", (language, study)).fetchone()
        database.execute(
            "INSERT INTO speakers VALUES (?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (language, study, name) DO UPDATE SET strategy = excluded.strategy",
            Speaker(secrets.token_urlsafe(KEY_BYTES), language, name, study, place, strategy),
        )
        return Speaker(
            *database.execute(f"SELECT * {among} AND name = ?", (language, study, name)).fetchone()
        )


def enrolled(bench: Bench) -> list[Speaker]:
    """Everyone who has a link, in the order in which they came."""
    with bench.labels.transaction() as database:
        return [Speaker(*row) for row in database.execute("SELECT * FROM speakers ORDER BY rowid")]


def holder(bench: Bench, key: str) -> Speaker | None:
    """The speaker who has this key."""
    if not bench.is_set:
        return None
    with bench.labels.transaction() as database:
        row = database.execute("SELECT * FROM speakers WHERE key = ?", (key,)).fetchone()
    return Speaker(*row) if row else None


def renew(bench: Bench, key: str) -> None:
    """Give a speaker a new key, so that their old link stops working."""
    with bench.labels.transaction(write=True) as database:
        database.execute("UPDATE speakers SET key = ? WHERE key = ?", (secrets.token_urlsafe(KEY_BYTES), key))
