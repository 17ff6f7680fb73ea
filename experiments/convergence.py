"""Whether the physics is converged: labels at a quarter of the time step, penetration, and slip.

python experiments/convergence.py [--episodes 500] [--seed 404]
"""

import argparse
from collections import Counter
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from verbarm.informant import Informant
from verbarm.parallel import mapped
from verbarm.performing import Conditions, begin, enact
from verbarm.sets.sampling import generator_for, problem
from verbarm_sim.physics import Physics
from verbarm_sim.recording import TICK, Recording
from verbarm_sim.world import STEPS_PER_TICK

SUSTAINED = 0.1  # s
HELD_FOR = 5.0  # s


def compared(seed: int, number: int) -> tuple[str | None, str | None, float]:
    """The label at the usual step and at a quarter of it, and the deepest sustained overlap at the usual."""
    depths, step = [], Physics.step

    def watched(physics: Physics, *arguments: Any) -> Any:
        points = step(physics, *arguments)
        depths.append(max((-point[8] for point in points), default=0.0))
        return points

    def label(steps: int) -> str | None:
        rng = generator_for(seed, number)
        episode = enact(*problem(rng, {}), rng, Conditions(steps_per_tick=steps))
        return Informant().judge(episode.recording).label

    with patch.object(Physics, "step", watched):
        usual = label(STEPS_PER_TICK)
    window = round(SUSTAINED / TICK * STEPS_PER_TICK)
    deepest = sliding_window_view(depths + [0.0] * window, window).min(1).max()
    return usual, label(4 * STEPS_PER_TICK), float(deepest)


def in_hand(recording: Recording) -> np.ndarray:
    rotation = recording.link_frames[1][-1, recording.skeleton.index["palm"]]
    return np.asarray((recording.object_position[-1] - recording.wrist_position[-1]) @ rotation)


def slip(seed: int, number: int) -> float:
    """How far a lifted object moves in the hand while it is held."""
    rng = generator_for(seed, number)
    performer, episode = begin(*problem(rng, {"schema": "lift"}), rng)
    with performer:
        start, held = in_hand(episode.recording), 0.0
        while held < HELD_FOR and episode.succeeded:
            episode = performer.perform({"schema": "lift", "accel": "zero", "dur": "long"})
            held += episode.recording.time[-1]
    return float(np.linalg.norm(in_hand(episode.recording) - start)) if episode.succeeded else np.inf


def millimetres(title: str, lengths: Any) -> None:
    median, high, most = 1000 * np.quantile(lengths, [0.5, 0.99, 1.0], method="higher")
    over = sum(each >= 0.002 for each in lengths)
    print(
        f"{title}: median {median:.2f} mm, 99% {high:.2f}, most {most:.2f}; {over} of {len(lengths)} ≥ 2 mm"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=500)
    parser.add_argument("--seed", type=int, default=404)
    options = parser.parse_args()
    results = list(mapped(partial(compared, options.seed), range(options.episodes), None, None))
    changed = Counter((usual, fine) for usual, fine, _ in results if usual != fine)
    print(f"Labels unchanged: {1 - changed.total() / len(results):.1%}  {dict(changed)}")
    millimetres("Sustained penetration", [depth for *_, depth in results])
    slips = list(mapped(partial(slip, options.seed), range(options.episodes // 5), None, None))
    millimetres(f"Slip in {HELD_FOR:g} s", slips)


if __name__ == "__main__":
    main()
