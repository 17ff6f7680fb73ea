"""The workbench's figures: labels needed by each way of choosing clips, paging a large set, and lost labels.

python experiments/workbench.py [choosing] [paging] [durability] [--set SET] [--seeds 10]

Without --set, 5,000 scenarios are generated and model-labelled first. A set that is given is only read.
"""

import argparse
import json
import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx2
import numpy as np
import psutil
from time_workbench import served

import verbarm
from verbarm.learning import recognition
from verbarm.workbench.choosing import STRATEGIES, next_clips

TARGET = 0.9
TESTED = 1000  # Clips that are never asked about.
STEP = 10  # Labels between tests.
FIRST_SEED = 100  # The way of choosing was settled on seeds 0 and 1.
FILTERS = {
    "first page": {},
    "last page": {"start": None},
    "one feature": {"where": {"schema": "slide"}},
    "three features": {"where": {"schema": "slide", "force": "high", "size": "large"}},
    "successes": {"where": {"failure": "(none)"}},
    "failures": {"where": {"failure": "(any)"}},
    "one label": {"language": "english", "label": "push"},
    "unlabelled": {"language": "english", "label": "(none)"},
}


def labels_needed(scenarios: verbarm.ScenarioSet, strategy: str, seed: int) -> tuple[int, int]:
    """Answers, passes included, until whole labels and until verbs are recognised at the target rate."""
    said = scenarios.labels.of("english")
    clips = [(each.features, said.get(each.id, [None])[0]) for each in scenarios if each.succeeded]
    order = np.random.default_rng(seed).permutation(len(clips)).tolist()
    test, unseen = [clips[n] for n in order[:TESTED] if clips[n][1]], order[TESTED:]
    heard, queue, asked, verbs = [], [], 0, 0
    while unseen:
        if len(queue) < 2:  # As in the page, a batch is chosen while the last of the one before is shown.
            queue += next_clips(unseen, lambda n: clips[n][0], heard, strategy)
            unseen = [number for number in unseen if number not in queue]
        number = queue.pop(0)
        heard += [clips[number]] if clips[number][1] else []
        asked += 1
        if asked % STEP == 0:
            lexicon = verbarm.learn(heard)
            score = recognition(lexicon, [(lexicon.familiar(fstruct), label) for fstruct, label in test])
            verbs = verbs or asked * (score.verb >= TARGET)
            if score.label >= TARGET:
                return asked, verbs
    raise SystemExit(f"{strategy} never reached {TARGET:.0%} with seed {seed}.")


def choosing(scenarios: verbarm.ScenarioSet, seeds: int) -> None:
    print(f"\nAnswers to reach {TARGET:.0%} recognition (model-labelled): median and range of {seeds} seeds")
    for strategy in STRATEGIES:
        runs = [labels_needed(scenarios, strategy, FIRST_SEED + seed) for seed in range(seeds)]
        for name, counts in zip(("labels", "verbs"), zip(*runs, strict=True), strict=True):
            print(
                f"  {strategy:12} {name:7} {median(counts):5.0f} ({min(counts)} to {max(counts)})  {counts}"
            )


def repeated(scenarios: verbarm.ScenarioSet, folder: Path, size: int) -> Path:
    """A set of this size, made of the real one's lines and labels over and over. It has no recordings."""
    folder.mkdir()
    shutil.copy(scenarios.folder / "manifest.json", folder)
    lines = [json.loads(line) for line in (scenarios.folder / "scenarios.jsonl").read_text().splitlines()]
    said, labels = scenarios.labels.of("english"), []
    with (folder / "scenarios.jsonl").open("w") as index:
        for number, line in enumerate(islice(cycle(lines), size)):
            print(json.dumps(line | {"id": f"sc{number:06}"}), file=index)
            labels.append((f"sc{number:06}", said.get(line["id"], [None])[0]))
    verbarm.ScenarioSet(folder).labels.replace_informants("english", labels)
    return folder


@contextmanager
def connected(folder: Path) -> Iterator[tuple[psutil.Process, httpx2.Client]]:
    with served(folder) as server, httpx2.Client(base_url=server.url, trust_env=False, timeout=120) as client:
        yield server.process, client


def paging(scenarios: verbarm.ScenarioSet, scratch: Path) -> None:
    sizes, times, shown = (1000, 100_000), defaultdict(list), {}
    small, large = (repeated(scenarios, scratch / str(size), size) for size in sizes)
    with connected(small) as (_, first):
        began = time.perf_counter()
        with connected(large) as (_, second):
            print(f"\nThe server of {sizes[1]:,} scenarios started in {time.perf_counter() - began:.1f} s.")
            for _ in range(50):
                for name, asked in FILTERS.items():
                    for size, client in zip(sizes, (first, second), strict=True):
                        body = asked | {"start": size - 24} if "start" in asked else asked
                        began = time.perf_counter()
                        page = client.post("/api/gallery", json=body).raise_for_status().json()
                        times[name, size].append(time.perf_counter() - began)
                        shown[name, size] = page["total"]
    print("Median ms for a page over HTTP, and the clips that match")
    for name in FILTERS:
        a, b = (1000 * median(times[name, size]) for size in sizes)
        print(f"  {name:16} {a:5.1f} {b:5.1f}  ×{b / a:.1f}   {[shown[name, size] for size in sizes]}")


def durability(scenarios: verbarm.ScenarioSet, scratch: Path, speakers: int = 20, kills: int = 10) -> None:
    folder, rng = repeated(scenarios, scratch / "spoken", 5000), np.random.default_rng(0)
    acknowledged, waits, refused = {}, [], []

    def speak(client: httpx2.Client, name: str, started: threading.Barrier) -> None:
        key = client.post("/api/speakers", json={"language": "zuna", "name": name}).json()["key"]
        started.wait()
        try:
            for trial in count():
                turn, word = client.get(f"/speak/{key}/state").json()["turn"], f"word{trial % 7}"
                began = time.perf_counter()
                reply = client.post(f"/speak/{key}/answer", json={"turn": turn, "words": [word]})
                if reply.is_success:
                    acknowledged[name, f"sc{turn:06}"] = word
                    waits.append(time.perf_counter() - began)
                else:
                    refused.append(reply.text)
        except httpx2.TransportError:
            return

    for _ in range(kills):
        started = threading.Barrier(speakers + 1)
        with ThreadPoolExecutor(speakers) as pool, connected(folder) as (server, client):
            spoken = [pool.submit(speak, client, f"speaker {n}", started) for n in range(speakers)]
            started.wait()
            time.sleep(rng.uniform(2, 6))
            server.kill()
            for each in spoken:
                each.result()
    responses = verbarm.ScenarioSet(folder).labels.responses(language="zuna")
    stored = {(each.speaker, each.scenario): each.label for each in responses}
    lost = sum(stored.get(answer) != word for answer, word in acknowledged.items())
    print(f"\n{speakers} speakers who never pause, and a server killed {kills} times")
    print(f"  {len(acknowledged)} acknowledged, {lost} lost, {len(refused)} refused, {len(stored)} stored")
    print(f"  Median wait for an acknowledgement: {1000 * median(waits):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["choosing", "paging", "durability"])
    parser.add_argument("--set", type=Path, help="A set that the informant has labelled in English.")
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if options.set:
            scenarios = verbarm.ScenarioSet(options.set)
        else:
            scenarios = verbarm.generate(5000, Path(scratch, "set"), seed=202, noise=0.003, video=False)
            verbarm.label(scenarios)
        if "choosing" in options.parts:
            choosing(scenarios, options.seeds)
        if "paging" in options.parts:
            paging(scenarios, Path(scratch))
        if "durability" in options.parts:
            durability(scenarios, Path(scratch))


if __name__ == "__main__":
    main()
