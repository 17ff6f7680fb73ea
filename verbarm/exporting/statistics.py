"""The statistics by which LeRobot normalises a feature, gathered in bounded memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
MOST_SAMPLED = 50_000  # Rows kept for the quantiles. The other statistics are exact.


class Statistics:
    """Of each column of the rows that are added."""

    def __init__(self) -> None:
        self._rows = self._frames = 0
        self._mean: Any = 0.0
        self._squares: Any = 0.0  # About the mean.
        self._least: Any = np.inf
        self._most: Any = -np.inf
        self._sample: list[NDArray[Any]] = []
        self._share, self._rng = 1.0, np.random.default_rng(0)

    def add(self, rows: NDArray[Any], frames: int) -> "Statistics":
        """Take in the rows of so many frames. An image has a row for each pixel."""
        rows = rows.reshape(len(rows), -1).astype(float)
        total, shift = self._rows + len(rows), rows.mean(0) - self._mean
        self._squares = self._squares + len(rows) * (
            rows.var(0) + shift**2 * self._rows / total
        )  # Chan et al.
        self._mean = self._mean + shift * len(rows) / total
        self._least, self._most = np.minimum(self._least, rows.min(0)), np.maximum(self._most, rows.max(0))
        self._rows, self._frames = total, self._frames + frames
        if len(chosen := self._thinned(rows, self._share)):
            self._sample.append(chosen)
        while total * self._share > MOST_SAMPLED:
            self._sample, self._share = [self._thinned(np.vstack(self._sample), 0.5)], self._share / 2
        return self

    def _thinned(self, rows: NDArray[Any], share: float) -> NDArray[Any]:
        return rows[self._rng.random(len(rows)) < share]

    def table(self, *, image: bool) -> dict[str, Any]:
        """As lists. An image's are shaped (channels, 1, 1)."""
        quantiles = np.quantile(np.vstack(self._sample), list(QUANTILES.values()), axis=0)
        values = {
            "min": self._least,
            "max": self._most,
            "mean": self._mean,
            "std": np.sqrt(self._squares / self._rows),
            **dict(zip(QUANTILES, quantiles, strict=True)),
        }
        shape = (-1, 1, 1) if image else (-1,)
        return {name: each.reshape(shape).tolist() for name, each in values.items()} | {
            "count": [self._frames]
        }
