"""scikit-learn's classifiers over f-structs, for the experiments that compare the learner with them."""

import warnings
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

try:
    from sklearn.base import clone
    from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import BernoulliNB, GaussianNB
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC
except ImportError:
    raise SystemExit("This experiment needs scikit-learn: pip install -e '.[experiments]'") from None

Examples = Sequence[tuple[Mapping[str, Any], str]]

DISCRETE = {
    "random forest": RandomForestClassifier(random_state=0),
    "extra trees": ExtraTreesClassifier(random_state=0),
    "logistic regression": LogisticRegression(max_iter=500),
    "logistic regression, C=30": LogisticRegression(C=30, max_iter=500),
    "SVM": SVC(),
    "SVM, C=10": SVC(C=10),
    "naive Bayes": BernoulliNB(),
    "nearest neighbours": KNeighborsClassifier(weights="distance"),
    "perceptron": MLPClassifier(solver="lbfgs", alpha=1, max_iter=60, random_state=0),
}
CONTINUOUS = {
    "random forest": RandomForestClassifier(random_state=0),
    "logistic regression": make_pipeline(StandardScaler(), LogisticRegression(max_iter=500)),
    "SVM": make_pipeline(StandardScaler(), SVC()),
    "naive Bayes": GaussianNB(),
}


def fitted(classifier: Any, train: Examples) -> Any:
    """A fresh copy of the classifier, trained on one-hot f-structs."""
    with warnings.catch_warnings(action="ignore"):  # About rare words, and the perceptron's short training.
        return make_pipeline(DictVectorizer(sparse=False), clone(classifier)).fit(*zip(*train, strict=True))


def accuracy(said: Sequence[str | None], test: Examples) -> float:
    """The share of labels that are right. Saying that no word fits is wrong."""
    return fmean(label == truth for label, (_, truth) in zip(said, test, strict=True))


def peer_accuracy(classifier: Any, train: Examples, test: Examples) -> float:
    return accuracy(fitted(classifier, train).predict([fstruct for fstruct, _ in test]), test)


def spread(shares: Sequence[float]) -> str:
    """The mean and the standard deviation, as percentages."""
    return f"{100 * fmean(shares):5.1f} ± {100 * stdev(shares):.1f}"
