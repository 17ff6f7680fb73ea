"""Success when the load doubles in mid-lift or the object is nudged in mid-reach, with and without recovery.

python experiments/recovery.py [--episodes 300] [--seed 303]
"""

import argparse
import math
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from verbarm.parallel import mapped
from verbarm.performing import Conditions, enact
from verbarm.schemas import SCHEMAS
from verbarm.sets.sampling import generator_for, problem
from verbarm_sim.scene import Disturbance
from verbarm_xschemas import Net
from verbarm_xschemas.body import MOVED
from verbarm_xschemas.net import failed

NUDGE = 0.03  # m
NOISE = 0.003  # m


def without_recovery(net: Net) -> Net:
    """The net that never tightens its grip, aims again or tries again."""
    kept = []
    for each in net.transitions:
        if each.name.startswith("retry"):
            kept.append(replace(each, gives={failed(each.name.removeprefix("retry, ")): 1}))
        elif not each.name.startswith(("tighten", "halt", "aim again")):
            when = tuple(condition for condition in each.when if condition != ~MOVED)
            kept.append(replace(each, when=when, until=tuple(arc for arc in each.until if arc != MOVED)))
    return replace(net, transitions=tuple(kept))


def outcome(disturbance: str, recovering: bool, seed: int, number: int) -> str:
    rng = generator_for(seed, number)
    posture = ("grasp", "pinch", "wrap")[number % 3]
    if disturbance == "load doubled":
        where = {"schema": "lift", "posture": posture, "contact": "false", "aspect": "once"}
        happening = Disturbance(0, rise=0.02, load=2.0)
    else:
        where = {"schema": ("lift", "slide")[number % 2], "posture": posture, "contact": "false"}
        way = rng.uniform(-math.pi, math.pi)
        shift = (NUDGE * math.cos(way), NUDGE * math.sin(way), 0.0)
        happening = Disturbance(0, time=rng.uniform(0.25, 0.45), shift=shift)
    schemas = {
        name: schema if recovering else replace(schema, net=without_recovery(schema.net))
        for name, schema in SCHEMAS.items()
    }
    episode = enact(*problem(rng, where), rng, Conditions(schemas, NOISE, disturbances=(happening,)))
    return episode.failure or ("succeeded" if np.all(episode.recording.disturbed >= 0) else "undisturbed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=300)
    parser.add_argument("--seed", type=int, default=303)
    options = parser.parse_args()
    for disturbance in ("load doubled", "nudged"):
        for recovering in (True, False):
            task = partial(outcome, disturbance, recovering, options.seed)
            counts = Counter(mapped(task, range(options.episodes), None, None))
            rate = counts.pop("succeeded", 0) / options.episodes
            print(f"{disturbance:13} {'with' if recovering else 'without':8} {rate:6.1%}  {dict(counts)}")


if __name__ == "__main__":
    main()
