"""Stable-Baselines3's PPO learns, from reward alone, which goal obeys each of five verbs.

    pip install stable-baselines3
    python examples/reinforce.py [SEED]

A run takes a few minutes of one core. docs/exports.md has its results.
"""

import sys
import time

import gymnasium
import numpy as np
from stable_baselines3 import PPO

import verbarm

VERBS = ["push", "pull", "shove", "tap", "lift"]
EPISODES = 8000
LETTERS = 16  # Of the command, which are enough for these verbs and a direction.
ALPHABET = np.frombuffer(b"abcdefghijklmnopqrstuvwxyz", np.uint8)
SPACE = gymnasium.spaces.Box(0, 1, (len(ALPHABET) * LETTERS + 4,), np.float32)


def inputs(observation):
    """The command's letters, one-hot, and whether the object is small, elongated, a button, or touched."""
    letters = observation["command"][:LETTERS, None] == ALPHABET
    return np.concatenate([letters.ravel(), observation["world"]], dtype=np.float32)


class Learned:
    """A model as a policy that `verbarm.evaluate` can run."""

    def __init__(self, model):
        self.model = model

    def reset(self):
        pass

    def act(self, observation):
        return self.model.predict(inputs(observation), deterministic=True)[0]


def main(seed=0):
    start = time.process_time()
    env = gymnasium.make("verbarm/Obey-v0", verbs=VERBS)
    env = gymnasium.wrappers.TransformObservation(env, inputs, SPACE)
    model = PPO("MlpPolicy", env, n_steps=256, learning_rate=1e-3, ent_coef=0.02, seed=seed, device="cpu")
    print("Before:", verbarm.evaluate(Learned(model), verbs=VERBS, episodes=100, seed=seed, jobs=1))
    model.learn(EPISODES)  # An episode is one step.
    print("After:", verbarm.evaluate(Learned(model), verbs=VERBS, episodes=200, seed=seed, jobs=1))
    print(f"{time.process_time() - start:.0f} s of processor time")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
