"""The trained, upper part of Regier's network (Feldman et al. 1996, Figure 4), and its back-propagation.

cells → current → source, path (least, most, mean) and destination buffers → hidden → one node per term
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import expit

from .outlines import Floats

BUFFERS = 5
WIDTH = 48  # Nodes in the current layer, and in the hidden one.
DECAY = 0.08  # Of the weights, so that a speaker's chance choices among true terms are not memorised.
BATCH = 192  # Examples in a step.
RATE = 0.008  # Adam's first step size. It falls to nothing along a cosine.
MOMENTUM, MEMORY = 0.9, 0.99  # Adam's two decay rates.
DECIMALS = 4  # Of a stored weight.
LEAST_SPREAD = 0.05  # A cell that hardly varies in training is not magnified beyond this.


class Network(NamedTuple):
    """Three layers of weights. The last row of each is its bias."""

    current: Floats
    hidden: Floats
    output: Floats

    def __call__(self, cells: Floats) -> Floats:
        """Each term's activation (movies, terms), from 0 to 1, for cells (movies, frames, features)."""
        return self._forward(cells)[-1]

    def stored(self) -> list[Any]:
        """Its layers, as lists for a file."""
        return [layer.astype(float).round(DECIMALS).tolist() for layer in self]

    @classmethod
    def restored(cls, layers: Sequence[Any], outputs: int) -> Self:
        """The reverse of `stored`. Raises ValueError unless they make a network with this many outputs."""
        current, hidden, output = (np.array(layer, np.float32, ndmin=2) for layer in layers)
        if (len(hidden), output.shape) != (BUFFERS * current.shape[1] + 1, (hidden.shape[1] + 1, outputs)):
            raise ValueError("its layers do not fit together")
        if not all(np.isfinite(layer).all() for layer in (current, hidden, output)):
            raise ValueError("a weight is not a number")
        return cls(current, hidden, output)

    def gradient(self, cells: Floats, heard: Floats, attenuation: float) -> list[Floats]:
        """Of the cross-entropy for each layer, if a term is heard `attenuation` of the times that it is true.

        So an unheard term is a weak negative, and the weaker the surer the network is that it was true.
        """
        current, buffers, hidden, output = self._forward(cells)
        doubt = attenuation * (1 - output) + 1e-4  # Never nothing, so that a sure mistake can be unlearned.
        at_output = np.where(heard, output - 1, output * doubt / (1 - attenuation + doubt))
        at_hidden = at_output @ self.output[:-1].T * (hidden > 0)
        at_buffers = (at_hidden @ self.hidden[:-1].T).reshape(len(cells), BUFFERS, -1)
        if cells.shape[1] == 1:
            at_current = at_buffers.sum(1, keepdims=True)
        else:
            source, least, most, mean, destination = at_buffers.swapaxes(0, 1)
            at_current = np.repeat(mean[:, None] / cells.shape[1], cells.shape[1], 1)
            movie, node = np.ogrid[: len(cells), : current.shape[2]]
            at_current[:, 0] += source
            at_current[:, -1] += destination
            at_current[movie, current.argmin(1), node] += least
            at_current[movie, current.argmax(1), node] += most
        at_current *= current > 0
        layers = ((_rows(cells), _rows(at_current)), (buffers, at_hidden), (hidden, at_output))
        return [np.vstack([inputs.T @ errors, errors.sum(0)]) for inputs, errors in layers]

    def _forward(self, cells: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        current = np.maximum(_through(self.current, _rows(cells)), 0).reshape(*cells.shape[:2], -1)
        buffers = np.hstack([current[:, 0], current.min(1), current.max(1), current.mean(1), current[:, -1]])
        hidden = np.maximum(_through(self.hidden, buffers), 0)
        return current, buffers, hidden, expit(_through(self.output, hidden))


def train(
    cells: Sequence[Floats],
    heard: Floats,
    *,
    attenuation: float,
    steps: int,
    width: int = WIDTH,
    decay: float = DECAY,
    seed: int = 0,
) -> Network:
    """Fit movies' cells (frames, features) to the terms heard with them (movies, terms; 1 or 0).

    A term that was not heard is an implicit negative, whose error counts at most `attenuation` times.
    """
    rng = np.random.default_rng(seed)
    every = np.concatenate(cells)
    mean, spread = every.mean(0), np.maximum(every.std(0), LEAST_SPREAD)
    lengths = np.array([len(each) for each in cells])
    groups = []  # Pictures and movies are kept apart, as a picture costs a twelfth as much.
    for length in np.unique(lengths):
        members = np.flatnonzero(lengths == length).tolist()
        inputs = (np.stack([cells[i] for i in members]) - mean) / spread
        groups.append((inputs.astype(np.float32), heard[members]))
    sizes = ((len(mean), width), (BUFFERS * width, width), (width, heard.shape[1]))
    network = Network(*(rng.normal(0, (2 * n) ** -0.5, (n + 1, m)).astype(np.float32) for n, m in sizes))
    moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in network]
    for step in range(1, steps + 1):
        gradients = []
        for inputs, said in groups:
            batch = rng.integers(len(inputs), size=1 + BATCH * len(inputs) // len(cells))
            gradients.append(network.gradient(inputs[batch], said[batch], attenuation))
        rate = float(RATE * (1 + np.cos(np.pi * step / steps)) / 2 * min(1, step * (1 - MEMORY)))
        for layer, (first, second), *parts in zip(network, moments, *gradients, strict=True):
            gradient = sum(parts)
            first += (1 - MOMENTUM) * (gradient - first)
            second += (1 - MEMORY) * (gradient**2 + 1e-12 - second)
            layer -= rate * first / np.sqrt(second)
            layer[:-1] *= 1 - rate * decay
            first += 1e-20  # Keeps a dead node's moment clear of denormal numbers, which are slow.
    network.current[:-1] /= spread[:, None]  # The first layer takes over the standardising.
    network.current[-1] -= mean @ network.current[:-1]
    return network


def _through(layer: Floats, inputs: Floats) -> Floats:
    return np.asarray(inputs @ layer[:-1] + layer[-1])


def _rows(frames: Floats) -> Floats:
    return frames.reshape(-1, frames.shape[-1])
