"""The Obey window: a command, its movie with the net beside it, and a person's verdict."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from verbarm.agent import Agent
from verbarm.errors import InputError, choose
from verbarm.sets.labels import timestamp
from verbarm.sets.wording import label_of
from verbarm.workbench.bench import Bench
from verbarm.workbench.teaching import Attempt, attempts, taught
from verbarm.workbench.training import lexicon_path, trained, untaught_path
from verbarm_lexicon import Lexicon
from verbarm_sim.objects import kinds


def obey(bench: Bench, language: str, command: str, obj: str | None = None, seed: int = 0) -> Attempt:
    """Have the arm obey through the trained lexicon, and film it. `obj` is a kind, never a file."""
    words = trained(bench, language).lexicon
    command = words.spell(words.parse(command))
    agent = Agent(lexicon=words)
    episode = agent.do(command, choose("object", obj, kinds()) if obj else None, seed=seed)
    facts = {name: getattr(episode, name) for name in ("target", "goal", "features", "failure", "label")}
    facts |= {"command": command, "object": obj, "seed": seed}
    folder, now = bench.own("attempts"), timestamp()
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder) as scratch:
        movie = episode.save_movie(Path(scratch, "attempt.mp4"), show_net=True)
        with bench.labels.transaction(write=True) as database:
            query = "INSERT INTO attempts (language, episode, time) VALUES (?, ?, ?)"
            number = database.execute(query, (language, json.dumps(facts), now)).lastrowid or 0
            movie.replace(attempt_movie(bench, number))
    return Attempt(number, language, facts, None, None, now)


def attempt_movie(bench: Bench, number: int) -> Path:
    """Where an attempt's movie is kept."""
    return bench.own("attempts", f"{number}.mp4")


def judge(bench: Bench, language: str, number: int, verdict: str, word: str = "") -> Attempt:
    """Mark an attempt right or wrong, perhaps with the right word for it, and teach the lexicon."""
    verdict = choose("verdict", verdict, ("right", "wrong"))
    with bench.teaching:
        attempt = next((each for each in attempts(bench, language) if each.id == number), None)
        if attempt is None or attempt.verdict:
            raise InputError(f"No {language} attempt number {number} is waiting for a verdict.")
        if attempt.episode["failure"]:
            raise InputError("The action failed, so it shows nothing about the word. Try it again.")
        label = attempt.episode["command"] if verdict == "right" else label_of(word) if word.strip() else None
        attempt = attempt._replace(verdict=verdict, label=label)
        lexicon = taught(trained(bench, language).lexicon, [attempt])
        with bench.labels.transaction(write=True) as database:
            database.execute(
                "UPDATE attempts SET verdict = ?, label = ? WHERE id = ?", (verdict, label, number)
            )
            lexicon.save(lexicon_path(bench, language))
    return attempt


def retract(bench: Bench, language: str, number: int) -> None:
    """Take back a verdict, and what the lexicon learned from it."""
    with bench.teaching:
        heard = set(trained(bench, language).lexicon.metadata.get("verdicts", ())) - {number}
        kept = [each for each in attempts(bench, language) if each.id in heard]
        lexicon = taught(Lexicon.load(untaught_path(bench, language)), kept)
        with bench.labels.transaction(write=True) as database:
            query = "UPDATE attempts SET verdict = NULL, label = NULL WHERE id = ? AND language = ?"
            database.execute(query, (number, language))
            lexicon.save(lexicon_path(bench, language))
