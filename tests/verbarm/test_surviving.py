"""Generation under signals, a full disk and a cluster, through the real command and real processes."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
import tracemalloc
from contextlib import contextmanager, suppress

import psutil
import pytest

import verbarm
from verbarm.parallel import mapped
from verbarm.storage import sole_writer

COUNT = 14
PATIENCE = 120  # s before a test that waits for another process gives up.
WEDGE = """v 0 0 0\nv .05 0 0\nv .05 .05 0\nv 0 .05 0
v .01 .01 .05\nv .04 .01 .05\nv .04 .04 .05\nv .01 .04 .05
f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n"""
OWN_MODULE = """
from dataclasses import replace
import verbarm

def never_enough(goal, recording):
    return "judged by my own module"

FUSSY = replace(verbarm.SCHEMAS["slide"], shortfall=never_enough)
"""


def contents(folder):
    """Every file and folder, hidden ones too."""
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def held(folder):
    index = folder / "scenarios.jsonl"
    return index.read_bytes().count(b"\n") if index.exists() else 0


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def generating(folder, jobs, count=COUNT, **options):
    command = [sys.executable, "-m", "verbarm", "generate", str(count), "--out", str(folder), "--seed", "5"]
    with psutil.Popen(
        [*command, "--no-video", "--json", "--jobs", str(jobs)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    ) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                process.kill()


def assert_whole(folder):
    assert all(len(scenario.recording) for scenario in verbarm.ScenarioSet(folder))


@pytest.fixture(scope="module")
def single_run(tmp_path_factory):
    return contents(
        verbarm.generate(COUNT, tmp_path_factory.mktemp("one"), seed=5, video=False, jobs=1).folder
    )


def test_a_set_that_is_killed_three_times_equals_a_single_run(tmp_path, single_run):
    for jobs, count in ((2, COUNT - 4), (1, COUNT - 2), (1, COUNT)):
        target = held(tmp_path) + 1
        with generating(tmp_path, jobs, count) as process:
            until(lambda target=target: held(tmp_path) >= target)
            children = process.children(recursive=True)
            process.suspend()
            with pytest.raises(verbarm.InputError, match="Another process is writing"):
                verbarm.generate(1, tmp_path, seed=5, video=False)
            process.kill()
        assert len(children) >= 2 * (jobs > 1)
        until(lambda children=children: not any(map(alive, children)))
        assert_whole(tmp_path)
    verbarm.generate(COUNT, tmp_path, seed=5, video=False, jobs=1)
    assert contents(tmp_path) == single_run


def test_ctrl_c_stops_the_workers_and_leaves_only_whole_scenarios(tmp_path):
    with generating(tmp_path, 2, count=500) as process:
        until(lambda: held(tmp_path) >= 4)
        children = process.children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)  # As a terminal does.
        _, said = process.communicate(timeout=PATIENCE)
    assert process.returncode == 130
    assert "same command continues" in said
    assert "Traceback" not in said
    until(lambda: not any(map(alive, children)))
    assert_whole(tmp_path)
    assert len(list((tmp_path / "recordings").iterdir())) == held(tmp_path)
    assert [path.name for path in tmp_path.rglob(".*")] == [".lock"]


def test_a_dead_workers_items_are_run_again(tmp_path):
    def square(number):
        if number == 7 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    assert list(mapped(square, range(30), 2, None)) == [number**2 for number in range(30)]
    assert (tmp_path / "died").exists()


def test_an_item_that_kills_every_worker_ends_the_run():
    with pytest.raises(ChildProcessError, match="died 3 times"):
        list(mapped(lambda _: os._exit(1), range(2), 2, None))


def test_workers_keep_only_a_little_ahead_of_a_slow_reader():
    items = iter(range(10**6))
    results = mapped(abs, items, 2, None, total=10**6)
    assert next(results) == 0
    time.sleep(0.3)
    results.close()
    assert next(items) < 20


def test_a_disk_that_takes_no_more_leaves_a_set_that_is_continued(tmp_path, single_run):
    # The system refuses any file past this size, as a full disk would, and part of it is written first.
    sizes = [len(single_run[f"recordings/sc{number:06}.npz"]) for number in range(COUNT)]
    most = max(sizes) - 1

    def limited():
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))

    with generating(tmp_path, 1, preexec_fn=limited) as process:
        printed, said = process.communicate(timeout=PATIENCE)
    assert (process.returncode, printed) == (2, "")
    assert "File too large" in said
    assert "same command continues" in said
    assert held(tmp_path) == len(list(tmp_path.rglob("*.npz"))) == sizes.index(max(sizes))
    verbarm.generate(COUNT, tmp_path, seed=5, video=False, jobs=1)
    assert contents(tmp_path) == single_run


def test_a_writer_that_died_before_its_manifest_leaves_a_folder_that_can_be_used(tmp_path):
    with sole_writer(tmp_path):
        (tmp_path / "scenarios.jsonl").touch()
    (tmp_path / ".unfinished").mkdir()
    assert len(verbarm.generate(1, tmp_path, video=False)) == 1


def test_a_large_set_is_opened_counted_and_read_in_little_memory(tmp_path, single_run):
    (tmp_path / "manifest.json").write_bytes(single_run["manifest.json"])
    row = json.loads(single_run["scenarios.jsonl"].splitlines()[0])
    rest = json.dumps({key: value for key, value in row.items() if key != "id"})[1:]
    index = tmp_path / "scenarios.jsonl"
    index.write_text("".join(f'{{"id":"sc{number:06}",{rest}\n' for number in range(20_000)) + '{"id":')
    tracemalloc.start()
    scenarios = verbarm.ScenarioSet(tmp_path)
    numbers = [*range(0, 20_000, 97), 19_999, 3]
    assert [scenarios[number].id for number in numbers] == [f"sc{number:06}" for number in numbers]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(scenarios) == sum(1 for _ in scenarios) == 20_000
    assert peak < 2e6 < index.stat().st_size / 10


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as started:
        yield started


def test_a_cluster_makes_the_same_set(tmp_path, single_run, cluster):
    verbarm.generate(COUNT, tmp_path, seed=5, video=False, cluster=cluster.scheduler_address)
    assert contents(tmp_path) == single_run


def test_a_cluster_needs_none_of_the_users_files(tmp_path, cluster, monkeypatch):
    def keep_out(folder):
        def hook(event, arguments):
            if event in ("open", "os.mkdir", "os.rename") and folder in str(arguments[0]):
                raise FileNotFoundError(f"{arguments[0]} is on another machine")

        sys.addaudithook(hook)

    (tmp_path / "wedge.obj").write_text(WEDGE)
    (tmp_path / "fussy_schemas.py").write_text(OWN_MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    options = {"objects": tmp_path / "wedge.obj", "schemas": __import__("fussy_schemas").FUSSY}
    here = verbarm.generate(1, tmp_path / "here", where="schema=slide", jobs=1, **options)
    assert [(each.object, each.failure) for each in here] == [("wedge", "judged by my own module")]
    with cluster.get_client() as client:
        client.run(keep_out, str(tmp_path))
        with pytest.raises(FileNotFoundError, match="another machine"):
            client.submit(open, str(tmp_path / "wedge.obj")).result()
        verbarm.generate(1, tmp_path / "there", where="schema=slide", cluster=client, **options)
    assert contents(tmp_path / "there") == contents(tmp_path / "here")


def test_a_missing_extra_is_named_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(verbarm.InputError, match=r"pip install '.\[cluster\]'"):
        verbarm.generate(1, tmp_path / "set", cluster="unused")
    assert not (tmp_path / "set").exists()
