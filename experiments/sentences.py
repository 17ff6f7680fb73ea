"""How often people's own commands, and role reversals, are carried out in the scene `blocks`.

python experiments/sentences.py commands CALVIN.tsv [--half read|unread] [--seed 0]
python experiments/sentences.py reversals [--seed 0]

Each sentence gets a new world. It is scored on the recordings alone, whatever the episodes say of themselves.
"""

import argparse
import csv
import hashlib
import re
from collections import Counter
from itertools import permutations
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

import verbarm
from verbarm.sentences.grammars import corpus

TASKS = re.compile(r"(push|rotate)_\w+_block_\w+|lift_\w+_block_table|(open|close)_drawer|turn_o\w+_led")
SHIFT, RISE, TURN = 0.05, 0.05, np.radians(60)  # m, m and rad that count as pushed, lifted and rotated.
DRAWN, STILL = 0.035, 0.02  # m that a drawer must go, of the 0.05 left to it; and that other blocks may.
COLOURS = ("red", "blue", "pink")
REVERSIBLE = (
    "put {} on {}",
    "put the {} block on the {} block",
    "stack the {} cube on top of the {} one",
    "pick up the {} block and place it on the {} block",
    "take the {} block, then set it down onto the {} block",
    "go to the {1} block and put the {0} block on it",
    "gently place the {} block down on the {} cube",
    "please move the {} one onto the {} one",
    "grab the {} block and stack it on top of the {} block",
    "lift the {} block from the table and then put it on the {} block",
)


def is_read(sentence: str) -> bool:
    """The half that was read: the SHA-256 of its words in lower case begins with an even byte."""
    return hashlib.sha256(" ".join(re.findall(r"\w+", sentence.lower())).encode()).digest()[0] % 2 == 0


def obeyed(agent: verbarm.Agent, sentence: str, seed: int, before: str | None = None) -> list:
    """The recordings that the sentence gives rise to. There are none if it is refused."""
    with agent.open("blocks", seed=seed) as world:
        if before:
            world.perform({"schema": "depress"}, before)
        try:
            return [episode.recording for episode in world.obey(sentence)]
        except verbarm.InputError:
            return []


def achieved(task: str, recordings: list) -> bool:
    first, last = recordings[0], recordings[-1]
    names, words = [solid.name for solid in first.scene.objects], task.split("_")
    name = "button" if "led" in words else "drawer" if "drawer" in words else f"{words[1]} block"
    number, sign = names.index(name), 1 if words[-1] == "left" else -1
    shifts = last.object_poses[-1, :, :3] - first.object_poses[0, :, :3]
    if np.linalg.norm(np.delete(shifts, number, axis=0), axis=1).max() > STILL:
        return False
    if name == "button":
        return bool(first.lights[0, number] != last.lights[-1, number] == (words[1] == "on"))
    if name == "drawer":
        opened = last.object_joints[-1, number] - first.object_joints[0, number]
        return bool(opened * (1 if words[0] == "open" else -1) > DRAWN)
    if words[0] == "lift":
        return bool(shifts[number, 2] > RISE and last.contact_force[-1] > 0)
    if words[0] == "push":
        return bool(sign * shifts[number, 1] > SHIFT and abs(shifts[number, 2]) < 0.01)
    start, end = (
        Rotation.from_quat(pose[number, 3:]) for pose in (first.object_poses[0], last.object_poses[-1])
    )
    turn = (end * start.inv()).as_rotvec()
    return bool(sign * turn[2] > TURN and np.hypot(*turn[:2]) < TURN / 2)


def commands(path: Path, half: str, seed: int) -> None:
    agent, done, tried = verbarm.Agent(), Counter(), Counter()
    with path.open(newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if TASKS.fullmatch(row["task"])]
    for number, row in enumerate(row for row in rows if is_read(row["sentence"]) == (half == "read")):
        task, sentence = row["task"], row["sentence"]
        # The light starts off, so it is first switched on for those who want it off.
        recordings = obeyed(
            agent, sentence, 1000 * seed + number, "button" if task == "turn_off_led" else None
        )
        success, group = bool(recordings) and achieved(task, recordings), task.split("_")[0]
        tried[group] += 1
        done[group] += success
        done["understood"] += bool(recordings)
        if not success and half == "read":
            print("missed:", task, sentence, flush=True)
    for group in tried:
        print(f"{group:7} {done[group]} of {tried[group]}")
    successes = done.total() - done["understood"]
    print(
        f"{successes} of {tried.total()} carried out, {successes / tried.total():.1%};"
        f" {done['understood']} understood"
    )


def reversals(seed: int) -> None:
    """Only pairs of colours that no sentence of the corpus has in those roles."""
    heard = {
        (value, meaning.get(name.removesuffix("obj.colour") + "to.colour"))
        for _, meaning in corpus("english", "commands")
        for name, value in meaning.items()
        if name.endswith("obj.colour")
    }
    agent, results = verbarm.Agent(), []
    for upper, lower in (pair for pair in permutations(COLOURS, 2) if pair not in heard):
        for sentence in (form.format(upper, lower) for form in REVERSIBLE):
            recordings = obeyed(agent, sentence, 1000 * seed + len(results))
            results.append(bool(recordings) and stacked(recordings[-1], upper, lower))
            if not results[-1]:
                print("missed:", sentence, flush=True)
    print(f"{sum(results)} of {len(results)} unseen role reversals carried out")


def stacked(recording, upper: str, lower: str) -> bool:
    names = [solid.name for solid in recording.scene.objects]
    top, base = (recording.object_poses[-1, names.index(f"{each} block"), :3] for each in (upper, lower))
    return bool(abs(top[2] - base[2] - 0.05) < 0.005 and np.hypot(*(top - base)[:2]) < 0.025)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["commands", "reversals"])
    parser.add_argument(
        "table", type=Path, nargs="?", help="CALVIN's annotations, with `task` and `sentence`"
    )
    parser.add_argument("--half", choices=["read", "unread"], default="read")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.what == "reversals":
        reversals(options.seed)
    elif options.table:
        commands(options.table, options.half, options.seed)
    else:
        parser.error("`commands` needs the table")


if __name__ == "__main__":
    main()
