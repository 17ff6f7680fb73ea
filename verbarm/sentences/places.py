"""Whether one object stands in a relation to another, by the learned spatial terms."""

from dataclasses import replace

from verbarm.errors import InputError
from verbarm_sim.recording import Recording
from verbarm_sim.scene import Solid

TERMS = {"from": ("on", "in")}  # A thing is taken from what it is on or in.


def holds(relation: str, trajector: Solid, landmark: Solid) -> bool:
    """`relation` is a value of the feature `rel`."""
    from verbarm import relations

    found, terms = relations.between(trajector, landmark), TERMS.get(relation, (relation,))
    if not found.keys() >= set(terms):
        raise InputError(
            f'The arm has not learned "{relation}" as a place. It knows: {", ".join(sorted(found))}.'
        )
    return any(found[term] > relations.APPLIES for term in terms)


def delivered(recording: Recording, destination: int) -> str:
    """Whether the target, which rests against its destination, has ended "in" it or "on" it."""
    return (
        "in" if holds("in", _at_last(recording, recording.target), _at_last(recording, destination)) else "on"
    )


def _at_last(recording: Recording, number: int) -> Solid:
    solid, (x, y, z, a, b, c, d) = (
        recording.scene.objects[number],
        recording.object_poses[-1, number].tolist(),
    )
    slider = solid.slider and replace(solid.slider, start=float(recording.object_joints[-1, number]))
    return replace(solid, position=(x, y, z), orientation=(a, b, c, d), slider=slider)
