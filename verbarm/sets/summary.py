"""What a set holds, counted in one pass."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from verbarm.display import fstruct_text
from verbarm.errors import InputError
from verbarm.sets.scenario_set import Scenario, ScenarioSet, load_recording, recording_path

MOST_SHOWN = 20  # Of any list, in the text. The fields hold them all.


@dataclass
class SetInfo:
    """Counts over a set. `str` gives them as text, and `vars` as plain data."""

    set: Path
    manifest: dict[str, Any]
    scenarios: int = 0
    succeeded: int = 0
    movies: int = 0
    failures: Counter[str] = field(default_factory=Counter)  # By reason.
    schemas: dict[str, Counter[str]] = field(default_factory=dict)  # Each one's scenarios and succeeded.
    commands: dict[str, Counter[str]] = field(default_factory=dict)  # The same, and obeyed.
    objects: Counter[str] = field(default_factory=Counter)
    features: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # Of successes.
    speakers: list[dict[str, Any]] = field(default_factory=list)
    labels: dict[str, Counter[str]] = field(default_factory=dict)  # By language.
    flagged: dict[str, list[str]] = field(default_factory=dict)  # The clips that missed their design.
    damaged: list[str] = field(default_factory=list)

    def outcome(self) -> list[str]:
        """The lines that say how generating went."""
        lines = [f"{self.set} holds {self.scenarios} scenarios, of which {self.succeeded} succeeded."]
        lines += _some([f"{number:6} failed: {reason}" for reason, number in self.failures.most_common()])
        if any("obeyed" in counts for counts in self.commands.values()):
            obeyed = sum(counts["obeyed"] for counts in self.commands.values())
            lines.append(f"{obeyed:6} obeyed their command (model-labelled)")
        if self.flagged:
            lines.append(f"{len(self.flagged):6} flagged:")
            lines += _some([f"{'':7}{name}: {'; '.join(flags)}" for name, flags in self.flagged.items()])
        return lines + _some(self.damaged)

    def __str__(self) -> str:
        settings = {"seed": self.manifest.get("seed"), **self.manifest.get("settings", {})}
        settings |= {"where": fstruct_text(settings.get("where", {})) or None, "movies": self.movies}
        shown = [
            f"{name} {value}" for name, value in settings.items() if isinstance(value, str | int | float)
        ]
        balance = {"object": self.objects, **self.features}
        speakers = [
            f"{each['labels']:6} {each['language']} by {each['speaker']}"
            + " (model-labelled)" * (each["source"] == "model")
            for each in self.speakers
        ]
        parts = [
            [*self.outcome(), f"Settings: {', '.join(shown)}"],
            _table("Schema", self.schemas),
            _table("Command", self.commands),
            ["Objects, and the features measured in successes", *map(_shares, balance.items())],
            ["Labels", *_some(speakers), *map(_shares, self.labels.items())] if speakers else ["No labels."],
        ]
        return "\n\n".join("\n".join(part) for part in parts if part)


def info(scenarios: ScenarioSet | str | PathLike[str], *, check: bool = True) -> SetInfo:
    """A set's counts, balance, failures and labels. `check` also reads every recording, to find damage."""
    scenarios = scenarios if isinstance(scenarios, ScenarioSet) else ScenarioSet(scenarios)
    found = SetInfo(scenarios.folder, scenarios.manifest, len(scenarios))
    for number in range(len(scenarios)):
        try:
            scenario = scenarios[number]
            _count(found, scenario)
            if check:
                load_recording(recording_path(scenarios.folder, scenario.id))
        except InputError as error:
            found.damaged.append(str(error))
    try:
        for row in scenarios.labels.counts():
            found.speakers.append(dict(zip(("language", "speaker", "source", "labels"), row, strict=True)))
        for language in dict.fromkeys(each["language"] for each in found.speakers):
            said = scenarios.labels.of(language).values()
            found.labels[language] = Counter(label for labels in said for label in labels)
    except InputError as error:
        found.damaged.append(str(error))
    return found


def _count(found: SetInfo, scenario: Scenario) -> None:
    found.succeeded += scenario.succeeded
    found.movies += scenario.movie is not None
    found.objects[scenario.object] += 1
    outcome = {"scenarios": 1, "succeeded": int(scenario.succeeded)}
    found.schemas.setdefault(scenario.goal["schema"], Counter()).update(outcome)
    if scenario.command is not None:
        judged = {} if scenario.obeyed is None else {"obeyed": int(scenario.obeyed)}
        found.commands.setdefault(scenario.command, Counter()).update(outcome | judged)
    if scenario.flags:
        found.flagged[scenario.id] = scenario.flags
    if scenario.failure is not None:
        found.failures[scenario.failure] += 1
        return
    for name, value in scenario.features.items():
        found.features[name][value] += 1


def _some(lines: list[str]) -> list[str]:
    return lines[:MOST_SHOWN] + [f"{'':7}and {len(lines) - MOST_SHOWN} more"] * (len(lines) > MOST_SHOWN)


def _table(title: str, rows: dict[str, Counter[str]]) -> list[str]:
    columns = list(next(iter(rows.values()), ()))
    cells = [[title, *map(str.title, columns)]]
    cells += [[name, *(str(rows[name][column]) for column in columns)] for name in sorted(rows)]
    width = max(len(row[0]) for row in cells)
    return [name.ljust(width) + "".join(cell.rjust(11) for cell in rest) for name, *rest in cells if rows]


def _shares(named: tuple[str, Counter[str]]) -> str:
    name, counts = named
    shown = [f"{value} {number}" for value, number in counts.most_common(MOST_SHOWN)]
    more = [f"and {len(counts) - MOST_SHOWN} more"] * (len(counts) > MOST_SHOWN)
    return f"  {name:12} {', '.join(shown + more)}"
