"""Lifting and sliding random convex and compound shapes of a size that a hand can grasp, and PyBullet's
random URDFs.

python experiments/shapes.py [--shapes 200] [--seed 606]
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pybullet_data
from scipy.spatial.transform import Rotation

from verbarm.episode import Episode
from verbarm.parallel import mapped
from verbarm.performing import Conditions, enact
from verbarm.sets.sampling import generator_for
from verbarm_sim.importing import solid_from
from verbarm_sim.objects import SceneObject, make
from verbarm_sim.scene import Solid

SIDES = (0.035, 0.08)  # m across a convex shape, on each axis.
BLOCKS = (0.025, 0.06)  # m along each side of a piece of a compound.
URDFS = range(900, 1000)  # Of pybullet_data's. The first 200 were used in development.
CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T - 0.5

Maker = Callable[[np.random.Generator, int], Solid]


def convex(rng: np.random.Generator) -> list[np.ndarray]:
    """The hull of 8 to 40 points on an ellipsoid."""
    points = rng.normal(size=(rng.integers(8, 41), 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    return [points / np.ptp(points, axis=0) * rng.uniform(*SIDES, 3)]


def compound(rng: np.random.Generator) -> list[np.ndarray]:
    """Two to four overlapping pieces: blocks at any yaw, and smaller convex shapes."""
    pieces = []
    for number in range(rng.integers(2, 5)):
        block = Rotation.from_euler("z", rng.uniform(0, np.pi)).apply(CORNERS * rng.uniform(*BLOCKS, 3))
        piece = block if number == 0 or rng.random() < 0.6 else 0.7 * convex(rng)[0]
        pieces.append(piece + (rng.uniform(-0.02, 0.02, 3) if number else 0))
    return pieces


def shape(rng: np.random.Generator, number: int) -> Solid:
    maker = (convex, compound)[number % 2]
    return replace(solid_from(maker(rng), maker.__name__), friction=rng.uniform(0.5, 1.0))


def urdf(rng: np.random.Generator, number: int) -> Solid:
    path = Path(pybullet_data.getDataPath(), "random_urdfs", str(number), f"{number}.urdf")
    return replace(make(SceneObject(path), rng), name="URDF")


def performed(maker: Maker, schema: str, seed: int, number: int) -> Episode:
    rng = generator_for(seed, number)
    solid, goal = maker(rng, number), {"schema": schema}
    if schema == "slide":
        goal["dir"] = str(rng.choice(["away", "toward", "left", "right"]))
    return enact(goal, SceneObject(solid.kind), solid, rng, Conditions(noise=0.003))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", type=int, default=200)
    parser.add_argument("--seed", type=int, default=606)
    options = parser.parse_args()
    for schema in ("lift", "slide"):
        outcomes: dict[str, Counter[str | None]] = defaultdict(Counter)
        for maker, numbers in ((shape, range(options.shapes)), (urdf, URDFS)):
            for episode in mapped(partial(performed, maker, schema, options.seed), numbers, None, None):
                outcomes[episode.target][episode.failure] += 1
        for kind, counts in outcomes.items():
            total = counts.total()
            print(f"{schema:6}{kind:9}{counts.pop(None, 0) / total:7.1%} of {total}  {dict(counts)}")


if __name__ == "__main__":
    main()
