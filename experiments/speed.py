"""verbarm beside panda-gym, in CPU time on one core, taking turns within one run.

python experiments/speed.py PANDA_PYTHON TIME_PANDA_GYM.py

PANDA_PYTHON is the interpreter of an environment with panda-gym, and the script prints its times as JSON.
"""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # As the peer's script does.

import verbarm

MOVIE_SECONDS = 2.0
MOVIE_COMMANDS = ("shove left", "pull", "pick up", "turn", "slap", "press", "lift", "poke")


def generation_rate(folder: Path, seed: int) -> float:
    """Simulated seconds per CPU second, with staging, net, recording, features and writing."""
    start = time.process_time()
    scenarios = verbarm.generate(200, folder, seed=seed, video=False, jobs=1)
    spent = time.process_time() - start
    return sum(scenario.recording.time[-1] for scenario in scenarios) / spent


def movie_cost(folder: Path, seed: int) -> float:
    """CPU seconds to simulate, render and encode two seconds at 640×480 and 25 frames a second."""
    agent, filmed, start = verbarm.Agent(), 0.0, time.process_time()
    for command in MOVIE_COMMANDS:
        episode = agent.do(command, seed=seed)
        episode.save_movie(folder / "movie.mp4")
        filmed += episode.recording.time[-1]
    return (time.process_time() - start) * MOVIE_SECONDS / filmed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    parser.add_argument("script")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=301)
    options = parser.parse_args()

    rounds = []
    with TemporaryDirectory() as folder:
        verbarm.Agent().do("push").save_movie(
            Path(folder, "warm.mp4")
        )  # The peer's imports are not timed either.
        for seed in range(options.seed, options.seed + options.rounds):
            peer = json.loads(
                subprocess.run([options.python, options.script], capture_output=True, check=True).stdout
            )
            peer_rate = max(peer[task]["sim_s_per_cpu_s"] for task in ("push", "pick"))
            peer_movie = peer["video_2s_640x480_25fps"]["cpu_s"]
            rounds.append(
                (
                    generation_rate(Path(folder, str(seed)), seed),
                    peer_rate,
                    movie_cost(Path(folder), seed),
                    peer_movie,
                )
            )
    rate, peer_rate, movie, peer_movie = map(median, zip(*rounds, strict=True))
    print(
        f"Simulated s per CPU s: {rate:.1f}, panda-gym's better task {peer_rate:.1f}: {rate / peer_rate:.2f}×"
    )
    print(f"A 2 s movie: {movie:.2f} s, panda-gym {peer_movie:.2f} s: {peer_movie / movie:.1f}× cheaper")


if __name__ == "__main__":
    main()
