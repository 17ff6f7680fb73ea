"""Whether the arm moves like a person: the speed of a reach, the grip's aperture, and the joints' ranges.

python experiments/kinematics.py FOLDER [--episodes 600] [--seed 505]

FOLDER holds grip_aperture_trials.tsv (Keane, mocapGrip) and myoarm_joint_ranges.tsv (MyoHub, myo_sim).
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from scipy.signal import find_peaks

from verbarm.episode import Episode
from verbarm.parallel import mapped
from verbarm.performing import enact
from verbarm.sets.sampling import generator_for, problem
from verbarm_sim.recording import TICK

PROMINENT = 0.02  # The share of the top speed by which a second peak must stand out to count.
# MyoArm's joints, as our joint times a sign plus an offset in degrees.
JOINTS = {
    "elbow_flexion": ("elbow", -1, 0),
    "pro_sup": ("forearm", -1, 96),
    "flexion": ("wrist", 1, 0),
    "deviation": ("palm", -1, 0),
    "mcp2_flexion": ("index", 1, 0),
    "pm2_flexion": ("index_tip", 1, 0),
}


def performed(seed: int, number: int) -> Episode:
    rng = generator_for(seed, number)
    return enact(*problem(rng, {"contact": "false"}), rng)


def first_reach(episode: Episode) -> slice:
    firing = next(each for each in episode.trace if each.transition.endswith("reach"))
    return slice(round(firing.start / TICK), round(firing.end / TICK) + 2)  # The arm trails by a tick.


def speeds(episodes: list[Episode]) -> None:
    peaks, fits = [], []
    for episode in episodes:
        speed = np.linalg.norm(
            np.diff(episode.recording.wrist_position[first_reach(episode)], axis=0), axis=1
        )
        share = np.linspace(0, 1, len(speed))
        peaks.append(len(find_peaks(speed, prominence=PROMINENT * speed.max())[0]))
        fits.append(np.corrcoef(speed, share**2 * (1 - share) ** 2)[0, 1])
    print(f"One speed peak: {np.mean(np.equal(peaks, 1)):.1%} of {len(peaks)} reaches")
    print(f"Correlation with the minimum-jerk bell: median {np.median(fits):.3f}, least {min(fits):.3f}")


def apertures(episodes: list[Episode], folder: Path) -> None:
    rows = []
    for episode in episodes:
        if episode.goal.get("posture") in ("grasp", "pinch") and episode.goal["schema"] != "get":
            tips = episode.recording.fingertips[first_reach(episode)]
            gaps = np.linalg.norm(tips[:, 0] - tips[:, 1], axis=1)
            rows.append((gaps.argmax() / (len(gaps) - 1), episode.measurements["size"], gaps.max()))
    people = np.genfromtxt(folder / "grip_aperture_trials.tsv", names=True, delimiter="\t")
    theirs = people["maxGripTimeRel"], people["stickcm"] / 100, people["maxGrip"] / 1000
    for who, (when, size, widest) in (("verbarm", np.transpose(rows)), ("people", theirs)):
        slope, intercept = np.polyfit(size, widest, 1)
        print(
            f"{who}: the grip is widest at {np.median(when):.0%} of the reach, and between 53% and 74% in "
            f"{np.mean((when >= 0.53) & (when <= 0.74)):.1%} of {len(when)}; "
            f"it is {1000 * intercept:.0f} mm + {slope:.2f} × the object"
        )


def ranges(episodes: list[Episode], folder: Path) -> None:
    angles = np.degrees(np.vstack([episode.recording.joint_angles for episode in episodes]))
    table = np.genfromtxt(folder / "myoarm_joint_ranges.tsv", names=True, dtype=None)
    for name, least, most in table[np.isin(table["joint"], list(JOINTS))].tolist():
        ours, sign, offset = JOINTS[name]
        used = sign * angles[:, episodes[0].recording.skeleton.index[ours]] + offset
        print(
            f"{name:14} from {used.min():4.0f}° to {used.max():4.0f}°; within MyoArm's {least}° to {most}° "
            f"for {np.mean((used >= least - 0.5) & (used <= most + 0.5)):.0%} of the time"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--episodes", type=int, default=600)
    parser.add_argument("--seed", type=int, default=505)
    options = parser.parse_args()
    episodes = list(mapped(partial(performed, options.seed), range(options.episodes), None, None))
    episodes = [episode for episode in episodes if len(episode.recording) > 1]
    speeds(episodes)
    apertures(episodes, options.folder)
    ranges(episodes, options.folder)


if __name__ == "__main__":
    main()
