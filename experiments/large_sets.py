"""Generating at scale: what a second worker gains, whether memory grows, and what killing does to a set.

python experiments/large_sets.py speed [--scenarios 1500] [--video]     (on an idle machine)
python experiments/large_sets.py memory [--scenarios 20000] [--jobs 2] [--out SET]
python experiments/large_sets.py survival [--scenarios 60] [--video]    (needs the extra `cluster`)
"""

import argparse
import hashlib
import random
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

import verbarm

MB = 1e6
PARTS = 10  # Memory is reported for each tenth of the run.


def started(options: argparse.Namespace, folder: Path, *more: object, count: int = 0) -> psutil.Popen:
    arguments = ["generate", count or options.scenarios, "--out", folder, "--seed", options.seed, *more]
    arguments += ["--noise", options.noise, "--video" if options.video else "--no-video"]
    command = [sys.executable, "-m", "verbarm", *map(str, arguments)]
    return psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def finished(process: psutil.Popen) -> None:
    if status := process.wait():
        raise SystemExit(f"`{' '.join(process.args)}` ended with status {status}.")


def held(folder: Path) -> int:
    with suppress(verbarm.InputError):
        return len(verbarm.ScenarioSet(folder))
    return 0


def digests(folder: Path) -> dict[Path, bytes]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): hashlib.sha256(path.read_bytes()).digest() for path in files}


def workers_of(process: psutil.Popen) -> list[psutil.Process]:
    return [child for child in process.children() if "LokyProcess" in " ".join(child.cmdline())]


def speed(options: argparse.Namespace, root: Path) -> None:
    finished(started(options, root / "warm", count=1))  # The renderer compiles once after installing.
    seconds = {}
    for jobs in (1, 2):
        start, process, parent = time.perf_counter(), started(options, root / str(jobs), "--jobs", jobs), 0.0
        while process.poll() is None:
            with suppress(psutil.Error):
                parent = sum(process.cpu_times()[:2])
            time.sleep(0.05)
        finished(process)
        seconds[jobs] = time.perf_counter() - start
        print(
            f"--jobs {jobs}: {seconds[jobs]:.1f} s with start-up, {options.scenarios / seconds[jobs]:.1f}"
            f" scenarios a second; the parent used {parent:.1f} s of CPU"
        )
    print(f"Two workers give {seconds[1] / seconds[2]:.2f} times one.")
    print("The sets are identical:", digests(root / "1") == digests(root / "2"))


def memory(options: argparse.Namespace, root: Path) -> None:
    process = started(options, root, "--jobs", options.jobs)
    samples: dict[int, list[tuple[int, int]]] = {}
    while process.poll() is None:
        with suppress(psutil.Error):
            if 0 < (done := held(root)) < options.scenarios:
                workers = sum(each.memory_info().rss for each in workers_of(process))
                part = done * PARTS // options.scenarios
                samples.setdefault(part, []).append((process.memory_info().rss, workers))
        time.sleep(1)
    finished(process)
    print("Median resident memory\n   up to   parent  workers")
    for part, sizes in samples.items():
        parent, workers = (median(column) / MB for column in zip(*sizes, strict=True))
        print(f"{(part + 1) * options.scenarios // PARTS:8} {parent:5.1f} MB {workers:5.1f} MB")
    size = sum(path.stat().st_size for path in root.rglob("*"))
    print(f"On disk: {size / options.scenarios / 1000:.0f} kB a scenario")


def survival(options: argparse.Namespace, root: Path) -> None:
    from distributed import LocalCluster

    rng, step = random.Random(options.seed), max(1, options.scenarios // 8)

    def after_a_while(process: psutil.Popen, folder: Path) -> None:
        target = held(folder) + rng.randint(1, step)
        while held(folder) < target and process.poll() is None:
            time.sleep(0.02)
        time.sleep(rng.uniform(0, 0.05))
        if process.poll() is not None:
            raise SystemExit("The run ended before it could be disturbed. Ask for more scenarios.")

    finished(started(options, root / "single", "--jobs", 1))
    children = []
    for _ in range(3):
        process = started(options, root / "killed", "--jobs", 2)
        after_a_while(process, root / "killed")
        children += process.children(recursive=True)
        process.kill()
        process.wait()
        found = verbarm.info(root / "killed")
        print(f"Killed at {found.scenarios} scenarios, of which {len(found.damaged)} are damaged.")
    process = started(options, root / "killed", "--jobs", 2)
    after_a_while(process, root / "killed")
    workers_of(process)[0].kill()
    finished(process)
    left = [each for each in children if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]
    print("Processes left behind:", len(left))
    same = digests(root / "killed") == digests(root / "single")
    print("Killed three times, then short of a worker, it equals a single run:", same)

    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        process = started(options, root / "dask", "--cluster", cluster.scheduler_address)
        after_a_while(process, root / "dask")
        psutil.Process(cluster.workers[0].pid).kill()
        finished(process)
    same = digests(root / "dask") == digests(root / "single")
    print("On two Dask workers, one of them killed, it equals a single run:", same)


def main() -> None:
    measures = {"speed": (speed, 1500), "memory": (memory, 20_000), "survival": (survival, 60)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--scenarios", type=int)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--seed", type=int, default=205)
    parser.add_argument("--video", action="store_true")
    parser.add_argument("--noise", type=float, default=0.003)
    parser.add_argument("--out", type=Path, help="keep what is generated here")
    options = parser.parse_args()
    measure, usual = measures[options.measure]
    options.scenarios = options.scenarios or usual
    with TemporaryDirectory() as folder:
        measure(options, options.out or Path(folder))


if __name__ == "__main__":
    main()
