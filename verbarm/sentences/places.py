"""Whether one object stands in a relation to another, by the learned spatial terms."""

from verbarm import relations
from verbarm.errors import InputError
from verbarm.space.viewing import solid_at
from verbarm_sim.recording import Recording
from verbarm_sim.scene import Solid

TERMS = {"from": ("on", "in")}  # A thing is taken from what it is on or in.


def holds(relation: str, trajector: Solid, landmark: Solid) -> bool:
    """`relation` is a value of the feature `rel`."""
    found, terms = relations.between(trajector, landmark), TERMS.get(relation, (relation,))
    if not found.keys() >= set(terms):
        raise InputError(f'The arm cannot tell whether one thing is "{relation}" another.')
    return any(found[term] > relations.APPLIES for term in terms)


def delivered(recording: Recording, destination: int) -> str:
    """Whether the target, which rests against its destination, has ended "in" it or "on" it."""
    target, place = (solid_at(recording, number, -1) for number in (recording.target, destination))
    return "in" if holds("in", target, place) else "on"
