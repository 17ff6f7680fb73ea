"""Regier's model on unseen movies, on the arm's recordings, and on people's namings.

python experiments/spatial.py [--movies 3000] [--few 100 1000] [--recordings 0]
                             [--namings prepositions.tsv] [--seed 0]

The namings (Richard-Bollans) have the columns Scene and Prepositions, and then each scene's features.
"""

import argparse
import csv
from itertools import product
from pathlib import Path

import numpy as np

import verbarm
from verbarm import relations
from verbarm.space.clips import Pair, body_round
from verbarm.space.labelling import facts_of, languages, true_terms
from verbarm.space.shipping import generate, spoken
from verbarm.space.viewing import frames_of, movie_of, points_of
from verbarm_lexicon.spatial import learn_terms
from verbarm_lexicon.spatial.network import train

FOLDS = 10
NETS, STEPS, DECAY = 3, 300, 1.0  # There are only 139 configurations, so: brief training, and an average.


def shipped(dimensions: int) -> dict:
    return {language: relations.model(language, dimensions) for language in languages()}


def from_few(count: int, seed: int):
    """A model of English from this many flat movies, as a user would learn it."""
    movies, facts = zip(*generate(count, 2, seed), strict=True)
    return learn_terms(zip(movies, spoken(facts, "english", seed), strict=True), seed=seed)


def score(name: str, labelled: list, models: dict) -> None:
    for language, model in models.items():
        truth = np.array([np.isin(model.terms, true_terms(facts, language)) for _, facts in labelled])
        activations = model.activations([movie for movie, _ in labelled])
        said, named = activations > relations.APPLIES, truth.any(1)
        best = truth[np.arange(len(truth)), activations.argmax(1)][named].mean()
        balanced = {
            term: (ours[true].mean() + 1 - ours[~true].mean()) / 2
            for term, ours, true in zip(model.terms, said.T, truth.T, strict=True)
            if true.any()
        }
        worst = min(balanced, key=balanced.get)
        print(
            f"{name} ({len(truth)}) {language:8} best term true {best:.1%}, "
            f"balanced by term {np.mean(list(balanced.values())):.1%} (worst {worst} {balanced[worst]:.1%}), "
            f"every term right {(said == truth).all(1).mean():.1%}",
            flush=True,
        )


def recorded(count: int, seed: int) -> list:
    """A block slid, or lifted and put down, against each other thing. The labeller is given 3D hulls."""
    rng, labelled = np.random.default_rng(seed), []
    for number in range(count):
        with verbarm.Agent().open(scene="blocks", seed=seed + number) as world:
            block = int(rng.integers(3))
            place = str(rng.choice([name for i, name in enumerate(world.objects[:4]) if i != block]))
            steps = [({"schema": "lift"}, None), ({"schema": "place"}, place)]
            if number % 2:
                steps = [
                    ({"schema": "slide", "dir": str(rng.choice(["left", "right", "away", "toward"]))}, None)
                ]
            recordings = [world.perform(goal, world.objects[block], on=on).recording for goal, on in steps]
            others = sorted({*range(-1, len(world.objects))} - {block})
        for recording, other in product(recordings, others):
            frames = frames_of(recording, block, other)
            points = [[points_of(solid) for solid in frame] for frame in frames]
            middles = np.array([[(each.min(0) + each.max(0)) / 2 for each in frame] for frame in points])
            facts = facts_of(Pair(*map(body_round, points[-1])), middles[:, 0] - middles[:, 1])
            labelled.append((movie_of(frames), facts))
    return labelled


def namings(path: Path, seed: int) -> None:
    """The table has no outlines, so its own features stand in for the network's fixed cells."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import f1_score, log_loss, roc_auc_score
    from sklearn.model_selection import GroupKFold
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    chosen = [set(row["Prepositions"].split(";")) - {"", "none"} for row in rows]
    terms = sorted(set().union(*chosen))
    heard = np.array([[term in each for term in terms] for each in chosen])
    features = np.array([[float(value) for value in list(row.values())[5:]] for row in rows])
    scenes = [row["Scene"] for row in rows]

    def regression(kind):
        def fit(x, y, unseen):
            fitted = (make_pipeline(StandardScaler(), kind()).fit(x, column) for column in y.T)
            return np.transpose([each.predict_proba(unseen)[:, 1] for each in fitted])

        return fit

    def network(x, y, unseen):
        # People ticked every term that fits, so one that they left out is a full negative.
        fitted = (
            train(list(x[:, None]), y, attenuation=1, steps=STEPS, decay=DECAY, seed=seed + i)
            for i in range(NETS)
        )
        return np.mean([each(unseen[:, None]) for each in fitted], 0)

    for name, fit in {
        "network": network,
        "logistic regression": regression(lambda: LogisticRegression(max_iter=1000)),
    }.items():
        found = np.zeros(heard.shape)
        for known, unseen in GroupKFold(FOLDS, shuffle=True, random_state=seed).split(
            features, groups=scenes
        ):
            found[unseen] = fit(features[known], heard[known], features[unseen])
        best = heard[np.arange(len(heard)), found.argmax(1)][heard.any(1)].mean()
        print(
            f"{name:20} right {((found > 0.5) == heard).mean():.1%}, best term chosen {best:.1%}, "
            f"macro F1 {f1_score(heard, found > 0.5, average='macro'):.3f}, "
            f"AUC {roc_auc_score(heard, found):.3f}, log loss {log_loss(heard.ravel(), found.ravel()):.3f}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--movies", type=int, default=3000)
    parser.add_argument("--few", type=int, nargs="*", default=[])
    parser.add_argument("--recordings", type=int, default=0)
    parser.add_argument("--namings", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for dimensions in (2, 3) if args.movies else ():
        score(
            f"{dimensions}D movies", list(generate(args.movies, dimensions, args.seed)), shipped(dimensions)
        )
    for count in args.few:
        unseen = list(generate(1000, 2, args.seed))
        score(f"From {count}, 2D movies", unseen, {"english": from_few(count, args.seed + 1)})
    if args.recordings:
        score("recorded pairs", recorded(args.recordings, args.seed), shipped(3))
    if args.namings:
        namings(args.namings, args.seed)
