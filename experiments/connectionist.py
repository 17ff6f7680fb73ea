"""PUSH and CLEAR, made of focal clusters, on the simulated arm. No scene is drawn again or left out.

python experiments/connectionist.py [--pushes 400] [--towers 90] [--seed 5] [--noise 0.003]
"""

import argparse
import time
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from verbarm.connectionist import ConnectionistArm
from verbarm.linking.features import DIRECTIONS
from verbarm.neural.schemas.primitives import STROKE
from verbarm.staging import stage, with_one_on_top
from verbarm_sim.objects import SceneObject, make

KINDS = ("box", "cube", "rod", "bead", "ball")
WAYS = ("away", "left", "toward", "right")


def push(number: int, rng: np.random.Generator, noise: float):
    """Any kind of loose object, anywhere that leaves the stroke in the workspace, with any force."""
    wanted, way = SceneObject(KINDS[number % len(KINDS)]), WAYS[number % len(WAYS)]
    scene = replace(stage(make(wanted, rng), wanted, rng, STROKE * DIRECTIONS[way]), noise=noise)
    with ConnectionistArm(scene, seed=number) as arm:
        outcome = arm.run("push", scene.objects[0].name, force=rng.uniform(), dir=way)
        return wanted.kind, outcome, arm.ask(f"did you push the {scene.objects[0].name}?").answer


def tower(number: int, rng: np.random.Generator, noise: float):
    """One to three blocks on a block or a box, anywhere in the workspace."""
    wanted, height = SceneObject("box" if number % 4 == 3 else "cube"), 1 + number % 3
    scene = stage(make(wanted, rng), wanted, rng)
    for _ in range(height):
        scene = with_one_on_top(scene, make(SceneObject("cube"), rng), rng)
    return height, replace(scene, noise=noise)


def show(title: str, groups: dict[object, list[str | None]]) -> None:
    print(title)
    for name, failures in {**groups, "all": [each for group in groups.values() for each in group]}.items():
        successes, counts = failures.count(None), dict(Counter(filter(None, failures)))
        print(f"  {name!s:8}{successes:4}/{len(failures):<4}{successes / len(failures):7.1%}", counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pushes", type=int, default=400)
    parser.add_argument("--towers", type=int, default=90)
    parser.add_argument("--seed", type=int, default=5)
    parser.add_argument("--noise", type=float, default=0.003)
    options = parser.parse_args()

    groups, ends, start = defaultdict(list), Counter(), time.process_time()
    for number in range(options.pushes):
        kind, outcome, answer = push(number, np.random.default_rng([options.seed, 0, number]), options.noise)
        groups[kind].append(outcome.failure)
        ends[f"{'success' if outcome.succeeded else 'failure'}, {outcome.node} node, remembers {answer}"] += 1
    if groups:
        show(f"PUSH, {1000 * (time.process_time() - start) / options.pushes:.0f} ms of CPU each", groups)
        print(" ", dict(ends))

    whole, resumed, holding = defaultdict(list), defaultdict(list), 0
    for number in range(options.towers):
        rng = np.random.default_rng([options.seed, 1, number])
        height, scene = tower(number, rng, options.noise)
        with ConnectionistArm(scene, seed=number) as arm:
            outcome = arm.run("clear", scene.objects[0].name)
        whole[height].append(outcome.failure)
        with ConnectionistArm(scene, seed=number) as arm:
            moment = rng.uniform(0.02, 0.95) * outcome.recording.time[-1]
            arm.run("clear", scene.objects[0].name, interrupt=moment)
            holding += arm.ask("exists x holding(x)").answer == "yes"
            resumed[height].append(arm.run("clear", scene.objects[0].name).failure)
    if whole:
        show("CLEAR, by the number of blocks on top", whole)
        show(
            f"CLEAR, interrupted at a random time ({holding} with a block in hand) and invoked again", resumed
        )


if __name__ == "__main__":
    main()
