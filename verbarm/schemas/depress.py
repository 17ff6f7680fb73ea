"""DEPRESS: pressing a button."""

import numpy as np

from verbarm.linking.features import DUR, FStruct, truth
from verbarm.linking.manner import force_for, motion_for, within
from verbarm.linking.measuring import Phases
from verbarm.schemas.schema import Parameters, Schema, other_way, pick, sometimes
from verbarm_sim.appearance import is_button
from verbarm_sim.objects import SceneObject
from verbarm_sim.recording import Recording
from verbarm_sim.scene import Solid
from verbarm_xschemas import library

APPROACHES = {"low": (0.03, 0.05), "med": (0.04, 0.07), "high": (0.08, 0.12)}  # m, by accel.
SPARE_FORCE = 1.5  # N beyond the spring's, so that even the lightest press goes all the way.
SWIFTLY = 0.8  # The share of the travel that is taken at speed. Force control finds the stop.
PRESSED = 0.8  # The share of its travel at which a button counts as pressed.


def parameters(goal: FStruct, solid: Solid, rng: np.random.Generator) -> Parameters:
    """How to come down on the button, and how hard and how long to hold it."""
    assert solid.slider  # `objection` has seen to it.
    accel = goal.get("accel", "low").replace("zero", "low")
    approach = motion_for({"accel": accel}, rng, APPROACHES[accel])
    return {
        "standoff": approach.distance,
        "approach time": approach.duration,
        "travel": (0.0, 0.0, -SWIFTLY * solid.slider.travel),
        "force": max(force_for(goal, rng), solid.slider.spring * solid.slider.travel + SPARE_FORCE),
        "duration": DUR.aim(goal.get("dur", "short"), within(rng)),
    }


def shortfall(goal: FStruct, recording: Recording) -> str | None:
    """The button must have gone down."""
    slider = recording.scene.objects[recording.target].slider
    pressed = slider and recording.object_joints[:, recording.target].max() > PRESSED * slider.travel
    return None if pressed else "button not pressed"


def objection(goal: FStruct, solid: Solid) -> str | None:
    """Only a button can be depressed, and only downward."""
    return (
        other_way(goal, "down", "a button")
        if is_button(solid)
        else f"the {solid.kind} has no button to press"
    )


def sample(rng: np.random.Generator) -> tuple[FStruct, SceneObject]:
    """Any force for any time, after any approach or none."""
    contact = sometimes(rng, 0.12)
    dur = pick(rng, {"short": 4, "med": 2, "long": 3})
    goal = {
        "schema": "depress",
        "posture": pick(rng, {"index": 5, "palm": 1}),
        "force": pick(rng, {"low": 2, "med": 2, "high": 1}),
        "dur": dur,
    }
    goal["accel"] = "zero" if contact else pick(rng, {"low": 3, "med": 3, "high": 1})
    goal["aspect"] = "iterated" if dur == "short" and not contact and sometimes(rng, 0.4) else "once"
    return goal | {"contact": truth(contact)}, SceneObject("button")


PHASES = Phases(effort=("hold down",), motion=("approach",))
DEPRESS = Schema(library.depress(), PHASES, parameters, shortfall, sample, objection, weight=0.9)
