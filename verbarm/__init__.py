"""A simulated arm and hand that learns what action verbs mean by doing them."""

import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verbarm import learning as learning
    from verbarm import nets as nets
    from verbarm import parts as parts
    from verbarm import pictures as pictures
    from verbarm import relations as relations
    from verbarm import tables as tables
    from verbarm import validating as validating
    from verbarm import verblearn as verblearn
    from verbarm.agent import Agent as Agent
    from verbarm.comparing import compare as compare
    from verbarm.connectionist import ConnectionistArm as ConnectionistArm
    from verbarm.corpora import learn_from as learn_from
    from verbarm.demonstration import demo as demo
    from verbarm.envs.policies import Expert as Expert
    from verbarm.envs.setup import Setup as Setup
    from verbarm.envs.wrist import WristControl as WristControl
    from verbarm.episode import Episode as Episode
    from verbarm.errors import InputError as InputError
    from verbarm.evaluation import evaluate as evaluate
    from verbarm.exporting import export as export
    from verbarm.informant import Informant as Informant
    from verbarm.learning import learn as learn
    from verbarm.linking.measuring import Phases as Phases
    from verbarm.linking.own_feature import Feature as Feature
    from verbarm.nets import analyze as analyze
    from verbarm.neural.shruti.reasoner import Reasoner as Reasoner
    from verbarm.neural.shruti.reasoner import reason as reason
    from verbarm.own_schemas import load_schemas as load_schemas
    from verbarm.predicting import predict as predict
    from verbarm.schemas import SCHEMAS as SCHEMAS
    from verbarm.schemas.schema import Schema as Schema
    from verbarm.session import Session as Session
    from verbarm.sets.exchange import export_labels as export_labels
    from verbarm.sets.exchange import import_labels as import_labels
    from verbarm.sets.generating import generate as generate
    from verbarm.sets.labelling import label as label
    from verbarm.sets.rendering import render as render
    from verbarm.sets.scenario_set import ScenarioSet as ScenarioSet
    from verbarm.sets.stimuli import generate_design as generate_design
    from verbarm.sets.summary import info as info
    from verbarm.workbench.server import serve as serve
    from verbarm_lexicon import Lexicon as Lexicon
    from verbarm_sim.objects import SceneObject as SceneObject
    from verbarm_sim.render import Camera as Camera
    from verbarm_xschemas import Call as Call
    from verbarm_xschemas import Net as Net
    from verbarm_xschemas import NetBuilder as NetBuilder

if Path(sys.argv[0]).stem != "verbarm":  # The command line seldom needs Gymnasium, and starts sooner without.
    import_module("verbarm.envs")

# Each name's module is imported when the name is first used, so that the command line starts quickly.
_HOMES = {
    "Agent": "verbarm.agent",
    "Call": "verbarm_xschemas",
    "Camera": "verbarm_sim.render",
    "ConnectionistArm": "verbarm.connectionist",
    "Episode": "verbarm.episode",
    "Feature": "verbarm.linking.own_feature",
    "Expert": "verbarm.envs.policies",
    "Setup": "verbarm.envs.setup",
    "WristControl": "verbarm.envs.wrist",
    "Informant": "verbarm.informant",
    "InputError": "verbarm.errors",
    "Lexicon": "verbarm_lexicon",
    "Net": "verbarm_xschemas",
    "NetBuilder": "verbarm_xschemas",
    "Phases": "verbarm.linking.measuring",
    "Reasoner": "verbarm.neural.shruti.reasoner",
    "reason": "verbarm.neural.shruti.reasoner",
    "SCHEMAS": "verbarm.schemas",
    "ScenarioSet": "verbarm.sets.scenario_set",
    "SceneObject": "verbarm_sim.objects",
    "Schema": "verbarm.schemas.schema",
    "Session": "verbarm.session",
    "analyze": "verbarm.nets",
    "compare": "verbarm.comparing",
    "demo": "verbarm.demonstration",
    "evaluate": "verbarm.evaluation",
    "export": "verbarm.exporting",
    "generate": "verbarm.sets.generating",
    "generate_design": "verbarm.sets.stimuli",
    "info": "verbarm.sets.summary",
    "render": "verbarm.sets.rendering",
    "serve": "verbarm.workbench.server",
    "export_labels": "verbarm.sets.exchange",
    "import_labels": "verbarm.sets.exchange",
    "label": "verbarm.sets.labelling",
    "learn": "verbarm.learning",
    "learn_from": "verbarm.corpora",
    "load_schemas": "verbarm.own_schemas",
    "predict": "verbarm.predicting",
}
_MODULES = ("learning", "nets", "parts", "pictures", "relations", "tables", "validating", "verblearn")


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"verbarm.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'verbarm' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted((*_HOMES, *_MODULES))
