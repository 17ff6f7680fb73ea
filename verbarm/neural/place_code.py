"""Linking features as place-coded units (Bailey 1997, §4.3): one for each feature, and one for each value."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from verbarm.neural.circuit import Array
from verbarm.neural.competition import winners
from verbarm_lexicon import Gaussian, Sense
from verbarm_lexicon.features import Continuous, Features

REACH = 8.0  # Deviations either side of a number's mean that its units cover. Beyond, the last one fires.
UNITS_PER_DEVIATION = 4  # Of the narrowest sense. A log probability is then wrong by under 0.01.
MOST_UNITS = 1025  # For one number.


class PlaceCode:
    """A number has a row of units, and shares its activity between the two nearest.

    Attributes:
        units: Each value unit's feature and value.
        pools: For each feature, the value units that compete.
        tuning: For each value unit, the row of sufficient statistics that it stands for.
        membership: The links from the value units to their feature units.
    """

    def __init__(self, features: Features, senses: Sequence[Sense] = ()) -> None:
        self.features = features
        self._grids = {each.name: _grid(each, senses) for each in features.continuous}
        values = {each.name: each.values for each in features.discrete} | {
            each.name: tuple(f"{each.centre + each.scale * z:.10g}" for z in self._grids[each.name])
            for each in features.continuous
        }
        self.units = [(name, value) for name, own in values.items() for value in own]
        edges = np.cumsum([0, *map(len, values.values())]).tolist()
        self.pools = {name: slice(edges[i], edges[i + 1]) for i, name in enumerate(values)}
        self.owner = np.repeat(np.arange(len(values)), np.diff(edges))
        self.membership = csr_array(np.eye(len(values))[:, self.owner])
        self.tuning = np.zeros((len(self.units), features.width))
        for name, own in values.items():
            self.tuning[self.pools[name], features.columns[name]] = features.by_name[name].encode(own)

    def activate(self, rows: Array) -> Array:
        """The value units' activity for encoded f-structs, with a column for each."""
        blocks = [rows[:, self.features.value_columns].T]
        for name, grid in self._grids.items():
            is_set, z, _ = rows[:, self.features.columns[name]].T
            distances = np.abs(grid[:, None] - np.clip(z, -REACH, REACH)) / (grid[1] - grid[0])
            blocks.append(is_set * np.maximum(1 - distances, 0))
        return np.vstack(blocks)

    def feature_units(self, values: Array) -> Array:
        """Each feature's unit fires if its value units do."""
        return (np.asarray(self.membership @ values) >= 0.5).astype(np.float64)

    def settle(self, potentials: Array) -> Array:
        """The value unit that wins each feature's pool."""
        return np.vstack([winners(potentials[pool]) for pool in self.pools.values()])

    def read(self, values: Array) -> dict[str, str]:
        """The f-struct for one column of settled value units."""
        return dict(self.units[number] for number in values.nonzero()[0])


def _grid(feature: Continuous, senses: Sequence[Sense]) -> Array:
    distributions = (sense.distributions[feature.name] for sense in senses)
    sharpest = max([1.0, *(each.peakedness for each in distributions if isinstance(each, Gaussian))])
    return np.linspace(
        -REACH, REACH, min(math.ceil(2 * REACH * UNITS_PER_DEVIATION * sharpest) + 1, MOST_UNITS)
    )
