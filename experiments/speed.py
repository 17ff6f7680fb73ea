"""verbarm through each interface, beside its peers, in CPU time with child processes, in one run.

python experiments/speed.py PEERS TIME_PANDA_GYM.py [--large 2000] [--learn 20000] [--seed 808]

PEERS is a folder of three virtual environments: panda (panda-gym==3.0.7 pybullet==3.2.7 imageio-ffmpeg),
metaworld (metaworld) and adroit (gymnasium-robotics). The last two draw with Debian's libosmesa6.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # As for the peers.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

import gymnasium
import numpy as np
import trimesh
from time_workbench import timings

import verbarm
from verbarm.envs.rollout import roll_out
from verbarm_sim.render import Renderer

VERBARM = str(Path(sys.executable).with_name("verbarm"))
PEERS = {"panda-gym": "panda", "meta-world": "metaworld", "adroit": "adroit"}
MOVIE_SECONDS = 2.0
COMMANDS = ("shove left", "pull", "pick up", "turn", "slap", "press", "lift", "poke")
SENTENCE = (
    "put the red block on the blue one",
    "push the pink block left",
    "open the drawer",
    "turn on the lamp",
)
SMALL = 100  # scenarios


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    def cpu() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = cpu()
    return work(), cpu() - start


def output(*command: object) -> bytes:
    return subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout


def command_time(*command: object, repeats: int = 9) -> float:
    output(*command)
    return median(timed(lambda: output(*command))[1] for _ in range(repeats))


def row(work: str, ours: str, ratio: str = "") -> None:
    print(f"{work:58}{ours:26}{ratio}", flush=True)


def peers(folder: Path, panda_script: Path) -> dict[str, dict[str, float]]:
    script = Path(__file__).with_name("time_peer.py")
    figures = {
        name: json.loads(output(folder / each / "bin/python", script, name)) for name, each in PEERS.items()
    }
    scripted = json.loads(output(folder / "panda/bin/python", panda_script))
    best = max(scripted["push"], scripted["pick"], key=lambda task: task["sim_s_per_cpu_s"])
    won, tried = map(int, best["success"].split("/"))
    figures["panda-gym"] |= {
        "rate": best["sim_s_per_cpu_s"],
        "successes": best["episodes_per_cpu_s"] * won / tried,
        "movie": scripted["video_2s_640x480_25fps"]["cpu_s"],
    }
    for name, each in figures.items():
        print(name, {key: round(value, 4) for key, value in each.items()})
    return figures


def simulation(folder: Path, large: int, seed: int, others: dict[str, dict[str, float]]) -> float:
    """Prints the rates, and returns the CPU seconds that a scenario takes."""

    def report(work: str, simulated: float, successes: int, spent: float) -> None:
        ratios = ", ".join(f"{simulated / spent / each['rate']:.2f}× {name}" for name, each in others.items())
        row(work, f"{simulated / spent:.1f} s/s, {successes / spent:.1f} won/s", ratios)

    for count in (SMALL, large):
        cli, python = folder / f"cli{count}", folder / f"python{count}"
        arguments = ("generate", count, "--out", cli, "--seed", seed, "--no-video", "--jobs", 1)
        ways = {
            cli: lambda: output(VERBARM, *arguments),  # noqa: B023
            python: lambda: verbarm.generate(count, python, seed=seed, video=False, jobs=1),  # noqa: B023
        }
        for out, work in ways.items():
            spent, scenarios = timed(work)[1], verbarm.ScenarioSet(out)
            simulated = sum(each.recording.time[-1] for each in scenarios)
            report(f"generate, {out.name}", simulated, sum(each.succeeded for each in scenarios), spent)
    for name in ("Control-v0", "Obey-v0"):
        env = gymnasium.make(f"verbarm/{name}")
        expert = verbarm.Expert(env)
        runs, cost = timed(lambda: [roll_out(env, expert, seed + n) for n in range(SMALL)])  # noqa: B023
        totals = sum(each.recording.time[-1] for each in runs), sum(each.info["is_success"] for each in runs)
        report(f"{name}, with the expert", *totals, cost)
        if name == "Control-v0":
            report(f"{name}, replaying its actions", *totals, timed(lambda: replay(env, runs, seed))[1])  # noqa: B023
    return spent / large


def replay(env: gymnasium.Env[Any, Any], runs: list[Any], seed: int) -> int:
    for number, run in enumerate(runs):
        env.reset(seed=seed + number)
        for action in run.actions:
            env.step(action)
    return sum(len(run.actions) for run in runs)


def frame_time(episode: verbarm.Episode) -> float:
    """A movie's mean frame, setting up included."""
    times = np.arange(0, episode.recording.time[-1], 1 / 25)

    def draw() -> None:
        renderer = Renderer(episode.recording)
        for moment in times:
            renderer.frame(moment)

    draw()  # Meshes have code of their own to compile.
    return timed(draw)[1] / len(times)


def among_ten_meshes(folder: Path, agent: verbarm.Agent) -> verbarm.Episode:
    trimesh.creation.icosphere(4, 0.025).export(folder / "ball.obj")  # 5,120 triangles
    places = [(0.44 + 0.17 * (n // 5), -0.34 + 0.115 * (n % 5)) for n in range(10)]
    entries = (
        f'[[objects]]\nname = "m{n}"\nkind = "ball.obj"\nposition = {list(at)}' for n, at in enumerate(places)
    )
    (folder / "meshes.toml").write_text("\n".join(entries))
    with agent.open(folder / "meshes.toml") as world:
        return world.do("tap", "m2")


def pictures(folder: Path, seed: int, others: dict[str, dict[str, float]]) -> None:
    agent, path = verbarm.Agent(), folder / "movie.mp4"

    def filmed(command: str) -> verbarm.Episode:
        episode = agent.do(command, seed=seed)
        episode.save_movie(path)
        return episode

    filmed("push")  # The peers' imports are not timed either.
    episodes, spent = timed(lambda: list(map(filmed, COMMANDS)))
    movie = spent * MOVIE_SECONDS / sum(each.recording.time[-1] for each in episodes)
    row("A 2 s movie", f"{movie:.3f} s", f"{others['panda-gym']['movie'] / movie:.1f}× panda-gym")
    fastest = min(each["frame"] for each in others.values())
    frames = {
        "A frame": median(map(frame_time, episodes)),
        "Ten meshes": frame_time(among_ten_meshes(folder, agent)),
    }
    for work, frame in frames.items():
        row(work, f"{1000 * frame:.2f} ms", f"{fastest / frame:.1f}× the fastest")

    env = gymnasium.make("verbarm/Control-v0")
    runs = [roll_out(env, verbarm.Expert(env, agent), seed + number) for number in range(20)]
    for camera in ("pixels", "wrist_pixels"):
        seeing = gymnasium.make("verbarm/Control-v0", cameras=[camera])
        replay(seeing, runs[:1], seed)
        steps, spent = timed(lambda: replay(seeing, runs, seed))  # noqa: B023
        best = max(each["pixel_steps"] for each in others.values())
        row(
            f"Steps with 128×128 {camera}",
            f"{steps / spent:.0f} /s",
            f"{steps / spent / best:.1f}× the fastest",
        )


def commands(folder: Path) -> None:
    bare = command_time(sys.executable, "-c", "import numpy, pybullet")
    lines = {
        "verbarm do": ("do", "push"),
        "verbarm do, a sentence": ("do", "put the red block on the blue block", "--scene", "blocks"),
        "verbarm do --video": ("do", "push", "--video", folder / "do.mp4"),
        "verbarm net analyze": ("net", "analyze", "slide"),
    }
    for work, arguments in lines.items():
        spent = command_time(VERBARM, *arguments, repeats=5)
        row(work, f"{spent:.3f} s", f"{spent / bare:.1f}× importing numpy and pybullet")


def sentences(seed: int) -> None:
    agent = verbarm.Agent()
    for work, clauses in {"A sentence": SENTENCE[:1], "A sentence of four steps": SENTENCE}.items():
        with agent.open("blocks", seed=seed) as world:
            sentence = ", then ".join(clauses)
            world.check([sentence])  # Loads the grammar.
            reading = timed(partial(world.check, [sentence]))[1]
            episodes, spent = timed(partial(world.obey, sentence))
        simulated = sum(each.recording.time[-1] for each in episodes)
        row(work, f"{spent:.3f} s, {simulated / spent:.1f} s/s", f"read in {1000 * reading:.1f} ms")


def reasoner(folder: Path, seed: int) -> None:
    """A chain of five rules, among many facts."""
    rules = [f"forall(x:Thing, y:Thing) r{n}(x,y) => r{n + 1}(y,x);" for n in range(5)]
    for count in (100, 50_000):
        triples = np.random.default_rng(seed).integers(count // 5, size=(count, 3)).tolist()
        facts = [f"r{relation % (count // 20)}(E{a}, E{b});" for relation, a, b in triples]
        path, query = folder / f"{count}.shruti", "r5(Bo, Ann)"
        path.write_text("\n".join([*rules, *facts, "r0(Ann, Bo);"]))
        loaded, loading = timed(partial(verbarm.Reasoner.load, path))
        assert loaded.ask(query).answer == "yes"
        asking = timed(partial(loaded.ask, query))[1]
        whole = command_time(VERBARM, "reason", path, query, repeats=3)
        row(
            f"Reason over {count:,} facts",
            f"{1000 * asking:.1f} ms",
            f"load {loading:.2f} s, CLI {whole:.2f} s",
        )


def workbench(sets: list[Path]) -> None:
    measured = [timings(each) for each in sets]
    for step in measured[0]:
        row(f"Workbench: {step}", ", ".join(f"{each[step]:.3f} s" for each in measured))


def learning(folder: Path, source: Path, count: int, each: float) -> None:
    """The large set is repeated to `count` scenarios. Learning opens no recordings."""
    verbarm.label(source, jobs=1)
    scenarios, big = verbarm.ScenarioSet(source), folder / "big"
    labels, lines = scenarios.labels.of("english"), (source / "scenarios.jsonl").read_text().splitlines()
    big.mkdir()
    shutil.copy(source / "manifest.json", big)
    rows = [(f"sc{number:06}", json.loads(lines[number % len(lines)])) for number in range(count)]
    (big / "scenarios.jsonl").write_text(
        "".join(json.dumps(line | {"id": name}) + "\n" for name, line in rows)
    )
    words = ((name, labels.get(line["id"], [None])[0]) for name, line in rows)
    verbarm.ScenarioSet(big).labels.replace_informants("english", words)
    ways = {
        "Python": timed(lambda: verbarm.learn(verbarm.ScenarioSet(big).examples("english")))[1],
        "CLI": command_time(VERBARM, "learn", big, "--out", folder / "learned.json", repeats=1),
    }
    for way, spent in ways.items():
        row(
            f"Open {count:,} and learn, {way}",
            f"{spent:.2f} s",
            f"1/{count * each / spent:.0f} of generating",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path)
    parser.add_argument("panda_script", type=Path)
    parser.add_argument("--large", type=int, default=2000)
    parser.add_argument("--learn", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=808)
    options = parser.parse_args()
    others = peers(options.peers, options.panda_script)
    with TemporaryDirectory() as name:
        folder = Path(name)
        each = simulation(folder, options.large, options.seed, others)
        pictures(folder, options.seed, others)
        commands(folder)
        sentences(options.seed)
        reasoner(folder, options.seed)
        workbench([folder / f"cli{count}" for count in (SMALL, options.large)])
        learning(folder, folder / f"python{options.large}", options.learn, each)


if __name__ == "__main__":
    main()
