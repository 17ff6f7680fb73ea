"""A schema of one's own: pick something up and shake it. `docs/own-schemas.md` shows how to use it."""

import numpy as np

import verbarm
from verbarm.parts import ALOFT, MoveArm, Parameter, failed

SWING = 0.06  # m
SECONDS = {"med": 0.38, "high": 0.22}  # For each swing, by accel.

net = verbarm.NetBuilder("shake", marking={"to do": 3})
net.transition("pick up", "start", to="held", does=verbarm.Call("lift", {"accel": "low", "dur": "med"}))
out = MoveArm(travel=(0, SWING, 0), duration=Parameter("duration"))
back = MoveArm(travel=(0, -SWING, 0), duration=Parameter("duration"))
net.transition("out", ["held", "to do"], to="swung", does=out)
net.transition("back", "swung", to=["held", "shaken"], does=back)
net.transition("finish", {"held": 1, "shaken": 3}, to="done", when=ALOFT)
net.transition("lose it", {"held": 1, "shaken": 3}, to=failed("object slipped"), when=~ALOFT)


def parameters(goal, solid, rng):
    return {"duration": SECONDS.get(goal.get("accel"), SECONDS["med"])}


def shortfall(goal, recording):
    sideways = np.abs(np.diff(recording.object_position[:, 1])).sum()
    return None if sideways > 3 * SWING else "hardly moved"


def sample(rng):
    return {"accel": rng.choice(list(SECONDS))}, verbarm.SceneObject(rng.choice(["cube", "ball"]), mass=0.1)


swings = ("out", "back")
phases = verbarm.Phases(effort=swings, motion=swings, rounds=("back",))
SHAKE = verbarm.Schema(net.build(), phases, parameters, shortfall, sample)
