"""Winner-take-all pools (Bailey 1997, §4.3). Rows are a pool's units, and columns are separate trials.

A unit's rate is the exponential of its potential, divided by the rate of one inhibitory unit that sums the
whole pool. Each unit also excites itself, so the strongest gains on the others at every step.
"""

import numpy as np
from scipy.special import softmax

from verbarm.neural.circuit import Array

WON = 0.9  # The rate at which a unit has won. Only one can reach it.
TIE = 1e-9  # Each unit is this much less excitable than the one before, so that a tie ends.
MOST_STEPS = 64  # The lead doubles at each step, so even TIE decides within 32.
SILENT = -1e6  # The potential of a unit that is shut out.


def rates_of(potentials: Array) -> Array:
    """The pool's first response, before its units excite themselves."""
    return softmax(potentials, axis=0)


def step(rates: Array) -> Array:
    """The rates one step later."""
    excited = rates * rates
    following: Array = excited / excited.sum(axis=0)
    return following


def winners(potentials: Array) -> Array:
    """Step the pool until a unit has won each trial. That unit gives 1, and the others 0.

    >>> winners(np.array([[1.0], [1.001], [-3.0]])).ravel().tolist()
    [0.0, 1.0, 0.0]
    """
    rates = rates_of(potentials - TIE * np.arange(len(potentials))[:, None])
    for _ in range(MOST_STEPS):
        if (rates >= WON).any(axis=0).all():
            break
        rates = step(rates)
    return (rates >= WON).astype(np.float64)
