"""What the linking features and merging each contribute to recognising the thesis's 18 English verbs.

python experiments/ablation.py SET [--splits 20]
"""

import argparse
import warnings
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np
from chapter8 import Study, peers, study
from peers import CONTINUOUS, spread
from recognition import split
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import verbarm
from verbarm.linking.features import VALUES, WORLD

SIZES = (161, 1000)
TESTED = 1000  # Examples in each split. Support vector machines are slow on trajectories.
FRAMES = 16  # To which each trajectory is resampled.
COMPONENTS = 16  # Principal components given to merging, whose Gaussians take features to be independent.
ON_TRAJECTORIES = CONTINUOUS | {
    "extra trees": ExtraTreesClassifier(random_state=0),
    "SVM, C=10": make_pipeline(StandardScaler(), SVC(C=10)),
}


def resampled(series: np.ndarray) -> np.ndarray:
    """The mean of each of FRAMES equal stretches of time, so that brief events still count."""
    return np.concatenate(
        [part.mean(axis=0) for part in np.array_split(series.repeat(FRAMES, axis=0), FRAMES)]
    )


def trajectories(scenarios: verbarm.ScenarioSet) -> dict[str, np.ndarray]:
    """A row for each example. The richer rows have all that the body feels, and the world state."""
    labels, angles, more = scenarios.labels.of("thesis-english"), [], []
    for each in scenarios:
        for _ in labels.get(each.id, ()) if each.succeeded else ():
            recording = each.recording
            speeds = np.abs(np.diff(recording.joint_angles, axis=0))
            world = [VALUES[name].index(each.features[name]) for name in WORLD]
            angles.append([*resampled(recording.joint_angles), recording.time[-1]])
            more.append([*resampled(speeds), *resampled(recording.torques), *world])
    return {"joint angles": np.array(angles), "angles, speeds, torques, world": np.hstack([angles, more])}


def on_rows(rows: np.ndarray, words: np.ndarray, train: list[int], test: list[int]) -> dict[str, float]:
    with warnings.catch_warnings(action="ignore"):
        scores = {
            name: clone(classifier).fit(rows[train], words[train]).score(rows[test], words[test])
            for name, classifier in ON_TRAJECTORIES.items()
        }
    reducer = make_pipeline(StandardScaler(), PCA(COMPONENTS, random_state=0)).fit(rows[train])
    heard, unheard = (
        [{f"pc{i}": v for i, v in enumerate(row)} for row in reducer.transform(rows[part])]
        for part in (train, test)
    )
    lexicon = verbarm.learn(zip(heard, words[train].tolist(), strict=True), phrases=set(words.tolist()))
    return scores | {"merging": fmean(lexicon.label_all(unheard, forced=True) == words[test])}


def on_features(of: Study, train: list[int], test: list[int]) -> dict[str, float]:
    heard, unheard = ([of.examples[i] for i in part] for part in (train, test))
    return peers(of, heard, unheard) | {"merging": of.score(of.learn(heard), unheard).label}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    scenarios = verbarm.ScenarioSet(options.set)
    english = study(scenarios, "thesis-english")
    inputs, words = trajectories(scenarios), np.array([word for _, word in english.examples])
    for size in (each for each in SIZES if each < len(words)):
        scores = defaultdict(lambda: defaultdict(list))
        for seed in range(options.seed, options.seed + options.splits):
            train, test = ([i for i, _ in part] for part in split([*enumerate(words)], size, 0, seed))
            found = {name: on_rows(rows, words, train, test[:TESTED]) for name, rows in inputs.items()}
            for given, shares in (
                {"linking features": on_features(english, train, test[:TESTED])} | found
            ).items():
                for name, share in shares.items():
                    scores[given][name].append(share)
        print(f"\n{size} model-labelled examples; % right over {options.splits} splits")
        for given, each in scores.items():
            ours, best = each.pop("merging"), max(each, key=lambda name: fmean(each[name]))
            print(f"  {given:32}merging {spread(ours)}   {best} {spread(each[best])}", flush=True)


if __name__ == "__main__":
    main()
