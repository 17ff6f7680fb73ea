"""How often the informant refuses each verb for the action that is most easily mistaken for it.

python experiments/contrasts.py [--episodes 30] [--seed 201]
"""

import argparse
from statistics import fmean

import verbarm
from verbarm.parallel import mapped
from verbarm.sets.sampling import constraints

# For each verb: what the contrast is, the goal that makes it, and the object.
CONTRASTS = {
    "push": ("a pull", "schema=slide dir=toward", "box"),
    "pull": ("a push", "schema=slide dir=away", "box"),
    "shove": ("a gentle push", "schema=slide dir=away accel=low", "box"),
    "yank": ("a gentle pull", "schema=slide dir=toward accel=low", "cube"),
    "slide": ("a sideways yank", "schema=slide dir=left accel=high", "cube"),
    "press": ("a light touch", "schema=touch force=low dur=med", "box"),
    "lift": ("a turn in the air", "schema=rotate posture=grasp", "cube"),
    "heave": ("an easy lift", "schema=lift force=low accel=low", "box"),
    "pick up": ("raising what is in hand", "schema=lift contact=true", "cube"),
    "hold": ("a slow lift", "schema=lift accel=low dur=long", "cube"),
    "turn": ("a roll", "schema=rotate posture=palm", "ball"),
    "roll": ("a turn", "schema=rotate posture=grasp", "ball"),
    "hit": ("a hard press", "schema=touch posture=palm force=high dur=short", "box"),
    "slap": ("a poke", "schema=touch posture=index dir=left accel=high", "box"),
    "touch": ("a hit", "schema=touch posture=palm accel=high", "box"),
    "poke": ("a slap", "schema=touch posture=palm dir=left accel=high", "box"),
    "tap": ("a slow touch", "schema=touch posture=index accel=low dur=short", "box"),
    "feel": ("a still touch", "schema=touch force=low dur=med", "box"),
    "put down": ("a drop", "schema=drop", "cube"),
    "drop": ("a putting down", "schema=place", "cube"),
    "take": ("a pull across the table", "schema=slide dir=toward", "cube"),
    "seize": ("a snatch", "schema=get accel=high force=med", "rod"),
    "snatch": ("a brisk take", "schema=get accel=med", "cube"),
    "grasp": ("a loose take", "schema=get security=low", "cube"),
    "grab": ("a precise take", "schema=get precision=high", "cube"),
    "clutch": ("a secure seizing", "schema=get accel=high force=high security=high", "rod"),
}


def rejected(task: tuple[str, int]) -> bool | None:
    """None if the contrast itself failed: refusing a verb for that would be too easy."""
    verb, seed = task
    _, goal, kind = CONTRASTS[verb]
    episode = verbarm.Agent().perform(constraints(goal), kind, seed=seed)
    return verb not in verbarm.Informant().judge(episode.recording).accepted if episode.succeeded else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=30)
    parser.add_argument("--seed", type=int, default=201)
    options = parser.parse_args()
    for verb, (contrast, _, _) in CONTRASTS.items():
        tasks = [(verb, 1000 * options.seed + number) for number in range(options.episodes)]
        results = [each for each in mapped(rejected, tasks, None, None) if each is not None]
        print(f"{verb:8} refused for {fmean(results):6.1%} of {len(results)}: {contrast}")


if __name__ == "__main__":
    main()
