"""What every format's writer is given."""

from collections import Counter
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from verbarm.envs.setup import Setup
from verbarm.exporting.responses import Label, Responses
from verbarm.parallel import mapped
from verbarm.schemas import Schemas
from verbarm.sets.scenario_set import Scenario, ScenarioSet

T = TypeVar("T")
Item = tuple[int, Scenario, Label | None]  # A scenario, with its number and any stored label.
DAMAGED = "damaged recording"


@dataclass(frozen=True)
class LeftOut:
    """A scenario that is not exported. Reasons are few, so that they can be counted."""

    scenario: str
    reason: str
    detail: str = ""


@dataclass
class Job:
    """One export under way. It is written in `folder`, which then becomes `out`."""

    scenarios: ScenarioSet
    responses: Responses
    folder: Path
    out: Path
    setup: Setup
    schemas: Schemas
    failures: bool
    jobs: int | None
    progress: bool
    leave_out: Callable[[LeftOut], None]
    exported: int = 0  # Scenarios.
    sources: Counter[str] = field(default_factory=Counter)  # Of the labels that were written.

    @property
    def language(self) -> str:
        """A language's name, or a vocabulary file."""
        assert self.setup.language
        return self.setup.language

    def each(self, task: Callable[[Item], T | LeftOut]) -> Generator[T, None, None]:
        """The task's result for each scenario that is kept, in order. Closing it ends the workers."""
        items = ((number, each, self.responses.label(each.id)) for number, each in enumerate(self.scenarios))
        title = "Exporting" if self.progress else None
        with closing(mapped(task, items, self.jobs, title, total=len(self.scenarios))) as results:
            for result in results:
                if isinstance(result, LeftOut):
                    self.leave_out(result)
                else:
                    self.exported += 1
                    yield result
