"""Behaviour cloning: a small network learns from a Minari export to drive the wrist, and is then evaluated.

    pip install torch '.[minari]'
    python examples/imitate.py [SEED]

A run takes a few minutes of one core. docs/exports.md has its results.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import minari
import numpy as np
import torch
from torch import nn

import verbarm

VERBS = ["push", "pull", "shove", "tap", "lift"]
SCENARIOS, UPDATES, BATCH, WIDTH = 700, 12_000, 256, 256
RATE = 20  # Hz. At 10, a shove is smoothed into a push.
AHEAD = RATE  # Actions that are predicted at once: a second's worth.
LETTERS = 16  # Of the command, which are enough for these verbs and a direction.
SENSES = ("kind", "object", "hand", "time")


def inputs(observation):
    """One observation, or an episode's, as numbers."""
    bits = np.unpackbits(observation["command"][..., :LETTERS], axis=-1)
    pose = observation["environment_state"][..., :7]
    offset = pose[..., :3] - observation["hand"][..., :3]
    touch = observation["touch"] > 0
    parts = [bits, pose, offset, touch, *(observation[name] for name in SENSES)]
    return torch.from_numpy(np.concatenate(parts, axis=-1, dtype=np.float32))


def chunks(actions):
    """For each step, its action and those that follow. The last is repeated."""
    steps = np.arange(len(actions))[:, None] + np.arange(AHEAD)
    return torch.from_numpy(actions[steps.clip(max=len(actions) - 1)])


class Clone:
    """A policy that plays a chunk of actions, and then looks again."""

    def __init__(self, dataset):
        episodes = list(dataset)
        seen = torch.cat([inputs(episode.observations)[:-1] for episode in episodes])
        done = torch.cat([chunks(episode.actions) for episode in episodes])
        self.mean, self.spread = seen.mean(0), seen.std(0) + 0.01
        self.usual, self.scale = done.mean(0), done.std(0) + 0.01
        hidden = [layer for _ in range(2) for layer in (nn.Linear(WIDTH, WIDTH), nn.GELU())]
        last = nn.Linear(WIDTH, done[0].numel()), nn.Unflatten(-1, done[0].shape)
        self.net = nn.Sequential(nn.Linear(seen.shape[1], WIDTH), nn.GELU(), *hidden, *last)
        optimiser = torch.optim.AdamW(self.net.parameters(), weight_decay=0.1)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=UPDATES)
        for _ in range(UPDATES):
            batch = torch.randint(len(seen), (BATCH,))
            optimiser.zero_grad()
            ((self.predict(seen[batch]) - done[batch]) / self.scale).abs().mean().backward()
            optimiser.step()
            schedule.step()

    def predict(self, seen):
        return self.usual + self.scale * self.net((seen - self.mean) / self.spread)

    def reset(self):
        self.planned = []

    def act(self, observation):
        self.planned = self.planned or list(self.predict(inputs(observation)).detach().numpy())
        return self.planned.pop(0)


def main(seed=0):
    start = time.process_time()
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    with TemporaryDirectory() as folder:
        scenarios = verbarm.generate(
            SCENARIOS, Path(folder, "set"), seed=seed, commands=VERBS, video=False, jobs=1, progress=True
        )
        out, setup = Path(folder, "demos"), verbarm.Setup("wrist", rate=RATE)
        print(verbarm.export(scenarios, out, format="minari", setup=setup, jobs=1, progress=True))
        policy = Clone(minari.MinariDataset(out / "data"))
        print(verbarm.evaluate(policy, setup=out, verbs=VERBS, episodes=200, seed=seed, jobs=1))
    print(f"{time.process_time() - start:.0f} s of processor time")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
