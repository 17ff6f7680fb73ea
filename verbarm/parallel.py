"""Running many episodes on many cores or machines, with the results in order and few of them held."""

import logging
import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from contextlib import closing
from functools import lru_cache
from itertools import islice
from typing import Any, TypeVar

import cloudpickle

from verbarm.cluster import Client, packed
from verbarm.errors import InputError

S = TypeVar("S")
T = TypeVar("T")
WORTH_A_WORKER = 12  # Fewer tasks than this for each core are done before a worker would have started.
MOST_JOBS = 1024
BATCH_TIME = 0.25  # s of work sent at once. With less, the messages begin to count.
MOST_BATCHED = 64
AHEAD = 4  # Batches in hand for each worker, so that a slow one at the front leaves no core idle.
AT_ONCE = 2  # Of those, the unfinished ones. Loky passes this many on without waiting, so a stop is prompt.
MOST_DEATHS = 3  # In a row with no result between them. Then it is the task that kills its workers.
HEARTBEAT = 0.2  # s between a worker's looks at whether its parent lives.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_ONE_AT_A_TIME = threading.Lock()  # A Dask worker may have several threads; the simulator expects one.


def check_jobs(jobs: int | None) -> None:
    """Refuse a number of workers that cannot be meant."""
    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise InputError(f"The number of jobs is 1 or more, up to {MOST_JOBS}, not {jobs}.")


def mapped(
    task: Callable[[S], T],
    items: Iterable[S],
    jobs: int | None,
    progress: str | None,
    *,
    total: int | None = None,
    cluster: Client | None = None,
) -> Generator[T, None, None]:
    """`task` of each item. `jobs=None` uses all cores; `progress` titles a bar on standard error.

    Items are taken only a little ahead of the results. `total` counts those that have no length. A dead
    worker's items are run again, and no worker outlives the iteration or this process.
    """
    from joblib import cpu_count

    check_jobs(jobs)
    count = len(items) if isinstance(items, Sized) else total or 0
    workers = min(jobs, count) if jobs else min(cpu_count(), count // WORTH_A_WORKER)
    if cluster is not None:
        results = _in_order(_Cluster(cluster), packed(task), iter(items))
    elif workers > 1:
        results = _in_order(_Cores(workers), cloudpickle.dumps(task), iter(items))
    else:
        results = (task(item) for item in items)
    return results if progress is None else _tracked(results, count, progress)


def _tracked(results: Generator[T, None, None], count: int, title: str) -> Generator[T, None, None]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=Console(stderr=True), redirect_stdout=False, refresh_per_second=4)
    with closing(results), bar:
        line = bar.add_task(title, total=count)
        for result in results:
            yield result
            bar.advance(line)


def _in_order(pool: "_Cores | _Cluster", task: bytes, items: Iterator[Any]) -> Generator[Any, None, None]:
    # joblib.Parallel keeps on dispatching when its reader falls behind, so a slow disk would fill memory.
    waiting: deque[tuple[bytes, Any]] = deque()
    size, deaths = 1, 0
    with closing(pool):
        while True:
            while len(waiting) < AHEAD * pool.workers() and (batch := list(islice(items, size))):
                sent = cloudpickle.dumps(batch)
                waiting.append((sent, pool.submit(task, sent)))
            if not waiting:
                return
            try:
                results, seconds = pool.result(waiting[0][1])
            except BrokenExecutor as error:
                if (deaths := deaths + 1) == MOST_DEATHS:
                    raise ChildProcessError(
                        f"workers died {deaths} times in a row. Is memory short?"
                    ) from error
                logging.getLogger(__name__).warning("A worker died. Its work is being done again.")
                pool.close()
                waiting = deque((sent, pool.submit(task, sent)) for sent, _ in waiting)
                continue
            waiting.popleft()
            fitting = int(BATCH_TIME * len(results) / max(seconds, 1e-6))
            size, deaths = max(1, min(fitting, size + 1, MOST_BATCHED)), 0
            yield from results


class _Cores:
    """Processes on this machine, started when they are first needed."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._executor: Any = None
        self._unfinished: set[Future[Any]] = set()

    def workers(self) -> int:
        return self._workers

    def submit(self, task: bytes, batch: bytes) -> Any:
        from joblib.externals.loky import ProcessPoolExecutor

        self._executor = self._executor or ProcessPoolExecutor(
            self._workers, initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD
        )
        if len(self._unfinished) >= AT_ONCE * self._workers:
            self._unfinished = wait(self._unfinished, return_when=FIRST_COMPLETED).not_done
        try:
            future = self._executor.submit(_run, task, batch)
        except BrokenExecutor:
            return None
        self._unfinished.add(future)
        return future

    def result(self, future: Any) -> Any:
        if future is None:
            raise BrokenExecutor
        return future.result()

    def close(self) -> None:
        if self._executor:
            # Loky prints a KeyError if it kills its workers before it has passed all its work on to them.
            while not all(each.running() or each.done() for each in self._unfinished):
                time.sleep(0.001)
            self._executor.shutdown(kill_workers=True)
        self._executor, self._unfinished = None, set()


class _Cluster:
    """Dask's workers, which come and go. Dask itself runs a dead one's work again."""

    RECOUNT = 5.0  # s

    def __init__(self, client: Client) -> None:
        self._client, self._workers, self._counted = client, 1, -self.RECOUNT

    def workers(self) -> int:
        if time.monotonic() > self._counted + self.RECOUNT and self._client.status == "running":
            self._workers, self._counted = max(1, len(self._client.nthreads())), time.monotonic()
        return self._workers

    def submit(self, task: bytes, batch: bytes) -> Any:
        return (
            self._client.submit(_run, task, batch, pure=False) if self._client.status == "running" else None
        )

    def result(self, future: Any) -> Any:
        from distributed import KilledWorker

        try:
            if future is None:
                raise CancelledError
            return future.result()
        except CancelledError as error:
            raise ConnectionError("the cluster's scheduler was lost") from error
        except KilledWorker as error:
            raise ChildProcessError("the cluster's workers keep dying. Is memory short?") from error

    def close(self) -> None:
        """Dask drops the work whose futures are let go."""


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it, however it ends."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(HEARTBEAT)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # Elsewhere a process keeps its dead parent's number.
        threading.Thread(target=watch, daemon=True).start()


def _run(task: bytes, batch: bytes) -> tuple[list[Any], float]:
    with _ONE_AT_A_TIME:
        function, start = _unpacked(task), time.perf_counter()
        return [function(item) for item in pickle.loads(batch)], time.perf_counter() - start


@lru_cache(maxsize=1)
def _unpacked(task: bytes) -> Any:
    return pickle.loads(task)
