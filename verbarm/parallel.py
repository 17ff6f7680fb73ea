"""Running many episodes on many cores, with the results in order."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from verbarm.errors import InputError

S = TypeVar("S")
T = TypeVar("T")
WORTH_A_WORKER = 12  # Fewer tasks than this for each core are done before a worker would have started.


def mapped(task: Callable[[S], T], items: Sequence[S], jobs: int | None, progress: str | None) -> Iterator[T]:
    """`task` of each item. `jobs=None` uses all cores; `progress` titles a bar on standard error."""
    from joblib import Parallel, cpu_count, delayed

    if jobs is not None and jobs < 1:
        raise InputError(f"The number of jobs is 1 or more, not {jobs}.")
    workers = jobs or max(1, min(cpu_count(), len(items) // WORTH_A_WORKER))
    results: Iterator[T] = Parallel(workers, return_as="generator")(delayed(task)(item) for item in items)
    if progress is None:
        return results
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    def tracked() -> Iterator[T]:
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
            yield from bar.track(results, len(items), description=progress)

    return tracked()
