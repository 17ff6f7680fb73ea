"""A small language whose rules are known, so that tests can compare what is learned with what is true."""

import random

import pytest

from verbarm_lexicon import learn


class Language:
    world = ("size", "depressible")
    phrases = ("pick up",)

    @staticmethod
    def action(rng):
        schema = rng.choices(["slide", "lift", "depress"], [6, 2, 1])[0]
        size = rng.choice(["small", "large"])
        action = {
            "size": size,
            "depressible": schema == "depress",
            "schema": schema,
            "force": rng.choice(["low", "med", "high"]),
            "aspect": rng.choice(["once", "once", "iterated"]),
        }
        if schema == "slide":
            direction = rng.choice(["away", "toward", "left", "left", "right", "right"])
            elbow = {"away": "extend", "toward": "flex"}.get(direction, "fixed")
            return action | {
                "dir": direction,
                "elbow": elbow,
                "posture": rng.choice(["palm"] * 3 + ["grasp"]),
            }
        if schema == "lift":
            return action | {"dir": "up", "posture": "pinch" if size == "small" else "platform"}
        return action | {"posture": "index"}

    @staticmethod
    def say(action):
        if action["schema"] == "depress":
            return "press" if action["force"] == "high" else "push"
        if action["schema"] == "lift":
            return "pick up" if action["posture"] == "pinch" else "lift"
        if action["dir"] == "toward":
            return "pull"
        verb = "shove" if action["force"] == "high" else "push"
        if action["dir"] == "away":
            return verb
        return f"{'slide' if action['force'] == 'low' else verb} {action['dir']}"

    def examples(self, count, seed, wrong=0.0):
        rng = random.Random(seed)
        actions = [self.action(rng) for _ in range(count)]
        return [(a, self.say(self.action(rng) if rng.random() < wrong else a)) for a in actions]

    def learn(self, examples, **options):
        return learn(examples, world=self.world, phrases=self.phrases, **options)


@pytest.fixture(scope="session")
def language():
    return Language()


@pytest.fixture(scope="session")
def lexicon(language):
    return language.learn(language.examples(800, seed=0))
