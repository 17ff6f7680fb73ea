"""An x-schema that version 1 exported as PNML, which every later version must read."""

import re
from pathlib import Path

from verbarm import nets
from verbarm_xschemas import Call, Condition, Net, Parameter, Request, Transition
from verbarm_xschemas.plain import PlainNet

SAMPLE = Path(__file__).with_name("samples") / "net.pnml"
NET = Net(
    "offer",
    (
        Transition(
            "pick up",
            {"start": 1},
            {"held": 2},
            does=Call("lift", {"accel": "low", "posture": Parameter("goal posture")}, {"object": "topmost"}),
            timeout=30.0,
            otherwise={"failed: missed": 1},
        ),
        Transition(
            "hold out",
            {"held": 2},
            {"done": 1},
            when=(Condition("aloft"), Condition("still", side=False, setting=True)),
            does=Request("move arm", {"travel": (0.08, 0.0, 0.0), "duration": 0.6, "carrying": True}),
            until=(Condition("resistance"), "stop"),
            or_fail="too slow",
        ),
    ),
    {"start": 1, "stop": 3},
)


def test_the_x_schema_is_read_whole():
    assert nets.find(SAMPLE) == NET


def test_other_tools_find_its_plain_net(tmp_path):
    plain = tmp_path / "plain.pnml"
    plain.write_text(re.sub("(?s)<toolspecific.*</toolspecific>", "", SAMPLE.read_text("utf-8")), "utf-8")
    picking, holding = {"running: pick up": 1}, {"running: hold out": 1}
    steps = (
        Transition("pick up", {"start": 1}, picking),
        Transition("pick up (completes)", picking, {"held": 2}),
        Transition("pick up (fails)", picking, {"failed: missed": 1}),
        Transition("hold out", {"held": 2}, holding),
        Transition("hold out (completes)", holding, {"done": 1}),
        Transition("hold out (is aborted)", holding, {"done": 1}),
        Transition("hold out (is aborted by stop)", holding | {"stop": 1}, {"done": 1}),
        Transition("hold out (fails)", holding, {"failed: too slow": 1}),
    )
    empty = dict.fromkeys([*picking, *holding, "held", "done", "failed: missed", "failed: too slow"], 0)
    assert nets.find(plain) == PlainNet("offer", steps, empty | {"start": 1, "stop": 3})
