"""X-schemas: Petri nets that drive a body (Bailey 1997, chapter 3)."""

from verbarm_xschemas.body import Body, SynergyFailure
from verbarm_xschemas.execution import Execution
from verbarm_xschemas.net import Call, Condition, Net, NetBuilder, Parameter, Request, Transition, failed
from verbarm_xschemas.runs import REPEAT, Firing

__all__ = [
    "REPEAT",
    "Body",
    "Call",
    "Condition",
    "Execution",
    "Firing",
    "Net",
    "NetBuilder",
    "Parameter",
    "Request",
    "SynergyFailure",
    "Transition",
    "failed",
]
